//! What a run tells its caller.

use std::time::Duration;

use rewarp_dsl::Program;
use rewarp_dsl::program::{PatternId, Phase};
use rewarp_ir::{Change, Checkpoint, Diagnostic, Module, Op, Symbol};
use rustc_hash::FxHashSet;

use crate::{Machine, Val};

/// How many of a faulty rewrite's ops an error shows.
const OPS_SHOWN: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub firings: u64,
    /// By pattern.
    pub rules: Vec<RuleStats>,
    /// By function: its calls, and its time without that of the functions that it calls. Empty unless the run was timed.
    pub functions: Vec<(u64, Duration)>,
    /// The firings and time of each of the program's phases.
    pub phases: Vec<(u64, Duration)>,
    /// What rules said of the ops that they left alone.
    pub remarks: Vec<Diagnostic>,
    /// Why the rules cannot do their job on this module, if they said so.
    pub unsupported: Option<Symbol>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct RuleStats {
    pub attempts: u64,
    pub firings: u64,
    /// Zero unless the run was timed.
    pub time: Duration,
}

/// A fault of the rules.
#[derive(Clone, Debug)]
pub struct Failure {
    pub cause: Cause,
    pub patterns: Vec<PatternId>,
    /// How many firings came before it.
    pub firings: u64,
    pub diagnostic: Diagnostic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Such as a division by zero in a guard.
    Error,
    InvalidIr,
    Endless,
}

/// One application of a rule.
#[derive(Clone, Copy, Debug)]
pub struct Firing {
    pub pattern: PatternId,
    /// The op that it is on: that of its `fire` block, or else the one that the rule matched.
    pub root: Op,
    pub matched: Op,
    /// The module's changes since this are the firing's.
    pub start: Checkpoint,
}

/// Watches a run. `()` does not.
pub trait Observer {
    fn fired(&mut self, _module: &Module, _firing: &Firing) {}

    /// Follows [`fired`](Self::fired), for an observer that evaluates code on the module. It must not change it.
    fn after_firing(&mut self, _module: &mut Module) {}

    /// The machine can [`probe`](Machine::probe) rules, here and at the end.
    fn phase_started(&mut self, _machine: &mut Machine<'_>, _phase: &Phase) {}

    fn phase_ended(&mut self, _machine: &mut Machine<'_>, _phase: &Phase) {}
}

impl Observer for () {}

/// Once each, in the order of the text, and without those on ops that a later rule did rewrite.
pub(super) fn remarks(module: &Module, made: &[(Op, Val)]) -> Vec<Diagnostic> {
    let mut seen = FxHashSet::default();
    let texts = made.iter().filter_map(|(op, text)| Some((*op, text.text()?)));
    let mut kept = Vec::from_iter(
        texts.filter(|&(op, text)| module.is_live(op) && seen.insert((module.span(op), text))),
    );
    kept.sort_by_key(|remark| module.span(remark.0).map(|span| span.start));
    kept.into_iter().map(|(op, text)| module.label(Diagnostic::remark(text), op, "")).collect()
}

/// The error for a rewrite that is still in the module.
pub(super) fn invalid_ir(
    program: &Program,
    module: &Module,
    pattern: PatternId,
    fault: Diagnostic,
    start: Checkpoint,
) -> Diagnostic {
    let pattern = &program.patterns[pattern];
    let mut error = program
        .error_at(pattern.span, format!("`{}` builds invalid IR: {}", pattern.name, fault.message));
    error.notes = fault.notes;
    let built = module
        .changes_since(start)
        .iter()
        .filter_map(|change| if let Change::Created(op) = change { Some(*op) } else { None });
    let built: Vec<String> = built
        .filter(|&op| module.is_live(op))
        .take(OPS_SHOWN)
        .map(|op| module.op_summary(op))
        .collect();
    if built.is_empty() { error } else { error.note(format!("it built:\n{}", built.join("\n"))) }
}
