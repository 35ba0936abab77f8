//! The `linalg` dialect. Every structured op runs from its indexing maps and its body.

use rewarp_ir::{AffineExpr, AffineMap, AffineOp};
use smallvec::smallvec;

use super::affine::evaluate;
use super::{Compiled, action, function, ttg, well_formed};
use crate::interpret::machine::{Machine, Run, Stop, require};
use crate::interpret::program::{Action, Region};
use crate::interpret::site::Site;
use crate::interpret::value::{Lane, Shape, Tensor, Value, Values};
use crate::interpret::view::{Strides, View, coordinates, row_major};

const OUT_OF_BOUNDS: &str = "an indexing map reaches out of bounds";

pub(super) fn compile(op: &str, site: &mut Site) -> Compiled {
    Ok(Some(match op {
        "index" => {
            let dim = site.int("dim")? as usize;
            site.is_lanewise = true;
            function(move |machine, []| {
                machine
                    .indices
                    .get(dim)
                    .cloned()
                    .ok_or(Stop::unsupported("its loop does not exist"))
            })
        }
        "pack" | "unpack" => pack(site, op == "pack")?,
        _ => {
            let Some(maps) = site.indexing_maps() else { return Ok(None) };
            let structured = Structured::of(site, maps)?;
            let is_buffer = |at| Ok(site.operand(at)?.is_shared());
            let buffers = (0..site.operand_count()).map(is_buffer).collect::<Run<Vec<_>>>()?;
            match site.result_count() {
                0 => {
                    action(move |machine, operands| structured.run_on(machine, operands, &buffers))
                }
                _ if buffers.contains(&true) => {
                    Err(Stop::unsupported("it mixes tensors and memrefs"))?
                }
                _ => action(move |machine, operands| structured.run(machine, operands)),
            }
        }
    }))
}

/// A loop nest. The loops that index every output run at once, as lanes; the others run in order.
struct Structured {
    maps: Vec<AffineMap>,
    inputs: usize,
    parallel: Shape,
    sequential: Shape,
    body: Region,
    reads_indices: bool,
    sums: bool,
}

impl Structured {
    fn of(site: &mut Site, maps: Vec<AffineMap>) -> Run<Self> {
        (0..site.operand_count()).try_for_each(|at| site.operand(at).map(drop))?;
        let inputs = match site.result_count() {
            0 => site.segment(0).map_or(site.operand_count().saturating_sub(1), |ins| ins.end),
            results => site.operand_count().saturating_sub(results),
        };
        well_formed(maps.len() == site.operand_count() && inputs < maps.len())?;
        well_formed(maps.iter().all(|map| map.dims == maps[0].dims && map.symbols == 0))?;
        let indexes_outputs = |&dim: &usize| {
            maps[inputs..].iter().all(|map| map.results.contains(&AffineExpr::Dim(dim)))
        };
        let (parallel, sequential): (Shape, Shape) = (0..maps[0].dims).partition(indexes_outputs);
        let (reads_indices, sums) =
            (site.contains(&["linalg.index"]), !sequential.is_empty() && site.rounds());
        Ok(Self { maps, inputs, parallel, sequential, body: site.region(0)?, reads_indices, sums })
    }

    /// The extent of each loop, on which all operands that it indexes directly must agree.
    fn extents(&self, operands: &[Value]) -> Run<Shape> {
        let mut extents = vec![None; self.maps[0].dims];
        for (map, operand) in self.maps.iter().zip(operands) {
            well_formed(map.results.len() == operand.shape().len())?;
            for (result, &size) in map.results.iter().zip(operand.shape()) {
                if let AffineExpr::Dim(dim) = result {
                    require(
                        *extents[*dim].get_or_insert(size) == size,
                        "the operands disagree on a loop's extent",
                    )?;
                }
            }
        }
        extents.into_iter().collect::<Option<_>>().ok_or(Stop::unsupported("a loop has no extent"))
    }

    /// Reads the operands that are `buffers`, and writes the outputs back.
    fn run_on(&self, machine: &mut Machine, operands: Values, buffers: &[bool]) -> Run<Values> {
        well_formed(!buffers[self.inputs..].contains(&false))?;
        let contents = |(operand, &is_buffer): (&Value, &bool)| match is_buffer {
            true => ttg::read(machine, operand),
            false => Ok(operand.clone()),
        };
        let contents = operands.iter().zip(buffers).map(contents).collect::<Run<Values>>()?;
        for (buffer, result) in operands[self.inputs..].iter().zip(self.run(machine, contents)?) {
            ttg::write(machine, buffer, &result)?;
        }
        Ok(Values::new())
    }

