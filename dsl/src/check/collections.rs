//! Ranges that are never spelt out, sets as tests, and updates of records.

use rewarp_syntax::ast::{self, Argument, ExprKind as Syntax, Span};

use super::fields::tuple_part;
use super::{Checker, Typed};
use crate::code::{BinaryOp, Expr, ExprKind};
use crate::ty::Ty;

/// A range that is held as its two ends.
pub(super) const RANGE: Ty = Ty::Handle("IntRange");

impl<'a> Checker<'a> {
    /// The value of a `let`, which keeps a range as its ends.
    pub(super) fn named_value(&mut self, value: &'a ast::Expr) -> Typed {
        let may_be_range = matches!(value.kind, Syntax::Binary(BinaryOp::Range, ..));
        self.expr(value, may_be_range.then_some(&RANGE))
    }

    /// Where no `IntRange` is wanted, one becomes `from..to` again, which `in` and `for` take without making a list.
    pub(super) fn range_as_wanted(&mut self, value: Typed, hint: Option<&Ty>) -> Typed {
        let span = value.span();
        let expr = |kind| Box::new(Expr { kind, span });
        match (value.expr.kind, hint.map(Ty::present) == Some(&RANGE)) {
            (ExprKind::Binary(BinaryOp::Range, from, to), true) => {
                Typed::new(ExprKind::List(vec![*from, *to]), RANGE, span)
            }
            (ends, false) if value.ty == RANGE => {
                let slot = self.conditionally(Self::new_slot);
                let end = |index| expr(ExprKind::Element(expr(ExprKind::Slot(slot)), index));
                let from = expr(ExprKind::Let(slot, expr(ends), end(0)));
                Typed::new(ExprKind::Binary(BinaryOp::Range, from, end(1)), Ty::list(Ty::Int), span)
            }
            (kind, _) => Typed::new(kind, value.ty, span),
        }
    }

    /// `set(x)`, for a variable that holds a set, is `x in set`.
    pub(super) fn membership(
        &mut self,
        set: &'a ast::Expr,
        arguments: &'a [Argument],
        span: Span,
    ) -> Typed {
        match arguments {
            [Argument { name: None, value }] => self.binary(BinaryOp::In, value, set, None, span),
            _ => self.fail(span, "this takes one argument: the key to ask about"),
        }
    }

    pub(super) fn update(
        &mut self,
        record: &'a ast::Expr,
        changes: &'a [Argument],
        span: Span,
    ) -> Typed {
        let record = Self::required(self.expr(record, None));
        let Ty::Tuple(types) = record.ty.clone() else {
            return self.unfit(&record, "is not a tuple");
        };
        let slot = self.conditionally(Self::new_slot);
        let mut parts = vec![None; types.len()];
        for change in changes {
            let Some(name) = &change.name else {
                return self
                    .fail(change.value.span, "name the part that this replaces: `name = ...`");
            };
            let Some((index, ty)) = tuple_part(&record.ty, &name.text) else {
                let known = Vec::from_iter(types.iter().filter_map(|(label, _)| *label));
                self.error(name.span, format!("`{}` has no field `{}`", record.ty, name.text))
                    .suggest(&name.text, &known);
                return Typed::error(span);
            };
            if parts[index].replace(self.expect(&change.value, &ty)).is_some() {
                self.error(name.span, format!("`{}` is given twice", name.text));
            }
        }
        let expr = |kind| Expr { kind, span };
        let kept = |index| expr(ExprKind::Element(expr(ExprKind::Slot(slot)).into(), index));
        let parts =
            parts.into_iter().enumerate().map(|(index, part)| part.unwrap_or_else(|| kept(index)));
        let updated = expr(ExprKind::List(parts.collect()));
        Typed::new(ExprKind::Let(slot, record.expr.into(), updated.into()), record.ty, span)
    }
}
