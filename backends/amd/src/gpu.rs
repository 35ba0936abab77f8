//! AMD's GPUs as targets. Lanes exchange data through DPP, which is part of a vector instruction, or through the
//! crossbar of the local data share (LDS), which is as slow as a load from it.

use rewarp_layout::lowering::{Exchange, Route, Scratch, Transfer};
use rewarp_layout::{Cost, Fold, Hardware, Layout, Level, Target};

use crate::{mfma, wmma};

/// One generation of AMD's GPUs.
pub struct Gpu {
    hardware: Hardware,
    /// The encoding of its matrix instructions, and their version.
    matrices: (&'static str, i64),
    banks: u32,
    /// Generators of the lanes that `ds_read_b128` serves together.
    wide_read_phase: &'static [u32],
    /// The low lane bits across which registers move without the LDS.
    direct_lane_bits: usize,
}

/// From an LDS instruction's issue to its result, in cycles.
const LDS_LATENCY: f64 = 64.0;
/// The cycles in which a wave sends one register, an address or data, to the LDS.
const BUS_CYCLES: f64 = 2.0;
/// A DPP operand must have been written this many cycles before.
const DPP_HAZARD: f64 = 8.0;

const CDNA3: Hardware = Hardware {
    name: "hip:gfx942",
    warp_sizes: &[64],
    shared_bytes: 64 * 1024,
    cycle_ns: 1.0 / 2.1,
    schedulers: 4,
    // 64 lanes on a unit of 16.
    issue_cycles: 4.0,
    barrier_cycles: 16.0,
    shared_bytes_per_cycle: 128.0,
    line_bytes: 128,
    sector_bytes: 64,
    global_bytes_per_cycle: 8.3,
    products_per_cycle: 1024.0,
};

/// CDNA 2.
pub static MI200: Gpu = Gpu {
    hardware: Hardware {
        name: "hip:gfx90a",
        cycle_ns: 1.0 / 1.7,
        line_bytes: 64,
        products_per_cycle: 512.0,
        ..CDNA3
    },
    matrices: (mfma::NAME, 2),
    banks: 32,
    wide_read_phase: &[1, 2, 20],
    direct_lane_bits: 4,
};

/// CDNA 3.
pub static MI300: Gpu = Gpu {
    hardware: CDNA3,
    matrices: (mfma::NAME, 3),
    banks: 32,
    wide_read_phase: &[1, 2, 20],
    direct_lane_bits: 4,
};

/// CDNA 4, with twice the banks, and `v_permlane` to swap registers between rows and halves of a wave.
pub static MI350: Gpu = Gpu {
    hardware: Hardware {
        name: "hip:gfx950",
        shared_bytes: 160 * 1024,
        cycle_ns: 1.0 / 2.4,
        shared_bytes_per_cycle: 256.0,
        global_bytes_per_cycle: 13.0,
        products_per_cycle: 2048.0,
        ..CDNA3
    },
    matrices: (mfma::NAME, 4),
    banks: 64,
    wide_read_phase: &[1, 2, 12, 20],
    direct_lane_bits: 6,
};

/// RDNA 3, whose waves of 32 issue in one cycle.
pub static NAVI31: Gpu = Gpu {
    hardware: Hardware {
        name: "hip:gfx1100",
        warp_sizes: &[32, 64],
        cycle_ns: 1.0 / 2.5,
        issue_cycles: 1.0,
        global_bytes_per_cycle: 8.0,
        products_per_cycle: 512.0,
        ..CDNA3
    },
    matrices: (wmma::NAME, 1),
    banks: 32,
    wide_read_phase: &[1, 2, 20],
    direct_lane_bits: 5,
};

/// RDNA 3.5.
pub static STRIX_HALO: Gpu = Gpu {
    hardware: Hardware {
        name: "hip:gfx1151",
        cycle_ns: 1.0 / 2.9,
        global_bytes_per_cycle: 4.4,
        ..NAVI31.hardware
    },
    ..NAVI31
};

/// RDNA 4, whose matrix instructions split their operands between the halves of a wave.
pub static NAVI48: Gpu = Gpu {
    hardware: Hardware {
        name: "hip:gfx1201",
        cycle_ns: 1.0 / 2.97,
        global_bytes_per_cycle: 6.7,
        products_per_cycle: 1024.0,
        ..NAVI31.hardware
    },
    matrices: (wmma::NAME, 2),
    wide_read_phase: &[1, 2, 4],
    ..NAVI31
};

/// Half of [`NAVI48`].
pub static NAVI44: Gpu =
    Gpu { hardware: Hardware { name: "hip:gfx1200", ..NAVI48.hardware }, ..NAVI48 };

/// Waves of 32 with the banks of CDNA 4. Its rates are taken to be those of [`MI350`].
pub static GFX1250: Gpu = Gpu {
    hardware: Hardware {
        name: "hip:gfx1250",
        warp_sizes: &[32],
        shared_bytes: 320 * 1024,
        issue_cycles: 1.0,
        ..MI350.hardware
    },
    matrices: (wmma::NAME, 3),
    banks: 64,
    wide_read_phase: MI350.wide_read_phase,
    direct_lane_bits: 5,
};

impl Gpu {
    /// `count` moves of a register across one lane bit, or in a general pattern.
    fn cross_lanes(&self, layout: &Layout, count: u64, lane_bit: Option<usize>) -> Cost {
        let ns = if lane_bit.is_some_and(|bit| bit < self.direct_lane_bits) {
            DPP_HAZARD * self.hardware.cycle_ns + count as f64 * self.hardware.issue_ns(layout)
        } else {
            // `ds_bpermute` sends an address and the data.
            let busy = count as f64 * f64::from(layout.count(Level::Warp)) * 2.0 * BUS_CYCLES;
            (LDS_LATENCY + busy) * self.hardware.cycle_ns
        };
        Cost { ns, shuffles: count, ..Cost::default() }
    }

