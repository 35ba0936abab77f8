//! The attributes of unknown ops, and the plain values that attributes stand for.

use rewarp_dsl::code::Codec;
use rewarp_ir::{Attr, AttrClass, AttrField, Symbol, Type};
use rewarp_rewrite::Machine;

use super::graph::OpId;
use super::path::{Path, Run};
use super::symbolic::{FLOAT, Flags, Number, Symbolic};
use crate::semantics::{CONSTANT, sort_of};
use crate::term::{Operator, Rounding, Sign, Sort, Term};

impl Number {
    /// As `.int` reads it.
    pub fn int(self) -> Symbolic {
        if self.ty.element().is_float() {
            return Symbolic::None;
        }
        let value = self.bits.resize(64, Sign::of(self.bits.width() > 1));
        let fits = value.resize(self.bits.width(), Sign::Signed).equals(self.bits);
        Symbolic::from(value).when(self.is_uniform & fits)
    }

    /// As `.float` reads it.
    pub fn float(self) -> Symbolic {
        let Some(kind) = self.ty.element().as_float() else { return Symbolic::None };
        let value = self.bits.decode(Sort::Float(kind)).convert(FLOAT, Rounding::NearestEven);
        Symbolic::from(value).when(self.is_uniform)
    }

    pub fn bool(self) -> Symbolic {
        match self.ty.element().is_bool() {
            true => Symbolic::from(self.bits.is_set()).when(self.is_uniform),
            false => Symbolic::None,
        }
    }
}

impl Path<'_, '_> {
    /// An op's attribute, or `none`.
    pub fn attribute(&mut self, op: OpId, name: Symbol) -> Run<Symbolic> {
        let spec = self.spec_of(op)?;
        let node = self.graph.op(op);
        if let Some(known) = node.attr(name) {
            return Ok(known.clone());
        }
        let Some(field) = spec.attr(&name) else {
            // MLIR has a dialect's name in that of each discardable attribute.
            return match name.contains('.') {
                true => Err(self.give_up("discardable attributes are not modelled")),
                false => Ok(Symbolic::None),
            };
        };
        let value = match node.is_new {
            true => self.inherited(op, field)?,
            false if spec.name == CONSTANT => self.any_number(op)?,
            false => self.any_attribute(field)?,
        };
        self.graph.op_mut(op).attrs.push((name, value.clone()));
        Ok(value)
    }

    /// What a new op has for an attribute that the rule does not name.
    fn inherited(&mut self, op: OpId, field: &'static AttrField) -> Run<Symbolic> {
        let mut value =
            field.default.map_or(Symbolic::None, |default| of_kind(default, &field.kind));
        for model in self.graph.op(op).models.clone() {
            let theirs = self.spec_of(model)?.attr(&field.name);
            if theirs.is_some_and(|theirs| theirs.kind.to_string() == field.kind.to_string()) {
                let (is_present, copied) = self.attribute(model, field.name)?.split();
                value = Symbolic::merge(is_present, &copied, &value);
            }
        }
        Ok(value)
    }

    fn any_number(&mut self, constant: OpId) -> Run<Symbolic> {
        let ty = self.type_of(self.graph.op(constant).results[0])?;
        let width = self.sort_of(ty)?.width();
        let bits = self.fresh(Sort::Bits(width));
        let is_uniform = if ty.shape().is_some() { self.fresh(Sort::Bool) } else { true.into() };
        Ok(Symbolic::Number(Number { ty, bits, is_uniform }))
    }

    fn any_attribute(&mut self, field: &'static AttrField) -> Run<Symbolic> {
        let may_be_absent = field.optional && field.default.is_none();
        let value = match &field.kind {
            AttrClass::Unit => Symbolic::Attr(Attr::unit()),
            AttrClass::Enum(spec) if spec.separator.is_some() => {
                Symbolic::Flags(Flags::new(spec, |_| self.fresh(Sort::Bool)))
            }
            AttrClass::Enum(spec) => {
                let case = self.choose(spec.cases.len() + usize::from(may_be_absent))?;
                let case = case.checked_sub(may_be_absent.into()).map(|case| spec.cases[case].0);
                let attr = case.and_then(|case| spec.attr_of(&case));
                return Ok(attr.map_or(Symbolic::None, Symbolic::of_attribute));
            }
            _ => {
                return Err(
                    self.give_up(&format!("the attribute `{}` is not modelled", field.name))
                );
            }
        };
        Ok(if may_be_absent { value.when(self.fresh(Sort::Bool)) } else { value })
    }

