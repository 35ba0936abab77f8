//! Fuzzes all rules together. A program is kept for further mutation if rules fired on it in a new
//! sequence, or their code took a new turn.

use rustc_hash::FxHashSet;

use super::{Case, Finding, Outcomes, RuleId, Run};
use crate::equiv::Effort;
use crate::generate::{Generator, Tape};

/// How many ops a kept program may have, unless it comes from a given one that has more.
const MOST_OPS: usize = 150;
const MOST_KEPT: usize = 4000;

pub struct Fuzzer<'g> {
    generator: &'g Generator<'g>,
    rng: Tape,
    /// The given programs first.
    corpus: Vec<Case>,
    given: usize,
    steps: usize,
    /// Pairs of rules that have fired in this order, and whether one right after the other.
    sequences: FxHashSet<(RuleId, RuleId, bool)>,
    outcomes: Outcomes,
    /// The programs on which a rule fired.
    pub programs: usize,
    /// Those of them on which the output was found to compute the same.
    pub passed: usize,
    pub firings: Vec<(RuleId, usize)>,
}

fn count_ops(case: &Case) -> usize {
    case.module.walk(case.module.root()).count()
}

impl<'g> Fuzzer<'g> {
    pub fn new(generator: &'g Generator<'g>, mut corpus: Vec<Case>, seed: u64) -> Fuzzer<'g> {
        corpus.iter_mut().for_each(|case| case.effort = Effort::Quick);
        let firings = generator.rules.running().into_iter().map(|rule| (rule, 0)).collect();
        Fuzzer {
            generator,
            rng: Tape::seeded(seed),
            given: corpus.len(),
            corpus,
            steps: 0,
            sequences: FxHashSet::default(),
            outcomes: Outcomes::default(),
            programs: 0,
            passed: 0,
            firings,
        }
    }

    fn next(&mut self) -> Option<Case> {
        let (generator, mut tape) = (self.generator, Tape::seeded(self.rng.bits()));
        self.steps += 1;
        // Every other step, until each given program has been tried as it is.
        if let Some(given) =
            self.corpus[..self.given].get(self.steps / 2).filter(|_| self.steps % 2 == 1)
        {
            return Some(given.clone());
        }
        let reach =
            if self.given > 0 && self.rng.one_in(3) { self.given } else { self.corpus.len() };
        let mut case = match (self.rng.below(8), self.corpus.get(self.rng.below(reach))) {
            (0..4, Some(parent)) => {
                generator.mutated(parent, generator.any_rule(&mut tape)?, &mut tape)
            }
            (4 | 5, Some(parent)) => generator.joined(parent, &mut tape),
            _ => generator.any(&mut tape),
        }?;
        case.shuffle = Some(self.rng.below(10_000) as u64).filter(|_| self.rng.one_in(2));
        Some(case)
    }

    /// Tries one more program.
    pub fn step(&mut self) -> Option<Finding> {
        let (mut case, rules) = (self.next()?, &self.generator.rules);
        case.seed = self.rng.below(10_000) as u64;
        let run = rules.run_with_coverage(&case);
        if run.fired.is_empty() && run.fault.is_none() {
            return None;
        }
        self.programs += 1;
        for (rule, count) in &mut self.firings {
            *count += run.fired.iter().filter(|fired| *fired == rule).count();
        }
        match rules.examine(&case, &run) {
            Ok(judgement) => self.passed += usize::from(judgement.doubt.is_none()),
            Err(finding) => return Some(*finding),
        }
        self.keep(case, run);
        None
    }

    fn keep(&mut self, case: Case, mut run: Run) {
        let known = self.sequences.len() + self.outcomes.len();
        self.outcomes.extend(&run.outcomes);
        run.fired.dedup();
        for (at, &rule) in run.fired.iter().enumerate() {
            let before = run.fired[..=at].iter().rev().take(4).enumerate();
            self.sequences
                .extend(before.map(|(distance, &earlier)| (earlier, rule, distance == 1)));
        }
        let is_new = self.sequences.len() + self.outcomes.len() > known;
        let is_small = count_ops(&case) <= MOST_OPS;
        if self.corpus.len() < MOST_KEPT
            && (is_new && (is_small || self.given > 0) || is_small && self.rng.one_in(64))
        {
            // What rules make is what other rules meet.
            self.corpus.push(Case { module: run.output, options: case.options.clone(), ..case });
            self.corpus.push(case);
        }
    }
}
