//! Tensor shapes whose sizes are powers of two, so that an element's row-major index is its coordinates' bits.

use smallvec::SmallVec;

use crate::{Result, require};

/// One number for each dimension of a tensor.
pub type PerDim = SmallVec<[u32; 4]>;

/// Tensors have at most 2 to this power elements, and a layout at most as many slots.
pub const MAX_BITS: usize = 30;

/// The sizes of a tensor's dimensions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    bits: SmallVec<[u8; 16]>,
}

impl Shape {
    /// Fails unless every size is a power of two.
    pub fn new(sizes: &[i64]) -> Result<Shape> {
        require!(
            sizes.iter().all(|&size| size > 0 && size.count_ones() == 1),
            "a layout needs sizes that are powers of two, not {sizes:?}"
        );
        let shape = Shape { bits: sizes.iter().map(|size| size.ilog2() as u8).collect() };
        require!(
            shape.bits() <= MAX_BITS,
            "a layout covers at most 2^{MAX_BITS} elements, not {sizes:?}"
        );
        Ok(shape)
    }

    /// The number of dimensions.
    pub fn rank(&self) -> usize {
        self.bits.len()
    }

    /// The size of one dimension.
    pub fn size(&self, dim: usize) -> u32 {
        1 << self.bits[dim]
    }

    /// The size of every dimension.
    pub fn sizes(&self) -> Vec<i64> {
        self.bits.iter().map(|bits| 1 << bits).collect()
    }

    /// The number of bits in an element's index.
    pub fn bits(&self) -> usize {
        self.bits.iter().map(|&bits| usize::from(bits)).sum()
    }

    /// The number of elements.
    pub fn elements(&self) -> u32 {
        1 << self.bits()
    }

    /// The distance between the indices of two neighbours along `dim`.
    pub fn stride(&self, dim: usize) -> u32 {
        1 << self.bits[dim + 1..].iter().sum::<u8>()
    }

    /// The bits of an index that hold the coordinate along `dim`.
    pub fn mask(&self, dim: usize) -> u32 {
        (self.size(dim) - 1) * self.stride(dim)
    }

    /// The row-major index of an element. Coordinates wrap around.
    pub fn index(&self, coordinates: &[u32]) -> u32 {
        self.bits
            .iter()
            .zip(coordinates)
            .fold(0, |index, (bits, at)| index << bits | at & ((1 << bits) - 1))
    }

    /// The coordinates of the element with this row-major index.
    pub fn coordinates(&self, index: u32) -> PerDim {
        (0..self.rank()).map(|dim| index / self.stride(dim) % self.size(dim)).collect()
    }

    /// This shape with a dimension of size 1 before `dim`, which may be the rank.
    pub fn with_unit(&self, dim: usize) -> Result<Shape> {
        require!(
            dim <= self.rank(),
            "there is no dimension {dim} in a tensor of rank {}",
            self.rank() + 1
        );
        let mut shape = self.clone();
        shape.bits.insert(dim, 0);
        Ok(shape)
    }

    /// This shape without one dimension.
    pub fn without(&self, dim: usize) -> Result<Shape> {
        self.check(dim)?;
        let mut shape = self.clone();
        shape.bits.remove(dim);
        Ok(shape)
    }

    /// This shape with another size for one dimension.
    pub fn with_size(&self, dim: usize, size: u32) -> Result<Shape> {
        self.check(dim)?;
        let mut sizes = self.sizes();
        sizes[dim] = size.into();
        Shape::new(&sizes)
    }

    /// The shape whose dimension `i` is this one's `order[i]`.
    pub fn permute(&self, order: &[usize]) -> Result<Shape> {
        check_permutation(order, self.rank())?;
        Ok(Shape { bits: order.iter().map(|&dim| self.bits[dim]).collect() })
    }

    /// Fails unless `dim` is one of the dimensions.
    pub fn check(&self, dim: usize) -> Result<()> {
        require!(
            dim < self.rank(),
            "there is no dimension {dim} in a tensor of rank {}",
            self.rank()
        );
        Ok(())
    }
}

pub(crate) fn check_permutation(order: &[usize], rank: usize) -> Result<()> {
    require!(
        order.len() == rank && (0..rank).all(|dim| order.contains(&dim)),
        "{order:?} is not an order of {rank} dimensions"
    );
    Ok(())
}
