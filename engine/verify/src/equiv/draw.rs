//! The value of one argument, or the contents of the memory behind it.

use super::edges::Rng;
use super::inputs::{Flavour, Generator, Parameter};
use crate::interpret::dense_descriptor;
use crate::interpret::fill::{Fill, Spread, any_lane};
use crate::interpret::integer::{mask, wrap};
use crate::interpret::kind::Class;
use crate::interpret::machine::MAX_LANES;
use crate::interpret::memory::base_address;
use crate::interpret::value::{Element, Lane, Shape, Value};

/// The choices for one argument.
pub(super) struct Draw<'g> {
    pub generator: &'g Generator,
    pub parameter: &'g Parameter,
    pub flavour: Flavour,
    pub is_plain: bool,
    /// Integers are at their limits, and floats are ordinary.
    pub is_at_limits: bool,
    pub rng: Rng,
    /// The same stream for every argument.
    pub theme: Rng,
    pub data: u64,
}

impl Draw<'_> {
    pub fn argument(&mut self, region: usize, shared: &mut Vec<Lane>) -> Value {
        let Parameter { kind, content, .. } = *self.parameter;
        let base = base_address(region);
        let shape = self.shape();
        match kind.class {
            Class::Token => 0.into(),
            Class::Scalar if self.parameter.points() => Lane::new(base).into(),
            Class::Scalar => Lane::new(self.scalar()).into(),
            Class::Descriptor => {
                let sizes: Shape = shape
                    .iter()
                    .map(|&block| block / 2 + 1 + self.rng.below(3 * block as u64 + 1) as usize)
                    .collect();
                dense_descriptor(base, &sizes)
            }
            Class::Tensor if self.parameter.points() => {
                let stride = content.bytes() * self.theme.pick(&[1, 1, 1, 3]);
                Value::generate(&shape, |at| Lane::new(base + at as u64 * stride))
            }
            Class::Tensor | Class::Shared => {
                let fill = self.fill(false);
                let lanes = Value::generate(&shape, |at| Lane::new(fill.lane(at as u64)));
                if kind.is_tensor() {
                    return lanes;
                }
                let start = shared.len();
                shared.extend(lanes.lanes());
                Value::generate(&shape, |at| Lane::new((start + at) as u64))
            }
        }
    }

    /// Dynamic sizes mostly come from a pair that all arguments share, so that they often agree.
    fn shape(&mut self) -> Shape {
        let (kind, sizes) = (self.parameter.kind, &self.generator.sizes);
        if let Ok(shape) = kind.shape() {
            return shape;
        }
        let mut theme = Rng(self.theme.0);
        let (style, common) = (theme.below(4), [(); 4].map(|()| sizes.extent(&mut theme)));
        let mut room = MAX_LANES as u64 / kind.static_lanes();
        let size = |dim: usize| {
            let size = match style {
                _ if self.is_plain => 13,
                0 => common[0],
                1 => common[dim % common.len()],
                2 => self.rng.pick(&common[..2]),
                _ => sizes.extent(&mut self.rng),
            };
            let size = size.min(room.isqrt());
            room /= size.max(1);
            size as i64
        };
        kind.shape_with((0..).map(size)).unwrap_or_default()
    }

    fn scalar(&mut self) -> u64 {
        let Parameter { kind, content, divisor, edges, .. } = self.parameter;
        let (sizes, is_kernel) = (&self.generator.sizes, self.generator.is_kernel);
        // Most sizes stay sensible, or no run would get anywhere.
        let strays = !(is_kernel || kind.is_index()) || self.rng.one_in(4);
        let lane = match (self.flavour, content) {
            (_, Element::Float(_)) if self.is_at_limits => self.fill(false).lane(0),
            _ if self.is_at_limits && self.rng.one_in(4) => self.rng.pick(&edges.extreme),
            _ if self.is_at_limits && !self.rng.one_in(8) => self.rng.pick(&self.parameter.limits),
            (Flavour::Special, _) if strays => self.rng.pick(&edges.special),
            (Flavour::Extreme, _) if strays && self.rng.one_in(2) => self.rng.pick(&edges.extreme),
            (Flavour::Extreme, _) if strays && self.rng.one_in(2) => {
                any_lane(*content, self.rng.next())
            }
            (_, Element::Float(_)) => self.fill(false).lane(0),
            (_, Element::Int(1)) if self.is_plain => 1,
            _ if is_kernel && self.is_plain => sizes.ample(),
            _ if is_kernel && self.theme.one_in(4) => sizes.size(&mut self.theme),
            _ if is_kernel => sizes.size(&mut self.rng),
            _ if kind.is_index() && self.rng.one_in(2) => sizes.extent(&mut self.rng),
            _ if kind.is_index() => self.rng.below(4),
            (Flavour::Extreme, _) => {
                wrap(i128::from(self.rng.magnitude(40)) * self.rng.pick(&[1, -1]), content.width())
            }
            _ => wrap(i128::from(self.rng.below(24)) - 6, content.width()),
        };
        match content {
            Element::Int(width @ ..=64) => {
                (lane.wrapping_add(divisor - 1) / divisor * divisor) & mask(*width)
            }
            _ => lane,
        }
    }

    pub fn fill(&mut self, is_memory: bool) -> Fill {
        let Parameter { content, edges, .. } = self.parameter;
        let steps = |low, count, step| Spread::Steps { low, count, step };
        let mut theme = Rng(self.theme.0);
        let rng = &mut Rng(if theme.one_in(2) { theme.next() } else { self.rng.next() });
        let spread = match content {
            Element::Pointer => Spread::ADDRESSES,
            Element::Float(_) => match if self.is_plain { 0 } else { rng.below(8) } {
                // Positive, for logarithms and roots.
                0 | 1 => steps(1 << 22, 7 << 22, 2f64.powi(-25)),
                // On a grid, so that there are ties and sums are exact.
                2 => steps(-32, 65, 1.0 / 16.0),
                // Small, so that long sums and exponentials stay finite.
                3 | 4 => steps(-(1 << 25), 1 << 26, 2f64.powi(-27)),
                _ => steps(-(1 << 25), 1 << 26, 2f64.powi(-24)),
            },
            Element::Int(1) => steps(0, 2, 1.0),
            Element::Int(64)
                if is_memory && self.generator.loads_addresses && self.rng.one_in(2) =>
            {
                Spread::ADDRESSES
            }
            // Integers in memory are often indices, which asserts hold to a range.
            Element::Int(_) if is_memory && self.is_plain => steps(0, 2, 1.0),
            Element::Int(_) if !is_memory => steps(rng.pick(&[0, -8]), rng.pick(&[4, 17, 64]), 1.0),
            Element::Int(_) => match rng.below(10) {
                0 => steps(rng.below(3) as i64, 1, 1.0),
                1 => Spread::Ascending { step: self.generator.sizes.size(rng) },
                2 => Spread::Bits,
                3 => steps(-2, 4, 1.0),
                4 | 5 => steps(0, self.generator.sizes.size(rng), 1.0),
                _ => steps(0, rng.pick(&[2, 3, 5, 9]), 1.0),
            },
        };
        let mut fill = Fill::new(*content, self.data, spread);
        // One NaN spoils a whole sum, so kernels also get them rarely or not at all.
        let shares: &[u64] = if self.generator.is_kernel { &[0, 1, 8, 96] } else { &[16, 96, 192] };
        match self.flavour {
            _ if *content == Element::Pointer
                || (self.parameter.kind.class == Class::Scalar && !is_memory) => {}
            Flavour::Tame => {}
            _ if self.is_at_limits => {
                if matches!(content, Element::Int(_)) && !(is_memory && self.rng.one_in(2)) {
                    let limits = &self.parameter.limits;
                    let is_uniform = self.rng.one_in(2);
                    fill.sprinkles =
                        if is_uniform { [rng.pick(limits)].into() } else { limits.clone() };
                    fill.share = Fill::EVERY_LANE;
                }
            }
            // Sums overflow soonest, and a reduction shows its identity, where all elements are equal.
            flavour if theme.one_in(4) => {
                let is_core = flavour == Flavour::Special || rng.one_in(2);
                let lane = rng.pick(if is_core { &edges.core } else { &edges.extreme });
                (fill.sprinkles, fill.share) = ([lane].into(), Fill::EVERY_LANE);
            }
            Flavour::Special => {
                (fill.sprinkles, fill.share) = (edges.special.clone(), self.rng.pick(shares))
            }
            Flavour::Extreme if self.rng.one_in(3) => fill.spread = Spread::Bits,
            Flavour::Extreme => {
                (fill.sprinkles, fill.share) = (edges.extreme.clone(), self.rng.pick(shares))
            }
        }
        fill
    }
}
