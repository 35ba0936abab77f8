//! The `arith` dialect.

use std::cmp::Ordering;

use smallvec::smallvec;

use super::fast_math::{FastMath, Nature, denoise, float_op, float_test, reveal, settle};
use super::{Compiled, action, constant, elementwise, exactly, well_formed};
use crate::interpret::float::Rounding;
use crate::interpret::integer::{self, Arithmetic, Binary, Fault, OverflowFlags, mask};
use crate::interpret::machine::{Run, Stop, require_same_shapes};
use crate::interpret::program::Action;
use crate::interpret::site::Site;
use crate::interpret::value::{Element, Lane, Marks, Value, map_bits, map_lanes};

pub(super) fn compile(op: &str, site: &mut Site) -> Compiled {
    Ok(Some(match op {
        "constant" => {
            (site.is_lanewise, site.cost) = (true, 0);
            let kind = site.result(0)?;
            constant(site.constant("value", &kind)?)
        }
        "addi" => binary(site, Binary::Add, true)?,
        "subi" => binary(site, Binary::Sub, true)?,
        "muli" => binary(site, Binary::Mul, true)?,
        "divsi" | "divui" => binary(site, Binary::Div, op == "divsi")?,
        "ceildivsi" | "ceildivui" => binary(site, Binary::CeilDiv, op == "ceildivsi")?,
        "floordivsi" => binary(site, Binary::FloorDiv, true)?,
        "remsi" | "remui" => binary(site, Binary::Rem, op == "remsi")?,
        "shli" => binary(site, Binary::ShiftLeft, true)?,
        "shrsi" | "shrui" => binary(site, Binary::ShiftRight, op == "shrsi")?,
        "andi" => binary(site, Binary::And, false)?,
        "ori" => binary(site, Binary::Or, false)?,
        "xori" => binary(site, Binary::Xor, false)?,
        "minsi" | "minui" => binary(site, Binary::Min, op == "minsi")?,
        "maxsi" | "maxui" => binary(site, Binary::Max, op == "maxsi")?,
        "addui_extended" | "mului_extended" | "mulsi_extended" => extended(site, op)?,
        "cmpi" => compare_integers(site)?,
        // One condition picks a whole tensor, and the other may have other sizes.
        "select" if !site.operand(0)?.is_tensor() && site.result(0)?.is_tensor() => {
            super::function(|_, operands| select(&operands))
        }
        "select" => elementwise(site, select),
        "extsi" | "trunci" | "index_cast" => resize(site, true)?,
        "extui" | "index_castui" => resize(site, false)?,
        "sitofp" | "uitofp" => integer_to_float(site, op == "sitofp")?,
        "fptosi" | "fptoui" => float_to_integer(site, op == "fptosi")?,
        "extf" | "truncf" => convert_float(site, rounding(site), f64::INFINITY)?,
        "bitcast" => bitcast(site)?,
        "addf" => float_op(site, Nature::Smooth, |[a, b]| a + b)?,
        "subf" => float_op(site, Nature::Smooth, |[a, b]| a - b)?,
        "mulf" => float_op(site, Nature::Smooth, |[a, b]| a * b)?,
        "divf" => float_op(site, Nature::Smooth, |[a, b]| a / b)?,
        "remf" => float_op(site, Nature::Stepped, |[a, b]| a % b)?,
        "negf" => float_op(site, Nature::Smooth, |[a]| -a)?,
        "maximumf" => float_op(site, Nature::Smooth, |[a, b]| maximum(a, b))?,
        "minimumf" => float_op(site, Nature::Smooth, |[a, b]| -maximum(-a, -b))?,
        "maxnumf" => float_op(site, Nature::PicksAnyZero, |[a, b]| max_number(a, b))?,
        "minnumf" => float_op(site, Nature::PicksAnyZero, |[a, b]| -max_number(-a, -b))?,
        "cmpf" => compare_floats(site)?,
        _ => return Ok(None),
    }))
}

pub(super) fn maximum(a: f64, b: f64) -> f64 {
    match a.partial_cmp(&b) {
        None => f64::NAN,
        _ if a.total_cmp(&b) == Ordering::Less => b,
        _ => a,
    }
}

pub(super) fn max_number(a: f64, b: f64) -> f64 {
    match (a.is_nan(), b.is_nan()) {
        (true, _) => b,
        (_, true) => a,
        _ => maximum(a, b),
    }
}

fn overflow_flags(site: &Site) -> OverflowFlags {
    let flags = site.flags("overflowFlags");
    let has = |name| flags.contains(&name);
    OverflowFlags {
        no_signed_wrap: has("nsw"),
        no_unsigned_wrap: has("nuw"),
        exact: site.is_set("isExact"),
    }
}

