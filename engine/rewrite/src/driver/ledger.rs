//! The account of a run's firings. The machine holds it, since a `fire` block ends one in the middle of a rule.

use std::time::Duration;

use rewarp_dsl::code::Span;
use rewarp_dsl::program::PatternId;
use rewarp_ir::{Checkpoint, Diagnostic, Module, Op};

use super::runaway::Runaway;
use super::{Cause, Driven, Failure, Firing, Observer, Report, report};
use crate::choice::Fate;
use crate::{Machine, Settings};

pub(crate) struct Ledger<'a> {
    pub report: Report,
    pub observer: Option<&'a mut dyn Observer>,
    pub runaway: Runaway,
    /// The sum of the functions' times so far.
    pub time_in_functions: Duration,
    max_rewrites: Option<u64>,
    /// The name of the rule that is being tried.
    pub rule: Span,
    /// The op that it is tried on.
    pub matched: Op,
    /// The rule, if its `fire` blocks count as firings.
    pub running: Option<PatternId>,
    /// Whether each `fire` block is undone as it ends.
    pub is_dry_run: bool,
    /// Where the changes start that are not yet part of a firing.
    pub settled: Checkpoint,
    /// Why a `fire` block ended the run.
    pub failure: Option<Box<Failure>>,
}

impl Ledger<'_> {
    pub fn new(module: &Module, settings: &Settings) -> Self {
        Ledger {
            report: Report::default(),
            observer: None,
            runaway: Runaway::default(),
            time_in_functions: Duration::ZERO,
            max_rewrites: settings.max_rewrites,
            rule: Span::default(),
            matched: module.root(),
            running: None,
            is_dry_run: false,
            settled: module.checkpoint(),
            failure: None,
        }
    }

    pub fn is_stopped(&self) -> bool {
        self.max_rewrites.is_some_and(|most| self.report.firings >= most)
    }
}

impl Machine<'_> {
    /// Makes a firing of the unsettled changes, if they are valid. The decisions from `decisions` on led to them.
    pub(crate) fn keep_firing(
        &mut self,
        pattern: PatternId,
        root: Op,
        decisions: usize,
    ) -> Driven<()> {
        let start = self.ledger.settled;
        if let Err(fault) = self.verify_changes(start) {
            let diagnostic = report::invalid_ir(self.program, self.module, pattern, fault, start);
            self.module.rollback(start);
            return Err(self.blame(Cause::InvalidIr, diagnostic, pattern, root));
        }
        self.seal_decisions(decisions, Fate::Applied(self.ledger.report.firings + 1));
        let ledger = &mut self.ledger;
        ledger.settled = self.module.checkpoint();
        ledger.report.rules[pattern].firings += 1;
        ledger.report.firings += 1;
        if let Some(observer) = &mut ledger.observer {
            observer.fired(self.module, &Firing { pattern, root, matched: ledger.matched, start });
            observer.after_firing(self.module);
        }
        let is_endless = ledger.runaway.record(pattern, root, self.module, start);
        if is_endless && ledger.max_rewrites.is_none() { Err(self.endless()) } else { Ok(()) }
    }

    pub(super) fn endless(&self) -> Box<Failure> {
        self.ledger.runaway.failure(self.program, self.module, self.ledger.report.firings)
    }

    pub(super) fn blame(
        &self,
        cause: Cause,
        diagnostic: Diagnostic,
        pattern: PatternId,
        root: Op,
    ) -> Box<Failure> {
        let label = format!("`{}` was applied to this op", self.program.patterns[pattern].name);
        let diagnostic = self.module.label(diagnostic, root, label);
        Box::new(Failure {
            cause,
            patterns: vec![pattern],
            firings: self.ledger.report.firings,
            diagnostic,
        })
    }
}
