//! Property-tests one rule. Programs on which it fires are varied, and until there are any, those
//! on which its match got furthest. One that takes the rule's code somewhere new is kept for
//! mutation and gets more inputs, and constants are moved to where the rule's answer flips.

use std::hash::BuildHasher;

use rewarp_rewrite::{Machine, Outcome};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::boundary::Prober;
use super::{Branch, Case, Fault, Finding, Judgement, RuleId, Run, Tally};
use crate::equiv::Effort;
use crate::generate::{Generator, Tape};

/// How many programs may miss the rule, for each that is wanted, and in any case.
const MISSES_PER_CASE: usize = 12;
const LEAST_MISSES: usize = 3000;
/// After this many, a rule that has not fired is given up.
const MOST_MISSES_AT_FIRST: usize = 6000;
/// How many of the best plans are kept, and how many programs of how many ops for mutation.
const KEPT_PLANS: usize = 64;
const KEPT_PROGRAMS: usize = 400;
const KEPT_PER_BRANCH: usize = 12;
const MOST_OPS: usize = 60;
/// By default a rule gets this many programs. Each counts once more for this much work, up to a limit.
const DEFAULT_CASES: usize = 1200;
const WORK_PER_CASE: u64 = 1 << 19;
const MOST_COUNTED: u64 = 4;
/// An analysis of numbers accepts many more shapes of program. The rules that use one share these.
const ANALYSIS_CASES: usize = 4 * DEFAULT_CASES;
/// How many times the programs asked for a rule may get while its verdict is open.
const MOST_EXTENSION: usize = 100;
/// The work that promising programs may get, and that probing may take, for each program counted.
const PATIENCE_PER_CASE: u64 = 1 << 17;
const PROBING_PER_CASE: usize = 4000;
const PROBING_PER_MISS: usize = 400;

#[derive(Clone, Copy)]
enum Start {
    Pattern,
    Nothing,
    Idiom,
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
    rng: Tape,
    /// The plans that got furthest, and how many of the pattern's steps they left; 0 if it fired.
    best: Vec<Plan>,
    distance: usize,
    /// The examples on which the rule fires, or else all.
    examples: Vec<usize>,
    seen: FxHashSet<u64>,
    /// The programs that showed a new feature or took a new branch.
    corpus: Vec<Case>,
    features: FxHashSet<u64>,
    missed: Vec<Branch>,
    /// The branches that have led to no firing, each with how many more programs to keep for it.
    fruitless: Vec<(Branch, usize)>,
    prober: Prober<'g>,
    /// How often constants were to be moved to a boundary, and how often there was one.
    boundaries: (usize, usize),
    /// The programs counted so far, whether costly ones count more, and the extra work on promising ones.
    counted: usize,
    weighs_work: bool,
    patience: [u64; 2],
    tally: Tally,
}

