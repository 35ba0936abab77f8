//! Lowers expressions for their values.

use super::assembler::Label;
use super::lower::{Goal, Lowerer};
use super::{Entry, Instruction as I, IrList, NewAttr, NewOp, Operand, Register};
use crate::BuiltinKind;
use crate::code::{
    AttrEntry, BinaryOp, BuildOp, Comprehension, Const, Expr, ExprKind, Fold, Generator, Results,
    Span,
};

impl Lowerer<'_> {
    /// Where the value lies. A temporary that this takes lasts until the caller's scope ends.
    pub fn operand(&mut self, expr: &Expr) -> Operand {
        match &expr.kind {
            ExprKind::Slot(slot) if !self.volatile.contains(slot) => self.slot(*slot),
            ExprKind::Element(tuple, index) => {
                let mut tuple = self.operand(tuple);
                if tuple.path >> 24 != 0 {
                    let to = self.out.temporary();
                    self.out.plain(I::Copy { to, from: std::mem::replace(&mut tuple, to.into()) });
                }
                if let Ok(step) = u8::try_from(index + 1) {
                    let shift = 8 * (4 - tuple.path.leading_zeros() / 8);
                    return Operand { path: tuple.path | u32::from(step) << shift, ..tuple };
                }
                let to = self.out.temporary();
                self.out.plain(I::Const { to, value: Const::Int(*index as i64) });
                self.out.emit(I::Index { to, of: tuple, at: to.into() }, expr.span);
                to.into()
            }
            ExprKind::Required(inner, _) => {
                let (value, was_read) =
                    (self.operand(inner), matches!(inner.kind, ExprKind::Read(..)));
                self.out.emit(I::Require { value, was_read }, expr.span);
                value
            }
            ExprKind::Cast(inner, classes) => {
                let value = self.operand(inner);
                self.out.emit(I::Cast { value, classes: classes.clone().into() }, expr.span);
                value
            }
            _ => self.in_temporary(expr).into(),
        }
    }

    pub fn in_temporary(&mut self, expr: &Expr) -> Register {
        let to = self.out.temporary();
        self.evaluate(expr, to);
        to
    }

    pub fn operands(&mut self, exprs: &[Expr]) -> Box<[Operand]> {
        exprs.iter().map(|expr| self.operand(expr)).collect()
    }

    /// Evaluates into consecutive registers, and gives the first and their number.
    pub fn in_a_row<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> (Register, u32) {
        let first = self.out.top;
        exprs.into_iter().for_each(|expr| _ = self.in_temporary(expr));
        (first, self.out.top - first)
    }

    /// The expression must not read `to`, which may be written before its end.
    pub fn evaluate(&mut self, expr: &Expr, to: Register) {
        self.scoped(|lowerer| {
            if let Some(last) = lowerer.all_but_last(expr, to) {
                lowerer.out.emit(last, expr.span);
            }
        });
    }

    /// Gives the instruction that finishes the expression, if it takes one.
    fn all_but_last(&mut self, expr: &Expr, to: Register) -> Option<I> {
        use ExprKind::*;
        Some(match &expr.kind {
            Const(value) => I::Const { to, value: *value },
            Slot(slot) => I::Copy { to, from: self.slot(*slot) },
            Required(inner, _) if !matches!(inner.kind, Slot(_) | Element(..)) => {
                self.evaluate(inner, to);
                I::Require { value: to.into(), was_read: matches!(inner.kind, Read(..)) }
            }
            Element(..) | Required(..) | Cast(..) => I::Copy { to, from: self.operand(expr) },
            Option(index) => I::Option { to, index: *index as u32 },
            Function(function, captured) => {
                I::Closure { to, function: *function as u32, captured: self.operands(captured) }
            }
            Call(function, arguments) => {
                if self.inline(*function, arguments, Goal::Register(to), expr.span) {
                    return None;
                }
                let (first, count) = self.in_a_row(arguments);
                I::Call { to, function: *function as u32, first, count }
            }
            CallValue(function, arguments) => {
                let (function, (first, count)) = (self.operand(function), self.in_a_row(arguments));
                I::CallValue { to, function, first, count }
            }
            Builtin(index, arguments) => self.builtin(*index, arguments, to),
            List(items) => I::List { to, items: self.operands(items) },
            Map(entries) => {
                self.out.plain(I::EmptyMap { to });
                entries.iter().for_each(|(key, value)| self.insert(to, key, value));
                return None;
            }
            Comprehension(whole) => {
                self.comprehension(whole, to, expr.span);
                return None;
            }
            Index(of, at) => match self.ir_list(of) {
                Some((list, of)) => {
                    I::Item { to, list, of: self.operand(of), at: self.operand(at) }
                }
                None => I::Index { to, of: self.operand(of), at: self.operand(at) },
            },
            Slice(of, from, until) => {
                let of = self.operand(of);
                let ends = [from, until].map(|end| end.as_ref().map(|end| self.operand(end)));
                I::Slice { to, of, ends: ends.into() }
            }
            Negate(of) => I::Negate { to, of: self.operand(of) },
            Binary(BinaryOp::OrElse, left, right) => {
                let end = self.out.label();
                self.evaluate(left, to);
                self.out.plain(I::JumpIfNone { value: to.into(), when: false, target: end.id });
                self.evaluate(right, to);
                self.out.place(end);
                return None;
            }
            Binary(BinaryOp::In, _, range) if matches!(range.kind, Binary(BinaryOp::Range, ..)) => {
                return self.truth(to, |lowerer, label| lowerer.jump_if(expr, true, label));
            }
            Not(_) | Is(..) | Binary(BinaryOp::And | BinaryOp::Or, ..) => {
                return self.truth(to, |lowerer, label| lowerer.jump_if(expr, true, label));
            }
            Binary(operator, left, right) => {
                let (top, (left, right)) = (self.out.top, self.both(left, right));
                let is_spent = left.register >= top && left.path == 0;
                I::Binary { to, operator: *operator, left, right, is_spent }
            }
            If(..) | Let(..) => {
                self.chain(expr, Goal::Register(to));
                return None;
            }
            ToFloat(of) => I::ToFloat { to, of: self.operand(of) },
            Collect(of) => I::Collect { to, of: self.operand(of) },
            Read(of, access) => I::Read { to, of: self.operand(of), access: (*access).into() },
            Decode(of, codec) => {
                I::Decode { to, of: self.operand(of), codec: codec.clone().into() }
            }
            BuildAttr(spec, entries) => {
                I::BuildAttr { to, attr: NewAttr { spec, entries: self.entries(entries) }.into() }
            }
            BuildOp(op) => {
                self.build_op(op, to, expr.span);
                return None;
            }
        })
    }

    /// The operands of a binary operator.
    pub fn both(&mut self, left: &Expr, right: &Expr) -> (Operand, Operand) {
        let (place, left, right) = (left.span.end, self.operand(left), self.operand(right));
        if self.lowering.is_observed {
            self.out.plain(I::RecordOperands { left, right, place });
        }
        (left, right)
    }

    /// Gives whether `test` jumps.
    fn truth(&mut self, to: Register, test: impl FnOnce(&mut Self, Label)) -> Option<I> {
        let end = self.out.label();
        self.out.plain(I::Const { to, value: Const::Bool(true) });
        test(self, end);
        self.out.plain(I::Const { to, value: Const::Bool(false) });
        self.out.place(end);
        None
    }

    /// Follows a chain of `if`s and `let`s, such as a `match` becomes.
    pub fn chain(&mut self, mut expr: &Expr, goal: Goal) {
        let end = self.out.label();
        loop {
            expr = match &expr.kind {
                ExprKind::If(condition, then, otherwise) => {
                    let skip = self.out.label();
                    self.jump_if(condition, false, skip);
                    self.achieve(goal, then);
                    self.out.jump(end);
                    self.out.place(skip);
                    otherwise
                }
                ExprKind::Let(slot, value, body) => {
                    self.evaluate(value, self.register(*slot));
                    body
                }
                _ => break self.achieve(goal, expr),
            };
        }
        self.out.place(end);
    }

    /// Which list of the IR this is, and whose.
    pub fn ir_list<'e>(&self, expr: &'e Expr) -> Option<(IrList, &'e Expr)> {
        let ExprKind::Builtin(index, arguments) = &expr.kind else { return None };
        let builtin = self.lowering.builtins[*index];
        let list = match (builtin.kind, builtin.name()) {
            (BuiltinKind::Field, "operands") => IrList::Operands,
            (BuiltinKind::Field, "results") => IrList::Results,
            (BuiltinKind::Field, "arguments") => IrList::Arguments,
            _ => return None,
        };
        Some((list, arguments.first()?))
    }

    fn builtin(&mut self, index: usize, arguments: &[Expr], to: Register) -> I {
        if let [only] = arguments
            && let Some((list, of)) = self.ir_list(only)
            && self.lowering.builtins[index].name() == "len"
        {
            return I::Count { to, list, of: self.operand(of) };
        }
        let (index, arguments) = (index as u16, self.operands(arguments));
        match *arguments {
            [argument] => I::Builtin1 { to, index, argument },
            [first, second] => I::Builtin2 { to, index, arguments: [first, second] },
            _ => I::Builtin { to, index, arguments },
        }
    }

    fn insert(&mut self, map: Register, key: &Expr, value: &Expr) {
        self.scoped(|lowerer| {
            let (key, value) = (lowerer.operand(key), lowerer.operand(value));
            lowerer.out.plain(I::Insert { map, key, value });
        });
    }

    fn comprehension(&mut self, whole: &Comprehension, to: Register, span: Span) {
        let Comprehension { fold, value, clauses } = whole;
        match fold {
            Fold::List => {
                self.out.plain(I::List { to, items: Box::default() });
                self.for_each(clauses, &mut |lowerer| {
                    let item = lowerer.operand(value);
                    lowerer.out.emit(I::Push { list: to, item }, span);
                });
            }
            Fold::Map { key } => {
                self.out.plain(I::EmptyMap { to });
                self.for_each(clauses, &mut |lowerer| lowerer.insert(to, key, value));
            }
            Fold::Any | Fold::All => {
                _ = self.truth(to, |lowerer, label| lowerer.quantify(whole, true, label))
            }
            Fold::First => {
                let end = self.out.label();
                self.for_each(clauses, &mut |lowerer| {
                    lowerer.evaluate(value, to);
                    lowerer.out.plain(I::JumpIfNone {
                        value: to.into(),
                        when: false,
                        target: end.id,
                    });
                });
                self.out.plain(I::Const { to, value: Const::None });
                self.out.place(end);
            }
        }
    }

    /// Puts `body` where all the clauses have passed.
    pub fn for_each(&mut self, clauses: &[Generator], body: &mut dyn FnMut(&mut Self)) {
        self.scoped(|lowerer| match clauses {
            [] => body(lowerer),
            [Generator::If(condition), rest @ ..] => {
                let skip = lowerer.out.label();
                lowerer.jump_if(condition, false, skip);
                lowerer.for_each(rest, body);
                lowerer.out.place(skip);
            }
            [Generator::Let(binding, value), rest @ ..] => {
                lowerer.bind(binding, value);
                lowerer.for_each(rest, body);
            }
            [Generator::For(binding, over), rest @ ..] => {
                lowerer.iterate(binding, over, |lowerer, _| lowerer.for_each(rest, body));
            }
        });
    }

    fn entries(&mut self, entries: &[AttrEntry]) -> Vec<Entry> {
        let lower = |entry: &AttrEntry| {
            let (name, value) = match entry {
                AttrEntry::Named(name, value) => (Some(*name), value),
                AttrEntry::Spread(value) => (None, value),
            };
            Entry { name, value: self.operand(value), span: value.span }
        };
        entries.iter().map(lower).collect()
    }

    fn build_op(&mut self, written: &BuildOp, to: Register, span: Span) {
        let operands =
            written.operands.iter().map(|expr| (self.operand(expr), expr.span)).collect();
        let (types, like) = match &written.results {
            Results::Given(types) => (self.operands(types).into(), None),
            Results::Inherited(slot) => (Vec::new(), Some(self.slot(*slot))),
            Results::Inferred(slot) => (Vec::new(), slot.map(|slot| self.slot(slot))),
        };
        let (name, attrs, regions) =
            (written.name, self.entries(&written.attrs), written.regions.len());
        let is_inferred = matches!(written.results, Results::Inferred(_));
        let op = NewOp { name, operands, types, like, is_inferred, attrs, regions }.into();
        self.out.emit(I::BuildOp { to, op }, span);
        let block = self.out.temporary();
        for (region, written) in (0..).zip(&written.regions) {
            self.out.emit(I::AddBlock { to: block, op: to, region }, span);
            for (slot, types) in &written.arguments {
                let types = self.operand(types);
                self.out.emit(I::AddArguments { to: self.register(*slot), block, types }, span);
            }
            // No jump leads out of a region.
            let (end, unused) = (self.out.label(), self.out.temporary());
            let exit = std::mem::replace(&mut self.frame.exit, (Goal::Register(unused), end));
            self.frame.loops.push((end, end));
            self.out.enter(I::At { place: block.into() }, span);
            self.block(&written.body);
            self.out.leave();
            self.frame.loops.pop();
            self.frame.exit = exit;
            self.out.place(end);
            self.out.emit(I::Terminate { block }, span);
        }
    }
}
