//! A linear layout: which element of a tensor each register of each thread holds.

use crate::gf2::{self, Span, Vectors};
use crate::shape::MAX_BITS;
use crate::{Result, Shape, require};

/// A level of the hardware's hierarchy, from the innermost outward.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Level {
    /// The values that one thread holds.
    Register,
    /// The threads of a warp.
    Lane,
    /// The warps of a block.
    Warp,
    /// The blocks of a cluster.
    Block,
}

impl Level {
    /// Every level, innermost first.
    pub const ALL: [Level; 4] = [Level::Register, Level::Lane, Level::Warp, Level::Block];

    /// The name that encodings and JSON use.
    pub fn name(self) -> &'static str {
        ["register", "lane", "warp", "block"][self as usize]
    }
}

/// A linear map over GF(2) from *slots* onto a tensor's elements.
///
/// A slot is a register, lane, warp and block number, packed into one integer with the register in the lowest
/// bits. Each bit of a slot has a *basis*, the row-major index of an element, and a slot holds the XOR of the
/// bases of its set bits. A zero basis means replication.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    shape: Shape,
    levels: [Vectors; 4],
}

impl Layout {
    /// The layout with these bases for each [`Level`]. Every element must be held somewhere.
    pub fn new(shape: Shape, levels: [Vectors; 4]) -> Result<Layout> {
        let layout = Layout { shape, levels };
        let columns = layout.columns();
        require!(columns.len() <= MAX_BITS, "a layout has at most 2^{MAX_BITS} registers in all");
        require!(
            columns.iter().all(|&basis| basis < layout.shape.elements()),
            "a basis lies outside the tensor"
        );
        require!(
            gf2::rank(&columns) == layout.shape.bits(),
            "the layout leaves some elements in no thread"
        );
        Ok(layout)
    }

    /// The shape of the tensor.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The bases of one level, lowest bit first.
    pub fn bases(&self, level: Level) -> &[u32] {
        &self.levels[level as usize]
    }

    /// The bases of one level as coordinates.
    pub fn coordinates(&self, level: Level) -> Vec<Vec<u32>> {
        self.bases(level).iter().map(|&basis| self.shape.coordinates(basis).to_vec()).collect()
    }

    /// The matrix from slots to elements.
    pub fn columns(&self) -> Vectors {
        self.levels.iter().flatten().copied().collect()
    }

    /// How many registers a thread has, lanes a warp, and so on, counting those that hold copies.
    pub fn count(&self, level: Level) -> u32 {
        1 << self.bases(level).len()
    }

    /// As [`count`](Self::count), without those that hold copies.
    pub fn distinct(&self, level: Level) -> u32 {
        1 << gf2::rank(self.bases(level))
    }

    /// The number of slots.
    pub fn slots(&self) -> u32 {
        Level::ALL.iter().map(|&level| self.count(level)).product()
    }

    /// The row-major index of the element in one register.
    pub fn element(&self, register: u32, lane: u32, warp: u32, block: u32) -> u32 {
        self.levels
            .iter()
            .zip([register, lane, warp, block])
            .fold(0, |sum, (bases, at)| sum ^ gf2::apply(bases, at))
    }

    /// The register, lane, warp and block of a slot.
    pub fn unpack(&self, mut slot: u32) -> [u32; 4] {
        Level::ALL.map(|level| {
            let at = slot % self.count(level);
            slot /= self.count(level);
            at
        })
    }

    /// The matrix from an element to the first slot that holds it.
    pub fn invert(&self) -> Vectors {
        gf2::invert(&self.columns(), self.shape.bits()).expect("a layout is onto")
    }

    /// The matrix from each slot of `target` to a slot of this layout with the same element. A level that has the
    /// same bases in both maps to itself, so that copies stay where they are.
    pub fn sources(&self, target: &Layout) -> Vectors {
        let inverse = self.invert();
        let (mut sources, mut offset) = (Vectors::new(), 0);
        for (own, wanted) in self.levels.iter().zip(&target.levels) {
            if own == wanted {
                sources.extend((offset..offset + own.len()).map(|bit| 1 << bit));
            } else {
                sources.extend(gf2::compose(&inverse, wanted));
            }
            offset += own.len();
        }
        sources
    }

