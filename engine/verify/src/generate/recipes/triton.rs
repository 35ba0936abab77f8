//! The shapes and elements of Triton's ops. Their layouts come later.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use rewarp_ir::{Attr, FloatKind, Type};

use super::arith::{cast, widths};
use super::memory::{atomic, descriptor, stage, window};
use super::{Fit, Precedence, Recipe};
use crate::generate::palette::tensor;
use crate::generate::sketch::{Role, Var, ensure};

pub(super) const RANKS: RangeInclusive<usize> = 1..=7;

pub(super) fn recipe(op: &str) -> Option<(Precedence, Recipe)> {
    let recipe: Recipe = match op {
        "dot" => return Some((Precedence::Narrowest, dot)),
        "dot_scaled" => return Some((Precedence::Narrowest, super::packing::scaled_dot)),
        "make_range" => range,
        "expand_dims" => expand,
        "broadcast" => broadcast,
        "trans" => transpose,
        "reshape" => reshape,
        "join" => {
            |fit| fit.operand(0).zip(fit.result()).and_then(|(half, whole)| pair(fit, half, whole))
        }
        "split" => {
            |fit| fit.operand(0).zip(fit.result()).and_then(|(whole, half)| pair(fit, half, whole))
        }
        "cat" => concatenate,
        "unsplat" => |fit| {
            fit.operand(0).zip(fit.result()).and_then(|(tensor, scalar)| {
                fit.set_shapes([(tensor, &[1]), (scalar, &[])]).map(drop)
            })
        },
        "reduce" => |fit| fold(fit, "tt.reduce.return", true),
        "scan" => |fit| fold(fit, "tt.scan.return", false),
        "gather" => gather,
        "histogram" => histogram,
        "fp_to_fp" => convert_float,
        "bitcast" => |fit| cast(fit, |from, to| widths(from, to) == Some(Ordering::Equal)),
        "atomic_rmw" | "atomic_cas" => atomic,
        "make_tensor_descriptor" => descriptor,
        "descriptor_load" => |fit| fit.result().and_then(|data| window(fit, data, 1)),
        "descriptor_store" => |fit| fit.operand(1).and_then(|data| window(fit, data, 2)),
        "local_alloc" => |fit| {
            fit.operand(0).zip(fit.result()).and_then(|(data, buffer)| stage(fit, data, buffer))
        },
        "local_load" => |fit| {
            fit.operand(0).zip(fit.result()).and_then(|(buffer, data)| stage(fit, data, buffer))
        },
        "local_store" => |fit| {
            fit.operand(0).zip(fit.operand(1)).and_then(|(data, buffer)| stage(fit, data, buffer))
        },
        _ => return None,
    };
    Some((Precedence::Narrow, recipe))
}

impl Fit<'_, '_> {
    /// Gives two values one element type and these shapes. An empty shape is a scalar's.
    fn set_shapes(&mut self, parts: [(Var, &[i64]); 2]) -> Option<Type> {
        self.common_element(
            &parts.map(|(var, shape)| (var, Some(shape).filter(|shape| !shape.is_empty()))),
            |_| true,
        )
    }

    /// The shape of `full`, and the axis at which `thin` lacks a dimension, which may have to be a unit.
    fn with_axis(
        &mut self,
        full: Var,
        thin: Var,
        least_rank: usize,
        is_unit: bool,
    ) -> Option<(Vec<i64>, usize)> {
        if let (None, Some(thin)) = (self.shape(full), self.shape(thin)) {
            let (mut shape, axis) = (thin.to_vec(), self.axis("axis", thin.len() + 1)?);
            shape.insert(axis, if is_unit { 1 } else { self.palette.static_size() });
            return Some((shape, axis));
        }
        let least = self
            .attr("axis")
            .and_then(Attr::as_int)
            .map_or(0, |axis| axis.clamp(0, 6) as usize + 1);
        let mut shape = self.some_shape(full, least_rank.max(least)..=*RANKS.end())?;
        let units: Vec<_> = (0..shape.len()).filter(|&dim| shape[dim] == 1).collect();
        if let Some(unit) =
            self.palette.tape.choose(&units).filter(|_| is_unit && self.attr("axis").is_none())
        {
            self.set_attr("axis", Attr::i64(unit as i64))?;
        }
        let axis = self.axis("axis", shape.len())?;
        if is_unit {
            shape[axis] = 1;
        }
        Some((shape, axis))
    }
}

