//! What a compiler's own pass may assume, beyond what a rule may.

use rewarp_ir::{Attr, InsertPoint, Module, Op, OpState};
use rewarp_layout::Layouts;
use rustc_hash::FxHashSet;

use super::{Options, Verdict, compare};
use crate::interpret::splits_factors;

/// A pass with one of these in its name overlaps a loop's trips. It moves loads past stores, and works ahead for trips that may not come.
const OVERLAP_TRIPS: [&str; 6] =
    ["pipeline", "warp-specializ", "warp_specializ", "warpspec", "pingpong", "prologue"];

/// As [`compare`], for the input and the output of the pass of this name.
pub fn compare_across_pass(
    pass: &str,
    [before, after]: [&Module; 2],
    layouts: &Layouts,
    options: Options,
) -> Verdict {
    let overlaps = OVERLAP_TRIPS.iter().any(|word| pass.contains(word));
    let options = options.aliasing(options.aliasing && !overlaps);
    let again = |before: &Module, after: &Module| compare(before, after, layouts, &options);
    let works_ahead = overlaps || pass.replace('_', "-").contains("fuse-nested-loops");
    let mut verdict = again(before, after);
    if works_ahead
        && let Verdict::Different(_) = verdict
        && let Some(after) = with_total_division(after)
    {
        verdict = again(before, &after);
    }
    if !matches!(verdict, Verdict::Different(_)) {
        return verdict;
    }
    if let Some(before) = in_fixed_order(before)
        && let Verdict::Same(_) = again(&before, in_fixed_order(after).as_ref().unwrap_or(after))
    {
        return Verdict::Undecided(
            "the results show the order that a reshape with `allow_reorder` leaves open".into(),
        );
    }
    if spells_out_split_dot(before, after) {
        return Verdict::Undecided("B spells out a dot whose low bits are left open".into());
    }
    if may_divide_by_undefined(before)
        && let Some(after) = with_total_division(after)
        && !matches!(again(before, &after), Verdict::Different(_))
    {
        return Verdict::Undecided("B divides by zero, and A by an undefined number".into());
    }
    // What an op of unknown meaning makes of other rounding cannot be told.
    let options = Options { trusts_unknown_ops: true, ..options };
    let again = |before: Module| compare(&before, after, layouts, &options);
    match with_approximate_functions(before, after).map(again) {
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

fn divisions(module: &Module) -> Vec<Op> {
    let divides = |&op: &Op| {
        let name = module.name(op);
        name.dialect() == "arith"
            && (name.contains("div") || name.contains("rem"))
            && name.ends_with('i')
    };
    module.walk(module.root()).filter(divides).collect()
}

/// No division traps on a GPU, so a quotient that is worked out ahead and never used does no harm.
fn with_total_division(module: &Module) -> Option<Module> {
    edited(module, divisions(module), |module, op| {
        let (dividend, mut divisor) = (module.operands(op)[0], module.operands(op)[1]);
        let (ty, is_signed) = (module.ty(divisor), module.name(op).ends_with("si"));
        let mut build = |state: OpState| {
            let new = module.build(state.results(&[ty]).origin(op), InsertPoint::Before(op));
            module.results(new)[0]
        };
        let one = Attr::int(1, ty.element());
        let one = build(
            OpState::new("arith.constant")
                .attr("value", if ty.shape().is_some() { Attr::splat(ty, one) } else { one }),
        );
        let mut binary = |name, a, b| build(OpState::new(name).operands(&[a, b]));
        if is_signed {
            // Both are zero for the least number over -1. They are for zero over -1 too, where 1 divides as well.
            let twice = binary("arith.addi", dividend, dividend);
            let successor = binary("arith.addi", divisor, one);
            let either = binary("arith.ori", twice, successor);
            let fits = binary("arith.minui", either, one);
            divisor = binary("arith.muli", divisor, fits);
        }
        let nonzero = binary("arith.maxui", divisor, one);
        module.set_operand(op, 1, nonzero);
    })
}

/// A compiler may take the elements of a `tensor.empty` to be zero.
fn may_divide_by_undefined(module: &Module) -> bool {
    let mut pending =
        Vec::from_iter(divisions(module).into_iter().map(|op| module.operands(op)[1]));
    let mut sources = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if let Some(op) = module.defining_op(value).filter(|&op| sources.insert(op)) {
            pending.extend(module.operands(op));
        }
    }
    sources.iter().any(|&op| module.name(op) == "tensor.empty")
}

/// Has a dot with a precision such as `bf16x3` become several on parts of its factors?
fn spells_out_split_dot(before: &Module, after: &Module) -> bool {
    let counts = |module: &Module| {
        let precisions = Vec::from_iter(
            (module.walk(module.root()).filter(|&op| module.name(op) == "tt.dot"))
                .map(|op| module.attr(op, "inputPrecision").and_then(Attr::as_int)),
        );
        (
            precisions.len(),
            precisions.into_iter().flatten().filter(|&kind| splits_factors(kind)).count(),
        )
    };
    let ((dots, split), (dots_after, split_after)) = (counts(before), counts(after));
    dots_after > dots && split_after < split
}

/// The module with no reshape that may reorder, if it has one.
fn in_fixed_order(module: &Module) -> Option<Module> {
    const FLAG: &str = "allow_reorder";
    let open = module.walk(module.root()).filter(|&op| module.attr(op, FLAG).is_some());
    edited(module, open.collect(), |module, op| module.remove_attr(op, FLAG))
}

/// A compiler folds `math` functions with its own library, which rounds otherwise than ours. Triton never promised
/// to round `arith.divf` correctly, and may multiply by a reciprocal.
fn with_approximate_functions(before: &Module, after: &Module) -> Option<Module> {
    let kind = |module: &Module, op| (module.name(op), module.attr(op, "fastmath"));
    let count = |module: &Module, wanted| {
        module.walk(module.root()).filter(|&op| kind(module, op) == wanted).count()
    };
    let reciprocals = |module| count(module, ("tt.approx_divf".into(), None));
    let takes_reciprocals = reciprocals(after) > reciprocals(before);
    let is_folded = |&op: &Op| {
        let own @ (name, flags) = kind(before, op);
        (name.dialect() == "math" || takes_reciprocals && name == "arith.divf")
            && flags.is_some()
            && count(after, own) < count(before, own)
    };
    let approximate = Attr::parse("#arith.fastmath<afn>", before.registry()).ok()?;
    let folded = before.walk(before.root()).filter(is_folded);
    edited(before, folded.collect(), |module, op| module.set_attr(op, "fastmath", approximate))
}
