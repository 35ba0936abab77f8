//! Checks of shapes and indices, which ops on tensors, memrefs and vectors share.

use super::{Check, entry_arguments, yielded};
use crate::verify::{Checked, require};
use crate::{Attr, DYNAMIC, Module, Op, Type};

pub(super) const CHECKS: &[(&str, Check)] = &[
    ("bufferization.alloc_tensor", |module, op| match module.named_operands(op, "copy") {
        [] => check_dynamic_sizes(module, op),
        copy => module.check_types("`copy`", copy, &[result(module, op)]),
    }),
    ("memref.alloc", check_dynamic_sizes),
    ("memref.alloca", check_dynamic_sizes),
    ("memref.cast", check_cast),
    ("memref.collapse_shape", check_collapse),
    ("memref.copy", |module, op| check_compatible(operand(module, op, 0), operand(module, op, 1))),
    ("memref.dim", check_has_dimensions),
    ("memref.expand_shape", check_expand),
    ("memref.load", |module, op| check_indices(module, op, 0)),
    ("memref.store", |module, op| check_indices(module, op, 1)),
    ("memref.subview", check_extraction),
    ("tensor.cast", check_cast),
    ("tensor.collapse_shape", check_collapse),
    ("tensor.concat", check_concat),
    ("tensor.dim", check_has_dimensions),
    ("tensor.empty", check_dynamic_sizes),
    ("tensor.expand_shape", check_expand),
    ("tensor.extract", |module, op| check_indices(module, op, 0)),
    ("tensor.extract_slice", check_extraction),
    ("tensor.from_elements", check_element_count),
    ("tensor.generate", |module, op| {
        check_dynamic_sizes(module, op).and_then(|()| check_generator(module, op))
    }),
    ("tensor.insert", |module, op| check_indices(module, op, 1)),
    ("tensor.insert_slice", check_insertion),
    ("tensor.pad", check_pad),
    ("tensor.parallel_insert_slice", check_insertion),
    ("tensor.splat", check_dynamic_sizes),
    ("vector.extract", |module, op| {
        check_position(module, op, operand(module, op, 0), result(module, op))
    }),
    ("vector.from_elements", check_element_count),
    ("vector.insert", |module, op| {
        check_position(module, op, result(module, op), operand(module, op, 0))
    }),
    ("vector.load", |module, op| check_indices(module, op, 0)),
    ("vector.shape_cast", check_shape_cast),
    ("vector.store", |module, op| check_indices(module, op, 1)),
    ("vector.transfer_read", |module, op| check_indices(module, op, 0)),
    ("vector.transfer_write", |module, op| check_indices(module, op, 1)),
];

/// Can the two sizes be equal at run time?
pub(super) fn agree(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

pub(super) fn ints(module: &Module, op: Op, name: &str) -> Vec<i64> {
    module.attr(op, name).and_then(Attr::as_ints).unwrap_or_default()
}

/// The attribute `list`, which must have a hole for each operand of `group`.
pub(super) fn mixed(module: &Module, op: Op, group: &str, list: &str) -> Result<Vec<i64>, String> {
    let (values, operands) = (ints(module, op, list), module.named_operands(op, group).len());
    require!(
        holes(&values) == operands,
        "has {operands} value(s) in `{group}` for {} hole(s) in `{list}`",
        holes(&values)
    );
    Ok(values)
}

fn holes(sizes: &[i64]) -> usize {
    sizes.iter().filter(|&&size| size == DYNAMIC).count()
}

/// A user's declaration may differ from the built-in one, so what is missing reads as `index`.
fn operand(module: &Module, op: Op, at: usize) -> Type {
    module.operands(op).get(at).map_or(Type::index(), |&value| module.ty(value))
}

fn result(module: &Module, op: Op) -> Type {
    module.results(op).first().map_or(Type::index(), |&value| module.ty(value))
}

fn shape(ty: Type) -> &'static [i64] {
    ty.shape().unwrap_or_default()
}

fn all_agree(a: &[i64], b: &[i64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| agree(a, b))
}