    pub fn sort_of(&mut self, ty: Type) -> Run<Sort> {
        sort_of(ty)
            .ok_or_else(|| self.give_up(&format!("the type {} has no encoding", ty.element())))
    }

    /// What an attribute holds, or `none`.
    pub fn decode(&mut self, attr: Symbolic, codec: &Codec) -> Run<Symbolic> {
        let (is_present, attr) = attr.split();
        let value = match (codec, self.settle(attr)?) {
            (Codec::Flag, _) => return Ok(is_present.into()),
            (_, Symbolic::None) => Symbolic::None,
            (Codec::Int, Symbolic::Number(number)) => number.int(),
            (Codec::Float, Symbolic::Number(number)) => number.float(),
            (Codec::Bool, Symbolic::Number(number)) => number.bool(),
            (Codec::Flags(_), Symbolic::Flags(flags)) => flags.names(),
            (_, attr) => {
                let known = attr.known().and_then(|attr| match attr {
                    rewarp_rewrite::Val::Attr(attr) => Symbolic::of(&Machine::decode(attr, codec)),
                    _ => None,
                });
                known.ok_or_else(|| self.give_up("this reading of an attribute is not modelled"))?
            }
        };
        Ok(value.when(is_present))
    }

    /// The attribute of a declared kind for a value, or `none`.
    pub fn encode(&mut self, value: Symbolic, field: &'static AttrField) -> Run<Symbolic> {
        let (is_present, value) = value.split();
        let attr = match (&field.kind, self.settle(value)?) {
            (AttrClass::Unit, Symbolic::Scalar(is_set)) if is_set.sort == Sort::Bool => {
                Symbolic::Attr(Attr::unit()).when(is_set)
            }
            (AttrClass::Any, number @ Symbolic::Number(_)) => number,
            (AttrClass::Enum(spec), Symbolic::Flags(flags)) if spec.name == flags.spec.name => {
                Symbolic::Flags(flags)
            }
            (AttrClass::Enum(spec), Symbolic::List(names)) if spec.separator.is_some() => {
                let mut sets = Vec::new();
                for (is_there, name) in names.iter() {
                    let name = self.plain(name.clone())?;
                    let case = spec
                        .cases
                        .iter()
                        .find(|case| matches!(name, Symbolic::String(name) if name == case.0));
                    self.fail_if(*is_there & case.is_none().into())?;
                    sets.push((*is_there, case.map_or(0, |case| case.1)));
                }
                let is_set =
                    |flag| Term::any(sets.iter().filter(|set| set.1 & flag != 0).map(|set| set.0));
                Symbolic::Flags(Flags::new(spec, is_set))
            }
            (kind, value) => {
                let value = value
                    .known()
                    .ok_or_else(|| self.give_up("this attribute depends on unknowns"))?;
                let attr = Machine::encode(&value, kind).ok_or_else(|| self.fail())?;
                attr.map_or(Symbolic::None, |attr| of_kind(attr, kind))
            }
        };
        let (is_set, attr) = attr.when(is_present).split();
        let default = field.default.map_or(Symbolic::None, |default| of_kind(default, &field.kind));
        Ok(Symbolic::merge(is_set, &attr, &default))
    }

    /// A number as the attribute of a constant of type `ty`, wrapped or rounded.
    pub fn number_attribute(&mut self, value: Term, ty: Type) -> Run<Symbolic> {
        let bits = match (value.sort, self.sort_of(ty)?) {
            (Sort::Bool, Sort::Bits(width)) => value.to_bit().resize(width, Sign::Unsigned),
            (Sort::Bits(_), Sort::Bits(width)) => value.resize(width, Sign::Signed),
            (Sort::Bits(_), to @ Sort::Float(_)) => {
                to_float(value).convert(to, Rounding::NearestEven).to_bits()
            }
            (Sort::Float(_), to @ Sort::Float(_)) => {
                value.convert(to, Rounding::NearestEven).to_bits()
            }
            _ => return Err(self.fail()),
        };
        Ok(Symbolic::Number(Number { ty, bits, is_uniform: true.into() }))
    }
}

/// An `Int` as a `Float`.
pub(super) fn to_float(int: Term) -> Term {
    let narrow = int.resize(int.bounds.width().max(2), Sign::Signed);
    Term::new(Operator::FromInt(Sign::Signed), &[narrow], FLOAT)
}

fn of_kind(attr: Attr, kind: &'static AttrClass) -> Symbolic {
    let flags = kind.as_enum().filter(|spec| spec.separator.is_some());
    flags
        .and_then(|spec| Flags::of(spec, attr))
        .map_or_else(|| Symbolic::of_attribute(attr), Symbolic::Flags)
}
