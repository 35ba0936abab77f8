//! Builtins on unknowns, and the functions of the range library that a proof takes on trust.

mod collections;
mod ir;
mod numbers;

use rewarp_dsl::code::FunctionId;
use rewarp_rewrite::Val;

use super::graph::{Fact, ValueId};
use super::path::{Path, Run};
use super::symbolic::{INT, Symbolic, int};
use crate::term::{Sign, Sort, Term};

/// The built-in files whose `range` and `least_difference` are hypotheses.
const RANGE_LIBRARY: &str = "rules/lib/ranges/";

/// The builtins whose result for a tensor depends on its element type alone.
const OF_ELEMENTS: &[&str] = &[
    "bits",
    "element",
    "largest",
    "pointee",
    "precision",
    "round_to",
    "smallest_normal",
    "with_element",
];

/// The builtins that give the same on any target, though they take nothing.
const CONSTANTS: &[&str] = &["dynamic", "infinity"];

impl Path<'_, '_> {
    pub(super) fn builtin(&mut self, index: usize, mut arguments: Vec<Symbolic>) -> Run<Symbolic> {
        let name = rewarp_rewrite::declarations()[index].name();
        match name {
            "debug" => return Ok(arguments.remove(0)),
            "fail" => return Err(self.fail()),
            "remark" => return Ok(Symbolic::None),
            _ => {}
        }
        if let Some(result) = self.on_collections(name, &arguments)? {
            return Ok(result);
        }
        // The value of an attribute, and the encoding of a type, may be `none`.
        let optional = if name == "set_attribute" { 2 } else { usize::MAX };
        for (position, argument) in arguments.iter_mut().enumerate() {
            if position != optional && !name.ends_with("encoding") {
                *argument = self.plain(std::mem::take(argument))?;
            }
        }
        if let Some(result) = self.on_ir(name, &arguments)? {
            return Ok(result);
        }
        let known: Option<Vec<Val>> = arguments.iter().map(Symbolic::known).collect();
        let result = match known.filter(|known| is_general(name, known)) {
            Some(known) => {
                let result = self.context.machine.builtin_value(index, &known);
                Symbolic::of(&result.ok_or_else(|| self.fail())?)
            }
            None => self.on_numbers(name, &arguments)?,
        };
        result.ok_or_else(|| self.give_up(&format!("`{name}` is not modelled on such values")))
    }

    /// What the range library says, if the function is one of its queries: any answer that is true.
    pub(super) fn hypothesis(
        &mut self,
        id: FunctionId,
        arguments: &[Symbolic],
    ) -> Option<Run<Symbolic>> {
        let (program, function) = (self.context.program, &self.context.program.functions[id]);
        if !program.source(function.span).name().starts_with(RANGE_LIBRARY) {
            return None;
        }
        let mut values = || -> Run<Vec<ValueId>> {
            self.spliced_values(Symbolic::list(arguments.iter().cloned()))
        };
        match function.name.as_str() {
            "range" => Some(values().and_then(|values| self.any_range(values[0]))),
            "least_difference" => {
                Some(values().and_then(|values| self.any_difference([values[0], values[1]])))
            }
            _ => None,
        }
    }

    fn range_width(&mut self, value: ValueId) -> Run<u32> {
        let ty = self.type_of(value)?;
        let sort = self.sort_of(ty)?;
        self.fail_if((sort.float().is_some() || sort.width() > 64).into())?;
        Ok(sort.width())
    }

    fn any_range(&mut self, value: ValueId) -> Run<Symbolic> {
        let (width, graph) = (self.range_width(value)?, &self.graph);
        let known = graph.facts.iter().find_map(|fact| match *fact {
            Fact::Range(other, range) if graph.find(other) == graph.find(value) => Some(range),
            _ => None,
        });
        let range = known.unwrap_or_else(|| {
            let [low, high] =
                [(); 2].map(|()| self.fresh(Sort::Bits(width)).resize(64, Sign::Signed));
            let zeros = self.fresh(Sort::Bits(width.ilog2() + 1)).resize(64, Sign::Unsigned);
            self.condition = self.condition
                & !high.less(low, Sign::Signed)
                & zeros.is_within(int(0), int(width));
            self.graph.facts.push(Fact::Range(value, [low, high, zeros]));
            [low, high, zeros]
        });
        Ok(Symbolic::list(range.map(Symbolic::from)))
    }

    fn any_difference(&mut self, values: [ValueId; 2]) -> Run<Symbolic> {
        values.iter().try_for_each(|&value| self.range_width(value).map(drop))?;
        let graph = &self.graph;
        let known = graph.facts.iter().find_map(|fact| match *fact {
            Fact::Difference(others, terms)
                if others.map(|x| graph.find(x)) == values.map(|x| graph.find(x)) =>
            {
                Some(terms)
            }
            _ => None,
        });
        let [is_known, least]: [Term; 2] =
            known.unwrap_or_else(|| [self.fresh(Sort::Bool), self.fresh(INT)]);
        self.graph
            .facts
            .extend(known.is_none().then_some(Fact::Difference(values, [is_known, least])));
        Ok(Symbolic::from(least).when(is_known))
    }
}

/// Is the builtin's result the same for every target, and for every shape that a tensor's stands for?
fn is_general(name: &str, arguments: &[Val]) -> bool {
    fn has_shape(value: &Val) -> bool {
        match value {
            Val::Type(ty) => ty.shape().is_some(),
            Val::Attr(attr) => attr.ty().is_some_and(|ty| ty.shape().is_some()),
            Val::List(items) => items.iter().any(has_shape),
            _ => false,
        }
    }
    let is_priced = name.ends_with("_cost") || arguments.is_empty() && !CONSTANTS.contains(&name);
    !is_priced && (OF_ELEMENTS.contains(&name) || !arguments.iter().any(has_shape))
}
