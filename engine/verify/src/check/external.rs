//! Fuzzes a program other than rewarp that rewrites IR, such as a compiler's pass. Nothing is seen of
//! its insides, so a program is kept for mutation if its ops were changed in a new way.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::discriminant;

use rewarp_ir::{Diagnostic, Module, Op, Source, Symbol, Trait};
use rustc_hash::FxHashSet;

use super::Case;
use crate::Shrinker;
use crate::equiv::{self, Counterexample, Effort, Verdict};
use crate::generate::{Generator, Tape};

/// How many smaller programs are tried. Each try of one that hangs takes the whole timeout.
const SHRINK_STEPS: usize = 600;
const SHRINK_STEPS_OF_HANG: usize = 12;
/// How many ops a generated program may have and still be kept.
const MAX_OPS: usize = 300;
const MAX_CORPUS: usize = 4000;

/// The program under test: one nameless pass, or a compiler with many.
pub trait Rewriter: Sync {
    /// Runs one pass alone.
    fn rewrite(&self, pass: &str, text: &str) -> Reply;
    /// Whether the compiler itself takes this for valid IR, if there is a way to ask.
    fn accepts(&self, text: &str) -> Option<bool>;
    /// The passes under test that a program meets on its way through the compiler. `seed` decides the way.
    fn steps(&self, text: &str, _seed: u64) -> Result<Vec<Step>, String> {
        let reply = self.rewrite("", text);
        Ok(vec![Step { pass: String::new(), input: text.to_owned(), reply }])
    }
}

/// One run of a pass. Its arguments may follow its name, in parentheses.
pub struct Step {
    pub pass: String,
    pub input: String,
    pub reply: Reply,
}

/// A message is the line of the program's errors that says most.
pub enum Reply {
    Output(String),
    Failed(String),
    Crashed(String),
    TimedOut,
}