/// Tests `rule` on `cases` programs on which it fires, or by default on as many as take about as
/// long for any rule, and on more while a branch of its code is left. It ends at the rule's first
/// fault. `keep` sees each such program.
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
    let mut queue: Vec<_> =
        examples.iter().rev().map(|&at| generator.examples[at].clone()).collect();
    let own = examples.len();
    if own == 0 {
        examples.extend(0..generator.examples.len());
    }
    // By name, so that adding a rule does not change the programs of the others. That of an
    // unnamed rule holds its file's folder, which should not matter either.
    let name = rules.pattern(rule).name.rsplit(['/', '\\']).next().unwrap_or_default();
    let is_analysis =
        |rule: &RuleId| generator.vocabulary(*rule).is_some_and(|words| words.analyses_numbers());
    let mut search = Search {
        generator,
        rule,
        rng: Tape::seeded(FxBuildHasher.hash_one((seed, name))),
        best: Vec::new(),
        distance: usize::MAX,
        examples,
        seen: FxHashSet::default(),
        corpus: Vec::new(),
        features: FxHashSet::default(),
        missed: rules.branches(rule),
        fruitless: rules
            .branches(rule)
            .into_iter()
            .map(|branch| (branch, KEPT_PER_BRANCH))
            .collect(),
        prober: Prober { rules, rule, work: 0, may_sweep: !is_analysis(&rule) },
        boundaries: (0, 0),
        counted: 0,
        weighs_work: cases.is_none(),
        patience: [0; 2],
        tally: Tally::default(),
    };
    let sharers = rules.running().into_iter().filter(is_analysis).count().max(1);
    let default = DEFAULT_CASES.max(if is_analysis(&rule) { ANALYSIS_CASES / sharers } else { 0 });
    for attempt in 0.. {
        let tally = &search.tally;
        let is_incomplete = tally.gap(&search.missed).is_some() && tally.suspicion.is_none();
        let wanted = match (cases, is_incomplete) {
            (Some(cases), true) => cases.max(cases.saturating_mul(MOST_EXTENSION).min(default)),
            (None, _) if is_incomplete || search.has_fruitless_branch() => default * 3 / 2,
            _ => cases.unwrap_or(default),
        };
        let is_refuted =
            |finding: &Finding| finding.rules.contains(&rule) || finding.rules.is_empty();
        if search.counted >= wanted || tally.findings.iter().any(is_refuted) {
            break;
        }
        let misses = match tally.programs {
            0 => MOST_MISSES_AT_FIRST,
            _ => wanted.saturating_mul(MISSES_PER_CASE).max(LEAST_MISSES),
        };
        if attempt >= misses.saturating_add(own) {
            search.tally.has_run_dry = true;
            break;
        }
        let (plan, case) = queue.pop().map_or_else(|| search.next(), |case| (None, Some(case)));
        let Some(mut case) = case.filter(|case| search.is_new(case)) else { continue };
        (case.seed, case.effort) =
            (search.rng.below(10_000) as u64, super::effort_for(&case.module));
        let distance = search.test(&case);
        plan.into_iter().for_each(|plan| search.learn(plan, distance));
        if distance == 0 {
            keep(&case);
        }
        queue.extend(search.at_boundary(&case, attempt));
    }
    search.tally
}

