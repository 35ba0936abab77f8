//! Ops that take or give floats, under their fast-math flags.

use super::{Lane, Site};
use crate::term::{Operator, Rounding, Sign, Term};

pub(super) const OPS: &str = "
    arith.addf arith.subf arith.mulf arith.divf arith.negf arith.maximumf arith.minimumf
    arith.maxnumf arith.minnumf arith.cmpf arith.extf arith.truncf arith.sitofp arith.uitofp
    arith.fptosi arith.fptoui math.absf math.sqrt math.fma math.copysign math.clampf math.floor
    math.ceil math.trunc math.round math.roundeven math.isnan math.isinf math.isfinite math.isnormal
    tt.precise_sqrt tt.precise_divf tt.clampf";

/// Of these it is only known that equal operands give equal results.
pub(super) const UNINTERPRETED: &str = "
    arith.remf math.rsqrt math.cbrt math.exp math.exp2 math.expm1 math.log math.log2 math.log10
    math.log1p math.sin math.cos math.tan math.asin math.acos math.atan math.atan2 math.sinh math.cosh
    math.tanh math.asinh math.acosh math.atanh math.erf math.erfc math.powf";

pub(super) fn encode(site: &Site) -> Option<Lane> {
    let values: Vec<_> = site.operands.iter().map(|operand| operand.value).collect();
    let (op, a, b) = (site.name.split_once('.')?.1, values[0], *values.last()?);
    let plain = |value| Lane::derived(value, site.operands);
    let excluded = |x: Term| site.has("nnan") & x.is_nan() | site.has("ninf") & x.is_infinite();
    let has_excluded_operand = || Term::any(values.iter().map(|&x| excluded(x)));
    match op {
        "sitofp" | "uitofp" => {
            return Some(plain(Term::new(
                Operator::FromInt(Sign::of(op == "sitofp")),
                &[a],
                site.sort,
            )));
        }
        "fptosi" | "fptoui" => {
            let (whole, fits) = a.to_int(site.sort.width(), Sign::of(op == "fptosi"));
            return Some(plain(whole).poisoned_if(!fits));
        }
        _ if site.sort.float().is_none() => {
            let holds = test(op, site.case, a, b)?;
            return Some(plain(holds.to_bit()).poisoned_if(has_excluded_operand()));
        }
        _ => {}
    }
    let value = compute(site, op, &values)?;
    let mut result = plain(value).poisoned_if(has_excluded_operand() | excluded(value));
    let is_signless = |operand: &Lane| operand.signless | site.has("nsz") & operand.value.is_zero();
    let picks_any_zero = match op {
        "maxnumf" | "minnumf" => a.is_zero() & b.is_zero() & !a.equals(b),
        _ => false.into(),
    };
    let takes_signless = Term::any(site.operands.iter().map(|operand| operand.signless));
    result.signless = value.is_zero() & (site.has("nsz") | takes_signless | picks_any_zero);
    result.approximate =
        result.approximate | Term::any(rounding_flags(op).iter().map(|flag| site.has(flag)));
    let last = site.operands.last()?;
    result.arbitrary = result.arbitrary
        | match op {
            "copysign" => {
                last.has_open_bits() | is_signless(last) & !value.is_zero() & !value.is_nan()
            }
            "divf" | "precise_divf" | "rsqrt" => is_signless(last) & !value.is_nan(),
            "atan2" | "powf" => Term::any((0..2).map(|position| {
                let mut flipped = values.clone();
                flipped[position] = -flipped[position];
                let other = Term::new(value.operator, &flipped, value.sort);
                is_signless(&site.operands[position]) & !value.is_nan() & !other.float_equals(value)
            })),
            _ => false.into(),
        };
    Some(result)
}

