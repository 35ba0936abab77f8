//! Accesses to global memory: their vector width, and how well a warp's addresses coalesce.

use super::VECTOR_BITS;
use crate::gf2::Span;
use crate::{Cost, Hardware, Layout, Level, PerDim};

/// What is known of a tensor of addresses. Each number is the length of aligned runs of elements along a dimension.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Addresses {
    /// Runs that are consecutive in memory.
    pub contiguous: PerDim,
    /// Runs that one instruction may move: consecutive, aligned to their size, and masked alike.
    pub vector: PerDim,
    /// Runs of equal addresses.
    pub constant: PerDim,
}

/// The requests that one access makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Requests {
    /// The elements that an instruction moves for each thread.
    pub vector: u32,
    /// The instructions of each thread.
    pub instructions: u64,
    /// The cycles for which one warp's instruction occupies the cache.
    pub passes: u64,
    /// The warps that take part. Of those with the same elements only one stores.
    pub warps: u64,
    /// The bytes that the block draws from or sends to memory, in whole sectors.
    pub bytes: u64,
}

impl Requests {
    /// Vectors run along the dimension in which a thread's registers move first.
    pub fn new(
        hardware: &Hardware,
        layout: &Layout,
        bits: u32,
        addresses: &Addresses,
        store: bool,
    ) -> Requests {
        let shape = layout.shape();
        let run = |dim: usize, length: u32| {
            (0..length.clamp(1, shape.size(dim)).ilog2()).map(move |bit| shape.stride(dim) << bit)
        };
        let fastest = layout.order(Level::Register).first().copied();
        let vector = fastest.map_or(1, |dim| {
            layout.contiguous(dim).min(addresses.vector[dim]).min(VECTOR_BITS / bits)
        });
        let vector = 1 << vector.max(1).ilog2();

        // The logarithm of the number of pieces of memory of `bytes` each that the elements `bases` generate lie in.
        let pieces = |bytes: u32, bases: &mut dyn Iterator<Item = u32>| {
            let mut near = Span::default();
            for dim in 0..shape.rank() {
                let length =
                    addresses.constant[dim].max(addresses.contiguous[dim].min(bytes * 8 / bits));
                run(dim, length).for_each(|basis| _ = near.insert(basis));
            }
            bases.filter(|&basis| near.insert(basis)).count()
        };
        let of_warp = |bytes| {
            let own = fastest.into_iter().flat_map(|dim| run(dim, vector));
            1u64 << pieces(bytes, &mut own.chain(layout.bases(Level::Lane).iter().copied()))
        };
        let of_block = [Level::Register, Level::Lane, Level::Warp].map(|level| layout.bases(level));
        let sectors =
            1u64 << pieces(hardware.sector_bytes, &mut of_block.into_iter().flatten().copied());
        Requests {
            vector,
            instructions: (layout.distinct(Level::Register) / vector).into(),
            // Stores are written through, sector by sector; loads that split a sector find the rest in the cache.
            passes: of_warp(if store { hardware.sector_bytes } else { hardware.line_bytes }),
            warps: if store { layout.distinct(Level::Warp) } else { layout.count(Level::Warp) }
                .into(),
            bytes: sectors * u64::from(hardware.sector_bytes),
        }
    }

    /// The time for which they occupy the schedulers, the cache and the memory. Other warps hide their latency.
    pub fn cost(&self, hardware: &Hardware, layout: &Layout) -> Cost {
        let cache = (self.instructions * self.warps * self.passes) as f64;
        let cycles = cache + self.bytes as f64 / hardware.global_bytes_per_cycle;
        let ns = cycles * hardware.cycle_ns + self.instructions as f64 * hardware.issue_ns(layout);
        Cost { ns, global_accesses: self.instructions, ..Cost::default() }
    }
}