pub(super) fn binary(site: &mut Site, op: Binary, signed: bool) -> Run<Action> {
    let (width, flags) = (site.result(0)?.int_width()?, overflow_flags(site));
    let arithmetic = Arithmetic { op, signed, width, flags };
    let mask = mask(width);
    let is_plain = width <= 64 && flags == OverflowFlags::default();
    Ok(elementwise(site, move |operands| {
        let defined = || !operands.iter().any(|operand| operand.marks().has(Marks::UNDEFINED));
        Ok(match op {
            Binary::Add if is_plain => map_bits(operands, |[a, b]| a.wrapping_add(b) & mask),
            Binary::Sub if is_plain => map_bits(operands, |[a, b]| a.wrapping_sub(b) & mask),
            Binary::Mul if is_plain => map_bits(operands, |[a, b]| a.wrapping_mul(b) & mask),
            Binary::And if is_plain && defined() => map_bits(operands, |[a, b]| a & b),
            Binary::Or if is_plain && defined() => map_bits(operands, |[a, b]| a | b),
            Binary::Xor if is_plain => map_bits(operands, |[a, b]| a ^ b),
            _ => map_lanes(operands, |[a, b]| binary_lane(arithmetic, a, b))?,
        })
    }))
}

fn binary_lane(arithmetic: Arithmetic, a: Lane, b: Lane) -> Run<Lane> {
    let mut marks = a.marks | b.marks;
    let absorbing = match arithmetic.op {
        Binary::And => Some(0),
        Binary::Or => Some(integer::wrap(-1, arithmetic.width)),
        _ => None,
    };
    if absorbing.is_some_and(|bits| [a, b].contains(&Lane::new(bits))) {
        marks = marks.without(Marks::UNDEFINED);
    }
    if arithmetic.op.divides() && b.marks.has(Marks::POISON) {
        return Err(Stop::undefined("division by poison"));
    }
    // Poison stands for any number, the least included. Otherwise a rule that replaces it by that would seem wrong.
    let is_minus_one = || arithmetic.signed && b == Lane::new(integer::wrap(-1, arithmetic.width));
    if arithmetic.op.divides() && a.marks.has(Marks::POISON) && is_minus_one() {
        return Err(Stop::undefined("signed division of poison by -1"));
    }
    match arithmetic.apply(a.bits, b.bits) {
        Ok(bits) => Ok(Lane { bits, marks }),
        // Kernels divide in masked-off lanes, whose zeros are only stand-ins.
        Err(_) if b.marks.has(Marks::UNDEFINED) => Ok(Lane { bits: 0, marks }),
        Err(Fault::Poison) => Ok(Lane::POISON.marked(marks)),
        Err(Fault::Undefined(why)) => Err(Stop::undefined(why)),
    }
}

/// An op with a low result and a high result, or a carry.
fn extended(site: &mut Site, op: &str) -> Run<Action> {
    let (width, adds) = (site.result(0)?.int_width()?, op == "addui_extended");
    let (signed, flags) = (op == "mulsi_extended", OverflowFlags::default());
    site.is_lanewise = true;
    Ok(action(move |_, operands| {
        require_same_shapes(&operands)?;
        let operands = exactly(operands)?;
        let compute = |op| {
            map_lanes(&operands, |[a, b]| {
                binary_lane(Arithmetic { op, signed, width, flags }, a, b)
            })
        };
        if !adds {
            return Ok(smallvec![compute(Binary::Mul)?, compute(Binary::MulHigh)?]);
        }
        let sum = compute(Binary::Add)?;
        let wrapped = |[sum, a]: [u64; 2]| integer::compare(sum, a, width, false).is_lt().into();
        Ok(smallvec![sum.clone(), map_bits(&[sum, operands[0].clone()], wrapped)])
    }))
}

/// A predicate is the set of orderings that satisfy it.
const LESS: u64 = 1;
const EQUAL: u64 = 2;
const GREATER: u64 = 4;
const UNORDERED: u64 = 8;

fn compare_integers(site: &mut Site) -> Run<Action> {
    let (width, predicate) = (site.operand(0)?.element.width(), site.int("predicate")?);
    let accepted = match predicate {
        0 => EQUAL,
        1 => LESS | GREATER,
        2 | 6 => LESS,
        3 | 7 => LESS | EQUAL,
        4 | 8 => GREATER,
        5 | 9 => GREATER | EQUAL,
        _ => return Err(Stop::unsupported("its predicate is unknown")),
    };
    let holds = move |[a, b]: [u64; 2]| {
        accepted >> (integer::compare(a, b, width, predicate < 6) as i32 + 1) & 1
    };
    Ok(elementwise(site, move |operands| Ok(map_bits(operands, holds))))
}

