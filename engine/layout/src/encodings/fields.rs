//! Checked access to an encoding's fields, so that no text can make a layout misbehave.

use rewarp_ir::Attr;

use crate::shape::{MAX_BITS, check_permutation};
use crate::{Error, Level, PerDim, Result, Tile, require};

/// The fields of an encoding. Every error names the field.
#[derive(Clone, Copy, Debug)]
pub struct Fields(pub Attr);

impl Fields {
    /// Is the field written?
    pub fn has(self, name: &str) -> bool {
        self.0.field(name).is_some()
    }

    /// A boolean, false if absent.
    pub fn flag(self, name: &str) -> bool {
        self.0.field(name).and_then(Attr::as_bool) == Some(true)
    }

    /// Any field.
    pub fn attr(self, name: &str) -> Result<Attr> {
        self.0.field(name).ok_or_else(|| Error::new(format!("the layout lacks the field `{name}`")))
    }

    /// A number that is not negative.
    pub fn number(self, name: &str) -> Result<u32> {
        self.attr(name)?
            .as_int()
            .and_then(small)
            .ok_or_else(|| wrong(name, "a small natural number"))
    }

    /// A power of two.
    pub fn size(self, name: &str) -> Result<u32> {
        Some(self.number(name)?)
            .filter(|size| size.is_power_of_two())
            .ok_or_else(|| wrong(name, "a power of two"))
    }

    /// A list of numbers that are not negative.
    pub fn numbers(self, name: &str) -> Result<PerDim> {
        numbers(self.attr(name)?).ok_or_else(|| wrong(name, "a list of small natural numbers"))
    }

    /// One power of two for each of `rank` dimensions.
    pub fn sizes(self, name: &str, rank: usize) -> Result<PerDim> {
        let sizes = self.numbers(name)?;
        require!(
            sizes.len() == rank,
            "`{name}` has {} entries, but the tensor has rank {rank}",
            sizes.len()
        );
        require!(
            sizes.iter().all(|size| size.is_power_of_two()),
            "`{name}` must hold powers of two"
        );
        Ok(sizes)
    }

    /// As [`sizes`](Self::sizes), all 1 if absent.
    pub fn sizes_or_ones(self, name: &str, rank: usize) -> Result<PerDim> {
        if self.has(name) { self.sizes(name, rank) } else { Ok(PerDim::from_elem(1, rank)) }
    }

    /// A permutation of `rank` dimensions.
    pub fn order(self, name: &str, rank: usize) -> Result<Vec<usize>> {
        let order: Vec<usize> = self.numbers(name)?.iter().map(|&dim| dim as usize).collect();
        check_permutation(&order, rank).map(|()| order)
    }

    /// A list of coordinates, empty if absent.
    pub fn bases(self, name: &str, rank: usize) -> Result<Vec<PerDim>> {
        let Some(list) = self.0.field(name) else { return Ok(Vec::new()) };
        let bases = list.as_array().filter(|bases| bases.len() <= MAX_BITS);
        let read = |&basis: &Attr| numbers(basis).filter(|basis| basis.len() == rank);
        let bases = bases.and_then(|bases| bases.iter().map(read).collect());
        bases.ok_or_else(|| {
            wrong(name, &format!("a list of at most {MAX_BITS} coordinates of rank {rank}"))
        })
    }

    /// The bases of the fields `register`, `lane`, `warp` and `block`.
    pub fn levels(self, rank: usize) -> Result<Vec<(Level, PerDim)>> {
        let mut all = Vec::new();
        for level in Level::ALL {
            all.extend(self.bases(level.name(), rank)?.into_iter().map(|basis| (level, basis)));
        }
        Ok(all)
    }

    /// How the blocks of a cluster divide the tensor, in today's spelling or the one before Triton 3.6.
    pub(super) fn blocks(self, rank: usize) -> Result<Vec<PerDim>> {
        if !self.has("CTAsPerCGA") {
            return self.bases("CGALayout", rank);
        }
        let (blocks, splits) = (self.sizes("CTAsPerCGA", rank)?, self.sizes("CTASplitNum", rank)?);
        let mut tile = Tile::new(rank);
        for dim in self.order("CTAOrder", rank)? {
            tile.spread(Level::Block, dim, splits[dim])
                .replicate(Level::Block, blocks[dim] / splits[dim]);
        }
        Ok(tile.into_bases(Level::Block))
    }
}

fn small(number: i64) -> Option<u32> {
    u32::try_from(number).ok().filter(|&number| number <= 1 << 24)
}

fn numbers(list: Attr) -> Option<PerDim> {
    list.as_ints()?.into_iter().map(small).collect()
}

fn wrong(name: &str, expected: &str) -> Error {
    Error::new(format!("`{name}` must be {expected}"))
}
