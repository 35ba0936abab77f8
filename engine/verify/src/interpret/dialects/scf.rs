//! The `scf` dialect.

use smallvec::smallvec;

use super::tensor::Mixed;
use super::{Compiled, action, exactly, well_formed};
use crate::interpret::integer::{self, Number};
use crate::interpret::machine::{Machine, Run, require};
use crate::interpret::program::{Action, Region};
use crate::interpret::site::Site;
use crate::interpret::value::{Lane, Marks, Tensor, Value, Values};
use crate::interpret::view::coordinates;

pub(super) fn compile(op: &str, site: &mut Site) -> Compiled {
    let action = match op {
        "for" => for_loop(site)?,
        "while" => while_loop(site.region(0)?, site.region(1)?),
        "if" => {
            let (then, otherwise) = (site.region(0)?, site.region(1)?);
            action(move |machine, operands| {
                let [condition] = exactly(operands)?;
                let taken = if machine.decide(&condition)? != 0 { &then } else { &otherwise };
                machine.run(taken, Values::new())
            })
        }
        "index_switch" => {
            let cases = site.ints("cases")?;
            let regions = (0..=cases.len()).map(|n| site.region(n)).collect::<Run<Vec<_>>>()?;
            action(move |machine, operands| {
                let [flag] = exactly(operands)?;
                let flag = machine.decide(&flag)? as i64;
                let taken = cases.iter().position(|&case| case == flag).map_or(0, |case| case + 1);
                machine.run(&regions[taken], Values::new())
            })
        }
        "execute_region" | "forall.in_parallel" => {
            let body = site.region(0)?;
            action(move |machine, _| machine.run(&body, Values::new()))
        }
        "forall" => forall(site)?,
        _ => return Ok(None),
    };
    site.cost = 0;
    Ok(Some(action))
}

fn trip_count(lower: i128, upper: i128, step: i128) -> Run<i128> {
    require(step > 0, "a loop's step is not positive")?;
    Ok(((upper - lower).max(0) + step - 1) / step)
}

/// Runs `body` on `lower, lower + step, ...`, passing each iteration's results to the next.
pub(super) fn iterate(
    machine: &mut Machine,
    body: &Region,
    [lower, upper, step]: [i128; 3],
    width: u32,
    mut carried: Values,
) -> Run<Values> {
    let trips = trip_count(lower, upper, step)?;
    machine.foresee(body, (trips as u128).saturating_mul(body.least_cost().into()))?;
    for trip in 0..trips {
        carried.insert(0, Lane::new(integer::wrap(lower + trip * step, width)).into());
        let fuel = machine.fuel;
        carried = machine.run(body, carried)?;
        // Inner loops only show their cost by running. The first trip may be a special one.
        if trip == 1 {
            const MARGIN: u128 = 2;
            let rest = (trips - 2) as u128 * u128::from(fuel - machine.fuel);
            machine.foresee(body, rest / MARGIN)?;
        }
    }
    Ok(carried)
}

fn for_loop(site: &mut Site) -> Run<Action> {
    let (width, signed) = (site.operand(0)?.int_width()?, !site.is_set("unsignedCmp"));
    well_formed(width <= 64 && site.operand_count() >= 3)?;
    let body = site.region(0)?;
    Ok(action(move |machine, mut operands| {
        let mut bounds = [0; 3];
        for (bound, value) in bounds.iter_mut().zip(operands.drain(..3)) {
            *bound = i128::read(machine.decide(&value)?, width, signed);
        }
        iterate(machine, &body, bounds, width, operands)
    }))
}

fn while_loop(before: Region, after: Region) -> Action {
    action(move |machine, mut carried| {
        loop {
            carried = machine.run(&before, carried)?;
            well_formed(!carried.is_empty())?;
            if machine.decide(&carried.remove(0))? == 0 {
                return Ok(carried);
            }
            carried = machine.run(&after, carried)?;
        }
    })
}

/// Every iteration reads the destinations as they were before the loop. Where two write different
/// values to one element they race, and it is undefined.
fn forall(site: &mut Site) -> Run<Action> {
    let names = ["staticLowerBound", "staticUpperBound", "staticStep"];
    let (bounds, first_output) = Mixed::read(site, names, 0)?;
    let body = site.region(0)?;
    Ok(action(move |machine, operands| {
        let [lower, upper, step] = Mixed::resolve(&bounds, machine, &operands)?;
        let trips = |d: usize| trip_count(lower[d].into(), upper[d].into(), step[d].into());
        let trips = (0..lower.len()).map(|d| Ok(trips(d)? as usize)).collect::<Run<Vec<_>>>()?;
        let count = machine.lanes(&trips)?;
        machine.foresee(&body, count as u128 * u128::from(body.least_cost()))?;

        let outputs = &operands[first_output..];
        let outer_tiles = std::mem::take(&mut machine.tiles);
        for position in 0..count {
            let point = coordinates(&trips, position);
            let mut arguments: Values = smallvec![];
            arguments
                .extend((0..trips.len()).map(|d| (lower[d] + point[d] as i64 * step[d]).into()));
            arguments.extend(outputs.iter().cloned());
            machine.run(&body, arguments)?;
        }
        let tiles = std::mem::replace(&mut machine.tiles, outer_tiles);
        let merge = |(n, output): (usize, &Value)| {
            let mut tensor: Tensor = output.clone().into_tensor();
            let mut written = vec![None; output.len()];
            for (_, positions, tile) in tiles.iter().filter(|tile| tile.0 == trips.len() + n) {
                for (&at, lane) in positions.iter().zip(tile.lanes()) {
                    let first = written[at].get_or_insert(lane);
                    *first = first.marked(Marks::UNDEFINED.when(*first != lane));
                    tensor.set(at, *first);
                }
            }
            tensor.into()
        };
        Ok(outputs.iter().enumerate().map(merge).collect())
    }))
}
