//! Orders the relations of a pattern, which the author may state in any order, into steps that
//! start from the root. Structure goes first; computations and guards keep their source order.

use super::{Access, Sink, Step, StepKind, Test};
use crate::code::{Expr, ExprKind, Guard, Slot, Span};

pub(crate) struct Relation {
    pub kind: RelationKind,
    pub span: Span,
}

pub(crate) enum RelationKind {
    Read {
        from: Slot,
        access: Access,
        to: Slot,
    },
    Either {
        from: [Slot; 2],
        to: [Slot; 2],
    },
    Test {
        slot: Slot,
        test: Test,
    },
    Compute {
        value: Expr,
        to: Slot,
    },
    Guard(Guard),
    /// Relations whose own variables are the slots from `first_own` on.
    Not {
        relations: Vec<Relation>,
        first_own: Slot,
    },
}

pub(crate) struct Scheduler<'v> {
    /// Whether a slot is a variable of the match, and not local to one expression.
    is_variable: &'v [bool],
    pub bound: Vec<bool>,
    /// Relations that nothing leads to.
    pub stranded: Vec<Relation>,
}

impl<'v> Scheduler<'v> {
    pub fn new(is_variable: &'v [bool], root: Slot) -> Self {
        let mut bound = vec![false; is_variable.len()];
        bound[root] = true;
        Self { is_variable, bound, stranded: Vec::new() }
    }

    pub fn schedule(&mut self, mut pending: Vec<Relation>) -> Vec<Step> {
        let mut steps = Vec::with_capacity(pending.len() + 4);
        loop {
            let first_logic = pending.iter().position(|relation| !relation.is_structural());
            let structure = || {
                pending
                    .iter()
                    .position(|relation| relation.is_structural() && self.is_ready(relation))
            };
            if let Some(index) = structure() {
                steps.push(self.step(pending.remove(index)));
            } else if let Some(step) = self.reach_definer(&pending) {
                steps.push(step);
            } else if let Some(index) = first_logic.filter(|&index| self.is_ready(&pending[index]))
            {
                steps.push(self.step(pending.remove(index)));
            } else if let Some(step) = self.reach_user(&pending) {
                steps.push(step);
            } else if let Some(index) = pending.iter().position(|relation| self.is_ready(relation))
            {
                steps.push(self.step(pending.remove(index)));
            } else {
                self.stranded.extend(pending);
                return steps;
            }
        }
    }

    fn is_ready(&self, relation: &Relation) -> bool {
        let mut ready = true;
        relation.inputs(&mut |slot| ready &= self.bound[slot] || !self.is_variable[slot]);
        ready
    }

    fn sink(&mut self, slot: Slot) -> Sink {
        if std::mem::replace(&mut self.bound[slot], true) {
            Sink::Compare(slot)
        } else {
            Sink::Bind(slot)
        }
    }

    fn step(&mut self, relation: Relation) -> Step {
        let kind = match relation.kind {
            RelationKind::Read { from, access, to } => {
                StepKind::Read { from, access, to: self.sink(to) }
            }
            RelationKind::Either { from, to } => {
                StepKind::Either { from, to: to.map(|slot| self.sink(slot)) }
            }
            RelationKind::Test { slot, test } => StepKind::Test { slot, test },
            RelationKind::Compute { value, to } => StepKind::Compute { value, to: self.sink(to) },
            RelationKind::Guard(guard) => StepKind::Guard(guard),
            RelationKind::Not { relations, .. } => StepKind::Not(self.schedule(relations)),
        };
        Step { kind, span: relation.span }
    }

    /// Finds an op from a result of it that is known.
    fn reach_definer(&mut self, pending: &[Relation]) -> Option<Step> {
        pending.iter().find_map(|relation| match relation.kind {
            RelationKind::Read { from: op, access: Access::Result(_), to: value }
                if self.bound[value] =>
            {
                let kind =
                    StepKind::Read { from: value, access: Access::Definer, to: self.sink(op) };
                Some(Step { kind, span: relation.span })
            }
            _ => None,
        })
    }

    /// Finds an op among the users of an operand that is known, or that is a known op's result.
    fn reach_user(&mut self, pending: &[Relation]) -> Option<Step> {
        let known_through_either = |operand: Slot| {
            pending.iter().find_map(|relation| match relation.kind {
                RelationKind::Either { from, to } if from.contains(&operand) => {
                    to.into_iter().find(|&to| self.bound[to])
                }
                _ => None,
            })
        };
        let (value, op, span) = pending.iter().find_map(|relation| match relation.kind {
            RelationKind::Read { from: op, access: Access::Operand(_), to } => {
                let value = if self.bound[to] { to } else { known_through_either(to)? };
                Some((value, op, relation.span))
            }
            _ => None,
        })?;
        self.bound[op] = true;
        Some(Step { kind: StepKind::Users { from: value, to: op }, span })
    }
}

impl Relation {
    fn is_structural(&self) -> bool {
        matches!(
            self.kind,
            RelationKind::Read { .. } | RelationKind::Either { .. } | RelationKind::Test { .. }
        )
    }

    /// Visits the slots that have to be bound first.
    pub fn inputs(&self, visit: &mut dyn FnMut(Slot)) {
        let mut slots_of = |expr: &Expr| {
            expr.walk(&mut |part| {
                if let ExprKind::Slot(slot) = part.kind {
                    visit(slot);
                }
            })
        };
        match &self.kind {
            RelationKind::Compute { value, .. } => slots_of(value),
            RelationKind::Guard(guard) => {
                guard.remark.iter().chain([&guard.condition]).for_each(slots_of)
            }
            RelationKind::Read { from: slot, .. } | RelationKind::Test { slot, .. } => visit(*slot),
            RelationKind::Either { from, .. } => from.iter().copied().for_each(visit),
            RelationKind::Not { relations, first_own } => {
                let mut outer = |slot| {
                    if slot < *first_own {
                        visit(slot);
                    }
                };
                for relation in relations {
                    relation.inputs(&mut outer);
                    relation.outputs(&mut outer);
                }
            }
        }
    }

    /// Visits the slots that it binds or compares.
    pub fn outputs(&self, visit: &mut dyn FnMut(Slot)) {
        match self.kind {
            RelationKind::Read { to, .. } | RelationKind::Compute { to, .. } => visit(to),
            RelationKind::Either { to, .. } => to.into_iter().for_each(visit),
            _ => {}
        }
    }
}
