//! Where PDLL is looser with types than the rest of the language, or reads an op another way.

use rewarp_ir::{Arity, ValueSpec};

use super::{Checker, Typed};
use crate::code::{BinaryOp, Expr, ExprKind, Stmt};
use crate::matcher::schedule::RelationKind;
use crate::matcher::{Access, Select};
use crate::ty::Ty;

impl Checker<'_> {
    pub(super) fn is_pdll(&self) -> bool {
        self.files[self.cx.file].is_pdll()
    }

    /// Whether PDLL takes an op at this position of `count` operands for its first result, not for all.
    pub(super) fn takes_first_result(
        &self,
        groups: Option<&[ValueSpec]>,
        position: usize,
        count: usize,
    ) -> bool {
        let group = groups
            .filter(|groups| count > 1 && groups.len() == count)
            .map(|groups| &groups[position]);
        self.is_pdll() && group.is_some_and(|group| group.arity != Arity::Variadic)
    }

    /// PDLL lets a value or a type stand for a range of them, and the reverse.
    pub(super) fn differs_by_range(&self, given: &Ty, wanted: &Ty) -> bool {
        let is_range_of = |range: &Ty, one: &Ty| range_element(range) == Some(one);
        self.is_pdll() && (is_range_of(given, wanted) || is_range_of(wanted, given))
    }

    /// PDL never looks for a result that nothing uses, so the op need not have it.
    pub(super) fn forget_unused_results(&mut self, rewrite: &[Stmt]) {
        let mut mentions = vec![0; self.cx.frames[0].is_variable.len()];
        Stmt::walk(rewrite, &mut |_| {}, &mut |expr| {
            if let ExprKind::Slot(slot) = expr.kind {
                mentions[slot] += 1;
            }
        });
        for relation in &self.cx.relations {
            relation.inputs(&mut |slot| mentions[slot] += 1);
            relation.outputs(&mut |slot| mentions[slot] += 1);
        }
        self.cx.relations.retain(|relation| {
            !matches!(relation.kind, RelationKind::Read { access: Access::Result(Select::At(_)), to, .. } if mentions[to] == 1)
        });
    }

    /// A tuple of values and ranges as one range, and likewise for types.
    pub(super) fn as_range(&mut self, value: &Typed, wanted: &Ty) -> Option<Expr> {
        let (element, span) = (range_element(wanted)?, value.span());
        let expr = |kind| Expr { kind, span };
        let Ty::Tuple(parts) = &value.ty else {
            return self
                .differs_by_range(&value.ty, wanted)
                .then(|| expr(ExprKind::List(vec![value.expr.clone()])));
        };
        if !parts.iter().all(|(_, part)| part == element || Self::converts(part, wanted)) {
            return None;
        }
        Some(self.conditionally(|checker| {
            let slot = checker.new_slot();
            let mut joined = expr(ExprKind::List(Vec::new()));
            for (index, (_, ty)) in parts.iter().enumerate() {
                let part = Self::element(
                    Typed::new(ExprKind::Slot(slot), value.ty.clone(), span),
                    index,
                    ty.clone(),
                );
                let range = if ty == element {
                    expr(ExprKind::List(vec![part.expr]))
                } else {
                    checker.convert(part, wanted)
                };
                joined = expr(ExprKind::Binary(BinaryOp::Add, Box::new(joined), Box::new(range)));
            }
            expr(ExprKind::Let(slot, Box::new(value.expr.clone()), Box::new(joined)))
        }))
    }
}

fn range_element(range: &Ty) -> Option<&Ty> {
    match range {
        Ty::List(element) if matches!(**element, Ty::Value | Ty::Type) => Some(element),
        _ => None,
    }
}
