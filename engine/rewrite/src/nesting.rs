//! Keeps the attributes and types that rules build small enough to print and to read back.

use rewarp_ir::{Attr, AttrKind, MAX_ATTR_DEPTH, Type, TypeKind};

use crate::stop::Eval;

/// Parts are shared, so a rule can double their number with each firing.
const MAX_PARTS: usize = 100_000;

pub(crate) fn bounded_attr(attr: Attr) -> Eval<Attr> {
    Budget(MAX_PARTS).attr(attr, 0).map(|()| attr)
}

pub(crate) fn bounded_type(ty: Type) -> Eval<Type> {
    Budget(MAX_PARTS).ty(ty, 0).map(|()| ty)
}

/// How many more parts there may be.
struct Budget(usize);

impl Budget {
    fn enter(&mut self, depth: usize) -> Eval<usize> {
        self.0 = self
            .0
            .checked_sub(1)
            .ok_or_else(|| format!("a new attribute or type may have {MAX_PARTS} parts"))?;
        match depth < MAX_ATTR_DEPTH {
            true => Ok(depth + 1),
            false => Err(format!("attributes and types may nest {MAX_ATTR_DEPTH} deep").into()),
        }
    }

    fn attr(&mut self, attr: Attr, depth: usize) -> Eval<()> {
        let depth = self.enter(depth)?;
        match attr.kind() {
            AttrKind::Type(ty) => self.ty(*ty, depth),
            AttrKind::Array(items) => items.iter().try_for_each(|&item| self.attr(item, depth)),
            AttrKind::Dictionary(entries) => {
                entries.iter().try_for_each(|entry| self.attr(entry.1, depth))
            }
            _ => attr.params().iter().try_for_each(|param| self.attr(param.value, depth)),
        }
    }

    fn ty(&mut self, ty: Type, depth: usize) -> Eval<()> {
        let depth = self.enter(depth)?;
        if ty.element() != ty {
            self.ty(ty.element(), depth)?;
        }
        match ty.kind() {
            TypeKind::Function { inputs, results } => {
                inputs.iter().chain(results).try_for_each(|&part| self.ty(part, depth))
            }
            TypeKind::Tensor { encoding: Some(encoding), .. } => self.attr(*encoding, depth),
            _ => ty.params().iter().try_for_each(|param| self.attr(param.value, depth)),
        }
    }
}
