//! The `cf` dialect, and other dialects' assertions and assumptions.

use super::{action, exactly, well_formed};
use crate::interpret::integer;
use crate::interpret::machine::{Reason, Run, Stop, require};
use crate::interpret::program::{Action, Exit};
use crate::interpret::site::Site;
use crate::interpret::value::Values;

/// How the last op of a block leaves it; `None` if it is not a terminator that passes values.
pub(crate) fn exit(site: &Site) -> Run<Option<Exit>> {
    let successors = site.successors();
    let cases = match site.name() {
        "cf.br" => vec![],
        // Its first successor is the default, taken for anything but zero.
        "cf.cond_br" => vec![0],
        "cf.switch" => {
            let width = site.operand(0)?.int_width()?;
            let values = site.ints("case_values").unwrap_or_default();
            values.into_iter().map(|value| integer::wrap(value.into(), width)).collect()
        }
        name => {
            let ends = [".yield", ".return", "scf.condition"].iter().any(|end| name.ends_with(end));
            return Ok((ends && successors.is_empty()).then_some(Exit::Leave));
        }
    };
    let mut start = usize::from(site.name() != "cf.br");
    let mut targets = Vec::new();
    for (block, parameters) in successors {
        targets.push((block, start..start + parameters));
        start += parameters;
    }
    well_formed(start == site.operand_count() && targets.len() == cases.len() + 1)?;
    Ok(Some(Exit::Branch { cases, targets }))
}

pub(super) fn assert(site: &Site) -> Action {
    let message = site.string("message").or(site.string("msg")).unwrap_or_default().to_owned();
    action(move |machine, operands| {
        let [condition] = exactly(operands)?;
        for lane in condition.lanes() {
            if machine.decide_lane(lane)? == 0 {
                return Err(Stop::new(Reason::Trap, format!("{message:?}")));
            }
        }
        Ok(Values::new())
    })
}

pub(super) fn assume() -> Action {
    action(|machine, operands| {
        let [condition] = exactly(operands)?;
        require(machine.decide(&condition)? != 0, "an assumption is false")?;
        Ok(Values::new())
    })
}
