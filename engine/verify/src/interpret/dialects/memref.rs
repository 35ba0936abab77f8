//! The `memref` dialect. A memref is a tensor of indices into on-chip memory, so its views are the
//! `tensor` dialect's, whatever its strides.

use smallvec::smallvec;

use super::{Compiled, action, exactly, forward, tensor, ttg};
use crate::interpret::machine::require;
use crate::interpret::site::Site;
use crate::interpret::value::{Lane, Value, Values};

pub(super) fn compile(op: &str, site: &mut Site) -> Compiled {
    Ok(Some(match op {
        "alloc" | "alloca" => {
            let (kind, sizes) = (site.result(0)?, site.segment(0)?);
            action(move |machine, operands| {
                let shape = kind.shape_with(machine.indices_of(&operands[sizes.clone()])?)?;
                Ok(smallvec![ttg::new_buffer(machine, &shape, false)?])
            })
        }
        "dealloc" => action(|machine, operands| {
            let [buffer] = exactly(operands)?;
            ttg::write(machine, &buffer, &Lane::UNDEFINED.into()).map(|()| Values::new())
        }),
        "load" => {
            site.operand(0)?;
            action(|machine, operands| {
                let at = tensor::position(machine, &operands[0], &operands[1..])?;
                let element = ttg::read(machine, &operands[0].lane(at).into())?;
                Ok(smallvec![element.lane(0).into()])
            })
        }
        "store" => {
            site.operand(1)?;
            action(|machine, operands| {
                let at = tensor::position(machine, &operands[1], &operands[2..])?;
                let cell = Value::from(operands[1].lane(at));
                ttg::write(machine, &cell, &operands[0]).map(|()| Values::new())
            })
        }
        "copy" => action(|machine, operands| {
            let [source, target] = exactly(operands)?;
            require(source.shape() == target.shape(), "the shapes of a copy differ")?;
            let contents = ttg::read(machine, &source)?;
            ttg::write(machine, &target, &contents).map(|()| Values::new())
        }),
        "memory_space_cast" | "assume_alignment" => forward(site),
        "subview" => return tensor::compile("extract_slice", site),
        "cast" | "dim" | "rank" | "expand_shape" | "collapse_shape" => {
            return tensor::compile(op, site);
        }
        _ => return Ok(None),
    }))
}
