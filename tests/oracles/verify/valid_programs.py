"""The programs that `rewarp verify` generates, against the verifiers of MLIR and Triton.

There is one rule for each op, which only marks its function. Each has to fire and pass, and the
real compiler has to accept the programs.
"""

from __future__ import annotations

import collections
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from triton._C.libtriton import amd, ir, nvidia

OPS = {
    "arith": "constant addi subi muli divsi divui ceildivsi ceildivui floordivsi remsi remui andi ori xori shli shrsi "
    "shrui maxsi minui addui_extended mulsi_extended negf addf subf mulf divf remf maximumf minnumf cmpi cmpf select "
    "bitcast extsi extui trunci extf truncf sitofp uitofp fptosi fptoui index_cast index_castui",
    "math": "absf absi copysign ctlz exp fma fpowi ipowi isnan powf sqrt",
    "scf": "for forall if while condition yield execute_region index_switch",
    "cf": "br cond_br assert",
    "func": "func return call",
    "affine": "apply min max",
    "tensor": "cast collapse_shape concat dim empty expand_shape extract extract_slice from_elements generate insert "
    "insert_slice pad splat",
    "linalg": "generic index yield fill copy add exp map transpose broadcast reduce dot matvec matmul batch_matmul "
    "conv_1d conv_2d conv_2d_nhwc_hwcf depthwise_conv_2d_nhwc_hwc pooling_nhwc_max pack unpack",
    "memref": "alloc load store copy dim subview",
    "tt": "addptr assert atomic_cas atomic_rmw bitcast broadcast clampf dot dot_scaled expand_dims extern_elementwise fp_to_fp "
    "gather get_program_id histogram int_to_ptr join load make_range mulhiui precise_divf ptr_to_int reduce reshape "
    "scan splat split store trans unsplat call descriptor_load descriptor_store make_tensor_descriptor",
    "ttg": "convert_layout local_alloc local_load local_store barrier async_wait",
    "ttng": "wait_barrier async_tma_store_wait warp_group_dot_wait",
}


def rules(names: list[str]) -> str:
    body = 'let root = op<{0}>; rewrite root with {{ set_attribute(root.function ?? root, "{1}", true); }};'
    keys = {name: name.replace(".", "_") for name in names}
    return "".join(f"Pattern {key} {{ {body.format(name, key)} }}\n" for name, key in keys.items())


def mlir_errors(files: list[Path]) -> dict[Path, str]:
    texts = [file.read_text() for file in files]
    owners = [file for file, text in zip(files, texts) for _ in range(text.count("\n") + 1)]
    command = ["mlir-opt", "--split-input-file", "--allow-unregistered-dialect", "-o", os.devnull]
    done = subprocess.run(command, input="// -----\n".join(texts), capture_output=True, text=True, check=False)
    found = re.findall(r"^<stdin>:(\d+):\d+: error: (.*)", done.stderr, re.MULTILINE)
    if done.returncode not in (0, 1) or done.returncode and not found:
        sys.exit(done.stderr)
    return {owners[int(line) - 1]: message for line, message in found}


def triton_errors(files: list[Path], log: Path) -> dict[Path, str]:
    context = ir.context()
    for module in (ir, nvidia, amd):
        module.load_dialects(context)
    errors, stderr = {}, os.dup(2)
    for file in files:
        with log.open("w") as sink:
            os.dup2(sink.fileno(), 2)
            try:
                ir.parse_mlir_module(str(file), context)
            except RuntimeError:
                errors[file] = log.read_text().partition("error: ")[2].partition("\n")[0]
    os.dup2(stderr, 2)
    return errors


def main() -> int:
    cases = os.environ.get("N") or ("200" if "--all" in sys.argv else "12")
    chosen = [argument for argument in sys.argv[1:] if argument != "--all"]
    names = chosen or [f"{dialect}.{op}" for dialect, ops in OPS.items() for op in ops.split()]
    with tempfile.TemporaryDirectory() as folder:
        out, failed = Path(folder, "programs"), False
        # Apart, since a rule on arithmetic gets Triton's programs if other rules are about Triton.
        for group, is_triton in enumerate((False, True)):
            own = [name for name in names if name.startswith("tt") == is_triton]
            path = Path(folder, f"{group}.rw")
            path.write_text(rules(own))
            command = [os.environ["REWARP"], "verify", "--rules", path, "--cases", cases, "--out-dir", out]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if own and done.returncode:
                failed = True
                lines = (done.stdout + done.stderr).splitlines()
                print(*(line for line in lines if not line.endswith("passed")), sep="\n")
        texts = {file: file.read_text() for file in sorted(out.iterdir())}
        plain = [file for file, text in texts.items() if "tt.func" not in text]
        # Intel's layouts need Intel's fork.
        kernels = [file for file, text in texts.items() if "tt.func" in text and "#ttig." not in text]
        errors = mlir_errors(plain) | triton_errors(kernels, Path(folder, "log"))
        kinds = collections.defaultdict(list)
        for file, message in errors.items():
            kinds[re.sub(r"\d+|'[^'.]*'|[<\[(].*", "", message)].append(file)
        for files in kinds.values():
            smallest = min(files, key=lambda file: len(texts[file]))
            print(f"{len(files)} like: {errors[smallest]}\n{texts[smallest]}")
    total = len(plain) + len(kernels)
    print(f"{total - len(errors)} of {total} programs are valid ({len(plain)} for MLIR, {len(kernels)} for Triton)")
    return int(failed or bool(errors))


if __name__ == "__main__":
    sys.exit(main())