/// `initial` combined with each size; dynamic if one of them is, or on overflow.
fn fold(
    sizes: impl IntoIterator<Item = i64>,
    initial: i64,
    combine: fn(i64, i64) -> Option<i64>,
) -> i64 {
    let step = |total, size| combine(total, size).filter(|_| size != DYNAMIC);
    sizes.into_iter().try_fold(initial, step).unwrap_or(DYNAMIC)
}

fn check_dynamic_sizes(module: &Module, op: Op) -> Checked {
    let (given, ty) = (module.named_operands(op, "sizes").len(), result(module, op));
    require!(given == holes(shape(ty)), "has {given} size(s), but {ty} needs {}", holes(shape(ty)));
    Ok(())
}

fn check_element_count(module: &Module, op: Op) -> Checked {
    let (given, ty) = (module.operands(op).len(), result(module, op));
    require!(ty.element_count() == Some(given as i64), "cannot make {ty} of {given} element(s)");
    Ok(())
}

fn check_has_dimensions(module: &Module, op: Op) -> Checked {
    let ty = operand(module, op, 0);
    require!(ty.rank() != Some(0), "asks for a dimension of {ty}, which has none");
    Ok(())
}

fn check_indices(module: &Module, op: Op, indexed: usize) -> Checked {
    let (given, ty) = (module.named_operands(op, "indices").len(), operand(module, op, indexed));
    require!(ty.rank() == Some(given), "has {given} indices for {ty}");
    Ok(())
}

fn check_compatible(from: Type, to: Type) -> Checked {
    let shapes = from.shape().zip(to.shape());
    require!(
        from.element() == to.element() && shapes.is_none_or(|(from, to)| all_agree(from, to)),
        "needs one element type and shapes that agree, but has {from} and {to}"
    );
    Ok(())
}

fn check_cast(module: &Module, op: Op) -> Checked {
    check_compatible(operand(module, op, 0), result(module, op))
}

fn check_shape_cast(module: &Module, op: Op) -> Checked {
    let (from, to) = (operand(module, op, 0), result(module, op));
    require!(
        from.element_count() == to.element_count(),
        "cannot make {to} of the elements of {from}"
    );
    Ok(())
}

fn check_position(module: &Module, op: Op, whole: Type, part: Type) -> Checked {
    let position = mixed(module, op, "position", "static_position")?;
    let rest = shape(whole).get(position.len()..);
    require!(
        rest.is_some_and(|rest| rest == shape(part)) && whole.element() == part.element(),
        "has {} indices, which do not lead from {whole} to {part}",
        position.len()
    );
    Ok(())
}

fn check_extraction(module: &Module, op: Op) -> Checked {
    check_slice(module, op, operand(module, op, 0), result(module, op))
}

fn check_insertion(module: &Module, op: Op) -> Checked {
    check_slice(module, op, operand(module, op, 1), operand(module, op, 0))
}

fn check_slice(module: &Module, op: Op, whole: Type, part: Type) -> Checked {
    let offsets = mixed(module, op, "offsets", "static_offsets")?;
    let sizes = mixed(module, op, "sizes", "static_sizes")?;
    let strides = mixed(module, op, "strides", "static_strides")?;
    let rank = shape(whole).len();
    require!(
        [&offsets, &sizes, &strides].iter().all(|list| list.len() == rank),
        "needs {rank} offset(s), size(s) and stride(s) for {whole}"
    );
    // A slice may drop dimensions of size 1.
    let mut kept = shape(part).iter().peekable();
    let fits = sizes.iter().all(|size| kept.next_if_eq(&size).is_some() || *size == 1);
    require!(
        fits && kept.next().is_none() && part.element() == whole.element(),
        "has a slice of type {part}, but its sizes give {}",
        whole.with_shape(&sizes)
    );
    for (dim, &extent) in shape(whole).iter().enumerate() {
        let (offset, size, stride) = (offsets[dim], sizes[dim], strides[dim]);
        require!(
            [offset, size].iter().all(|&value| value >= 0 || value == DYNAMIC),
            "has a negative offset or size in dimension {dim}"
        );
        if ![extent, offset, size, stride].contains(&DYNAMIC) && size > 0 {
            let last = i128::from(offset) + i128::from(size - 1) * i128::from(stride);
            require!(
                offset < extent && last < i128::from(extent),
                "runs past the end of dimension {dim} of {whole}"
            );
        }
    }
    Ok(())
}

