//! Conversions through shared memory: how Triton arranges the scratch buffer, and what accessing it takes.
//!
//! The buffer is itself a linear map, from an address to an element. Its lowest bits are one thread's vector, the
//! next pick a bank, and the rest a row of banks. Rows that both sides hold in registers go in separate rounds.

use super::{VECTOR_BITS, both, repacking};
use crate::gf2::{self, Span, Vectors};
use crate::{Cost, Layout, Level};

/// The bases of the layout that stores or that loads.
#[derive(Clone, Debug)]
pub struct Side {
    /// Without those that are zero.
    pub registers: Vectors,
    /// One for each bit of a lane's number.
    pub lanes: Vectors,
    warps: Vectors,
}

/// A conversion through shared memory.
#[derive(Clone, Debug)]
pub struct Transfer {
    /// The source.
    pub store: Side,
    /// The result.
    pub load: Side,
    /// The width of an element.
    pub bits: u32,
    /// The bits of an element's index that differ within a block.
    elements: Vectors,
    banks: u32,
    private_to_warps: bool,
}

/// One arrangement of the buffer.
#[derive(Clone, Debug)]
pub struct Scratch {
    vector: Vectors,
    banks: Vectors,
    rows: Vectors,
    rounds: Vectors,
    /// For the store and the load, the elements that are accessed at the same time.
    phases: [Vectors; 2],
}

impl Transfer {
    /// For shared memory with this many banks of 32 bits.
    pub fn new(from: &Layout, to: &Layout, bits: u32, banks: u32) -> Transfer {
        // Triton numbers elements with the first dimension fastest, which decides its ties.
        let reversed: Vec<usize> = (0..from.shape().rank()).rev().collect();
        let [from, to] =
            [from, to].map(|layout| layout.compact().transpose(&reversed).expect("a permutation"));
        let side = |layout: &Layout| Side {
            registers: layout.bases(Level::Register).into(),
            lanes: layout.bases(Level::Lane).into(),
            warps: layout.bases(Level::Warp).into(),
        };
        let same = |level| from.bases(level) == to.bases(level);
        Transfer {
            store: side(&from),
            load: side(&to),
            bits,
            elements: Span::of(from.bases(Level::Block)).complement(from.shape().bits()),
            banks,
            private_to_warps: same(Level::Warp)
                && same(Level::Block)
                && from.distinct(Level::Warp) == from.count(Level::Warp),
        }
    }

    /// The arrangement for ordinary vector loads and stores. `load_phase` gives the lanes, as generators, that
    /// load 128 bits at the same time, on hardware where those are not neighbours.
    pub fn vectorized(&self, load_phase: Option<&[u32]>) -> Scratch {
        let mut vector = both(&self.store.registers, &self.load.registers);
        vector.truncate((VECTOR_BITS / self.bits).ilog2() as usize);
        let favour_store = (self.bits << vector.len() < 32).then(|| self.fill_word(&mut vector));
        let words = ((self.bits << vector.len()) / 32).max(1);
        let together = (self.banks / words).ilog2() as usize;
        let neighbours = |side: &Side| side.lanes.iter().take(together).copied().collect();
        let load = match load_phase {
            Some(lanes) if words == 4 => gf2::compose(&self.load.lanes, lanes),
            _ => neighbours(&self.load),
        };
        let mut scratch = self.arrange(vector, [neighbours(&self.store), load], 0);
        if words < 4 {
            // One side can still have longer vectors, if its registers come first among the banks.
            let [stored, loaded] =
                [&self.store, &self.load].map(|side| both(&scratch.banks, &side.registers));
            let first =
                if favour_store.unwrap_or(stored.len() > loaded.len()) { stored } else { loaded };
            scratch.banks.sort_by_key(|basis| !first.contains(basis));
        }
        scratch
    }

    /// Extends a vector to a whole bank with elements of different warps, which cannot conflict. Says whether that
    /// lengthened the store's vector rather than the load's.
    fn fill_word(&self, vector: &mut Vectors) -> bool {
        let stored = both(&self.store.registers, &self.load.warps);
        let loaded = both(&self.load.registers, &self.store.warps);
        let favour_store = match stored.len() == loaded.len() {
            true => stored.iter().min() < loaded.iter().min(),
            false => stored.len() > loaded.len(),
        };
        let [storing, loading] =
            [&self.store, &self.load].map(|side| both(&side.warps, &self.elements));
        let common = both(&storing, &loading);
        let alternating = (0..storing.len().max(loading.len()))
            .flat_map(|i| [storing.get(i), loading.get(i)])
            .flatten();
        for basis in
            (if favour_store { &stored } else { &loaded }).iter().chain(&common).chain(alternating)
        {
            if self.bits << vector.len() < 32 && !vector.contains(basis) {
                vector.push(*basis);
            }
        }
        favour_store
    }

