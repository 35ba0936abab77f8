//! Proves rules and functions right for all inputs, with an SMT solver.
//!
//! A rule runs on unknown IR (`rule`), ops become terms (`semantics`, `term`), and a solver in another
//! process decides those (`smt`). Every counterexample is run by the engine and the interpreter
//! before it is shown.

mod functions;
mod rule;
mod semantics;
mod smt;
mod term;

use std::time::Duration;

use rewarp_ir::{FloatKind, Type};

pub use self::functions::{Equivalence, prove_equivalence};
pub use self::rule::{Proof, Verdict, prove_rule};
pub use self::semantics::encoded_ops;
pub use self::smt::Solvers;

/// The time that each way to solve a goal gets at first, and the factor by which it grows in each round.
const FIRST_SLICE: Duration = Duration::from_secs(1);
const SLICE_GROWTH: u32 = 4;

#[derive(Clone, Debug)]
pub struct Options {
    pub solvers: Solvers,
    /// For one rule or function.
    pub timeout: Duration,
    /// The element types to prove a rule at. By default they are the common ones, and those that the rule names.
    pub types: Option<Vec<Type>>,
}

impl Options {
    fn types(&self) -> Vec<Type> {
        let floats = [FloatKind::F16, FloatKind::BF16, FloatKind::F32, FloatKind::F64];
        let common = [1, 8, 16, 32, 64].map(Type::int).into_iter().chain([Type::index()]);
        self.types.clone().unwrap_or_else(|| common.chain(floats.map(Type::float)).collect())
    }
}

/// The element type of this name, if proofs can cover it.
pub fn element_type(name: &str) -> Option<Type> {
    let integer = || {
        Some(Type::int(
            name.strip_prefix('i')?.parse().ok().filter(|&width| width <= term::MAX_WIDTH)?,
        ))
    };
    let ty = if name == "index" {
        Type::index()
    } else {
        integer().or(FloatKind::from_name(name).map(Type::float))?
    };
    semantics::sort_of(ty).map(|_| ty)
}
