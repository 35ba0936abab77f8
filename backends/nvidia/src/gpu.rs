//! NVIDIA's GPUs as targets.

use rewarp_layout::lowering::staged;
use rewarp_layout::{Cost, Fold, Hardware, Layout, Level, Target};

use crate::{Timing, Work, convert};

/// One generation of NVIDIA's GPUs.
pub struct Gpu {
    hardware: Hardware,
    /// The compute capability, such as 90.
    capability: u32,
}

const HOPPER: Hardware = Hardware {
    name: "cuda:90",
    warp_sizes: &[32],
    shared_bytes: 227 * 1024,
    cycle_ns: 1.0 / 1.98,
    schedulers: 4,
    issue_cycles: 1.0,
    barrier_cycles: Timing::H100.barrier,
    shared_bytes_per_cycle: 128.0,
    line_bytes: 128,
    sector_bytes: 32,
    global_bytes_per_cycle: 13.0,
    products_per_cycle: 2048.0,
};

/// Ampere, which has `ldmatrix` but no `stmatrix`.
pub static A100: Gpu = Gpu {
    hardware: Hardware {
        name: "cuda:80",
        shared_bytes: 163 * 1024,
        cycle_ns: 1.0 / 1.41,
        products_per_cycle: 1024.0,
        ..HOPPER
    },
    capability: 80,
};

/// Hopper.
pub static H100: Gpu = Gpu { hardware: HOPPER, capability: 90 };

/// Blackwell.
pub static B200: Gpu = Gpu {
    hardware: Hardware {
        name: "cuda:100",
        global_bytes_per_cycle: 27.0,
        products_per_cycle: 4096.0,
        ..HOPPER
    },
    capability: 100,
};

/// Blackwell Ultra.
pub static B300: Gpu =
    Gpu { hardware: Hardware { name: "cuda:103", ..B200.hardware }, capability: 103 };

/// Turing.
pub static T4: Gpu = Gpu {
    hardware: Hardware {
        name: "cuda:75",
        shared_bytes: 64 * 1024,
        cycle_ns: 1.0 / 1.59,
        // 32 lanes on a unit of 16.
        issue_cycles: 2.0,
        global_bytes_per_cycle: 5.0,
        products_per_cycle: 512.0,
        ..HOPPER
    },
    capability: 75,
};

const DESKTOP_AMPERE: Hardware = Hardware {
    name: "cuda:86",
    shared_bytes: 99 * 1024,
    cycle_ns: 1.0 / 1.7,
    global_bytes_per_cycle: 6.7,
    products_per_cycle: 512.0,
    ..HOPPER
};

/// Ampere in desktops and workstations.
pub static RTX3090: Gpu = Gpu { hardware: DESKTOP_AMPERE, capability: 86 };

/// Ada.
pub static RTX4090: Gpu = Gpu {
    hardware: Hardware {
        name: "cuda:89",
        cycle_ns: 1.0 / 2.52,
        global_bytes_per_cycle: 3.1,
        ..DESKTOP_AMPERE
    },
    capability: 89,
};

/// Blackwell in desktops and workstations, which has `stmatrix` but only Ampere's kind of matrix instruction.
pub static RTX5090: Gpu = Gpu {
    hardware: Hardware {
        name: "cuda:120",
        cycle_ns: 1.0 / 2.41,
        global_bytes_per_cycle: 4.4,
        ..DESKTOP_AMPERE
    },
    capability: 120,
};

impl Gpu {
    /// What a conversion asks of this GPU, before it is timed.
    pub fn work(&self, from: &Layout, to: &Layout, bits: u32) -> Work {
        convert::work(from, to, bits, self.capability >= 90)
    }
}

impl Target for Gpu {
    fn hardware(&self) -> &Hardware {
        &self.hardware
    }

    fn stands_for(&self, name: &str) -> bool {
        let capability = name.strip_prefix("cuda:").and_then(|number| number.parse::<u32>().ok());
        // A GPU that is not listed goes by the one with its instructions and its shared memory.
        let listed = capability.map(|number| match number {
            87 => 80,
            88 => 86,
            101 | 102 | 104..=119 => 100,
            121..=129 => 120,
            _ => number,
        });
        listed == Some(self.capability)
    }

    fn supports(&self, encoding: &str, version: Option<i64>) -> bool {
        // Blackwell dropped Hopper's warp-group instructions.
        encoding == crate::mma::NAME && (version != Some(3) || self.capability == 90)
    }

    fn convert(&self, from: &Layout, to: &Layout, bits: u32) -> Cost {
        let work = self.work(from, to, bits);
        Cost { ns: Timing::H100.cycles(&work) * self.hardware.cycle_ns, ..work.counts }
    }

    /// A butterfly: one step for each lane bit along the axis, each of which waits for the one before.
    fn reduce_lanes(&self, fold: Fold) -> Cost {
        let counts = Cost { shuffles: fold.rows() * fold.words(), ..Cost::default() };
        let work = Work { counts, warps: fold.layout.count(Level::Warp), ..Work::default() };
        let exchange = Cost { ns: Timing::H100.cycles(&work) * self.hardware.cycle_ns, ..counts };
        let step = exchange + self.hardware.arithmetic(fold.layout, fold.rows() * fold.combine);
        (0..fold.layout.along(Level::Lane, fold.axis).ilog2()).map(|_| step).sum()
    }

    fn stage(&self, layout: &Layout, bits: u32, dim: usize, store: bool) -> Cost {
        let (run, stride) = (layout.run(Level::Register, dim), layout.shape().stride(dim));
        let lanes_continue = |first: usize, count: usize, from: u32| {
            let lanes = layout.bases(Level::Lane).iter().skip(first).take(count);
            lanes.copied().eq((0..count).map(|bit| stride.saturating_mul(from << bit)))
        };
        let matrix = bits <= 32 && run * bits == 32 && lanes_continue(0, 2, run)
            || bits == 16 && lanes_continue(2, 3, 1);
        let vector = if matrix && (!store || self.capability >= 90) {
            layout.distinct(Level::Register)
        } else {
            run
        };
        staged(&self.hardware, layout, bits, vector, store)
    }
}
