//! Changes to the types of a whole function, which keep the relations between them.

use rewarp_ir::{Attr, DYNAMIC, FloatKind, Module, Op, Trait, Type, Value};

use super::edits::sync_signature;

/// A way to make types plainer.
#[derive(Clone, Copy, Debug)]
pub(super) enum Retyping {
    NoLayouts,
    Scalars,
    /// Of every tensor that has more than one.
    DropDimension(usize),
    Size(i64, i64),
    Element(Type, Type),
    Layout(Attr, Attr),
}

fn values(module: &Module, function: Op) -> Vec<Value> {
    let own = |op| {
        module
            .results(op)
            .iter()
            .chain(module.nested_blocks(op).flat_map(|block| module.arguments(block)))
    };
    module.walk(function).flat_map(own).copied().collect()
}

/// Changes the type of every value and constant of a function. Returns whether the module is still valid.
pub(crate) fn retype(module: &mut Module, function: Op, change: &dyn Fn(Type) -> Type) -> bool {
    for value in values(module, function) {
        let ty = change(module.ty(value));
        module.set_type(value, ty);
        let constant =
            module.defining_op(value).filter(|&op| module.has_trait(op, Trait::ConstantLike));
        if let Some((op, old)) = constant.and_then(|op| Some((op, module.attr(op, "value")?))) {
            let number = old.splat_value().unwrap_or(old);
            let number = number
                .as_int()
                .map(|n| Attr::int(n, ty.element()))
                .or(number.as_float().map(|x| Attr::float(x, ty.element())));
            let new = number
                .map(|number| if ty.shape().is_some() { Attr::splat(ty, number) } else { number });
            module.set_attr(op, "value", old.with_type(ty).or(new).unwrap_or(old));
        }
    }
    sync_signature(module, function);
    module.verify().is_ok()
}

/// Changes each dimension of size `old`. Returns whether the module is still valid.
pub(crate) fn resize(module: &mut Module, function: Op, old: i64, new: i64) -> bool {
    let resized = |sizes: &[i64]| {
        sizes.iter().map(|&size| if size == old { new } else { size }).collect::<Vec<_>>()
    };
    for op in module.walk(function).collect::<Vec<_>>() {
        let bounds = ["start", "end"].map(|name| module.attr(op, name).and_then(Attr::as_int));
        if let [Some(start), Some(end)] = bounds
            && end.checked_sub(start) == Some(old)
        {
            module.set_attr(op, "end", Attr::int(start + new, Type::int(32)));
        }
        if let Some(sizes) =
            module.attr(op, "static_sizes").and_then(Attr::as_ints).filter(|_| old != DYNAMIC)
        {
            module.set_attr(op, "static_sizes", Attr::dense_array(Type::int(64), &resized(&sizes)));
        }
    }
    retype(module, function, &|ty| ty.shape().map_or(ty, |shape| ty.with_shape(&resized(shape))))
}

/// Changes a layout, also as the parent of others. Returns whether the module is still valid.
pub(crate) fn relayout(module: &mut Module, function: Op, old: Attr, new: Attr) -> bool {
    fn replaced(attr: Attr, old: Attr, new: Attr) -> Attr {
        match attr.dialect_name().zip(attr.field("parent")) {
            _ if attr == old => new,
            Some((name, parent)) => {
                let field =
                    |value| if value == parent { replaced(parent, old, new) } else { value };
                Attr::record(
                    name,
                    &attr
                        .fields()
                        .map(|(key, value)| (key.as_str(), field(value)))
                        .collect::<Vec<_>>(),
                )
            }
            None => attr,
        }
    }
    retype(module, function, &|ty| {
        ty.encoding()
            .filter(|_| ty.is_tensor())
            .map_or(ty, |attr| ty.with_encoding(replaced(attr, old, new)))
    })
}

/// The layout whose threads lie along the last dimension, each with `run` neighbours.
fn plain_layout(module: &Module, rank: usize, run: i64) -> Option<Attr> {
    let [lanes, warps] = ["ttg.threads-per-warp", "ttg.num-warps"]
        .map(|name| module.attr(module.root(), name)?.as_int());
    let last = |count| Attr::ints(&[vec![1; rank.saturating_sub(1)], vec![count]].concat());
    let order = Attr::ints(&(0..rank as i64).rev().collect::<Vec<_>>());
    Some(Attr::record(
        "ttg.blocked",
        &[
            ("sizePerThread", last(run)),
            ("threadsPerWarp", last(lanes?)),
            ("warpsPerCTA", last(warps?)),
            ("order", order),
        ],
    ))
}

