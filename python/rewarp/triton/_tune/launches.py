"""Recorded launches, and the kernels that they belong to."""

from __future__ import annotations

import json
import lzma
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rewarp._command import RewarpError
from rewarp.triton._pipeline import parse
from rewarp.triton._tuned import kernel_key

Launch = dict[str, Any]
"""One line of a record file.

`ttir` and `options` say what is compiled, and `launches` how often it ran with this `grid`. Each of `arguments` is a
`type` and a `value`, or an `offset` in bytes into a `buffer`, which is an index into `buffers`. A buffer has `bytes` and
a `dtype`; and a `file` that holds it, or its `data` (zlib, then base64), or a `range` to draw its values from.
"""


@dataclass
class Kernel:
    name: str
    key: str
    ttir: str
    options: dict[str, Any]
    launches: list[Launch] = field(default_factory=list)


def read(paths: Iterable[Path], target: Any) -> list[Kernel]:
    from triton._C.libtriton import ir
    from triton.compiler import make_backend

    context = ir.context()
    ir.load_dialects(context)
    make_backend(target).load_dialects(context)
    kernels: dict[str, Kernel] = {}
    for path in paths:
        try:
            content = path.read_bytes()
            for line in filter(
                bytes.strip, (lzma.decompress(content) if path.suffix == ".xz" else content).splitlines()
            ):
                launch = json.loads(line)
                ttir, options = launch.pop("ttir"), launch.pop("options")
                module = parse(ttir, context)
                key = kernel_key(module, options)
                kernel = Kernel(module.get_entry_func_name(), key, ttir, options)
                kernels.setdefault(key, kernel).launches.append(launch)
        except (OSError, lzma.LZMAError, ValueError, KeyError, RuntimeError) as error:
            raise RewarpError(f"cannot read the launches in {path}: {error!r}") from error
    return list(kernels.values())