    fn run(&self, machine: &mut Machine, mut operands: Values) -> Run<Values> {
        let extents = self.extents(&operands)?;
        if extents.contains(&0) {
            return Ok(operands.drain(self.inputs..).collect());
        }
        let [lanes, steps] = [&self.parallel, &self.sequential]
            .map(|dims| dims.iter().map(|&dim| extents[dim]).collect::<Shape>());
        let (lane_count, step_count) = (machine.lanes(&lanes)?, machine.lanes(&steps)?);
        let step_cost = (lane_count * operands.len()) as u64 + 4 * self.body.least_cost();
        machine.foresee(&self.body, u128::from(step_cost) * step_count as u128)?;

        let walk =
            |(map, operand): (_, &Value)| Walk::new(self, map, operand.shape(), &extents, &lanes);
        let walks = self.maps.iter().zip(&operands).map(walk).collect::<Run<Vec<_>>>()?;
        let mut indices: Values = smallvec![Value::default(); extents.len()];
        for (at, &dim) in self.parallel.iter().enumerate().filter(|_| self.reads_indices) {
            indices[dim] =
                Value::generate(&lanes, |lane| Lane::new(coordinates(&lanes, lane)[at] as u64));
        }
        let outer_indices = std::mem::replace(&mut machine.indices, indices);
        operands[self.inputs..]
            .iter()
            .filter(|_| self.sums)
            .for_each(|start| machine.record_sum(start));
        let order = machine.free_order().when(self.sums);
        for step in 0..step_count {
            machine.spend(step_cost)?;
            let mut point = vec![0; extents.len()];
            for (&dim, index) in self.sequential.iter().zip(coordinates(&steps, step)) {
                (point[dim], machine.indices[dim]) = (index as i64, (index as i64).into());
            }
            let positions =
                walks.iter().map(|walk| walk.positions(&mut point)).collect::<Run<Vec<_>>>()?;
            let argument = |(n, operand): (usize, &Value)| {
                operand.gather(&lanes, &positions[n]).marked(order.when(n >= self.inputs))
            };
            let arguments = operands
                .iter()
                .enumerate()
                .take(self.body.blocks[0].parameters.len())
                .map(argument)
                .collect();
            let yielded = machine.run_lanewise(&self.body, &lanes, arguments)?;
            for (n, lanes) in (self.inputs..operands.len()).zip(yielded) {
                let mut output = std::mem::take(&mut operands[n]).into_tensor();
                output.scatter(&positions[n], &lanes);
                operands[n] = output.into();
            }
        }
        machine.indices = outer_indices;
        operands[self.inputs..]
            .iter()
            .filter(|_| self.sums)
            .for_each(|output| machine.record_sum(output));
        Ok(operands.drain(self.inputs..).collect())
    }
}

/// How one operand is read at each step of the sequential loops.
enum Walk<'a> {
    /// The lanes' positions at the first step, and how far each sequential loop moves them.
    Linear {
        first: Vec<usize>,
        strides: Strides,
    },
    General {
        map: &'a AffineMap,
        shape: Shape,
        parallel: &'a [usize],
        lanes: &'a [usize],
    },
}

fn is_linear(expr: &AffineExpr) -> bool {
    match expr {
        AffineExpr::Binary(AffineOp::Add, a, b) => is_linear(a) && is_linear(b),
        AffineExpr::Binary(AffineOp::Mul, a, b) => is_linear(a) && b.as_constant().is_some(),
        other => !matches!(other, AffineExpr::Binary(..)),
    }
}