/// The flags that let an op round otherwise.
fn rounding_flags(op: &str) -> &'static [&'static str] {
    match op {
        "minimumf" | "maximumf" | "minnumf" | "maxnumf" | "negf" | "absf" | "copysign"
        | "clampf" | "floor" | "ceil" | "trunc" | "round" | "roundeven" => &[],
        "addf" | "subf" | "mulf" | "fma" => &["reassoc", "contract"],
        _ => &["reassoc", "arcp", "contract", "afn"],
    }
}

fn compute(site: &Site, op: &str, values: &[Term]) -> Option<Term> {
    let (a, b) = (values[0], *values.last()?);
    let whole = |rounding| a.map(Operator::RoundToIntegral(rounding));
    Some(match op {
        "addf" => a + b,
        "subf" => a - b,
        "mulf" => a * b,
        "divf" | "precise_divf" => a.with(Operator::FloatDiv, b),
        "fma" => Term::new(Operator::Fma, values, site.sort),
        "sqrt" | "precise_sqrt" => a.map(Operator::Sqrt),
        "negf" => -a,
        "absf" => a.map(Operator::Abs),
        "copysign" => {
            let magnitude = a.map(Operator::Abs);
            site.operands[1].bits.is_negative().if_else(-magnitude, magnitude)
        }
        "maximumf" => maximum(a, b),
        "minimumf" => -maximum(-a, -b),
        "maxnumf" => max_number(a, b),
        "minnumf" => -max_number(-a, -b),
        "clampf" if site.name == "math.clampf" => maximum(-maximum(-a, -b), values[1]),
        "clampf" => {
            let max = if site.case == Some("all") { maximum } else { max_number };
            -max(-max(a, values[1]), -b)
        }
        "floor" => whole(Rounding::Down),
        "ceil" => whole(Rounding::Up),
        "trunc" => whole(Rounding::TowardZero),
        "round" => whole(Rounding::NearestAway),
        "roundeven" => whole(Rounding::NearestEven),
        "extf" | "truncf" => {
            let rounding = match site.case {
                Some("downward") => Rounding::Down,
                Some("upward") => Rounding::Up,
                Some("toward_zero") => Rounding::TowardZero,
                Some("to_nearest_away") => Rounding::NearestAway,
                _ => Rounding::NearestEven,
            };
            a.convert(site.sort, rounding)
        }
        _ => {
            let name = UNINTERPRETED.split_whitespace().find(|name| *name == site.name)?;
            Term::new(Operator::Uninterpreted(name), values, site.sort)
        }
    })
}

/// A NaN wins, and 0.0 is above -0.0.
fn maximum(a: Term, b: Term) -> Term {
    let takes_b = b.is_nan() | a.less(b, Sign::Signed) | a.float_equals(b) & a.is_negative();
    takes_b.if_else(b, a)
}

fn max_number(a: Term, b: Term) -> Term {
    a.is_nan().if_else(b, b.is_nan().if_else(a, maximum(a, b)))
}

fn test(op: &str, predicate: Option<&str>, a: Term, b: Term) -> Option<Term> {
    let less = |x: Term, y| x.less(y, Sign::Signed);
    Some(match op {
        "isnan" => a.is_nan(),
        "isinf" => a.is_infinite(),
        "isfinite" => a.is_finite(),
        "isnormal" => {
            let kind = a.sort.float()?;
            a.is_finite() & !less(a.map(Operator::Abs), Term::float(kind.smallest_normal()?, kind))
        }
        "cmpf" => {
            let (is_unordered, predicate) = (a.is_nan() | b.is_nan(), predicate?);
            let holds = match &predicate[1..] {
                _ if predicate == "true" => true.into(),
                _ if predicate == "ord" => !is_unordered,
                "eq" => a.float_equals(b),
                "ne" => less(a, b) | less(b, a),
                "lt" => less(a, b),
                "le" => less(a, b) | a.float_equals(b),
                "gt" => less(b, a),
                "ge" => less(b, a) | a.float_equals(b),
                _ => false.into(),
            };
            holds | Term::from(predicate.starts_with('u')) & is_unordered
        }
        _ => return None,
    })
}
