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
//!
//! [`Rules`] also [prices](Rules::cost) a module, [compares](Rules::equiv) two, and
//! [checks](Rules::verdict) itself on one. The default feature `cli` builds the `rewarp` command and
//! its language server; a library user can turn it off.

#![warn(missing_docs)]
// These macros panic on a stream that is closed or full.
#![warn(clippy::print_stdout, clippy::print_stderr)]

#[cfg(feature = "cli")]
mod commands;
mod library;
#[cfg(feature = "cli")]
mod lsp;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use commands::main;
pub use library::cost::{ModuleCost, Totals};
pub use library::diagnostic::{Diagnostic, Label, Severity};
pub use library::equiv::{EquivOptions, Equivalence};
pub use library::error::Error;
pub use library::rules::{Rewritten, Rules};
pub use library::verify::Verdict;
#[doc(hidden)]
pub use library::{builtin, targets};