impl<'a> Walk<'a> {
    fn new(
        nest: &'a Structured,
        map: &'a AffineMap,
        shape: &[usize],
        extents: &[usize],
        lanes: &'a [usize],
    ) -> Run<Self> {
        if !map.results.iter().all(is_linear) {
            return Ok(Self::General { map, shape: shape.into(), parallel: &nest.parallel, lanes });
        }
        let mut point = vec![0; extents.len()];
        let origin = evaluate(map, &point)?;
        let mut reach: Vec<_> =
            origin.iter().map(|&index| (i128::from(index), i128::from(index))).collect();
        let (layout, mut strides) = (row_major(shape), Strides::from_elem(0, extents.len()));
        for dim in (0..extents.len()).filter(|&dim| extents[dim] > 1) {
            point[dim] = 1;
            for (axis, moved) in evaluate(map, &point)?.into_iter().enumerate() {
                let step = i128::from(moved) - i128::from(origin[axis]);
                let span = step * (extents[dim] as i128 - 1);
                reach[axis] = (reach[axis].0 + span.min(0), reach[axis].1 + span.max(0));
                strides[dim] =
                    strides[dim].wrapping_add((step as isize).wrapping_mul(layout[axis]));
            }
            point[dim] = 0;
        }
        require(
            reach.iter().zip(shape).all(|(&(low, high), &size)| low >= 0 && high < size as i128),
            OUT_OF_BOUNDS,
        )?;
        let offset =
            origin.iter().zip(&layout).map(|(&index, stride)| index as isize * stride).sum();
        let parallel = nest.parallel.iter().map(|&dim| std::mem::take(&mut strides[dim])).collect();
        Ok(Self::Linear {
            first: View { offset, shape: lanes.into(), strides: parallel }.positions(),
            strides,
        })
    }

    fn positions(&self, point: &mut [i64]) -> Run<Vec<usize>> {
        match self {
            Self::Linear { first, strides } => {
                let moved =
                    point.iter().zip(strides).map(|(&index, stride)| index as isize * stride).sum();
                Ok(first.iter().map(|at| at.wrapping_add_signed(moved)).collect())
            }
            Self::General { map, shape, parallel, lanes } => {
                let position = |lane| {
                    parallel
                        .iter()
                        .zip(coordinates(lanes, lane))
                        .for_each(|(&dim, index)| point[dim] = index as i64);
                    evaluate(map, point)?.into_iter().zip(shape).try_fold(
                        0,
                        |at, (index, &size)| {
                            require((index as usize) < size, OUT_OF_BOUNDS)
                                .map(|()| at * size + index as usize)
                        },
                    )
                };
                (0..lanes.iter().product()).map(position).collect()
            }
        }
    }
}

/// Moves each lane between its place in a plain tensor and its place in a tensor of tiles.
fn pack(site: &Site, packs: bool) -> Run<Action> {
    let rank = site.operand(usize::from(!packs))?.dims.len();
    let dims = |name| {
        site.ints(name).unwrap_or_default().into_iter().map(|dim| dim as usize).collect::<Shape>()
    };
    let (tiled, mut outer) = (dims("inner_dims_pos"), dims("outer_dims_perm"));
    if outer.is_empty() {
        outer.extend(0..rank);
    }
    well_formed(outer.len() == rank && outer.iter().chain(&tiled).all(|&dim| dim < rank))?;
    well_formed(site.operand(usize::from(packs))?.dims.len() == rank + tiled.len())?;
    well_formed(site.result_count() == 1)?;
    let padding = if packs { site.segment(2)?.next() } else { None };
    Ok(action(move |machine, operands| {
        let (plain, packed) =
            (operands[usize::from(!packs)].shape(), operands[usize::from(packs)].shape());
        let mut tile = Shape::from_elem(1, rank);
        tiled.iter().zip(&packed[rank..]).for_each(|(&dim, &size)| tile[dim] = size.max(1));
        let covers =
            outer.iter().zip(packed).all(|(&dim, &tiles)| tiles == plain[dim].div_ceil(tile[dim]));
        require(covers, "the tiles do not cover the tensor")?;
        let mut result = Tensor::filled(operands[1].shape(), Lane::UNDEFINED);
        for at in 0..machine.lanes(packed)? {
            let (place, mut point) = (coordinates(packed, at), tile.clone());
            outer.iter().zip(&place).for_each(|(&dim, index)| point[dim] *= index);
            tiled.iter().zip(&place[rank..]).for_each(|(&dim, index)| point[dim] += index);
            let inside = point
                .iter()
                .zip(plain)
                .try_fold(0, |at, (&index, &size)| (index < size).then_some(at * size + index));
            match (inside, padding) {
                (Some(position), _) if packs => result.set(at, operands[0].lane(position)),
                (Some(position), _) => result.set(position, operands[0].lane(at)),
                (None, Some(padding)) => result.set(at, operands[padding].lane(0)),
                (None, None) => require(!packs, "a partial tile has no padding value")?,
            }
        }
        Ok(smallvec![result.into()])
    }))
}
