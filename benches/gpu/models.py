"""A training step of BERT, GPT-2 and ResNet under torch.compile, with random weights in bf16 autocast."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any
from unittest import mock

import torch
from measure import Kernel, Launch, copy_of
from torch._inductor.runtime.triton_heuristics import CachingAutotuner

# Further layers repeat the same kernels.
LAYERS, BATCH, TOKENS = 2, 8, 512


def language_model(model: Any) -> tuple[Any, Callable[[], Any]]:
    tokens = torch.randint(model.config.vocab_size, (BATCH, TOKENS), device="cuda")
    return model, lambda: model(input_ids=tokens, labels=tokens).loss


def bert() -> tuple[Any, Callable[[], Any]]:
    from transformers import BertConfig, BertForMaskedLM

    return language_model(BertForMaskedLM(BertConfig(num_hidden_layers=LAYERS)))


def gpt2() -> tuple[Any, Callable[[], Any]]:
    from transformers import GPT2Config, GPT2LMHeadModel

    # Eager attention leaves the softmax to Triton; BERT has the library's.
    return language_model(GPT2LMHeadModel(GPT2Config(n_layer=LAYERS, use_cache=False, attn_implementation="eager")))


def resnet() -> tuple[Any, Callable[[], Any]]:
    from torchvision.models import resnet18

    model = resnet18()
    images, labels = torch.randn(64, 3, 224, 224, device="cuda"), torch.randint(1000, (64,), device="cuda")
    return model, lambda: torch.nn.functional.cross_entropy(model(images), labels)


MODELS = {"bert": bert, "gpt2": gpt2, "resnet": resnet}


def launcher(tuner: Any, config: Any) -> Launch:
    if tuner.fn.fn is None:  # It was compiled in a worker, which keeps the Python function.
        tuner.fn = tuner._reload_kernel().fn
    launch = tuner._precompile_config(config).make_launcher()
    return lambda *arguments: launch(*arguments, stream=torch.cuda.current_stream().cuda_stream)


def train_step(name: str, gpu: AbstractContextManager[object]) -> tuple[list[float], list[Kernel]]:
    """The loss and the gradient's norm, and each Triton kernel with its first arguments and its tuned configuration.

    Tuning holds `gpu`, so that other models' does not disturb it.
    """
    kernels: dict[int, Kernel] = {}
    stock_run = CachingAutotuner.run

    def run(tuner: Any, *arguments: Any, **keywords: Any) -> None:
        if id(tuner) in kernels:
            stock_run(tuner, *arguments, **keywords)
            return
        with gpu:
            before = copy_of(arguments)
            stock_run(tuner, *arguments, **keywords)
            torch.cuda.synchronize()
        label = f"{name}.{len(kernels)}.{tuner.fn.__name__.removeprefix('triton_')}"
        kernels[id(tuner)] = Kernel(label, before, partial(launcher, tuner, tuner.launchers[0].config))

    torch.manual_seed(0)
    model, forward = MODELS[name]()
    model.cuda().train()
    with mock.patch.object(CachingAutotuner, "run", run):
        with torch.autocast("cuda", torch.bfloat16):
            loss = torch.compile(forward)()
        loss.backward()
    gradient = torch.nn.utils.get_total_norm([weight.grad for weight in model.parameters() if weight.grad is not None])
    return [loss.item(), gradient.item()], list(kernels.values())
