//! Attributes as plain values, and back.

use rewarp_dsl::code::Codec;
use rewarp_ir::{Attr, AttrClass, AttrKind, EnumSpec, FloatKind, Symbol, Type};

use crate::Val;
use crate::nesting::bounded_attr;
use crate::stop::Eval;

/// What the attribute holds, or `none`. A splat holds its one number.
pub(crate) fn decode(attr: Option<Attr>, codec: &Codec) -> Val {
    let Some(attr) = attr else {
        return if let Codec::Flag = codec { false.into() } else { Val::None };
    };
    match codec {
        Codec::Flag => true.into(),
        Codec::Bool => attr.splat_value().unwrap_or(attr).as_bool().into(),
        Codec::Int => integer(attr).into(),
        Codec::Float => float(attr).into(),
        Codec::String => attr.as_str().into(),
        Codec::Type => attr.as_type().into(),
        Codec::Ints => attr.as_ints().into(),
        Codec::List(None) => attr.as_array().into(),
        Codec::List(Some(item)) => attr
            .as_array()
            .map(|items| Val::list(items.iter().map(|&attr| decode(Some(attr), item))))
            .into(),
        Codec::Enum(spec) => spec.case_of(attr).into(),
        Codec::Flags(spec) => spec.cases_of(attr).map(|written| flags(spec, &written)).into(),
    }
}

/// Every flag that is set, those that a name such as `fast` stands for included.
fn flags(spec: &EnumSpec, written: &[Symbol]) -> Val {
    let set = spec
        .cases
        .iter()
        .filter(|case| written.contains(&case.0))
        .fold(0, |set, case| set | case.1);
    Val::list(spec.cases.iter().filter(|case| case.1 != 0 && case.1 & !set == 0).map(|case| case.0))
}

/// `None` for a number that an `Int` cannot hold.
pub(crate) fn integer(attr: Attr) -> Option<i64> {
    match attr.kind() {
        AttrKind::Integer { value, .. } => i64::try_from(*value).ok(),
        AttrKind::Dense { .. } => integer(attr.splat_value()?),
        _ => None,
    }
}

pub(crate) fn float(attr: Attr) -> Option<f64> {
    attr.splat_value().unwrap_or(attr).as_float()
}

/// The attribute for a value, in the declared form if there is one; `None` leaves it out.
pub(crate) fn encode(value: &Val, class: Option<&AttrClass>) -> Eval<Option<Attr>> {
    let attr = match (value, class) {
        (Val::None, _) | (Val::Bool(false), Some(AttrClass::Unit)) => return Ok(None),
        (Val::List(flags), Some(AttrClass::Enum(_))) if flags.is_empty() => return Ok(None),
        (Val::List(_), Some(AttrClass::Enum(spec))) => {
            Attr::string(&spec.join(&value.get::<Vec<_>>()?))
        }
        _ => plain(value)?,
    };
    let Some(class) = class else { return Ok(Some(attr)) };
    Ok(Some(
        class
            .coerce(attr)
            .ok_or_else(|| format!("`{attr}` cannot be an attribute of the kind {class}"))?,
    ))
}

pub(crate) fn plain(value: &Val) -> Eval<Attr> {
    Ok(match value {
        Val::Bool(value) => Attr::bool(*value),
        Val::Int(value) => Attr::i64(*value),
        Val::Float(value) => Attr::float(value.0, Type::float(FloatKind::F64)),
        Val::String(text) => Attr::string(text),
        Val::Text(text) => Attr::string(text),
        Val::Type(ty) => bounded_attr(Attr::of_type(*ty))?,
        Val::List(items) => {
            bounded_attr(Attr::array(items.iter().map(plain).collect::<Eval<Vec<_>>>()?))?
        }
        _ => value.get()?,
    })
}

/// A number as the value of a constant of type `ty`: wrapped or rounded, and splat over a shape.
pub(crate) fn constant(number: &Val, ty: Type) -> Eval<Attr> {
    let element = ty.element();
    let is_integer = element.is_int() || element.is_index();
    let scalar = match *number {
        Val::Bool(value) if is_integer => Attr::int(value.into(), element),
        Val::Int(value) if is_integer => Attr::int(value, element),
        Val::Int(value) if element.is_float() => Attr::float(value as f64, element),
        Val::Float(value) if element.is_float() => Attr::float(value.0, element),
        _ => return Err(format!("this number cannot have the type {ty}").into()),
    };
    Ok(if ty.shape().is_some() { Attr::splat(ty, scalar) } else { scalar })
}
