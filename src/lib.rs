//! A declarative rewrite-rule language and engine for GPU compilers' IR.
//!
//! ```
//! let rules = rewarp::Rules::from_text(
//!     "double.rw",
//!     "Pattern => replace op<arith.muli>(x: Value, op<arith.constant> {value = 2})
//!                 with op<arith.addi>(x, x);",
//! )?;
//! let rewritten = rules.apply(
//!     "kernel.mlir",
//!     "func.func @twice(%x: i32) -> i32 {
//!        %two = arith.constant 2 : i32
//!        %y = arith.muli %x, %two : i32
//!        return %y : i32
//!      }",
//! )?;
//! assert!(rewritten.text().contains("arith.addi %x, %x"));
//! assert_eq!(rewritten.firings(), 1);
//! # Ok::<(), rewarp::Error>(())
//! ```

#![warn(missing_docs)]

mod bill;
#[doc(hidden)]
pub mod builtin;
mod checking;
mod commands;
mod error;
mod explain;
mod files;
mod huge_pages;
mod includes;
mod lsp;
mod outline;
mod picture;
mod precompiled;
mod rules;
#[doc(hidden)]
pub mod targets;

#[doc(hidden)]
pub use commands::main;
pub use error::Error;
pub use rules::{Rewritten, Rules};
