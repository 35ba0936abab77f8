//! The interpreter: what a function computes on given inputs.
//!
//! A function is compiled once into a [`Program`] of closures, and run by a [`Machine`]. It knows ops
//! by name, from their upstream definitions, and nothing of rules.

mod dialects;
pub(crate) mod fill;
pub(crate) mod float;
pub(crate) mod integer;
pub(crate) mod kind;
pub(crate) mod machine;
pub(crate) mod memory;
pub(crate) mod program;
mod site;
pub(crate) mod threads;
pub(crate) mod value;
pub(crate) mod view;

pub(crate) use dialects::{dense_descriptor, settle, splits_factors};