    /// How many different coordinates along `dim` one level spans: the lanes along it, say.
    pub fn along(&self, level: Level, dim: usize) -> u32 {
        let mask = self.shape.mask(dim);
        let mut span = Span::default();
        1 << self.bases(level).iter().filter(|&basis| span.insert(basis & mask)).count()
    }

    /// The longest aligned run of neighbours along `dim` that lies within `level` and those inside it, in any order.
    pub fn run(&self, level: Level, dim: usize) -> u32 {
        let span = Span::of(self.levels[..=level as usize].iter().flatten());
        let stride = self.shape.stride(dim);
        1 << (0..self.shape.size(dim).ilog2())
            .take_while(|bit| span.contains(stride << bit))
            .count()
    }

    /// How many neighbours along `dim` a thread holds in its first, consecutive registers.
    pub fn contiguous(&self, dim: usize) -> u32 {
        let (stride, mask) = (self.shape.stride(dim), self.shape.mask(dim));
        let registers = self.bases(Level::Register).iter().filter(|&&basis| basis != 0);
        1 << registers
            .zip(0..)
            .take_while(|&(&basis, bit)| basis & mask != 0 && basis == stride << bit)
            .count()
    }

    /// The dimensions in the order in which one level first moves along them; the others follow, last first.
    pub fn order(&self, level: Level) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.shape.rank()).rev().collect();
        let first_move =
            |dim| self.bases(level).iter().position(|basis| basis & self.shape.mask(dim) != 0);
        order.sort_by_key(|&dim| first_move(dim).unwrap_or(usize::MAX));
        order
    }

    /// The bits of a slot that only select a copy of what an earlier slot holds.
    pub fn copies(&self) -> u32 {
        let mut span = Span::default();
        self.columns()
            .iter()
            .zip(0..)
            .filter(|&(&basis, _)| !span.insert(basis))
            .map(|(_, bit)| 1 << bit)
            .sum()
    }

    /// Does every basis move one bit of one coordinate, and none the same bit as another?
    pub fn is_permutation(&self) -> bool {
        self.levels.iter().flatten().map(|basis| basis.count_ones() as usize).sum::<usize>()
            == self.shape.bits()
    }

    /// This layout without the registers that only repeat others.
    pub fn compact(&self) -> Layout {
        let mut layout = self.clone();
        layout.levels[0].retain(|basis| *basis != 0);
        layout
    }

    /// Do both hold the same elements in the same registers, apart from registers that repeat others?
    pub fn is_equivalent(&self, other: &Layout) -> bool {
        let registers =
            |layout: &Layout| layout.levels[0].clone().into_iter().filter(|&basis| basis != 0);
        self.shape == other.shape
            && self.levels[1..] == other.levels[1..]
            && registers(self).eq(registers(other))
    }

    /// Fails unless `other` is a layout of the same shape over the same threads.
    pub fn converts_to(&self, other: &Layout) -> Result<()> {
        let shapes = [self, other].map(Layout::shape);
        require!(
            shapes[0] == shapes[1],
            "the shapes {:?} and {:?} differ",
            shapes[0].sizes(),
            shapes[1].sizes()
        );
        for level in [Level::Lane, Level::Warp, Level::Block] {
            let (own, wanted) = (self.count(level), other.count(level));
            require!(own == wanted, "one has {own} {}s and the other {wanted}", level.name());
        }
        Ok(())
    }

    /// Can the registers of this layout be read as those of `other` with nothing lost or repeated?
    pub fn is_view_of(&self, other: &Layout) -> bool {
        Level::ALL.iter().all(|&level| self.count(level) == other.count(level))
            && self.copies() == other.copies()
    }

    pub(crate) fn levels(&self) -> &[Vectors; 4] {
        &self.levels
    }
}
