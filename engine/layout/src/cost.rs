//! What a piece of work costs one block of threads.

use std::iter::Sum;
use std::ops::Add;

/// Time, scratch memory and instruction counts. Counts are for one thread, as they would stand in the assembly.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    /// Nanoseconds, for a block that has a multiprocessor to itself.
    pub ns: f64,
    /// Shared memory that is needed only meanwhile.
    pub shared_bytes: u64,
    /// Barriers across the block, without the one that guards the scratch memory's previous use.
    pub barriers: u64,
    /// Synchronizations within a warp.
    pub warp_syncs: u64,
    /// Instructions that move data between lanes.
    pub shuffles: u64,
    /// Stores to shared memory.
    pub shared_stores: u64,
    /// Loads from shared memory.
    pub shared_loads: u64,
    /// Loads from and stores to global memory.
    pub global_accesses: u64,
    /// Every other instruction: arithmetic, selects, byte permutes and addresses.
    pub arithmetic: u64,
}

impl Cost {
    /// The number of instructions of every kind.
    pub fn instructions(&self) -> u64 {
        let memory = self.shared_stores + self.shared_loads + self.global_accesses;
        memory + self.barriers + self.warp_syncs + self.shuffles + self.arithmetic
    }
}

/// One after the other. They use the same scratch memory.
impl Add for Cost {
    type Output = Cost;

    fn add(self, next: Cost) -> Cost {
        Cost {
            ns: self.ns + next.ns,
            shared_bytes: self.shared_bytes.max(next.shared_bytes),
            barriers: self.barriers + next.barriers,
            warp_syncs: self.warp_syncs + next.warp_syncs,
            shuffles: self.shuffles + next.shuffles,
            shared_stores: self.shared_stores + next.shared_stores,
            shared_loads: self.shared_loads + next.shared_loads,
            global_accesses: self.global_accesses + next.global_accesses,
            arithmetic: self.arithmetic + next.arithmetic,
        }
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Cost>>(costs: I) -> Cost {
        costs.fold(Cost::default(), Add::add)
    }
}

/// How far the data of a conversion has to travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// Each thread already holds what it needs.
    Registers,
    /// Lanes of a warp exchange registers.
    Shuffle,
    /// Data goes through shared memory.
    Shared,
}

impl Kind {
    /// `registers`, `shuffle` or `shared`.
    pub fn name(self) -> &'static str {
        ["registers", "shuffle", "shared"][self as usize]
    }
}

impl Cost {
    /// The farthest that this work moves data within a block.
    pub fn kind(&self) -> Kind {
        match (self.shared_stores, self.shuffles) {
            (0, 0) => Kind::Registers,
            (0, _) => Kind::Shuffle,
            _ => Kind::Shared,
        }
    }
}
