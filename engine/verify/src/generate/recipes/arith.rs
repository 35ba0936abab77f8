//! Casts, whose widths have to be in order, and `arith.select`.

use std::cmp::Ordering;

use rewarp_ir::{Attr, Type};

use super::{Fit, Precedence, Recipe};
use crate::generate::sketch::ensure;

pub(super) fn recipe(op: &str) -> Option<(Precedence, Recipe)> {
    let recipe: Recipe = match op {
        "extsi" | "extui" | "extf" => {
            |fit| cast(fit, |from, to| widths(from, to) == Some(Ordering::Less))
        }
        "trunci" => narrow,
        "truncf" => round,
        "bitcast" => |fit| cast(fit, |from, to| widths(from, to) == Some(Ordering::Equal)),
        "index_cast" | "index_castui" => cast_index,
        // Only the newest MLIR can write their flags in custom form.
        "isnan" | "isinf" | "isfinite" | "isnormal" => {
            return Some((Precedence::Any, without_flags));
        }
        "select" => return Some((Precedence::Any, select)),
        _ => return None,
    };
    Some((Precedence::Narrow, recipe))
}

pub(super) fn widths(from: Type, to: Type) -> Option<Ordering> {
    ensure(!from.is_index() && !to.is_index())?;
    Some(from.bit_width()?.cmp(&to.bit_width()?))
}

/// An op that changes the element type alone, in a way that `allowed` accepts.
pub(super) fn cast(fit: &mut Fit, allowed: fn(Type, Type) -> bool) -> Option<()> {
    let (source, result) = (fit.operand(0)?, fit.result()?);
    let is_backward = fit.sketch.ty(result).is_some();
    let (first, second) = if is_backward { (result, source) } else { (source, result) };
    let fits = |known: Type, other: Type| {
        let (from, to) = if is_backward { (other, known) } else { (known, other) };
        from.with_element(to.element()) == to && allowed(from.element(), to.element())
    };
    let (elements, open) = (fit.elements(&[]), fit.sketch.open_type(second).clone());
    let has_partner = |ty: Type| {
        elements
            .iter()
            .map(|&element| ty.with_element(element))
            .any(|other| open.admits(other) && fits(ty, other))
    };
    let known = fit.draw(first, &[], has_partner)?;
    let other = fit.draw(second, &[known], |other| fits(known, other))?;
    ensure(fits(known, other))
}

fn narrow(fit: &mut Fit) -> Option<()> {
    cast(fit, |from, to| widths(from, to) == Some(Ordering::Greater))
}

/// Unlike other ops, this one has a rounding mode in every MLIR that is in use.
fn round(fit: &mut Fit) -> Option<()> {
    if fit.attr("roundingmode").is_none() && fit.palette.tape.below(4) == 3 {
        let mode = fit.palette.tape.pick(&["toward_zero", "upward", "downward"]);
        fit.set_attr("roundingmode", Attr::string(mode))?;
    }
    narrow(fit)
}

fn without_flags(fit: &mut Fit) -> Option<()> {
    fit.keep_defaults(fit.node);
    Some(())
}

fn cast_index(fit: &mut Fit) -> Option<()> {
    fit.keep_defaults(fit.node);
    cast(fit, |from, to| from.is_index() != to.is_index() && (from.is_int() || to.is_int()))
}

fn select(fit: &mut Fit) -> Option<()> {
    let (condition, result) = (fit.operand(0)?, fit.result()?);
    let mask = fit.sketch.ty(condition).filter(|mask| mask.shape().is_some());
    let ty = fit.draw(result, mask.as_slice(), |ty| {
        mask.is_none_or(|mask| mask.with_element(ty.element()) == ty)
    })?;
    if fit.sketch.ty(condition).is_none() {
        let is_scalar = fit.palette.tape.one_in(6) || ty.dialect_name().is_some();
        fit.sketch.set_type(
            condition,
            if is_scalar { Type::bool() } else { ty.with_element(Type::bool()) },
        )?;
    }
    Some(())
}
