//! What the conditions of a rule's code came to, for a checker that steers by coverage.

use rewarp_dsl::code::Expr;
use rustc_hash::FxHashSet;

use super::Machine;
use crate::Val;
use crate::stop::Eval;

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

/// Filled while it is a [`Machine`]'s `recording`.
#[derive(Debug, Default)]
pub struct Recording {
    /// Each condition, and each part of one, with each value that it had.
    pub outcomes: FxHashSet<(ExprId, bool)>,
    /// The first operators on two integers, each by where its left operand ends.
    pub operands: Vec<(u32, i64, i64)>,
    /// How many conditions were tested.
    pub tests: usize,
}

impl Machine<'_> {
    #[cold]
    pub(super) fn test_and_record(&mut self, condition: &Expr) -> Eval<bool> {
        let holds = self.test_further(condition)?;
        if let Some(recording) = &mut self.recording {
            recording.outcomes.insert((ExprId::of(condition), holds));
            recording.tests += 1;
        }
        Ok(holds)
    }
}

impl Recording {
    #[cold]
    pub(super) fn add_operands(&mut self, place: &Expr, left: &Val, right: &Val) {
        if let (&Val::Int(left), &Val::Int(right)) = (left, right)
            && self.operands.len() < MOST_OPERANDS
        {
            self.operands.push((place.span.end, left, right));
        }
    }
}
