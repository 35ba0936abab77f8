//! What the conditions of a rule's code came to, for a checker that steers by coverage.

use rewarp_dsl::code::Expr;
use rustc_hash::FxHashSet;

use crate::Val;

/// How many operators' operands are kept.
const MOST_OPERANDS: usize = 1 << 10;

/// Names an expression of a program, for as long as that lives. Spans would not tell a `match`'s arms apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExprId(usize);

impl ExprId {
    pub fn of(expr: &Expr) -> Self {
        Self(std::ptr::from_ref(expr).addr())
    }
}

/// Filled while it is a [`Machine`](super::Machine)'s `recording`.
#[derive(Debug, Default)]
pub struct Recording {
    /// Each condition, and each part of one, with each value that it had.
    pub outcomes: FxHashSet<(ExprId, bool)>,
    /// The first operators on two integers, each by where its left operand ends.
    pub operands: Vec<(u32, i64, i64)>,
    /// How many conditions were tested.
    pub tests: usize,
}

impl Recording {
    /// `condition` is the address of the expression.
    pub(super) fn add_test(&mut self, condition: usize, holds: bool) {
        self.outcomes.insert((ExprId(condition), holds));
        self.tests += 1;
    }

    pub(super) fn add_operands(&mut self, place: u32, left: &Val, right: &Val) {
        if let (&Val::Int(left), &Val::Int(right)) = (left, right)
            && self.operands.len() < MOST_OPERANDS
        {
            self.operands.push((place, left, right));
        }
    }
}
