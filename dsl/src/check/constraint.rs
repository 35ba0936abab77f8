//! Constraints, which are inlined into the match that calls them, and constraints on variables.

use rewarp_syntax::ast::{self, Argument, Name, Span, StmtKind, TypeExpr, TypeKind};

use super::call::count_of_arguments;
use super::scope::{LocalKind, Mode, Scope};
use super::{Checker, Typed};
use crate::code::{Classes, ExprKind};
use crate::matcher::schedule::RelationKind;
use crate::matcher::{Access, Test};
use crate::program::Referent;
use crate::ty::Ty;

/// The most Constraints that one item may inline, which nested calls could make exponential.
const MAX_INLINED: usize = 2000;

impl<'a> Checker<'a> {
    /// The Constraint of this name, with the scope that its body sees.
    pub(super) fn find_constraint(
        &mut self,
        name: &str,
        span: Span,
    ) -> Option<(&'a ast::Function, Scope<'a>)> {
        let (constraint, scope) = match self.find_local(name) {
            Some(local) => {
                let LocalKind::Constraint(constraint) = local.kind else { return None };
                local.used.set(true);
                (constraint, local.outer.clone())
            }
            None => (self.as_constraint(self.find_item(name, self.cx.file)?)?, None),
        };
        self.refer(span, &Ty::Never, Referent::Defined(constraint.name.as_ref()?.span));
        Some((constraint, scope))
    }

    /// Finds the errors in a Constraint that may never be called.
    pub(super) fn check_constraint_alone(&mut self, constraint: &'a ast::Function) {
        self.cx.mode = Mode::Match;
        let unknown = |param: &ast::Param| {
            Typed::new(ExprKind::Slot(self.new_slot()), Ty::Never, param.name.span)
        };
        let arguments = constraint.params.iter().map(unknown).collect();
        self.inline(constraint, None, arguments, constraint.span);
    }

    pub(super) fn call_constraint(
        &mut self,
        constraint: &'a ast::Function,
        scope: Scope<'a>,
        arguments: &'a [Argument],
        span: Span,
    ) -> Typed {
        if self.cx.mode != Mode::Match {
            let problem = self.error(
                span,
                "a Constraint can only be called in a match, and not under a condition",
            );
            problem.note("a test that works anywhere is an `fn` that returns a Bool");
            return Typed::error(span);
        } else if arguments.len() != constraint.params.len() {
            self.check_for_errors(arguments);
            let wanted = count_of_arguments(constraint.params.len());
            return self.fail(
                span,
                format!("this Constraint takes {wanted}, and is given {}", arguments.len()),
            );
        }
        let mut values = Vec::new();
        for (argument, param) in arguments.iter().zip(&constraint.params) {
            if let Some(name) = argument.name.as_ref().filter(|name| name.text != param.name.text) {
                self.error(
                    name.span,
                    format!("the parameter in this place is `{}`", param.name.text),
                );
            }
            let hint = param.ty.as_ref().and_then(|ty| {
                self.inside_constraint(constraint, span, |checker| checker.plain_type(ty))
            });
            values.push(self.expr(&argument.value, hint.as_ref()));
        }
        self.inline(constraint, scope, values, span)
    }

    /// Checks a part of a Constraint that is used at `span`, unless that would never end.
    pub(super) fn inside_constraint<T>(
        &mut self,
        constraint: &ast::Function,
        span: Span,
        check: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        self.cx.inlined += 1;
        if self.cx.inlining.contains(&constraint.span) {
            self.error(span, "a Constraint cannot use itself")
                .note("an `fn` can: test with `where`");
            return None;
        } else if self.cx.inlined > MAX_INLINED {
            let outermost = self.cx.inlining.first().copied().unwrap_or(span);
            self.error(outermost, format!("this uses Constraints more than {MAX_INLINED} times"));
            return None;
        }
        self.cx.inlining.push(constraint.span);
        let file = std::mem::replace(&mut self.cx.file, constraint.span.file as usize);
        let result = super::with_stack(|| check(self));
        self.cx.file = file;
        self.cx.inlining.pop();
        Some(result)
    }

    fn inline(
        &mut self,
        constraint: &'a ast::Function,
        scope: Scope<'a>,
        arguments: Vec<Typed>,
        span: Span,
    ) -> Typed {
        let caller = std::mem::replace(&mut self.cx.scope, scope);
        let result = self.inside_constraint(constraint, span, |checker| {
            checker.in_block(|checker| checker.inlined_body(constraint, arguments, span))
        });
        self.cx.scope = caller;
        result.map_or(Typed::error(span), |result| result.at(span))
    }

