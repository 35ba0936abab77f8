//! Property-tests one rule. Programs on which it fires are varied, and until there are any, those
//! on which its match got furthest.

use std::hash::BuildHasher;

use rewarp_dsl::code::Span;
use rewarp_rewrite::{Machine, Outcome};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Case, Doubt, Finding, RuleId};
use crate::equiv::Effort;
use crate::generate::{Generator, Tape};

/// How many programs may miss the rule, for each that is wanted, and in any case.
const MISSES_PER_CASE: usize = 12;
const LEAST_MISSES: usize = 3000;
/// After this many, a rule that has not fired is given up.
const MOST_MISSES_AT_FIRST: usize = 6000;
/// How many of the best plans are kept.
const KEPT: usize = 64;
/// By default a rule gets this many programs on scalars, each other counting as several.
const DEFAULT_CASES: usize = 900;
const COSTLY_CASE: usize = 3;
/// A recursive guard accepts many more shapes of program, and on arithmetic they are quick to run.
const RECURSIVE_CASES: usize = 6 * DEFAULT_CASES;

/// What the programs for one rule showed.
#[derive(Clone, Default)]
pub struct Tally {
    /// The programs on which the rule fired.
    pub programs: usize,
    pub firings: usize,
    /// Those of the programs on which the output was found to compute the same.
    pub passed: usize,
    /// Why the first of the others was undecided.
    pub doubt: Doubt,
    /// If it never fired: the furthest test that it failed.
    pub obstacle: Option<Span>,
    /// If it never fired: it would have, but for other rules.
    pub has_matched: bool,
    /// Its own, or those of other rules that fired on its programs.
    pub findings: Vec<Finding>,
}

#[derive(Clone, Copy)]
enum Start {
    Pattern,
    Nothing,
    Example(usize),
}

/// All that decides a program.
#[derive(Clone)]
struct Plan {
    start: Start,
    size: usize,
    tape: Tape,
}

struct Search<'g> {
    generator: &'g Generator<'g>,
    rule: RuleId,
    dice: Tape,
    /// The plans that got furthest, and how many of the pattern's steps they left; 0 if it fired.
    best: Vec<Plan>,
    distance: usize,
    /// The examples on which the rule fires, or else all.
    examples: Vec<usize>,
    seen: FxHashSet<u64>,
    tally: Tally,
}

/// Tests `rule` on `cases` programs on which it fires, or by default on as many as take about as
/// long for any rule. It ends at the rule's first fault. `keep` sees each such program.
pub fn verify(
    generator: &Generator,
    rule: RuleId,
    cases: Option<usize>,
    seed: u64,
    keep: &mut dyn FnMut(&Case),
) -> Tally {
    let rules = &generator.rules;
    let fires =
        |&example: &usize| rules.run(&generator.examples[example], None).fired.contains(&rule);
    let mut examples: Vec<_> = (0..generator.examples.len()).filter(fires).collect();
    let own = examples.len();
    if own == 0 {
        examples.extend(0..generator.examples.len());
    }
    // By name, so that adding a rule does not change the programs of the others. That of an
    // unnamed rule holds its file's folder, which should not matter either.
    let name = rules.pattern(rule).name.rsplit(['/', '\\']).next().unwrap_or_default();
    let dice = Tape::seeded(FxBuildHasher.hash_one((seed, name)));
    let mut search = Search {
        generator,
        rule,
        dice,
        best: Vec::new(),
        distance: usize::MAX,
        examples,
        seen: FxHashSet::default(),
        tally: Tally::default(),
    };
    let is_deep = generator.words(rule).is_some_and(|words| words.is_recursive_arithmetic());
    let wanted = cases.unwrap_or(if is_deep { RECURSIVE_CASES } else { DEFAULT_CASES });
    let mut spent = 0;
    for attempt in 0..own.saturating_add(wanted.saturating_mul(MISSES_PER_CASE).max(LEAST_MISSES)) {
        if attempt == own + MOST_MISSES_AT_FIRST && search.tally.programs == 0 {
            break;
        }
        let (plan, case) = match search.examples.get(attempt).filter(|_| attempt < own) {
            Some(&example) => (None, Some(generator.examples[example].clone())),
            None => search.next(),
        };
        let Some(mut case) = case.filter(|case| {
            search.seen.insert(
                FxBuildHasher.hash_one((case.module.print(), format!("{:?}", case.options))),
            )
        }) else {
            continue;
        };
        case.seed = search.dice.below(10_000) as u64;
        let distance = search.test(&case);
        plan.into_iter().for_each(|plan| search.learn(plan, distance));
        if distance == 0 {
            keep(&case);
            spent += if cases.is_none() && case.effort == Effort::Quick { COSTLY_CASE } else { 1 };
        }
        let is_refuted =
            |finding: &Finding| finding.rules.contains(&rule) || finding.rules.is_empty();
        if spent >= wanted || search.tally.findings.iter().any(is_refuted) {
            break;
        }
    }
    search.tally
}

