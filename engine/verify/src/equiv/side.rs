//! One of the two functions that are compared.

use rewarp_ir::{Module, Op, Type, Value};
use rewarp_layout::Layouts;
use rustc_hash::{FxHashMap, FxHashSet};

use super::judge::Outcome;
use crate::interpret::kind::Kind;
use crate::interpret::machine::{Inputs, Machine, Mode, Stop};
use crate::interpret::program::{Freedom, Program};

pub(super) struct Side<'m> {
    pub module: &'m Module,
    pub function: Op,
    pub program: Program,
}

impl<'m> Side<'m> {
    pub fn new(module: &'m Module, function: Op, layouts: &Layouts) -> Self {
        Self { module, function, program: Program::compile(module, layouts, function) }
    }

    pub fn arguments(&self) -> &'m [Value] {
        self.module.entry_block(self.function, 0).map_or(&[], |block| self.module.arguments(block))
    }

    pub fn signature(&self) -> Type {
        let declared = self
            .module
            .attr(self.function, "function_type")
            .and_then(|attr| attr.as_type()?.as_function());
        Type::function(&self.module.types(self.arguments()), declared.unwrap_or_default().1)
    }

    pub fn parameters(&self) -> impl Iterator<Item = Kind> {
        self.arguments().iter().flat_map(|&value| Kind::of(self.module.ty(value)))
    }

    pub fn results(&self) -> impl Iterator<Item = Kind> {
        let declared = self
            .module
            .attr(self.function, "function_type")
            .and_then(|attr| attr.as_type()?.as_function());
        declared.unwrap_or_default().1.iter().flat_map(|&ty| Kind::of(ty))
    }

    pub fn locate(&self, op: Op) -> String {
        let place = self.module.source().zip(self.module.span(op));
        let place = place.map(|(source, span)| {
            format!(" at {}:{}", source.name(), source.line_column(span.start).0)
        });
        format!("{}{}", self.module.name(op), place.unwrap_or_default())
    }

    pub fn explain(&self, stop: &Stop) -> String {
        stop.at.map_or_else(
            || stop.detail.to_string(),
            |op| format!("{} ({})", stop.detail, self.locate(op)),
        )
    }

    pub fn cannot_run(&self, stop: &Stop) -> String {
        format!("cannot run {}: {}", self.locate(stop.at.unwrap_or(self.function)), stop.detail)
    }

    /// Of the ops with operands whose result is not known, or not in full; sorted.
    pub fn names_of_unknown_ops(&self) -> Vec<&'static str> {
        let has_operands = |&op: &Op| !self.module.operands(op).is_empty();
        let unknown = self.program.uninterpreted.iter().copied().filter(has_operands);
        let unordered =
            self.module.walk(self.function).filter(|&op| self.module.name(op) == "tt.cat");
        let mut names: Vec<_> =
            unknown.chain(unordered).map(|op| self.module.name(op).as_str()).collect();
        names.sort_unstable();
        names
    }

    pub fn has_unknown_ops_that_differ_in_attributes(&self) -> bool {
        let mut seen = FxHashMap::default();
        self.program.uninterpreted.iter().any(|&op| {
            let attributes = self.module.attr_dictionary(op);
            *seen.entry(self.module.name(op)).or_insert(attributes) != attributes
        })
    }

    /// Does `other` have each of this function's ops of unknown meaning, attributes and all?
    pub fn shares_unknown_ops_with(&self, other: &Side) -> bool {
        let identity = |side: &Side, op| (side.module.name(op), side.module.attr_dictionary(op));
        let known: FxHashSet<_> =
            other.program.uninterpreted.iter().map(|&op| identity(other, op)).collect();
        self.program.uninterpreted.iter().all(|&op| known.contains(&identity(self, op)))
    }

    /// How to run this function and `after`. Where `after` leaves more results open, both take
    /// that freedom, so that the ops that they share still agree.
    pub fn mode_with(&self, after: &Side) -> Mode {
        let (a, b) = (&self.program, &after.program);
        let count = |program: &Program, freedom: &Freedom| {
            program.underspecified.iter().filter(|other| *other == freedom).count()
        };
        let is_gained = |freedom: &&Freedom| {
            count(b, freedom) > count(a, freedom)
                && (**freedom != Freedom::Rounding || b.precise_ops < a.precise_ops)
        };
        Mode {
            widens_sums: false,
            ignores_attributes: false,
            watches_shared_memory: a.synchronizes || b.synchronizes,
            watches_global_memory: a.orders_global_memory,
            exploited: b.underspecified.iter().filter(is_gained).copied().collect(),
        }
    }

    /// The first integer constants that an argument, or what is computed from it, meets.
    pub fn constants_near(&self, argument: Value) -> Vec<i64> {
        const MOST_OPS: usize = 12;
        let module = self.module;
        let constant = |mut value: Value| {
            loop {
                let op = module.defining_op(value)?;
                match module.operands(op) {
                    [] => {
                        break module
                            .attr(op, "value")
                            .and_then(|attr| attr.splat_value().unwrap_or(attr).as_int());
                    }
                    &[operand] => value = operand,
                    _ => break None,
                }
            }
        };
        let (mut ops, mut next): (Vec<Op>, _) =
            (module.users(argument).take(MOST_OPS).collect(), 0);
        let mut constants = Vec::new();
        while let Some(&op) = ops.get(next).filter(|_| next < MOST_OPS) {
            let own: Vec<_> =
                module.operands(op).iter().filter_map(|&value| constant(value)).collect();
            if own.is_empty() {
                ops.extend(
                    module
                        .results(op)
                        .iter()
                        .flat_map(|&result| module.users(result).take(MOST_OPS)),
                );
            }
            constants.extend(own);
            next += 1;
        }
        constants
    }

    pub fn run<'a>(
        &'a self,
        inputs: &'a Inputs,
        fuel: u64,
        mode: &'a Mode,
        spent: &mut u64,
    ) -> Outcome<'a> {
        let mut machine = Machine::new(&self.program, inputs, fuel, mode);
        let results = machine.call(0, inputs.arguments.iter().cloned().collect());
        machine.threads.end_kernel();
        *spent += fuel - machine.fuel;
        Outcome { side: self, machine, results }
    }
}
