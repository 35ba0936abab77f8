//! Binary operators on values.

use std::cmp::Ordering;
use std::rc::Rc;

use rewarp_dsl::code::BinaryOp::{self, *};

use crate::Val;
use crate::stop::Eval;
use crate::sum::Sum;
use crate::val::{check_length, missing};

/// The usual operators on two numbers, unless they fail.
#[inline(always)]
pub(super) fn on_numbers(operator: BinaryOp, left: &Val, right: &Val) -> Option<Val> {
    Some(match (left, right) {
        (&Val::Int(a), &Val::Int(b)) => match operator {
            Add => a.checked_add(b)?.into(),
            Subtract => a.checked_sub(b)?.into(),
            Multiply => a.checked_mul(b)?.into(),
            Less => (a < b).into(),
            LessEqual => (a <= b).into(),
            Greater => (a > b).into(),
            GreaterEqual => (a >= b).into(),
            _ => return None,
        },
        (Val::Float(a), Val::Float(b))
            if matches!(operator, Add | Subtract | Multiply | Divide) =>
        {
            floats(operator, a.0, b.0).into()
        }
        _ => return None,
    })
}

/// Unlike the equality of keys, it takes -0.0 for 0.0, and no NaN for itself.
#[inline(always)]
pub(super) fn equal(left: &Val, right: &Val) -> bool {
    if let (Val::Float(a), Val::Float(b)) = (left, right) { a.0 == b.0 } else { left == right }
}

#[inline]
pub(super) fn contains(collection: &Val, item: &Val) -> Eval<bool> {
    match collection {
        Val::Map(map) | Val::Set(map) => Ok(map.get(item).is_some()),
        _ => Ok(collection.get::<&[Val]>()?.contains(item)),
    }
}

pub(crate) fn binary(operator: BinaryOp, left: Val, right: &Val) -> Eval<Val> {
    let ordered = |holds: fn(Ordering) -> bool| match (&left, right) {
        (Val::None, _) | (_, Val::None) => Err(missing()),
        _ => Ok(left.order(right).is_some_and(holds).into()),
    };
    match (operator, &left, right) {
        (Equal | NotEqual, ..) => Ok((equal(&left, right) == (operator == Equal)).into()),
        (Less, ..) => ordered(Ordering::is_lt),
        (LessEqual, ..) => ordered(Ordering::is_le),
        (Greater, ..) => ordered(Ordering::is_gt),
        (GreaterEqual, ..) => ordered(Ordering::is_ge),
        (In, ..) => contains(right, &left).map(Val::Bool),
        (Subtract, Val::Set(set), Val::Set(taken)) => {
            Ok(Val::set(set.keys().filter(|item| taken.get(item).is_none()).cloned()))
        }
        (_, &Val::Int(a), &Val::Int(b)) => integers(operator, a, b),
        (_, Val::Float(a), Val::Float(b)) => Ok(floats(operator, a.0, b.0).into()),
        (_, Val::Affine(_), _) | (_, _, Val::Affine(_)) => {
            sums(operator, left.get()?, &right.get()?)
        }
        _ => concatenate(left, right),
    }
}

fn integers(operator: BinaryOp, a: i64, b: i64) -> Eval<Val> {
    let (result, sign) = match operator {
        Range => {
            check_length(b.saturating_sub(a).max(0) as usize)?;
            return Ok(Val::list(a..b));
        }
        Divide | Remainder if b == 0 => return Err(format!("{a} is divided by zero").into()),
        Add => (a.checked_add(b), '+'),
        Subtract => (a.checked_sub(b), '-'),
        Multiply => (a.checked_mul(b), '*'),
        Divide => (a.checked_div(b), '/'),
        _ => (Some(a.wrapping_rem(b)), '%'),
    };
    Ok(Val::Int(result.ok_or_else(|| format!("{a} {sign} {b} overflows 64 bits"))?))
}

fn sums(operator: BinaryOp, a: Sum, b: &Sum) -> Eval<Val> {
    let result = match operator {
        Add => a.plus(b, 1),
        Subtract => a.plus(b, -1),
        _ => a.apply(rewarp_ir::AffineOp::Mul, b),
    };
    Ok(result.ok_or("this overflows 64 bits, or multiplies two unknowns")?.into())
}

fn floats(operator: BinaryOp, a: f64, b: f64) -> f64 {
    match operator {
        Add => a + b,
        Subtract => a - b,
        Multiply => a * b,
        Divide => a / b,
        _ => a % b,
    }
}

/// Extends `left` in place if nothing shares it.
fn concatenate(mut left: Val, right: &Val) -> Eval<Val> {
    match (&mut left, right) {
        (Val::List(items), Val::List(_)) if items.is_empty() => return Ok(right.clone()),
        (Val::List(_), Val::List(more)) if more.is_empty() => {}
        (Val::List(items), Val::List(more)) => {
            check_length(items.len() + more.len())?;
            items.items_mut().extend(more.iter().cloned());
        }
        (Val::Map(map), Val::Map(more)) | (Val::Set(map), Val::Set(more)) => {
            let map = Rc::make_mut(map);
            more.entries().for_each(|(key, value)| map.insert(key.clone(), value.clone()));
        }
        (Val::Text(text), _) if let Some(more) = right.text() => {
            check_length(text.len() + more.len())?;
            Rc::make_mut(text).push_str(more);
        }
        (Val::String(text), _) => return concatenate(text.to_string().into(), right),
        _ => return Err(missing()),
    }
    Ok(left)
}

/// An index into a list of this length.
#[inline]
pub(crate) fn position(index: i64, length: usize) -> Eval<usize> {
    let position = usize::try_from(index).ok().filter(|&position| position < length);
    Ok(position.ok_or_else(|| format!("the index {index} is outside a list of {length}"))?)
}
