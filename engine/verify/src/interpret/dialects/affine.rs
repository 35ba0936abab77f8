//! The `affine` dialect, on values.

use rewarp_ir::{AffineExpr, AffineMap, AffineOp, AttrKind, DYNAMIC};
use smallvec::{SmallVec, smallvec};

use super::scf::iterate;
use super::{Compiled, action, well_formed};
use crate::interpret::machine::{Machine, Run, Stop, require, require_same_shapes};
use crate::interpret::program::Action;
use crate::interpret::site::Site;
use crate::interpret::value::{Lane, Marks, Tensor, Value, Values, common_shape};

pub(super) fn compile(op: &str, site: &mut Site) -> Compiled {
    Ok(Some(match op {
        "apply" | "min" | "max" => {
            let (map, pick) = (site.map("map")?, if op == "min" { i64::min } else { i64::max });
            of_indices(site, move |inputs| Ok(smallvec![extreme(map, inputs, pick)?]))
        }
        "delinearize_index" => delinearize(site)?,
        "linearize_index" => linearize(site)?,
        "for" => for_loop(site)?,
        "if" => conditional(site)?,
        _ => return Ok(None),
    }))
}

pub(super) fn evaluate(map: &AffineMap, inputs: &[i64]) -> Run<Vec<i64>> {
    map.eval(inputs).ok_or_else(|| {
        let (dims, symbols) = inputs.split_at(map.dims.min(inputs.len()));
        let divides_badly = map.results.iter().any(|own| has_bad_divisor(own, dims, symbols));
        Stop::undefined(match divides_badly {
            true => "a divisor in an affine map is not positive",
            false => Stop::AFFINE_OVERFLOW,
        })
    })
}

fn has_bad_divisor(expr: &AffineExpr, dims: &[i64], symbols: &[i64]) -> bool {
    let AffineExpr::Binary(op, lhs, rhs) = expr else { return false };
    let divides = !matches!(op, AffineOp::Add | AffineOp::Mul);
    divides && rhs.eval(dims, symbols).is_some_and(|divisor| divisor <= 0)
        || [lhs, rhs].iter().any(|side| has_bad_divisor(side, dims, symbols))
}

fn extreme(map: &AffineMap, inputs: &[i64], pick: fn(i64, i64) -> i64) -> Run<i64> {
    evaluate(map, inputs)?.into_iter().reduce(pick).ok_or(Stop::unsupported("its map is empty"))
}

type Indices = SmallVec<[i64; 4]>;

/// An op from indices to indices.
fn of_indices(site: &mut Site, f: impl Fn(&[i64]) -> Run<Indices> + 'static) -> Action {
    site.is_lanewise = true;
    let count = site.result_count();
    action(move |_, operands| {
        require_same_shapes(&operands)?;
        let shape = common_shape(&operands).unwrap_or_default();
        let mut results = vec![Tensor::filled(shape, Lane::default()); count];
        for at in 0..shape.iter().product() {
            let inputs: Indices =
                operands.iter().map(|operand| operand.lane(at).bits as i64).collect();
            let marks =
                operands.iter().fold(Marks::NONE, |all, operand| all | operand.lane(at).marks);
            let outputs = if marks.has(Marks::INVALID) { smallvec![0; count] } else { f(&inputs)? };
            for (result, index) in results.iter_mut().zip(outputs) {
                result.set(at, Lane { bits: index as u64, marks });
            }
        }
        Ok(results.into_iter().map(Tensor::into_value).collect())
    })
}

/// The last `count` sizes of a basis; the outermost bound, if it is given, has no effect.
fn inner_basis(fixed: &[i64], dynamic: &[i64], count: usize) -> Run<Indices> {
    let mut dynamic = dynamic.iter().copied();
    let size = |&size: &i64| if size == DYNAMIC { dynamic.next().unwrap_or(0) } else { size };
    let basis: Indices = fixed.iter().map(size).collect();
    require(basis.iter().all(|&size| size > 0), "a basis is not positive")?;
    Ok(basis[basis.len() - count..].into())
}

fn delinearize(site: &mut Site) -> Run<Action> {
    let (basis, count) = (site.ints("static_basis")?, site.result_count());
    well_formed(site.operand_count() > 0 && count > 0 && count <= basis.len() + 1)?;
    Ok(of_indices(site, move |inputs| {
        let (mut rest, mut digits) = (inputs[0], Indices::new());
        for &size in inner_basis(&basis, &inputs[1..], count - 1)?.iter().rev() {
            digits.insert(0, rest.rem_euclid(size));
            rest = rest.div_euclid(size);
        }
        digits.insert(0, rest);
        Ok(digits)
    }))
}

fn linearize(site: &mut Site) -> Run<Action> {
    let (basis, count) = (site.ints("static_basis")?, site.segment(0)?.len());
    let is_disjoint = site.is_set("disjoint");
    well_formed(count > 0 && count <= basis.len() + 1)?;
    Ok(of_indices(site, move |inputs| {
        let mut linear = inputs[0];
        for (&digit, size) in
            inputs[1..].iter().zip(inner_basis(&basis, &inputs[count..], count - 1)?)
        {
            require(
                !is_disjoint || (0..size).contains(&digit),
                "a disjoint index exceeds its basis",
            )?;
            linear = linear.wrapping_mul(size).wrapping_add(digit);
        }
        Ok(smallvec![linear])
    }))
}

fn for_loop(site: &mut Site) -> Run<Action> {
    let (lower, upper, step) =
        (site.map("lowerBoundMap")?, site.map("upperBoundMap")?, site.int("step")?);
    let (split, carried, body) = (site.segment(0)?.end, site.segment(2)?, site.region(0)?);
    Ok(action(move |machine: &mut Machine, operands| {
        let inputs = machine.indices_of(&operands[..carried.start])?;
        let bounds = [
            extreme(lower, &inputs[..split], i64::max)?,
            extreme(upper, &inputs[split..], i64::min)?,
            step,
        ];
        let carried: &[Value] = &operands[carried.clone()];
        iterate(machine, &body, bounds.map(i128::from), 64, carried.into())
    }))
}

fn conditional(site: &mut Site) -> Run<Action> {
    let Some(AttrKind::AffineSet(set)) = site.attr("condition").map(|attr| attr.kind()) else {
        return Err(Stop::unsupported("it has no condition"));
    };
    let (then, otherwise) = (site.region(0)?, site.region(1)?);
    Ok(action(move |machine, operands| {
        let values = evaluate(&set.map, &machine.indices_of(&operands)?)?;
        let holds =
            values.iter().zip(&set.equalities).all(|(&x, &equals)| x == 0 || (x > 0 && !equals));
        machine.run(if holds { &then } else { &otherwise }, Values::new())
    }))
}
