//! Fuzzes a program other than rewarp that rewrites IR, such as a compiler's pass. Nothing is seen of
//! its insides, so a program is kept for mutation if its ops were changed in a new way.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::discriminant;

use rewarp_ir::{Diagnostic, Module, Source, Symbol, Trait};
use rustc_hash::FxHashSet;

use super::Case;
use crate::Shrinker;
use crate::equiv::{self, Counterexample, Effort, Verdict};
use crate::generate::{Generator, Tape};

/// How many smaller programs are tried. Each try of one that hangs takes the whole timeout.
const SHRINK_STEPS: usize = 400;
const SHRINK_STEPS_OF_HANG: usize = 12;
/// How many ops a generated program may have and still be kept.
const MAX_OPS: usize = 150;
const MAX_CORPUS: usize = 4000;

/// The program under test.
pub trait Rewriter: Sync {
    fn rewrite(&self, text: &str) -> Reply;
    /// Whether the compiler itself takes this for valid IR, if there is a way to ask.
    fn accepts(&self, text: &str) -> Option<bool>;
}

/// A message is the line of the program's errors that says most.
pub enum Reply {
    Output(String),
    Failed(String),
    Crashed(String),
    TimedOut,
}

#[derive(Clone)]
pub enum RewriterFault {
    WrongResult(Box<Counterexample>),
    InvalidOutput(Diagnostic),
    /// It ended with an error on a valid program.
    Failure(String),
    Crash(String),
    Hang,
}

/// What came of one program.
pub enum Trial {
    Unchanged,
    /// It ended with an error, and the program may be to blame.
    Refused(String),
    /// With the output, if that could be read, and whether it was found to compute the same.
    Changed(Option<Box<Module>>, bool),
    Faulty(RewriterFault, Option<String>),
}

pub struct RewriterFinding {
    pub fault: RewriterFault,
    /// The smallest program found that shows it, and what was made of that.
    pub input: String,
    pub output: Option<String>,
    /// How many later programs seemed to show the same fault.
    pub duplicates: usize,
    ops: BTreeSet<Symbol>,
}

#[derive(Default)]
pub struct RewriterCounts {
    pub programs: usize,
    pub changed: usize,
    pub same: usize,
    pub refused: usize,
    pub first_refusal: Option<String>,
}

pub struct RewriterFuzzer<'g> {
    generator: &'g Generator<'g>,
    rewriter: &'g dyn Rewriter,
    options: equiv::Options,
    rng: Tape,
    /// The given programs first.
    corpus: Vec<Case>,
    given: usize,
    proposed: usize,
    /// Pairs of an op that became rarer and one, if any, that became more frequent.
    changes: FxHashSet<(Option<Symbol>, Option<Symbol>)>,
    pub counts: RewriterCounts,
    pub findings: Vec<RewriterFinding>,
}

impl<'g> RewriterFuzzer<'g> {
    pub fn new(
        generator: &'g Generator<'g>,
        rewriter: &'g dyn Rewriter,
        corpus: Vec<Case>,
        options: equiv::Options,
        seed: u64,
    ) -> Self {
        RewriterFuzzer {
            generator,
            rewriter,
            options,
            rng: Tape::seeded(seed),
            given: corpus.len(),
            corpus,
            proposed: 0,
            changes: FxHashSet::default(),
            counts: RewriterCounts::default(),
            findings: Vec::new(),
        }
    }

    /// The next program, unless the attempt to make one fails.
    pub fn propose(&mut self) -> Option<Case> {
        let (generator, mut tape) = (self.generator, Tape::seeded(self.rng.bits()));
        self.proposed += 1;
        // Every other one, until each given program has been tried as it is.
        if self.proposed % 2 == 1 && self.proposed / 2 < self.given {
            return Some(self.corpus[self.proposed / 2].clone());
        }
        let is_given = self.given > 0 && self.rng.one_in(2);
        let parent =
            self.corpus.get(self.rng.below(if is_given { self.given } else { self.corpus.len() }));
        let case = match (self.rng.below(8), parent) {
            (0..4, Some(parent)) => {
                generator.mutated(parent, generator.any_rule(&mut tape)?, &mut tape)
            }
            (4 | 5, Some(parent)) => generator.joined(parent, &mut tape),
            _ => generator.any(&mut tape),
        }?;
        Some(Case { seed: self.rng.below(10_000) as u64, ..case })
    }

    /// Runs the rewriter on a program. Several may be tested at once.
    pub fn test(&self, module: &Module, seed: u64) -> Trial {
        let text = module.print();
        let faulty = |fault| Trial::Faulty(fault, None);
        let output = match self.rewriter.rewrite(&text) {
            Reply::Output(output) => output,
            Reply::Failed(message) if self.rewriter.accepts(&text) == Some(true) => {
                return faulty(RewriterFault::Failure(message));
            }
            Reply::Failed(message) => return Trial::Refused(message),
            Reply::Crashed(message) => return faulty(RewriterFault::Crash(message)),
            Reply::TimedOut => return faulty(RewriterFault::Hang),
        };
        let parsed = Module::parse(&Source::new("output", &output), self.generator.rules.registry);
        let after = match parsed.and_then(|mut after| after.verify().map(|()| after)) {
            Ok(after) if after.print_bare() == module.print_bare() => return Trial::Unchanged,
            Ok(after) => after,
            Err(error)
                if self
                    .rewriter
                    .accepts(&output)
                    .unwrap_or_else(|| is_about_unknown_op(&error)) =>
            {
                return Trial::Changed(None, false);
            }
            Err(error) => return Trial::Faulty(RewriterFault::InvalidOutput(error), Some(output)),
        };
        let options = self.options.seed(seed).effort(Effort::Quick);
        match equiv::compare(module, &after, self.generator.rules.layouts, &options) {
            Verdict::Different(found)
                if !found.inputs.is_empty() || !changes_signatures(module, &after) =>
            {
                Trial::Faulty(RewriterFault::WrongResult(found), Some(output))
            }
            verdict => Trial::Changed(Some(Box::new(after)), matches!(verdict, Verdict::Same(_))),
        }
    }

