//! The `math` dialect. Transcendental functions are computed in `f64` and rounded.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use super::arith::{binary, maximum};
use super::fast_math::{FastMath, Nature, float_op, float_test};
use super::{Compiled, elementwise};
use crate::interpret::integer::{Binary, Number};
use crate::interpret::machine::Run;
use crate::interpret::program::Action;
use crate::interpret::site::Site;
use crate::interpret::value::{Lane, map_bits, map_lanes};

pub(super) fn compile(op: &str, site: &mut Site) -> Compiled {
    if let Some((f, nature)) = unary(op) {
        return float_op(site, nature, move |[x]| f(x)).map(Some);
    }
    Ok(Some(match op {
        "powf" => float_op(site, Nature::Smooth, |[x, y]| libm::pow(x, y))?,
        "atan2" => float_op(site, Nature::Smooth, |[y, x]| libm::atan2(y, x))?,
        "copysign" => float_op(site, Nature::ReadsSign, |[x, sign]| x.copysign(sign))?,
        "clampf" => {
            float_op(site, Nature::Smooth, |[x, low, high]| maximum(-maximum(-x, -high), low))?
        }
        "fma" => {
            let format = site.result(0)?.format()?;
            float_op(site, Nature::Smooth, move |[a, b, c]| format.fused_multiply_add(a, b, c))?
        }
        "fpowi" => float_to_integer_power(site)?,
        "isnan" => float_test(site, |[x]| x.is_nan())?,
        "isinf" => float_test(site, |[x]| x.is_infinite())?,
        "isfinite" => float_test(site, |[x]| x.is_finite())?,
        "isnormal" => {
            let smallest = site.operand(0)?.format()?.smallest_normal();
            float_test(site, move |[x]| x.is_finite() && x.abs() >= smallest)?
        }
        "ipowi" => binary(site, Binary::Pow, true)?,
        "absi" => of_integer(site, true, |x, _| x.abs())?,
        "ctlz" => of_integer(site, false, |x, width| (width - x.bits()).into())?,
        "cttz" => of_integer(site, false, |x, width| x.trailing_zeros().unwrap_or(width).into())?,
        "ctpop" => of_integer(site, false, |x, _| x.magnitude().count_ones().into())?,
        _ => return Ok(None),
    }))
}

type Unary = fn(f64) -> f64;

fn unary(op: &str) -> Option<(Unary, Nature)> {
    let smooth: Unary = match op {
        "floor" => return Some((f64::floor, Nature::Stepped)),
        "ceil" => return Some((f64::ceil, Nature::Stepped)),
        "trunc" => return Some((f64::trunc, Nature::Stepped)),
        "round" => return Some((f64::round, Nature::Stepped)),
        "roundeven" => return Some((f64::round_ties_even, Nature::Stepped)),
        "absf" => f64::abs,
        "sqrt" => f64::sqrt,
        "rsqrt" => |x| 1.0 / x.sqrt(),
        "cbrt" => libm::cbrt,
        "exp" => libm::exp,
        "exp2" => libm::exp2,
        "expm1" => libm::expm1,
        "log" => libm::log,
        "log2" => libm::log2,
        "log10" => libm::log10,
        "log1p" => libm::log1p,
        "sin" => libm::sin,
        "cos" => libm::cos,
        "tan" => libm::tan,
        "asin" => libm::asin,
        "acos" => libm::acos,
        "atan" => libm::atan,
        "sinh" => libm::sinh,
        "cosh" => libm::cosh,
        "tanh" => libm::tanh,
        "asinh" => libm::asinh,
        "acosh" => libm::acosh,
        "atanh" => libm::atanh,
        "erf" => libm::erf,
        "erfc" => libm::erfc,
        _ => return None,
    };
    Some((smooth, Nature::Smooth))
}

fn of_integer(site: &mut Site, signed: bool, f: fn(BigInt, u64) -> BigInt) -> Run<Action> {
    let width = site.result(0)?.int_width()?;
    let apply =
        move |[bits]: [u64; 1]| f(BigInt::read(bits, width, signed), width.into()).wrap(width);
    Ok(elementwise(site, move |operands| Ok(map_bits(operands, apply))))
}

fn float_to_integer_power(site: &mut Site) -> Run<Action> {
    let (format, width) = (site.result(0)?.format()?, site.operand(1)?.int_width()?);
    let flags = FastMath::of(site);
    Ok(elementwise(site, move |operands| {
        map_lanes(operands, |[base, power]| {
            let exponent = BigInt::signed(power.bits, width);
            let magnitude = libm::pow(base.float().abs(), exponent.to_f64().unwrap_or(f64::NAN));
            let sign = if exponent.bit(0) { base.float() } else { 1.0 };
            let result = Lane::new(format.round(magnitude.copysign(sign)).to_bits());
            Ok(Lane {
                marks: flags.marks(result.marked(flags.marks(base) | power.marks)),
                ..result
            })
        })
    }))
}