fn without(shape: &[i64], axis: usize) -> Vec<i64> {
    [&shape[..axis], &shape[axis + 1..]].concat()
}

fn range(fit: &mut Fit) -> Option<()> {
    let result = fit.result()?;
    let [start, end] = ["start", "end"].map(|name| fit.attr(name).and_then(Attr::as_int));
    let size = match (start, end) {
        (Some(start), Some(end)) => end.checked_sub(start).filter(|size| size.count_ones() == 1)?,
        _ => fit.some_shape(result, 1..=1)?[0],
    };
    let start =
        start.or(end.map(|end| end - size)).unwrap_or(fit.palette.tape.pick(&[0, 0, 0, size, 3]));
    fit.set_attr("start", Attr::i64(start))?;
    fit.set_attr("end", Attr::i64(start + size))?;
    fit.set_type(result, tensor(&[size], Type::int(32)))
}

fn expand(fit: &mut Fit) -> Option<()> {
    let (source, result) = (fit.operand(0)?, fit.result()?);
    let (shape, axis) = fit.with_axis(result, source, 2, true)?;
    fit.set_shapes([(source, &without(&shape, axis)), (result, &shape)]).map(drop)
}

fn broadcast(fit: &mut Fit) -> Option<()> {
    let (source, result) = (fit.operand(0)?, fit.result()?);
    let (from, to) = match (fit.shape(source), fit.shape(result)) {
        (Some(from), None) => {
            ensure(from.contains(&1) || fit.palette.tape.one_in(8))?;
            (
                from.to_vec(),
                from.iter()
                    .map(|&size| if size == 1 { fit.palette.static_size() } else { size })
                    .collect(),
            )
        }
        (known, _) => {
            let to = fit.some_shape(result, RANKS)?;
            let mut from = to.clone();
            for _ in 0..fit.palette.tape.pick(&[1, 1, 1, 2]) {
                from[fit.palette.tape.below(to.len())] = 1;
            }
            (known.map_or(from, <[i64]>::to_vec), to)
        }
    };
    fit.set_shapes([(source, &from), (result, &to)]).map(drop)
}

fn transpose(fit: &mut Fit) -> Option<()> {
    let (source, result) = (fit.operand(0)?, fit.result()?);
    let is_backward = fit.shape(source).is_none() && fit.shape(result).is_some();
    let ranks = fit
        .attr("order")
        .and_then(Attr::as_ints)
        .map_or(2..=*RANKS.end(), |order| order.len()..=order.len());
    let known = fit.some_shape(if is_backward { result } else { source }, ranks)?;
    let (order, mut other) = (fit.order("order", known.len())?, known.clone());
    for (to, from) in order.into_iter().enumerate() {
        if is_backward { other[from] = known[to] } else { other[to] = known[from] }
    }
    let (from, to) = if is_backward { (other, known) } else { (known, other) };
    fit.set_shapes([(source, &from), (result, &to)]).map(drop)
}

fn reshape(fit: &mut Fit) -> Option<()> {
    let (source, result) = (fit.operand(0)?, fit.result()?);
    let (first, second) =
        if fit.shape(result).is_some() { (result, source) } else { (source, result) };
    let known = fit.some_shape(first, RANKS)?;
    let mut other = vec![1; fit.rank(second, RANKS)];
    for _ in 0..known.iter().product::<i64>().checked_ilog2()? {
        let dim = fit.palette.tape.below(other.len());
        *other.get_mut(dim)? *= 2;
    }
    let other = fit.shape(second).unwrap_or(&other);
    fit.set_shapes([(first, &known), (second, other)]).map(drop)
}

