//! The `tensor` dialect. Whatever reaches out of bounds is undefined behaviour.

use rewarp_ir::{Attr, DYNAMIC};
use smallvec::smallvec;

use super::{Compiled, action, arith, forward, function, well_formed};
use crate::interpret::integer::sign_extend;
use crate::interpret::machine::{Machine, Run, Stop, require};
use crate::interpret::program::{Action, Region};
use crate::interpret::site::Site;
use crate::interpret::value::{Lane, Shape, Tensor, Value, Values};
use crate::interpret::view::{View, coordinates};

pub(super) fn compile(op: &str, site: &mut Site) -> Compiled {
    Ok(Some(match op {
        "cast" => forward(site),
        "bitcast" => arith::bitcast(site)?,
        "empty" | "splat" | "generate" => create(op, site)?,
        "from_elements" => {
            let shape = site.result(0)?.shape()?;
            well_formed(site.operand_count() == shape.iter().product())?;
            action(move |_, lanes| Ok(smallvec![Value::generate(&shape, |at| lanes[at].lane(0))]))
        }
        "rank" => function(|_, [tensor]| Ok((tensor.shape().len() as i64).into())),
        "dim" => function(|machine, [tensor, dim]| {
            let size = tensor.shape().get(machine.decide(&dim)? as usize);
            Ok((*size.ok_or(Stop::undefined("the dimension does not exist"))? as i64).into())
        }),
        "extract" => {
            site.operand(0)?;
            action(|machine, operands| {
                let at = position(machine, &operands[0], &operands[1..])?;
                Ok(smallvec![operands[0].lane(at).into()])
            })
        }
        "insert" => {
            (_, site.cost) = (site.operand(1)?, 0);
            action(|machine, mut operands| {
                let at = position(machine, &operands[1], &operands[2..])?;
                Ok(smallvec![overwrite(machine, operands.remove(1), &[at], &operands[0])?])
            })
        }
        "extract_slice" => extract_slice(site)?,
        "insert_slice" | "parallel_insert_slice" => insert_slice(site)?,
        "pad" => pad(site)?,
        "expand_shape" | "collapse_shape" => reassociate(site, op == "expand_shape")?,
        "reshape" => {
            let width = site.operand(1)?.int_width()?;
            function(move |machine, [source, sizes]| {
                let size = |lane| Ok(sign_extend(machine.decide_lane(lane)?, width) as usize);
                let shape = sizes.lanes().map(size).collect::<Run<Shape>>()?;
                require(
                    machine.lanes(&shape)? == source.len(),
                    "a reshape changes the number of elements",
                )?;
                Ok(source.reshaped(&shape))
            })
        }
        "concat" => concatenate(site)?,
        _ => return Ok(None),
    }))
}

/// A list of indices, each a constant or else the next of the op's operands.
pub(super) struct Mixed {
    entries: Vec<i64>,
    first_operand: usize,
}

impl Mixed {
    /// Reads lists whose operands follow one another, and says where those end.
    pub fn read<const N: usize>(
        site: &Site,
        names: [&str; N],
        mut next: usize,
    ) -> Run<([Self; N], usize)> {
        let mut lists = names.map(|_| Self { entries: Vec::new(), first_operand: 0 });
        for (list, name) in lists.iter_mut().zip(names) {
            *list = Self { entries: site.ints(name)?, first_operand: next };
            next += list.entries.iter().filter(|&&entry| entry == DYNAMIC).count();
        }
        well_formed(next <= site.operand_count())?;
        well_formed(lists.iter().all(|list| list.entries.len() == lists[0].entries.len()))?;
        Ok((lists, next))
    }

    pub fn resolve<const N: usize>(
        lists: &[Self; N],
        machine: &mut Machine,
        operands: &[Value],
    ) -> Run<[Vec<i64>; N]> {
        let mut resolved = lists.each_ref().map(|list| list.entries.clone());
        for (entries, list) in resolved.iter_mut().zip(lists) {
            let dynamic = entries.iter_mut().filter(|entry| **entry == DYNAMIC);
            for (entry, operand) in dynamic.zip(&operands[list.first_operand..]) {
                *entry = machine.decide(operand)? as i64;
            }
        }
        Ok(resolved)
    }
}

