//! What MLIR's greedy driver does with constants before a sweep, which PDLL rules rely on.

use rewarp_ir::{Block, InsertPoint, Module, Op, Trait};
use rustc_hash::{FxHashMap, FxHashSet};

/// Merges the equal constants among `ops`, and moves each to the start of its function.
pub(super) fn gather(module: &mut Module, ops: &[Op]) {
    let (mut known, mut kept) = (FxHashMap::default(), FxHashSet::default());
    for &op in ops {
        let (true, &[result]) = (module.has_trait(op, Trait::ConstantLike), module.results(op))
        else {
            continue;
        };
        let home = home(module, op);
        let key = (home, module.name(op), module.attr(op, "value"), module.ty(result));
        let first = *known.entry(key).or_insert(result);
        if first != result {
            module.replace_op(op, &[first]);
            continue;
        }
        let is_home = module.parent_block(op) == Some(home)
            && module.prev_op(op).is_none_or(|before| kept.contains(&before));
        if !is_home {
            module.insert_op(op, InsertPoint::Start(home));
        }
        kept.insert(op);
    }
    module.commit();
}

/// The entry of the nearest region that may be isolated, as that of an undeclared op may.
fn home(module: &Module, op: Op) -> Block {
    let may_isolate =
        |outer| module.spec(outer).is_none() || module.has_trait(outer, Trait::IsolatedFromAbove);
    let mut regions = module.ancestors(op).filter_map(|inner| module.parent_region(inner));
    regions
        .find(|&region| may_isolate(module.region_owner(region)))
        .map_or(module.body(), |region| module.blocks(region)[0])
}
