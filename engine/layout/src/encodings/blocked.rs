//! The blocked encoding: a box of elements for each thread, of threads for each warp, and of warps.

use rewarp_ir::Attr;

use super::{BLOCKED, Fields, Operand};
use crate::{Level, PerDim, Result, Shape, Tile};

const BOXES: [&str; 3] = ["sizePerThread", "threadsPerWarp", "warpsPerCTA"];

#[derive(Clone, Debug, PartialEq)]
pub struct Blocked {
    /// The sizes for registers, lanes and warps.
    pub boxes: [PerDim; 3],
    /// The fastest dimension first.
    pub order: Vec<usize>,
    pub blocks: Vec<PerDim>,
}

pub fn list(numbers: &[u32]) -> Attr {
    Attr::array(numbers.iter().map(|&number| Attr::i64(number.into())))
}

impl Blocked {
    pub fn read(fields: Fields, rank: usize) -> Result<Blocked> {
        let [registers, lanes, warps] = BOXES.map(|name| fields.sizes(name, rank));
        Ok(Blocked {
            boxes: [registers?, lanes?, warps?],
            order: fields.order("order", rank)?,
            blocks: fields.blocks(rank)?,
        })
    }

    /// The layout that Triton starts from: one element for each thread, along the last dimensions first.
    pub fn row_major(shape: &Shape, lanes: u32, warps: u32) -> Blocked {
        let order = Vec::from_iter((0..shape.rank()).rev());
        Blocked::filled(shape, &vec![1; shape.rank()], &order, lanes, warps)
    }

    /// Fills each dimension in turn with threads' boxes. The slowest takes the lanes and warps that are left.
    pub fn filled(
        shape: &Shape,
        per_thread: &[u32],
        order: &[usize],
        lanes: u32,
        warps: u32,
    ) -> Blocked {
        let ones = PerDim::from_elem(1, shape.rank());
        let mut boxes = [per_thread.into(), ones.clone(), ones];
        let mut left = [lanes, warps];
        for &dim in order {
            let is_slowest = order.last() == Some(&dim);
            let mut room =
                if is_slowest { u32::MAX } else { (shape.size(dim) / per_thread[dim]).max(1) };
            for (sizes, left) in boxes[1..].iter_mut().zip(&mut left) {
                sizes[dim] = room.min(*left);
                *left /= sizes[dim];
                room /= sizes[dim];
            }
        }
        Blocked { boxes, order: order.to_vec(), blocks: Vec::new() }
    }

    pub fn attr(&self) -> Attr {
        let mut fields: Vec<_> =
            BOXES.into_iter().zip(self.boxes.iter().map(|sizes| list(sizes))).collect();
        fields.push(("order", Attr::array(self.order.iter().map(|&dim| Attr::i64(dim as i64)))));
        if !self.blocks.is_empty() {
            fields.push(("CGALayout", Attr::array(self.blocks.iter().map(|basis| list(basis)))));
        }
        Attr::record(BLOCKED, &fields)
    }

    /// As the operand of a product done with scalar instructions, each thread holds the whole depth.
    pub fn tile(&self, shape: &Shape, operand: Option<Operand>) -> Tile {
        let [mut registers, lanes, warps] = self.boxes.clone();
        let depth = operand.map(|operand| operand.depth);
        if let Some(dim) = depth {
            registers[dim] = shape.size(dim);
        }
        let mut tile = Tile::new(shape.rank());
        tile.repeating(&self.order).grid(Level::Register, &registers, &self.order, None);
        tile.grid(Level::Lane, &lanes, &self.order, depth).grid(
            Level::Warp,
            &warps,
            &self.order,
            depth,
        );
        tile
    }

    /// Keeps the dimensions `dims`, in this order. `None` stands for a new one of size 1, which is the fastest.
    pub fn select(&self, dims: &[Option<usize>]) -> Blocked {
        let pick = |sizes: &PerDim, new| {
            dims.iter().map(|dim| dim.map_or(new, |dim| sizes[dim])).collect()
        };
        let old_order = [None].into_iter().chain(self.order.iter().copied().map(Some));
        Blocked {
            boxes: self.boxes.each_ref().map(|sizes| pick(sizes, 1)),
            order: old_order.filter_map(|old| dims.iter().position(|&dim| dim == old)).collect(),
            blocks: self.blocks.iter().map(|basis| pick(basis, 0)).collect(),
        }
    }

    /// The only blocked layout that may hold the same elements after a reshape. Within each group of dimensions
    /// that are merged and split, the boxes fill the last ones first.
    pub fn reshaped(&self, from: &Shape, to: &Shape) -> Blocked {
        let total = |level: usize| self.boxes[level].iter().product();
        if *self == Blocked::row_major(from, total(1), total(2)) {
            return Blocked::row_major(to, total(1), total(2));
        }
        let mut groups = groups(from, to);
        let mut boxes = [(); 3].map(|()| PerDim::from_elem(1, to.rank()));
        let mut room: PerDim = (0..to.rank()).map(|dim| to.size(dim)).collect();
        for (old, new) in self.boxes.iter().zip(&mut boxes) {
            for (sources, results) in &groups {
                let mut left: u32 = old[sources.clone()].iter().product();
                for dim in results.clone().rev() {
                    new[dim] = left.min(room[dim]);
                    left /= new[dim];
                    room[dim] /= new[dim];
                }
                new[results.start] *= left;
            }
        }
        groups.sort_by_key(|(sources, _)| self.order.iter().position(|&dim| dim == sources.start));
        Blocked {
            boxes,
            order: groups.into_iter().flat_map(|(_, results)| results.rev()).collect(),
            blocks: Vec::new(),
        }
    }
}

type Dims = std::ops::Range<usize>;

/// The shortest runs of dimensions of two shapes, neither of rank 0, that have equally many elements.
fn groups(from: &Shape, to: &Shape) -> Vec<(Dims, Dims)> {
    let mut groups: Vec<(Dims, Dims)> = Vec::new();
    let (mut i, mut j) = (0, 0);
    while i < from.rank() && j < to.rank() {
        let start = (i, j);
        while from.stride(i) != to.stride(j) {
            if from.stride(i) > to.stride(j) { i += 1 } else { j += 1 }
        }
        (i, j) = (i + 1, j + 1);
        // Dimensions of size 1 go with those before them.
        i += (i..from.rank()).take_while(|&dim| from.size(dim) == 1).count();
        j += (j..to.rank()).take_while(|&dim| to.size(dim) == 1).count();
        groups.push((start.0..i, start.1..j));
    }
    groups
}
