//! Identities that keep terms small, and make equal ones identical more often. Every proof trusts them.

use super::Operator::*;
use super::Sign::{Signed, Unsigned};
use super::{Arithmetic, Bounds, Operator, Rounding, Sort, Term, mask};

/// A simpler term, if there is one. A constant among the arguments of an operator that commutes is last.
pub(super) fn simplify(operator: Operator, arguments: &[Term], sort: Sort) -> Option<Term> {
    match (operator, arguments) {
        (Not, &[a]) => (a.operator == Not).then(|| a.arguments[0]),
        (And | Or, &[a, b]) => connective(operator == Or, a, b),
        (IfElse, &[condition, a, b]) => choice(condition, a, b),
        (Equal, &[a, b]) => equality(a, b),
        (Resize(_), &[a]) => resized(operator, a, sort.width()),
        (_, &[a, b]) if matches!(a.sort, Sort::Bits(_)) => binary(operator, a, b),
        _ => floats(operator, arguments, sort),
    }
}

/// `absorbing` is true for `Or`, and false for `And`.
fn connective(absorbing: bool, a: Term, b: Term) -> Option<Term> {
    let negates = |x: Term, y: Term| x.operator == Not && x.arguments[0] == y;
    match b.as_bool() {
        Some(value) => Some(if value == absorbing { b } else { a }),
        None if negates(a, b) || negates(b, a) => Some(absorbing.into()),
        None => (a == b).then_some(a),
    }
}

fn choice(condition: Term, a: Term, b: Term) -> Option<Term> {
    Some(match condition.as_bool() {
        Some(true) => a,
        Some(false) => b,
        None if a == b => a,
        None if condition.operator == Not => condition.arguments[0].if_else(b, a),
        None if a.sort == Sort::Bool && a.bits().or(b.bits()).is_some() => {
            match (a.as_bool(), b.as_bool()) {
                (Some(true), _) => condition | b,
                (Some(false), _) => !condition & b,
                (_, Some(true)) => !condition | a,
                _ => condition & a,
            }
        }
        None => return None,
    })
}

fn equality(a: Term, b: Term) -> Option<Term> {
    if a == b || a.bounds.high < b.bounds.low || b.bounds.high < a.bounds.low {
        return Some((a == b).into());
    }
    let bits = b.bits()?;
    Some(match (a.operator, &a.arguments[..]) {
        _ if a.sort == Sort::Bool => a.if_else(b, !b),
        (IfElse, &[condition, x, y]) if x.bits().and(y.bits()).is_some() => {
            condition.if_else(x.equals(b), y.equals(b))
        }
        // The bounds have shown that the constant is an extension too.
        (Resize(_), &[x]) if x.width() < a.width() => x.equals(Term::constant(bits, x.sort)),
        (FromBits, &[x]) if !b.as_float()?.is_nan() => x.equals(Term::constant(bits, x.sort)),
        (Convert(_), &[x]) if is_exact(x.sort, a.sort) => {
            let narrow = b.convert(x.sort, Rounding::NearestEven);
            x.equals(narrow) & narrow.convert(a.sort, Rounding::NearestEven).equals(b)
        }
        _ => return None,
    })
}

fn resized(operator: Operator, a: Term, width: u32) -> Option<Term> {
    let (truncates, sort) = (width < a.width(), Sort::Bits(width));
    let again = |x: Term| Term::new(operator, &[x], sort);
    let is_narrow = |x: Term| {
        x.bits().is_some() || matches!(x.operator, Resize(_)) && x.arguments[0].width() <= width
    };
    Some(match (a.operator, &a.arguments[..]) {
        _ if width == a.width() => a,
        _ if operator == Resize(Unsigned) && (truncates || a.bounds.is_natural()) => {
            a.resize(width, Signed)
        }
        (Resize(sign), &[x])
            if truncates || x.width() < a.width() && operator == Resize(Signed) =>
        {
            x.resize(width, sign)
        }
        (Resize(Signed), &[x]) if operator == Resize(Signed) && x.bounds.width() <= a.width() => {
            again(x)
        }
        (IfElse, &[condition, x, y]) if x.bits().and(y.bits()).is_some() => {
            condition.if_else(again(x), again(y))
        }
        (Wrapping(_) | BitAnd | BitOr | BitXor, &[x, y])
            if truncates && is_narrow(x) && is_narrow(y) =>
        {
            Term::new(a.operator, &[again(x), again(y)], sort)
        }
        _ => return None,
    })
}

