//! Global memory: bytes that start as a seeded function of their address, and a record of every
//! byte read or written.
//!
//! Each pointer argument points into the middle of a vast region of its own, so no offset is out of
//! bounds. What stands in for a fault is touching a byte that the other program leaves alone.

use rustc_hash::FxHashMap;

use super::fill::{Fill, mix};
use super::float::COMPUTED_NAN;
use super::integer::mask;
use super::value::{Element, Lane, Marks};

const REGION_BITS: u32 = 44;
const LINE: u64 = 64;

/// Where the pointer argument that owns `region` points.
pub(crate) fn base_address(region: usize) -> u64 {
    (2 * region as u64 + 3) << (REGION_BITS - 1)
}

/// The region that `address` would lie in.
pub(crate) fn region_of(address: u64) -> usize {
    ((address >> REGION_BITS) as usize).wrapping_sub(1)
}

/// The written part of 64 aligned bytes. Masks have a bit per byte.
struct Line {
    written: u64,
    /// What the store numbered `store` wrote.
    fresh: u64,
    store: u64,
    element: Element,
    bytes: [u8; LINE as usize],
    marks: [Marks; LINE as usize],
}

#[inline]
fn span(address: u64, element: Element) -> u64 {
    mask(element.bytes() as u32) << (address % LINE)
}

/// Addresses are aligned to their element, which has at most 64 bits.
pub(crate) struct Memory<'a> {
    regions: &'a [Option<Fill>],
    seed: u64,
    lines: FxHashMap<u64, Box<Line>>,
    read: FxHashMap<u64, u64>,
    stores: u64,
}

impl<'a> Memory<'a> {
    pub fn new(regions: &'a [Option<Fill>], seed: u64) -> Self {
        Self { regions, seed, lines: FxHashMap::default(), read: FxHashMap::default(), stores: 0 }
    }

    #[inline]
    fn initial(&self, address: u64, element: Element) -> u64 {
        let region = region_of(address);
        let Some(Some(fill)) = self.regions.get(region) else {
            return Fill::plain(element, self.seed).lane(address);
        };
        let size = fill.element.bytes();
        let offset = |address: u64| address.wrapping_sub(base_address(region));
        let lane = |address| fill.lane(offset(address) >> size.trailing_zeros());
        if fill.element == element {
            return lane(address);
        }
        let byte = |at: u64| fill.element.encode(lane(at)) >> (at % size * 8) & 0xFF;
        let bits = (0..element.bytes()).fold(0, |bits, n| bits | byte(address + n) << (8 * n));
        element.decode(bits & mask(element.width()))
    }

    #[inline]
    fn get(&self, line: Option<&Line>, address: u64, element: Element) -> Lane {
        let Some(line) = line.filter(|line| line.written & span(address, element) != 0) else {
            return Lane::new(self.initial(address, element));
        };
        let partial = !line.written & span(address, element) != 0;
        let old = if partial { element.encode(self.initial(address, element)) } else { 0 };
        let (mut bytes, mut marks) = (old.to_le_bytes(), Marks::NONE);
        for (byte, at) in bytes.iter_mut().zip(address % LINE..).take(element.bytes() as usize) {
            if line.written >> at & 1 != 0 {
                *byte = line.bytes[at as usize];
                marks |= line.marks[at as usize];
            }
        }
        Lane { bits: element.decode(u64::from_le_bytes(bytes) & mask(element.width())), marks }
    }

    /// The current value, without counting as an access.
    pub fn peek(&self, address: u64, element: Element) -> Lane {
        self.get(self.lines.get(&(address / LINE)).map(|line| &**line), address, element)
    }

    /// Reads each address, and hands the lane to `deliver` with the tag that came with it.
    pub fn load(
        &mut self,
        element: Element,
        accesses: &[(usize, u64)],
        mut deliver: impl FnMut(usize, Lane),
    ) {
        for run in accesses.chunk_by(|a, b| a.1 / LINE == b.1 / LINE) {
            let key = run[0].1 / LINE;
            let line = self.lines.get(&key).map(|line| &**line);
            let mut touched = 0;
            for &(tag, address) in run {
                touched |= span(address, element);
                deliver(tag, self.get(line, address, element));
            }
            *self.read.entry(key).or_default() |= touched;
        }
    }

