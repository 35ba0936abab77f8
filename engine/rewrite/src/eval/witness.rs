//! Why a condition came out as it did: the part that decided it, and the values that it saw.

use rewarp_dsl::code::{BinaryOp, Evaluation, Expr, ExprKind, Fold, FunctionId, Span, Stmt};
use rewarp_ir::Op;

use super::Machine;
use super::stmt::Flow;
use crate::Val;
use crate::stop::Eval;

/// Calls are followed until this many values have been gathered.
const ENOUGH: usize = 10;

/// The value of a part of a condition. It is text, since the IR may be rolled back before it is read.
#[derive(Clone, Debug)]
pub struct Witness {
    pub span: Span,
    pub value: String,
    /// The op that it is, or is defined by.
    pub op: Option<Op>,
}

impl Machine<'_> {
    /// Evaluates a condition again, part by part.
    #[cold]
    pub(super) fn witnesses(&mut self, condition: &Expr) -> Vec<Witness> {
        let (mut found, height) = (Vec::new(), self.stack.len());
        // What an error cuts short is still true.
        _ = self.decide(condition, &mut found);
        self.stack.truncate(height);
        found
    }

    fn decide(&mut self, condition: &Expr, found: &mut Vec<Witness>) -> Eval<()> {
        match &condition.kind {
            ExprKind::Not(inner) | ExprKind::Required(inner, _) => self.decide(inner, found),
            ExprKind::Binary(operator @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let decisive = *operator == BinaryOp::Or;
                if self.test(left)? == decisive {
                    return self.decide(left, found);
                } else if self.test(right)? != decisive {
                    self.decide(left, found)?;
                }
                self.decide(right, found)
            }
            ExprKind::If(test, then, otherwise) => {
                let chosen = if self.test(test)? { then } else { otherwise };
                let is_literal = matches!(chosen.kind, ExprKind::Const(_));
                self.decide(if is_literal { test } else { chosen }, found)
            }
            ExprKind::Let(slot, value, body) => {
                let value = self.eval(value)?;
                self.set(*slot, value);
                self.decide(body, found)
            }
            _ => self.leaf(condition, found),
        }
    }

    fn leaf(&mut self, condition: &Expr, found: &mut Vec<Witness>) -> Eval<()> {
        let holds = self.record(condition, found)? == Val::Bool(true);
        match &condition.kind {
            ExprKind::Binary(_, left, right) => {
                self.record(left, found)?;
                self.record(right, found)?;
            }
            ExprKind::Is(subject, _) => _ = self.record(subject, found)?,
            ExprKind::Builtin(_, arguments) | ExprKind::CallValue(_, arguments) => {
                arguments.iter().try_for_each(|argument| self.record(argument, found).map(drop))?
            }
            ExprKind::Call(function, arguments) => self.enter(*function, arguments, found)?,
            // The loop has stopped with the deciding element still in its slots.
            ExprKind::Comprehension(each)
                if matches!((&each.fold, holds), (Fold::Any, true) | (Fold::All, false)) =>
            {
                self.decide(&each.value, found)?
            }
            _ => {}
        }
        Ok(())
    }

    fn record(&mut self, expr: &Expr, found: &mut Vec<Witness>) -> Eval<Val> {
        let value = self.eval(expr)?;
        let is_literal = matches!(expr.kind, ExprKind::Const(_) | ExprKind::Function(..));
        if !is_literal && found.iter().all(|known| known.span != expr.span) {
            let op = value.nearest_op(self.module);
            found.push(Witness { span: expr.span, value: value.show(self.module), op });
        }
        Ok(value)
    }

    fn enter(&mut self, id: FunctionId, arguments: &[Expr], found: &mut Vec<Witness>) -> Eval<()> {
        let (function, start) = (&self.program.functions[id], self.stack.len());
        let known = found.len();
        for argument in arguments {
            let value = self.record(argument, found)?;
            self.stack.push(value);
        }
        // A recursion adds no new place, and so ends here.
        let is_new = found[..known].iter().all(|seen| !function.extent.contains(seen.span));
        let mut followed = Ok(false);
        if is_new
            && found.len() < ENOUGH
            && !matches!(
                function.evaluation,
                Evaluation::Analysis { .. } | Evaluation::Interface(_)
            )
        {
            self.stack.resize(start + function.slots, Val::None);
            let caller = std::mem::replace(&mut self.base, start);
            followed = self.follow(&function.body, None, found);
            self.base = caller;
        }
        self.stack.truncate(start);
        followed.map(drop)
    }

    /// Runs a body up to its `return`, and says whether it reached one. `reason` led here.
    fn follow(
        &mut self,
        body: &[Stmt],
        reason: Option<&Expr>,
        found: &mut Vec<Witness>,
    ) -> Eval<bool> {
        for statement in body {
            let returns = match statement {
                Stmt::Return(value) => {
                    let is_literal = matches!(value.kind, ExprKind::Const(_));
                    self.decide(reason.filter(|_| is_literal).unwrap_or(value), found)?;
                    true
                }
                Stmt::If(arms, otherwise) => {
                    let mut taken = (arms.last().map(|arm| &arm.0), otherwise);
                    for (condition, body) in arms {
                        if self.test(condition)? {
                            taken = (Some(condition), body);
                            break;
                        }
                    }
                    self.follow(taken.1, taken.0, found)?
                }
                _ => matches!(self.block(std::slice::from_ref(statement))?, Flow::Return(_)),
            };
            if returns {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
