//! A solver's model as a program, on which the engine can run the rule and the interpreter can judge it.

use rewarp_ir::{Attr, Block, InsertPoint, Module, Op, OpState, Registry, Symbol, Type, Value};
use rewarp_rewrite::Val;
use rustc_hash::FxHashMap;

use super::goals::Scene;
use super::graph::{Fact, Graph, ValueId};
use super::symbolic::Symbolic;
use crate::semantics::{CONSTANT, attribute_of};
use crate::smt::Model;
use crate::term::Term;

const FUNCTION: &str = "f";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// A function of the inputs.
    Open,
    /// The same, and it also returns each matched value that may have another use.
    Shared,
    /// A function that calls the open one with the model's inputs.
    Closed,
}

struct Builder<'a> {
    module: Module,
    graph: &'a Graph,
    model: &'a Model,
}

impl Scene {
    /// The program, and its op that the rule's root stands for.
    pub fn example(
        &self,
        model: &Model,
        style: Style,
        registry: &Registry,
    ) -> Option<(Module, Op)> {
        let graph = Some(&self.graph).filter(|_| self.obstacle.is_none())?;
        let mut builder = Builder { module: Module::new(registry), graph, model };
        let inputs: Vec<_> =
            self.inputs.iter().map(|input| graph.value(input.0).ty).collect::<Option<_>>()?;
        let (function, body) = builder.function(FUNCTION, &inputs);
        let mut values = FxHashMap::default();
        for (&(input, _), argument) in
            self.inputs.iter().zip(builder.module.arguments(body).to_vec())
        {
            values.insert(input, builder.bounded(input, argument, body)?);
        }
        let (mut root, mut shared) = (None, Vec::new());
        for op in graph.slice([Graph::ROOT]) {
            let node = graph.op(op);
            let Some(spec) = node.spec() else { continue };
            let operands: Vec<_> = node
                .operands
                .iter()
                .map(|&value| values.get(&graph.find(value)).copied())
                .collect::<Option<_>>()?;
            let types: Vec<_> =
                node.results.iter().map(|&value| graph.value(value).ty).collect::<Option<_>>()?;
            let mut state = OpState::new(spec.name).operands(&operands).results(&types);
            state.attrs.extend(
                node.attrs
                    .iter()
                    .filter_map(|(name, attr)| Some((*name, builder.attribute(attr)?))),
            );
            let built = *root.insert(builder.module.build(state, InsertPoint::End(body)));
            let results = node.results.iter().map(|&value| graph.find(value));
            values.extend(results.clone().zip(builder.module.results(built).iter().copied()));
            shared.extend(
                results.filter(|_| {
                    style == Style::Shared && op != Graph::ROOT && spec.name != CONSTANT
                }),
            );
        }
        for fact in &graph.facts {
            if let Fact::HasOneUse(value, has_one_use) = *fact {
                shared.retain(|&other| other != graph.find(value));
                shared.extend((!builder.holds(has_one_use)).then_some(graph.find(value)));
            }
        }
        let mut returned = builder.module.results(root?).to_vec();
        returned.extend(shared.iter().filter_map(|value| values.get(value)));
        let outputs = builder.finish(function, &returned);
        if style == Style::Closed {
            builder.module.set_attr(function, "sym_visibility", Attr::string("private"));
            let (caller, body) = builder.function("counterexample", &[]);
            let mut call = OpState::new("func.call")
                .attr("callee", Attr::symbol_ref(FUNCTION))
                .results(&outputs);
            for (&(_, lane), &ty) in self.inputs.iter().zip(&inputs) {
                call.operands.push(match builder.holds(lane.poison) {
                    true => builder.value(OpState::new("ub.poison").results(&[ty]), body),
                    false => builder.constant(builder.bits(lane.bits)?, ty, body)?,
                });
            }
            let call = builder.module.build(call, InsertPoint::End(body));
            let results = builder.module.results(call).to_vec();
            builder.finish(caller, &results);
        }
        builder.module.commit();
        builder.module.verify().ok()?;
        Some((builder.module, root?))
    }
}

impl Builder<'_> {
    fn bits(&self, term: Term) -> Option<u128> {
        self.model.evaluate(term).bits()
    }

    fn holds(&self, condition: Term) -> bool {
        self.model.evaluate(condition).is_true()
    }

    fn function(&mut self, name: &str, inputs: &[Type]) -> (Op, Block) {
        let state = OpState::new("func.func").attr("sym_name", Attr::string(name)).regions(1);
        let function = self.module.build(state, InsertPoint::End(self.module.body()));
        (function, self.module.add_block(self.module.regions(function)[0], inputs))
    }

    /// Ends a function, and gives its result types.
    fn finish(&mut self, function: Op, results: &[Value]) -> Vec<Type> {
        let module = &mut self.module;
        let body = module.blocks(module.regions(function)[0])[0];
        module.build(OpState::new("func.return").operands(results), InsertPoint::End(body));
        let (inputs, outputs) = (module.types(module.arguments(body)), module.types(results));
        module.set_attr(
            function,
            "function_type",
            Attr::of_type(Type::function(&inputs, &outputs)),
        );
        outputs
    }

    fn value(&mut self, state: OpState, block: Block) -> Value {
        let op = self.module.build(state, InsertPoint::End(block));
        self.module.results(op)[0]
    }

    fn constant(&mut self, bits: u128, ty: Type, block: Block) -> Option<Value> {
        ty.element_count()?;
        Some(self.value(
            OpState::new(CONSTANT).attr("value", attribute_of(bits, ty)).results(&[ty]),
            block,
        ))
    }

    /// The argument, behind ops from which the range library learns what the model has it say of the input.
    fn bounded(&mut self, input: ValueId, argument: Value, block: Block) -> Option<Value> {
        let range = self.graph.facts.iter().find_map(|fact| match *fact {
            Fact::Range(value, range) if self.graph.find(value) == input => Some(range),
            _ => None,
        });
        let Some([low, high, zeros]) = range else { return Some(argument) };
        let (ty, zeros) = (self.module.ty(argument), self.bits(zeros)? as u32);
        let (multiples, mut value) = (u128::MAX << zeros, argument);
        let low = (self.bits(low)?.wrapping_neg() & multiples).wrapping_neg();
        let steps = [
            ("arith.andi", multiples),
            ("arith.maxsi", low),
            ("arith.minsi", self.bits(high)? & multiples),
        ];
        for (name, bits) in steps.into_iter().skip(usize::from(zeros == 0)) {
            let operands = [value, self.constant(bits, ty, block)?];
            value = self
                .value(OpState::new(Symbol::new(name)).operands(&operands).results(&[ty]), block);
        }
        Some(value)
    }

    fn attribute(&self, attr: &Symbolic) -> Option<Attr> {
        match attr {
            Symbolic::Either(condition, both) => {
                self.attribute(if self.holds(*condition) { &both.0 } else { &both.1 })
            }
            Symbolic::Flags(flags) => flags.attribute(|flag| Some(self.holds(flag))),
            Symbolic::Number(number) if self.holds(number.is_uniform) => {
                Some(attribute_of(self.bits(number.bits)?, number.ty))
            }
            Symbolic::Number(number) => {
                let (first, element) = (self.bits(number.bits)?, number.ty.element());
                let bits =
                    |index: i64| attribute_of(first ^ u128::from(index > 0), element).scalar_bits();
                Some(Attr::dense(
                    number.ty,
                    (0..number.ty.element_count()?).map(bits).collect::<Option<_>>()?,
                ))
            }
            _ => attr
                .known()
                .and_then(|value| if let Val::Attr(attr) = value { Some(attr) } else { None }),
        }
    }
}
