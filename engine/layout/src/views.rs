//! What becomes of a layout when the tensor is viewed in another shape and no data moves.

use crate::gf2::Vectors;
use crate::{Layout, Level, PerDim, Result, Shape, require};

impl Layout {
    /// The same row-major indices in another shape.
    pub fn reshape(&self, shape: Shape) -> Result<Layout> {
        require!(
            shape.bits() == self.shape().bits(),
            "{:?} and {:?} differ in their number of elements",
            self.shape().sizes(),
            shape.sizes()
        );
        Layout::new(shape, self.levels().clone())
    }

    /// The layout whose dimension `i` is this one's `order[i]`.
    pub fn transpose(&self, order: &[usize]) -> Result<Layout> {
        let shape = self.shape().permute(order)?;
        let levels = self.moved(&shape, |at| *at = order.iter().map(|&dim| at[dim]).collect());
        Layout::new(shape, levels)
    }

    /// Drops a dimension. What was spread along it is now replicated, except in registers, which go.
    pub fn slice(&self, dim: usize) -> Result<Layout> {
        let shape = self.shape().without(dim)?;
        let levels = self.moved(&shape, |at| _ = at.remove(dim));
        Ok(Layout::new(shape, levels)?.compact())
    }

    /// Undoes a broadcast: what was spread along the dimensions that have size 1 in `shape` is now replicated.
    pub fn shrink(&self, shape: Shape) -> Result<Layout> {
        let levels = self.moved(&shape, |_| {});
        Ok(Layout::new(shape, levels)?.compact())
    }

    /// Doubles a dimension: each element becomes two neighbours, in a new first register.
    pub fn widen(&self, dim: usize) -> Result<Layout> {
        self.shape().check(dim)?;
        let shape = self.shape().with_size(dim, self.shape().size(dim) * 2)?;
        let mut levels = self.moved(&shape, |at| at[dim] *= 2);
        levels[0].insert(0, shape.stride(dim));
        Layout::new(shape, levels)
    }

    /// Halves a dimension, each pair of neighbours along which must be in one thread.
    pub fn narrow(&self, dim: usize) -> Result<Layout> {
        self.shape().check(dim)?;
        let pair = self.shape().stride(dim) & self.shape().mask(dim);
        let register =
            self.bases(Level::Register).iter().position(|&basis| basis == pair && pair != 0);
        let register = register.ok_or_else(|| {
            crate::Error::new(format!("neighbours along dimension {dim} are not in one thread"))
        })?;
        let shape = self.shape().with_size(dim, self.shape().size(dim) / 2)?;
        let mut levels = self.moved(&shape, |at| at[dim] /= 2);
        levels[0].remove(register);
        Layout::new(shape, levels)
    }

    /// The layout of two such tensors interleaved along a new last dimension.
    pub fn join(&self) -> Result<Layout> {
        let last = self.shape().rank();
        self.reshape(self.shape().with_unit(last)?)?.widen(last)
    }

    /// The layout of each half of a tensor whose last dimension is a pair within one thread.
    pub fn split(&self) -> Result<Layout> {
        require!(self.shape().sizes().last() == Some(&2), "the last dimension must have size 2");
        let last = self.shape().rank() - 1;
        self.narrow(last)?.reshape(self.shape().without(last)?)
    }

    fn moved(&self, shape: &Shape, change: impl Fn(&mut PerDim)) -> [Vectors; 4] {
        let moved = |&basis: &u32| {
            let mut at = self.shape().coordinates(basis);
            change(&mut at);
            shape.index(&at)
        };
        self.levels().each_ref().map(|bases| bases.iter().map(moved).collect())
    }
}
