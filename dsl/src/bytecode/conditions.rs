//! Lowers conditions to jumps.

use super::Instruction as I;
use super::assembler::Label;
use super::lower::{Goal, Lowerer};
use crate::code::{BinaryOp, Comprehension, Const, Expr, ExprKind, Fold, Guard};

impl Lowerer<'_> {
    /// Jumps, within the scope, if the condition comes to `when`.
    pub fn jump_if(&mut self, condition: &Expr, when: bool, label: Label) {
        if !self.lowering.is_observed {
            return self.scoped(|lowerer| lowerer.test(condition, when, label));
        }
        let (taken, end) = (self.out.label(), self.out.label());
        self.scoped(|lowerer| lowerer.test(condition, when, taken));
        let condition = std::ptr::from_ref(condition).addr();
        self.out.plain(I::RecordTest { condition, holds: !when });
        self.out.jump(end);
        self.out.place(taken);
        self.out.plain(I::RecordTest { condition, holds: when });
        self.out.jump(label);
        self.out.place(end);
    }

    fn test(&mut self, condition: &Expr, when: bool, label: Label) {
        use BinaryOp::{And, Equal, In, NotEqual, Or, Range};
        let (target, goal) = (label.id, Goal::Jump(when, label));
        let jump = match &condition.kind {
            ExprKind::Const(Const::Bool(value)) if *value == when => I::Jump { target },
            ExprKind::Const(Const::Bool(_)) => return,
            ExprKind::Not(inner) => return self.jump_if(inner, !when, label),
            ExprKind::Binary(operator @ (And | Or), left, right) => {
                let (decisive, end) = (*operator == Or, self.out.label());
                self.jump_if(left, decisive, if decisive == when { label } else { end });
                self.jump_if(right, when, label);
                return self.out.place(end);
            }
            ExprKind::Binary(operator @ (Equal | NotEqual), left, right) => {
                let when = when == (*operator == Equal);
                if let ExprKind::Const(Const::None) = right.kind {
                    I::JumpIfNone { value: self.operand(left), when, target }
                } else {
                    let (left, right) = self.both(left, right);
                    I::JumpIfEqual { left, right, when, target }
                }
            }
            ExprKind::Binary(In, item, collection) => {
                let item = self.operand(item);
                match &collection.kind {
                    ExprKind::Binary(Range, from, to) => I::JumpIfWithin {
                        item,
                        first: self.in_a_row([&**from, to]).0,
                        when,
                        target,
                    },
                    _ => I::JumpIfIn { item, collection: self.operand(collection), when, target },
                }
            }
            ExprKind::Is(subject, classes) => I::JumpIfIs {
                value: self.operand(subject),
                classes: classes.clone().into(),
                when,
                target,
            },
            ExprKind::Comprehension(whole) if matches!(whole.fold, Fold::Any | Fold::All) => {
                return self.quantify(whole, when, label);
            }
            ExprKind::If(..) | ExprKind::Let(..) if !self.lowering.is_observed => {
                return self.chain(condition, goal);
            }
            ExprKind::Call(function, arguments)
                if self.inline(*function, arguments, goal, condition.span) =>
            {
                return;
            }
            _ => I::JumpIf { test: self.operand(condition), when, target },
        };
        self.out.emit(jump, condition.span);
    }

    /// Jumps if an `any` or an `all` comes to `when`.
    pub fn quantify(&mut self, whole: &Comprehension, when: bool, label: Label) {
        let (decisive, end) = (matches!(whole.fold, Fold::Any), self.out.label());
        let decided = if decisive == when { label } else { end };
        self.for_each(&whole.clauses, &mut |lowerer| {
            lowerer.jump_if(&whole.value, decisive, decided)
        });
        if decisive != when {
            self.out.jump(label);
        }
        self.out.place(end);
    }

    /// Jumps if the guard holds, and otherwise makes its remark.
    pub fn guard(&mut self, Guard { condition, remark }: &Guard, holds: Label) {
        self.jump_if(condition, true, holds);
        if let Some(remark) = remark {
            let text = self.scoped(|lowerer| lowerer.operand(remark));
            self.out.emit(I::Remark { text }, remark.span);
        }
        if self.lowering.is_observed {
            let (slots, has_remark) = (self.out.result(), remark.is_some());
            self.out.plain(I::Witness { condition: condition.clone().into(), slots, has_remark });
        }
    }
}