fn pair(fit: &mut Fit, half: Var, whole: Var) -> Option<()> {
    let shape = match fit.shape(whole) {
        Some(whole) => whole.strip_suffix(&[2]).filter(|half| !half.is_empty())?.to_vec(),
        None => fit.some_shape(half, RANKS)?,
    };
    fit.set_shapes([(half, &shape), (whole, &[&shape[..], &[2]].concat())]).map(drop)
}

fn concatenate(fit: &mut Fit) -> Option<()> {
    let (half, whole) = (fit.operand(0)?, fit.result()?);
    let size = match fit.shape(whole) {
        Some(whole) => Some(whole.first()? / 2).filter(|&size| size > 0)?,
        None => fit.some_shape(half, 1..=1)?[0],
    };
    fit.set_shapes([(half, &[size]), (whole, &[2 * size])]).map(drop)
}

/// A reduction, which drops the axis, or a scan.
fn fold(fit: &mut Fit, terminator: &str, drops_axis: bool) -> Option<()> {
    let (arguments, returned) = fit.region(0, terminator)?;
    let lists = [fit.operands(0)?, fit.results()?, returned[0]];
    let given = lists.iter().map(|&list| fit.sketch.lists[list].items.len()).max()?;
    let is_open = lists.iter().chain([&arguments]).all(|&list| fit.sketch.lists[list].is_open());
    let count = given
        .max(fit.sketch.lists[arguments].items.len().div_ceil(2))
        .max(1 + usize::from(is_open && fit.palette.tape.one_in(8)));
    let [sources, results, returned] = lists.map(|list| fit.sketch.exactly(list, count));
    let (sources, results, returned, arguments) =
        (sources?, results?, returned?, fit.sketch.exactly(arguments, 2 * count)?);
    let lead = (0..count)
        .find(|&at| fit.shape(sources[at]).or(fit.shape(results[at])).is_some())
        .unwrap_or(0);
    let (full, thin) = if drops_axis {
        let (full, axis) = fit.with_axis(sources[lead], results[lead], 1, false)?;
        (full.clone(), without(&full, axis))
    } else {
        fit.sketch.same_type(sources[lead], results[lead])?;
        let full = fit.some_shape(sources[lead], RANKS)?;
        fit.axis("axis", full.len())?;
        (full.clone(), full)
    };
    for at in 0..count {
        let (pair, thin) = (
            [arguments[at], arguments[count + at]],
            Some(&thin[..]).filter(|thin| !thin.is_empty()),
        );
        let parts = [
            (sources[at], Some(&full[..])),
            (results[at], thin),
            (pair[0], None),
            (pair[1], None),
            (returned[at], None),
        ];
        let element = fit.common_element(&parts, is_arithmetic)?;
        fit.combine(returned[at], pair, element)?;
    }
    Some(())
}

fn is_arithmetic(ty: Type) -> bool {
    ty.is_int() || ty.as_float().is_some_and(|kind| kind.width() >= 16)
}

