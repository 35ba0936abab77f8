//! Conversions that stay within threads or warps.

use super::both;
use crate::{Layout, Level};

/// The way that a conversion takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// Registers are renamed, with this many byte permutes where narrow elements share one.
    Registers(u64),
    /// Lanes exchange registers.
    Shuffle(Exchange),
    /// The data is stored to shared memory and loaded back.
    Shared,
}

/// The instructions that move data between the lanes of a warp.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exchange {
    /// Shuffles of 32 bits.
    pub shuffles: u64,
    /// Selects and byte permutes that pick what a lane sends, and place what it receives.
    pub selects: u64,
    /// If each lane only trades half its registers with the one whose number differs in one bit: that bit.
    pub partner: Option<usize>,
}

impl Route {
    /// Triton shuffles when warps keep their data and at most one register bit trades places with a lane bit.
    pub fn of(from: &Layout, to: &Layout, bits: u32) -> Route {
        let (from, to) = (&from.compact(), &to.compact());
        let same = |level| from.bases(level) == to.bases(level);
        if same(Level::Lane) && same(Level::Warp) && same(Level::Block) {
            return Route::Registers(repacking(
                from.bases(Level::Register),
                to.bases(Level::Register),
                bits,
            ));
        }
        // Where all warps hold the same, each can take its own part from its lanes, though not from its registers.
        let local = |level| {
            let mut pairs = from.bases(level).iter().zip(to.bases(level));
            pairs.all(|(had, wanted)| {
                had == wanted || *had == 0 && from.bases(Level::Lane).contains(wanted)
            })
        };
        let to_lanes = both(from.bases(Level::Register), to.bases(Level::Lane)).len();
        let to_registers = both(from.bases(Level::Lane), to.bases(Level::Register)).len();
        let mixed = to_lanes.max(to_registers);
        if !(local(Level::Warp)
            && local(Level::Block)
            && from.is_permutation()
            && to.is_permutation())
            || mixed > 1
        {
            return Route::Shared;
        }

        let registers = from.count(Level::Register).max(to.count(Level::Register));
        let packed = (32 / bits).clamp(1, registers >> mixed);
        let words = u64::from(registers / packed) * u64::from(bits.div_ceil(32));
        let lanes = from.bases(Level::Lane).iter().zip(to.bases(Level::Lane));
        let mut moved =
            lanes.enumerate().filter(|(_, (had, wanted))| had != wanted).map(|(bit, _)| bit);
        let partner =
            moved.next().filter(|_| mixed == 1 && moved.next().is_none() && same(Level::Warp));
        let selects = words * (to_lanes + to_registers) as u64;
        Route::Shuffle(match partner {
            Some(_) => Exchange { shuffles: words / 2, selects: selects * 3 / 4, partner },
            None => Exchange { shuffles: words, selects, partner },
        })
    }
}

/// The byte permutes that reorder a thread's elements from one order of register bases to another.
pub fn repacking(had: &[u32], wanted: &[u32], bits: u32) -> u64 {
    let packed = ((32 / bits).max(1).ilog2() as usize).min(had.len()).min(wanted.len());
    if had[..packed] == wanted[..packed] {
        return 0;
    }
    let foreign = wanted[..packed].iter().filter(|basis| !had[..packed].contains(basis)).count();
    foreign.max(1) as u64 * (u64::from(bits) << wanted.len()).div_ceil(32)
}
