//! Builds a layout as encodings describe one: a pattern grown from the inside out, then fitted to a shape.

use smallvec::smallvec;

use crate::shape::MAX_BITS;
use crate::{Layout, Level, PerDim, Result, Shape, require};

/// A pattern of slots over a corner of a tensor. Counts are powers of two; 0 counts as 1.
#[derive(Clone, Debug)]
pub struct Tile {
    /// The logarithm of the size covered so far.
    extent: PerDim,
    levels: [Vec<PerDim>; 4],
    /// The dimensions along which the pattern repeats in more registers, first to last.
    repeat: Vec<usize>,
    compact: bool,
}

impl Tile {
    /// One element in one register. It repeats along the last dimension first.
    pub fn new(rank: usize) -> Tile {
        Tile {
            extent: smallvec![0; rank],
            levels: Default::default(),
            repeat: (0..rank).rev().collect(),
            compact: false,
        }
    }

    /// Sets the order of the dimensions along which the pattern repeats to fill a tensor.
    pub fn repeating(&mut self, order: &[usize]) -> &mut Tile {
        self.repeat = order.to_vec();
        self
    }

    /// Gives no registers to the part of the pattern that lies outside the tensor. Otherwise they hold copies.
    pub fn trimmed(&mut self) -> &mut Tile {
        self.compact = true;
        self
    }

    /// Lays `count` instances of the pattern so far side by side along `dim`, told apart by `level`.
    pub fn spread(&mut self, level: Level, dim: usize, count: u32) -> &mut Tile {
        for _ in 0..count.max(1).ilog2() {
            let mut basis = smallvec![0; self.extent.len()];
            basis[dim] = 1u32.checked_shl(self.extent[dim]).unwrap_or(1 << 31);
            self.levels[level as usize].push(basis);
            self.extent[dim] += 1;
        }
        self
    }

    /// Gives the same elements to `count` times as many registers, lanes or warps.
    pub fn replicate(&mut self, level: Level, count: u32) -> &mut Tile {
        let zero: PerDim = smallvec![0; self.extent.len()];
        self.levels[level as usize]
            .extend(std::iter::repeat_n(zero, count.max(1).ilog2() as usize));
        self
    }

    /// Spreads by `counts[dim]` along each dimension in `order`, but replicates along `shared`.
    pub fn grid(
        &mut self,
        level: Level,
        counts: &[u32],
        order: &[usize],
        shared: Option<usize>,
    ) -> &mut Tile {
        for &dim in order {
            match shared == Some(dim) {
                true => self.replicate(level, counts[dim]),
                false => self.spread(level, dim, counts[dim]),
            };
        }
        self
    }

    /// Repeats the pattern in more registers until it covers `size` elements along `dim`.
    pub fn fill(&mut self, dim: usize, size: u32) -> &mut Tile {
        self.spread(Level::Register, dim, size.checked_shr(self.extent[dim]).unwrap_or(0))
    }

    /// Adds bases whose coordinates count whole instances of the pattern so far.
    pub fn arrange(&mut self, bases: &[(Level, PerDim)]) -> &mut Tile {
        let unit = self.extent.clone();
        for (level, basis) in bases {
            for (dim, at) in basis.iter().enumerate() {
                self.extent[dim] =
                    self.extent[dim].max(unit[dim] + (u32::BITS - at.leading_zeros()));
            }
            let scaled =
                basis.iter().zip(&unit).map(|(at, &bits)| at.saturating_mul(1 << bits.min(31)));
            self.levels[*level as usize].push(scaled.collect());
        }
        self
    }

    /// The shape that the pattern covers so far.
    pub(crate) fn span(&self) -> Result<Shape> {
        Shape::new(&Vec::from_iter(self.extent.iter().map(|&bits| 1 << bits.min(62))))
    }

    pub(crate) fn into_bases(mut self, level: Level) -> Vec<PerDim> {
        std::mem::take(&mut self.levels[level as usize])
    }

    /// Repeats or cuts the pattern to cover `shape`. The coordinates of `blocks` count each block's share.
    pub fn fit(&mut self, shape: &Shape, blocks: &[PerDim]) -> Result<Layout> {
        require!(
            self.extent.len() == shape.rank(),
            "the layout has rank {}, not {}",
            self.extent.len(),
            shape.rank()
        );
        require!(
            self.extent.iter().all(|&bits| bits as usize <= MAX_BITS),
            "the layout's pattern is too large"
        );
        let splits = |dim: usize| {
            blocks.iter().map(|basis| u32::BITS - basis[dim].leading_zeros()).max().unwrap_or(0)
        };
        let share: PerDim = (0..shape.rank())
            .map(|dim| shape.size(dim).ilog2().saturating_sub(splits(dim)))
            .collect();
        for dim in self.repeat.clone() {
            self.fill(dim, 1 << share[dim]);
        }
        let outside = |basis: &PerDim| basis.iter().zip(&share).any(|(at, bits)| at >> bits != 0);
        if self.compact {
            self.levels[0].retain(|basis| !outside(basis));
        }
        for basis in self.levels.iter_mut().flatten() {
            basis.iter_mut().zip(&share).for_each(|(at, bits)| *at &= (1 << bits) - 1);
        }
        self.levels[3].extend(
            blocks
                .iter()
                .map(|basis| basis.iter().zip(&share).map(|(at, bits)| at << bits).collect()),
        );
        let levels = self
            .levels
            .each_ref()
            .map(|bases| bases.iter().map(|basis| shape.index(basis)).collect());
        Layout::new(shape.clone(), levels)
    }
}
