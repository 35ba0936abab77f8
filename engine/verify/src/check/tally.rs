//! What the programs for one rule showed, and whether that is enough for it to pass.

use rewarp_dsl::code::Span;

use super::{Branch, Finding, Judgement, Outcomes, RuleId, Run};

/// A rule passes if this share of its programs was compared, or this many.
const LEAST_SHARE: usize = 4;
const ENOUGH_PROGRAMS: usize = 100;
/// A search that ran dry has to have compared this many.
const FEWEST_PROGRAMS: usize = 10;

#[derive(Clone, Default)]
pub struct Tally {
    /// The programs on which the rule fired.
    pub programs: usize,
    pub firings: usize,
    /// Those of the programs on which the rewritten ops ran, and the output computed the same.
    pub compared: usize,
    /// Why the first of the others was undecided.
    pub doubt: Option<String>,
    /// Why some output may be wrong, although that could not be shown.
    pub suspicion: Option<String>,
    /// The search ended because the rule seldom fires.
    pub has_run_dry: bool,
    /// Of the programs that were compared, or on which the rule declined.
    pub outcomes: Outcomes,
    /// If it never fired: the furthest test that it failed.
    pub obstacle: Option<Span>,
    /// If it never fired: it would have, but for other rules.
    pub has_matched: bool,
    /// Its own, or those of other rules that fired on its programs.
    pub findings: Vec<Finding>,
}

/// Why a rule that was not refuted does not pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    NeverFired,
    Suspicious,
    TooFewCompared,
    BranchNotTaken,
}

impl Tally {
    /// Counts a program on which the rule fired.
    pub fn count(&mut self, rule: RuleId, run: &Run, judgement: Option<&Judgement>) {
        self.programs += 1;
        self.firings += run.fired.iter().filter(|&&fired| fired == rule).count();
        let Some(Judgement { doubt, is_suspicious, idle_ops, .. }) = judgement else { return };
        let mut roots = run.fired.iter().zip(&run.roots).filter(|firing| *firing.0 == rule);
        let has_run = roots.any(|(_, root)| !idle_ops.contains(root));
        let doubt = doubt.clone().or((!has_run).then(|| "the rewritten op never ran".to_owned()));
        match doubt {
            None => {
                self.compared += 1;
                self.outcomes.extend(&run.outcomes);
            }
            Some(why) if *is_suspicious => _ = self.suspicion.get_or_insert(why),
            Some(why) => _ = self.doubt.get_or_insert(why),
        }
    }

    /// `missed` are the rule's branches that no program took.
    pub fn gap(&self, missed: &[Branch]) -> Option<Gap> {
        let is_fair_share =
            self.compared * LEAST_SHARE >= self.programs || self.compared >= ENOUGH_PROGRAMS;
        if self.firings == 0 {
            Some(Gap::NeverFired)
        } else if self.suspicion.is_some() {
            Some(Gap::Suspicious)
        } else if !is_fair_share || self.has_run_dry && self.compared < FEWEST_PROGRAMS {
            Some(Gap::TooFewCompared)
        } else {
            missed.iter().any(|branch| !branch.is_optional).then_some(Gap::BranchNotTaken)
        }
    }
}
