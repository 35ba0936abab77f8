//! What a compiler's own pass may assume, beyond what a rule may.

use rewarp_ir::{Attr, Module, Op};
use rewarp_layout::Layouts;

use super::{Options, Verdict, compare};

/// A pass with one of these in its name overlaps a loop's trips, and so moves loads past stores.
const ASSUME_NO_ALIAS: [&str; 5] =
    ["pipeline", "warp-specializ", "warp_specializ", "warpspec", "pingpong"];

/// As [`compare`], for the input and the output of the pass of this name.
pub fn compare_across_pass(
    pass: &str,
    modules: [&Module; 2],
    layouts: &Layouts,
    options: Options,
) -> Verdict {
    let options = options
        .aliasing(options.aliasing && !ASSUME_NO_ALIAS.iter().any(|word| pass.contains(word)));
    let verdict = compare(modules[0], modules[1], layouts, &options);
    if !matches!(verdict, Verdict::Different(_)) {
        return verdict;
    }
    let [before, after] = modules;
    let again = |before: &Module, after: &Module| compare(before, after, layouts, &options);
    if let Some(before) = in_fixed_order(before)
        && let Verdict::Same(_) = again(&before, in_fixed_order(after).as_ref().unwrap_or(after))
    {
        return Verdict::Undecided(
            "the results show the order that a reshape with `allow_reorder` leaves open".into(),
        );
    }
    match with_approximate_functions(before, after).map(|before| again(&before, after)) {
        Some(Verdict::Different(_)) | None => verdict,
        Some(within_rounding) => within_rounding,
    }
}

fn edited(module: &Module, ops: Vec<Op>, edit: impl Fn(&mut Module, Op)) -> Option<Module> {
    let mut edited = (!ops.is_empty()).then(|| module.clone())?;
    ops.into_iter().for_each(|op| edit(&mut edited, op));
    edited.commit();
    Some(edited)
}

/// The module with no reshape that may reorder, if it has one.
fn in_fixed_order(module: &Module) -> Option<Module> {
    const FLAG: &str = "allow_reorder";
    let open = module.walk(module.root()).filter(|&op| module.attr(op, FLAG).is_some());
    edited(module, open.collect(), |module, op| module.remove_attr(op, FLAG))
}

/// A compiler folds `math` functions with its own library, which rounds otherwise than ours.
fn with_approximate_functions(before: &Module, after: &Module) -> Option<Module> {
    let count = |module: &Module, name| {
        module.walk(module.root()).filter(|&op| module.name(op) == name).count()
    };
    let is_folded = |&op: &Op| {
        let name = before.name(op);
        name.dialect() == "math"
            && before.attr(op, "fastmath").is_some()
            && count(after, name) < count(before, name)
    };
    let approximate = Attr::parse("#arith.fastmath<afn>", before.registry()).ok()?;
    let folded = before.walk(before.root()).filter(is_folded);
    edited(before, folded.collect(), |module, op| module.set_attr(op, "fastmath", approximate))
}
