//! The verdict of `rewarp verify` on each rule, and what its programs did not cover.

use rewarp_dsl::code::Span;
use rewarp_ir::Diagnostic;
use rewarp_verify::check::{Branch, Finding, Gap, Outcomes, RuleId, RuleSet, Tally};

use super::counted;

/// How many branches a warning points to, unless all are asked for.
const BRANCHES_SHOWN: usize = 8;

pub(super) const HEADER: &str = "firings  programs  compared  branches  verdict";

pub(super) struct RuleVerdict<'a> {
    set: &'a RuleSet<'a>,
    pub rule: RuleId,
    tally: &'a Tally,
    branches: usize,
    missed: Vec<Branch>,
    pub is_refuted: bool,
    pub gap: Option<Gap>,
    was_generated: bool,
}

impl<'a> RuleVerdict<'a> {
    /// `outcomes` are those of all rules' programs, since rules share functions.
    pub fn new(
        set: &'a RuleSet<'a>,
        (rule, tally): (RuleId, &'a Tally),
        outcomes: &Outcomes,
        findings: &[Finding],
        was_generated: bool,
    ) -> Self {
        let mut missed = set.branches(rule);
        let branches = missed.len();
        missed.retain(|branch| !branch.is_taken(outcomes));
        let is_refuted = findings.iter().any(|finding| finding.rules.contains(&rule));
        // Given programs are checked for their own sake, and need not cover the rule.
        let gap = tally.gap(if was_generated { &missed } else { &[] }).filter(|_| !is_refuted);
        Self { set, rule, tally, branches, missed, is_refuted, gap, was_generated }
    }

    pub fn row(&self) -> String {
        let Tally { firings, programs, compared, .. } = self.tally;
        let verdict = match self.gap {
            _ if self.is_refuted => "refuted".to_owned(),
            None if self.missed.is_empty() => "passed".to_owned(),
            None => format!("passed, with {} not taken", branches(self.missed.len())),
            Some(Gap::NeverFired) => "undecided: never fired".to_owned(),
            Some(Gap::Suspicious) => "undecided".to_owned(),
            Some(Gap::TooFewCompared) => "undecided: too few compared".to_owned(),
            Some(Gap::BranchNotTaken) => "undecided: a branch was never taken".to_owned(),
        };
        let taken = match self.branches {
            0 => "-".to_owned(),
            all => format!("{}/{all}", all - self.missed.len()),
        };
        format!("{firings:>7}  {programs:>8}  {compared:>8}  {taken:>8}  {verdict}")
    }

    fn label(&self, warning: Diagnostic, span: Span, label: &str) -> Diagnostic {
        warning.label(self.set.stages[self.rule.stage].program.source(span), span.range(), label)
    }

    /// Why the rule is undecided; with `shows_all`, also each branch that a passed one did not take.
    pub fn warning(&self, shows_all: bool) -> Option<Diagnostic> {
        let (pattern, tally) = (self.set.pattern(self.rule), self.tally);
        let about = |text: String| Diagnostic::warning(format!("`{}` {text}", pattern.name));
        let (text, why) = match self.gap {
            Some(Gap::NeverFired) => return Some(self.never_fired(about("never fired".into()))),
            Some(Gap::Suspicious) => {
                ("may change what a program computes".into(), &tally.suspicion)
            }
            Some(Gap::TooFewCompared) if tally.compared == 0 => {
                ("fired, but on no program that could be judged".into(), &tally.doubt)
            }
            Some(Gap::TooFewCompared) => {
                let programs = counted(tally.programs, "program");
                (format!("was only compared on {} of {programs}", tally.compared), &tally.doubt)
            }
            None if !shows_all || self.is_refuted || self.missed.is_empty() => return None,
            Some(Gap::BranchNotTaken) | None => {
                let shown: Vec<_> =
                    self.missed.iter().filter(|branch| shows_all || !branch.is_optional).collect();
                let warning = about(format!("has {} that no program took", branches(shown.len())));
                let most = if shows_all { usize::MAX } else { BRANCHES_SHOWN };
                let label =
                    |warning, branch: &Branch| self.label(warning, branch.span, "never taken");
                return Some(shown.into_iter().take(most).fold(warning, label).note(
                    "a `Test` that takes a branch shows the generator the way; one that cannot be taken can go",
                ));
            }
        };
        Some(why.iter().fold(self.label(about(text), pattern.span, ""), Diagnostic::note))
    }

    fn never_fired(&self, mut warning: Diagnostic) -> Diagnostic {
        let whole = self.set.pattern(self.rule).span;
        match self.tally.obstacle {
            _ if !self.was_generated => {
                warning.message += " on these files";
                warning
            }
            Some(span) => self
                .label(warning, span, "no program got past this")
                .note("a `Test` on which it fires, or a `Hint`, shows the generator the way"),
            None if self.tally.has_matched => self.label(
                warning,
                whole,
                "it matched, but each time another rule changed the op first",
            ),
            None => self
                .label(warning, whole, "no valid program with this pattern turned up")
                .note("a `Test` on which it fires shows the generator the way"),
        }
    }
}

fn branches(count: usize) -> String {
    format!("{count} branch{}", if count == 1 { "" } else { "es" })
}
