//! Chooses inputs. A [`Plan`] holds a seed per argument, so a plan that got past a kernel's asserts and
//! masks can be varied one argument at a time.

use rewarp_ir::Attr;

use super::edges::{Dice, Edges, Sizes};
use super::report::{show_list, show_value};
use super::side::Side;
use crate::interpret::dense_descriptor;
use crate::interpret::fill::{Fill, Spread, any_lane};
use crate::interpret::integer::{mask, wrap};
use crate::interpret::kind::{Class, Kind};
use crate::interpret::machine::{Inputs, MAX_LANES, Run};
use crate::interpret::memory::{base_address, region_of};
use crate::interpret::value::{Element, Lane, Shape, Value};

/// How far inputs stray from everyday numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Flavour {
    Tame,
    /// Also zeros, NaN and infinities.
    Special,
    /// Also numbers that overflow, underflow or swamp a sum.
    Extreme,
}

#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub flavour: Flavour,
    /// The plainest inputs: the first program, ample sizes, and indices of 0 and 1.
    is_first: bool,
    /// Seeds what the arguments have in common.
    theme: u64,
    /// A seed for each argument, then for each axis of the grid.
    genes: Vec<u64>,
    /// Seeds the contents of tensors and memory.
    data: u64,
}

struct Parameter {
    name: String,
    kind: Kind,
    divisor: u64,
    /// It points into a buffer of less than 2 GiB.
    is_short: bool,
    /// The type of its lanes, or of what it points to.
    content: Element,
    edges: Edges,
}

pub(super) struct Generator {
    parameters: Vec<Parameter>,
    sizes: Sizes,
    is_kernel: bool,
    reads_launch: bool,
    loads_addresses: bool,
    aliasing: bool,
}

impl Generator {
    pub fn new(a: &Side, b: &Side, aliasing: bool) -> Run<Self> {
        let programs = [&a.program, &b.program];
        let attrs =
            a.module.attr(a.function, "arg_attrs").and_then(Attr::as_array).unwrap_or_default();
        let mut parameters = Vec::<Parameter>::new();
        for (at, &value) in a.arguments().iter().enumerate() {
            let kind = Kind::of(a.module.ty(value))?;
            let content = if kind.element == Element::Pointer && !kind.is_shared() {
                kind.pointee()?
            } else {
                kind.element
            };
            let known = parameters
                .iter()
                .find(|other| other.content == content)
                .map(|other| other.edges.clone());
            let promise = |name| attrs.get(at).and_then(|attrs| attrs.field(name)?.as_int());
            parameters.push(Parameter {
                name: a
                    .module
                    .value_name(value)
                    .map_or_else(|| format!("%arg{at}"), |name| format!("%{name}")),
                kind,
                divisor: promise("tt.divisibility").unwrap_or(1).clamp(1, 1 << 20) as u64,
                is_short: promise("tt.pointer_range") == Some(32),
                content,
                edges: known.unwrap_or_else(|| Edges::new(content, programs)),
            });
        }
        let reads_launch = programs.iter().any(|program| program.reads_launch);
        let loads_addresses = a.program.casts_to_pointer;
        let is_kernel = reads_launch || parameters.iter().any(Parameter::points);
        Ok(Self {
            parameters,
            sizes: Sizes::new(programs),
            is_kernel,
            reads_launch,
            loads_addresses,
            aliasing,
        })
    }

    pub fn is_kernel(&self) -> bool {
        self.is_kernel
    }

    /// The number of bits in all arguments together, if each pattern of them is an input.
    pub fn input_bits(&self) -> Option<u64> {
        let bits = |Parameter { kind, divisor, .. }: &Parameter| {
            let lanes = kind.data().ok()?.shape().ok()?.iter().product::<usize>() as u64;
            (*divisor == 1).then_some(lanes * u64::from(kind.element.width()))
        };
        self.parameters.iter().map(bits).sum::<Option<u64>>().filter(|_| !self.is_kernel)
    }