impl Search<'_> {
    fn has_fruitless_branch(&self) -> bool {
        self.fruitless.iter().any(|(branch, _)| !branch.is_optional)
    }

    fn is_new(&mut self, case: &Case) -> bool {
        self.seen
            .insert(FxBuildHasher.hash_one((case.module.print(), format!("{:?}", case.options))))
    }

    fn next(&mut self) -> (Option<Plan>, Option<Case>) {
        let (rng, generator) = (&mut self.rng, self.generator);
        // The more there is to tell programs apart by, the more the kept ones are worth.
        if rng.below(24) < self.corpus.len().min(8) {
            let newest = rng.pick(&[8, usize::MAX]).min(self.corpus.len());
            let parent = &self.corpus[self.corpus.len() - 1 - rng.below(newest)];
            return (None, generator.mutated(parent, self.rule, &mut Tape::seeded(rng.bits())));
        }
        // Small programs come first: they are quick, and show most faults.
        let size = if self.seen.len() < 24 {
            rng.pick(&[0, 0, 1])
        } else {
            rng.pick(&[0, 0, 0, 1, 1, 2, 3, 4, 6, 8, 12, 18])
        };
        let mut plan = match rng.choose(&self.best).filter(|_| rng.one_in(2)) {
            Some(plan) => Plan {
                tape: plan.tape.varied(rng),
                size: if rng.one_in(4) { size } else { plan.size },
                ..plan
            },
            None => {
                let start = match (rng.below(12), rng.choose(&self.examples)) {
                    (0..3, Some(example)) => Start::Example(example),
                    (3, _) => Start::Nothing,
                    (draw, _) if 12 - draw <= generator.idiom_share(self.rule) => Start::Idiom,
                    _ => Start::Pattern,
                };
                Plan { start, size, tape: Tape::seeded(rng.bits()) }
            }
        };
        let case = match plan.start {
            Start::Pattern => generator.around(self.rule, plan.size, &mut plan.tape),
            Start::Nothing => generator.grown(self.rule, 4 + plan.size, &mut plan.tape),
            Start::Idiom => generator.idiom(self.rule, plan.size, &mut plan.tape),
            Start::Example(example) => {
                generator.mutated(&generator.examples[example], self.rule, &mut plan.tape)
            }
        };
        (Some(plan), case)
    }

    fn learn(&mut self, plan: Plan, distance: usize) {
        if distance < self.distance {
            (self.distance, self.best) = (distance, Vec::new());
        }
        if distance == self.distance {
            if self.best.len() == KEPT_PLANS {
                self.best.swap_remove(self.rng.below(KEPT_PLANS));
            }
            self.best.push(plan);
        }
    }

    /// A variant of the case with constants at a boundary, about as often as there has been one.
    fn at_boundary(&mut self, case: &Case, attempts: usize) -> Option<Case> {
        let (tries, successes) = self.boundaries;
        let allowed = (self.counted + 10) * PROBING_PER_CASE + attempts * PROBING_PER_MISS;
        let is_tried = self.rng.below(tries + 16) < 2 * successes + 16 && !self.rng.one_in(3);
        if !is_tried || self.prober.work > allowed {
            return None;
        }
        let moved = self.prober.move_to_boundary(case, &mut Tape::seeded(self.rng.bits()));
        self.boundaries = (tries + 1, successes + usize::from(moved.is_some()));
        moved
    }

    /// Checks a case, and returns how far the rule is from firing on it.
    fn test(&mut self, case: &Case) -> usize {
        let rules = &self.generator.rules;
        let run = rules.run_with_coverage(case);
        let has_fired = run.fired.contains(&self.rule);
        let mut is_novel = false;
        for (branch, room) in self.fruitless.iter_mut().filter(|entry| entry.1 > 0) {
            if branch.is_taken(&run.outcomes) {
                (*room, is_novel) = (*room - 1, true);
            }
        }
        if has_fired {
            let (known, (outcomes, features)) = (self.features.len(), self.prober.features(case));
            self.features.extend(features);
            self.fruitless.retain(|(branch, _)| !branch.is_taken(&outcomes));
            is_novel |= self.features.len() > known;
        } else {
            self.tally.outcomes.extend(&run.outcomes);
        }
        if has_fired || run.fault.is_some() {
            self.examine(case, &run, is_novel);
        }
        self.missed.retain(|branch| !branch.is_taken(&self.tally.outcomes));
        if is_novel && case.module.walk(case.module.root()).nth(MOST_OPS).is_none() {
            if self.corpus.len() == KEPT_PROGRAMS {
                self.corpus.remove(self.rng.below(KEPT_PROGRAMS));
            }
            self.corpus.push(case.clone());
        }
        match has_fired {
            true => 0,
            false if self.distance == 0 => usize::MAX,
            false => self.distance_from_firing(case),
        }
    }

    fn examine(&mut self, case: &Case, run: &Run, is_novel: bool) {
        let is_known =
            |rule: &RuleId| self.tally.findings.iter().any(|finding| finding.rules.contains(rule));
        let failed =
            if let Some(Fault::Failure(_, rules, _)) = &run.fault { &rules[..] } else { &[] };
        // A rule that is known to be wrong spoils the case.
        let is_spoilt = run.fired.iter().chain(failed).any(is_known);
        let mut judgement = if is_spoilt { None } else { self.judge(case, run) };
        if !run.fired.contains(&self.rule) {
            return;
        }
        let work = judgement.as_ref().map_or(0, |judgement| judgement.work);
        let weight = if self.weighs_work { 1 + work / WORK_PER_CASE } else { 1 };
        self.counted += weight.min(MOST_COUNTED) as usize;
        // Long runs have an allowance of their own, since few programs have any.
        let is_long = judgement.as_ref().is_some_and(|judgement| judgement.skipped_long_run);
        let is_promising = judgement.is_some() && (is_long || is_novel || self.rng.one_in(6));
        let account = usize::from(is_long);
        if is_promising && self.patience[account] < self.counted as u64 * PATIENCE_PER_CASE {
            judgement = self.judge(&Case { effort: Effort::Patient, ..case.clone() }, run);
            self.patience[account] += judgement.as_ref().map_or(0, |judgement| judgement.work);
        }
        self.tally.count(self.rule, run, judgement.as_ref());
    }

    fn judge(&mut self, case: &Case, run: &Run) -> Option<Judgement> {
        let examined = self.generator.rules.examine(case, run);
        examined.map_err(|finding| self.tally.findings.push(*finding)).ok()
    }

    fn distance_from_firing(&mut self, case: &Case) -> usize {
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