    fn inlined_body(
        &mut self,
        constraint: &'a ast::Function,
        arguments: Vec<Typed>,
        span: Span,
    ) -> Typed {
        for (param, argument) in constraint.params.iter().zip(arguments) {
            let value = match &param.ty {
                Some(ty) => {
                    let wanted = self.plain_type(ty);
                    self.constrained(argument, ty, wanted)
                }
                None => self.untyped(param),
            };
            self.declare(&param.name, LocalKind::Variable { value, mutable: false }).used.set(true);
        }
        let wanted = constraint.result.as_ref().map(|ty| (ty, self.plain_type(ty)));
        let Some(body) = self.native_or(constraint) else { return Typed::error(span) };
        let (last, before) =
            body.split_last().map_or((None, body), |(last, before)| (Some(last), before));
        before.iter().for_each(|statement| self.match_statement(statement));
        match (last.map(|last| &last.kind), wanted) {
            (Some(StmtKind::Return(Some(value))), Some((ty, wanted))) => {
                let value = self.expr(value, Some(&wanted));
                self.constrained(value, ty, wanted)
            }
            (Some(StmtKind::Return(Some(value))), None) => self.expr(value, None),
            (_, wanted) => {
                last.into_iter().for_each(|statement| self.match_statement(statement));
                match wanted.filter(|(_, wanted)| !wanted.fits(&Ty::unit())) {
                    Some((ty, wanted)) => self.fail(
                        ty.span,
                        format!("this Constraint has to end by returning its `{wanted}`"),
                    ),
                    None => Typed::unit(span),
                }
            }
        }
    }

    /// `name: constraints`, with no value yet.
    pub(super) fn declare_variable(&mut self, name: &'a Name, constraints: &'a TypeExpr) -> Typed {
        if self.cx.mode != Mode::Match {
            return self
                .fail(name.span, "a variable without a value can only be declared in a match");
        }
        let (slot, ty) = (self.new_slot(), self.plain_type(constraints));
        let value = Typed::new(ExprKind::Slot(slot), ty, name.span);
        self.constrain(&value, constraints);
        let local =
            self.declare(name, LocalKind::Variable { value: value.clone(), mutable: false });
        self.cx.declared.push((local, slot));
        value
    }

    /// The value as a `wanted`, the plain type of `constraints`. The match fails if it is `none`.
    pub(super) fn constrained(
        &mut self,
        mut value: Typed,
        constraints: &'a TypeExpr,
        wanted: Ty,
    ) -> Typed {
        if let (Ty::Optional(present), false) =
            (value.ty.clone(), matches!(wanted, Ty::Optional(_)))
        {
            let span = value.span();
            let slot = self.variable(value);
            self.relate(RelationKind::Test { slot, test: Test::Present }, span);
            value = Typed::new(ExprKind::Slot(slot), (*present).clone(), span);
        }
        let keeps_type = (wanted == Ty::op() && matches!(value.ty, Ty::Op(_)))
            || self.differs_by_range(&value.ty, &wanted);
        let ty = if keeps_type { value.ty.clone() } else { wanted };
        if value.ty.fits(&ty) {
            // Another op than the one named fails the match, below, and is no error.
            value.ty = ty.clone();
        }
        let converted = Typed { expr: self.convert(value, &ty), ty };
        let value = self.settle(converted);
        self.constrain(&value, constraints);
        value
    }

    /// States what the constraints demand beyond a type.
    fn constrain(&mut self, value: &Typed, constraints: &'a TypeExpr) {
        let span = constraints.span;
        match &constraints.kind {
            TypeKind::Typed(kind, ty) => {
                let wanted = if *kind == "ValueRange" { Ty::list(Ty::Type) } else { Ty::Type };
                let ty = Typed { expr: self.expect(ty, &wanted), ty: wanted };
                let slot = self.variable(value.clone());
                self.relate_part(slot, Access::Type, ty);
            }
            TypeKind::Op(names) if !names.is_empty() => {
                let slot = self.variable(value.clone());
                self.relate(
                    RelationKind::Test { slot, test: Test::Is(Classes::as_written(names)) },
                    span,
                );
            }
            TypeKind::All(parts) => parts.iter().for_each(|part| self.constrain(value, part)),
            TypeKind::Tuple(parts) => match (parts.as_slice(), &value.ty) {
                ([(None, only)], _) => self.constrain(value, only),
                (_, Ty::Tuple(types)) => {
                    for (index, ((_, part), (_, ty))) in parts.iter().zip(types.iter()).enumerate()
                    {
                        self.constrain(&Self::element(value.clone(), index, ty.clone()), part);
                    }
                }
                _ => {}
            },
            TypeKind::Inline(constraint) if constraint.params.len() == 1 => {
                self.inline(constraint, self.cx.scope.clone(), vec![value.clone()], span);
            }
            TypeKind::Named(name) => {
                if let Some((constraint, scope)) =
                    self.find_constraint(name, span).filter(|(found, _)| found.params.len() == 1)
                {
                    self.inline(constraint, scope, vec![value.clone()], span);
                }
            }
            _ => {}
        }
    }
}
