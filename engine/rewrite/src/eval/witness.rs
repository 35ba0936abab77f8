//! Why a condition came out as it did: the part that decided it, and the values that it saw.

use rewarp_dsl::bytecode::{Fragment, Lowering};
use rewarp_dsl::code::{BinaryOp, Evaluation, Expr, ExprKind, Fold, FunctionId, Span, Stmt};
use rewarp_ir::Op;

use super::Machine;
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

/// Evaluates a condition again, part by part, in a copy of its frame.
struct Inquiry<'m, 'a> {
    machine: &'m mut Machine<'a>,
    slots: Vec<Val>,
    found: Vec<Witness>,
}

impl Machine<'_> {
    /// Notes what a guard that has failed saw and said, if a rule is being probed for that.
    #[cold]
    pub(super) fn witness(&mut self, condition: &Expr, slots: &[Val], has_remark: bool) {
        if self.miss.is_none() || self.recording.is_some() {
            return;
        }
        let remark =
            self.remarks.last().filter(|_| has_remark).and_then(|remark| remark.1.get().ok());
        let mut inquiry = Inquiry { machine: self, slots: slots.to_vec(), found: Vec::new() };
        // What an error cuts short is still true.
        _ = inquiry.decide(condition);
        self.failed_guard = (inquiry.found, remark);
    }
}

impl Inquiry<'_, '_> {
    /// Gives the result, and whether the fragment ran to its last instruction.
    fn run(&mut self, fragment: Fragment) -> Eval<(Val, bool)> {
        let (slots, lowering) =
            (self.slots.len(), Lowering { is_observed: true, ..self.machine.lowering() });
        let chunk = fragment.lower(self.machine.program, slots, lowering);
        self.slots.resize(chunk.registers, Val::None);
        let end = self.machine.execute(&chunk, chunk.entries[0] as usize, &mut self.slots);
        let result = std::mem::take(&mut self.slots[chunk.result as usize]);
        self.slots.truncate(slots);
        Ok((result, end? == chunk.code.len()))
    }

    fn eval(&mut self, expr: &Expr) -> Eval<Val> {
        Ok(self.run(Fragment::Expr(expr))?.0)
    }

    fn test(&mut self, condition: &Expr) -> Eval<bool> {
        self.eval(condition)?.get()
    }

    fn decide(&mut self, condition: &Expr) -> Eval<()> {
        match &condition.kind {
            ExprKind::Not(inner) | ExprKind::Required(inner, _) => self.decide(inner),
            ExprKind::Binary(operator @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let decisive = *operator == BinaryOp::Or;
                if self.test(left)? == decisive {
                    return self.decide(left);
                } else if self.test(right)? != decisive {
                    self.decide(left)?;
                }
                self.decide(right)
            }
            ExprKind::If(test, then, otherwise) => {
                let chosen = if self.test(test)? { then } else { otherwise };
                let is_literal = matches!(chosen.kind, ExprKind::Const(_));
                self.decide(if is_literal { test } else { chosen })
            }
            ExprKind::Let(slot, value, body) => {
                self.slots[*slot] = self.eval(value)?;
                self.decide(body)
            }
            _ => self.leaf(condition),
        }
    }

    fn leaf(&mut self, condition: &Expr) -> Eval<()> {
        let holds = self.record(condition)? == Val::Bool(true);
        match &condition.kind {
            ExprKind::Binary(_, left, right) => {
                self.record(left)?;
                self.record(right)?;
            }
            ExprKind::Is(subject, _) => _ = self.record(subject)?,
            ExprKind::Builtin(_, arguments) | ExprKind::CallValue(_, arguments) => {
                arguments.iter().try_for_each(|argument| self.record(argument).map(drop))?
            }
            ExprKind::Call(function, arguments) => self.enter(*function, arguments)?,
            // The loop has stopped with the deciding element still in its slots.
            ExprKind::Comprehension(each)
                if matches!((&each.fold, holds), (Fold::Any, true) | (Fold::All, false)) =>
            {
                self.decide(&each.value)?
            }
            _ => {}
        }
        Ok(())
    }

    fn record(&mut self, expr: &Expr) -> Eval<Val> {
        let value = self.eval(expr)?;
        let is_literal = matches!(expr.kind, ExprKind::Const(_) | ExprKind::Function(..));
        if !is_literal && self.found.iter().all(|known| known.span != expr.span) {
            let op = value.nearest_op(self.machine.module);
            self.found.push(Witness {
                span: expr.span,
                value: value.show(self.machine.module),
                op,
            });
        }
        Ok(value)
    }

    fn enter(&mut self, id: FunctionId, arguments: &[Expr]) -> Eval<()> {
        let (function, known) = (&self.machine.program.functions[id], self.found.len());
        let mut slots =
            arguments.iter().map(|argument| self.record(argument)).collect::<Eval<Vec<_>>>()?;
        // A recursion adds no new place, and so ends here.
        let is_new = self.found[..known].iter().all(|seen| !function.extent.contains(seen.span));
        let is_opaque =
            matches!(function.evaluation, Evaluation::Analysis { .. } | Evaluation::Interface(_));
        if !is_new || self.found.len() >= ENOUGH || is_opaque {
            return Ok(());
        }
        slots.resize(function.slots, Val::None);
        let caller = std::mem::replace(&mut self.slots, slots);
        let followed = self.follow(&function.body, None);
        self.slots = caller;
        followed.map(drop)
    }

    /// Runs a body up to its `return`, and says whether it reached one. `reason` led here.
    fn follow(&mut self, body: &[Stmt], reason: Option<&Expr>) -> Eval<bool> {
        for statement in body {
            let returns = match statement {
                Stmt::Return(value) => {
                    let is_literal = matches!(value.kind, ExprKind::Const(_));
                    self.decide(reason.filter(|_| is_literal).unwrap_or(value))?;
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
                    self.follow(taken.1, taken.0)?
                }
                _ => self.run(Fragment::Stmt(statement))?.1,
            };
            if returns {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
