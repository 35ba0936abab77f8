//! `tt.reduce` and `tt.scan`. Their combiners are associative by contract, and a reduction's commutative.

use crate::interpret::dialects::{action, well_formed};
use crate::interpret::machine::{Run, require_same_shapes};
use crate::interpret::program::Action;
use crate::interpret::site::Site;
use crate::interpret::value::{Shape, Value, Values};
use crate::interpret::view::View;

/// The operands' shape and the axis.
fn geometry(site: &Site) -> Run<(Shape, usize)> {
    let shape = site.operand(0)?.shape()?;
    let axis = site.axis("axis", shape.len())?;
    well_formed(!shape.contains(&0))?;
    Ok((shape, axis))
}

fn read_all(view: &View, values: &[Value]) -> Values {
    let positions = view.positions();
    values.iter().map(|value| value.gather(&view.shape, &positions)).collect()
}

/// Combines neighbours, halving the axis each round. Which of two comes first depends on the run.
pub(super) fn reduce(site: &mut Site) -> Run<Action> {
    let ((shape, axis), rounds) = (geometry(site)?, site.rounds());
    let combiner = site.region(0)?;
    Ok(action(move |machine, operands| {
        require_same_shapes(&operands)?;
        let marks = machine.free_order().when(rounds);
        let mut values: Values = operands.into_iter().map(|value| value.marked(marks)).collect();
        let (mut shape, mut odd_ends) = (shape.clone(), Vec::new());
        while shape[axis] > 1 {
            let (whole, pairs) = (View::whole(&shape), shape[axis] / 2);
            let part = |start, size| read_all(&whole.clone().narrow(axis, start, size, 2), &values);
            if shape[axis] % 2 == 1 {
                odd_ends.push(part(2 * pairs, 1));
            }
            let first = usize::from(machine.inputs.swaps_combiner_operands());
            let arguments = part(first, pairs).into_iter().chain(part(1 - first, pairs)).collect();
            shape[axis] = pairs;
            values = machine.run_lanewise(&combiner, &shape, arguments)?;
        }
        for end in odd_ends.into_iter().rev() {
            values.extend(end);
            values = machine.run_lanewise(&combiner, &shape, values)?;
        }
        shape.remove(axis);
        if rounds {
            values.iter().for_each(|value| machine.record_sum(value));
        }
        let finish = |value: Value| match shape.is_empty() {
            true => value.lane(0).into(),
            false => value.reshaped(&shape),
        };
        Ok(values.into_iter().map(finish).collect())
    }))
}

pub(super) fn scan(site: &mut Site) -> Run<Action> {
    let ((shape, axis), rounds) = (geometry(site)?, site.rounds());
    let (reverse, combiner) = (site.is_set("reverse"), site.region(0)?);
    Ok(action(move |machine, operands| {
        require_same_shapes(&operands)?;
        let marks = machine.free_order().when(rounds);
        let inputs: Values = operands.into_iter().map(|value| value.marked(marks)).collect();
        let mut outputs: Vec<_> = inputs.iter().cloned().map(Value::into_tensor).collect();
        let mut running = Values::new();
        for step in 0..shape[axis] {
            let index = if reverse { shape[axis] - 1 - step } else { step };
            let slice = View::whole(&shape).at(axis, index);
            running.extend(read_all(&slice, &inputs));
            if step > 0 {
                running = machine.run_lanewise(&combiner, &slice.shape, running)?;
            }
            for (output, value) in outputs.iter_mut().zip(&running) {
                output.scatter(&slice.positions(), value);
            }
        }
        let results: Values = outputs.into_iter().map(Value::from).collect();
        if rounds {
            results.iter().for_each(|value| machine.record_sum(value));
        }
        Ok(results)
    }))
}
