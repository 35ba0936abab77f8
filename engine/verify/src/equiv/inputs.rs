//! Chooses inputs. A [`Plan`] holds a seed per argument, so a plan that got past a kernel's asserts and
//! masks can be varied one argument at a time.

use std::rc::Rc;

use rewarp_ir::Attr;

use super::draw::Draw;
use super::edges::{Edges, Rng, Sizes, limits};
use super::report::{show_list, show_value};
use super::side::Side;
use crate::interpret::integer::mask;
use crate::interpret::kind::{Class, Kind};
use crate::interpret::machine::{Inputs, MEMORY_BUDGET, Run, Stop};
use crate::interpret::memory::{base_address, region_of};
use crate::interpret::value::{Element, Lane, Value};

/// The largest grid that CUDA launches.
const MOST_PROGRAMS: [u64; 3] = [(1 << 31) - 1, 65_535, 65_535];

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
    /// Integers and program ids are at the ends of their ranges, or next to the constants they meet.
    is_at_limits: bool,
    /// Seeds what the arguments have in common.
    theme: u64,
    /// A seed for each argument, then for each axis of the grid.
    genes: Vec<u64>,
    /// Seeds the contents of tensors and memory.
    data: u64,
}

pub(super) struct Parameter {
    name: String,
    pub kind: Kind,
    pub divisor: u64,
    /// It points into a buffer of less than 2 GiB.
    is_short: bool,
    /// The type of its lanes, or of what it points to.
    pub content: Element,
    pub edges: Edges,
    pub limits: Rc<[u64]>,
}

pub(super) struct Generator {
    parameters: Vec<Parameter>,
    pub sizes: Sizes,
    pub is_kernel: bool,
    reads_launch: bool,
    pub loads_addresses: bool,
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
            let edges = known.unwrap_or_else(|| Edges::new(content, programs));
            parameters.push(Parameter {
                limits: limits(content, &edges, &a.constants_near(value)),
                name: a
                    .module
                    .value_name(value)
                    .map_or_else(|| format!("%arg{at}"), |name| format!("%{name}")),
                kind,
                divisor: promise("tt.divisibility").unwrap_or(1).clamp(1, 1 << 20) as u64,
                is_short: promise("tt.pointer_range") == Some(32),
                content,
                edges,
            });
        }
        let lanes: u64 = parameters.iter().map(|parameter| parameter.kind.static_lanes()).sum();
        if lanes > MEMORY_BUDGET as u64 {
            return Err(Stop::too_large());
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

    pub fn has_static_shapes(&self) -> bool {
        self.parameters.iter().all(|parameter| parameter.kind.shape().is_ok())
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
    pub fn plan(&self, trial: u64, good: &[Plan], rng: &mut Rng) -> Plan {
        use Flavour::{Extreme, Special, Tame};
        let kernel_flavours = [Tame, Tame, Tame, Special, Tame, Tame, Tame, Extreme];
        let flavours =
            if self.is_kernel { &kernel_flavours[..] } else { &[Tame, Special, Extreme] };
        let (flavour, data) = (flavours[trial as usize % flavours.len()], rng.next());
        let has_integers = |parameter: &Parameter| matches!(parameter.content, Element::Int(2..));
        let is_at_limits = match self.is_kernel {
            true => trial % 4 == 2,
            false => trial % 4 == 3,
        } && (self.reads_launch || self.parameters.iter().any(has_integers));
        let flavour = if is_at_limits { Extreme } else { flavour };
        if good.is_empty() || rng.one_in(3) || is_at_limits && !rng.one_in(4) {
            let genes = (0..self.parameters.len() + 3).map(|_| rng.next()).collect();
            return Plan {
                flavour,
                is_first: trial == 0,
                is_at_limits,
                theme: rng.next(),
                genes,
                data,
            };
        }
        let parent = &good[rng.below(good.len() as u64) as usize];
        let genes = parent
            .genes
            .iter()
            .map(|&gene| if rng.one_in(3) { rng.next() | 1 } else { gene })
            .collect();
        Plan { flavour, is_at_limits, genes, data, ..parent.clone() }
    }

    pub fn realize(&self, plan: &Plan) -> Inputs {
        let mut inputs = Inputs { seed: plan.data, ..Inputs::default() };
        let mut theme = Rng(plan.theme);
        let aliases = self.aliasing && !plan.is_first && theme.one_in(4);
        for (at, parameter) in self.parameters.iter().enumerate() {
            let mut draw = Draw {
                generator: self,
                parameter,
                flavour: plan.flavour,
                is_plain: plan.is_first && !plan.is_at_limits,
                is_at_limits: plan.is_at_limits,
                rng: Rng(plan.genes[at]),
                theme: Rng(theme.0),
                data: Rng(plan.data ^ plan.genes[at]).next(),
            };
            let is_twin = |&other: &usize| self.parameters[other].kind == parameter.kind;
            let twins: Vec<_> = (0..at).filter(is_twin).collect();
            let repeats = match parameter.points() {
                true => aliases && !draw.rng.one_in(4),
                false if parameter.kind.is_shared() && !self.aliasing => false,
                false => !self.is_kernel && !plan.is_first && draw.rng.one_in(6),
            };
            let twin = (repeats && !twins.is_empty()).then(|| draw.rng.pick(&twins));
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
            let mut rng = Rng(gene);
            let most_programs = MOST_PROGRAMS[axis];
            let id = match (plan.is_at_limits, plan.is_first) {
                (true, _) => self.sizes.far_program_id(most_programs - 1, &mut rng),
                (_, true) => 0,
                _ => self.sizes.program_id(&mut rng),
            }
            .min(most_programs - 1);
            // A persistent kernel gets through its share quickly only if the grid is large.
            let others = if rng.one_in(2) { rng.below(4) } else { rng.magnitude(12) };
            (inputs.program_id[axis], inputs.programs[axis]) =
                (id as u32, (id + 1 + others).min(most_programs) as u32);
        }
        inputs
    }

    /// Whether an address lies further from its argument than that has promised.
    pub fn is_out_of_range(&self, address: u64) -> bool {
        let region = region_of(address);
        match self.parameters.get(region).filter(|parameter| parameter.points()) {
            Some(owner) => owner.is_short && address.abs_diff(base_address(region)) >= 1 << 31,
            // A huge offset leaves no trace of the argument that it was added to.
            None => {
                let mut pointers = self.parameters.iter().filter(|parameter| parameter.points());
                !self.loads_addresses
                    && pointers.clone().next().is_some()
                    && pointers.all(|parameter| parameter.is_short)
            }
        }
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
    pub fn points(&self) -> bool {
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
