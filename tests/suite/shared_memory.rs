//! The shared memory that `rewarp cost` gives for a kernel, and each target's limit.

use serde_json::Value;

use crate::support::rewarp;

const ALIASES: &str = "
#rows = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [2, 2], order = [1, 0]}>
#plain = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
#mma = #ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2], instrShape = [16, 8]}>
!x = tensor<64x64xf16, #rows>
!small = !ttg.memdesc<1x4xf16, #plain, #ttg.shared_memory, mutable>
!large = !ttg.memdesc<64x64xf16, #plain, #ttg.shared_memory, mutable>
";

fn priced(target: &str, body: &str, flags: &[&str]) -> Value {
    let text = format!(
        "{ALIASES}module attributes {{\"ttg.num-warps\" = 4 : i32, ttg.target = \"{target}\"}} {{\n\
         tt.func @f(%x: !x, %n: i32) {{\n{body}\ntt.return\n}}\n}}"
    );
    let ran = rewarp(&[&["cost", "--json"], flags].concat(), &text).exits(0);
    serde_json::from_str::<Value>(&ran.stdout).unwrap()["kernels"][0].take()
}

fn bytes(body: &str) -> Value {
    priced("cuda:90", body, &[])["shared_bytes"].take()
}

/// Two buffers that are in use together.
fn both(first: &str, second: &str) -> String {
    format!(
        "%a = ttg.local_alloc : () -> {first}\n%b = ttg.local_alloc : () -> {second}\n\
         ttg.local_dealloc %a : {first}\nttg.local_dealloc %b : {second}"
    )
}

#[test]
fn each_target_has_its_own_limit() {
    let limits = [
        (64, "cuda:75 hip:gfx1151 hip:gfx1200 hip:gfx1201"),
        (99, "cuda:86 cuda:89 cuda:120 cuda:121"),
        (163, "cuda:80 cuda:87"),
        (227, "cuda:90 cuda:100 cuda:103"),
        (320, "hip:gfx1250"),
    ];
    for (kilobytes, targets) in limits {
        let full =
            format!("!ttg.memdesc<{kilobytes}x1x1024xi8, #plain, #ttg.shared_memory, mutable>");
        for target in targets.split(' ') {
            let fits = priced(target, &format!("%a = ttg.local_alloc : () -> {full}"), &[]);
            let over = priced(target, &both(&full, "!small"), &[]);
            assert!(fits["over_limit"] == false && over["over_limit"] == true, "{target}");
        }
    }
}

#[test]
fn buffers_are_padded_and_aligned_and_tensor_memory_is_apart() {
    let buffer = |encoding: &str, space: &str| {
        format!("!ttg.memdesc<64x64xf16, {encoding}, #{space}, mutable>")
    };
    let padded = "#ttg.padded_shared<[64:+8, 1024:+2] {order = [1, 0], shape = [64, 64]}>";
    let padded = buffer(padded, "ttg.shared_memory");
    assert_eq!(
        bytes(&format!("%a = ttg.local_alloc : () -> {padded}")),
        8192 + 2 * (63 * 8 + 3 * 2)
    );
    let swizzled =
        "#ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>";
    assert_eq!(bytes(&both(&padded, &buffer(swizzled, "ttg.shared_memory"))), 9216 + 8192);
    let tensor = "#ttng.tensor_memory_encoding<blockM = 64, blockN = 64, colStride = 1>";
    let tensor = buffer(tensor, "ttng.tensor_memory");
    assert_eq!(bytes(&format!("%a = ttng.tmem_alloc : () -> {tensor}")), 0);
}

#[test]
fn a_buffer_that_a_loop_reads_lives_through_it() {
    let within = |inner: &str| {
        bytes(&format!(
            "%a = ttg.local_alloc %x : (!x) -> !large\nscf.for %i = %n to %n step %n : i32 {{\n{inner}\n\
             %b = ttg.local_alloc %x : (!x) -> !large\n}}"
        ))
    };
    assert_eq!([within(""), within("%y = ttg.local_load %a : !large -> !x")], [8192, 16384]);
}

#[test]
fn a_dot_operand_counts_as_the_buffer_that_it_will_get() {
    let operand = "tensor<64x64xf16, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 2}>>";
    let convert = format!("%y = ttg.convert_layout %x : !x -> {operand}");
    assert_eq!(bytes(&convert), 8192);
    let beside = "%a = ttg.local_alloc : () -> !large";
    assert_eq!(bytes(&format!("{beside}\n{convert}\nttg.local_dealloc %a : !large")), 16384);
}

#[test]
fn an_old_reduction_stores_each_warps_partial_results() {
    let reduce = "%y = \"tt.reduce\"(%x) <{axis = 0 : i32}> ({\n^bb0(%a: f16, %b: f16):\n\
                  %c = arith.addf %a, %b : f16\ntt.reduce.return %c : f16\n\
                  }) : (!x) -> tensor<64xf16, #ttg.slice<{dim = 0, parent = #rows}>>";
    let old = priced("cuda:90", reduce, &["--triton-version=3.6"]);
    assert_eq!(old["shared_bytes"], 2 * 64 * 2);
}
