//! One op while it is compiled: its types and attributes, with a refusal for whatever is missing.

use std::ops::Range;

use rewarp_ir::{AffineMap, Attr, AttrKind, Def, Module, OPERAND_SEGMENTS, Op, Trait};

use super::fill::mix;
use super::integer::wrap;
use super::kind::Kind;
use super::machine::{Run, Stop};
use super::program::{Compiler, Program, Region};
use super::value::{Element, Lane, Value};

pub(crate) struct Site<'c, 'm> {
    compiler: &'c mut Compiler<'m>,
    module: &'m Module,
    op: Op,
    /// The work of one run, beyond what the action pays itself. It starts as the size of the results.
    pub cost: u64,
    /// The action accepts tensors in place of scalars.
    pub is_lanewise: bool,
}

fn lacks(what: impl std::fmt::Display) -> Stop {
    Stop::unsupported(format!("it has no valid {what}"))
}

impl<'c, 'm> Site<'c, 'm> {
    pub(super) fn new(compiler: &'c mut Compiler<'m>, op: Op) -> Self {
        Self { module: compiler.module, compiler, op, cost: 0, is_lanewise: false }
    }

    /// An op that is `like` another goes by that one's name.
    pub fn name(&self) -> &'static str {
        let spec = self.module.spec(self.op);
        spec.map_or(self.module.name(self.op), |spec| spec.model_name()).as_str()
    }

    pub fn program(&mut self) -> &mut Program {
        &mut self.compiler.program
    }

    pub fn operand_count(&self) -> usize {
        self.module.operands(self.op).len()
    }

    pub fn result_count(&self) -> usize {
        self.module.results(self.op).len()
    }

    pub fn region_count(&self) -> usize {
        self.module.regions(self.op).len()
    }

    pub fn operand(&self, at: usize) -> Run<Kind> {
        Kind::of(
            self.module.ty(*self
                .module
                .operands(self.op)
                .get(at)
                .ok_or_else(|| lacks("operand"))?),
        )
    }

    pub fn result(&self, at: usize) -> Run<Kind> {
        Kind::of(
            self.module.ty(*self.module.results(self.op).get(at).ok_or_else(|| lacks("result"))?),
        )
    }

    /// The position of an operand among its block's arguments.
    pub fn operand_as_argument(&self, at: usize) -> Run<usize> {
        match self.module.operands(self.op).get(at).map(|&value| self.module.def(value)) {
            Some(Def::Argument(_, position)) => Ok(position),
            _ => Err(lacks("destination")),
        }
    }

    /// The operands of one group, for an op that records the groups' sizes.
    pub fn segment(&self, group: usize) -> Run<Range<usize>> {
        let sizes = self.ints(OPERAND_SEGMENTS)?;
        let end = |groups| sizes.iter().take(groups).map(|&size| size.max(0) as usize).sum();
        let range = end(group)..end(group + 1);
        if range.end <= self.operand_count() { Ok(range) } else { Err(lacks(OPERAND_SEGMENTS)) }
    }

    pub fn attr(&self, name: &str) -> Option<Attr> {
        self.module.attr(self.op, name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.attr(name).is_some()
    }

    /// Whether a unit or boolean attribute is there and true.
    pub fn is_set(&self, name: &str) -> bool {
        self.attr(name).is_some_and(|attr| attr.as_bool() != Some(false))
    }

    pub fn int(&self, name: &str) -> Run<i64> {
        self.attr(name).and_then(Attr::as_int).ok_or_else(|| lacks(name))
    }

    /// An integer attribute below `limit`.
    pub fn axis(&self, name: &str, limit: usize) -> Run<usize> {
        usize::try_from(self.int(name)?)
            .ok()
            .filter(|&axis| axis < limit)
            .ok_or_else(|| lacks(name))
    }

    pub fn ints(&self, name: &str) -> Run<Vec<i64>> {
        self.attr(name).and_then(Attr::as_ints).ok_or_else(|| lacks(name))
    }

    pub fn string(&self, name: &str) -> Option<&'static str> {
        self.attr(name)?.as_str()
    }

    pub fn map(&self, name: &str) -> Run<&'static AffineMap> {
        self.attr(name).and_then(Attr::as_affine_map).ok_or_else(|| lacks(name))
    }

    /// The indexing map of each operand of a structured op.
    pub fn indexing_maps(&self) -> Option<Vec<AffineMap>> {
        self.module.indexing_maps(self.op)
    }

    /// The words of an attribute such as `#arith.fastmath<nnan, nsz>`.
    pub fn flags(&self, name: &str) -> Vec<&'static str> {
        let params = self.attr(name).map_or(&[][..], Attr::params);
        params
            .iter()
            .filter_map(|param| param.value.as_str())
            .filter(|&flag| flag != "none")
            .collect()
    }

    /// The value of an attribute that holds a number or dense elements.
    pub fn constant(&mut self, name: &str, kind: &Kind) -> Run<Value> {
        const REMEMBERED: usize = 4;
        let lane = |value: i128| match kind.element {
            Element::Float(_) => kind.element.decode(value as u64),
            other => wrap(value, other.width()),
        };
        let lanes: Vec<_> = match self.attr(name).map(Attr::kind) {
            Some(&AttrKind::Integer { value, .. }) => vec![lane(value)],
            Some(&AttrKind::Float { bits, .. }) => vec![lane(bits.into())],
            Some(AttrKind::Dense { values, .. }) => {
                values.iter().map(|&value| lane(value.into())).collect()
            }
            _ => return Err(lacks(name)),
        };
        self.program()
            .constants
            .extend(lanes.iter().take(REMEMBERED).map(|&bits| (kind.element, bits)));
        let shape = kind.shape()?;
        match lanes[..] {
            [bits] => kind.filled(Lane::new(bits)),
            _ if lanes.len() == shape.iter().product() => {
                Ok(Value::generate(&shape, |at| Lane::new(lanes[at])))
            }
            _ => Err(lacks(name)),
        }
    }

    pub fn region(&mut self, at: usize) -> Run<Region> {
        let region = *self.module.regions(self.op).get(at).ok_or_else(|| lacks("region"))?;
        Ok(self.compiler.region(region))
    }

    /// Whether an op of one of these names is nested in this one.
    pub fn contains(&self, names: &[&str]) -> bool {
        self.module.walk(self.op).any(|op| names.contains(&self.module.name(op).as_str()))
    }

    /// Whether its regions round, so that the order in which it combines values shows.
    pub fn rounds(&self) -> bool {
        self.contains(&["arith.addf", "arith.subf", "arith.mulf", "arith.divf", "math.fma"])
    }

    /// Each successor's position in the region, and its number of arguments.
    pub fn successors(&self) -> Vec<(usize, usize)> {
        let blocks =
            self.module.parent_region(self.op).map_or(&[][..], |region| self.module.blocks(region));
        let place = |&block| {
            Some((blocks.iter().position(|&b| b == block)?, self.module.arguments(block).len()))
        };
        self.module.successors(self.op).iter().filter_map(place).collect()
    }

    /// The number of the function that the op calls, if that has a body.
    pub fn callee(&mut self) -> Option<usize> {
        let (module, name) = (self.module, self.string("callee")?);
        let tables =
            module.ancestors(self.op).filter(|&op| module.has_trait(op, Trait::SymbolTable));
        let callee =
            tables.chain([module.root()]).find_map(|table| module.lookup_symbol(table, name))?;
        module.regions(callee).first().filter(|&&body| !module.blocks(body).is_empty())?;
        Some(self.compiler.functions.insert_full(callee).0)
    }

    /// Counts the op as one that writes global memory, and gives its number among those.
    pub fn new_store(&mut self) -> usize {
        self.compiler.program.stores.push(self.op);
        self.compiler.program.stores.len() - 1
    }

    /// Is the op in a Triton function?
    pub fn is_in_kernel(&self) -> bool {
        self.module.ancestors(self.op).any(|op| self.module.name(op) == "tt.func")
    }

    /// Does a loop pass its result on to the next trip?
    pub fn is_carried(&self) -> bool {
        let module = self.module;
        module.uses(module.results(self.op)[0]).any(|user| {
            module.name(user.op) == "scf.yield"
                && module.parent_op(user.op).is_some_and(|op| module.name(op) == "scf.for")
        })
    }

    /// Does the kernel run as several blocks that can reach each other's shared memory?
    pub fn is_in_cluster(&self) -> bool {
        let blocks = |op| self.module.attr(op, "ttg.num-ctas")?.as_int();
        self.module.ancestors(self.op).find_map(blocks).is_some_and(|blocks| blocks > 1)
    }

    pub fn is_pure(&self) -> bool {
        self.module.is_pure(self.op)
    }

    pub fn is_elementwise(&self) -> bool {
        self.module.has_trait(self.op, Trait::Elementwise)
    }

    pub fn is_commutative(&self) -> bool {
        self.module.has_trait(self.op, Trait::Commutative)
    }

    /// Counts the op as uninterpreted, and gives its identity.
    pub fn uninterpreted(&mut self) -> u64 {
        self.compiler.program.uninterpreted.push(self.op);
        self.identity()
    }

    /// A hash of the op's name and attributes, but for the notes that passes leave on a declared op, as in `loop.stage`.
    pub fn identity(&self) -> u64 {
        let is_note = |name: &str| {
            name.contains('.')
                && self.module.spec(self.op).is_some_and(|spec| spec.attr(name).is_none())
        };
        let attrs = self.module.attrs(self.op).iter().copied().filter(|entry| !is_note(&entry.0));
        let text = format!("{}{}", self.name(), Attr::dictionary(attrs));
        text.bytes().fold(0, |hash, byte| mix(hash, byte.into()))
    }

    /// For the first operand and the result, the element in each register of each thread.
    /// `None` if they have no layouts.
    pub fn register_contents(&self) -> Run<Option<[Vec<usize>; 2]>> {
        let types = [self.module.operands(self.op)[0], self.module.results(self.op)[0]]
            .map(|v| self.module.ty(v));
        if types.iter().all(|ty| ty.encoding().is_none()) {
            return Ok(None);
        }
        let contents = |ty| {
            let layout = self
                .compiler
                .layouts
                .of(ty)
                .map_err(|error| Stop::unsupported(error.to_string()))?;
            let layout = layout.compact();
            let element = |[register, lane, warp, block]: [u32; 4]| {
                layout.element(register, lane, warp, block)
            };
            Ok((0..layout.slots()).map(|slot| element(layout.unpack(slot)) as usize).collect())
        };
        Ok(Some([contents(types[0])?, contents(types[1])?]))
    }
}
