//! Checked rule files with their options, ready to apply.

use std::ops::Range;
use std::sync::OnceLock;

use rewarp_dsl::code::Const;
use rewarp_dsl::{Environment, Includes, Program, RuleFile};
use rewarp_ir::{Diagnostic, MEANS, Module, Registry, Source, VERIFY};
use rewarp_layout::Target;
use rewarp_rewrite::{Observer, Report, Settings};

use super::clauses::{self, Clauses};
use super::cost::PRICING;
use super::error::Status;
use super::{builtin, includes, precompiled, targets};
use crate::Error;

/// Rule files that run one after another. They may be shared between threads.
pub struct Rules {
    pub(crate) stages: Vec<Stage>,
    /// The built-in declarations and those of all the files.
    pub(crate) registry: Registry,
    /// The options that have been set.
    pub(crate) set: Vec<String>,
    pub(crate) target: Option<String>,
    pub(crate) max_rewrites: Option<u64>,
    pub(crate) timed: bool,
    pub(crate) warnings: Vec<crate::Diagnostic>,
    /// Loaded for the first price, unless it is the last of the files.
    pub(crate) pricing: OnceLock<Stage>,
}

/// One rule file, with the values of its options.
pub(crate) struct Stage {
    pub file: RuleFile,
    pub program: Program,
    pub options: Vec<Const>,
}

/// What [`Rules::apply`] gives.
#[derive(Clone, Debug)]
pub struct Rewritten {
    text: String,
    firings: u64,
    remarks: Vec<String>,
    diagnostics: Vec<crate::Diagnostic>,
}

/// Checks a rule file. `thorough` also checks the built-in code that it does not use.
pub(crate) fn compile(
    file: RuleFile,
    registry: &Registry,
    includes: &dyn Includes,
    thorough: bool,
) -> (Program, Vec<Diagnostic>) {
    rewarp_dsl::compile(file, &Environment { thorough, ..environment(registry, includes) })
}

/// Checks a rule file with the declarations and the clauses of earlier ones.
pub(crate) fn compile_after(
    file: &RuleFile,
    registry: &Registry,
    extensions: &[RuleFile],
) -> (Program, Vec<Diagnostic>) {
    if extensions.is_empty()
        && let Some(program) = precompiled::program(file, registry)
    {
        return (program, Vec::new());
    }
    let environment = Environment { extensions, ..environment(registry, &includes::SearchPath) };
    rewarp_dsl::compile(file.clone(), &environment)
}

fn environment<'a>(registry: &Registry, includes: &'a dyn Includes) -> Environment<'a> {
    let (builtins, registry) = (rewarp_rewrite::declarations(), registry.clone());
    Environment { builtins, registry, includes, extensions: &[], thorough: false }
}

/// No rules, and the built-in declarations.
impl Default for Rules {
    fn default() -> Rules {
        Rules {
            stages: Vec::new(),
            registry: builtin::registry(),
            set: Vec::new(),
            target: None,
            max_rewrites: None,
            timed: false,
            warnings: Vec::new(),
            pricing: OnceLock::new(),
        }
    }
}

impl Rules {
    /// Loads files, or built-in packs such as `triton/layouts`.
    pub fn load<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Result<Rules, Error> {
        let mut rules = Rules::default();
        for name in names {
            rules.add(includes::find(name.as_ref())?)?;
        }
        Ok(rules)
    }

    /// Checks the text of a rule file. Messages call it `name`, and includes are looked for beside that path.
    pub fn from_text(name: &str, text: &str) -> Result<Rules, Error> {
        Rules::from_file(includes::from_source(Source::new(name, text)))
    }

    pub(crate) fn from_file(file: RuleFile) -> Result<Rules, Error> {
        let mut rules = Rules::default();
        rules.add(file)?;
        Ok(rules)
    }

    /// The warnings about the rule files.
    pub fn warnings(&self) -> &[crate::Diagnostic] {
        &self.warnings
    }