/// The line of a program's errors that names a cause. Other lines may quote IR, such as a `tt.assert`.
pub fn line_with_cause(errors: &str) -> Option<&str> {
    let line_with = |word| errors.lines().find(|line| line.to_lowercase().contains(word));
    ["assertion", "panicked", "unreachable", "error"].into_iter().find_map(line_with)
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

/// What a pass made of a program.
enum Outcome {
    Unchanged,
    /// It ended with an error, and the program may be to blame.
    Refused(String),
    /// With the output, if that could be read, and whether it was found to compute the same.
    Changed(Option<Box<Module>>, bool),
    Faulty(RewriterFault, Option<String>),
}

/// What came of one program: for each step, the pass, its input and the outcome.
pub struct Trial(Vec<(String, Module, Outcome)>);

pub struct RewriterFinding {
    pub pass: String,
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
    pub refused: usize,
    pub first_refusal: Option<String>,
    pub passes: BTreeMap<String, PassCounts>,
}

#[derive(Default)]
pub struct PassCounts {
    pub runs: usize,
    pub changed: usize,
    pub same: usize,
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
    shrink_steps: usize,
    /// A pass, an op that it made rarer, and one that it made more frequent.
    changes: FxHashSet<(Symbol, Option<Symbol>, Option<Symbol>)>,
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
            shrink_steps: 0,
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
        let is_given = self.given > 0 && self.rng.one_in(3);
        let parent =
            self.corpus.get(self.rng.below(if is_given { self.given } else { self.corpus.len() }));
        let case = match (self.rng.below(8), parent) {
            (0..3, Some(parent)) => {
                generator.mutated(parent, generator.any_rule(&mut tape)?, &mut tape)
            }
            (3, Some(parent)) => generator.joined(parent, &mut tape),
            (4, _) => generator.any(&mut tape),
            _ => generator.kernel(&mut tape).or_else(|| generator.any(&mut tape)),
        }?;
        Some(Case { seed: self.rng.below(10_000) as u64, ..case })
    }

    /// Runs the rewriter on a program. Several may be tested at once.
    pub fn test(&self, case: &Case) -> Trial {
        let text = case.module.print();
        let steps = match self.rewriter.steps(&text, case.seed) {
            Ok(steps) => steps,
            Err(cause) => {
                return Trial(vec![(String::new(), case.module.clone(), Outcome::Refused(cause))]);
            }
        };
        let mut judged = Vec::<(String, Module, Outcome)>::new();
        let (mut known, mut module) = (text, Some(case.module.clone()));
        for Step { pass, input, reply } in steps {
            if input != known {
                (module, known) = (self.read(&input).ok(), input);
            }
            let Some(module) = &module else { continue };
            let outcome = self.judge(&pass, module, &known, reply, case.seed);
            judged.push((pass, module.clone(), outcome));
        }
        Trial(judged)
    }

    fn read(&self, text: &str) -> Result<Module, Diagnostic> {
        let mut module =
            Module::parse(&Source::new("output", text), self.generator.rules.registry)?;
        module.verify().map(|()| module)
    }

    fn judge(&self, pass: &str, module: &Module, text: &str, reply: Reply, seed: u64) -> Outcome {
        let faulty = |fault| Outcome::Faulty(fault, None);
        let output = match reply {
            Reply::Output(output) if output == text => return Outcome::Unchanged,
            Reply::Output(output) => output,
            Reply::Failed(message) if self.rewriter.accepts(text) == Some(true) => {
                return faulty(RewriterFault::Failure(message));
            }
            Reply::Failed(message) => return Outcome::Refused(message),
            Reply::Crashed(message) => return faulty(RewriterFault::Crash(message)),
            Reply::TimedOut => return faulty(RewriterFault::Hang),
        };
        let after = match self.read(&output) {
            Ok(after) if after.print_bare() == module.print_bare() => return Outcome::Unchanged,
            Ok(after) => after,
            Err(error)
                if self
                    .rewriter
                    .accepts(&output)
                    .unwrap_or_else(|| is_about_unknown_op(&error)) =>
            {
                return Outcome::Changed(None, false);
            }
            Err(error) => {
                return Outcome::Faulty(RewriterFault::InvalidOutput(error), Some(output));
            }
        };
        let options = self.options.seed(seed).effort(Effort::Quick);
        match equiv::compare_across_pass(
            pass,
            [module, &after],
            self.generator.rules.layouts,
            options,
        ) {
            Verdict::Different(found)
                if !found.inputs.is_empty() || !changes_signatures(module, &after) =>
            {
                Outcome::Faulty(RewriterFault::WrongResult(found), Some(output))
            }
            verdict => Outcome::Changed(Some(Box::new(after)), matches!(verdict, Verdict::Same(_))),
        }
    }

    /// Takes in what came of a program. Returns how many new faults it showed, which are the last findings.
    pub fn learn(&mut self, case: &Case, trial: Trial) -> usize {
        let known = self.findings.len();
        self.counts.programs += 1;
        for (pass, input, outcome) in trial.0 {
            let (is_changed, is_same) = match outcome {
                Outcome::Unchanged => (false, false),
                Outcome::Refused(message) => {
                    self.counts.refused += 1;
                    self.counts.first_refusal.get_or_insert(message);
                    continue;
                }
                Outcome::Changed(output, is_same) => {
                    if let Some(output) = output.filter(|_| is_same) {
                        self.keep(case, &pass, input, &output);
                    }
                    (true, is_same)
                }
                Outcome::Faulty(fault, output) => {
                    let is_changed = output.is_some();
                    self.record(&pass, input, case.seed, fault, output);
                    (is_changed, false)
                }
            };
            let counts = self.counts.passes.entry(name_of(&pass).to_owned()).or_default();
            counts.runs += 1;
            counts.changed += usize::from(is_changed);
            counts.same += usize::from(is_same);
        }
        self.findings.len() - known
    }

    /// Keeps the program as it was written or as the pass saw it, if the pass did something new.
    fn keep(&mut self, case: &Case, pass: &str, input: Module, output: &Module) {
        let counts = [&input, output].map(op_counts);
        let names = |side: usize| {
            let more = counts[side]
                .iter()
                .filter(|(name, count)| counts[1 - side].get(name) < Some(count));
            Vec::from_iter(more.map(|entry| Some(*entry.0)).chain([None]))
        };
        let (gone, new) = (names(0), names(1));
        let (known, pass) = (self.changes.len(), Symbol::new(name_of(pass)));
        self.changes
            .extend(gone.iter().flat_map(|&gone| new.iter().map(move |&new| (pass, gone, new))));
        let is_wanted = self.changes.len() > known || self.rng.one_in(32);
        if is_wanted
            && self.corpus.len() < MAX_CORPUS
            && input.walk(input.root()).nth(MAX_OPS).is_none()
        {
            let is_as_written = self.rng.one_in(2);
            self.corpus.push(if is_as_written {
                case.clone()
            } else {
                self.generator.rules.case(input)
            });
        }
    }

    fn record(
        &mut self,
        pass: &str,
        input: Module,
        seed: u64,
        mut fault: RewriterFault,
        mut output: Option<String>,
    ) {
        // Shrinking is slow, so a program that may repeat a finding gets only a share of the work.
        let ops = BTreeSet::from_iter(op_counts(&input).into_keys());
        let may_repeat = |known: &&mut RewriterFinding| {
            known.is_like(pass, &fault) && (fault.message().is_some() || known.ops.is_subset(&ops))
        };
        if let Some(known) = self.findings.iter_mut().find(may_repeat)
            && (fault.message().is_some() || self.shrink_steps > self.counts.programs)
        {
            known.duplicates += 1;
            return;
        }
        let steps =
            if matches!(fault, RewriterFault::Hang) { SHRINK_STEPS_OF_HANG } else { SHRINK_STEPS };
        let mut smallest = input.print();
        Shrinker::minimize(input, steps, |module| {
            // Read afresh, so that a counterexample has the names that the reproducer has.
            let text = module.print_bare();
            let Ok(module) = self.read(&text) else { return false };
            self.shrink_steps += 1;
            match self.judge(pass, &module, &text, self.rewriter.rewrite(pass, &text), seed) {
                Outcome::Faulty(found, made) if found.is_like(&fault) => {
                    (fault, output, smallest) = (found, made, text)
                }
                _ => return false,
            }
            true
        });
        let Ok(module) = self.read(&smallest) else { return };
        let after = output.as_deref().and_then(|text| self.read(text).ok());
        let ops = telling_ops(&module, after.as_ref());
        match self.findings.iter_mut().find(|known| known.is_like(pass, &fault) && known.ops == ops)
        {
            Some(known) => known.duplicates += 1,
            None => {
                let (pass, input) = (pass.to_owned(), smallest);
                self.findings.push(RewriterFinding {
                    pass,
                    fault,
                    input,
                    output,
                    duplicates: 0,
                    ops,
                });
            }
        }
    }
}

