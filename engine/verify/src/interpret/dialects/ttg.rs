//! Triton's `ttg` dialect.

use smallvec::smallvec;

use super::tt::access::{Accesses, describe_volatile};
use super::tt::shape::{reshape, transpose};
use super::{Compiled, action, forward, function, no_effect, well_formed};
use crate::interpret::float::Format;
use crate::interpret::machine::{Machine, Run, require, require_same_shapes};
use crate::interpret::program::Action;
use crate::interpret::site::Site;
use crate::interpret::threads::{AccessKind, Queue};
use crate::interpret::value::{Lane, Value, Values};
use crate::interpret::view::{View, row_major};

/// Far from the memory of any argument.
const SCRATCH_END: u64 = 1 << 62;

pub(super) fn compile(op: &str, site: &mut Site) -> Compiled {
    Ok(Some(match op {
        "convert_layout" => forward(site),
        "fp4_to_fp" => unpack_fp4(site)?,
        "local_alloc" => allocate(site)?,
        "local_load" => load(site)?,
        "local_store" => action(|machine, operands| {
            let [value, buffer] = super::exactly(operands)?;
            write(machine, &buffer, &value).map(|()| Values::new())
        }),
        "local_dealloc" => action(|machine, operands| {
            let [buffer] = super::exactly(operands)?;
            for &cell in cells(machine, &buffer, AccessKind::Free)? {
                machine.shared[cell as usize] = Lane::UNDEFINED;
            }
            Ok(Values::new())
        }),
        "memdesc_trans" => transpose(site)?,
        "memdesc_reshape" => reshape(site)?,
        "memdesc_index" => index(site)?,
        "memdesc_subslice" => subslice(site)?,
        "async_copy_global_to_local" => copy_from_global(site)?,
        "global_scratch_alloc" => {
            let size = u64::from(site.int("nbytes")? as u32).next_multiple_of(1024);
            function(move |machine, []| {
                machine.scratch += size;
                Ok(Lane::new(SCRATCH_END.wrapping_sub(machine.scratch)).into())
            })
        }
        _ => return Ok(None),
    }))
}

/// Each byte holds two neighbours along the axis, the first in its low half.
fn unpack_fp4(site: &Site) -> Run<Action> {
    let (packed, shape) = (site.operand(0)?.shape()?, site.result(0)?.shape()?);
    let axis = site.axis("axis", packed.len())?;
    well_formed(shape.iter().product::<usize>() == 2 * packed.iter().product::<usize>())?;
    let (inner, format) = (row_major(&packed)[axis] as usize, Format::FP4);
    Ok(function(move |_, [bytes]| {
        Ok(Value::generate(&shape, |at| {
            let (along, byte) = (at / inner, bytes.lane(at / inner / 2 * inner + at % inner));
            Lane { bits: format.decode(byte.bits >> (along % 2 * 4) & 0xF).to_bits(), ..byte }
        }))
    }))
}

/// The contents of an on-chip buffer.
pub(super) fn read(machine: &mut Machine, buffer: &Value) -> Run<Value> {
    let cells = cells(machine, buffer, AccessKind::Read)?;
    Ok(Value::generate(buffer.shape(), |at| machine.shared[cells[at] as usize]))
}

pub(super) fn write(machine: &mut Machine, buffer: &Value, value: &Value) -> Run<()> {
    well_formed(matches!(value, Value::Scalar(_)) || value.len() == buffer.len())?;
    for (at, &cell) in cells(machine, buffer, AccessKind::Write)?.iter().enumerate() {
        machine.shared[cell as usize] = value.lane(at);
    }
    Ok(())
}

fn cells<'v>(machine: &mut Machine, buffer: &'v Value, kind: AccessKind) -> Run<&'v [u64]> {
    machine.spend(buffer.len() as u64)?;
    machine.decide_lane(Lane { bits: 0, marks: buffer.marks() })?;
    machine.trace.accessed = true;
    well_formed(buffer.bits().iter().all(|&cell| cell < machine.shared.len() as u64))?;
    machine.threads.access_shared(buffer.bits(), kind);
    Ok(buffer.bits())
}

/// The op's first result, followed by a token if it has one.
pub(super) fn with_tokens(value: Value, results: usize) -> Values {
    let mut values: Values = smallvec![value];
    values.resize(results, 0.into());
    values
}

pub(super) fn new_buffer(
    machine: &mut Machine,
    shape: &[usize],
    is_tensor_memory: bool,
) -> Run<Value> {
    let start = machine.shared.len();
    let end = start + machine.lanes(shape)?;
    machine.shared.resize(end, Lane::UNDEFINED);
    machine.threads.allocate(start..end, is_tensor_memory);
    Ok(Value::generate(shape, |at| Lane::new((start + at) as u64)))
}

pub(super) fn allocate(site: &mut Site) -> Run<Action> {
    let (shape, results) = (site.result(0)?.shape()?, site.result_count());
    let is_tensor_memory = site.name() == "ttng.tmem_alloc";
    Ok(action(move |machine, operands| {
        let buffer = new_buffer(machine, &shape, is_tensor_memory)?;
        if let Some(contents) = operands.first() {
            write(machine, &buffer, contents)?;
        }
        Ok(with_tokens(buffer, results))
    }))
}

pub(super) fn load(site: &Site) -> Run<Action> {
    let results = site.result_count();
    well_formed(site.operand(0)?.is_shared())?;
    Ok(action(move |machine, operands| Ok(with_tokens(read(machine, &operands[0])?, results))))
}

fn index(site: &Site) -> Run<Action> {
    let (whole, shape) = (View::whole(&site.operand(0)?.shape()?), site.result(0)?.shape()?);
    well_formed(!whole.shape.is_empty())?;
    well_formed(whole.shape[1..].iter().product::<usize>() == shape.iter().product::<usize>())?;
    Ok(function(move |machine, [buffer, index]| {
        let index = machine.decide(&index)? as usize;
        require(index < whole.shape[0], "a buffer's index is out of bounds")?;
        Ok(buffer.gather(&shape, &whole.clone().at(0, index).positions()))
    }))
}

fn subslice(site: &Site) -> Run<Action> {
    let (mut view, shape) = (View::whole(&site.operand(0)?.shape()?), site.result(0)?.shape()?);
    let offsets = site.ints("offsets")?;
    well_formed(offsets.len() == shape.len() && shape.len() == view.shape.len())?;
    for (dim, (&offset, &size)) in offsets.iter().zip(&shape).enumerate() {
        well_formed(offset >= 0 && offset as usize + size <= view.shape[dim])?;
        view = view.narrow(dim, offset as usize, size, 1);
    }
    Ok(function(move |_, [buffer]| Ok(view.read(&buffer))))
}

/// Unlike `tt.load`, it fills masked lanes with zeros by default.
fn copy_from_global(site: &mut Site) -> Run<Action> {
    site.program().synchronizes = true;
    let (element, tokens) = (site.operand(0)?.pointee()?, no_effect(site));
    well_formed(site.operand(1)?.is_shared())?;
    let effect = describe_volatile(site);
    Ok(action(move |machine, operands| {
        require_same_shapes(&operands)?;
        let accesses = Accesses::new(machine, element, &operands[0], operands.get(2))?;
        if let Some(what) = &effect {
            accesses.announce(machine, what);
        }
        let fallback = operands.get(3).cloned().unwrap_or(0.into()).spread(operands[0].shape());
        let loaded = accesses.load(machine, fallback);
        machine.threads.start_transfer(Queue::Copy);
        write(machine, &operands[1], &loaded)?;
        tokens(machine, operands)
    }))
}
