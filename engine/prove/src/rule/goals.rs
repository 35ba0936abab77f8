//! From a finished run to the conditions under which its rule is wrong.

use std::rc::Rc;

use rewarp_dsl::code::Span;
use rewarp_ir::{AttrClass, Symbol, Type};
use rustc_hash::FxHashMap;

use super::graph::{Fact, Graph, OpId, ValueId};
use super::path::{Path, Run};
use super::symbolic::{Symbolic, int};
use crate::semantics::{CONSTANT, Effect, Lane, Mismatch, Site, deciding_attribute};
use crate::term::{Sign, Sort, Term};

/// The IR that a run has chosen, with the unknowns that are left.
pub(super) struct Scene {
    pub graph: Graph,
    /// The values of which the rule has seen no definer with an encoding.
    pub inputs: Vec<(ValueId, Lane)>,
    /// The bits of the matched constants.
    pub constants: Vec<Term>,
    /// The element types of the inputs, the constants and the root's result.
    pub types: Vec<Type>,
    /// Why no program can be built from it, if none can.
    pub obstacle: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Claim {
    /// The rule fires.
    Fires,
    /// It fires, and changes what the program computes.
    Differs,
    /// It changes a value that fast-math flags leave room for.
    Approximates,
    /// It stops with an error, or builds invalid IR.
    Fails,
    /// It gets to a clause that the proof cannot follow.
    Escapes(Span, String),
}

/// A claim holds wherever `condition` does.
pub(super) struct Goal {
    pub claim: Claim,
    pub condition: Term,
    /// The part of it that the rule's guards make.
    pub premise: Term,
    pub scene: Rc<Scene>,
}

#[derive(Default)]
struct Evaluation {
    lanes: FxHashMap<ValueId, Lane>,
    inputs: Vec<(ValueId, Lane)>,
    constants: Vec<Term>,
    types: Vec<Type>,
}

impl Path<'_, '_> {
    pub fn goals(&mut self, has_fired: bool) -> Run<Vec<Goal>> {
        if self.hazards.is_empty() && !has_fired {
            return Ok(Vec::new());
        }
        let guards = std::mem::replace(&mut self.condition, true.into());
        (self.frame.reach, self.called) = (true.into(), true.into());
        let mut evaluation = Evaluation::default();
        let matched = self.graph.slice([Graph::ROOT]);
        // A type without an encoding has left a hazard, which still has to be told.
        let before = self.evaluate(&matched, &mut evaluation).ok();
        let facts = Term::all(
            self.graph.facts.iter().filter_map(|fact| evaluation.meaning(fact, &self.graph)),
        );
        let mut claims = Vec::new();
        if let (Some(before), true) = (before, has_fired) {
            let replacement = self.graph.replacement.clone().unwrap_or_default();
            let mut built =
                self.graph.slice(replacement.iter().map(|&value| self.graph.definer(value)));
            built.retain(|&op| self.graph.op(op).is_new);
            if let Ok(after) = self.evaluate(&built, &mut evaluation) {
                let lanes = |values: &[ValueId]| evaluation.of(values, &self.graph);
                let results = &self.graph.op(Graph::ROOT).results;
                let mismatch =
                    Mismatch::of((&lanes(results), before), (&lanes(&replacement), after));
                claims.push((Claim::Fires, guards, true.into()));
                claims.push((Claim::Differs, guards, mismatch.certain));
                claims.push((Claim::Approximates, guards, mismatch.possible));
            }
        }
        let errors = self.hazards.iter().filter(|hazard| hazard.limitation.is_none());
        claims.push((Claim::Fails, true.into(), Term::any(errors.map(|hazard| hazard.condition))));
        claims.extend(self.hazards.iter().filter_map(|hazard| {
            Some((
                Claim::Escapes(hazard.span, hazard.limitation.clone()?),
                true.into(),
                hazard.condition,
            ))
        }));
        let Evaluation { inputs, constants, mut types, .. } = evaluation;
        let result = self
            .graph
            .op(Graph::ROOT)
            .results
            .first()
            .and_then(|&value| self.graph.value(value).ty);
        types.extend(result.map(Type::element).filter(|ty| !ty.is_bool()));
        let obstacle = matched.iter().find_map(|&op| self.unencoded(op));
        let scene =
            Rc::new(Scene { graph: self.graph.clone(), inputs, constants, types, obstacle });
        let goals = claims.into_iter().map(|(claim, guards, wrong)| {
            let premise = guards & self.condition & facts;
            Goal { claim, condition: premise & wrong, premise, scene: scene.clone() }
        });
        Ok(goals.filter(|goal| !goal.condition.is_false()).collect())
    }

