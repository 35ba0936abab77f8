//! Triton's `tt` dialect. A run is one program of the grid, and works on whole tensors.

pub(super) mod access;
pub(super) mod descriptor;
pub(super) mod dot;
mod reduce;
pub(super) mod shape;

use std::rc::Rc;

use super::arith::{self, max_number, maximum};
use super::fast_math::{Nature, float_op};
use super::{Compiled, action, elementwise, forward, function, uninterpreted, well_formed};
use crate::interpret::fill::mix;
use crate::interpret::float::Rounding;
use crate::interpret::integer::{Binary, sign_extend};
use crate::interpret::machine::{Event, Run};
use crate::interpret::program::Action;
use crate::interpret::site::Site;
use crate::interpret::value::{Values, common_shape, map_bits};

pub(super) fn compile(op: &str, site: &mut Site) -> Compiled {
    Ok(Some(match op {
        "get_program_id" | "get_num_programs" => {
            let (axis, is_id) = (site.axis("axis", 3)?, op == "get_program_id");
            site.program().reads_launch = true;
            function(move |machine, []| {
                let triple =
                    if is_id { machine.inputs.program_id } else { machine.inputs.programs };
                Ok(i64::from(triple[axis]).into())
            })
        }
        "addptr" => add_pointer(site)?,
        "int_to_ptr" | "ptr_to_int" => {
            site.program().casts_to_pointer = true;
            forward(site)
        }
        "bitcast" => arith::bitcast(site)?,
        "fp_to_fp" => convert_float(site)?,
        "mulhiui" => arith::binary(site, Binary::MulHigh, false)?,
        "precise_sqrt" => float_op(site, Nature::Smooth, |[x]| x.sqrt())?,
        "precise_divf" | "approx_divf" => float_op(site, Nature::Smooth, |[a, b]| a / b)?,
        "clampf" => {
            let propagates = site.int("propagateNan").is_ok_and(|mode| mode != 0);
            let max = if propagates { maximum } else { max_number };
            float_op(site, Nature::Smooth, move |[x, low, high]| -max(-max(x, low), -high))?
        }
        "extern_elementwise" | "elementwise_inline_asm" => {
            let is_pure = site.is_set("pure");
            uninterpreted::lanewise(site, is_pure)?
        }
        "map_elementwise" => {
            well_formed(site.int("pack")? == 1)?;
            let body = site.region(0)?;
            action(move |machine, operands| {
                let shape = common_shape(&operands).unwrap_or_default().to_vec();
                machine.run_lanewise(&body, &shape, operands)
            })
        }
        "print" => announce(format!("tt.print {:?}", site.string("prefix").unwrap_or_default())),
        "grid_dependency_wait" | "grid_dependency_launch_dependents" => {
            announce(site.name().into())
        }
        "load" if site.operand(0)?.is_descriptor() => descriptor::load(site)?,
        "store" if site.operand(0)?.is_descriptor() => descriptor::store(site)?,
        "load" | "atomic_load" => access::load(site)?,
        "store" => access::store(site)?,
        "atomic_store" => access::atomic_store(site)?,
        "atomic_rmw" => access::atomic_update(site)?,
        "atomic_cas" => access::atomic_compare_and_swap(site)?,
        "make_tensor_descriptor" | "make_tensor_ptr" => descriptor::make(site)?,
        "advance" => descriptor::advance(site)?,
        "descriptor_load" => descriptor::load(site)?,
        "descriptor_store" | "descriptor_reduce" => descriptor::store(site)?,
        "descriptor_gather" => descriptor::gather(site)?,
        "descriptor_scatter" => descriptor::scatter(site)?,
        "dot" => dot::plain(site)?,
        "dot_scaled" => dot::scaled(site)?,
        "reduce" => reduce::reduce(site)?,
        "scan" => reduce::scan(site)?,
        _ => return shape::compile(op, site),
    }))
}

fn add_pointer(site: &mut Site) -> Run<Action> {
    let (size, width) = (site.operand(0)?.pointee()?.bytes(), site.operand(1)?.int_width()?);
    let add = move |[pointer, offset]: [u64; 2]| {
        pointer.wrapping_add((sign_extend(offset, width) as u64).wrapping_mul(size))
    };
    Ok(elementwise(site, move |operands| Ok(map_bits(operands, add))))
}

/// Unlike `arith.truncf`, it saturates on the way to 8 bits.
fn convert_float(site: &mut Site) -> Run<Action> {
    let to = site.result(0)?.format()?;
    let toward_zero = site.int("rounding").is_ok_and(|mode| mode == 0);
    let rounding = if toward_zero { Rounding::TowardZero } else { Rounding::NearestEven };
    let limit = if to.width() <= 8 { to.largest() } else { f64::INFINITY };
    arith::convert_float(site, rounding, limit)
}

/// An op that only shows that it ran, and with which operands.
fn announce(what: String) -> Action {
    let what: Rc<str> = what.into();
    action(move |machine, operands| {
        let lanes = operands.iter().flat_map(|operand| operand.bits());
        let digest = lanes.fold(0, |digest, &bits| mix(digest, bits));
        machine.trace.events.push(Event { what: what.clone(), digest });
        Ok(Values::new())
    })
}