fn binary(operator: Operator, a: Term, b: Term) -> Option<Term> {
    let (width, constant) = (a.width(), b.as_signed());
    let number = |value| Term::int(value, width);
    let are_natural = a.bounds.is_natural() && b.bounds.is_natural();
    let power = b.bits().filter(|bits| bits.is_power_of_two()).map(|bits| bits.ilog2().into());
    Some(match (operator, constant) {
        (Less(_), _) if a == b => false.into(),
        (Less(Signed), _) if a.bounds.high < b.bounds.low => true.into(),
        (Less(Signed), _) if a.bounds.low >= b.bounds.high => false.into(),
        (Less(Unsigned), _) if are_natural => a.less(b, Signed),
        (Overflows(op, Signed), _) if Bounds::of_exact(op, a.bounds, b.bounds, width).is_some() => {
            false.into()
        }
        (Wrapping(Arithmetic::Mul) | Exact(Arithmetic::Mul) | BitAnd, Some(0)) => b,
        (Wrapping(Arithmetic::Mul) | Exact(Arithmetic::Mul) | Div(_), Some(1)) => a,
        (Wrapping(_) | Exact(_) | BitOr | BitXor | ShiftLeft | ShiftRight(_), Some(0)) => a,
        (BitAnd, Some(-1)) => a,
        (BitAnd | BitOr, _) if a == b => a,
        (BitXor | Wrapping(Arithmetic::Sub), _) if a == b => number(0),
        (BitAnd, _) if width == 1 => (a.is_set() & b.is_set()).to_bit(),
        (BitOr, _) if width == 1 => (a.is_set() | b.is_set()).to_bit(),
        (BitXor, _) if width == 1 => (!a.is_set().equals(b.is_set())).to_bit(),
        // What `unsigned` makes of a constant.
        (BitAnd, Some(ones))
            if a.operator == Resize(Signed) && ones as u128 == mask(a.arguments[0].width()) =>
        {
            a.arguments[0].resize(width, Unsigned)
        }
        // What `signed` makes of it.
        (ShiftRight(sign), Some(by))
            if a.operator == ShiftLeft
                && a.arguments[1] == b
                && (1..width.into()).contains(&by) =>
        {
            a.arguments[0].resize(width - by as u32, sign).resize(width, sign)
        }
        (ShiftRight(Unsigned), _) if a.bounds.is_natural() => a.shift_right(b, Signed),
        (ShiftRight(Signed), Some(by))
            if a.operator == operator
                && let Some(earlier) = a.arguments[1].as_signed()
                && earlier.min(by) >= 0 =>
        {
            let total = earlier.saturating_add(by).min(i128::from(width) - 1);
            a.arguments[0].shift_right(number(total), Signed)
        }
        (Div(Unsigned), _) if let Some(power) = power => a.shift_right(number(power), Unsigned),
        (Rem(Unsigned), _) if let Some(power) = power => a & number(mask(power as u32) as i128),
        (Div(Signed), _) if let Some(power) = power.filter(|_| are_natural) => {
            a.shift_right(number(power), Signed)
        }
        (Div(Unsigned), _) if are_natural => a.quotient(b, Signed),
        (Rem(Unsigned), _) if are_natural => a.remainder(b, Signed),
        _ => return None,
    })
}

/// Does the second format hold every number of the first?
fn is_exact(from: Sort, to: Sort) -> bool {
    let parts = |sort: Sort| sort.float().map(|kind| (kind.precision(), kind.largest()));
    parts(from).zip(parts(to)).is_some_and(|(from, to)| from.0 <= to.0 && from.1 <= to.1)
}

/// The narrower float that a term is an exact extension of.
fn unextended(term: Term) -> Option<Term> {
    let &inner = term.arguments.first()?;
    (matches!(term.operator, Convert(_)) && is_exact(inner.sort, term.sort)).then_some(inner)
}

fn floats(operator: Operator, arguments: &[Term], sort: Sort) -> Option<Term> {
    let (&a, &b) = (arguments.first()?, arguments.last()?);
    Some(match (operator, &a.arguments[..]) {
        (Negate, &[x]) if a.operator == Negate => x,
        (ToBits, &[x]) if a.operator == FromBits => x,
        (FromBits, &[x]) if a.operator == ToBits && x.sort == sort => x,
        (ToBits, &[condition, x, y]) if a.operator == IfElse => {
            condition.if_else(x.to_bits(), y.to_bits())
        }
        (Negate | Abs, _) => Term::new(operator, &[unextended(a)?], unextended(a)?.sort)
            .convert(sort, Rounding::NearestEven),
        (IsNan, _) => unextended(a)?.is_nan(),
        (FloatMul | FloatDiv, _) if b.as_float() == Some(1.0) => a,
        (FloatEqual, _) if b.as_float().is_some_and(|value| value.abs() > 0.0) => a.equals(b),
        (Convert(_), _) if a.sort == sort => a,
        (Convert(rounding), _) if let Some(narrow) = unextended(a) => {
            narrow.convert(sort, rounding)
        }
        // With more than twice the precision, rounding a second time changes nothing (Figueroa, 1995).
        (Convert(Rounding::NearestEven), wide)
            if matches!(a.operator, FloatAdd | FloatMul | FloatDiv | Sqrt)
                && (a.width(), sort.width() <= 32) == (64, true) =>
        {
            let narrow = wide.iter().map(|&x| unextended(x).filter(|x| x.sort == sort));
            Term::new(a.operator, &narrow.collect::<Option<Vec<_>>>()?, sort)
        }
        _ => return None,
    })
}