    /// Places the rows so that the elements of each phase fall into different banks, where that is possible. The
    /// first `kept` rows that could be rounds stay rows.
    pub fn arrange(&self, vector: Vectors, phases: [Vectors; 2], kept: usize) -> Scratch {
        let free = self.elements.len().saturating_sub(vector.len());
        let row_bits =
            free.saturating_sub(((self.banks * 32 / self.bits) >> vector.len()).ilog2() as usize);
        let busy = Span::of(vector.iter().chain(phases.iter().flatten()));
        let mut rows = both(&self.elements, &busy.complement(30));

        // Beyond those, pair an element that only the store's phase spans with one that only the load's does.
        let only = |own: &Vectors, other: &Vectors| {
            let mut seen = Span::of(vector.iter().chain(other));
            let mut bases: Vectors =
                own.iter().copied().filter(|&basis| seen.insert(basis)).collect();
            bases.sort_unstable();
            bases
        };
        let mut sides = [only(&phases[0], &phases[1]), only(&phases[1], &phases[0])];
        sides.sort_by_key(Vectors::len);
        let [few, many] = sides;
        let conflicts = row_bits.saturating_sub(rows.len() + few.len()).min(few.len());
        rows.extend(few.iter().zip(&many).skip(conflicts).map(|(a, b)| a ^ b));
        rows.extend(few.iter().take(conflicts).chain(many.iter().take(conflicts)).copied());
        rows.truncate(row_bits);

        let banks = both(&self.elements, &Span::of(vector.iter().chain(&rows)).complement(30));
        let rounds: Vectors = both(&both(&rows, &self.store.registers), &self.load.registers)
            .drain(..)
            .skip(kept)
            .collect();
        rows.retain(|basis| !rounds.contains(basis));
        Scratch { vector, banks, rows, rounds, phases }
    }

    /// The store's side, or the load's.
    pub fn side(&self, store: bool) -> &Side {
        if store { &self.store } else { &self.load }
    }

    /// The memory, the synchronization and the arithmetic of a transfer: all but its accesses and its time.
    pub fn overhead(&self, scratch: &Scratch) -> Cost {
        let syncs = 2 * scratch.rounds() - 1;
        let (barriers, warp_syncs) = if self.private_to_warps { (0, syncs) } else { (syncs, 0) };
        let addresses = |store| {
            // One XOR for each register offset that is swizzled, after the few instructions that find the thread's.
            let (registers, threads) = scratch.offsets(self.side(store));
            4 + (1 << registers.iter().filter(|&offset| offset & threads != 0).count())
        };
        Cost {
            shared_bytes: (u64::from(self.bits / 8) << self.elements.len()) / scratch.rounds(),
            barriers,
            warp_syncs,
            arithmetic: self.permutes(scratch) + addresses(true) + addresses(false),
            ..Cost::default()
        }
    }

    /// The byte permutes that bring narrow elements into the buffer's order and out of it.
    pub fn permutes(&self, scratch: &Scratch) -> u64 {
        let order: Vectors = scratch.vector.iter().chain(&scratch.banks).copied().collect();
        let side = |side: &Side| {
            let mut wanted = side.registers.clone();
            wanted.sort_by_key(|basis| {
                order.iter().position(|other| other == basis).unwrap_or(usize::MAX)
            });
            repacking(&side.registers, &wanted, self.bits)
        };
        side(&self.store) + side(&self.load)
    }

    /// The number of ordinary vector accesses on one side, and the bits that each moves for a thread.
    pub fn vectors(&self, scratch: &Scratch, store: bool) -> (u64, u32) {
        let (registers, threads) = scratch.offsets(self.side(store));
        let own = |offset: u32| {
            threads & offset == 0
                && registers.iter().filter(|&other| other & offset != 0).eq([&offset])
        };
        let length = (0..(VECTOR_BITS / self.bits).ilog2()).take_while(|bit| own(1 << bit)).count();
        (1 << (self.side(store).registers.len() - length), self.bits << length)
    }
}

impl Scratch {
    /// How many times the buffer is filled and emptied.
    pub fn rounds(&self) -> u64 {
        1 << self.rounds.len()
    }

    /// How many passes each phase of the store or the load needs, because its elements share banks.
    pub fn conflicts(&self, store: bool) -> u64 {
        1 << gf2::common_rank(&self.rows, &self.phases[usize::from(!store)])
    }

    /// Where in the buffer the register bases of one round lie, and the address bits that depend on the thread.
    pub fn offsets(&self, side: &Side) -> (Vectors, u32) {
        let buffer = Span::of(self.vector.iter().chain(&self.banks).chain(&self.rows));
        let threads = side.lanes.iter().chain(&side.warps).filter_map(|&basis| buffer.solve(basis));
        (
            side.registers.iter().filter_map(|&basis| buffer.solve(basis)).collect(),
            threads.fold(0, |a, b| a | b),
        )
    }
}