fn compare_floats(site: &mut Site) -> Run<Action> {
    const ORDERED: [u64; 6] = [EQUAL, GREATER, GREATER | EQUAL, LESS, LESS | EQUAL, LESS | GREATER];
    let accepted = match site.int("predicate")? as usize {
        0 => 0,
        predicate @ 1..=6 => ORDERED[predicate - 1],
        7 => LESS | EQUAL | GREATER,
        predicate @ 8..=13 => ORDERED[predicate - 8] | UNORDERED,
        14 => UNORDERED,
        15 => LESS | EQUAL | GREATER | UNORDERED,
        _ => return Err(Stop::unsupported("its predicate is unknown")),
    };
    float_test(site, move |[a, b]| {
        accepted & a.partial_cmp(&b).map_or(UNORDERED, |order| 1 << (order as i32 + 1)) != 0
    })
}

fn select(operands: &[Value; 3]) -> Run<Value> {
    if let [Value::Scalar(Lane { bits, marks }), yes @ Value::Tensor(_), no @ Value::Tensor(_)] =
        operands
    {
        return Ok(if *bits != 0 { yes } else { no }.clone().marked(*marks));
    }
    if operands.iter().all(|operand| operand.marks() == Marks::NONE) {
        return Ok(map_bits(operands, |[flag, yes, no]| if flag != 0 { yes } else { no }));
    }
    map_lanes(operands, |[flag, yes, no]| {
        Ok(if flag.bits != 0 { yes } else { no }.marked(flag.marks))
    })
}

fn resize(site: &mut Site, signed: bool) -> Run<Action> {
    let (from, to) = (site.operand(0)?.int_width()?, site.result(0)?.int_width()?);
    let (flags, non_negative) = (overflow_flags(site), site.is_set("nonNeg"));
    let convert = move |[bits]: [u64; 1]| integer::resize(bits, from, to, signed);
    if flags == OverflowFlags::default() && !non_negative {
        return Ok(elementwise(site, move |operands| Ok(map_bits(operands, convert))));
    }
    Ok(elementwise(site, move |operands| {
        map_lanes(operands, |[lane]| {
            let bits = convert([lane.bits]);
            let lost = |signed| integer::resize(bits, to, from, signed) != lane.bits;
            let broken = (flags.no_signed_wrap && lost(true))
                || (flags.no_unsigned_wrap && lost(false))
                || (non_negative && integer::compare(lane.bits, 0, from, true).is_lt());
            Ok(Lane { bits, marks: lane.marks | Marks::POISON.when(broken) })
        })
    }))
}

fn integer_to_float(site: &mut Site, signed: bool) -> Run<Action> {
    let (width, format) = (site.operand(0)?.int_width()?, site.result(0)?.format()?);
    let convert = move |[bits]: [u64; 1]| integer::to_float(bits, width, signed, format).to_bits();
    Ok(elementwise(site, move |operands| Ok(map_bits(operands, convert))))
}

fn float_to_integer(site: &mut Site, signed: bool) -> Run<Action> {
    let (format, width) = (site.operand(0)?.format()?, site.result(0)?.int_width()?);
    Ok(elementwise(site, move |operands| {
        map_lanes(operands, |[lane]| {
            let bits = integer::from_float(settle(format, lane).float(), width, signed);
            Ok(bits.map_or(Lane::POISON, Lane::new).marked(lane.marks.without(Marks::SIGNLESS)))
        })
    }))
}

fn rounding(site: &Site) -> Rounding {
    match site.int("roundingmode") {
        Ok(1) => Rounding::Down,
        Ok(2) => Rounding::Up,
        Ok(3) => Rounding::TowardZero,
        Ok(4) => Rounding::NearestAway,
        _ => Rounding::NearestEven,
    }
}

/// Converts between float formats, after limiting the magnitude to `limit`.
pub(super) fn convert_float(site: &mut Site, rounding: Rounding, limit: f64) -> Run<Action> {
    let (from, to) = (site.operand(0)?.format()?, site.result(0)?.format()?);
    let flags = FastMath::of(site);
    let convert = move |x: f64| to.round_with(x.clamp(-limit, limit), rounding).to_bits();
    Ok(elementwise(site, move |operands: &[Value; 1]| {
        let is_exact = !operands[0].marks().has(Marks::REORDERED | Marks::SIGNLESS);
        if flags == FastMath::default() && is_exact {
            return Ok(map_bits(operands, |[bits]| convert(f64::from_bits(bits))));
        }
        map_lanes(operands, |[lane]| {
            let widens = to.width() > from.width();
            let bits = convert(if widens { settle(from, lane).float() } else { denoise(lane) });
            Ok(Lane { bits, marks: flags.marks(lane) | flags.marks(Lane::new(bits)) })
        })
    }))
}

pub(super) fn bitcast(site: &mut Site) -> Run<Action> {
    let (from, to) = (site.operand(0)?.element, site.result(0)?.element);
    well_formed(from.width() == to.width())?;
    Ok(elementwise(site, move |operands| {
        map_lanes(operands, |[mut lane]| {
            if let Element::Float(format) = from {
                lane = Lane { marks: reveal(lane), ..settle(format, lane) };
            }
            Ok(Lane { bits: to.decode(from.encode(lane.bits)), ..lane })
        })
    }))
}