fn check_generator(module: &Module, op: Op) -> Checked {
    let ty = result(module, op);
    let indices = vec![Type::index(); shape(ty).len()];
    module.check_types("its block arguments", entry_arguments(module, op, 0), &indices)?;
    module.check_types(
        "what it yields",
        yielded(module, op, 0).unwrap_or_default(),
        &[ty.element()],
    )
}

fn check_pad(module: &Module, op: Op) -> Checked {
    let (source, padded) = (operand(module, op, 0), result(module, op));
    let (low, high) =
        (mixed(module, op, "low", "static_low")?, mixed(module, op, "high", "static_high")?);
    let rank = shape(source).len();
    require!(low.len() == rank && high.len() == rank, "needs {rank} low and high amount(s)");
    let size = |dim| fold([low[dim], shape(source)[dim], high[dim]], 0, i64::checked_add);
    let sizes: Vec<_> = (0..rank).map(size).collect();
    let fits = |(&wanted, &given): (&i64, &i64)| wanted == given || wanted == DYNAMIC;
    require!(
        shape(padded).len() == rank && sizes.iter().zip(shape(padded)).all(fits),
        "gives {}, not {padded}",
        source.with_shape(&sizes)
    );
    check_generator(module, op)
}

fn check_concat(module: &Module, op: Op) -> Checked {
    let (joined, types) = (result(module, op), module.types(module.operands(op)));
    let along = module.attr(op, "dim").and_then(Attr::as_int).unwrap_or(0) as usize;
    let rank = shape(joined).len();
    require!(
        along < rank && types.iter().all(|&ty| shape(ty).len() == rank),
        "needs operands of rank {rank}, and a dimension below that"
    );
    let fits = |(dim, &size): (usize, &i64)| {
        let mut sizes = types.iter().map(|&ty| shape(ty)[dim]);
        if dim == along {
            agree(size, fold(sizes, 0, i64::checked_add))
        } else {
            sizes.all(|own| agree(own, size))
        }
    };
    require!(shape(joined).iter().enumerate().all(fits), "cannot make {joined} of its operands");
    Ok(())
}

fn check_collapse(module: &Module, op: Op) -> Checked {
    check_groups(module, op, operand(module, op, 0), result(module, op))
}

fn check_expand(module: &Module, op: Op) -> Checked {
    let (sizes, expanded) =
        (mixed(module, op, "output_shape", "static_output_shape")?, result(module, op));
    require!(
        all_agree(&sizes, shape(expanded)),
        "has an `output_shape` that is not that of {expanded}"
    );
    check_groups(module, op, expanded, operand(module, op, 0))
}

/// Each dimension of `collapsed` is the product of a run of those of `expanded`.
fn check_groups(module: &Module, op: Op, expanded: Type, collapsed: Type) -> Checked {
    let groups = module.attr(op, "reassociation").and_then(Attr::as_array).unwrap_or_default();
    let groups: Vec<_> = groups.iter().filter_map(|group| group.as_ints()).collect();
    let sizes = shape(expanded);
    let is_whole = match groups[..] {
        [] => sizes.iter().all(|&size| size == 1),
        _ => groups.iter().flatten().copied().eq(0..sizes.len() as i64),
    };
    require!(is_whole, "needs groups that list each dimension of {expanded} once, in order");
    let product =
        |group: &Vec<i64>| fold(group.iter().map(|&dim| sizes[dim as usize]), 1, i64::checked_mul);
    let products: Vec<_> = groups.iter().map(product).collect();
    require!(
        all_agree(&products, shape(collapsed)),
        "has groups that collapse {expanded} to {}, not {collapsed}",
        collapsed.with_shape(&products)
    );
    Ok(())
}
