//! `owner.name`: a part of a tuple, a declared part of an op or attribute, or a builtin field.

use rewarp_ir::{Arity, AttrField, OpSpec, Symbol, ValueSpec};
use rewarp_syntax::ast::{self, Name, Span};

use super::declared::codec_of;
use super::scope::LocalKind;
use super::{Checker, Typed};
use crate::BuiltinKind;
use crate::code::{BinaryOp, Codec, Const, Expr, ExprKind};
use crate::matcher::{Access, Select};
use crate::program::Referent;
use crate::ty::Ty;

pub(super) fn tuple_part(ty: &Ty, name: &str) -> Option<(usize, Ty)> {
    let Ty::Tuple(parts) = ty.present() else { return None };
    let index = name
        .parse()
        .ok()
        .or_else(|| parts.iter().position(|(label, _)| label.is_some_and(|label| label == name)))?;
    Some((index, parts.get(index)?.1.clone()))
}

impl<'a> Checker<'a> {
    pub(super) fn field(&mut self, owner: &'a ast::Expr, name: &'a Name, span: Span) -> Typed {
        if let Some(case) = self.enum_case(owner, name, span) {
            return case;
        }
        let checked = Self::required(self.expr(owner, None)).at(span);
        let field = self.field_of(checked, name);
        if let ast::ExprKind::Name(variable) = &owner.kind
            && name.text == "definer"
            && let Some(local) = self.find_local(variable)
            && let LocalKind::Defined(_, ty) = &local.kind
        {
            return Typed { ty: ty.clone().optional(), ..field };
        }
        field
    }

    /// `owner?.name`, which is `none` if the owner is.
    pub(super) fn optional_field(
        &mut self,
        owner: &'a ast::Expr,
        name: &'a Name,
        span: Span,
    ) -> Typed {
        let owner = self.expr(owner, None);
        self.warn_if_never_none(&owner);
        self.conditionally(|checker| {
            let slot = checker.new_slot();
            let held = Typed::new(ExprKind::Slot(slot), owner.ty.present().clone(), span);
            let field = checker.field_of(held.clone(), name);
            let boxed = |kind| Box::new(Expr { kind, span });
            let none = || boxed(ExprKind::Const(Const::None));
            let is_none = boxed(ExprKind::Binary(BinaryOp::Equal, Box::new(held.expr), none()));
            let choice = boxed(ExprKind::If(is_none, none(), Box::new(field.expr)));
            Typed::new(ExprKind::Let(slot, Box::new(owner.expr), choice), field.ty.optional(), span)
        })
    }

    fn field_of(&mut self, owner: Typed, name: &'a Name) -> Typed {
        let value = match (&owner.ty, name.text.parse::<usize>()) {
            (Ty::Never, _) => return owner,
            (Ty::Tuple(_), _) => tuple_part(&owner.ty, &name.text)
                .map(|(index, ty)| Self::element(owner.clone(), index, ty)),
            // To PDLL, `(x)` is a tuple of one.
            (Ty::Value | Ty::Type | Ty::Attr(_) | Ty::List(_), Ok(0)) if self.is_pdll() => {
                return owner;
            }
            (Ty::Op(_), Ok(index)) => self.numbered_result(&owner, index),
            (Ty::Op(_), Err(_)) => {
                self.declared_part(&owner, name).or_else(|| self.builtin_field(&owner, name))
            }
            (Ty::Attr(names), _) => {
                let registry = &self.program.registry;
                match names.iter().find_map(|own| registry.attr(own)?.field(&name.text)) {
                    Some(field) => Some(Self::attribute(owner.clone(), field, names.len() > 1)),
                    None => self
                        .builtin_field(&owner, name)
                        .or_else(|| self.field_of_any_attr(&owner, name)),
                }
            }
            _ => self.builtin_field(&owner, name),
        };
        let value = value.unwrap_or_else(|| self.no_field(&owner.ty, name));
        self.refer(name.span, &value.ty, Referent::Field);
        value
    }

    pub(super) fn element(tuple: Typed, index: usize, ty: Ty) -> Typed {
        let span = tuple.span();
        match tuple.expr.kind {
            ExprKind::List(mut parts)
                if index < parts.len() && parts.iter().all(|part| part.is_settled()) =>
            {
                Typed { expr: parts.swap_remove(index), ty }.at(span)
            }
            _ => tuple.wrap(|tuple| ExprKind::Element(tuple, index), ty),
        }
    }

    /// As in PDLL, `.0` is the first group of results if the op's declaration is seen.
    fn numbered_result(&mut self, op: &Typed, index: usize) -> Option<Typed> {
        match self.specs(&op.ty).as_slice() {
            [spec] => Some(self.group(op, Access::Result, index, spec.results.get(index)?)),
            _ => Some(self.read(op.clone(), Access::Result(Select::At(index)), Ty::Value)),
        }
    }

    fn group(
        &mut self,
        op: &Typed,
        side: fn(Select) -> Access,
        index: usize,
        group: &ValueSpec,
    ) -> Typed {
        let access = side(Select::Group { index, single: group.arity != Arity::Variadic });
        match group.arity {
            Arity::One => self.read(op.clone(), access, Ty::Value),
            Arity::Variadic => self.read(op.clone(), access, Ty::list(Ty::Value)),
            Arity::Optional => {
                op.clone().wrap(|op| ExprKind::Read(op, access), Ty::Value.optional())
            }
        }
    }