    /// The inputs whose bits, laid end to end, are `bits`.
    pub fn enumerate(&self, mut bits: u64, seed: u64) -> (Inputs, Flavour) {
        self.of_lanes(seed, |parameter| {
            let (element, rest) = (parameter.kind.element, bits);
            bits = bits.checked_shr(element.width()).unwrap_or(0);
            element.decode(rest & mask(element.width()))
        })
    }

    /// The `index`-th combination of the arguments' core edge values, if there is one.
    pub fn corner(&self, index: u64, seed: u64) -> Option<(Inputs, Flavour)> {
        // A stride that is coprime to the count spreads the first combinations over all arguments.
        const STRIDE: u64 = 0x0123_4567;
        let is_simple =
            |parameter: &Parameter| parameter.kind.class == Class::Scalar && parameter.divisor == 1;
        let count = self.parameters.iter().try_fold(1u64, |count, parameter| {
            count.checked_mul(parameter.edges.core.len() as u64).filter(|_| is_simple(parameter))
        });
        let mut digits =
            index * STRIDE % count.filter(|&count| index < count && !self.is_kernel)?;
        Some(self.of_lanes(seed, |parameter| {
            let (core, digit) = (&parameter.edges.core, digits as usize);
            digits /= core.len() as u64;
            core[digit % core.len()]
        }))
    }

    fn of_lanes(&self, seed: u64, mut next: impl FnMut(&Parameter) -> u64) -> (Inputs, Flavour) {
        let mut flavour = Flavour::Tame;
        let argument = |parameter: &Parameter| {
            let mut lane = |_| {
                let lane = Lane::new(next(parameter));
                flavour = flavour.max(flavour_of(parameter.content, lane));
                lane
            };
            match parameter.kind.shape() {
                Ok(shape) if parameter.kind.is_tensor() => Value::generate(&shape, lane),
                _ => lane(0).into(),
            }
        };
        let arguments = self.parameters.iter().map(argument).collect();
        (Inputs { arguments, seed, ..Inputs::default() }, flavour)
    }

    /// A fresh plan, or a variation on one of `good`.
    pub fn plan(&self, trial: u64, good: &[Plan], dice: &mut Dice) -> Plan {
        use Flavour::{Extreme, Special, Tame};
        let kernel_flavours = [Tame, Tame, Tame, Special, Tame, Tame, Tame, Extreme];
        let flavours =
            if self.is_kernel { &kernel_flavours[..] } else { &[Tame, Special, Extreme] };
        let (flavour, data) = (flavours[trial as usize % flavours.len()], dice.next());
        if good.is_empty() || dice.one_in(3) {
            let genes = (0..self.parameters.len() + 3).map(|_| dice.next()).collect();
            return Plan { flavour, is_first: trial == 0, theme: dice.next(), genes, data };
        }
        let parent = &good[dice.below(good.len() as u64) as usize];
        let genes = parent
            .genes
            .iter()
            .map(|&gene| if dice.one_in(3) { dice.next() | 1 } else { gene })
            .collect();
        Plan { flavour, genes, data, ..parent.clone() }
    }

    pub fn realize(&self, plan: &Plan) -> Inputs {
        let mut inputs = Inputs { seed: plan.data, ..Inputs::default() };
        let mut theme = Dice(plan.theme);
        let aliases = self.aliasing && !plan.is_first && theme.one_in(4);
        for (at, parameter) in self.parameters.iter().enumerate() {
            let mut draw = Draw {
                generator: self,
                parameter,
                flavour: plan.flavour,
                is_plain: plan.is_first,
                dice: Dice(plan.genes[at]),
                theme: Dice(theme.0),
                data: Dice(plan.data ^ plan.genes[at]).next(),
            };
            let is_twin = |&other: &usize| self.parameters[other].kind == parameter.kind;
            let twins: Vec<_> = (0..at).filter(is_twin).collect();
            let repeats = match parameter.points() {
                true => aliases && !draw.dice.one_in(4),
                false => !self.is_kernel && !plan.is_first && draw.dice.one_in(6),
            };
            let twin = (repeats && !twins.is_empty()).then(|| draw.dice.pick(&twins));
            let twin = twin
                .filter(|&twin| self.parameters[twin].divisor.is_multiple_of(parameter.divisor));
            inputs.regions.push((parameter.points() && twin.is_none()).then(|| draw.fill(true)));
            let value = twin.map_or_else(
                || draw.argument(at, &mut inputs.shared),
                |twin| inputs.arguments[twin].clone(),
            );
            inputs.arguments.push(value);
        }
        for (axis, &gene) in plan.genes[self.parameters.len()..].iter().enumerate() {
            let mut dice = Dice(gene);
            let id = if plan.is_first { 0 } else { self.sizes.program_id(&mut dice) };
            // A persistent kernel gets through its share quickly only if the grid is large.
            let others = if dice.one_in(2) { dice.below(4) } else { dice.magnitude(12) };
            (inputs.program_id[axis], inputs.programs[axis]) =
                (id as u32, (id + 1 + others) as u32);
        }
        inputs
    }