    /// Writes all lanes at once. Of those that race for an address the greatest pattern wins, so
    /// that their order does not matter.
    pub fn store(
        &mut self,
        element: Element,
        accesses: &[(usize, u64)],
        lane: impl Fn(usize) -> Lane,
    ) {
        self.stores += 1;
        // A NaN's sign is anyone's guess, so it must not decide the winner.
        let rank = |bytes: &[u8]| {
            let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let is_float = matches!(element, Element::Float(_));
            (is_float && f64::from_bits(element.decode(bits)).is_nan(), bits)
        };
        let size = element.bytes() as usize;
        for run in accesses.chunk_by(|a, b| a.1 / LINE == b.1 / LINE) {
            let line = self.lines.entry(run[0].1 / LINE).or_insert_with(|| {
                let (bytes, marks) = ([0; LINE as usize], [Marks::NONE; LINE as usize]);
                Box::new(Line { written: 0, fresh: 0, store: 0, element, bytes, marks })
            });
            if line.store != self.stores {
                (line.store, line.fresh, line.element) = (self.stores, 0, element);
            }
            for &(tag, address) in run {
                let Lane { mut bits, mut marks } = lane(tag);
                if let Element::Float(format) = element
                    && (marks.has(Marks::REORDERED) || bits == COMPUTED_NAN)
                {
                    bits = format.round(f64::from_bits(bits)).to_bits();
                }
                let new = &element.encode(bits).to_le_bytes()[..size];
                let place = (address % LINE) as usize..(address % LINE) as usize + size;
                let races = line.fresh & span(address, element) != 0;
                if !races || rank(new) > rank(&line.bytes[place.clone()]) {
                    line.bytes[place.clone()].copy_from_slice(new);
                }
                marks |= line.marks[place.start].when(races);
                line.marks[place].fill(marks);
                line.fresh |= span(address, element);
            }
            line.written |= line.fresh;
        }
    }

    /// Whether both wrote exactly the same, with no marks that could matter.
    pub fn wrote_same_as(&self, other: &Self) -> bool {
        let same =
            |a: &Line, b: &Line| (a.written, a.bytes, a.marks) == (b.written, b.bytes, b.marks);
        self.lines.len() == other.lines.len()
            && self.lines.iter().all(|(key, a)| other.lines.get(key).is_some_and(|b| same(a, b)))
    }

    /// Every element written, by ascending address.
    pub fn written(&self) -> Vec<(u64, Element)> {
        let mut lines: Vec<_> = self.lines.iter().collect();
        lines.sort_unstable_by_key(|(key, _)| **key);
        let elements = lines.into_iter().flat_map(|(key, line)| {
            let offsets = (0..LINE).step_by(line.element.bytes() as usize);
            offsets
                .filter(|&at| line.written & span(at, line.element) != 0)
                .map(move |at| (key * LINE + at, line.element))
        });
        elements.collect()
    }

    /// An address in each line that was read or written, in no order.
    pub fn touched(&self) -> impl Iterator<Item = u64> {
        self.lines.keys().chain(self.read.keys()).map(|key| key * LINE)
    }

    /// The memory that it takes, in lanes of a tensor.
    pub fn size(&self) -> usize {
        (self.lines.len() * size_of::<Line>() + self.read.len() * 32) / size_of::<u64>()
    }

    fn written_in(&self, key: u64) -> u64 {
        self.lines.get(&key).map_or(0, |line| line.written)
    }

    /// The lowest address written here and not in `other`.
    pub fn stray_write(&self, other: &Self) -> Option<u64> {
        lowest(self.lines.iter().map(|(&key, line)| (key, line.written & !other.written_in(key))))
    }

    /// The lowest address read here that `other` neither read nor wrote.
    pub fn stray_read(&self, other: &Self) -> Option<u64> {
        let safe = |key| other.read.get(&key).copied().unwrap_or(0) | other.written_in(key);
        lowest(self.read.iter().map(|(&key, &read)| (key, read & !safe(key))))
    }
}

fn lowest(masks: impl Iterator<Item = (u64, u64)>) -> Option<u64> {
    let addresses = masks.filter(|(_, bytes)| *bytes != 0);
    addresses.map(|(key, bytes)| key * LINE + u64::from(bytes.trailing_zeros())).min()
}

/// A hash of the addresses that ignores their order.
pub(crate) fn digest(accesses: &[(usize, u64)]) -> u64 {
    accesses.iter().fold(0, |sum, &(_, address)| sum.wrapping_add(mix(0, address)))
}
