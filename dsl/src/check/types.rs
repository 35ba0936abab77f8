//! Written types, and the conversions that happen without being written.

use std::sync::Arc;

use rewarp_ir::Symbol;
use rewarp_syntax::ast::{self, ItemKind, TypeExpr, TypeKind};

use super::items::Meaning;
use super::scope::Mode;
use super::{Checker, Typed};
use crate::code::{
    Binding, Classes, Comprehension, Const, Expr, ExprKind, Fold, Generator, Presence,
};
use crate::matcher::{Access, Select};
use crate::program::Referent;
use crate::ty::{FunctionTy, HANDLES, Ty};

const PRIMITIVES: &[&str] = &[
    "Attr",
    "Bool",
    "Cost",
    "Float",
    "Int",
    "Op",
    "String",
    "Type",
    "TypeRange",
    "Value",
    "ValueRange",
];

pub(super) fn primitive(name: &str) -> Option<Ty> {
    Some(match name {
        "Attr" => Ty::attr(),
        "Bool" => Ty::Bool,
        "Cost" => Ty::cost(),
        "Float" => Ty::Float,
        "Int" => Ty::Int,
        "Op" => Ty::op(),
        "String" => Ty::String,
        "Type" => Ty::Type,
        "TypeRange" => Ty::list(Ty::Type),
        "Value" => Ty::Value,
        "ValueRange" => Ty::list(Ty::Value),
        _ => Ty::Handle(HANDLES.iter().find(|handle| **handle == name)?),
    })
}

impl<'a> Checker<'a> {
    /// The type that a constraint gives a variable, whatever else it demands.
    pub(super) fn plain_type(&mut self, written: &'a TypeExpr) -> Ty {
        match &written.kind {
            TypeKind::Named(name) => self.named_type(name, written.span),
            TypeKind::Typed(name, _) => primitive(name).unwrap_or(Ty::Never),
            TypeKind::Op(names) => self.op_classes(names).op_type(),
            TypeKind::Inline(constraint) => self.constrained_type(constraint, written.span),
            TypeKind::All(parts) => {
                let mut ty = Ty::Never;
                for part in parts {
                    let own = self.plain_type(part);
                    if !own.fits(&ty) {
                        self.error(
                            part.span,
                            format!("a variable cannot be both `{ty}` and `{own}`"),
                        );
                    } else if ty == Ty::Never || ty == Ty::op() {
                        ty = own;
                    }
                }
                ty
            }
            _ => compose(written, &mut |part| self.plain_type(part)),
        }
    }

    fn named_type(&mut self, name: &str, span: ast::Span) -> Ty {
        if let Some(&parameter) =
            self.cx.generics.iter().find(|parameter| parameter.as_str() == name)
        {
            return Ty::Parameter(parameter);
        } else if let Some((constraint, _)) = self.find_constraint(name, span) {
            return self.constrained_type(constraint, span);
        }
        let alias = self
            .find_item(name, self.cx.file)
            .filter(|&id| matches!(self.item(id).kind, ItemKind::Alias { .. }));
        if let Some(id) = alias {
            let Meaning::Type(ty) = self.meaning(id, span) else { return Ty::Never };
            self.refer(span, &ty, Referent::Defined(self.name_span(id)));
            return self.bounded(ty, span);
        }
        primitive(name).or(self.files[self.cx.file].lacks_names.then_some(Ty::Never)).unwrap_or_else(|| {
            let known = [PRIMITIVES, HANDLES, &self.item_names(self.cx.file)].concat();
            let sees_td = self.files.iter().any(|file| !file.td_dialects.is_empty());
            let problem = self.error(span, format!("there is no type or Constraint `{name}`")).suggest(name, &known);
            if sees_td {
                problem.note("those of `.td` files are native C++; write a test such as `where t is integer;`");
            }
            Ty::Never
        })
    }

    /// Types made of types can double with each line, so their size is limited.
    pub(super) fn bounded(&mut self, ty: Ty, span: ast::Span) -> Ty {
        const MAX_PARTS: usize = 500;
        if ty.size() <= MAX_PARTS {
            ty
        } else {
            self.fail(span, format!("a type may have {MAX_PARTS} parts in all")).ty
        }
    }

