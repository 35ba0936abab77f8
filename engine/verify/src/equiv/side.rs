//! One of the two functions that are compared.

use rewarp_ir::{Module, Op, Type, Value};
use rewarp_layout::Layouts;

use super::judge::Outcome;
use crate::interpret::kind::Kind;
use crate::interpret::machine::{Inputs, Machine, Stop};
use crate::interpret::program::Program;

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

    pub fn run<'a>(
        &'a self,
        inputs: &'a Inputs,
        fuel: u64,
        widen_sums: bool,
        spent: &mut u64,
    ) -> Outcome<'a> {
        let mut machine = Machine::new(&self.program, inputs, fuel, widen_sums);
        let results = machine.call(0, inputs.arguments.iter().cloned().collect());
        *spent += fuel - machine.fuel;
        Outcome { side: self, machine, results }
    }
}
