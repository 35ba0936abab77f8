//! Triton ops that make tensors or move their lanes about.

use smallvec::smallvec;

use crate::interpret::dialects::{Compiled, action, constant, exactly, function, well_formed};
use crate::interpret::integer::{self, sign_extend};
use crate::interpret::machine::{Run, Stop, require_same_shapes};
use crate::interpret::program::{Action, Freedom};
use crate::interpret::site::Site;
use crate::interpret::value::{Lane, Marks, Shape, Value};
use crate::interpret::view::{View, coordinates, row_major};

pub(super) fn compile(op: &str, site: &mut Site) -> Compiled {
    let result = site.result(0).and_then(|kind| kind.shape());
    let source = site.operand(0).and_then(|kind| kind.shape());
    Ok(Some(match op {
        "make_range" => {
            let (start, width) = (site.int("start")?, site.result(0)?.int_width()?);
            let lane = |at| Lane::new(integer::wrap(i128::from(start) + at as i128, width));
            constant(Value::generate(&result?, lane))
        }
        "splat" => {
            let shape = result?;
            function(move |_, [scalar]| Ok(scalar.spread(&shape)))
        }
        "unsplat" => {
            well_formed(source?.iter().all(|&size| size == 1))?;
            function(|_, [tensor]| Ok(tensor.lane(0).into()))
        }
        "reshape" if site.is_set("allow_reorder") => reshape_in_registers(site)?,
        "expand_dims" => {
            let mut expected = source?;
            expected.insert(site.axis("axis", expected.len() + 1)?, 1);
            well_formed(expected == result?)?;
            reshape(site)?
        }
        "reshape" => reshape(site)?,
        "broadcast" => {
            let (from, to) = (source?, result?);
            let fits = from.iter().zip(&to).all(|(from, to)| from == to || *from == 1);
            well_formed(fits && from.len() == to.len())?;
            read(View::whole(&from).broadcast(&to))
        }
        "trans" => transpose(site)?,
        "join" | "cat" => {
            let (shape, half) = (result?, source?.iter().product::<usize>());
            well_formed(site.operand(1)?.shape()?.iter().product::<usize>() == half)?;
            well_formed(shape.iter().product::<usize>() == 2 * half)?;
            let interleaves = op == "join";
            let in_order = function(move |machine, halves: [Value; 2]| {
                let whole = Value::generate(&shape, |at| match interleaves {
                    true => halves[at % 2].lane(at / 2),
                    false => halves[at / half].lane(at % half),
                });
                if !interleaves {
                    machine.record_application(&whole);
                }
                Ok(whole)
            });
            if interleaves { in_order } else { in_any_order(site, in_order) }
        }
        "split" => {
            let whole = View::whole(&source?);
            well_formed(whole.shape.last() == Some(&2))?;
            let halves = [0, 1].map(|half| whole.clone().at(whole.shape.len() - 1, half));
            action(move |_, operands| {
                let [pairs] = exactly(operands)?;
                let half = |view: &View| match view.shape.is_empty() {
                    true => pairs.lane(view.offset as usize).into(),
                    false => view.read(&pairs),
                };
                Ok(smallvec![half(&halves[0]), half(&halves[1])])
            })
        }
        "gather" => gather(site, source?)?,
        "histogram" => histogram(site, result?)?,
        _ => return Ok(None),
    }))
}

fn permute(shape: Shape, positions: Vec<usize>) -> Action {
    function(move |_, [source]| Ok(source.gather(&shape, &positions)))
}

fn read(view: View) -> Action {
    permute(view.shape.clone(), view.positions())
}

pub(crate) fn reshape(site: &Site) -> Run<Action> {
    let (from, to) = (site.operand(0)?.shape()?, site.result(0)?.shape()?);
    well_formed(from.iter().product::<usize>() == to.iter().product::<usize>())?;
    Ok(function(move |_, [source]| Ok(source.reshaped(&to))))
}

pub(crate) fn transpose(site: &Site) -> Run<Action> {
    let shape = site.operand(0)?.shape()?;
    let order: Vec<_> = site.ints("order")?.into_iter().map(|dim| dim as usize).collect();
    well_formed(order.len() == shape.len() && (0..shape.len()).all(|dim| order.contains(&dim)))?;
    Ok(read(View::whole(&shape).transpose(&order)))
}

/// An op that may give its elements in any order.
fn in_any_order(site: &mut Site, in_order: Action) -> Action {
    site.program().underspecified.push(Freedom::ElementOrder);
    action(move |machine, operands| {
        let mut results = in_order(machine, operands)?;
        if machine.mode.exploits(Freedom::ElementOrder) {
            let count = results[0].len();
            let rotated: Vec<_> = (0..count).map(|at| (at + 1) % count).collect();
            results[0] = results[0].gather(results[0].shape(), &rotated);
        }
        Ok(results)
    })
}

/// With `allow_reorder` the lowering emits nothing: every register keeps its value, and the new
/// layout says which element that now is. Without layouts the order is open.
fn reshape_in_registers(site: &mut Site) -> Run<Action> {
    let in_order = reshape(site)?;
    let Some([from, to]) = site.register_contents()? else {
        return Ok(in_any_order(site, in_order));
    };
    if from.len() != to.len() {
        return Err(Stop::unsupported("its two layouts have different numbers of registers"));
    }
    let shape = site.result(0)?.shape()?;
    let mut positions = vec![0; shape.iter().product()];
    // Of the registers that share an element, the first speaks for it.
    for (&source, &destination) in from.iter().zip(&to).rev() {
        positions[destination] = source;
    }
    Ok(permute(shape, positions))
}

fn gather(site: &Site, source: Shape) -> Run<Action> {
    let (axis, indices) = (site.axis("axis", source.len())?, site.operand(1)?);
    let (shape, width, strides) = (indices.shape()?, indices.int_width()?, row_major(&source));
    let fits = (0..source.len()).all(|dim| dim == axis || shape.get(dim) == Some(&source[dim]));
    well_formed(fits && shape.len() == source.len())?;
    Ok(function(move |_, [values, indices]| {
        Ok(Value::generate(&shape, |at| {
            let (mut point, index) = (coordinates(&shape, at), indices.lane(at));
            point[axis] = sign_extend(index.bits, width) as usize;
            let position =
                || point.iter().zip(&strides).map(|(i, &stride)| i * stride as usize).sum();
            let lane =
                if point[axis] < source[axis] { values.lane(position()) } else { Lane::UNDEFINED };
            lane.marked(index.marks)
        }))
    }))
}

fn histogram(site: &Site, shape: Shape) -> Run<Action> {
    let width = site.result(0)?.int_width()?;
    well_formed(site.operand_count() > 0)?;
    Ok(action(move |_, operands| {
        require_same_shapes(&operands)?;
        let (mut counts, mut marks) = (vec![0; shape.iter().product()], Marks::NONE);
        for (at, lane) in operands[0].lanes().enumerate() {
            let counted = operands.get(1).map_or(Lane::new(1), |mask| mask.lane(at));
            marks |= counted.marks | lane.marks.when(counted.bits != 0);
            if let Some(count) = counts.get_mut(lane.bits as usize) {
                *count += i128::from(counted.bits);
            }
        }
        Ok(smallvec![Value::generate(&shape, |at| Lane {
            bits: integer::wrap(counts[at], width),
            marks
        })])
    }))
}
