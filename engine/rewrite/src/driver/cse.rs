//! Merges pure ops that compute the same.

use rewarp_ir::{Attr, Block, Module, Op, Symbol, Trait, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// All that tells ops apart, but for their regions.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    name: Symbol,
    attrs: Attr,
    operands: SmallVec<[Value; 3]>,
    types: SmallVec<[Type; 1]>,
    /// The op around it that no value crosses into.
    scope: Option<Op>,
}

pub(super) fn merge_equal_ops(module: &mut Module) {
    let mut known: FxHashMap<Key, Op> = FxHashMap::default();
    for op in module.walk_post_order(module.root()) {
        if module.results(op).is_empty()
            || !module.is_pure(op)
            || module.has_trait(op, Trait::Terminator)
        {
            continue;
        }
        // In this order, an op that does not dominate the present one dominates no later one.
        let earlier = known.entry(key(module, op)).or_insert(op);
        if *earlier != op
            && module.is_live(*earlier)
            && module.op_dominates(*earlier, op)
            && same_regions(module, *earlier, op, &mut FxHashMap::default())
        {
            let results = module.results(*earlier).to_vec();
            module.replace_op(op, &results);
        } else {
            *earlier = op;
        }
    }
}

fn key(module: &Module, op: Op) -> Key {
    let mut operands = SmallVec::from_slice(module.operands(op));
    if module.has_trait(op, Trait::Commutative) {
        operands.sort_unstable();
    }
    Key {
        name: module.name(op),
        attrs: module.attr_dictionary(op),
        operands,
        types: module.results(op).iter().map(|&result| module.ty(result)).collect(),
        scope: module
            .ancestors(op)
            .skip(1)
            .find(|&outer| module.has_trait(outer, Trait::IsolatedFromAbove)),
    }
}

/// `twins` maps the values inside `a` to those inside `b`.
fn same_regions(module: &Module, a: Op, b: Op, twins: &mut FxHashMap<Value, Value>) -> bool {
    let sizes = |op| module.regions(op).iter().map(|&region| module.blocks(region).len());
    sizes(a).eq(sizes(b))
        && sizes(a).all(|blocks| blocks <= 1)
        && module.nested_blocks(a).zip(module.nested_blocks(b)).all(|(a, b)| {
            stacker::maybe_grow(64 << 10, 1 << 20, || same_blocks(module, a, b, twins))
        })
}

fn same_blocks(module: &Module, a: Block, b: Block, twins: &mut FxHashMap<Value, Value>) -> bool {
    let pair = |a: &[Value], b: &[Value], twins: &mut FxHashMap<Value, Value>| {
        twins.extend(a.iter().copied().zip(b.iter().copied()));
        module.types(a) == module.types(b)
    };
    pair(module.arguments(a), module.arguments(b), twins)
        && module.ops(a).count() == module.ops(b).count()
        && module.ops(a).zip(module.ops(b)).all(|(a, b)| {
            (module.name(a), module.attr_dictionary(a))
                == (module.name(b), module.attr_dictionary(b))
                && module
                    .operands(a)
                    .iter()
                    .map(|value| twins.get(value).unwrap_or(value))
                    .eq(module.operands(b))
                && same_regions(module, a, b, twins)
                && pair(module.results(a), module.results(b), twins)
        })
}
