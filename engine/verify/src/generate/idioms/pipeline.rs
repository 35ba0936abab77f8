//! A software pipeline: each trip of a loop reads one buffer of a ring, and starts to fill another.

use super::shared_memory::Kernel;

pub(super) fn write(kernel: &mut Kernel, uses_tma: bool) {
    let stages = kernel.tape.pick(&[2, 3]);
    let view = |kernel: &mut Kernel, index: &str| {
        let buffer =
            kernel.text.value(format!("ttg.memdesc_index %buffers[{index}] : !buffers -> !buffer"));
        let mbarrier = format!("ttg.memdesc_index %mbarriers[{index}] : !mbarriers -> !mbarrier");
        (buffer, uses_tma.then(|| kernel.text.value(mbarrier)))
    };
    let fill = |kernel: &mut Kernel, index: &str, predicate: &str| match view(kernel, index) {
        (buffer, Some(mbarrier)) => kernel.tma_load_to(&buffer, &mbarrier, predicate),
        (buffer, None) => {
            kernel.copy_to(&buffer);
            kernel.text.value("ttg.async_commit_group");
        }
    };
    kernel.text.line("%buffers = ttg.local_alloc : () -> !buffers");
    if uses_tma {
        kernel.init_mbarriers(stages);
    }
    (0..stages - 1).for_each(|stage| fill(kernel, &format!("%c{stage}"), "%true"));
    kernel.text.line(format!(
        "scf.for %trip = %c0 to %c4 step %c1 : i32 {{
           %now = arith.remsi %trip, %c{stages} : i32
           %round = arith.divsi %trip, %c{stages} : i32
           %ahead = arith.addi %trip, %c{} : i32
           %next = arith.remsi %ahead, %c{stages} : i32
           %goes_on = arith.cmpi slt, %ahead, %c4 : i32",
        stages - 1
    ));
    let (buffer, mbarrier) = view(kernel, "%now");
    match mbarrier {
        Some(mbarrier) => {
            kernel.text.line(format!("ttng.wait_barrier {mbarrier}, %round : !mbarrier"))
        }
        None => {
            kernel.text.value(format!("ttg.async_wait {{num = {} : i32}}", stages - 2));
            kernel.barrier();
        }
    }
    kernel.load_from(&buffer);
    if uses_tma {
        kernel.text.line("ttng.fence_async_shared {bCluster = false}");
    }
    fill(kernel, "%next", "%goes_on");
    kernel.observe();
    kernel.text.line("}");
    if !uses_tma {
        kernel.text.value("ttg.async_wait {num = 0 : i32}");
    }
    kernel.text.line("ttg.local_dealloc %buffers : !buffers");
}
