//! Runs a pattern's steps, going back to the last choice when one fails.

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

/// What to do with a complete match. It says whether that ends the search.
pub(super) type Accept<'f, 'a> = &'f mut dyn FnMut(&mut Machine<'a>) -> Eval<bool>;

impl<'a> Machine<'a> {
    pub(super) fn search(&mut self, steps: &[Step], accept: Accept<'_, 'a>) -> Eval<bool> {
        for (index, step) in steps.iter().enumerate() {
            let rest = &steps[index + 1..];
            let mut found = Val::None;
            let passes = match &step.kind {
                StepKind::Read { from, access, to } => {
                    found = access::read(self.module, self.slot(*from), *access);
                    !found.is_none() && self.sink(*to, &mut found)
                }
                StepKind::Test { slot, test } => self.passes(self.slot(*slot), test),
                StepKind::Compute { value, to } => {
                    found = self.eval(value)?;
                    self.sink(*to, &mut found)
                }
                StepKind::Guard(guard) => self.holds(guard)?,
                StepKind::Not(inner) => {
                    let miss = self.miss.take();
                    let matched = self.search(inner, &mut |_| Ok(true));
                    self.miss = miss;
                    !matched?
                }
                StepKind::Either { from, to } => {
                    self.burn_fuel().map_err(|stop| stop.at(step.span))?;
                    for order in [*from, [from[1], from[0]]] {
                        let mut values = order.map(|slot| self.slot(slot).clone());
                        if self.sink(to[0], &mut values[0])
                            && self.sink(to[1], &mut values[1])
                            && self.search(rest, accept)?
                        {
                            return Ok(true);
                        }
                    }
                    false
                }
                StepKind::Users { from, to } => {
                    for user in self.users_of(self.slot(*from)) {
                        self.burn_fuel().map_err(|stop| stop.at(step.span))?;
                        self.set(*to, user.into());
                        if self.search(rest, accept)? {
                            return Ok(true);
                        }
                    }
                    false
                }
            };
            if !passes {
                self.note_miss(rest.len() + 1, found);
                return Ok(false);
            }
            found.discard();
        }
        accept(self)
    }

    #[inline]
    pub(super) fn note_miss(&mut self, steps_left: usize, found: Val) {
        let Some(miss) = &mut self.miss else { return };
        let (witnesses, remark) = std::mem::take(&mut self.failed_guard);
        // Of several rewrites, the last gives the attempt its outcome.
        if steps_left < miss.steps_left || steps_left == 0 {
            *miss = Miss { steps_left, found, slots: self.stack.clone(), witnesses, remark };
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
    fn sink(&mut self, sink: Sink, value: &mut Val) -> bool {
        match sink {
            Sink::Bind(slot) => {
                self.set(slot, std::mem::take(value));
                true
            }
            Sink::Compare(slot) => self.slot(slot) == value,
        }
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
