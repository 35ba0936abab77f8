//! The `memref` dialect, on static shapes. Indices and views stay in bounds.

use rewarp_ir::{Attr, AttrKind, Type, TypeKind};

use super::{Fit, Precedence, Recipe};
use crate::generate::sketch::{Source, Var, ensure};

pub(super) fn recipe(op: &str) -> Option<(Precedence, Recipe)> {
    let recipe: Recipe = match op {
        "alloc" | "alloca" => {
            |fit| fit.result().and_then(|result| fit.buffer(result, None).map(drop))
        }
        "dealloc" => |fit| fit.operand(0).and_then(|buffer| fit.buffer(buffer, None).map(drop)),
        "load" => |fit| fit.result().and_then(|element| access(fit, element, 0)),
        "store" => |fit| fit.operand(0).and_then(|element| access(fit, element, 1)),
        "copy" => copy,
        "dim" => |fit| {
            let (buffer, index) = (fit.operand(0)?, fit.operand(1)?);
            let rank = fit.buffer(buffer, None)?.rank()?;
            fit.index(index, 0, rank as i64 - 1)
        },
        "subview" => return Some((Precedence::Narrowest, subview)),
        _ => return None,
    };
    Some((Precedence::Narrow, recipe))
}

fn memref(shape: Vec<i64>, element: Type, layout: Option<Attr>) -> Type {
    Type::new(TypeKind::MemRef { shape, element, layout, space: None })
}

impl Fit<'_, '_> {
    /// The type of a memref, which is drawn if it has none.
    fn buffer(&mut self, var: Var, element: Option<Type>) -> Option<Type> {
        self.keep_defaults(self.node);
        if self.sketch.ty(var).is_none() {
            let shape = self.some_shape(var, 1..=2)?.into_iter().map(|size| size.clamp(2, 8));
            let element = element.unwrap_or_else(|| self.palette.element());
            self.sketch.set_type(var, memref(shape.collect(), element, None))?;
        }
        self.sketch.ty(var).filter(|ty| matches!(ty.kind(), TypeKind::MemRef { .. }))
    }
}

/// The memref is the operand group `group`, and its indices follow.
fn access(fit: &mut Fit, element: Var, group: usize) -> Option<()> {
    let (buffer, known) = (fit.operand(group)?, fit.sketch.ty(element));
    ensure(known.is_none_or(|ty| ty.bit_width().is_some()))?;
    let ty = fit.buffer(buffer, known)?;
    fit.set_type(element, ty.element())?;
    let indices = fit.sketch.exactly(fit.operands(group + 1)?, ty.rank()?)?;
    // Few places, so that accesses often meet.
    indices
        .into_iter()
        .zip(ty.shape()?)
        .try_for_each(|(var, &size)| fit.index(var, 0, (size - 1).clamp(0, 1)))
}

fn copy(fit: &mut Fit) -> Option<()> {
    let mut ends = [fit.operand(0)?, fit.operand(1)?];
    ends.sort_by_key(|&var| fit.sketch.ty(var).is_none());
    let ty = fit.buffer(ends[0], None)?;
    let other = fit.sketch.ty(ends[1]).unwrap_or(memref(ty.shape()?.to_vec(), ty.element(), None));
    fit.sketch.set_type(ends[1], other)
}

/// A view's type follows from its source's, so a chain of views is fitted from the first on.
fn subview(fit: &mut Fit) -> Option<()> {
    let (source, result) = (fit.operand(0)?, fit.result()?);
    if fit.sketch.ty(result).is_some() {
        return fit.attr("static_sizes").map(drop);
    }
    if let Source::Result(node) = fit.sketch.vars[source].source
        && fit.sketch.nodes[node].name == fit.name()
        && node != fit.node
    {
        subview(&mut Fit { sketch: fit.sketch, palette: fit.palette, node })?;
    }
    let ty = fit.buffer(source, None).filter(|ty| ty.element_count().is_some())?;
    let (shape, TypeKind::MemRef { layout, .. }) = (ty.shape()?, ty.kind()) else { return None };
    let (mut strides, mut start) = match layout.map(Attr::kind) {
        Some(AttrKind::Strided { strides, offset }) => (strides.clone(), *offset),
        _ => ((1..=shape.len()).map(|dim| shape[dim..].iter().product()).collect(), 0),
    };
    let mut lists = [const { Vec::new() }; 3];
    for (&whole, stride) in shape.iter().zip(&mut strides) {
        let tape = &mut *fit.palette.tape;
        let step = tape.pick(&[1, 1, 2]);
        let offset = if tape.one_in(2) { tape.between(0, whole / 2) } else { 0 };
        let most = (whole - offset + step - 1) / step;
        let size = if tape.one_in(2) { tape.between(1, most) } else { most };
        start = start.checked_add(offset.checked_mul(*stride)?)?;
        *stride = stride.checked_mul(step)?;
        lists.iter_mut().zip([offset, size, step]).for_each(|(list, entry)| list.push(entry));
    }
    for (name, list) in ["static_offsets", "static_sizes", "static_strides"].into_iter().zip(&lists)
    {
        fit.set_attr(name, Attr::ints(list))?;
    }
    let layout = Attr::new(AttrKind::Strided { strides, offset: start });
    fit.sketch.set_type(result, memref(lists[1].clone(), ty.element(), Some(layout)))
}