fn dot(fit: &mut Fit) -> Option<()> {
    use FloatKind::*;
    let (a, b, c) = (fit.operand(0)?, fit.operand(1)?, fit.operand(2)?);
    let result = fit.result()?;
    fit.sketch.same_type(c, result)?;
    let known_rank = [a, b, c]
        .into_iter()
        .find_map(|var| fit.shape(var).map(<[i64]>::len).or(fit.sketch.open_type(var).rank()));
    let rank = known_rank.unwrap_or(2 + usize::from(fit.palette.tape.one_in(12)));
    ensure(rank == 2 || rank == 3)?;
    let least = if fit.palette.gpu.is_some() { 16 } else { 1 };
    let mut size = |places: [(Var, usize); 2], least: i64| {
        let known = places
            .into_iter()
            .find_map(|(var, back)| fit.shape(var)?.iter().rev().nth(back).copied());
        let drawn = fit.palette.static_size().max(least);
        let drawn =
            if fit.palette.vocabulary.hints.sizes.is_empty() { drawn.min(64) } else { drawn };
        Some(known.unwrap_or(drawn)).filter(|&size| size >= least)
    };
    let [m, n, k] =
        [[(a, 1), (c, 1)], [(b, 0), (c, 0)], [(a, 0), (b, 1)]].map(|places| size(places, least));
    let batch = [a, b, c].into_iter().find_map(|var| fit.shape(var)?.first().copied()).unwrap_or(2);
    let shapes = [[batch, m?, k?], [batch, k?, n?], [batch, m?, n?]];
    let [a_shape, b_shape, c_shape] = shapes.each_ref().map(|shape| &shape[3 - rank..]);
    let (float, int) = (Type::float, Type::int);
    let mut kinds = [
        (F16, F32),
        (F16, F32),
        (BF16, F32),
        (F32, F32),
        (F16, F16),
        (F8E5M2, F32),
        (F8E4M3FN, F32),
    ]
    .map(|(factor, sum)| (float(factor), float(sum)))
    .to_vec();
    kinds.push((int(8), int(32)));
    let hinted = fit.palette.vocabulary.hints.elements.iter().filter(|ty| ty.is_float());
    kinds.extend(hinted.map(|&ty| (ty, if ty == float(F64) { ty } else { float(F32) })));
    kinds.retain(|&(factor, sum)| {
        let parts = [(a, a_shape, factor), (b, b_shape, factor), (c, c_shape, sum)];
        parts
            .into_iter()
            .all(|(var, shape, element)| fit.sketch.open_type(var).admits(tensor(shape, element)))
    });
    let (factor, sum) = fit.palette.tape.choose(&kinds)?;
    if fit.attr("maxNumImpreciseAcc").is_none() {
        fit.set_attr("maxNumImpreciseAcc", Attr::i64(0))?;
    }
    [(a, a_shape, factor), (b, b_shape, factor), (c, c_shape, sum)]
        .into_iter()
        .try_for_each(|(var, shape, element)| fit.set_type(var, tensor(shape, element)))
}

fn gather(fit: &mut Fit) -> Option<()> {
    let (source, indices, result) = (fit.operand(0)?, fit.operand(1)?, fit.result()?);
    let known = [source, indices, result]
        .into_iter()
        .find(|&var| fit.shape(var).is_some())
        .unwrap_or(source);
    let shape = fit.some_shape(known, RANKS)?;
    let axis = fit.axis("axis", shape.len())?;
    fit.sketch.vars[indices].role = Role::Between(0, shape[axis] - 1);
    fit.set_type(indices, tensor(&shape, Type::int(32)))?;
    fit.set_shapes([(source, &shape), (result, &shape)]).map(drop)
}

fn histogram(fit: &mut Fit) -> Option<()> {
    [fit.operand(0)?, fit.result()?].into_iter().try_for_each(|var| {
        let shape = fit.some_shape(var, 1..=1)?;
        fit.set_type(var, tensor(&shape, Type::int(32)))
    })?;
    let wanted = fit.palette.tape.below(2);
    let (source, masks) = (fit.operand(0)?, fit.operands(1)?);
    let mask = fit.sketch.ty(source)?.with_element(Type::bool());
    fit.sketch.close(masks, wanted).into_iter().try_for_each(|var| fit.sketch.set_type(var, mask))
}

fn convert_float(fit: &mut Fit) -> Option<()> {
    cast(fit, |from, to| {
        from.is_float() && to.is_float() && widths(from, to) != Some(Ordering::Equal)
    })?;
    let (source, result) = (fit.operand(0)?, fit.result()?);
    fit.keep_defaults(fit.node);
    if widths(fit.element(source)?, fit.element(result)?) == Some(Ordering::Greater)
        && fit.attr("rounding").is_none()
    {
        let mode = fit.palette.tape.pick(&["rtne", "rtz"]);
        fit.set_attr("rounding", Attr::string(mode))?;
    }
    Some(())
}
