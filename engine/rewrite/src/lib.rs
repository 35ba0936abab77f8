//! Runs checked rules over IR: the evaluator, the matcher, the builtins and the driver.
//!
//! This crate names no op of any dialect. [`run`] applies a program's phases to a module; a
//! [`Machine`] calls one of its functions.

mod builtins;
pub mod choice;
mod driver;
mod eval;
mod list;
mod map;
mod nesting;
mod stop;
mod sum;
mod val;

use rewarp_dsl::code::Const;
use rewarp_layout::{Layouts, Target};

pub use builtins::declarations;
pub use driver::{Cause, Failure, Firing, Observer, Report, RuleStats, fire, run};
pub use eval::access::op_is;
pub use eval::{ExprId, Machine, Miss, Outcome, Recording, Witness};
pub use list::List;
pub use map::Map;
pub use val::Val;

type StandIn = fn(&rewarp_ir::Module) -> Option<&'static dyn Target>;

/// What a run depends on, beside the rules and the IR.
#[derive(Clone)]
pub struct Settings {
    pub layouts: &'static Layouts,
    pub target: Option<&'static dyn Target>,
    /// Finds a target for cost queries if there is none. It is called at the first one.
    pub stand_in: StandIn,
    /// By index into the program's options. Those past the end have their defaults.
    pub options: Vec<Const>,
    /// Stops, without an error, after this many firings. It takes the place of the limit on rules
    /// that seem not to end.
    pub max_rewrites: Option<u64>,
    /// Whether to time each rule.
    pub timed: bool,
    /// Tries ops, and rules of equal benefit, in an order drawn from this seed.
    pub shuffle: Option<u64>,
}

impl Settings {
    pub fn new(layouts: &'static Layouts) -> Self {
        Self {
            layouts,
            target: None,
            stand_in: |_| None,
            options: Vec::new(),
            max_rewrites: None,
            timed: false,
            shuffle: None,
        }
    }
}
