//! The interface of a GPU: it prices what layouts alone decide. Which op does which is left to rules.

use crate::lowering::{Addresses, Requests, reduction};
use crate::{Cost, Layout, Level};

/// The facts about a GPU that every backend states. Times are in cycles of one multiprocessor.
#[derive(Clone, Debug)]
pub struct Hardware {
    /// The name that `--target` takes, such as `vendor:model`.
    pub name: &'static str,
    /// The numbers of lanes that a warp may have, the usual one first.
    pub warp_sizes: &'static [u32],
    /// The most shared memory that a block may use.
    pub shared_bytes: u64,
    /// The length of a cycle.
    pub cycle_ns: f64,
    /// How many warps issue instructions side by side.
    pub schedulers: u32,
    /// For how long a simple instruction occupies a scheduler.
    pub issue_cycles: f64,
    /// From the first warp's arrival at a barrier until all go on.
    pub barrier_cycles: f64,
    /// Shared memory's bandwidth.
    pub shared_bytes_per_cycle: f64,
    /// The first-level cache looks up one line of this size in a cycle.
    pub line_bytes: u32,
    /// The least that is moved to or from global memory.
    pub sector_bytes: u32,
    /// One multiprocessor's share of global memory's bandwidth.
    pub global_bytes_per_cycle: f64,
    /// The matrix units' multiply-adds of 16-bit operands.
    pub products_per_cycle: f64,
}

impl Hardware {
    /// The time for which one instruction in every thread of the block occupies the schedulers.
    pub fn issue_ns(&self, layout: &Layout) -> f64 {
        f64::from(layout.count(Level::Warp).div_ceil(self.schedulers))
            * self.issue_cycles
            * self.cycle_ns
    }

    /// `count` simple instructions in every thread.
    pub fn arithmetic(&self, layout: &Layout, count: u64) -> Cost {
        Cost { ns: count as f64 * self.issue_ns(layout), arithmetic: count, ..Cost::default() }
    }

    /// `count` barriers.
    pub fn barriers(&self, count: u64) -> Cost {
        Cost {
            ns: count as f64 * self.barrier_cycles * self.cycle_ns,
            barriers: count,
            ..Cost::default()
        }
    }
}

/// A fold of tensors along one dimension.
#[derive(Clone, Copy, Debug)]
pub struct Fold<'a> {
    /// The layout of every operand.
    pub layout: &'a Layout,
    /// The dimension that is folded.
    pub axis: usize,
    /// The width of each operand's elements.
    pub bits: &'a [u32],
    /// The instructions that combine two partial results.
    pub combine: u64,
}

impl Fold<'_> {
    /// The 32-bit registers that one partial result takes.
    pub fn words(&self) -> u64 {
        self.bits.iter().map(|bits| u64::from(bits.div_ceil(32))).sum()
    }

    /// The separate results that a thread has a part in.
    pub fn rows(&self) -> u64 {
        (self.layout.distinct(Level::Register) / self.layout.along(Level::Register, self.axis))
            .into()
    }
}

/// A GPU. `bits` is always the width of an element: 8, 16, 32 or 64.
pub trait Target: Send + Sync {
    /// The name, sizes and speeds.
    fn hardware(&self) -> &Hardware;

    /// Does this target serve for a module that names its own target so?
    fn stands_for(&self, name: &str) -> bool {
        name == self.hardware().name
    }

    /// Can this GPU run the matrix layout with this name (such as `dialect.mma`) and version?
    fn supports(&self, encoding: &str, version: Option<i64>) -> bool;

    /// Moving a tensor from one layout to another of the same shape and numbers of lanes and warps.
    fn convert(&self, from: &Layout, to: &Layout, bits: u32) -> Cost;

    /// Combining [`Fold::rows`] partial results in each thread across the lanes along the axis.
    fn reduce_lanes(&self, fold: Fold) -> Cost;

    /// A whole reduction, which leaves its result in the slice of the layout.
    fn reduce(&self, fold: Fold) -> Cost {
        reduction::within_warps(self, fold) + reduction::across_warps(self, fold)
    }

    /// A running fold.
    fn scan(&self, fold: Fold) -> Cost {
        reduction::scan(self, fold)
    }

    /// Doing `instructions` simple instructions to every element. Threads that hold copies repeat the work.
    fn compute(&self, layout: &Layout, instructions: f64) -> Cost {
        let count = f64::from(layout.distinct(Level::Register)) * instructions;
        self.hardware().arithmetic(layout, count.ceil() as u64)
    }

    /// Loading a tensor from global memory, or storing it.
    fn access(&self, layout: &Layout, bits: u32, addresses: &Addresses, store: bool) -> Cost {
        Requests::new(self.hardware(), layout, bits, addresses, store).cost(self.hardware(), layout)
    }

    /// Loading a tensor from a buffer in shared memory that is contiguous along `dim`, or storing it there.
    fn stage(&self, layout: &Layout, bits: u32, dim: usize, store: bool) -> Cost {
        crate::lowering::staged(
            self.hardware(),
            layout,
            bits,
            layout.run(Level::Register, dim),
            store,
        )
    }

    /// A product on the matrix units, with this result and a depth of `k` operands of `bits` each.
    fn multiply(&self, result: &Layout, k: u32, bits: u32) -> Cost {
        let hardware = self.hardware();
        let held = [Level::Register, Level::Lane].map(|level| f64::from(result.count(level)));
        let warps = f64::from(result.count(Level::Warp).next_multiple_of(hardware.schedulers));
        let steps = f64::from(k) * f64::from(bits) / 16.0;
        let ns =
            held[0] * held[1] * warps * steps / hardware.products_per_cycle * hardware.cycle_ns;
        // An instruction updates about four accumulators per thread, 16 deep.
        Cost { ns, arithmetic: (held[0] * steps / 64.0).ceil() as u64, ..Cost::default() }
    }
}