    /// Whether an address lies further from its argument than that has promised.
    pub fn is_out_of_range(&self, address: u64) -> bool {
        let region = region_of(address);
        self.parameters.get(region).is_some_and(|parameter| {
            parameter.is_short && address.abs_diff(base_address(region)) >= 1 << 31
        })
    }

    /// An address as an element of the argument that it lies behind.
    pub fn show_address(&self, address: u64) -> String {
        let region = region_of(address);
        let Some(parameter) = self.parameters.get(region) else {
            return format!("address {address:#x}");
        };
        let offset = address.wrapping_sub(base_address(region)) as i64;
        format!("{}[{}]", parameter.name, offset.div_euclid(parameter.content.bytes() as i64))
    }

    pub fn show(&self, inputs: &Inputs) -> Vec<(String, String)> {
        let show = |(at, (parameter, value)): (usize, (&Parameter, &Value))| {
            let address = |at| format!("&{}", self.show_address(value.lane(at).bits));
            let text = match (inputs.regions.get(at), parameter.kind.class) {
                (Some(Some(fill)), Class::Scalar | Class::Descriptor) => {
                    let lane = |at| fill.element.show(Lane::new(fill.lane(at as u64)));
                    format!("pointer to {}", show_list(usize::MAX, lane))
                }
                (_, Class::Tensor) if parameter.points() => show_list(value.len(), address),
                _ if parameter.points() => format!("{} (an alias)", address(0)),
                (_, Class::Shared) => show_list(value.len(), |at| {
                    parameter.content.show(inputs.shared[value.bits()[at] as usize])
                }),
                _ => show_value(value, parameter.content),
            };
            (parameter.name.clone(), text)
        };
        let mut shown: Vec<_> =
            self.parameters.iter().zip(&inputs.arguments).enumerate().map(show).collect();
        if self.reads_launch {
            shown.push((
                "program id".into(),
                format!("{:?} in a grid of {:?}", inputs.program_id, inputs.programs),
            ));
        }
        shown
    }
}

impl Parameter {
    fn points(&self) -> bool {
        (self.kind.element == Element::Pointer && !self.kind.is_shared())
            || self.kind.is_descriptor()
    }
}

fn flavour_of(element: Element, lane: Lane) -> Flavour {
    match (element, lane.float().abs()) {
        (Element::Float(_), x) if x == 0.0 || !x.is_finite() => Flavour::Special,
        (Element::Float(_), x) if !(1.0 / 16.0..=8.0).contains(&x) => Flavour::Extreme,
        _ => Flavour::Tame,
    }
}

/// The choices for one argument.
struct Draw<'g> {
    generator: &'g Generator,
    parameter: &'g Parameter,
    flavour: Flavour,
    is_plain: bool,
    dice: Dice,
    /// The same stream for every argument.
    theme: Dice,
    data: u64,
}

