//! Whether B has a race between threads that A has not.
//!
//! Triton adds barriers and fences for shared memory when it lowers to LLVM, so most IR lacks them
//! and is right. They only count as final where A has all that it needs, and needs some. Nothing
//! adds a wait for an asynchronous op, or a barrier for global memory, so those always count.

use super::inputs::Generator;
use super::judge::{Mismatch, Outcome};
use crate::interpret::threads::{Access, AccessKind, Hazard, Location, Race};

/// The race that only B has; or else why there may be one.
pub(super) fn compare(
    a: &Outcome,
    b: &Outcome,
    generator: &Generator,
) -> Result<Option<&'static str>, Mismatch> {
    let (ours, theirs) = (&a.machine.threads, &b.machine.threads);
    let mut doubt = None;
    for hazard in Hazard::ALL {
        let (before, after) = (ours.conflicts(hazard), theirs.conflicts(hazard));
        let has_fewer = after.synchronizations < before.synchronizations;
        let Some(race) = after.first_race else { continue };
        if before.first_race.is_some() {
            let is_worse = (has_fewer || hazard == Hazard::Wait) && after.races > before.races;
            doubt =
                doubt.or(is_worse.then_some("B has more races than A, which has some of its own"));
            continue;
        }
        let is_final = match hazard {
            Hazard::Wait => true,
            _ if has_fewer => before.any_ordered,
            Hazard::GlobalBarrier => before.any_ordered && !before.any_private,
            // A new buffer gets its barriers later.
            _ => {
                before.any_ordered && !before.any_private && theirs.allocations <= ours.allocations
            }
        };
        if is_final {
            return Err(describe(race, hazard, b, generator));
        }
    }
    let mut kept = b.machine.trace.unmodelled.clone();
    kept.sort_unstable();
    let mut needed = a.machine.trace.unmodelled.clone();
    needed.sort_unstable();
    let mut kept = kept.into_iter();
    if !needed.into_iter().all(|wanted| kept.any(|other| other == wanted)) {
        doubt = Some("B lacks or changes a barrier or wait of A whose effect is not modelled");
    }
    Ok(doubt)
}

fn describe(race: Race, hazard: Hazard, b: &Outcome, generator: &Generator) -> Mismatch {
    let show = |access: Access| {
        let verb = match access.kind {
            AccessKind::Read => "reads",
            AccessKind::Write => "writes",
            AccessKind::Atomic => "updates",
            AccessKind::Free => "frees",
        };
        match hazard {
            Hazard::Wait | Hazard::ProxyFence => format!("{} {verb} it", b.side.locate(access.op)),
            _ => format!("{} {verb} it in {}", b.side.locate(access.op), access.threads),
        }
    };
    let place = match race.location {
        Location::Shared(at) => format!("element {at} of a buffer"),
        Location::Global(address) => generator.show_address(address),
        Location::Registers => "the result of a product".to_owned(),
    };
    let lacking = match hazard {
        Hazard::SharedBarrier => "no barrier for shared memory",
        Hazard::GlobalBarrier => "no barrier for global memory",
        Hazard::ProxyFence => "no proxy fence",
        Hazard::Wait => "no wait that ends the first",
    };
    let later = race.later.map_or_else(|| "the kernel ends".to_owned(), show);
    Mismatch {
        what: format!("only B has a race, on {place}"),
        before: "orders the accesses".to_owned(),
        after: format!("{}, then {later}, with {lacking} between", show(race.earlier)),
    }
}
