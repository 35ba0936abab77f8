//! How the shapes, and the encodings that follow from one another by name, of Triton's ops must agree.

use super::{Check, entry_arguments, yielded};
use crate::verify::{Checked, require};
use crate::{Attr, Module, Op, Type};

pub(super) const CHECKS: &[(&str, Check)] = &[
    ("tt.make_range", check_make_range),
    ("tt.splat", |module, op| {
        require!(shape(first_types(module, op)?.0).is_empty(), "needs one element to repeat");
        Ok(())
    }),
    ("tt.expand_dims", check_expand_dims),
    ("tt.broadcast", check_broadcast),
    ("tt.reshape", check_reshape),
    ("tt.trans", check_trans),
    ("tt.join", |module, op| check_pairing(first_types(module, op)?)),
    ("tt.split", |module, op| {
        first_types(module, op).and_then(|(whole, half)| check_pairing((half, whole)))
    }),
    ("tt.dot", check_dot),
    ("tt.reduce", check_reduce),
    ("tt.scan", |module, op| check_combiner(module, op).map(drop)),
];

/// The types of the first operand and the first result.
fn first_types(module: &Module, op: Op) -> Result<(Type, Type), String> {
    let pair = module.operands(op).first().zip(module.results(op).first());
    pair.map(|(&source, &result)| (module.ty(source), module.ty(result)))
        .ok_or_else(|| "needs an operand and a result".to_owned())
}

fn shape(ty: Type) -> &'static [i64] {
    ty.shape().unwrap_or_default()
}

fn int_attr(module: &Module, op: Op, name: &str) -> i64 {
    module.attr(op, name).and_then(Attr::as_int).unwrap_or(0)
}

fn axis_of(module: &Module, op: Op, ty: Type) -> Result<usize, String> {
    let (axis, rank) = (int_attr(module, op, "axis"), shape(ty).len());
    usize::try_from(axis)
        .ok()
        .filter(|&axis| axis < rank)
        .ok_or_else(|| format!("has the axis {axis}, but {rank} dimension(s)"))
}

/// `thin` must be `full` without the dimension `axis`, in the matching slice of its encoding.
fn check_slice(module: &Module, full: Type, thin: Type, axis: usize) -> Checked {
    let mut sizes = shape(full).to_vec();
    sizes.remove(axis);
    require!(
        sizes == shape(thin),
        "needs the shapes {:?} and {:?} to differ by dimension {axis} alone",
        shape(full),
        shape(thin)
    );
    let Some(parent) = full.encoding().filter(|_| !sizes.is_empty()) else { return Ok(()) };
    let is_slice = |slice: Attr| {
        slice.field("parent") == Some(parent)
            && slice.field("dim").and_then(Attr::as_int) == Some(axis as i64)
    };
    require!(
        thin.encoding().is_some_and(is_slice),
        "needs {} to be in the slice of {} along {axis}",
        module.type_to_string(thin),
        module.type_to_string(full)
    );
    Ok(())
}

fn check_make_range(module: &Module, op: Op) -> Checked {
    let count = int_attr(module, op, "end").wrapping_sub(int_attr(module, op, "start"));
    require!(
        module.results(op).iter().all(|&range| shape(module.ty(range)) == [count]),
        "needs a result of {count} elements"
    );
    Ok(())
}

fn check_expand_dims(module: &Module, op: Op) -> Checked {
    let (source, result) = first_types(module, op)?;
    let axis = axis_of(module, op, result)?;
    require!(shape(result)[axis] == 1, "needs dimension {axis} of its result to be 1");
    check_slice(module, result, source, axis)
}

fn check_broadcast(module: &Module, op: Op) -> Checked {
    let (source, result) =
        first_types(module, op).map(|(source, result)| (shape(source), shape(result)))?;
    let fits = source.len() == result.len()
        && source.iter().zip(result).all(|(from, to)| from == to || *from == 1);
    require!(fits, "cannot stretch the shape {source:?} to {result:?}");
    Ok(())
}

fn check_reshape(module: &Module, op: Op) -> Checked {
    let (source, result) = first_types(module, op)?;
    require!(
        source.element_count() == result.element_count(),
        "cannot turn the shape {:?} into {:?}",
        shape(source),
        shape(result)
    );
    require!(
        source.encoding().is_some() == result.encoding().is_some(),
        "needs an encoding on both sides or on neither"
    );
    Ok(())
}

pub(super) fn check_trans(module: &Module, op: Op) -> Checked {
    let (source, result) = first_types(module, op)?;
    let order = module.attr(op, "order").and_then(Attr::as_ints).unwrap_or_default();
    let rank = shape(source).len();
    require!(
        order.len() == rank && (0..rank as i64).all(|dim| order.contains(&dim)),
        "needs `order` to be a permutation of {rank} dimensions"
    );
    let permuted: Vec<_> = order.iter().map(|&dim| shape(source)[dim as usize]).collect();
    require!(permuted == shape(result), "needs a result of the shape {permuted:?}");
    Ok(())
}

fn check_pairing((half, whole): (Type, Type)) -> Checked {
    require!(
        [shape(half), &[2]].concat() == shape(whole),
        "needs the shape {:?} to be {:?} and a last dimension of 2",
        shape(whole),
        shape(half)
    );
    Ok(())
}

fn check_dot(module: &Module, op: Op) -> Checked {
    let &[a, b, c] = &module.types(module.operands(op))[..] else {
        return Err("needs three operands".to_owned());
    };
    let fits = match (shape(a), shape(b), shape(c)) {
        ([batch_a @ .., m, k], [batch_b @ .., k_b, n], [batch @ .., m_c, n_c]) => {
            (batch_a, batch_b, k, m, n) == (batch, batch, k_b, m_c, n_c)
        }
        _ => false,
    };
    require!(fits, "cannot multiply {:?} by {:?} into {:?}", shape(a), shape(b), shape(c));
    for (index, operand) in [a, b].into_iter().enumerate() {
        if let Some(encoding) = operand
            .encoding()
            .filter(|encoding| encoding.dialect_name().is_some_and(|name| name == "ttg.dot_op"))
        {
            require!(
                encoding.field("opIdx").and_then(Attr::as_int) == Some(index as i64),
                "needs operand {index} to have `opIdx = {index}`"
            );
        }
    }
    Ok(())
}

/// The region takes two of each operand's elements, and gives one. Returns the axis.
fn check_combiner(module: &Module, op: Op) -> Result<usize, String> {
    let (first, _) = first_types(module, op)?;
    let sources = module.types(module.operands(op));
    require!(
        sources.iter().all(|source| source.with_element(first.element()) == first),
        "needs its operands to have one shape and encoding"
    );
    let elements: Vec<_> = sources.iter().map(|source| source.element()).collect();
    require!(
        module
            .results(op)
            .iter()
            .map(|&result| module.ty(result).element())
            .eq(elements.iter().copied()),
        "needs a result for each operand, with its element type"
    );
    module.check_types(
        "its block arguments",
        entry_arguments(module, op, 0),
        &elements.repeat(2),
    )?;
    module.check_types(
        "what its region returns",
        yielded(module, op, 0).unwrap_or_default(),
        &elements,
    )?;
    axis_of(module, op, first)
}

fn check_reduce(module: &Module, op: Op) -> Checked {
    let (axis, (source, _)) = (check_combiner(module, op)?, first_types(module, op)?);
    module
        .results(op)
        .iter()
        .try_for_each(|&result| check_slice(module, source, module.ty(result), axis))
}
