//! Runs rules on a program and judges what they did.
//!
//! [`verify`] aims programs at one rule, and [`fuzz`] at all of them together. Both end in a
//! [`Finding`]: a small program, the firing to blame, and what went wrong.

mod blame;
mod fuzz;
mod verify;

use rewarp_dsl::Program;
use rewarp_dsl::code::{Const, Expr, ExprKind, FunctionId, Stmt};
use rewarp_dsl::program::{Pattern, PatternId};
use rewarp_ir::{Attr, Diagnostic, Mapping, Module, Registry};
use rewarp_layout::{Layouts, Target};
use rewarp_rewrite::{Cause, Firing, Machine, Observer, Settings, Val};

pub use self::blame::Finding;
pub use self::fuzz::Fuzzer;
pub use self::verify::{Tally, verify};
use crate::equiv::{self, Counterexample, Effort, Verdict};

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
    /// Any but a difference, which takes [`RuleSet::examine`] to find.
    pub fault: Option<Fault>,
}

/// Why nothing was shown, if nothing was.
pub type Doubt = Option<String>;

struct Recorder<'r>(usize, &'r mut Vec<RuleId>);

impl Observer for Recorder<'_> {
    fn fired(&mut self, _: &Module, firing: &Firing) {
        self.1.push(RuleId { stage: self.0, pattern: firing.pattern });
    }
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
        // Short programs on scalars without loops are cheap enough for many more inputs.
        let is_cheap = module.walk(module.root()).nth(MOST_CHEAP_OPS).is_none()
            && module.walk(module.root()).all(|op| {
                !module.spec(op).is_some_and(|spec| spec.has_trait("Loop"))
                    && module
                        .operands(op)
                        .iter()
                        .all(|&value| module.ty(value).bit_width().is_some())
            });
        Case {
            target: self.stated_target(&module).or(self.targets.first().copied()),
            module,
            options: self.stages.iter().map(|stage| stage.options.to_vec()).collect(),
            shuffle: None,
            seed: 0,
            effort: if is_cheap { Effort::Moderate } else { Effort::Quick },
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

    pub(crate) fn settings(&self, case: &Case, stage: usize) -> Settings {
        Settings {
            target: case.target,
            options: case.options[stage].clone(),
            shuffle: case.shuffle,
            ..Settings::new(self.layouts)
        }
    }

    /// Applies the rules, as far as `limit` firings, and checks the files' properties.
    pub fn run(&self, case: &Case, limit: Option<usize>) -> Run {
        let mut run = Run { output: case.module.clone(), fired: Vec::new(), fault: None };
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
                &mut Recorder(stage, &mut run.fired),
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
            && matches!(self.compare(case, module), Verdict::Undecided(_))
    }

    fn compare(&self, case: &Case, output: &Module) -> Verdict {
        let options = equiv::Options::default().seed(case.seed).effort(case.effort);
        equiv::compare(&case.module, output, self.layouts, &options)
    }

    /// Whether the output of a run computes what the case's program does, with a fault shrunk and blamed.
    pub fn examine(&self, case: &Case, run: &Run) -> Result<Doubt, Box<Finding>> {
        self.judge(case, run).or_else(|fault| {
            let finding = self.shrink(self.blame(case.clone(), fault));
            match self.is_magnified_rounding(&finding) {
                true => Ok(Some(
                    "other ops magnify a rounding error that the rules may make".to_owned(),
                )),
                false => Err(Box::new(finding)),
            }
        })
    }

    /// Whether the output of a run computes what the case's program does.
    fn judge(&self, case: &Case, run: &Run) -> Result<Doubt, Fault> {
        match &run.fault {
            Some(Fault::Failure(Cause::InvalidIr, ..)) if self.may_hide_a_misfit(case) => {
                return Ok(Some("its dynamic sizes never fit".to_owned()));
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
            return Ok(None);
        }
        match self.compare(case, &run.output) {
            Verdict::Same(_) => Ok(None),
            Verdict::Undecided(reason) => Ok(Some(reason)),
            Verdict::Different(counterexample) => Err(Fault::Different(counterexample)),
        }
    }
}