    /// Works out the lanes of the ops' results, and gives when an op has undefined behaviour.
    fn evaluate(&mut self, ops: &[OpId], evaluation: &mut Evaluation) -> Run<Term> {
        let mut is_undefined = Term::from(false);
        for &op in ops {
            let node = self.graph.op(op).clone();
            let Some(&first) = node.results.first() else { continue };
            let Some(ty) = self.graph.value(first).ty else { continue };
            let sort = self.sort_of(ty)?;
            let effect: Effect = match node.spec() {
                None => {
                    let bits = self.fresh(Sort::Bits(sort.width()));
                    let lane = Lane::from_bits(bits, sort).poisoned_if(self.fresh(Sort::Bool));
                    evaluation.inputs.push((self.graph.find(first), lane));
                    evaluation.types.push(ty.element());
                    lane.into()
                }
                Some(spec) if spec.name == CONSTANT => {
                    let value = self.attribute(op, Symbol::new("value"))?;
                    let Symbolic::Number(number) = self.settle(value)? else {
                        return Err(self.abandon());
                    };
                    if !node.is_new {
                        evaluation.constants.push(number.bits);
                        evaluation.types.push(ty.element());
                    }
                    Lane::from_bits(number.bits, sort).into()
                }
                Some(_) => self.encode_op(op, &evaluation.of(&node.operands, &self.graph), sort)?,
            };
            is_undefined = is_undefined | effect.is_undefined;
            evaluation.lanes.extend(
                node.results.iter().map(|&value| self.graph.find(value)).zip(effect.results),
            );
        }
        Ok(is_undefined)
    }

    fn encode_op(&mut self, op: OpId, operands: &[Lane], sort: Sort) -> Run<Effect> {
        let spec = self.spec_of(op)?;
        let (mut flags, mut case) = (Vec::new(), None);
        for field in &spec.attrs {
            match &field.kind {
                AttrClass::Unit => {
                    flags.push((field.name, self.attribute(op, field.name)?.is_present()))
                }
                AttrClass::Enum(cases) if deciding_attribute(&spec.name) == Some(&field.name) => {
                    let attr = self.attribute(op, field.name).and_then(|attr| self.settle(attr))?;
                    if let Some(rewarp_rewrite::Val::Attr(attr)) = attr.known() {
                        case = cases.case_of(attr);
                    }
                }
                AttrClass::Enum(cases) if cases.separator.is_some() => {
                    let (is_present, attr) = self.attribute(op, field.name)?.split();
                    if let Symbolic::Flags(set) = self.settle(attr)? {
                        flags.extend(
                            set.flags.iter().map(|&(name, is_set)| (name, is_present & is_set)),
                        );
                    }
                }
                _ => {}
            }
        }
        let site = Site {
            name: spec.name.as_str(),
            operands,
            sort,
            flags: &flags,
            case: case.map(Symbol::as_str),
        };
        site.encode().ok_or_else(|| self.give_up(&format!("this `{}` has no encoding", spec.name)))
    }
}

impl Evaluation {
    fn of(&self, values: &[ValueId], graph: &Graph) -> Vec<Lane> {
        values.iter().filter_map(|&value| self.lanes.get(&graph.find(value)).copied()).collect()
    }

    /// What a fact says of the matched values. It says nothing of poison.
    fn meaning(&self, fact: &Fact, graph: &Graph) -> Option<Term> {
        let wide = |lane: Lane| lane.value.resize(64, Sign::Signed);
        match *fact {
            Fact::HasOneUse(..) => None,
            Fact::Range(value, [low, high, zeros]) => {
                let &[lane] = &self.of(&[value], graph)[..] else { return None };
                let low_bits = wide(lane) & !int(-1).shift_left(zeros);
                Some(lane.poison | wide(lane).is_within(low, high) & low_bits.is_zero())
            }
            Fact::Difference(values, [is_known, least]) => {
                let &[a, b] = &self.of(&values, graph)[..] else { return None };
                let [x, y, least] =
                    [a.value, b.value, least].map(|term| term.resize(65, Sign::Signed));
                Some(a.poison | b.poison | is_known.implies(!(x - y).less(least, Sign::Signed)))
            }
        }
    }
}