impl Search<'_> {
    fn next(&mut self) -> (Option<Plan>, Option<Case>) {
        let dice = &mut self.dice;
        // Small programs come first: they are quick, and show most faults.
        let size = if self.seen.len() < 24 {
            dice.pick(&[0, 0, 1])
        } else {
            dice.pick(&[0, 0, 0, 1, 1, 2, 3, 4, 6, 8, 12, 18])
        };
        let mut plan = match dice.choose(&self.best).filter(|_| dice.one_in(2)) {
            Some(plan) => Plan {
                tape: plan.tape.varied(dice),
                size: if dice.one_in(4) { size } else { plan.size },
                ..plan
            },
            None => {
                let start = match (dice.below(12), dice.choose(&self.examples)) {
                    (0..3, Some(example)) => Start::Example(example),
                    (3, _) => Start::Nothing,
                    _ => Start::Pattern,
                };
                Plan { start, size, tape: Tape::seeded(dice.bits()) }
            }
        };
        let case = match plan.start {
            Start::Pattern => self.generator.around(self.rule, plan.size, &mut plan.tape),
            Start::Nothing => self.generator.grown(self.rule, 4 + plan.size, &mut plan.tape),
            Start::Example(example) => {
                self.generator.mutated(&self.generator.examples[example], self.rule, &mut plan.tape)
            }
        };
        (Some(plan), case)
    }

    fn learn(&mut self, plan: Plan, distance: usize) {
        if distance < self.distance {
            (self.distance, self.best) = (distance, Vec::new());
        }
        if distance == self.distance {
            if self.best.len() == KEPT {
                self.best.swap_remove(self.dice.below(KEPT));
            }
            self.best.push(plan);
        }
    }

    /// Checks a case, and returns how far the rule is from firing on it.
    fn test(&mut self, case: &Case) -> usize {
        let (rules, tally) = (&self.generator.rules, &mut self.tally);
        let run = rules.run(case, None);
        let firings = run.fired.iter().filter(|&&rule| rule == self.rule).count();
        let is_known =
            |rule: &RuleId| tally.findings.iter().any(|finding| finding.rules.contains(rule));
        let failed = if let Some(super::Fault::Failure(_, rules, _)) = &run.fault {
            &rules[..]
        } else {
            &[]
        };
        // A rule that is known to be wrong spoils the case.
        let is_spoilt = run.fired.iter().chain(failed).any(is_known);
        if !is_spoilt && (firings > 0 || run.fault.is_some()) {
            match rules.examine(case, &run) {
                Ok(None) => tally.passed += 1,
                Ok(doubt) => tally.doubt = tally.doubt.take().or(doubt),
                Err(finding) => tally.findings.push(*finding),
            }
        }
        if firings > 0 {
            (tally.programs, tally.firings) = (tally.programs + 1, tally.firings + firings);
            return 0;
        }
        if self.distance == 0 { usize::MAX } else { self.probe(case) }
    }

    fn probe(&mut self, case: &Case) -> usize {
        let (rules, mut module) = (&self.generator.rules, case.module.clone());
        let (ops, settings): (Vec<_>, _) =
            (module.walk(module.root()).skip(1).collect(), rules.settings(case, self.rule.stage));
        let mut machine =
            Machine::new(rules.stages[self.rule.stage].program, &mut module, &settings);
        let steps = &rules.pattern(self.rule).steps;
        let reach = |op| match machine.probe(self.rule.pattern, op).ok()? {
            (Outcome::Fired, _) => Some((1, None)),
            (Outcome::Declined(span), _) => Some((3, Some(span))),
            (Outcome::NoMatch, miss) => steps
                .len()
                .checked_sub(miss.steps_left)
                .and_then(|failed| Some((4 + miss.steps_left, Some(steps.get(failed)?.span)))),
            _ => Some((2, Some(rules.pattern(self.rule).span))),
        };
        let (distance, obstacle) =
            ops.into_iter().filter_map(reach).min().unwrap_or((usize::MAX, None));
        if distance < self.distance {
            (self.tally.obstacle, self.tally.has_matched) = (obstacle, distance == 1);
        }
        distance
    }
}
