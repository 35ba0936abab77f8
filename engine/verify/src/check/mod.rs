//! Runs rules on a program and judges what they did.
//!
//! [`verify`] aims programs at one rule, and [`fuzz`] at all of them together. Both end in a
//! [`Finding`]: a small program, the firing to blame, and what went wrong.

mod blame;
mod boundary;
mod branches;
mod external;
mod fuzz;
mod tally;
mod verify;

use rewarp_dsl::Program;
use rewarp_dsl::code::{Const, Expr, ExprKind, FunctionId, Stmt};
use rewarp_dsl::program::{Pattern, PatternId, Phase};
use rewarp_ir::{Attr, Diagnostic, Mapping, Module, Op, Registry, Source};
use rewarp_layout::{Layouts, Target};
use rewarp_rewrite::{Cause, Firing, Machine, Observer, Settings, Val};

pub use self::blame::Finding;
pub use self::branches::{Branch, Outcomes};
pub use self::external::{
    PassCounts, Reply, Rewriter, RewriterCounts, RewriterFault, RewriterFinding, RewriterFuzzer,
    Step, Trial, line_with_cause,
};
pub use self::fuzz::Fuzzer;
pub use self::tally::{Gap, Tally};
pub use self::verify::verify;
use crate::equiv::{self, Comparison, Counterexample, Effort, Verdict};

const MOST_CHEAP_OPS: usize = 12;

/// Rule files that run one after another, and what they may run on.
pub struct RuleSet<'a> {
    pub stages: Vec<Stage<'a>>,
    /// The declarations of all the files.
    pub registry: &'a Registry,
    pub layouts: &'static Layouts,
    /// Those that programs may be for. The first serves programs that name none.
    pub targets: Vec<&'static dyn Target>,
    /// The options that hints and tests may not change.
    pub fixed: &'a [String],
    pub is_built_in: fn(&Source) -> bool,
}

pub struct Stage<'a> {
    pub program: &'a Program,
    pub options: &'a [Const],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RuleId {
    pub stage: usize,
    pub pattern: PatternId,
}

/// A program, and all else that decides what comes of it.
#[derive(Clone)]
pub struct Case {
    pub module: Module,
    pub target: Option<&'static dyn Target>,
    /// For each stage.
    pub options: Vec<Vec<Const>>,
    /// Seeds an order of the ops, and of rules of equal benefit.
    pub shuffle: Option<u64>,
    /// Seeds the inputs.
    pub seed: u64,
    pub effort: Effort,
}

/// What rules can do wrong.
#[derive(Clone, Debug)]
pub enum Fault {
    Different(Box<Counterexample>),
    /// A stage's `Property` does not hold.
    Property(usize, FunctionId),
    /// These rules failed, built invalid IR or did not terminate.
    Failure(Cause, Vec<RuleId>, Diagnostic),
}

/// What the rules made of a case.
pub struct Run {
    pub output: Module,
    pub fired: Vec<RuleId>,
    /// The op that each firing was on.
    roots: Vec<Op>,
    /// Empty unless coverage was asked for.
    pub outcomes: Outcomes,
    /// Any but a difference, which takes [`RuleSet::examine`] to find.
    pub fault: Option<Fault>,
}

/// What came of a comparison that found no fault.
#[derive(Clone, Debug, Default)]
pub struct Judgement {
    /// Why nothing was shown, if nothing was.
    pub doubt: Option<String>,
    /// The doubt is of something that the output does differently.
    pub is_suspicious: bool,
    /// The program's ops that ran on no input.
    idle_ops: Vec<Op>,
    work: u64,
    skipped_long_run: bool,
}

impl Judgement {
    fn undecided(why: &str) -> Self {
        Self { doubt: Some(why.to_owned()), ..Self::default() }
    }
}

struct Recorder<'r> {
    stage: usize,
    fired: &'r mut Vec<RuleId>,
    roots: &'r mut Vec<Op>,
    outcomes: Option<&'r mut Outcomes>,
}

impl Observer for Recorder<'_> {
    fn fired(&mut self, _: &Module, firing: &Firing) {
        self.fired.push(RuleId { stage: self.stage, pattern: firing.pattern });
        self.roots.push(firing.root);
    }

    fn phase_started(&mut self, machine: &mut Machine, _: &Phase) {
        machine.recording = self.outcomes.is_some().then(Box::default);
    }

    fn phase_ended(&mut self, machine: &mut Machine, _: &Phase) {
        if let Some((outcomes, recording)) = self.outcomes.as_mut().zip(machine.recording.take()) {
            outcomes.extend(recording.outcomes);
        }
    }
}