    /// The instructions of one side of a transfer, and the cycles for which one wave's keep the LDS busy.
    fn accesses(&self, transfer: &Transfer, scratch: &Scratch, store: bool) -> (u64, f64) {
        let (vectors, bits) = transfer.vectors(scratch, store);
        let (registers, threads) = scratch.offsets(transfer.side(store));
        // `ds_read2` and `ds_write2` take two vectors of 32 or 64 bits at constant offsets from one address.
        let length = bits / transfer.bits;
        let paired = matches!(bits, 32 | 64)
            && registers.iter().any(|&offset| offset >= length && offset & threads == 0);
        let count = vectors >> u32::from(paired);
        let words = (vectors * u64::from(bits.div_ceil(32))) as f64;
        let lanes = f64::from(1 << transfer.side(store).lanes.len());
        let banks = words * lanes / f64::from(self.banks) * scratch.conflicts(store) as f64;
        let bus = BUS_CYCLES * (count as f64 + if store { words } else { 0.0 });
        (count, banks.max(bus))
    }

    fn through_lds(&self, from: &Layout, to: &Layout, bits: u32) -> Cost {
        let transfer = Transfer::new(from, to, bits, self.banks);
        let scratch = transfer.vectorized(Some(self.wide_read_phase));
        let (shared_stores, writing) = self.accesses(&transfer, &scratch, true);
        let (shared_loads, reading) = self.accesses(&transfer, &scratch, false);
        let counts = Cost { shared_stores, shared_loads, ..transfer.overhead(&scratch) };
        // A wave waits for its LDS instructions before each barrier, and for the last loads.
        let waits = (counts.barriers + 1) as f64 * (LDS_LATENCY + self.hardware.barrier_cycles);
        let cycles = waits + f64::from(from.count(Level::Warp)) * (writing + reading);
        let permutes = self.hardware.arithmetic(from, transfer.permutes(&scratch));
        Cost { ns: cycles * self.hardware.cycle_ns + permutes.ns, ..counts }
    }
}

impl Target for Gpu {
    fn hardware(&self) -> &Hardware {
        &self.hardware
    }

    fn supports(&self, encoding: &str, version: Option<i64>) -> bool {
        // MFMA keeps its older instructions, where each version of WMMA has layouts of its own.
        let (name, newest) = self.matrices;
        let oldest = if name == mfma::NAME { 0 } else { newest };
        encoding == name && version.is_none_or(|version| (oldest..=newest).contains(&version))
    }

    fn convert(&self, from: &Layout, to: &Layout, bits: u32) -> Cost {
        match Route::of(from, to, bits) {
            Route::Registers(permutes) => self.hardware.arithmetic(from, permutes),
            Route::Shuffle(Exchange { shuffles, selects, partner }) => {
                self.cross_lanes(from, shuffles, partner) + self.hardware.arithmetic(from, selects)
            }
            Route::Shared => self.through_lds(from, to, bits),
        }
    }

    /// A fold of a whole wave is DPP throughout, ending in a `v_readlane`. Any other is a butterfly.
    fn reduce_lanes(&self, fold: Fold) -> Cost {
        let (layout, mask) = (fold.layout, fold.layout.shape().mask(fold.axis));
        let whole_wave = layout.along(Level::Lane, fold.axis) == layout.count(Level::Lane);
        let step = |(bit, _)| {
            self.cross_lanes(
                layout,
                fold.rows() * fold.words(),
                Some(if whole_wave { 0 } else { bit }),
            ) + self.hardware.arithmetic(layout, fold.rows() * fold.combine)
        };
        layout
            .bases(Level::Lane)
            .iter()
            .enumerate()
            .filter(|&(_, basis)| basis & mask != 0)
            .map(step)
            .sum()
    }
}