    fn constrained_type(&mut self, constraint: &'a ast::Function, span: ast::Span) -> Ty {
        let [ast::Param { ty: Some(ty), .. }] = constraint.params.as_slice() else {
            return self.fail(span, "a Constraint on a variable takes one argument").ty;
        };
        self.inside_constraint(constraint, span, |checker| checker.plain_type(ty))
            .unwrap_or(Ty::Never)
    }

    /// Checks an expression where a value of type `wanted` is needed.
    pub(super) fn expect(&mut self, expr: &'a ast::Expr, wanted: &Ty) -> Expr {
        let value = self.expr(expr, Some(wanted));
        self.convert(value, wanted)
    }

    pub(super) fn converts(given: &Ty, wanted: &Ty) -> bool {
        given.fits(wanted)
            || match (given.present(), wanted.present()) {
                (Ty::Op(_), Ty::Value) | (Ty::Int, Ty::Float) => true,
                (Ty::Op(_), Ty::List(element)) => **element == Ty::Value,
                (Ty::List(own), Ty::Set(element)) | (Ty::Set(own), Ty::List(element)) => {
                    own.fits(element)
                }
                (Ty::List(own), Ty::List(element)) => {
                    matches!((&**own, &**element), (Ty::Op(_), Ty::Value) | (Ty::Int, Ty::Float))
                }
                _ => false,
            }
    }

    /// An op stands for its result or results, an integer for a float, in a list too, and a `T?` for a `T`.
    pub(super) fn convert(&mut self, mut value: Typed, wanted: &Ty) -> Expr {
        if let (ExprKind::List(parts), Ty::Tuple(given), Ty::Tuple(each)) =
            (&mut value.expr.kind, &value.ty, wanted.present())
            && !value.ty.fits(wanted)
            && given.len() == each.len()
            && given
                .iter()
                .zip(each.iter())
                .all(|(given, wanted)| given.0.is_none() || given.0 == wanted.0)
        {
            let typed = std::mem::take(parts).into_iter().zip(given.iter());
            let typed = typed.map(|(expr, (_, ty))| Typed { expr, ty: ty.clone() });
            *parts = typed.zip(each.iter()).map(|(part, (_, ty))| self.convert(part, ty)).collect();
            return value.expr;
        }
        if let Some(range) = self.as_range(&value, wanted) {
            return range;
        } else if self.cx.mode == Mode::Rewrite && self.differs_by_range(&value.ty, wanted) {
            return value.expr;
        } else if !Self::converts(&value.ty, wanted) {
            return self
                .fail(value.span(), format!("expected `{wanted}`, found `{}`", value.ty))
                .expr;
        }
        if !matches!(wanted, Ty::Optional(_) | Ty::Never) {
            value = Self::required(value);
        }
        match (value.ty.present(), wanted.present(), &value.expr.kind) {
            (Ty::Op(_), Ty::Value, _) => {
                let select = if self.is_pdll() { Select::At(0) } else { Select::Only };
                self.read(value, Access::Result(select), Ty::Value).expr
            }
            (Ty::Op(own), Ty::Op(names), _)
                if !names.is_empty()
                    && (own.is_empty() || own.iter().any(|name| !names.contains(name))) =>
            {
                let classes = Classes { names: names.to_vec(), traits: Vec::new() };
                value.wrap(|op| ExprKind::Cast(op, classes), Ty::Never).expr
            }
            (Ty::Op(_), Ty::List(_), _) => {
                self.read(value, Access::Result(Select::All), wanted.clone()).expr
            }
            (Ty::List(own), Ty::List(element), _) if !own.fits(element) => {
                let own = (**own).clone();
                self.convert_each(Self::required(value).expr, own, element)
            }
            (Ty::List(_), Ty::Set(_), _) | (Ty::Set(_), Ty::List(_), _) => {
                value.wrap(ExprKind::Collect, wanted.clone()).expr
            }
            (Ty::Int, Ty::Float, &ExprKind::Const(Const::Int(int))) => {
                Expr { kind: ExprKind::Const(Const::Float(int as f64)), ..value.expr }
            }
            (Ty::Int, Ty::Float, _) => value.wrap(ExprKind::ToFloat, Ty::Float).expr,
            _ => value.expr,
        }
    }

