//! Lowers statements.

use super::assembler::Label;
use super::lower::Lowerer;
use super::{Change, Instruction as I, Operand, Register};
use crate::code::{BinaryOp, Binding, Expr, ExprKind, Slot, Span, Stmt};

impl Lowerer<'_> {
    pub fn block(&mut self, statements: &[Stmt]) {
        statements.iter().for_each(|statement| self.scoped(|lowerer| lowerer.statement(statement)));
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Let(binding, value) => self.bind(binding, value),
            Stmt::Assign { slot, path, adds, value } => self.assign(*slot, path, *adds, value),
            Stmt::Expr(expr) => _ = self.operand(expr),
            Stmt::Return(value) => {
                let (goal, exit) = self.frame.exit;
                self.achieve(goal, value);
                self.out.jump(exit);
            }
            Stmt::Break | Stmt::Continue => {
                let outermost = (self.frame.exit.1, self.frame.exit.1);
                let (end, next) = self.frame.loops.last().copied().unwrap_or(outermost);
                self.out.jump(if let Stmt::Break = statement { end } else { next });
            }
            Stmt::If(arms, otherwise) => {
                let end = self.out.label();
                for (condition, body) in arms {
                    let skip = self.out.label();
                    self.jump_if(condition, false, skip);
                    self.block(body);
                    self.out.jump(end);
                    self.out.place(skip);
                }
                self.block(otherwise);
                self.out.place(end);
            }
            Stmt::For(binding, over, body) => {
                let end = self.out.label();
                self.iterate(binding, over, |lowerer, next| {
                    lowerer.round(body, (end, next), over.span, true)
                });
                self.out.place(end);
            }
            Stmt::While(condition, body) => {
                let [start, next, end] = [(); 3].map(|()| self.out.label());
                self.out.jump(next);
                self.out.place(start);
                self.round(body, (end, next), condition.span, false);
                self.out.place(next);
                self.jump_if(condition, true, start);
                self.out.place(end);
            }
            Stmt::Where(guard) => {
                let holds = self.out.label();
                self.guard(guard, holds);
                self.out.emit(I::Decline, guard.condition.span);
                self.out.place(holds);
            }
            Stmt::At(place, body) => {
                let enter = I::At { place: self.operand(place) };
                self.out.enter(enter, place.span);
                self.block(body);
                self.out.leave();
            }
            Stmt::Fire(op, assigned, body) => {
                let (assigned, undone) =
                    (assigned.iter().map(|&slot| self.register(slot)).collect(), self.out.label());
                let enter = I::Fire { op: self.operand(op), assigned, target: undone.id };
                self.out.enter(enter, op.span);
                self.block(body);
                self.out.leave();
                self.out.place(undone);
            }
            Stmt::Explore { binding, starts, is_depth_first, body } => {
                self.out.enter(I::Explore { is_depth_first: *is_depth_first }, starts.span);
                self.scoped(|lowerer| lowerer.visit(starts));
                let [start, next, end] = [(); 3].map(|()| self.out.label());
                self.out.jump(next);
                self.out.place(start);
                let to = self.receive(binding);
                self.round(body, (end, next), starts.span, false);
                self.out.place(next);
                self.out.plain(I::NextFound { to, target: start.id });
                self.out.place(end);
                self.out.leave();
            }
            Stmt::Visit(items) => self.visit(items),
            Stmt::Minimize { span, questions, body } => self.minimize(*span, questions, body),
            Stmt::Terms(terms) => {
                terms.iter().for_each(|term| self.scoped(|lowerer| lowerer.term(term)))
            }
            Stmt::Erase(op) => {
                let erase = I::Erase { op: self.operand(op) };
                self.out.emit(erase, op.span);
            }
            Stmt::Replace { op: written, slot, with, is_pdll } => {
                let (op, outer) = (self.register(*slot), self.out.temporary());
                self.evaluate(written, op);
                self.out.emit(I::BeginReplace { op, outer }, with.span);
                let replace = I::Replace { op, outer, with: self.operand(with), is_pdll: *is_pdll };
                self.out.emit(replace, with.span);
            }
        }
    }

    fn visit(&mut self, items: &Expr) {
        let visit = I::Visit { items: self.operand(items) };
        self.out.emit(visit, items.span);
    }

    /// A loop's body, with the labels for `break` and `continue`.
    fn round(&mut self, body: &[Stmt], labels: (Label, Label), head: Span, is_counted: bool) {
        self.out.emit(I::Round { is_counted }, head);
        self.frame.loops.push(labels);
        self.block(body);
        self.frame.loops.pop();
    }

    /// A loop over a collection, or over a range, which is never spelt out. `body` gets the label of the next round.
    pub fn iterate(&mut self, binding: &Binding, over: &Expr, body: impl FnOnce(&mut Self, Label)) {
        let [state, position] = [(); 2].map(|()| self.out.temporary());
        let [start, next] = [(); 2].map(|()| self.out.label());
        if let ExprKind::Binary(BinaryOp::Range, from, to) = &over.kind {
            self.evaluate(from, position);
            self.evaluate(to, state);
            self.out.jump(next);
        } else {
            self.evaluate(over, state);
            self.out.emit(I::Iterate { state, target: next.id }, over.span);
        }
        self.out.place(start);
        let to = self.receive(binding);
        body(self, next);
        self.out.place(next);
        self.out.emit(I::Next { state, to, target: start.id }, over.span);
    }

    /// Binds what will have been put in the register that this gives.
    fn receive(&mut self, binding: &Binding) -> Register {
        let to = self.destination(binding);
        self.unpack(binding, to.into());
        to
    }

    fn destination(&mut self, binding: &Binding) -> Register {
        match binding {
            Binding::Slot(slot) => self.register(*slot),
            Binding::Tuple(..) => self.out.temporary(),
        }
    }

    fn unpack(&mut self, binding: &Binding, from: Operand) {
        let Binding::Tuple(parts, span) = binding else { return };
        let to: Box<[_]> = parts.iter().map(|part| self.destination(part)).collect();
        self.out.emit(I::Unpack { from, to: to.clone() }, *span);
        parts.iter().zip(to).for_each(|(part, from)| self.unpack(part, from.into()));
    }

    pub fn bind(&mut self, binding: &Binding, value: &Expr) {
        match (binding, &value.kind) {
            (Binding::Slot(slot), _) => self.evaluate(value, self.register(*slot)),
            // A tuple that is taken apart at once is not built.
            (Binding::Tuple(parts, _), ExprKind::List(values)) if parts.len() == values.len() => {
                parts.iter().zip(values).for_each(|(part, value)| self.bind(part, value));
            }
            _ => self.scoped(|lowerer| {
                let from = lowerer.operand(value);
                lowerer.unpack(binding, from);
            }),
        }
    }

    fn assign(&mut self, slot: Slot, path: &[Expr], adds: bool, value: &Expr) {
        let (change, given) = match &value.kind {
            ExprKind::List(items) if adds && items.len() == 1 => (Change::Append, &items[0]),
            _ => (if adds { Change::Add } else { Change::Set }, value),
        };
        let (slot, (first, count)) =
            (self.register(slot), self.in_a_row(path.iter().chain([given])));
        self.out.emit(
            I::Assign { slot, first, keys: count - 1, change },
            path.last().unwrap_or(value).span,
        );
    }
}
