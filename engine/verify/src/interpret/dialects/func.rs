//! Calls, in the `func` and `tt` dialects.

use super::action;
use crate::interpret::machine::{Run, Stop};
use crate::interpret::program::Action;
use crate::interpret::site::Site;

pub(super) fn call(site: &mut Site) -> Run<Action> {
    let callee =
        site.callee().ok_or(Stop::unsupported("the function it calls has no body here"))?;
    Ok(action(move |machine, arguments| machine.call(callee, arguments)))
}