    /// An operand, result, attribute or region that all the op's alternatives have in one place.
    pub(super) fn declared_part(&mut self, op: &Typed, name: &Name) -> Option<Typed> {
        let specs = self.specs(&op.ty);
        let agreed = |find: &dyn Fn(&OpSpec) -> Option<usize>| {
            find(specs.first()?).filter(|&index| specs.iter().all(|spec| find(spec) == Some(index)))
        };
        if let Some(index) = agreed(&|spec| spec.operand_index(&name.text)) {
            Some(self.group(op, Access::Operand, index, &specs[0].operands[index]))
        } else if let Some(index) = agreed(&|spec| spec.result_index(&name.text)) {
            Some(self.group(op, Access::Result, index, &specs[0].results[index]))
        } else if agreed(&|spec| spec.attr(&name.text).map(|_| 0)).is_some() {
            Some(Self::attribute(op.clone(), specs[0].attr(&name.text)?, false))
        } else if self.overloads(&name.text, |kind| kind == BuiltinKind::Field).is_empty() {
            let index = agreed(&|spec| {
                spec.regions.iter().position(|region| region.name == name.text.as_str())
            })?;
            Some(
                op.clone().wrap(
                    |op| ExprKind::Read(op, Access::Body(index)),
                    Ty::Handle("Block").optional(),
                ),
            )
        } else {
            None
        }
    }

    fn attribute(owner: Typed, field: &AttrField, may_lack: bool) -> Typed {
        let attr = owner.wrap(|owner| ExprKind::Read(owner, Access::Attr(field.name)), Ty::attr());
        let codec = codec_of(&field.kind);
        let is_optional = (may_lack || (field.optional && field.default.is_none()))
            && !matches!(codec, Some(Codec::Flag));
        let value = match codec {
            Some(codec) => {
                let ty = codec.ty();
                attr.wrap(|attr| ExprKind::Decode(attr, codec), ty)
            }
            None => attr,
        };
        if is_optional { Typed { ty: value.ty.optional(), ..value } } else { value }
    }

    /// A field that some declared attribute has; `none` on the others.
    fn field_of_any_attr(&mut self, owner: &Typed, name: &Name) -> Option<Typed> {
        let registry = &self.program.registry;
        let field = self.search_dialects(|dialect| {
            registry.attrs(dialect).into_iter().find_map(|spec| spec.field(&name.text))
        })?;
        Some(Self::attribute(owner.clone(), field, true))
    }

    fn builtin_field(&mut self, owner: &Typed, name: &Name) -> Option<Typed> {
        let overloads = self.overloads(&name.text, |kind| kind == BuiltinKind::Field);
        let (index, signature) = super::call::choose(&overloads, std::slice::from_ref(&owner.ty))?;
        let mut bindings = signature.unknowns();
        signature.params[0].ty.infer(&owner.ty, &mut bindings);
        let argument = self.convert(owner.clone(), &signature.params[0].ty.substitute(&bindings));
        self.refer(name.span, &signature.result, Referent::Builtin(*index));
        Some(Typed::new(
            ExprKind::Builtin(*index, vec![argument]),
            signature.result.substitute(&bindings),
            owner.span(),
        ))
    }

    fn no_field(&mut self, ty: &Ty, name: &Name) -> Typed {
        let mut known: Vec<Symbol> = Vec::new();
        for (index, builtin) in self.environment.builtins.iter().enumerate() {
            if builtin.kind == BuiltinKind::Field
                && super::call::choose(
                    &[(index, self.builtin_signature(index))],
                    std::slice::from_ref(ty),
                )
                .is_some()
            {
                known.push(Symbol::new(builtin.name()));
            }
        }
        let registry = &self.program.registry;
        let mut own: Vec<Symbol> = Vec::new();
        match (ty, self.specs(ty).first()) {
            (Ty::Tuple(parts), _) => own.extend(parts.iter().filter_map(|(label, _)| *label)),
            (Ty::Attr(_), _) => known.extend(
                self.dialects
                    .iter()
                    .flat_map(|dialect| registry.attrs(dialect))
                    .flat_map(|spec| &spec.fields)
                    .map(|field| field.name),
            ),
            (_, Some(spec)) => {
                own.extend(spec.operands.iter().chain(&spec.results).map(|group| group.name));
                own.extend(
                    spec.attrs
                        .iter()
                        .map(|field| field.name)
                        .chain(spec.regions.iter().map(|region| region.name)),
                );
            }
            _ => {}
        }
        known.extend(&own);
        known.retain(|known| *known != name.text.as_str());
        let is_function = self.find_item(&name.text, self.cx.file).is_some()
            || !self.overloads(&name.text, |kind| kind != BuiltinKind::Field).is_empty();
        let problem = self
            .error(name.span, format!("`{ty}` has no field `{}`", name.text))
            .suggest(&name.text, &known);
        if is_function {
            problem.note(format!("there is a function of that name: `{}(x)`", name.text));
        }
        if *ty == Ty::op() {
            problem.note("an op's own operands and attributes are fields once a test with `is` has told which op it is");
        } else if !own.is_empty() {
            problem.note(format!(
                "it has {}",
                own.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(", ")
            ));
        }
        Typed::error(name.span)
    }
}
