//! Arena IR with MLIR text in and out.
//!
//! [`Symbol`], [`Type`] and [`Attr`] are interned for the whole process. A [`Module`] owns ops, values,
//! blocks and regions, and journals every change. Ops are data: a [`Registry`] of [`OpSpec`]s drives
//! parsing, printing and verification. This crate knows nothing of rules, layouts or targets.

#![warn(missing_docs)]

mod affine;
mod attr;
mod clauses;
mod diagnostic;
mod dialects;
mod float;
mod intern;
mod module;
pub mod saved;
mod spec;
mod text;
mod types;
mod verify;

pub use affine::{AffineExpr, AffineMap, AffineOp, AffineSet};
pub use attr::{Attr, AttrKind, Param};
pub use clauses::{ClauseRunner, MEANS, VERIFY};
pub use diagnostic::{Diagnostic, Label, Severity, Source, did_you_mean};
pub use dialects::Formula;
pub use float::{FloatFormat, FloatKind, Specials};
pub use intern::Symbol;
pub use module::{
    Block, Change, Checkpoint, Def, InsertPoint, Loc, Mapping, Module, Op, OpState, Region, Use,
    Value,
};
pub use spec::{
    Arity, AttrClass, AttrField, AttrSpec, Bindings, Declarations, Deferred, DialectSpec, EnumSpec,
    EnumStorage, OPERAND_SEGMENTS, OpCheck, OpSpec, Origin, ParamStyle, PartSpec, RESULT_SEGMENTS,
    Ranges, Registry, Syntax, Trait, TypeRule, ValueSpec,
};
pub use text::{
    Chunk, Line, Lines, Located, MAX_ALIAS_BYTES, MAX_ATTR_DEPTH, MAX_RANK, MAX_REGION_DEPTH,
    MAX_SOURCE_BYTES, OpText, PassHeader, Place, ValueNames, chunks, with_stack,
};
pub use types::{DYNAMIC, Signedness, Type, TypeKind};