pub(super) fn position(machine: &mut Machine, tensor: &Value, indices: &[Value]) -> Run<usize> {
    well_formed(indices.len() == tensor.shape().len())?;
    indices.iter().zip(tensor.shape()).try_fold(0, |at, (index, &size)| {
        let index = machine.decide(index)? as usize;
        require(index < size, "an index is out of bounds").map(|()| at * size + index)
    })
}

fn overwrite(
    machine: &mut Machine,
    destination: Value,
    positions: &[usize],
    lanes: &Value,
) -> Run<Value> {
    machine.spend((positions.len() + destination.cost_of_update()) as u64)?;
    let mut tensor = destination.into_tensor();
    tensor.scatter(positions, lanes);
    Ok(tensor.into())
}

/// What a region of indices yields at each of `positions`.
fn yield_at(
    machine: &mut Machine,
    body: &Region,
    shape: &[usize],
    positions: &[usize],
) -> Run<Value> {
    let points: Vec<_> = positions.iter().map(|&at| coordinates(shape, at)).collect();
    let column = |dim| Value::generate(&[points.len()], |at| Lane::new(points[at][dim] as u64));
    let mut lanes =
        machine.run_lanewise(body, &[points.len()], (0..shape.len()).map(column).collect())?;
    lanes.pop().ok_or(Stop::unsupported("its region yields nothing"))
}

fn create(op: &str, site: &mut Site) -> Run<Action> {
    let (kind, is_splat) = (site.result(0)?, op == "splat");
    well_formed(site.operand_count() >= usize::from(is_splat))?;
    let body = if op == "generate" { Some(site.region(0)?) } else { None };
    Ok(action(move |machine, mut operands| {
        let lane = if is_splat { operands.remove(0) } else { Lane::UNDEFINED.into() };
        let shape = kind.shape_with(machine.indices_of(&operands)?)?;
        let count = machine.lanes(&shape)?;
        let Some(body) = &body else { return Ok(smallvec![lane.spread(&shape)]) };
        Ok(smallvec![yield_at(machine, body, &shape, &Vec::from_iter(0..count))?.reshaped(&shape)])
    }))
}

/// The offsets, sizes and strides of a slice, and which of its dimensions the smaller tensor keeps.
struct Slice {
    lists: [Mixed; 3],
    kept: Vec<bool>,
}

impl Slice {
    fn of(site: &Site, first_operand: usize, smaller: &[i64]) -> Run<Self> {
        let (lists, _) =
            Mixed::read(site, ["static_offsets", "static_sizes", "static_strides"], first_operand)?;
        let sizes = &lists[1].entries;
        let (mut wanted, mut surplus) =
            (smaller.iter().peekable(), sizes.len().saturating_sub(smaller.len()));
        let keep = |&size: &i64| {
            let dropped = size == 1 && surplus > 0 && wanted.peek() != Some(&&1);
            surplus -= usize::from(dropped);
            wanted.next_if(|_| !dropped).is_some() || size != 1
        };
        Ok(Self { kept: sizes.iter().map(keep).collect(), lists })
    }

    fn view(&self, machine: &mut Machine, operands: &[Value], larger: &[usize]) -> Run<View> {
        let [offsets, sizes, strides] = Mixed::resolve(&self.lists, machine, operands)?;
        well_formed(offsets.len() == larger.len())?;
        let mut view = View::whole(larger);
        for dim in (0..larger.len()).rev() {
            let [offset, size, stride] = [offsets[dim], sizes[dim], strides[dim]].map(i128::from);
            let inside = |index| (0..larger[dim] as i128 + i128::from(size == 0)).contains(&index);
            require(size >= 0, "a slice has a negative size")?;
            let fits = inside(offset) && (size == 0 || inside(offset + (size - 1) * stride));
            require(fits, "a slice is out of bounds")?;
            view = match self.kept[dim] {
                true => view.narrow(dim, offset as usize, size as usize, stride as isize),
                false => view.at(dim, offset as usize),
            };
        }
        machine.lanes(&view.shape)?;
        Ok(view)
    }
}

fn extract_slice(site: &Site) -> Run<Action> {
    let slice = Slice::of(site, 1, site.result(0)?.dims)?;
    Ok(action(move |machine, operands| {
        Ok(smallvec![slice.view(machine, &operands, operands[0].shape())?.read(&operands[0])])
    }))
}

