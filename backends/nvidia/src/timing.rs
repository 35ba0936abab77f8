//! How long a conversion takes on a streaming multiprocessor.

use rewarp_layout::Cost;

/// What a conversion asks of the hardware, for one warp.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    /// Its instructions and scratch memory, with no time yet.
    pub counts: Cost,
    /// The warps that do it side by side.
    pub warps: u32,
    /// Selects and byte permutes. Addresses do not count: they are computed once, before any loop.
    pub moves: u64,
    /// Passes through shared memory of up to 128 bytes each.
    pub wavefronts: u64,
    /// How many times the scratch memory is filled and emptied.
    pub rounds: u64,
}

/// Latencies and issue intervals in cycles.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// The part of a select or permute that other work does not hide.
    pub moving: f64,
    /// From issuing a shuffle to using its result.
    pub shuffle_latency: f64,
    /// Between two shuffles of one warp.
    pub shuffle_issue: f64,
    /// The wait of each shuffle beyond those that can be in flight.
    pub shuffle_stall: f64,
    /// For how long a shuffle occupies the crossbar that all warps share.
    pub crossbar: f64,
    /// From a store to shared memory to the use of what is loaded back.
    pub round_trip: f64,
    /// The turn from stores to loads, in each round.
    pub turnaround: f64,
    /// A barrier, when all warps arrive together.
    pub barrier: f64,
    /// Between two wavefronts of one warp.
    pub wavefront_issue: f64,
    /// For how long a wavefront occupies the banks that all warps share.
    pub banks: f64,
}

/// The shuffles that a warp has in flight at most.
const IN_FLIGHT: u64 = 16;
const SCHEDULERS: u32 = 4;

impl Timing {
    /// Fitted to conversions timed on an H100; the `calibrate` example repeats the fit.
    pub const H100: Timing = Timing {
        moving: 0.21,
        shuffle_latency: 33.0,
        shuffle_issue: 1.5,
        shuffle_stall: 5.3,
        crossbar: 0.71,
        round_trip: 61.0,
        turnaround: 3.3,
        barrier: 6.4,
        wavefront_issue: 0.81,
        banks: 0.75,
    };

    /// One warp's chain of latencies and all warps' use of the shared pipelines overlap, so the longer dominates.
    pub fn cycles(&self, work: &Work) -> f64 {
        let Cost { shuffles, barriers, .. } = work.counts;
        let mut chain = 0.0;
        if shuffles > 0 {
            chain += self.shuffle_latency + shuffles as f64 * self.shuffle_issue;
            chain += shuffles.saturating_sub(IN_FLIGHT) as f64 * self.shuffle_stall;
        }
        if work.rounds > 0 {
            // One more barrier keeps the stores from overtaking the loads of whatever used the memory last.
            chain += self.round_trip
                + work.rounds as f64 * self.turnaround
                + (barriers + 1) as f64 * self.barrier;
            chain += work.wavefronts as f64 * self.wavefront_issue;
        }
        let pipelines = f64::from(work.warps)
            * (shuffles as f64 * self.crossbar + work.wavefronts as f64 * self.banks);
        chain.hypot(pipelines)
            + work.moves as f64 * f64::from(work.warps.div_ceil(SCHEDULERS)) * self.moving
    }
}
