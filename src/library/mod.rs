//! What the public API, the commands and the language server share. It knows no flag and no protocol.

// Some of it serves only the commands.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

pub mod builtin;
pub mod clauses;
pub(crate) mod cost;
pub mod diagnostic;
pub mod equiv;
pub mod error;
pub mod files;
pub mod includes;
pub mod outline;
mod precompiled;
pub mod rules;
pub mod targets;
pub mod verify;
