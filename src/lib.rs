//! A declarative rewrite-rule language and engine for GPU compilers' IR.

pub mod builtin;
pub mod targets;