    /// Checks a file that comes after these, with their declarations and clauses, and gives its warnings.
    fn check(&self, file: &RuleFile) -> Result<(Program, Vec<Diagnostic>), Error> {
        let (program, diagnostics) = compile_after(file, &self.registry, &self.extensions());
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Error { status: Status::Error, diagnostics });
        }
        Ok((program, diagnostics))
    }

    /// The files that have clauses for interfaces.
    fn extensions(&self) -> Vec<RuleFile> {
        let extending =
            self.stages.iter().filter(|own| !own.program.extended_interfaces.is_empty());
        extending.map(|stage| stage.file.clone()).collect()
    }

    /// Has the verifier and the interpreter follow the files' `verify` and `means` clauses.
    fn register_clauses(&mut self) {
        let mut extended = self.stages.iter().flat_map(|stage| &stage.program.extended_interfaces);
        if extended.any(|name| [VERIFY, MEANS].contains(&name.as_str()))
            || !self.registry.hidden_ops().is_empty() && builtin::file(clauses::LIBRARY).is_some()
        {
            let clauses = Clauses::with_users(self.registry.clone(), self.extensions());
            self.registry = self.registry.with_clauses(clauses, true);
        }
    }

    /// The rules that give prices. Their options are set as their namesakes in the other files are.
    pub(crate) fn pricing(&self) -> Result<&Stage, Error> {
        let is_pricing =
            |stage: &&Stage| stage.program.sources[0].name() == format!("rules/{PRICING}.rw");
        if let Some(stage) = self.stages.last().filter(is_pricing).or(self.pricing.get()) {
            return Ok(stage);
        }
        let file = includes::find(PRICING)?;
        let program = self.check(&file)?.0;
        let setting = |name: &String| {
            let mut all = (self.stages.iter())
                .flat_map(|stage| stage.program.options.iter().zip(&stage.options));
            all.find(|(option, _)| option.name == *name && self.set.contains(name))
        };
        let options = program
            .options
            .iter()
            .map(|option| setting(&option.name).map_or(option.default, |(_, &value)| value));
        let options = options.collect();
        Ok(self.pricing.get_or_init(|| Stage { file, program, options }))
    }

    pub(crate) fn add(&mut self, file: RuleFile) -> Result<(), Error> {
        let (program, warnings) = self.check(&file)?;
        self.warnings.extend(warnings.into_iter().map(crate::Diagnostic));
        self.registry = program.registry.clone();
        self.stages.push(Stage { file, program, options: Vec::new() });
        self.register_clauses();
        self.reset();
        Ok(())
    }

    /// Sets an option, in every file that has it, from text such as `64` or `true`.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Error> {
        self.set.push(name.to_owned());
        self.pricing.take();
        let mut known = Vec::new();
        for stage in &mut self.stages {
            for (option, setting) in stage.program.options.iter().zip(&mut stage.options) {
                known.push(option.name.as_str());
                if option.name == name {
                    *setting = option.parse(value).map_err(Error::new)?;
                }
            }
        }
        match known.contains(&name) {
            true => Ok(()),
            false => Err(Diagnostic::error(format!("the rules have no option `{name}`"))
                .suggest(name, known)
                .into()),
        }
    }

    /// Returns the options and the target to their defaults.
    pub(crate) fn reset(&mut self) {
        self.target = None;
        self.set.clear();
        for stage in &mut self.stages {
            stage.options = stage.program.options.iter().map(|option| option.default).collect();
        }
    }

    /// Prices for a target such as `cuda:90`, whichever the IR names.
    pub fn set_target(&mut self, name: &str) -> Result<(), Error> {
        targets::named(name)?;
        self.target = Some(name.to_owned());
        Ok(())
    }

    /// Stops after this many firings in each module, which is no error. With `None`, the default,
    /// rules run to their end, and are an error if they seem to have none.
    pub fn set_max_rewrites(&mut self, limit: Option<u64>) {
        self.max_rewrites = limit;
    }

    /// Rewrites the MLIR text of one module. Messages call it `name`.
    pub fn apply(&self, name: &str, text: &str) -> Result<Rewritten, Error> {
        let mut module = self.parse_text(name, text)?;
        let reports = self.run(&mut module, &mut ())?;
        let remarks = || reports.iter().flat_map(|report| &report.remarks);
        Ok(Rewritten {
            text: module.print(),
            firings: reports.iter().map(|report| report.firings).sum(),
            remarks: remarks().map(Diagnostic::to_string).collect(),
            diagnostics: remarks().cloned().map(crate::Diagnostic).collect(),
        })
    }

    pub(crate) fn parse_text(&self, name: &str, text: &str) -> Result<Module, Diagnostic> {
        let source = Source::new(name, text);
        self.parse(&source, 0..source.text().len())
    }

    /// Reads and verifies a module, with the declarations of these files in force.
    pub(crate) fn parse(&self, source: &Source, range: Range<usize>) -> Result<Module, Diagnostic> {
        let is_rule_file =
            range.start == 0 && [".rw", ".pdll"].iter().any(|end| source.name().ends_with(end));
        let mut module =
            Module::parse_range(source, range, &self.registry).map_err(
                |error| match is_rule_file {
                    true => error.note("this is read as IR; give a rule file with `--rules`"),
                    false => error,
                },
            )?;
        module.verify()?;
        Ok(module)
    }

    pub(crate) fn target_of(
        &self,
        module: &Module,
    ) -> Result<Option<&'static dyn Target>, Diagnostic> {
        targets::select(module, self.target.as_deref())
    }

    pub(crate) fn settings(&self, stage: &Stage, target: Option<&'static dyn Target>) -> Settings {
        Settings {
            target,
            stand_in: targets::stand_in,
            options: stage.options.clone(),
            max_rewrites: self.max_rewrites,
            timed: self.timed,
            ..Settings::new(targets::layouts())
        }
    }

    /// Runs each file in turn, and gives a report for each.
    pub(crate) fn run(
        &self,
        module: &mut Module,
        observer: &mut dyn Observer,
    ) -> Result<Vec<Report>, Error> {
        let target = self.target_of(module)?;
        let (mut reports, mut left) = (Vec::new(), self.max_rewrites);
        for stage in &self.stages {
            let settings = Settings { max_rewrites: left, ..self.settings(stage, target) };
            let report = rewarp_rewrite::run(&stage.program, module, &settings, observer)?;
            left = left.map(|left| left - report.firings);
            reports.push(report);
        }
        Ok(reports)
    }
}

impl Rewritten {
    /// The module, in the form in which it was read.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// How many times a rule fired.
    pub fn firings(&self) -> u64 {
        self.firings
    }

    /// What the rules said of the ops that they left alone.
    pub fn remarks(&self) -> &[String] {
        &self.remarks
    }

    /// The same remarks, with their places.
    pub fn diagnostics(&self) -> &[crate::Diagnostic] {
        &self.diagnostics
    }
}