/// How hard a layout is to read.
pub(super) fn intricacy(encoding: Attr) -> u64 {
    let own = match ["sizePerThread", "threadsPerWarp", "warpsPerCTA"]
        .map(|name| encoding.field(name)?.as_ints())
    {
        [Some(run), Some(lanes), Some(warps)] => {
            let is_spread = |sizes: &[i64]| sizes.iter().rev().skip(1).any(|&size| size > 1);
            1 + u64::from(run.last() != Some(&1))
                + 2 * u64::from([run, lanes, warps].iter().any(|sizes| is_spread(sizes)))
        }
        _ => 5,
    };
    own + encoding.field("parent").map_or(0, intricacy)
}

impl Retyping {
    pub fn all(module: &Module, function: Op) -> Vec<Retyping> {
        let mut all = vec![
            Retyping::NoLayouts,
            Retyping::Scalars,
            Retyping::DropDimension(0),
            Retyping::DropDimension(1),
        ];
        let types = module.types(&values(module, function));
        let mut sizes: Vec<i64> =
            types.iter().flat_map(|ty| ty.shape().unwrap_or_default()).copied().collect();
        sizes.sort_unstable();
        sizes.dedup();
        for size in sizes.into_iter().rev() {
            let smaller = [2, 4, size / 2]
                .into_iter()
                .filter(|&smaller| smaller > 0 && (smaller < size || size == DYNAMIC));
            all.extend(smaller.map(|smaller| Retyping::Size(size, smaller)));
        }
        let (mut elements, mut encodings) = (Vec::new(), Vec::new());
        for ty in types {
            let element = ty.element();
            if element.bit_width() > Some(1) && !element.is_index() && !elements.contains(&element)
            {
                elements.push(element);
                all.push(Retyping::Element(
                    element,
                    if element.is_float() { Type::float(FloatKind::F32) } else { Type::int(32) },
                ));
            }
            if let Some(old) =
                ty.encoding().filter(|old| ty.is_tensor() && !encodings.contains(old))
            {
                encodings.push(old);
                all.extend([1, 2, 4].into_iter().filter_map(|run| {
                    Some(Retyping::Layout(old, plain_layout(module, ty.rank()?, run)?))
                }));
            }
        }
        all
    }

    /// Returns whether the module is still valid.
    pub fn apply(self, module: &mut Module, function: Op) -> bool {
        match self {
            Retyping::NoLayouts => {
                module.set_attrs(module.root(), Vec::new());
                module.walk(function).all(|op| module.name(op).dialect() != "ttg")
                    && retype(module, function, &|ty| ty.with_encoding(None))
            }
            Retyping::Scalars => retype(module, function, &|ty| {
                if ty.dialect_name().is_some() { ty } else { ty.element() }
            }),
            Retyping::DropDimension(dim) => {
                // A plain layout has an equal of every rank.
                let plain = |rank, run| plain_layout(module, rank, run);
                let layouts: Vec<_> = (2..8)
                    .flat_map(|rank| [1, 2, 4].map(|run| (plain(rank, run), plain(rank - 1, run))))
                    .collect();
                retype(module, function, &|ty| {
                    let Some(shape) = ty.shape().filter(|shape| shape.len() > 1) else { return ty };
                    let lower = layouts
                        .iter()
                        .find(|pair| pair.0 == ty.encoding())
                        .map_or(ty.encoding(), |pair| pair.1);
                    ty.with_shape(&[&shape[..dim], &shape[dim + 1..]].concat()).with_encoding(lower)
                })
            }
            Retyping::Size(old, new) => resize(module, function, old, new),
            Retyping::Element(old, new) => retype(module, function, &|ty| {
                if ty.element() == old { ty.with_element(new) } else { ty }
            }),
            Retyping::Layout(old, new) => relayout(module, function, old, new),
        }
    }
}
