//! A kernel that moves tiles through shared memory, with the waits, fences and barriers that it
//! needs and now and then one more.

use super::{FunctionText, pipeline};
use crate::generate::palette::{Gpu, Palette};
use crate::generate::tape::Tape;

/// A tile has 16 by 16 halves.
pub(super) const TILE_BYTES: usize = 512;

/// An asynchronous op that has not been waited for, with the number of its group or mbarrier.
#[derive(Clone, Copy, Default, PartialEq)]
enum Pending {
    #[default]
    None,
    Copy(usize),
    TmaLoad(usize),
    TmaStore(usize),
    Dot(usize),
}

/// A tile of shared memory: the first two are buffers of their own, and the others parts of one.
#[derive(Clone, Copy, Default)]
struct Slot {
    is_filled: bool,
    pending: Pending,
    /// Since the last barrier, or the last fence.
    is_written: bool,
    is_read: bool,
    is_unfenced: bool,
}

pub(super) struct Kernel<'t> {
    pub(super) tape: &'t mut Tape,
    pub(super) text: FunctionText,
    /// How a barrier for shared memory is spelt; none in IR that leaves them to the lowering.
    barrier: Option<&'static str>,
    slots: Vec<Slot>,
    /// How many groups of copies and TMA stores have been committed, and the results of the products.
    copy_groups: usize,
    stores: usize,
    products: Vec<String>,
    /// The next phase of each slot's mbarrier.
    phases: [usize; 4],
    /// Whether the global tile was written, and read, since its last barrier.
    global: (bool, bool),
    /// Values to store at the end of the block, each with the name of its type.
    unobserved: Vec<(String, String)>,
}

type Statement = fn(&mut Kernel, usize);

pub(super) fn program(palette: &mut Palette, size: usize, is_about_order: bool) -> Option<String> {
    let vocabulary = palette.vocabulary;
    let mentions = |word: &str| usize::from(vocabulary.ops.iter().any(|name| name.contains(word)));
    let (hopper, dots) = (mentions("ttng."), mentions("warp_group_dot"));
    let gpu = match hopper {
        0 => palette.choose_gpu()?,
        _ => {
            let target = palette.world.targets.iter().find(|target| target.stands_for("cuda:90"));
            *palette.gpu.insert(Gpu {
                target: *target.or(palette.world.targets.first())?,
                lanes: 32,
                warps: 4,
            })
        }
    };
    let layouts = [palette.blocked(2)?, palette.blocked(2)?];
    let tape = &mut *palette.tape;
    let spelling =
        ["gpu.barrier", "ttg.local_barrier"].into_iter().find(|name| vocabulary.tests_for(name));
    let barrier = spelling.filter(|_| !tape.one_in(3)).unwrap_or("ttg.barrier local");
    let has_barriers = mentions("g.barrier") == 1 || spelling.is_some() || !tape.one_in(3);
    let slots = vec![Slot::default(); tape.pick(&[1, 2, 2, 4, 3])];
    let (text, copy_groups, stores, products, phases, global, unobserved) = Default::default();
    let barrier = has_barriers.then_some(barrier);
    let mut kernel = Kernel {
        tape,
        text,
        barrier,
        slots,
        copy_groups,
        stores,
        products,
        phases,
        global,
        unobserved,
    };
    let copies = 1 + 5 * mentions("ttg.async");
    let statements: [(usize, Statement); 7] = [
        (4, |kernel, slot| kernel.store(slot)),
        (7, |kernel, slot| kernel.load(slot)),
        (copies, |kernel, slot| kernel.copy(slot)),
        (2 * mentions("barrier"), |kernel, _| kernel.access_global()),
        (4 * hopper, |kernel, slot| kernel.tma_load(slot)),
        (hopper * (1 + 5 * mentions("store_wait") + 2 * mentions("fence")), |kernel, slot| {
            kernel.tma_store(slot)
        }),
        (8 * dots, |kernel, slot| kernel.multiply(slot)),
    ];
    if is_about_order && kernel.tape.one_in(6) {
        pipeline::write(&mut kernel, hopper == 1);
    } else {
        kernel.body(&statements, size, hopper == 1);
    }
    let shared = match hopper {
        0 => "#ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>",
        _ => {
            "#ttg.nvmma_shared<{swizzlingByteWidth = 32, transposed = false, elementBitWidth = 16}>"
        }
    };
    let tensors = layouts.iter().enumerate().map(|(n, layout)| {
        format!("!tile{n} = tensor<16x16xf16, {layout}>\n!to_tile{n} = tensor<16x16x!tt.ptr<f16>, {layout}>\n")
    });
    Some(format!(
        r#"{}#shared = {shared}
        #word = #ttg.swizzled_shared<{{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}}>
        #mma = #ttg.nvidia_mma<{{versionMajor = 3, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 16, 16]}}>
        !buffer = !ttg.memdesc<16x16xf16, #shared, #ttg.shared_memory, mutable>
        !buffers = !ttg.memdesc<3x16x16xf16, #shared, #ttg.shared_memory, mutable>
        !mbarrier = !ttg.memdesc<1xi64, #word, #ttg.shared_memory, mutable>
        !mbarriers = !ttg.memdesc<4x1xi64, #word, #ttg.shared_memory, mutable>
        !descriptor = !tt.tensordesc<16x16xf16, #shared>
        !factor = tensor<64x16xf16, #ttg.dot_op<{{opIdx = 0, parent = #mma, kWidth = 2}}>>
        !product = tensor<64x16xf32, #mma>
        !to_product = tensor<64x16x!tt.ptr<f32>, #mma>
        module attributes {{{}}} {{
          tt.func @f(%global: !to_tile0{}) {{
            %true = arith.constant true
            {}
            {}
            tt.return
          }}
        }}"#,
        tensors.collect::<String>(),
        gpu.module_attributes(),
        kernel.text.arguments.iter().map(|argument| format!(", {argument}")).collect::<String>(),
        (0..5).map(|n| format!("%c{n} = arith.constant {n} : i32\n")).collect::<String>(),
        kernel.text.body,
    ))
}

