//! Strided views of row-major tensors: how slices, transposes and broadcasts find their lanes.

use smallvec::SmallVec;

use super::value::{Shape, Value};

pub(crate) type Strides = SmallVec<[isize; 4]>;

pub(crate) fn row_major(shape: &[usize]) -> Strides {
    let mut strides = Strides::from_elem(1, shape.len());
    for dim in (1..shape.len()).rev() {
        strides[dim - 1] = strides[dim] * shape[dim] as isize;
    }
    strides
}

/// The coordinates of a row-major position.
pub(crate) fn coordinates(shape: &[usize], mut position: usize) -> Shape {
    let mut point = Shape::from(shape);
    for size in point.iter_mut().rev() {
        (*size, position) = (position % *size, position / *size);
    }
    point
}

#[derive(Clone, Debug)]
pub(crate) struct View {
    pub offset: isize,
    pub shape: Shape,
    pub strides: Strides,
}

impl View {
    pub fn whole(shape: &[usize]) -> Self {
        Self { offset: 0, shape: shape.into(), strides: row_major(shape) }
    }

    /// Keeps `size` indices along `dim`, `step` apart. The caller has checked the bounds.
    pub fn narrow(mut self, dim: usize, start: usize, size: usize, step: isize) -> Self {
        self.offset += start as isize * self.strides[dim];
        self.shape[dim] = size;
        self.strides[dim] = self.strides[dim].wrapping_mul(step);
        self
    }

    /// Fixes `dim` at `index` and drops it.
    pub fn at(mut self, dim: usize, index: usize) -> Self {
        self.offset += index as isize * self.strides.remove(dim);
        self.shape.remove(dim);
        self
    }

    pub fn transpose(&self, order: &[usize]) -> Self {
        let shape = order.iter().map(|&dim| self.shape[dim]).collect();
        let strides = order.iter().map(|&dim| self.strides[dim]).collect();
        Self { offset: self.offset, shape, strides }
    }

    /// Repeats the dimensions of size 1.
    pub fn broadcast(mut self, shape: &[usize]) -> Self {
        for (stride, _) in self.strides.iter_mut().zip(&self.shape).filter(|(_, size)| **size == 1)
        {
            *stride = 0;
        }
        Self { shape: shape.into(), ..self }
    }

    /// Where each lane of the view lies, in the view's row-major order.
    pub fn positions(&self) -> Vec<usize> {
        let mut positions = vec![self.offset as usize];
        for (&size, &stride) in self.shape.iter().zip(&self.strides).filter(|(size, _)| **size != 1)
        {
            let mut finer = Vec::with_capacity(positions.len() * size);
            for start in positions {
                finer.extend((0..size as isize).map(|i| start.wrapping_add_signed(i * stride)));
            }
            positions = finer;
        }
        positions
    }

    pub fn read(&self, source: &Value) -> Value {
        source.gather(&self.shape, &self.positions())
    }
}
