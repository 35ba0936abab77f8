//! IREE's ops on indices, whose meaning the tiling rules rely on.

use rewarp_ir::Attr;

use super::{Compiled, action, forward, function, uninterpreted};
use crate::interpret::integer::mask;
use crate::interpret::machine::Run;
use crate::interpret::program::Action;
use crate::interpret::site::Site;
use crate::interpret::value::{Lane, Marks};

pub(super) fn compile(site: &mut Site) -> Compiled {
    Ok(Some(match site.name() {
        "iree_codegen.index_hint" | "iree_tensor_ext.dispatch.workload.ordinal" => forward(site),
        "hal.interface.workgroup.id" => workgroup_id(site)?,
        "util.assume.int" => assume(site),
        "util.align" => align(site)?,
        _ => return Ok(None),
    }))
}

/// Any place in the grid that is below the op's `upper_bound`.
fn workgroup_id(site: &mut Site) -> Run<Action> {
    let arbitrary = uninterpreted::compile(site)?;
    let Some(bound @ 1..) = site.attr("upper_bound").and_then(Attr::as_int) else {
        return Ok(arbitrary);
    };
    Ok(action(move |machine, operands| {
        let ids = arbitrary(machine, operands)?;
        Ok(ids.iter().map(|id| Lane::new(id.lane(0).bits % bound as u64).into()).collect())
    }))
}

fn holds(assumption: Attr, value: u64) -> bool {
    let field = |name| assumption.field(name).and_then(Attr::as_int).map(|bound| bound as u64);
    field("umin").is_none_or(|least| value >= least)
        && field("umax").is_none_or(|most| value <= most)
        && field("udiv").is_none_or(|divisor| value.is_multiple_of(divisor))
}

/// A value that meets none of its assumptions becomes poison.
fn assume(site: &Site) -> Action {
    let lists = site.attr("assumptions").and_then(Attr::as_array).unwrap_or_default();
    action(move |_, values| {
        let checked = values.into_iter().zip(lists).map(|(value, list)| {
            let (bits, list) = (value.lane(0).bits, list.as_array().unwrap_or_default());
            let is_broken =
                !list.is_empty() && !list.iter().any(|&assumption| holds(assumption, bits));
            value.marked(Marks::POISON.when(is_broken))
        });
        Ok(checked.collect())
    })
}

/// Rounds up to a multiple of a power of two.
fn align(site: &Site) -> Run<Action> {
    let kept = mask(site.result(0)?.int_width()?.clamp(1, 64));
    Ok(function(move |_, [value, alignment]| {
        let (value, alignment) = (value.lane(0), alignment.lane(0));
        let below = alignment.bits.wrapping_sub(1);
        let bits = value.bits.wrapping_add(below) & !below & kept;
        Ok(Lane { bits, marks: value.marks | alignment.marks }.into())
    }))
}
