//! Operators on constants.

use super::{Arithmetic, Bounds, Operator, Rounding, Sign, Sort, Term, mask};

/// The constant that it comes to, if all arguments are constants and it is one that can be computed here.
pub(super) fn fold(operator: Operator, arguments: &[Term], sort: Sort) -> Option<Term> {
    if arguments.iter().any(|argument| argument.bits().is_none()) {
        return None;
    }
    let (&a, &b) = (arguments.first()?, arguments.last()?);
    on_bits(operator, a, b)
        .map(|bits| Term::constant(bits, sort))
        .or_else(|| on_floats(operator, a, b, sort))
}

fn on_bits(operator: Operator, a: Term, b: Term) -> Option<u128> {
    use Operator::*;
    use Sign::*;
    let (x, y, width) = (a.bits()?, b.bits()?, a.width());
    let (signed_x, signed_y) = (a.as_signed()?, b.as_signed()?);
    let amount = u32::try_from(y).unwrap_or(u32::MAX);
    Some(match operator {
        Not => !x,
        And | BitAnd => x & y,
        Or | BitOr => x | y,
        BitXor => x ^ y,
        Equal => (x == y).into(),
        Less(Signed) => (signed_x < signed_y).into(),
        Less(Unsigned) => (x < y).into(),
        Wrapping(op) | Exact(op) => match op {
            Arithmetic::Add => x.wrapping_add(y),
            Arithmetic::Sub => x.wrapping_sub(y),
            Arithmetic::Mul => x.wrapping_mul(y),
        },
        Overflows(op, Signed) => Bounds::of_exact(op, a.bounds, b.bounds, width).is_none().into(),
        Overflows(op, Unsigned) => {
            let exact = match op {
                Arithmetic::Add => x.checked_add(y),
                Arithmetic::Sub => x.checked_sub(y),
                Arithmetic::Mul => x.checked_mul(y),
            };
            exact.is_none_or(|exact| exact > mask(width)).into()
        }
        MulHigh(Signed) => signed_x.checked_mul(signed_y)?.unbounded_shr(width) as u128,
        MulHigh(Unsigned) => x.checked_mul(y)?.unbounded_shr(width),
        Div(Signed) => signed_x.checked_div(signed_y).unwrap_or(0) as u128,
        Div(Unsigned) => x.checked_div(y).unwrap_or(0),
        Rem(Signed) => signed_x.checked_rem(signed_y).unwrap_or(0) as u128,
        Rem(Unsigned) => x.checked_rem(y).unwrap_or(0),
        ShiftLeft => x.unbounded_shl(amount),
        ShiftRight(Signed) => signed_x.unbounded_shr(amount) as u128,
        ShiftRight(Unsigned) => x.unbounded_shr(amount),
        Resize(Signed) => signed_x as u128,
        Resize(Unsigned) | ToBits => x,
        _ => return None,
    })
}

/// Computing in `f64` and rounding again gives the correctly rounded result of these operators.
fn on_floats(operator: Operator, a: Term, b: Term, sort: Sort) -> Option<Term> {
    use Operator::*;
    let float = |value: f64| Some(Term::float(value, sort.float()?));
    match operator {
        FromBits => return float(sort.float()?.decode(a.bits()? as u64)),
        FromInt(sign) => {
            let value =
                if sign == Sign::Signed { a.as_signed()? } else { a.bits()?.try_into().ok()? };
            let is_rounded_once = sort.width() == 64 || value as f64 as i128 == value;
            return float(value as f64).filter(|_| is_rounded_once);
        }
        _ => {}
    }
    let (x, y) = (a.as_float()?, b.as_float()?);
    match operator {
        FloatAdd => float(x + y),
        FloatMul => float(x * y),
        FloatDiv => float(x / y),
        Sqrt => float(x.sqrt()),
        Negate => float(-x),
        Abs => float(x.abs()),
        RoundToIntegral(Rounding::NearestEven) => float(x.round_ties_even()),
        RoundToIntegral(Rounding::NearestAway) => float(x.round()),
        RoundToIntegral(Rounding::Down) => float(x.floor()),
        RoundToIntegral(Rounding::Up) => float(x.ceil()),
        RoundToIntegral(Rounding::TowardZero) => float(x.trunc()),
        Convert(Rounding::NearestEven) => float(x),
        ToInt(Sign::Signed) => Some(Term::constant(x as i128 as u128, sort)),
        ToInt(Sign::Unsigned) => Some(Term::constant(x as u128, sort)),
        FloatLess => Some((x < y).into()),
        FloatEqual => Some((x == y).into()),
        IsNan => Some(x.is_nan().into()),
        _ => None,
    }
}
