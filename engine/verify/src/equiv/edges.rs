//! The values at which rules go wrong, and the sizes at which masks and loops get interesting.

use std::rc::Rc;

use num_bigint::BigInt;

use crate::interpret::fill::mix;
use crate::interpret::float::Format;
use crate::interpret::integer::{Number, mask, resize, sign_extend, wrap};
use crate::interpret::program::Program;
use crate::interpret::value::Element;

/// A stream of seeded choices.
pub(super) struct Rng(pub u64);

impl Rng {
    pub fn next(&mut self) -> u64 {
        self.0 = mix(self.0, 0);
        self.0
    }

    pub fn below(&mut self, bound: u64) -> u64 {
        self.next() % bound
    }

    pub fn one_in(&mut self, chances: u64) -> bool {
        self.below(chances) == 0
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u64) as usize]
    }

    /// Below `2^bits`, with every magnitude as likely.
    pub fn magnitude(&mut self, bits: u64) -> u64 {
        let bits = 1 + self.below(bits);
        self.below(1 << bits)
    }
}

/// Edge values of one type.
#[derive(Clone)]
pub(super) struct Edges {
    /// The few that are tried in every combination.
    pub core: Rc<[u64]>,
    /// Those, the programs' constants and their neighbours; no float here overflows a sum.
    pub special: Rc<[u64]>,
    /// Those and the ends of the type's range.
    pub extreme: Rc<[u64]>,
}

impl Edges {
    pub fn new(element: Element, programs: [&Program; 2]) -> Self {
        let constants = programs.into_iter().flat_map(|program| &program.constants).copied();
        let [core, special, extreme] = match element {
            Element::Float(format) => of_float(format, constants),
            other => of_integer(other.width(), constants),
        };
        let special: Rc<[u64]> = core.iter().chain(&special).copied().collect();
        let extreme = special.iter().chain(&extreme).copied().collect();
        Self { core: core.into(), special, extreme }
    }
}

/// The lanes at which what is computed from an integer and the constants that it meets is extreme.
pub(super) fn limits(element: Element, edges: &Edges, constants: &[i64]) -> Rc<[u64]> {
    let Element::Int(width) = element else { return edges.core.clone() };
    let near = |&constant: &i64| {
        let constant = i128::from(constant);
        [constant - 1, 1 - constant, constant, -constant, constant + 1].map(|n| wrap(n, width))
    };
    // Zero, one, minus one and the ends of the range.
    edges.core.iter().take(5).copied().chain(constants.iter().flat_map(near)).collect()
}

fn of_integer(width: u32, constants: impl Iterator<Item = (Element, u64)>) -> [Vec<u64>; 3] {
    let add = |lane, by: i128| match width {
        ..=64 => wrap(i128::from(lane) + by, width),
        _ => (BigInt::unsigned(lane, width) + by).wrap(width),
    };
    let power = |bit: u32| {
        if bit < 63 { wrap(1 << bit, width) } else { (BigInt::from(1) << bit).wrap(width) }
    };
    let (min, small) = (power(width - 1), |value| wrap(value, width));
    let core = vec![
        0,
        small(1),
        small(-1),
        min,
        add(min, -1),
        small(2),
        small(-2),
        small((width - 1).into()),
    ];
    let mut special = vec![add(min, 1), small(3), small(width.into())];
    let mut multiples = Vec::new();
    for (element, lane) in constants {
        let lane = match element {
            Element::Float(_) => small((f64::from_bits(lane) as i64).into()),
            other => resize(lane, other.width(), width, true),
        };
        special.extend([lane, add(lane, 1), add(lane, -1)]);
        if width <= 64 {
            let signed = i128::from(sign_extend(lane, width));
            // Where adding it, or multiplying or shifting by it, starts to overflow.
            let limits = [-signed, i128::from(min) - signed, i128::from(min) / signed.abs().max(1)];
            special.extend(limits.map(small));
            // A quotient that is computed another way is first wrong at a multiple, or just below.
            let divisor = signed.abs().max(2);
            for top in [3 * divisor, 1 << (width / 2), min.into(), 2 * i128::from(min)] {
                let multiple = (top - 1) / divisor * divisor;
                multiples.extend([multiple, multiple - 1, -multiple].map(small));
            }
            special.extend((lane < width.into()).then(|| min >> lane));
        }
    }
    // The limits of narrower types, and of the integers that floats hold exactly.
    let bits = [7, 8, 11, 15, 16, 24, 31, 32, 53, 63, 64, width / 2]
        .into_iter()
        .filter(|&bit| bit < width);
    let extreme =
        bits.flat_map(|bit| [-1, 0, 1].map(|by| add(power(bit), by))).chain(multiples).collect();
    [core, special, extreme]
}

