//! Intel's GPUs as targets. A sub-group is one hardware thread, whose lanes lie side by side in a register file that
//! can be indexed; two shapes of conversion within it have code of their own.

use rewarp_layout::lowering::{Route, Transfer, reduction};
use rewarp_layout::{Cost, Fold, Hardware, Layout, Level, Target};

/// One generation of Intel's GPUs.
pub struct Gpu {
    hardware: Hardware,
}

/// From a message to shared local memory (SLM) to its answer, in cycles.
const SLM_LATENCY: f64 = 48.0;
/// The cycles that one SLM message takes at least, whatever it carries.
const MESSAGE_CYCLES: f64 = 1.0;
/// From an instruction's issue until another may use its result.
const DEPENDENT_CYCLES: f64 = 8.0;
/// A shuffle from lanes known only at run time sets an address register and moves through it.
const INDIRECT_MOVES: u64 = 3;
/// The compiler swizzles for this many banks, though the hardware has half as many.
const ASSUMED_BANKS: u32 = 32;

const XE_HPC: Hardware = Hardware {
    name: "xpu:pvc",
    warp_sizes: &[16, 32],
    shared_bytes: 128 * 1024,
    cycle_ns: 1.0 / 1.6,
    schedulers: 8,
    issue_cycles: 1.0,
    barrier_cycles: 40.0,
    shared_bytes_per_cycle: 64.0,
    line_bytes: 64,
    sector_bytes: 64,
    global_bytes_per_cycle: 16.0,
    products_per_cycle: 2048.0,
};

/// Ponte Vecchio.
pub static PVC: Gpu = Gpu { hardware: XE_HPC };

/// Battlemage.
pub static BMG: Gpu = Gpu {
    hardware: Hardware {
        name: "xpu:bmg",
        cycle_ns: 1.0 / 2.67,
        global_bytes_per_cycle: 8.5,
        products_per_cycle: 1024.0,
        ..XE_HPC
    },
};

/// Are the registers of `to` the lanes of `from`, before or after the registers `kept`?
fn lanes_become_registers(from: &Layout, to: &Layout, kept: &[u32], lanes_first: bool) -> bool {
    let parts =
        if lanes_first { [from.bases(Level::Lane), kept] } else { [kept, from.bases(Level::Lane)] };
    to.bases(Level::Register) == parts.concat()
}

/// Every lane wants all that the sub-group holds.
fn is_broadcast(from: &Layout, to: &Layout) -> bool {
    let registers = from.bases(Level::Register);
    to.distinct(Level::Lane) == 1
        && [true, false].iter().any(|&first| lanes_become_registers(from, to, registers, first))
}

fn all_differ(layout: &Layout) -> bool {
    layout.distinct(Level::Lane) == layout.count(Level::Lane)
}

/// The lanes trade places with the lowest or the highest registers.
fn is_transpose(from: &Layout, to: &Layout) -> bool {
    let (registers, lanes) = (from.bases(Level::Register), to.bases(Level::Lane));
    let kept = [registers.strip_prefix(lanes), registers.strip_suffix(lanes)];
    kept.into_iter().flatten().any(|kept| lanes_become_registers(from, to, kept, true))
}

impl Gpu {
    /// `messages` in each sub-group that carry `words` of 32 bits for each lane between them.
    fn slm_ns(&self, layout: &Layout, messages: u64, words: f64) -> f64 {
        let banks = words * 4.0 * f64::from(layout.count(Level::Lane))
            / self.hardware.shared_bytes_per_cycle;
        let busy =
            f64::from(layout.count(Level::Warp)) * banks.max(messages as f64 * MESSAGE_CYCLES);
        busy * self.hardware.cycle_ns
    }

    fn moves(&self, layout: &Layout, shuffles: u64, instructions_each: u64) -> Cost {
        let issue = (shuffles * instructions_each) as f64 * self.hardware.issue_ns(layout);
        Cost { ns: DEPENDENT_CYCLES * self.hardware.cycle_ns + issue, shuffles, ..Cost::default() }
    }

    /// One block write for each register into rows padded by one element, and a vector load for each row.
    fn transpose(&self, layout: &Layout, bits: u32) -> Cost {
        let [registers, lanes, warps] =
            [Level::Register, Level::Lane, Level::Warp].map(|level| u64::from(layout.count(level)));
        let words = registers as f64 * f64::from(bits) / 32.0;
        let (shared_stores, shared_loads) = (registers, registers / lanes);
        Cost {
            ns: SLM_LATENCY * self.hardware.cycle_ns
                + self.slm_ns(layout, shared_stores + shared_loads, 2.0 * words),
            shared_bytes: registers * warps * (lanes + 1) * u64::from(bits / 8),
            shared_stores,
            shared_loads,
            ..Cost::default()
        }
    }