    /// Takes in what came of a program. Returns whether it showed a new fault, which is then the last finding.
    pub fn learn(&mut self, case: Case, trial: Trial) -> bool {
        let counts = &mut self.counts;
        counts.programs += 1;
        match trial {
            Trial::Unchanged => {}
            Trial::Refused(message) => {
                counts.refused += 1;
                counts.first_refusal.get_or_insert(message);
            }
            Trial::Changed(output, is_same) => {
                counts.changed += 1;
                counts.same += usize::from(is_same);
                output.filter(|_| is_same).into_iter().for_each(|output| self.keep(&case, &output));
            }
            Trial::Faulty(fault, output) => {
                counts.changed += usize::from(output.is_some());
                return self.record(&case, fault, output);
            }
        }
        false
    }

    fn keep(&mut self, case: &Case, output: &Module) {
        let mut growth = BTreeMap::<Symbol, isize>::new();
        for (module, sign) in [(&case.module, -1), (output, 1)] {
            module
                .walk(module.root())
                .for_each(|op| *growth.entry(module.name(op)).or_default() += sign);
        }
        let names = |sign: isize| {
            let changed = growth.iter().filter(move |entry| entry.1.signum() == sign);
            changed.map(|entry| Some(*entry.0)).chain([None])
        };
        let known = self.changes.len();
        self.changes.extend(names(-1).flat_map(|gone| names(1).map(move |new| (gone, new))));
        let is_small =
            self.given > 0 || case.module.walk(case.module.root()).nth(MAX_OPS).is_none();
        if is_small
            && self.corpus.len() < MAX_CORPUS
            && (self.changes.len() > known || self.rng.one_in(32))
        {
            self.corpus.push(case.clone());
        }
    }

    fn record(
        &mut self,
        case: &Case,
        mut fault: RewriterFault,
        mut output: Option<String>,
    ) -> bool {
        // Shrinking is slow, so a program that has all the ops of a known finding is taken to repeat it.
        let ops = op_names(&case.module);
        let repeats = |known: &&mut RewriterFinding| {
            known.fault.is_like(&fault) && (fault.message().is_some() || known.ops.is_subset(&ops))
        };
        if let Some(known) = self.findings.iter_mut().find(repeats) {
            known.duplicates += 1;
            return false;
        }
        let steps =
            if matches!(fault, RewriterFault::Hang) { SHRINK_STEPS_OF_HANG } else { SHRINK_STEPS };
        let smallest = Shrinker::minimize(case.module.clone(), steps, |module| {
            match self.test(module, case.seed) {
                Trial::Faulty(found, made) if found.is_like(&fault) => {
                    (fault, output) = (found, made)
                }
                _ => return false,
            }
            true
        });
        let (input, ops) = (smallest.print(), op_names(&smallest));
        self.findings.push(RewriterFinding { fault, input, output, duplicates: 0, ops });
        true
    }
}

impl RewriterFault {
    fn message(&self) -> Option<&str> {
        match self {
            RewriterFault::Failure(message) | RewriterFault::Crash(message) => Some(message),
            _ => None,
        }
    }

    /// Numbers in a message, such as lines and addresses, vary with the program.
    fn is_like(&self, other: &RewriterFault) -> bool {
        let words = |fault: &RewriterFault| {
            fault.message().map(|text| text.replace(|next: char| next.is_ascii_digit(), ""))
        };
        discriminant(self) == discriminant(other) && words(self) == words(other)
    }
}

/// The ops that tell programs apart: not those that nearly all have.
fn op_names(module: &Module) -> BTreeSet<Symbol> {
    let usual = [Trait::SymbolTable, Trait::FunctionLike, Trait::Terminator, Trait::ConstantLike];
    let ops = module.walk(module.root());
    ops.filter(|&op| !usual.iter().any(|&kind| module.has_trait(op, kind)))
        .map(|op| module.name(op))
        .collect()
}

/// A lowering may give functions other types, and then there is nothing to compare.
fn changes_signatures(before: &Module, after: &Module) -> bool {
    let types = |module: &Module| {
        Vec::from_iter(module.walk(module.root()).filter_map(|op| module.attr(op, "function_type")))
    };
    !types(after).is_empty() && types(before) != types(after)
}

/// Is it only that we lack the custom form of an op such as `my.op`?
fn is_about_unknown_op(error: &Diagnostic) -> bool {
    let is_qualified =
        |label: &rewarp_ir::Label| label.source.text()[label.span.clone()].contains('.');
    error.message.contains("custom form") && error.labels.first().is_some_and(is_qualified)
}
