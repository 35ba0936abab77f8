//! The parts of Triton's lowering that vendors share. Backends pick from them and add their own instructions.

mod exchange;
mod global;
pub mod reduction;
mod scratch;

pub use exchange::{Exchange, Route, repacking};
pub use global::{Addresses, Requests};
pub use scratch::{Scratch, Side, Transfer};

use crate::{Cost, Hardware, Layout, Level};

/// The widest load or store.
pub const VECTOR_BITS: u32 = 128;

/// Conflict-free accesses to a swizzled buffer in shared memory, of up to `vector` elements each.
pub fn staged(hardware: &Hardware, layout: &Layout, bits: u32, vector: u32, store: bool) -> Cost {
    let width = vector.saturating_mul(bits).min(VECTOR_BITS);
    let count =
        (u64::from(layout.distinct(Level::Register)) * u64::from(bits)).div_ceil(width.into());
    let threads = f64::from(layout.count(Level::Lane) * layout.count(Level::Warp));
    // A lane occupies a whole bank, however little it takes.
    let cycles =
        count as f64 * threads * f64::from(width.max(32) / 8) / hardware.shared_bytes_per_cycle;
    let (shared_stores, shared_loads) = if store { (count, 0) } else { (0, count) };
    Cost { ns: cycles * hardware.cycle_ns, shared_stores, shared_loads, ..Cost::default() }
}

/// The members of `a` that are in `b` too, in the order of `a`, without zeros.
pub fn both(a: &[u32], b: &[u32]) -> crate::gf2::Vectors {
    a.iter().copied().filter(|basis| *basis != 0 && b.contains(basis)).collect()
}
