//! Runs a pattern's steps, going back to the last choice when one fails.

use rewarp_dsl::bytecode::Chunk;
use rewarp_dsl::matcher::{Sink, Step, StepKind, Test};
use rewarp_dsl::program::PatternId;
use rewarp_ir::{Op, Symbol};

use super::{Machine, Witness, access};
use crate::Val;
use crate::stop::Eval;

/// The furthest that a match got.
#[derive(Clone, Debug, Default)]
pub struct Miss {
    /// How many of the pattern's steps were left, the one that failed included.
    pub steps_left: usize,
    /// What the step found, if it reads or computes a value.
    pub found: Val,
    /// The pattern's slots at that moment.
    pub slots: Vec<Val>,
    /// If a guard failed, the parts that decided it.
    pub witnesses: Vec<Witness>,
    pub remark: Option<Symbol>,
}

/// The steps that are left, the first of which has this entry in the pattern's chunk.
#[derive(Clone, Copy)]
pub(super) struct Match<'p> {
    pub chunk: &'p Chunk,
    pub steps: &'p [Step],
    pub entry: usize,
}

/// What to do with a complete match. It says whether that ends the search.
pub(super) type Accept<'f, 'a> = &'f mut dyn FnMut(&mut Machine<'a>, &mut [Val]) -> Eval<bool>;

fn entries_of(step: &Step) -> usize {
    if let StepKind::Not(inner) = &step.kind {
        1 + inner.iter().map(entries_of).sum::<usize>()
    } else {
        1
    }
}

#[inline]
fn sink(sink: Sink, value: &Val, frame: &mut [Val]) -> bool {
    match sink {
        Sink::Bind(slot) => {
            frame[slot].put(value.clone());
            true
        }
        Sink::Compare(slot) => frame[slot] == *value,
    }
}

impl<'a> Machine<'a> {
    pub(super) fn search(
        &mut self,
        mut rest: Match,
        frame: &mut [Val],
        accept: Accept<'_, 'a>,
    ) -> Eval<bool> {
        while let [step, steps @ ..] = rest.steps {
            let Match { chunk, entry, .. } = rest;
            rest = Match { chunk, steps, entry: entry + 1 };
            let mut found = Val::None;
            let passes = match &step.kind {
                StepKind::Read { from, access, to } => {
                    found.put(access::read(self.module, &frame[*from], *access));
                    !found.is_none() && sink(*to, &found, frame)
                }
                StepKind::Test { slot, test } => self.passes(&frame[*slot], test),
                StepKind::Compute { to, .. } => {
                    found.put(self.run_entry(chunk, entry, frame)?);
                    sink(*to, &found, frame)
                }
                StepKind::Guard(_) => self.run_entry(chunk, entry, frame)?.get()?,
                StepKind::Not(inner) => {
                    let miss = self.miss.take();
                    let matched =
                        self.search(Match { steps: inner, ..rest }, frame, &mut |_, _| Ok(true));
                    (self.miss, rest.entry) = (miss, entry + entries_of(step));
                    !matched?
                }
                StepKind::Either { from, to } => {
                    self.burn_fuel().map_err(|stop| stop.at(step.span))?;
                    for order in [*from, [from[1], from[0]]] {
                        let values = order.map(|slot| frame[slot].clone());
                        if sink(to[0], &values[0], frame)
                            && sink(to[1], &values[1], frame)
                            && self.search(rest, frame, accept)?
                        {
                            return Ok(true);
                        }
                    }
                    false
                }
                StepKind::Users { from, to } => {
                    for user in self.users_of(&frame[*from]) {
                        self.burn_fuel().map_err(|stop| stop.at(step.span))?;
                        frame[*to].put(user.into());
                        if self.search(rest, frame, accept)? {
                            return Ok(true);
                        }
                    }
                    false
                }
            };
            if !passes {
                self.note_miss(steps.len() + 1, found, &frame[..chunk.result as usize]);
                return Ok(false);
            }
            if !found.owns_memory() {
                std::mem::forget(found);
            }
        }
        accept(self, frame)
    }

    #[inline]
    pub(super) fn note_miss(&mut self, steps_left: usize, found: Val, slots: &[Val]) {
        let Some(miss) = &mut self.miss else { return };
        let (witnesses, remark) = std::mem::take(&mut self.failed_guard);
        // Of several rewrites, the last gives the attempt its outcome.
        if steps_left < miss.steps_left || steps_left == 0 {
            *miss = Miss { steps_left, found, slots: slots.to_vec(), witnesses, remark };
        }
    }

    /// Whether an op has the name or trait that a pattern asks of its root.
    pub fn may_be_root(&self, pattern: PatternId, op: Op) -> bool {
        let pattern = &self.program.patterns[pattern];
        pattern.steps.iter().all(|step| match &step.kind {
            StepKind::Test { slot, test: test @ Test::Is(_) } if *slot == pattern.root => {
                self.passes(&op.into(), test)
            }
            _ => true,
        })
    }

    #[inline]
    fn passes(&self, value: &Val, test: &Test) -> bool {
        match *test {
            Test::Is(ref classes) => access::is(self.module, value, classes),
            Test::Equals(constant) => *value == Val::from(constant),
            Test::Present => !value.is_none(),
            Test::Count { of, count, exact } => {
                access::values(self.module, value, of).is_some_and(|values| {
                    if exact { values.len() == count } else { values.len() >= count }
                })
            }
        }
    }

    /// Newest first, as MLIR lists them.
    fn users_of(&self, value: &Val) -> Vec<Op> {
        match value {
            Val::Value(value) => {
                let mut users: Vec<Op> = self.module.users(*value).collect();
                users.reverse();
                users.dedup();
                users
            }
            Val::List(values) => {
                values.first().map(|first| self.users_of(first)).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }
}
