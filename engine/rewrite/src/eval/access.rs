//! The steps that patterns take through the IR, and the test `is`.

use rewarp_dsl::code::Classes;
use rewarp_dsl::matcher::{Access, Select};
use rewarp_ir::{
    Attr, AttrKind, Module, OPERAND_SEGMENTS, Op, RESULT_SEGMENTS, Symbol, Type, TypeKind, Value,
};

use crate::Val;

/// Where `access` leads from `owner`, or `none`.
#[inline(always)]
pub(crate) fn read(module: &Module, owner: &Val, access: Access) -> Val {
    match (access, owner) {
        (Access::Operand(Select::At(index)), &Val::Op(op)) => {
            module.operands(op).get(index).copied().into()
        }
        (Access::Result(Select::At(index)), &Val::Op(op)) => {
            module.results(op).get(index).copied().into()
        }
        (Access::Definer, &Val::Value(value)) => module.defining_op(value).into(),
        _ => read_further(module, owner, access),
    }
}

#[inline(never)]
fn read_further(module: &Module, owner: &Val, access: Access) -> Val {
    match (access, owner) {
        (Access::Operand(select) | Access::Result(select) | Access::Argument(select), _) => {
            match (values(module, owner, access), select) {
                (
                    Some(values),
                    Select::All
                    | Select::Group { single: false, .. }
                    | Select::Tail { single: false, .. },
                ) => values.into(),
                (Some(&[value]), _) => value.into(),
                _ => Val::None,
            }
        }
        (Access::Definer, Val::List(values)) => {
            values.first().map(|first| read(module, first, access)).into()
        }
        (Access::Attr(name), &Val::Op(op)) => module.attr(op, name).into(),
        (Access::Attr(name), &Val::Attr(attr)) => field(module, attr, name).into(),
        (Access::Type, &Val::Value(value)) => module.ty(value).into(),
        (Access::Type, &Val::Attr(attr)) => attr.ty().into(),
        (Access::Type, Val::List(values)) => {
            Val::list(values.iter().map(|value| read(module, value, access)))
        }
        (Access::Body(index), &Val::Op(op)) => {
            match module.regions(op).get(index).map(|&region| module.blocks(region)) {
                Some(&[block]) => block.into(),
                _ => Val::None,
            }
        }
        (Access::Terminator, &Val::Block(block)) => module.last_op(block).into(),
        _ => Val::None,
    }
}

/// A field of a dictionary or dialect attribute, or its declared default.
pub(crate) fn field(module: &Module, attr: Attr, name: Symbol) -> Option<Attr> {
    attr.field(name).or_else(|| module.registry().attr(&attr.dialect_name()?)?.get(attr, &name))
}

/// The operands, results or arguments that `access` selects.
#[inline]
pub(crate) fn values<'m>(module: &'m Module, owner: &Val, access: Access) -> Option<&'m [Value]> {
    let (all, select) = match (access, owner) {
        (Access::Operand(Select::Group { index, .. }), &Val::Op(op)) => {
            return module.operand_group(op, index);
        }
        (Access::Result(Select::Group { index, .. }), &Val::Op(op)) => {
            return module.result_group(op, index);
        }
        (Access::Operand(Select::Tail { index, .. }), &Val::Op(op)) => {
            return tail(module.operands(op), module.attr(op, OPERAND_SEGMENTS), index);
        }
        (Access::Result(Select::Tail { index, .. }), &Val::Op(op)) => {
            return tail(module.results(op), module.attr(op, RESULT_SEGMENTS), index);
        }
        (Access::Operand(select), &Val::Op(op)) => (module.operands(op), select),
        (Access::Result(select), &Val::Op(op)) => (module.results(op), select),
        (Access::Argument(select), &Val::Block(block)) => (module.arguments(block), select),
        _ => return None,
    };
    match select {
        Select::All | Select::Only => Some(all),
        Select::At(index) => all.get(index..index.saturating_add(1)),
        Select::Group { index, .. } | Select::Tail { index, .. } => all.get(index..),
    }
}

fn tail(all: &[Value], segments: Option<Attr>, index: usize) -> Option<&[Value]> {
    let Some(sizes) = segments.and_then(Attr::as_ints) else { return all.get(index..) };
    let start = sizes
        .get(..index)?
        .iter()
        .try_fold(0usize, |start, &size| start.checked_add(size as usize))?;
    all.get(start..)?.get(..*sizes.get(index)? as usize)
}

#[inline(always)]
pub(crate) fn is(module: &Module, subject: &Val, classes: &Classes) -> bool {
    match *subject {
        Val::Op(op) if classes.traits.is_empty() => {
            let name = module.name(op);
            classes.names.contains(&name)
        }
        _ => is_of_class(module, subject, classes),
    }
}

#[inline(never)]
fn is_of_class(module: &Module, subject: &Val, classes: &Classes) -> bool {
    let named = |name: Option<Symbol>, kind: &str| match name {
        Some(name) => classes.names.contains(&name),
        None => classes.names.iter().any(|name| *name == kind),
    };
    match *subject {
        Val::Op(op) => op_is(module, op, classes),
        Val::Value(value) => module.defining_op(value).is_some_and(|op| op_is(module, op, classes)),
        Val::String(case) => classes.names.contains(&case),
        Val::Text(ref case) => named(None, case),
        Val::Type(ty) => named(ty.dialect_name(), type_kind(ty)),
        Val::Attr(attr) => named(attr.dialect_name(), attr_kind(attr)),
        _ => false,
    }
}

/// Whether an op has one of the names or traits.
#[inline]
pub fn op_is(module: &Module, op: Op, classes: &Classes) -> bool {
    classes.names.contains(&module.name(op))
        || classes
            .traits
            .iter()
            .any(|&wanted| module.spec(op).is_some_and(|spec| spec.has_trait(wanted)))
}

fn type_kind(ty: Type) -> &'static str {
    match ty.kind() {
        TypeKind::Float(_) => "float",
        TypeKind::Function { .. } => "function",
        TypeKind::Index => "index",
        TypeKind::Integer { .. } => "integer",
        TypeKind::MemRef { .. } => "memref",
        TypeKind::Tensor { .. } => "tensor",
        TypeKind::Vector { .. } => "vector",
        _ => "",
    }
}

fn attr_kind(attr: Attr) -> &'static str {
    match attr.kind() {
        AttrKind::AffineMap(_) => "affine_map",
        AttrKind::Array(_) | AttrKind::DenseArray { .. } => "array",
        AttrKind::Dense { .. } => "dense",
        AttrKind::Dictionary(_) => "dictionary",
        AttrKind::Float { .. } => "float",
        AttrKind::Integer { .. } => "integer",
        AttrKind::String(_) => "string",
        AttrKind::Type(_) => "type",
        AttrKind::Unit => "unit",
        _ => "",
    }
}