    fn convert_each(&mut self, list: Expr, own: Ty, wanted: &Ty) -> Expr {
        self.conditionally(|checker| {
            let (slot, span) = (checker.new_slot(), list.span);
            let value = checker.convert(Typed::new(ExprKind::Slot(slot), own, span), wanted);
            let clauses = vec![Generator::For(Binding::Slot(slot), list)];
            let each = Comprehension { fold: Fold::List, value, clauses };
            Expr { kind: ExprKind::Comprehension(Box::new(each)), span }
        })
    }

    pub(super) fn required(value: Typed) -> Typed {
        Self::present(value, Presence::Assumed)
    }

    pub(super) fn present(value: Typed, why: Presence) -> Typed {
        match value.ty.clone() {
            Ty::Optional(ty) => value.wrap(|value| ExprKind::Required(value, why), (*ty).clone()),
            _ => value,
        }
    }

    /// A part that has to be there: in a match the rule fails without it, elsewhere that is an error.
    pub(super) fn read(&mut self, owner: Typed, access: Access, ty: Ty) -> Typed {
        let keeps_none = matches!(owner.ty, Ty::Optional(_));
        if self.cx.mode == Mode::Match && !keeps_none {
            let span = owner.span();
            let (from, to) = (self.variable(owner), self.new_slot());
            self.relate_read(from, access, to, span);
            return Typed::new(ExprKind::Slot(to), ty, span);
        }
        let part = owner.wrap(|owner| ExprKind::Read(owner, access), ty.optional());
        if keeps_none { part } else { Self::present(part, Presence::Stated) }
    }

    /// The type that all the values convert to.
    pub(super) fn common_type<'v>(
        values: impl IntoIterator<Item = &'v Typed>,
        hint: Option<&Ty>,
    ) -> Ty {
        let values: Vec<&Typed> = values.into_iter().collect();
        if let Some(hint) = hint.filter(|hint| hint.is_complete())
            && values.iter().any(|value| !value.ty.fits(hint))
            && values.iter().all(|value| {
                Self::converts(&value.ty, hint)
                    || matches!((&value.ty, hint.present()), (Ty::Tuple(_), Ty::Tuple(_)))
            })
        {
            return hint.clone();
        }
        values.into_iter().fold(Ty::Never, |common, value| {
            common.join(&value.ty).unwrap_or_else(|| {
                let optional =
                    matches!(common, Ty::Optional(_)) || matches!(value.ty, Ty::Optional(_));
                let wider =
                    if Self::converts(&common, &value.ty) { value.ty.clone() } else { common };
                if optional { wider.optional() } else { wider }
            })
        })
    }
}

/// The type of a list, map, tuple, function or optional, given that of its parts.
pub(super) fn compose<'w>(written: &'w TypeExpr, part: &mut dyn FnMut(&'w TypeExpr) -> Ty) -> Ty {
    match &written.kind {
        TypeKind::List(element) => Ty::list(part(element)),
        TypeKind::Set(element) => Ty::Set(part(element).into()),
        TypeKind::Map(key, value) => Ty::map(part(key), part(value)),
        TypeKind::Optional(inner) => part(inner).optional(),
        TypeKind::Tuple(parts) => match parts.as_slice() {
            [(None, only)] => part(only),
            _ => Ty::Tuple(
                parts
                    .iter()
                    .map(|(name, ty)| (name.as_ref().map(|name| Symbol::new(&name.text)), part(ty)))
                    .collect(),
            ),
        },
        TypeKind::Function { rewrites, params, result } => Ty::Function(Arc::new(FunctionTy {
            rewrites: *rewrites,
            params: params.iter().map(&mut *part).collect(),
            result: result.as_deref().map_or(Ty::unit(), part),
        })),
        _ => Ty::Never,
    }
}
