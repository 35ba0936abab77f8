//! Seeded contents for tensors and memory: each lane is a function of its index.

use std::rc::Rc;

use num_bigint::BigInt;

use super::integer::{self, Number};
use super::value::Element;

/// Hashes two words into one (the SplitMix64 finalizer).
#[inline]
pub(crate) fn mix(seed: u64, word: u64) -> u64 {
    let mut x = seed.rotate_left(23) ^ word.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    x = (x ^ (x >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    x = (x ^ (x >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    x ^ (x >> 31)
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Spread {
    /// `(low + n) * step`, for a random `n` below `count`.
    Steps { low: i64, count: u64, step: f64 },
    /// `index * step`, like a table of offsets.
    Ascending { step: u64 },
    /// Any bit pattern.
    Bits,
}

#[derive(Clone, Debug)]
pub(crate) struct Fill {
    pub element: Element,
    pub seed: u64,
    pub spread: Spread,
    /// Lanes that stand in for `share` out of 256.
    pub sprinkles: Rc<[u64]>,
    pub share: u64,
}

impl Fill {
    pub const EVERY_LANE: u64 = 256;

    pub fn new(element: Element, seed: u64, spread: Spread) -> Self {
        Self { element, seed, spread, sprinkles: Rc::default(), share: 0 }
    }

    /// Moderate values that any use can take: positive floats, small integers, aligned addresses.
    pub fn plain(element: Element, seed: u64) -> Self {
        let spread = match element {
            Element::Float(_) => Spread::Steps { low: 256, count: 1792, step: 1.0 / 1024.0 },
            Element::Int(_) => Spread::Steps { low: 0, count: 251, step: 1.0 },
            Element::Pointer => Spread::ADDRESSES,
        };
        Self::new(element, seed, spread)
    }

    #[inline]
    pub fn lane(&self, index: u64) -> u64 {
        let random = mix(self.seed, index);
        let pick = |count: u64| ((random >> 32) * count) >> 32;
        if random & 0xFF < self.share {
            return self.sprinkles[pick(self.sprinkles.len() as u64) as usize];
        }
        let number = match self.spread {
            Spread::Steps { low, count, step } => (low + pick(count) as i64) as f64 * step,
            Spread::Ascending { step } => index.wrapping_mul(step) as i32 as f64,
            Spread::Bits => return any_lane(self.element, mix(random, 0)),
        };
        match self.element {
            Element::Float(format) => format.round(number).to_bits(),
            other => integer::wrap((number as i64).into(), other.width()),
        }
    }
}

impl Spread {
    /// Well apart, and aligned for any type.
    pub const ADDRESSES: Self = Self::Steps { low: 1, count: 1 << 12, step: (1 << 24) as f64 };
}

/// A lane with a random bit pattern.
pub(crate) fn any_lane(element: Element, random: u64) -> u64 {
    match element.width() {
        width @ ..=64 => element.decode(random & integer::mask(width)),
        width => {
            let words = (0..width.div_ceil(64)).map(|word| mix(random, word.into()));
            words.fold(BigInt::ZERO, |high, word| (high << 64u32) + word).wrap(width)
        }
    }
}