fn insert_slice(site: &mut Site) -> Run<Action> {
    let slice = Slice::of(site, 2, site.operand(0)?.dims)?;
    let shared_output =
        (site.result_count() == 0).then(|| site.operand_as_argument(1)).transpose()?;
    site.cost = 0;
    Ok(action(move |machine, mut operands| {
        let view = slice.view(machine, &operands, operands[1].shape())?;
        require(view.shape[..] == *operands[0].shape(), "a tile is not the size of its slice")?;
        let Some(output) = shared_output else {
            return Ok(smallvec![overwrite(
                machine,
                operands.remove(1),
                &view.positions(),
                &operands[0]
            )?]);
        };
        machine.tiles.push((output, view.positions(), operands.remove(0)));
        Ok(Values::new())
    }))
}

fn pad(site: &mut Site) -> Run<Action> {
    let ((amounts, _), body) =
        (Mixed::read(site, ["static_low", "static_high"], 1)?, site.region(0)?);
    Ok(action(move |machine, operands| {
        let ([low, high], source) = (Mixed::resolve(&amounts, machine, &operands)?, &operands[0]);
        well_formed(low.len() == source.shape().len())?;
        require(low.iter().chain(&high).all(|&amount| amount >= 0), "a padding is negative")?;
        let size = |(dim, &size): (usize, &usize)| {
            size.saturating_add(low[dim] as usize + high[dim] as usize)
        };
        let shape: Shape = source.shape().iter().enumerate().map(size).collect();
        let mut is_padding = vec![true; machine.lanes(&shape)?];
        let narrow = |view: View, dim| view.narrow(dim, low[dim] as usize, source.shape()[dim], 1);
        let inside = (0..shape.len()).fold(View::whole(&shape), narrow).positions();
        inside.iter().for_each(|&at| is_padding[at] = false);
        let border: Vec<_> = (0..is_padding.len()).filter(|&at| is_padding[at]).collect();
        let mut padded = Tensor::filled(&shape, Lane::default());
        padded.scatter(&inside, source);
        padded.scatter(&border, &yield_at(machine, &body, &shape, &border)?);
        Ok(smallvec![padded.into()])
    }))
}

fn reassociate(site: &Site, expands: bool) -> Run<Action> {
    let groups = site.attr("reassociation").and_then(Attr::as_array).unwrap_or_default();
    let groups: Vec<_> = groups.iter().filter_map(|group| group.as_ints()).collect();
    let collapse = move |shape: &[usize]| -> Shape {
        let size = |&dim: &i64| shape.get(dim as usize).unwrap_or(&1);
        groups.iter().map(|group| group.iter().map(size).product()).collect()
    };
    let sizes = expands.then(|| Mixed::read(site, ["static_output_shape"], 1)).transpose()?;
    site.operand(0)?;
    Ok(action(move |machine, mut operands| {
        let shape = match &sizes {
            Some((sizes, _)) => {
                let [sizes] = Mixed::resolve(sizes, machine, &operands)?;
                require(sizes.iter().all(|&size| size >= 0), "a size is negative")?;
                sizes.into_iter().map(|size| size as usize).collect()
            }
            None => collapse(operands[0].shape()),
        };
        let fits = machine.lanes(&shape)? == operands[0].len()
            && (!expands || collapse(&shape)[..] == *operands[0].shape());
        require(fits, "the sizes do not multiply to the source's")?;
        Ok(smallvec![operands.remove(0).reshaped(&shape)])
    }))
}

fn concatenate(site: &Site) -> Run<Action> {
    let dim = site.axis("dim", site.operand(0)?.dims.len())?;
    Ok(action(move |machine, parts| {
        let mut shape = Shape::from(parts[0].shape());
        shape[dim] = parts.iter().filter_map(|part| part.shape().get(dim)).sum();
        machine.lanes(&shape)?;
        let (mut joined, mut start) = (Tensor::filled(&shape, Lane::default()), 0);
        for part in &parts {
            let view = View::whole(&shape).narrow(
                dim,
                start,
                part.shape().get(dim).copied().unwrap_or(0),
                1,
            );
            require(view.shape[..] == *part.shape(), "the parts' shapes differ")?;
            joined.scatter(&view.positions(), part);
            start += view.shape[dim];
        }
        Ok(smallvec![joined.into()])
    }))
}