impl Draw<'_> {
    fn argument(&mut self, region: usize, shared: &mut Vec<Lane>) -> Value {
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
                    .map(|&block| block / 2 + 1 + self.dice.below(3 * block as u64 + 1) as usize)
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
        let mut theme = Dice(self.theme.0);
        let (style, common) = (theme.below(4), [(); 4].map(|()| sizes.extent(&mut theme)));
        let mut room = MAX_LANES as u64 / kind.static_lanes();
        let size = |dim: usize| {
            let size = match style {
                _ if self.is_plain => 13,
                0 => common[0],
                1 => common[dim % common.len()],
                2 => self.dice.pick(&common[..2]),
                _ => sizes.extent(&mut self.dice),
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
        let strays = !(is_kernel || kind.is_index()) || self.dice.one_in(4);
        let lane = match (self.flavour, content) {
            (Flavour::Special, _) if strays => self.dice.pick(&edges.special),
            (Flavour::Extreme, _) if strays && self.dice.one_in(2) => {
                self.dice.pick(&edges.extreme)
            }
            (Flavour::Extreme, _) if strays && self.dice.one_in(2) => {
                any_lane(*content, self.dice.next())
            }
            (_, Element::Float(_)) => self.fill(false).lane(0),
            (_, Element::Int(1)) if self.is_plain => 1,
            _ if is_kernel && self.is_plain => sizes.ample(),
            _ if is_kernel && self.theme.one_in(4) => sizes.size(&mut self.theme),
            _ if is_kernel => sizes.size(&mut self.dice),
            _ if kind.is_index() && self.dice.one_in(2) => sizes.extent(&mut self.dice),
            _ if kind.is_index() => self.dice.below(4),
            (Flavour::Extreme, _) => wrap(
                i128::from(self.dice.magnitude(40)) * self.dice.pick(&[1, -1]),
                content.width(),
            ),
            _ => wrap(i128::from(self.dice.below(24)) - 6, content.width()),
        };
        match content {
            Element::Int(width @ ..=64) => {
                (lane.wrapping_add(divisor - 1) / divisor * divisor) & mask(*width)
            }
            _ => lane,
        }
    }

    fn fill(&mut self, is_memory: bool) -> Fill {
        let Parameter { content, edges, .. } = self.parameter;
        let steps = |low, count, step| Spread::Steps { low, count, step };
        let mut theme = Dice(self.theme.0);
        let dice = &mut Dice(if theme.one_in(2) { theme.next() } else { self.dice.next() });
        let spread = match content {
            Element::Pointer => Spread::ADDRESSES,
            Element::Float(_) => match if self.is_plain { 0 } else { dice.below(8) } {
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
                if is_memory && self.generator.loads_addresses && self.dice.one_in(2) =>
            {
                Spread::ADDRESSES
            }
            // Integers in memory are often indices, which asserts hold to a range.
            Element::Int(_) if is_memory && self.is_plain => steps(0, 2, 1.0),
            Element::Int(_) if !is_memory => {
                steps(dice.pick(&[0, -8]), dice.pick(&[4, 17, 64]), 1.0)
            }
            Element::Int(_) => match dice.below(10) {
                0 => steps(dice.below(3) as i64, 1, 1.0),
                1 => Spread::Ascending { step: self.generator.sizes.size(dice) },
                2 => Spread::Bits,
                3 => steps(-2, 4, 1.0),
                4 | 5 => steps(0, self.generator.sizes.size(dice), 1.0),
                _ => steps(0, dice.pick(&[2, 3, 5, 9]), 1.0),
            },
        };
        let mut fill = Fill::new(*content, self.data, spread);
        // One NaN spoils a whole sum, so kernels also get them rarely or not at all.
        let shares: &[u64] = if self.generator.is_kernel { &[0, 1, 8, 96] } else { &[16, 96, 192] };
        match self.flavour {
            _ if *content == Element::Pointer
                || (self.parameter.kind.class == Class::Scalar && !is_memory) => {}
            Flavour::Tame => {}
            Flavour::Special => {
                (fill.sprinkles, fill.share) = (edges.special.clone(), self.dice.pick(shares))
            }
            Flavour::Extreme if self.dice.one_in(3) => fill.spread = Spread::Bits,
            Flavour::Extreme => {
                (fill.sprinkles, fill.share) = (edges.extreme.clone(), self.dice.pick(shares))
            }
        }
        fill
    }
}