impl RewriterFinding {
    fn is_like(&self, pass: &str, fault: &RewriterFault) -> bool {
        name_of(&self.pass) == name_of(pass) && self.fault.is_like(fault)
    }
}

fn name_of(pass: &str) -> &str {
    pass.split('(').next().unwrap_or(pass)
}

impl RewriterFault {
    /// The message, if it tells this fault from others, as the name of a signal does not.
    fn message(&self) -> Option<&str> {
        match self {
            RewriterFault::Failure(message) => Some(message),
            RewriterFault::Crash(message) => line_with_cause(message),
            _ => None,
        }
    }

    /// A message's place, its numbers and the IR that it quotes vary with the program.
    fn is_like(&self, other: &RewriterFault) -> bool {
        let words = |fault: &RewriterFault| {
            let text = fault.message()?;
            let cause = text.split_once("error: ").map_or(text, |parts| parts.1);
            Some(
                cause
                    .split(['%', '<', '#', '@'])
                    .next()?
                    .replace(|next: char| next.is_ascii_digit(), ""),
            )
        };
        discriminant(self) == discriminant(other) && words(self) == words(other)
    }
}

fn op_counts(module: &Module) -> BTreeMap<Symbol, usize> {
    let mut counts = BTreeMap::new();
    module.walk(module.root()).for_each(|op| *counts.entry(module.name(op)).or_default() += 1);
    counts
}

/// The ops that tell faults apart: neither those that nearly all programs have, nor arithmetic that the pass left.
fn telling_ops(input: &Module, output: Option<&Module>) -> BTreeSet<Symbol> {
    let usual = [Trait::SymbolTable, Trait::FunctionLike, Trait::Terminator, Trait::ConstantLike];
    let (before, after) = (op_counts(input), output.map(op_counts).unwrap_or_default());
    let is_telling = |&op: &Op| {
        let is_arithmetic = input.has_trait(op, Trait::Elementwise) && input.is_pure(op);
        let is_left = after.get(&input.name(op)) >= before.get(&input.name(op));
        !(usual.iter().any(|&kind| input.has_trait(op, kind)) || is_arithmetic && is_left)
    };
    input.walk(input.root()).filter(is_telling).map(|op| input.name(op)).collect()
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
