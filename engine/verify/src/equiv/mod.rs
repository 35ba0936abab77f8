//! Do two modules compute the same? [`compare`] runs both on seeded inputs and says.
//!
//! The second module must refine the first: it may be more defined, never less.

mod coverage;
mod draw;
mod edges;
mod inputs;
mod judge;
mod pass;
mod postponed;
mod races;
mod report;
mod search;
mod side;

use rewarp_ir::{Module, Op};
use rewarp_layout::Layouts;

pub use self::pass::compare_across_pass;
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
    /// As `Moderate`, and also loops of many thousands of trips.
    Patient,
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
    /// Any two ops of unknown meaning, on any operands, may give the same.
    pub(crate) trusts_unknown_ops: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 0, effort: Effort::default(), aliasing: true, trusts_unknown_ops: false }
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

/// A verdict, and what the search for it saw on the way.
pub(crate) struct Comparison {
    pub verdict: Verdict,
    pub work: u64,
    /// It is undecided because of something that the programs do differently.
    pub is_suspicious: bool,
    /// It gave up a run that [`Effort::Patient`] would make.
    pub skipped_long_run: bool,
    /// The first op of each of A's blocks that never ran.
    pub unreached: Vec<Op>,
}

impl From<Verdict> for Comparison {
    fn from(verdict: Verdict) -> Self {
        Self {
            verdict,
            work: 0,
            is_suspicious: false,
            skipped_long_run: false,
            unreached: Vec::new(),
        }
    }
}

/// Compares each public function of `before` with its namesake in `after`. If each module has just
/// one, their names do not matter. Both modules must verify.
pub fn compare(before: &Module, after: &Module, layouts: &Layouts, options: &Options) -> Verdict {
    compare_in_detail(before, after, layouts, options).verdict
}

pub(crate) fn compare_in_detail(
    before: &Module,
    after: &Module,
    layouts: &Layouts,
    options: &Options,
) -> Comparison {
    forget_wide_integers();
    let expanded = match (before.expanded(), after.expanded()) {
        (Ok(before), Ok(after)) => (before, after),
        (Err(fault), _) | (_, Err(fault)) => return Verdict::Undecided(fault.message).into(),
    };
    let (written, before, after) = (before, &*expanded.0, &*expanded.1);
    // An expansion keeps the blocks that were written, but not their ops.
    let as_written = |op: Op| {
        let block = before.parent_block(op)?;
        let is_written = before.block_owner(block).index() < written.op_capacity();
        is_written.then(|| written.ops(block).next())?
    };
    let (ours, mut theirs) = (entry_points(before), entry_points(after));
    if ours.is_empty() {
        return Verdict::Undecided("A has no function to run".into()).into();
    }
    let (mut verdicts, mut all) = (Vec::new(), Comparison::from(Verdict::of_all(Vec::new())));
    for &(name, function) in &ours {
        // Nested modules may repeat a name; such functions pair up in order.
        let is_partner =
            |other: &(&str, Op)| other.0 == name || (ours.len(), theirs.len()) == (1, 1);
        let Some(partner) = theirs.iter().position(is_partner) else {
            return Counterexample::of_interface(name, "B lacks the function", "defined", "absent")
                .into();
        };
        let sides = [(before, function), (after, theirs.remove(partner).1)];
        let [a, b] = sides.map(|(module, function)| Side::new(module, function, layouts));
        let comparison = Search::run(name, &a, &b, options);
        if let Verdict::Different(_) = comparison.verdict {
            return comparison;
        }
        verdicts.push(comparison.verdict);
        all.work += comparison.work;
        all.is_suspicious |= comparison.is_suspicious;
        all.skipped_long_run |= comparison.skipped_long_run;
        all.unreached.extend(comparison.unreached.into_iter().filter_map(as_written));
    }
    Comparison { verdict: Verdict::of_all(verdicts), ..all }
}

/// The public functions with bodies; the private ones, if there are no others.
pub fn entry_points(module: &Module) -> Vec<(&'static str, Op)> {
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
