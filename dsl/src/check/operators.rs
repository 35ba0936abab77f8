//! Operators, and what a condition tells of the variables in it.

use rewarp_syntax::ast::{self, BinaryOp, ExprKind as Syntax, Span, UnaryOp};

use super::{Checker, Typed};
use crate::code::{Classes, Const, ExprKind};
use crate::ty::Ty;

impl<'a> Checker<'a> {
    pub(super) fn unary(&mut self, operator: UnaryOp, operand: &'a ast::Expr, span: Span) -> Typed {
        if operator == UnaryOp::Not {
            return Typed::new(
                ExprKind::Not(Box::new(self.expect(operand, &Ty::Bool))),
                Ty::Bool,
                span,
            );
        }
        let value = Self::required(self.expr(operand, None));
        match (&value.expr.kind, &value.ty) {
            (&ExprKind::Const(Const::Int(int)), _) if int != i64::MIN => {
                Typed::constant(Const::Int(-int), Ty::Int, span)
            }
            (&ExprKind::Const(Const::Float(float)), _) => {
                Typed::constant(Const::Float(-float), Ty::Float, span)
            }
            (_, Ty::Int | Ty::Float | Ty::Handle("Affine")) => {
                Typed::new(ExprKind::Negate(Box::new(value.expr)), value.ty, span)
            }
            _ => self.unfit(&value, "cannot be negated"),
        }
    }

    pub(super) fn binary(
        &mut self,
        operator: BinaryOp,
        left: &'a ast::Expr,
        right: &'a ast::Expr,
        hint: Option<&Ty>,
        span: Span,
    ) -> Typed {
        use BinaryOp::*;
        let (left, right, ty) = match operator {
            And | Or => {
                let first = self.expect(left, &Ty::Bool);
                (
                    first,
                    self.assuming(left, operator == And, |checker| {
                        checker.expect(right, &Ty::Bool)
                    }),
                    Ty::Bool,
                )
            }
            Range => (self.expect(left, &Ty::Int), self.expect(right, &Ty::Int), Ty::list(Ty::Int)),
            In => {
                let (member, collection) =
                    (self.expr(left, None), Self::required(self.expr(right, None)));
                let wanted = match &collection.ty {
                    Ty::List(element) | Ty::Set(element) => (**element).clone(),
                    Ty::Map(entry) => entry.0.clone(),
                    _ => return self.unfit(&collection, "is neither a list nor a map"),
                };
                (self.convert(member, &wanted.optional()), collection.expr, Ty::Bool)
            }
            OrElse => {
                let first = self.expr(left, hint);
                self.warn_if_never_none(&first);
                self.conditionally(|checker| {
                    let present = Typed::constant(Const::None, first.ty.present().clone(), span);
                    let fallback = checker.expr(right, hint.or(Some(&present.ty)));
                    let ty = Self::common_type([&present, &fallback], hint);
                    (
                        checker.convert(first, &ty.clone().optional()),
                        checker.convert(fallback, &ty),
                        ty,
                    )
                })
            }
            _ => {
                let is_collection = |ty: &&Ty| matches!(ty, Ty::List(_) | Ty::Set(_) | Ty::Map(_));
                let hint = hint.filter(|_| operator == Add).filter(is_collection);
                let first = self.expr(left, hint);
                let second = self.expr(right, hint.or(Some(&first.ty)).filter(is_collection));
                let set = Some(&first.ty).filter(|ty| matches!(ty.present(), Ty::Set(_)));
                let common = Self::common_type([&first, &second], set);
                let is_equality = matches!(operator, Equal | NotEqual);
                let common = if is_equality { common } else { common.present().clone() };
                if !applies(operator, &common) {
                    return self.fail(span, format!("this operator does not apply to `{common}`"));
                }
                let compares =
                    is_equality || matches!(operator, Less | LessEqual | Greater | GreaterEqual);
                (
                    self.convert(first, &common),
                    self.convert(second, &common),
                    if compares { Ty::Bool } else { common },
                )
            }
        };
        for (attr, other) in [(&left, &right), (&right, &left)] {
            if let (ExprKind::Decode(_, codec), Equal | NotEqual | In) = (&attr.kind, operator) {
                self.check_case(codec, other);
            }
        }
        Typed::new(ExprKind::Binary(operator, Box::new(left), Box::new(right)), ty, span)
    }

    pub(super) fn warn_if_never_none(&mut self, value: &Typed) {
        if !matches!(value.ty, Ty::Optional(_) | Ty::Never) {
            let message = format!("a value of type `{}` is never `none`", value.ty);
            self.problems.warning(value.span(), message);
        }
    }

    /// Checks code that only runs if the condition came out as `holds`.
    pub(super) fn assuming<T>(
        &mut self,
        condition: &'a ast::Expr,
        holds: bool,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.conditionally(|checker| {
            checker.assume(condition, holds);
            check(checker)
        })
    }

    /// Narrows the variables that a checked condition tests with `is`, for the rest of the block.
    pub(super) fn assume(&mut self, condition: &'a ast::Expr, holds: bool) {
        match (&condition.kind, holds) {
            (Syntax::Is(subject, names), true) => {
                self.narrow_to(subject, &Classes::as_written(names))
            }
            (Syntax::Unary(UnaryOp::Not, inner), _) => self.assume(inner, !holds),
            (Syntax::Binary(BinaryOp::And, left, right), true)
            | (Syntax::Binary(BinaryOp::Or, left, right), false) => {
                self.assume(left, holds);
                self.assume(right, holds);
            }
            _ => {}
        }
    }

    pub(super) fn narrow_to(&mut self, subject: &ast::Expr, classes: &Classes) {
        let Syntax::Name(name) = &subject.kind else { return };
        let Some(local) = self.find_local(name).filter(|_| classes.traits.is_empty()) else {
            return;
        };
        match local.ty() {
            Some(Ty::Op(_)) => self.narrow(local, classes.op_type()),
            Some(Ty::Value) => self.narrow_definer(local, classes.op_type()),
            Some(Ty::Attr(_)) => self.narrow(local, Ty::Attr(classes.names.as_slice().into())),
            _ => {}
        }
    }
}

pub(super) fn applies(operator: BinaryOp, ty: &Ty) -> bool {
    use BinaryOp::*;
    match ty {
        Ty::Never | Ty::Int | Ty::Float => true,
        Ty::Function(_) => false,
        _ if matches!(operator, Equal | NotEqual) => true,
        Ty::List(_) | Ty::Map(_) | Ty::String if operator == Add => true,
        Ty::Set(_) => matches!(operator, Add | Subtract),
        Ty::Handle("Affine") => matches!(operator, Add | Subtract | Multiply),
        _ => matches!(operator, Less | LessEqual | Greater | GreaterEqual) && ty.is_ordered(),
    }
}
