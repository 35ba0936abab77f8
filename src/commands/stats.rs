//! The table of `--stats`.

use std::fmt::Write;
use std::time::Duration;

use rewarp_rewrite::{Report, RuleStats};

use crate::Rules;

const FUNCTIONS_SHOWN: usize = 30;

/// The sum of the reports on many modules, for each rule file.
pub(super) struct Stats<'r> {
    rules: &'r Rules,
    totals: Vec<Report>,
}

impl<'r> Stats<'r> {
    pub fn new(rules: &'r Rules) -> Self {
        Stats { rules, totals: vec![Report::default(); rules.stages.len()] }
    }

    pub fn add(&mut self, reports: &[Report]) {
        for (total, report) in self.totals.iter_mut().zip(reports) {
            total.phases.resize(report.phases.len(), Default::default());
            total.rules.resize(report.rules.len(), RuleStats::default());
            total.functions.resize(report.functions.len(), Default::default());
            let phases = total.phases.iter_mut().zip(&report.phases);
            for (total, more) in phases.chain(total.functions.iter_mut().zip(&report.functions)) {
                *total = (total.0 + more.0, total.1 + more.1);
            }
            for (total, rule) in total.rules.iter_mut().zip(&report.rules) {
                total.attempts += rule.attempts;
                total.firings += rule.firings;
                total.time += rule.time;
            }
        }
    }

    /// Phases in their order, then the rules that were tried and the functions that were called, slowest first.
    pub fn table(&self) -> String {
        let mut table = String::new();
        let mut row = |time: &str, firings: &str, attempts: &str, name: &str| {
            _ = writeln!(table, "{time:>10} {firings:>9} {attempts:>9}  {name}")
        };
        let millis = |time: Duration| format!("{:.3}", time.as_secs_f64() * 1e3);
        for (stage, total) in self.rules.stages.iter().zip(&self.totals) {
            let program = &stage.program;
            row("ms", "firings", "", &format!("phases of {}", program.sources[0].name()));
            for (phase, &(firings, time)) in program.phases.iter().zip(&total.phases) {
                row(&millis(time), &firings.to_string(), "", &phase.label);
            }
            row("ms", "firings", "attempts", "rules");
            let mut tried: Vec<_> = program
                .patterns
                .iter()
                .zip(&total.rules)
                .filter(|(_, rule)| rule.attempts > 0)
                .collect();
            tried.sort_by_key(|(_, rule)| std::cmp::Reverse(rule.time));
            for (pattern, rule) in tried {
                row(
                    &millis(rule.time),
                    &rule.firings.to_string(),
                    &rule.attempts.to_string(),
                    &pattern.name,
                );
            }
            let mut called = Vec::from_iter(
                program.functions.iter().zip(&total.functions).filter(|(_, (calls, _))| *calls > 0),
            );
            called.sort_by_key(|(_, (_, time))| std::cmp::Reverse(*time));
            for (rank, (function, (calls, time))) in
                called.into_iter().take(FUNCTIONS_SHOWN).enumerate()
            {
                if rank == 0 {
                    row("ms", "", "calls", "functions, without those that they call");
                }
                row(&millis(*time), "", &calls.to_string(), &function.name);
            }
        }
        table
    }
}
