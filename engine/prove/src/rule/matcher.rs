//! A pattern's steps, and then its rewrite.

use rewarp_dsl::matcher::{Sink, Step, StepKind, Test};
use rewarp_dsl::program::Pattern;

use super::graph::{Graph, Kind};
use super::path::{Path, Run, Unreachable};
use super::symbolic::Symbolic;
use crate::term::Term;

impl Path<'_, '_> {
    /// Follows the runs in which the rule fires.
    pub fn fire(&mut self, pattern: &Pattern) -> Run<()> {
        self.frame.slots = vec![Symbolic::None; pattern.slots];
        self.frame.slots[pattern.root] =
            Symbolic::Op(self.graph.add_op(Kind::Unexamined(Vec::new()), 0));
        for step in &pattern.steps {
            // Taking either order, whether or not the first would match, covers every firing.
            let is_swapped = matches!(step.kind, StepKind::Either { .. }) && self.choose(2)? == 1;
            let passes = self.step(step, is_swapped)?;
            self.assume(passes)?;
        }
        self.span = pattern.span;
        self.spec_of(Graph::ROOT)?;
        self.body(&pattern.rewrite)?;
        self.frame.reach = true.into();
        if self.graph.replacement.is_none() {
            let edited = self.graph.edited_root.ok_or(Unreachable)?;
            self.graph.replacement = Some(self.graph.op(edited).results.clone());
        }
        self.check_new_ops()
    }

    /// Whether the step passes.
    fn step(&mut self, step: &Step, is_swapped: bool) -> Run<Term> {
        self.span = step.span;
        let slots = &self.frame.slots;
        match &step.kind {
            StepKind::Read { from, access, to } => {
                let (is_present, part) = self.read(slots[*from].clone(), *access)?.split();
                Ok(is_present & self.sink(*to, part)?)
            }
            StepKind::Either { from, to } => {
                let [a, b] =
                    [is_swapped, !is_swapped].map(|at| slots[from[usize::from(at)]].clone());
                let passes = self.sink(to[0], a)?;
                if passes.is_false() { Ok(passes) } else { Ok(passes & self.sink(to[1], b)?) }
            }
            StepKind::Test { slot, test } => {
                let subject = slots[*slot].clone();
                match *test {
                    Test::Is(ref classes) => self.is(subject, classes),
                    Test::Equals(constant) => self.equal(&subject, &Path::constant(constant)),
                    Test::Present => {
                        let (is_present, value) = subject.split();
                        self.frame.slots[*slot] = value;
                        Ok(is_present)
                    }
                    Test::Count { of, count, exact } => match self.settle(subject)? {
                        Symbolic::Op(op) => self.has_count(op, of, count, exact).map(Term::from),
                        _ => Ok(false.into()),
                    },
                }
            }
            StepKind::Compute { value, to } => {
                let value = self.eval(value)?;
                self.sink(*to, value)
            }
            StepKind::Guard(guard) => self.eval_scalar(&guard.condition),
            StepKind::Not(inner) => self.matches(inner).map(|matches| (!matches).into()),
            StepKind::Users { .. } => {
                Err(self.give_up("looking for an op among a value's users is not modelled"))
            }
        }
    }

    /// Settles whether the steps find a match.
    fn matches(&mut self, steps: &[Step]) -> Run<bool> {
        let Some((step, rest)) = steps.split_first() else { return Ok(true) };
        let orders = if let StepKind::Either { .. } = step.kind { 2 } else { 1 };
        for is_swapped in [false, true].into_iter().take(orders) {
            let passes = self.step(step, is_swapped)?;
            if self.decide(passes)? && self.matches(rest)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn sink(&mut self, sink: Sink, value: Symbolic) -> Run<Term> {
        match sink {
            Sink::Bind(slot) => {
                self.frame.slots[slot] = value;
                Ok(true.into())
            }
            Sink::Compare(slot) => self.equal(&self.frame.slots[slot].clone(), &value),
        }
    }
}