fn of_float(format: Format, constants: impl Iterator<Item = (Element, u64)>) -> [Vec<u64>; 3] {
    let lane = |x: f64| format.decode(format.encode(format.round(x))).to_bits();
    let lane = |x: f64| {
        if format.round(x).is_nan() && format == Format::F64 { f64::NAN.to_bits() } else { lane(x) }
    };
    let step = |bits, by| {
        let pattern = format.encode(f64::from_bits(bits)).wrapping_add_signed(by);
        format.decode(pattern & mask(format.width())).to_bits()
    };
    let core =
        [0.0, -0.0, 1.0, -1.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 3.0].map(lane).to_vec();
    let mut special = [0.5, -0.5, 1.5, 2.0, 2.5, -2.5].map(lane).to_vec();
    let (largest, least) = (format.largest(), format.smallest_normal());
    let limits =
        [largest, largest / 2.0, least, least * format.epsilon(), 1.0 / format.epsilon(), 1.0];
    let integers = [7, 8, 15, 31, 32, 63].map(|bit| 2f64.powi(bit));
    let mut extreme: Vec<_> =
        limits.into_iter().chain(integers).flat_map(|x| [lane(x), lane(-x)]).collect();
    for (element, bits) in constants {
        let x = match element {
            Element::Float(_) => f64::from_bits(bits),
            other => sign_extend(bits, other.width()) as f64,
        };
        let list = if (1e-3..1e2).contains(&x.abs()) { &mut special } else { &mut extreme };
        list.extend([lane(x), lane(-x)]);
    }
    let neighbours =
        special.iter().chain(&extreme).flat_map(|&bits| [step(bits, 1), step(bits, -1)]);
    extreme.extend(neighbours.collect::<Vec<_>>());
    [core, special, extreme]
}

/// Numbers that may be block sizes or bounds in the programs.
pub(super) struct Sizes {
    extents: Vec<u64>,
    constants: Vec<u64>,
}

impl Sizes {
    pub fn new(programs: [&Program; 2]) -> Self {
        let mut extents: Vec<_> =
            programs.iter().flat_map(|program| &program.extents).copied().collect();
        let constants = programs.iter().flat_map(|program| &program.constants);
        let plausible = constants.filter(|(element, bits)| {
            matches!(element, Element::Int(_)) && (2..1 << 24).contains(bits)
        });
        let mut constants: Vec<_> = plausible.map(|constant| constant.1).collect();
        for list in [&mut extents, &mut constants] {
            list.push(4);
            list.sort_unstable();
            list.dedup();
        }
        Self { extents, constants }
    }

    /// Enough for one whole block and part of another.
    pub fn ample(&self) -> u64 {
        self.extents[self.extents.len() - 1] * 3 / 2 + 1
    }

    /// A kernel's size or stride.
    pub fn size(&self, rng: &mut Rng) -> u64 {
        let block = rng.pick(&self.extents).max(rng.pick(&self.extents));
        match rng.below(8) {
            0 => 1 + rng.below(4),
            1 => 1 + rng.magnitude(10),
            2 => rng.pick(&self.constants) + rng.below(3) - 1,
            3 => block * (1 + rng.below(4)),
            _ => 1 + rng.below(3 * block + block / 2),
        }
    }

    /// A dynamic dimension, or an offset into one.
    pub fn extent(&self, rng: &mut Rng) -> u64 {
        match rng.below(6) {
            0 => rng.below(3),
            1 => rng.pick(&self.constants).min(256) * (1 + rng.below(2)) + rng.below(3) - 1,
            2 => rng.pick(&self.extents).min(256),
            _ => 1 + rng.magnitude(5),
        }
    }

    /// One of up to `last`: that itself, or one at which the programs' constants may matter.
    pub fn far_program_id(&self, last: u64, rng: &mut Rng) -> u64 {
        let constant = rng.pick(&self.constants);
        match rng.below(8) {
            0..3 => last,
            3 | 4 => constant + rng.below(3) - 1,
            5 => (1 << 31) / constant - rng.below(2),
            6 => 0,
            _ => rng.magnitude(u64::from(last.ilog2()) + 1),
        }
    }

    pub fn program_id(&self, rng: &mut Rng) -> u64 {
        match rng.below(10) {
            0..3 => 0,
            3..6 => 1 + rng.below(2),
            6..8 => rng.below(20),
            8 => rng.magnitude(13),
            // The last block below a constant bound, or the first past it.
            _ => (rng.pick(&self.constants) / rng.pick(&self.extents)).saturating_sub(rng.below(2)),
        }
    }
}
