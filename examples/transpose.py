"""Prints `transpose.ttgir`: this kernel after Triton's coalesce pass. It needs no GPU."""

import triton
import triton.language as tl
from triton._C.libtriton import ir, passes
from triton.backends.compiler import GPUTarget
from triton.compiler.compiler import ASTSource, make_backend


@triton.jit
def transpose(matrix, out, stride, scale, BLOCK: tl.constexpr):
    rows, columns = tl.arange(0, BLOCK)[:, None], tl.arange(0, BLOCK)[None, :]
    tile = tl.load(matrix + rows * stride + columns)
    tl.store(out + rows + columns * BLOCK, tile.to(tl.float32) * scale)


def main() -> None:
    target = GPUTarget("cuda", 90, 32)
    backend = make_backend(target)
    options = backend.parse_options({})
    context = ir.context()
    ir.load_dialects(context)
    backend.load_dialects(context)
    signature = {"matrix": "*fp16", "out": "*fp32", "stride": "i32", "scale": "fp32", "BLOCK": "constexpr"}
    source = ASTSource(transpose, signature, {"BLOCK": 64}, {(1,): [["tt.divisibility", 16]]})
    code = backend.get_codegen_implementation(options)
    module = source.make_ir(target, options, code, backend.get_module_map(), context)
    module = backend.make_ttir(module, {}, options, target.arch)
    manager = ir.pass_manager(context)
    passes.ttir.add_convert_to_ttgpuir(manager, "cuda:90", options.num_warps, target.warp_size, 1)
    passes.ttgpuir.add_coalesce(manager)
    manager.run(module, "coalesce")
    print(module.str_nodebug().rstrip())


if __name__ == "__main__":
    main()
