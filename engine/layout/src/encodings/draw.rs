//! Random valid layouts, driven by a tape of choices. Choosing 0 every time gives the plainest one.

use rewarp_ir::Attr;

use super::infer::operand_encoding;
use super::{Blocked, Layouts, linear_encoding, list, slice_encoding};
use crate::gf2::{self, Vectors};
use crate::{Layout, PerDim, Shape, Target};

/// A source of choices, and what the layouts drawn from it have to fit.
pub struct Draw<'a> {
    /// The GPU whose matrix layouts may be drawn.
    pub target: &'a dyn Target,
    /// The lanes in a warp, a power of two.
    pub lanes: u32,
    /// The warps in a block, a power of two.
    pub warps: u32,
    /// Returns a number below its argument.
    pub choose: &'a mut dyn FnMut(usize) -> usize,
}

/// The encodings of one matrix product.
#[derive(Clone, Copy, Debug)]
pub struct Matrices {
    /// Of the result and the accumulator.
    pub result: Attr,
    /// The `kWidth` of each operand, or `None` for one that cannot be in registers.
    pub widths: [Option<u32>; 2],
}

impl Matrices {
    /// The encoding of the left (0) or right (1) operand.
    pub fn operand(&self, index: usize) -> Option<Attr> {
        self.widths[index].map(|width| operand_encoding(self.result, index as u32, width))
    }
}

impl Draw<'_> {
    /// One of `options`, which must not be empty.
    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[(self.choose)(options.len())]
    }

    /// `rank` powers of two whose product is `total`.
    pub fn factors(&mut self, total: u32, rank: usize) -> PerDim {
        let mut sizes = PerDim::from_elem(1, rank);
        for _ in 0..total.ilog2() {
            sizes[rank - 1 - (self.choose)(rank)] *= 2;
        }
        sizes
    }

    /// A list as an encoding's field, after enough ones to have `rank` entries.
    pub fn padded(numbers: &[u32], rank: usize) -> Attr {
        list(&[&vec![1; rank.saturating_sub(numbers.len())], numbers].concat())
    }

    /// A blocked encoding for tensors of this rank, which must not be 0.
    pub fn blocked(&mut self, rank: usize) -> Attr {
        let registers = self.pick(&[1, 2, 4, 8]);
        let boxes = [registers, self.lanes, self.warps].map(|total| self.factors(total, rank));
        let mut order: Vec<usize> = (0..rank).rev().collect();
        self.shuffle(&mut order);
        Blocked { boxes, order, blocks: Vec::new() }.attr()
    }

    /// The encodings of a product of rank 2 or 3 on the target's matrix units, with operands of `bits` each.
    pub fn matrices(&mut self, layouts: &Layouts, rank: usize, bits: u32) -> Option<Matrices> {
        layouts
            .encodings
            .iter()
            .filter(|_| rank == 2 || rank == 3)
            .find_map(|encoding| encoding.draw(self, rank, bits))
    }

    /// An encoding of any kind for this shape, whose rank must not be 0.
    pub fn encoding(&mut self, layouts: &Layouts, shape: &Shape) -> Attr {
        let rank = shape.rank();
        let special = match (self.choose)(8) {
            3 if rank < 4 => {
                let dim = (self.choose)(rank + 1);
                shape
                    .with_unit(dim)
                    .ok()
                    .map(|parent| slice_encoding(self.encoding(layouts, &parent), dim))
            }
            4 => self.linear(shape),
            5 | 6 => self.matrices(layouts, rank, 16).map(|matrices| matrices.result),
            7 => {
                let bits = self.pick(&[16, 8, 32]);
                self.matrices(layouts, rank, bits)
                    .and_then(|matrices| matrices.operand((self.choose)(2)))
            }
            _ => None,
        };
        special.unwrap_or_else(|| self.blocked(rank))
    }

    fn linear(&mut self, shape: &Shape) -> Option<Attr> {
        let (lanes, warps) = (self.lanes.ilog2() as usize, self.warps.ilog2() as usize);
        let mut bases = gf2::identity(shape.bits());
        bases.resize((bases.len() + self.pick(&[0, 0, 1])).max(lanes + warps), 0);
        self.shuffle(&mut bases);
        let (threads, registers) = bases.split_at(lanes + warps);
        let levels =
            [registers, &threads[..lanes], &threads[lanes..], &[]].map(Vectors::from_slice);
        Some(linear_encoding(&Layout::new(shape.clone(), levels).ok()?.compact()))
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        for i in 1..items.len() {
            items.swap(i, i - (self.choose)(i + 1));
        }
    }
}