impl Kernel<'_> {
    fn body(&mut self, statements: &[(usize, Statement)], size: usize, has_mbarriers: bool) {
        let count = self.slots.len();
        if has_mbarriers {
            self.init_mbarriers(count);
        }
        if count > 2 {
            self.text.line("%buffers = ttg.local_alloc : () -> !buffers");
        }
        (0..count.min(2))
            .for_each(|n| self.text.line(format!("%buffer{n} = ttg.local_alloc : () -> !buffer")));
        let is_loop = self.tape.one_in(4);
        let is_clean_at_start = self.tape.one_in(2);
        if is_loop {
            self.text.line("scf.for %trip = %c0 to %c3 step %c1 : i32 {");
            let is_written = !is_clean_at_start;
            self.slots.fill(Slot { is_written, is_unfenced: true, ..Slot::default() });
            self.global = (true, true);
        }
        for _ in 0..3 + size.min(9) + self.tape.below(3) {
            self.tape.section();
            let slot = self.tape.below(count);
            self.tape.weighted(statements)(self, slot);
        }
        for slot in 0..count {
            if self.slots[slot].is_filled && !self.tape.one_in(3) {
                self.load(slot);
            }
            self.await_slot(slot, true);
            // Each trip has to leave an mbarrier in the phase in which it found it.
            if is_loop && self.phases[slot] % 2 == 1 {
                self.tma_load(slot);
                self.await_slot(slot, true);
            }
        }
        self.observe();
        if is_loop {
            if is_clean_at_start {
                self.barrier();
            }
            self.text.line("}");
        }
        if self.tape.one_in(3) {
            self.text.line("ttg.local_dealloc %buffer0 : !buffer");
        }
    }

    pub(super) fn init_mbarriers(&mut self, count: usize) {
        self.text.line("%mbarriers = ttg.local_alloc : () -> !mbarriers");
        for n in 0..count {
            self.text.line(format!(
                "%mbarrier{n} = ttg.memdesc_index %mbarriers[%c{n}] : !mbarriers -> !mbarrier"
            ));
            self.text.line(format!("ttng.init_barrier %mbarrier{n}, 1 : !mbarrier"));
        }
    }

    pub(super) fn barrier(&mut self) {
        let Some(barrier) = self.barrier else { return };
        match self.tape.below(16) {
            13 => self.text.line(barrier),
            14 => {
                let condition = self.text.argument("i1");
                self.text.line(format!("scf.if {condition} {{\n{barrier}\n}}"));
            }
            _ => {}
        }
        let is_wide = barrier.ends_with("local") && self.tape.one_in(6);
        self.text.line(if is_wide { "ttg.barrier all" } else { barrier });
        self.slots.iter_mut().for_each(|slot| (slot.is_written, slot.is_read) = (false, false));
    }

    fn commit(&mut self) {
        self.text.value("ttg.async_commit_group");
        self.copy_groups += 1;
    }

    /// Waits for the slot's asynchronous write, and before a write also for its reads.
    fn await_slot(&mut self, slot: usize, is_write: bool) {
        let pending = self.slots[slot].pending;
        let issued = match pending {
            Pending::Copy(group) if group == self.copy_groups => {
                self.commit();
                self.copy_groups
            }
            Pending::Copy(_) => self.copy_groups,
            Pending::TmaStore(_) if is_write => self.stores,
            Pending::Dot(_) if is_write => self.products.len(),
            Pending::TmaLoad(phase) => {
                self.text.line(format!(
                    "ttng.wait_barrier %mbarrier{slot}, %c{} : !mbarrier",
                    phase % 2
                ));
                self.slots[slot].pending = Pending::None;
                return;
            }
            _ => return,
        };
        let (Pending::Copy(own) | Pending::TmaStore(own) | Pending::Dot(own)) = pending else {
            return;
        };
        let left = if self.tape.one_in(4) { 0 } else { issued - 1 - own };
        match pending {
            Pending::Copy(_) => {
                if self.tape.one_in(8) {
                    self.text.value(format!("ttg.async_wait {{num = {} : i32}}", left + 1));
                }
                self.text.value(format!("ttg.async_wait {{num = {left} : i32}}"));
            }
            Pending::TmaStore(_) => {
                self.text.line(format!("ttng.async_tma_store_wait {{pendings = {left} : i32}}"))
            }
            _ => {
                let wait = format!(
                    "ttng.warp_group_dot_wait {} {{pendings = {left} : i32}} : !product",
                    self.products[own]
                );
                let product = self.text.value(wait);
                self.unobserved.push((product, "product".into()));
            }
        }
        for other in &mut self.slots {
            match (pending, other.pending) {
                (Pending::Copy(_), Pending::Copy(group)) if group + left < issued => {
                    other.is_written = true
                }
                (Pending::TmaStore(_), Pending::TmaStore(group)) if group + left < issued => {
                    other.is_read = true
                }
                _ => continue,
            }
            other.pending = Pending::None;
        }
        self.slots[slot].pending = Pending::None;
    }

    /// Orders the next access to a slot after the earlier ones, and returns a view of it.
    fn prepare(&mut self, slot: usize, is_write: bool, is_async_proxy: bool) -> String {
        if !is_write && !self.slots[slot].is_filled {
            self.store(slot);
        }
        let view = match slot.checked_sub(2) {
            Some(n) => {
                self.text.value(format!("ttg.memdesc_index %buffers[%c{n}] : !buffers -> !buffer"))
            }
            None => format!("%buffer{slot}"),
        };
        self.await_slot(slot, is_write || is_async_proxy);
        if is_async_proxy && self.slots[slot].is_unfenced {
            self.text.line("ttng.fence_async_shared {bCluster = false}");
            self.slots.iter_mut().for_each(|slot| slot.is_unfenced = false);
        }
        let Slot { is_written, is_read, .. } = self.slots[slot];
        if is_written || is_write && is_read || self.tape.one_in(12) {
            self.barrier();
        }
        self.slots[slot].is_filled = true;
        view
    }

    fn store(&mut self, slot: usize) {
        let (view, layout) = (self.prepare(slot, true, false), self.tape.below(2));
        let tile = self.text.argument(&format!("!tile{layout}"));
        self.text.line(format!("ttg.local_store {tile}, {view} : !tile{layout} -> !buffer"));
        (self.slots[slot].is_written, self.slots[slot].is_unfenced) = (true, true);
    }

    fn load(&mut self, slot: usize) {
        let view = self.prepare(slot, false, false);
        self.load_from(&view);
        (self.slots[slot].is_read, self.slots[slot].is_unfenced) = (true, true);
    }

    pub(super) fn load_from(&mut self, view: &str) {
        let ty = format!("tile{}", self.tape.below(2));
        let tile = self.text.value(format!("ttg.local_load {view} : !buffer -> !{ty}"));
        self.unobserved.push((tile, ty));
    }

    fn copy(&mut self, slot: usize) {
        let view = self.prepare(slot, true, false);
        self.copy_to(&view);
        self.slots[slot].pending = Pending::Copy(self.copy_groups);
        if !self.tape.one_in(4) {
            self.commit();
        }
    }

    pub(super) fn copy_to(&mut self, view: &str) {
        let pointers = self.text.argument("!to_tile0");
        self.text.value(format!(
            "ttg.async_copy_global_to_local {pointers}, {view} : !to_tile0 -> !buffer"
        ));
    }

    fn tma_load(&mut self, slot: usize) {
        let view = self.prepare(slot, true, true);
        self.tma_load_to(&view, &format!("%mbarrier{slot}"), "%true");
        self.slots[slot].pending = Pending::TmaLoad(self.phases[slot]);
        self.phases[slot] += 1;
    }

    pub(super) fn tma_load_to(&mut self, view: &str, mbarrier: &str, predicate: &str) {
        let descriptor = self.text.argument("!descriptor");
        self.text
            .line(format!("ttng.barrier_expect {mbarrier}, {TILE_BYTES}, {predicate} : !mbarrier"));
        self.text.line(format!(
            "ttng.async_tma_copy_global_to_local {descriptor}[%c0, %c0] {view}, {mbarrier}, {predicate} \
             : !descriptor, !mbarrier -> !buffer"
        ));
    }

    fn tma_store(&mut self, slot: usize) {
        let (view, descriptor) =
            (self.prepare(slot, false, true), self.text.argument("!descriptor"));
        self.text.line(format!("ttng.async_tma_copy_local_to_global {descriptor}[%c0, %c0] {view} : !descriptor, !buffer"));
        self.slots[slot].pending = Pending::TmaStore(self.stores);
        self.stores += 1;
    }

    fn multiply(&mut self, slot: usize) {
        let view = self.prepare(slot, false, true);
        let [factor, start] = ["!factor", "!product"].map(|ty| self.text.argument(ty));
        let dot = format!(
            "ttng.warp_group_dot {factor}, {view}, {start} {{isAsync = true}} : !factor * !buffer -> !product"
        );
        self.slots[slot].pending = Pending::Dot(self.products.len());
        self.products.push(self.text.value(dot));
    }

    /// Passes a tile between threads through global memory.
    fn access_global(&mut self) {
        let (is_write, layout) = (self.tape.one_in(2), self.tape.below(2));
        let pointers = match layout {
            0 => "%global".to_owned(),
            _ => self.text.value("ttg.convert_layout %global : !to_tile0 -> !to_tile1"),
        };
        if self.global.0 || is_write && self.global.1 {
            let wide = self.tape.pick(&["ttg.barrier all", "ttg.barrier global_read|global_write"]);
            self.text
                .line(self.barrier.filter(|&barrier| barrier == "gpu.barrier").unwrap_or(wide));
            self.global = (false, false);
        }
        if is_write {
            let tile = self.text.argument(&format!("!tile{layout}"));
            self.text.line(format!("tt.store {pointers}, {tile} : !to_tile{layout}"));
        } else {
            let tile = self.text.value(format!("tt.load {pointers} : !to_tile{layout}"));
            self.unobserved.push((tile, format!("tile{layout}")));
        }
        self.global = (self.global.0 || is_write, self.global.1 || !is_write);
    }

    pub(super) fn observe(&mut self) {
        for (value, ty) in std::mem::take(&mut self.unobserved) {
            let pointers = self.text.argument(&format!("!to_{ty}"));
            self.text.line(format!("tt.store {pointers}, {value} : !to_{ty}"));
        }
    }
}
