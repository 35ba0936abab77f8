//! Ops on integers.

use super::{Effect, Lane, Site};
use crate::term::Sign::{Signed, Unsigned};
use crate::term::{Arithmetic, Operator, Sign, Term};

pub(super) const OPS: &str = "
    arith.addi arith.subi arith.muli arith.divsi arith.divui arith.ceildivsi arith.ceildivui
    arith.floordivsi arith.remsi arith.remui arith.shli arith.shrsi arith.shrui arith.andi arith.ori
    arith.xori arith.minsi arith.minui arith.maxsi arith.maxui arith.addui_extended
    arith.mulsi_extended arith.mului_extended arith.cmpi arith.extsi arith.extui arith.trunci
    arith.index_cast arith.index_castui math.absi math.ctlz math.cttz math.ctpop tt.mulhiui";

pub(super) fn encode(site: &Site) -> Option<Effect> {
    let (a, b) = (site.operands.first()?.value, site.operands.last()?.value);
    let op = site.name.split_once('.')?.1;
    let sign = Sign::of(!op.contains("ui"));
    let lane = |value| Lane::derived(value, site.operands);
    let breaks_promise = |wraps: &dyn Fn(Sign) -> Term| {
        site.has("nsw") & wraps(Signed) | site.has("nuw") & wraps(Unsigned)
    };
    let arithmetic = |op| {
        let wraps = breaks_promise(&|sign| a.overflows(op, b, sign));
        lane(a.with(Operator::Wrapping(op), b)).poisoned_if(wraps)
    };
    let shifts_too_far = || !b.less(b.like(b.width().into()), Unsigned);
    let both =
        |low, high| Effect { results: vec![lane(low), lane(high)], is_undefined: false.into() };
    let result = match op {
        "addi" => arithmetic(Arithmetic::Add),
        "subi" => arithmetic(Arithmetic::Sub),
        "muli" => arithmetic(Arithmetic::Mul),
        "divsi" | "divui" | "ceildivsi" | "ceildivui" | "floordivsi" | "remsi" | "remui" => {
            return Some(division(site, op, sign));
        }
        "shli" => {
            let shifted = a.shift_left(b);
            let loses_bits = breaks_promise(&|sign| !shifted.shift_right(b, sign).equals(a));
            lane(shifted).poisoned_if(shifts_too_far() | loses_bits)
        }
        "shrsi" | "shrui" => {
            let shifted = a.shift_right(b, sign);
            let is_inexact = site.has("isExact") & !shifted.shift_left(b).equals(a);
            lane(shifted).poisoned_if(shifts_too_far() | is_inexact)
        }
        "andi" => lane(a & b),
        "ori" => lane(a | b),
        "xori" => lane(a ^ b),
        "minsi" | "minui" => lane(a.minimum(b, sign)),
        "maxsi" | "maxui" => lane(a.maximum(b, sign)),
        "mulhiui" => lane(a.with(Operator::MulHigh(sign), b)),
        "mulsi_extended" | "mului_extended" => {
            return Some(both(a * b, a.with(Operator::MulHigh(sign), b)));
        }
        "addui_extended" => {
            return Some(both(a + b, a.overflows(Arithmetic::Add, b, sign).to_bit()));
        }
        "cmpi" => lane(compare(site.case?, a, b)?.to_bit()),
        "extsi" | "extui" | "trunci" | "index_cast" | "index_castui" => {
            let resized = a.resize(site.sort.width(), sign);
            let loses_bits = breaks_promise(&|sign| !resized.resize(a.width(), sign).equals(a));
            lane(resized).poisoned_if(loses_bits | site.has("nonNeg") & a.is_negative())
        }
        "absi" => lane(a.is_negative().if_else(-a, a)),
        "ctlz" => lane(a.leading_zeros()),
        "cttz" => lane(a.trailing_zeros()),
        "ctpop" => lane(a.count_ones()),
        _ => return None,
    };
    Some(result.into())
}

fn division(site: &Site, op: &str, sign: Sign) -> Effect {
    let (dividend, divisor) = (site.operands[0], site.operands[1]);
    let (a, b) = (dividend.value, divisor.value);
    let value = match op {
        "remsi" | "remui" => a.remainder(b, sign),
        "divsi" | "divui" => a.quotient(b, sign),
        _ => a.rounded_quotient(b, sign, op != "floordivsi"),
    };
    // Poison stands for any number, the least included.
    let overflows =
        Term::from(sign == Signed) & b.equals(b.like(-1)) & (dividend.poison | a.is_least());
    let is_inexact = site.has("isExact") & !a.remainder(b, sign).is_zero();
    Effect {
        results: vec![Lane::derived(value, site.operands).poisoned_if(is_inexact)],
        is_undefined: divisor.poison | b.is_zero() | overflows,
    }
}

fn compare(predicate: &str, a: Term, b: Term) -> Option<Term> {
    let sign = Sign::of(predicate.starts_with('s'));
    Some(match predicate.trim_start_matches(['s', 'u']) {
        "eq" => a.equals(b),
        "ne" => !a.equals(b),
        "lt" => a.less(b, sign),
        "le" => !b.less(a, sign),
        "gt" => b.less(a, sign),
        "ge" => !a.less(b, sign),
        _ => return None,
    })
}
