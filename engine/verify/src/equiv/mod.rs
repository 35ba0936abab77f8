//! Do two modules compute the same? [`compare`] runs both on seeded inputs and says.
//!
//! The second module must refine the first: it may be more defined, never less.

mod coverage;
mod edges;
mod inputs;
mod judge;
mod report;
mod search;
mod side;

use rewarp_ir::{Module, Op};
use rewarp_layout::Layouts;

pub use self::report::{Counterexample, Evidence, Verdict};
use self::search::Search;
use self::side::Side;
use crate::interpret::integer::forget_wide_integers;

/// How hard to look for a difference. Work is counted, not timed, so verdicts are reproducible.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effort {
    /// For one of thousands of small programs: up to 160 inputs.
    Quick,
    /// For one of many kernels: a tenth of the work of `Thorough`.
    Moderate,
    /// For one pair of files.
    #[default]
    Thorough,
}

/// The settings of a comparison.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    seed: u64,
    effort: Effort,
    aliasing: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 0, effort: Effort::default(), aliasing: true }
    }
}

impl Options {
    /// Chooses the inputs.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many inputs to try.
    pub fn effort(self, effort: Effort) -> Self {
        Self { effort, ..self }
    }

    /// Whether two pointer arguments may point to the same memory. By default they may.
    pub fn aliasing(self, aliasing: bool) -> Self {
        Self { aliasing, ..self }
    }
}

/// Compares each public function of `before` with its namesake in `after`. If each module has just
/// one, their names do not matter. Both modules must verify.
pub fn compare(before: &Module, after: &Module, layouts: &Layouts, options: &Options) -> Verdict {
    forget_wide_integers();
    let expanded = match (before.expanded(), after.expanded()) {
        (Ok(before), Ok(after)) => (before, after),
        (Err(fault), _) | (_, Err(fault)) => return Verdict::Undecided(fault.message),
    };
    let (before, after) = (&*expanded.0, &*expanded.1);
    let (ours, mut theirs) = (entry_points(before), entry_points(after));
    if ours.is_empty() {
        return Verdict::Undecided("A has no function to run".into());
    }
    let mut verdicts = Vec::new();
    for &(name, function) in &ours {
        // Nested modules may repeat a name; such functions pair up in order.
        let is_partner =
            |other: &(&str, Op)| other.0 == name || (ours.len(), theirs.len()) == (1, 1);
        let Some(partner) = theirs.iter().position(is_partner) else {
            return Counterexample::of_interface(name, "B lacks the function", "defined", "absent");
        };
        let sides = [(before, function), (after, theirs.remove(partner).1)];
        let [a, b] = sides.map(|(module, function)| Side::new(module, function, layouts));
        match Search::run(name, &a, &b, options) {
            different @ Verdict::Different(_) => return different,
            verdict => verdicts.push(verdict),
        }
    }
    Verdict::of_all(verdicts)
}

/// The public functions with bodies; the private ones, if there are no others.
fn entry_points(module: &Module) -> Vec<(&'static str, Op)> {
    let text = |op, name: &str| module.attr(op, name).and_then(|attr| attr.as_str());
    let has_body = |&op: &Op| {
        module.attr(op, "function_type").is_some() && module.entry_block(op, 0).is_some()
    };
    let named = |op| (text(op, "sym_name").unwrap_or_default(), op);
    let (private, public): (Vec<_>, Vec<_>) =
        (module.walk(module.root()).filter(has_body).map(named))
            .partition(|&(_, op)| text(op, "sym_visibility") == Some("private"));
    if public.is_empty() { private } else { public }
}