    fn through_slm(&self, from: &Layout, to: &Layout, bits: u32) -> Cost {
        let transfer = Transfer::new(from, to, bits, ASSUMED_BANKS);
        let scratch = transfer.vectorized(None);
        let [(shared_stores, writing), (shared_loads, reading)] = [true, false].map(|store| {
            let (count, bits) = transfer.vectors(&scratch, store);
            (
                count,
                self.slm_ns(
                    from,
                    count,
                    (count * u64::from(bits.div_ceil(32)) * scratch.conflicts(store)) as f64,
                ),
            )
        });
        // There is no lighter synchronization for a sub-group alone.
        let counts = Cost {
            barriers: 2 * scratch.rounds() - 1,
            warp_syncs: 0,
            ..transfer.overhead(&scratch)
        };
        let waits = 2.0 * scratch.rounds() as f64 * (SLM_LATENCY + self.hardware.barrier_cycles);
        Cost {
            ns: waits * self.hardware.cycle_ns + writing + reading,
            shared_stores,
            shared_loads,
            ..counts
        }
    }
}

impl Target for Gpu {
    fn hardware(&self) -> &Hardware {
        &self.hardware
    }

    /// Intel's modules do not name a model.
    fn stands_for(&self, name: &str) -> bool {
        name == "xpu" || name == self.hardware.name
    }

    fn supports(&self, encoding: &str, _: Option<i64>) -> bool {
        crate::dpas::NAMES.contains(&encoding)
    }

    fn convert(&self, from: &Layout, to: &Layout, bits: u32) -> Cost {
        let (from, to) = (&from.compact(), &to.compact());
        let local =
            [Level::Warp, Level::Block].iter().all(|&level| from.bases(level) == to.bases(level));
        match Route::of(from, to, bits) {
            // Narrow elements are not packed into a lane's register, so there is nothing to permute.
            Route::Registers(_) => Cost::default(),
            // The source lanes are constants, which a register region can name.
            _ if local && is_broadcast(from, to) => {
                self.moves(from, to.count(Level::Register).into(), 1)
            }
            _ if local && is_transpose(from, to) => self.transpose(from, bits),
            // Intel's release has no shuffles for lanes that hold copies.
            Route::Shuffle(exchange) if local && all_differ(from) && all_differ(to) => {
                self.moves(from, exchange.shuffles, INDIRECT_MOVES)
                    + self.hardware.arithmetic(from, exchange.selects)
            }
            _ => self.through_slm(from, to, bits),
        }
    }

    /// One sub-group reduction for each row: a chain of dependent steps on ever fewer lanes, then a broadcast.
    fn reduce_lanes(&self, fold: Fold) -> Cost {
        let steps = u64::from(fold.layout.along(Level::Lane, fold.axis).ilog2());
        let instructions = if steps == 0 {
            0
        } else {
            fold.rows() * (steps * (fold.combine + 1) + 1) * fold.words()
        };
        let chain = self.hardware.arithmetic(fold.layout, instructions);
        let stalls = (fold.rows() * steps) as f64 * DEPENDENT_CYCLES * self.hardware.cycle_ns;
        Cost { ns: chain.ns + stalls, shuffles: fold.rows() * steps.min(1) * fold.words(), ..chain }
    }

    /// Sub-groups store their partial results; some threads fold those and store the totals; all load them.
    fn reduce(&self, fold: Fold) -> Cost {
        let (layout, within) = (fold.layout, reduction::within_warps(self, fold));
        let warps = u64::from(layout.along(Level::Warp, fold.axis));
        if warps == 1 {
            return within;
        }
        let partials =
            u64::from(layout.shape().elements() / layout.shape().size(fold.axis)) * warps;
        let each =
            partials.div_ceil(u64::from(layout.count(Level::Lane) * layout.count(Level::Warp)));
        let accesses = (fold.rows() + each) * fold.bits.len() as u64;
        let memory = Cost {
            ns: 4.0 * SLM_LATENCY * self.hardware.cycle_ns + self.slm_ns(layout, 2 * accesses, 0.0),
            shared_bytes: partials * u64::from(fold.bits.iter().sum::<u32>() / 8),
            shared_stores: accesses,
            shared_loads: accesses,
            ..Cost::default()
        };
        let steps = each * u64::from(warps.ilog2());
        let second = self.moves(layout, steps * fold.words(), INDIRECT_MOVES);
        within
            + memory
            + second
            + self.hardware.arithmetic(layout, steps * fold.combine)
            + self.hardware.barriers(2)
    }
}