/// Short programs on scalars without loops are cheap enough for many more inputs.
fn effort_for(module: &Module) -> Effort {
    let is_cheap = module.walk(module.root()).nth(MOST_CHEAP_OPS).is_none()
        && module.walk(module.root()).all(|op| {
            !module.spec(op).is_some_and(|spec| spec.has_trait("Loop"))
                && module.operands(op).iter().all(|&value| module.ty(value).bit_width().is_some())
        });
    if is_cheap { Effort::Moderate } else { Effort::Quick }
}

fn only_remarks(rewrite: &[Stmt]) -> bool {
    let is_remark = |statement: &Stmt| match statement {
        Stmt::At(_, body) => only_remarks(body),
        Stmt::Expr(Expr { kind: ExprKind::Builtin(builtin, _), .. }) => {
            rewarp_rewrite::declarations()[*builtin].name() == "remark"
        }
        _ => false,
    };
    !rewrite.is_empty() && rewrite.iter().all(is_remark)
}

impl<'a> RuleSet<'a> {
    pub fn pattern(&self, rule: RuleId) -> &'a Pattern {
        &self.stages[rule.stage].program.patterns[rule.pattern]
    }

    /// The rules that some phase runs, but for those that only make a remark.
    pub fn running(&self) -> Vec<RuleId> {
        let mut rules = Vec::new();
        for (stage, Stage { program, .. }) in self.stages.iter().enumerate() {
            let mut patterns = Vec::new();
            program.phases.iter().for_each(|phase| phase.collect_patterns(&mut patterns));
            rules.extend(patterns.into_iter().map(|pattern| RuleId { stage, pattern }));
        }
        rules.retain(|&rule| !only_remarks(&self.pattern(rule).rewrite));
        rules.sort_unstable();
        rules.dedup();
        rules
    }

    pub(crate) fn target_named(&self, name: &str) -> Option<&'static dyn Target> {
        self.targets
            .iter()
            .copied()
            .find(|target| target.stands_for(name) || target.hardware().name == name)
    }

    /// The target that a module names.
    pub fn stated_target(&self, module: &Module) -> Option<&'static dyn Target> {
        module
            .attr(module.root(), "ttg.target")
            .and_then(Attr::as_str)
            .and_then(|name| self.target_named(name))
    }

    /// A case with the rules' own settings.
    pub fn case(&self, module: Module) -> Case {
        Case {
            target: self.stated_target(&module).or(self.targets.first().copied()),
            effort: effort_for(&module),
            module,
            options: self.stages.iter().map(|stage| stage.options.to_vec()).collect(),
            shuffle: None,
            seed: 0,
        }
    }

    /// Sets an option from a test or a hint, which the rule checker has found valid.
    pub(crate) fn set(&self, case: &mut Case, stage: usize, name: &str, value: &str) {
        let options = self.stages[stage].program.options.iter().zip(&mut case.options[stage]);
        for (option, setting) in
            options.filter(|(option, _)| option.name == name && !self.fixed.contains(&option.name))
        {
            *setting = option.parse(value).unwrap_or(*setting);
        }
    }

    pub fn settings(&self, case: &Case, stage: usize) -> Settings {
        Settings {
            target: case.target,
            options: case.options[stage].clone(),
            shuffle: case.shuffle,
            ..Settings::new(self.layouts)
        }
    }

    /// Applies the rules, as far as `limit` firings, and checks the files' properties.
    pub fn run(&self, case: &Case, limit: Option<usize>) -> Run {
        self.run_stages(case, limit, false)
    }

    /// Also notes what the conditions in the rules' code came to.
    pub fn run_with_coverage(&self, case: &Case) -> Run {
        self.run_stages(case, None, true)
    }

    fn run_stages(&self, case: &Case, limit: Option<usize>, has_coverage: bool) -> Run {
        let (fired, roots, outcomes, fault) = Default::default();
        let mut run = Run { output: case.module.clone(), fired, roots, outcomes, fault };
        for (stage, Stage { program, .. }) in self.stages.iter().enumerate() {
            let left = limit.map(|limit| (limit - run.fired.len()) as u64);
            let (settings, module) =
                (Settings { max_rewrites: left, ..self.settings(case, stage) }, &mut run.output);
            // A property sees both modules at once, so the first is kept as a copy beside the root.
            let before = (!program.properties.is_empty())
                .then(|| module.clone_op(module.root(), &mut Mapping::default()));
            module.commit();
            let ran = rewarp_rewrite::run(
                program,
                module,
                &settings,
                &mut Recorder {
                    stage,
                    fired: &mut run.fired,
                    roots: &mut run.roots,
                    outcomes: has_coverage.then_some(&mut run.outcomes),
                },
            );
            let rules = |patterns: &[PatternId]| {
                patterns.iter().map(|&pattern| RuleId { stage, pattern }).collect()
            };
            run.fault = ran.err().map(|failure| {
                Fault::Failure(failure.cause, rules(&failure.patterns), failure.diagnostic)
            });
            if let Some(before) = before {
                let arguments = [Val::Op(before), Val::Op(module.root())];
                let mut machine = Machine::new(program, module, &settings);
                run.fault = run.fault.or_else(|| {
                    program.properties.iter().find_map(|&property| {
                        match machine.evaluate(property, &arguments) {
                            Ok(holds) => (holds != Val::from(true))
                                .then_some(Fault::Property(stage, property)),
                            Err(error) => Some(Fault::Failure(Cause::Error, Vec::new(), error)),
                        }
                    })
                });
                module.erase_op(before);
                module.commit();
            }
            if run.fault.is_some() {
                break;
            }
        }
        run
    }

    /// Has the program dynamic sizes, and no input on which it is defined? A rule that works the
    /// sizes out then only shows what was wrong before.
    fn may_hide_a_misfit(&self, case: &Case) -> bool {
        let module = &case.module;
        let mut values = module.walk(module.root()).flat_map(|op| module.operands(op));
        let is_declared = module.walk(module.root()).all(|op| module.spec(op).is_some());
        values.any(|&value| module.ty(value).element_count().is_none())
            && is_declared
            && matches!(self.compare(case, module).verdict, Verdict::Undecided(_))
    }

    fn compare(&self, case: &Case, output: &Module) -> Comparison {
        let mut options = equiv::Options::default().seed(case.seed).effort(case.effort);
        options.trusts_unknown_ops = true;
        equiv::compare_in_detail(&case.module, output, self.layouts, &options)
    }

    /// Whether the output of a run computes what the case's program does, with a fault shrunk and blamed.
    pub fn examine(&self, case: &Case, run: &Run) -> Result<Judgement, Box<Finding>> {
        self.judge(case, run).or_else(|fault| {
            let finding = self.shrink(self.blame(case.clone(), fault));
            match self.is_magnified_rounding(&finding) {
                true => Ok(Judgement::undecided(
                    "other ops magnify a rounding error that the rules may make",
                )),
                false => Err(Box::new(finding)),
            }
        })
    }

    /// Whether the output of a run computes what the case's program does.
    fn judge(&self, case: &Case, run: &Run) -> Result<Judgement, Fault> {
        match &run.fault {
            Some(Fault::Failure(Cause::InvalidIr, ..)) if self.may_hide_a_misfit(case) => {
                return Ok(Judgement::undecided("its dynamic sizes never fit"));
            }
            Some(fault) => return Err(fault.clone()),
            None => {}
        }
        if let Err(invalid) = run.output.verify_structure() {
            return Err(Fault::Failure(
                Cause::InvalidIr,
                run.fired.last().copied().into_iter().collect(),
                invalid,
            ));
        }
        if run.output.version() == case.module.version() {
            return Ok(Judgement::default());
        }
        let Comparison { verdict, work, is_suspicious, skipped_long_run, unreached } =
            self.compare(case, &run.output);
        let doubt = match verdict {
            Verdict::Same(_) => None,
            Verdict::Undecided(reason) => Some(reason),
            Verdict::Different(counterexample) => return Err(Fault::Different(counterexample)),
        };
        let block_from = |first| std::iter::successors(Some(first), |&op| case.module.next_op(op));
        let idle_ops = unreached.into_iter().flat_map(block_from).collect();
        Ok(Judgement { doubt, is_suspicious, idle_ops, work, skipped_long_run })
    }
}
