//! Testing rules from Rust: generated programs, and the checks of `rewarp verify`.

use proptest::strategy::Strategy;
use rewarp_ir::Module;
use rewarp_verify::Generator;
use rewarp_verify::check::{Case, Finding, RuleSet, Stage};

use super::error::Status;
use super::{builtin, includes, targets};
use crate::{Error, Rules};

/// What [`Rules::verdict`] found.
#[derive(Debug)]
#[must_use = "rules that are refuted or undecided are no error"]
pub enum Verdict {
    /// The rules ended, kept their properties, and gave valid IR that computes the same.
    Passed,
    /// They did wrong. The error names the rule, and holds a small program that shows it.
    Refuted(Error),
    /// Neither could be shown, for this reason.
    Undecided(String),
}

impl Verdict {
    /// Did the rules pass? Undecided is no pass.
    pub fn is_passed(&self) -> bool {
        matches!(self, Verdict::Passed)
    }
}

impl Rules {
    /// A proptest strategy for the MLIR text of valid modules that these rules are likely to
    /// rewrite. A failing one shrinks as IR. The error is that of an invalid `example` in a hint.
    ///
    /// ```
    /// use proptest::test_runner::{TestCaseError, TestRunner};
    ///
    /// let rules = rewarp::Rules::from_text(
    ///     "negate.rw",
    ///     "Pattern => replace op<arith.negf>(op<arith.negf>(x: Value)) with x;",
    /// )?;
    /// let check = |text: String| rules.verify("generated", &text).map(drop).map_err(TestCaseError::from);
    /// TestRunner::deterministic().run(&rules.programs()?, check)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn programs(&self) -> Result<impl Strategy<Value = String>, Error> {
        self.generator()
    }

    /// Rewrites the MLIR text of one module, and checks that the rules end, give valid IR that
    /// computes the same, and keep their properties. Messages call it `name`.
    /// An error means that the check could not start, as when the text is not valid IR.
    pub fn verdict(&self, name: &str, text: &str) -> Result<Verdict, Error> {
        let set = self.rule_set()?;
        Ok(judge(&set, self.case(&set, self.parse_text(name, text)?)?))
    }

    /// Like [`verdict`](Self::verdict), but refuted rules are an error. `Ok(false)` is undecided, so
    /// `?` alone does not show that the rules passed.
    pub fn verify(&self, name: &str, text: &str) -> Result<bool, Error> {
        let set = self.rule_set()?;
        verify_case(&set, self.case(&set, self.parse_text(name, text)?)?)
    }

    /// A target for a coverage-guided fuzzer: it [verifies](Self::verify) the program that some bytes decide.
    pub fn fuzz_target(&self) -> Result<impl Fn(&[u8]) -> Result<(), Error> + Send + Sync, Error> {
        let generator = self.generator()?;
        Ok(move |bytes: &[u8]| {
            generator
                .decided_by(bytes)
                .map_or(Ok(()), |case| verify_case(generator.rules(), case).map(drop))
        })
    }

    pub(crate) fn rule_set(&self) -> Result<RuleSet<'_>, Error> {
        Ok(RuleSet {
            stages: self
                .stages
                .iter()
                .map(|stage| Stage { program: &stage.program, options: &stage.options })
                .collect(),
            registry: &self.registry,
            layouts: targets::layouts(),
            targets: match &self.target {
                Some(name) => vec![targets::named(name)?],
                None => targets::all().collect(),
            },
            fixed: &self.set,
            is_built_in: |source| {
                let built_in = source.name().strip_prefix("rules/").and_then(builtin::file);
                built_in.is_some_and(|built_in| built_in.text() == source.text())
            },
        })
    }

    pub(crate) fn generator(&self) -> Result<Generator<'_>, Error> {
        for program in self.stages.iter().map(|stage| &stage.program) {
            for name in program.hints.iter().flat_map(|hint| &hint.targets) {
                targets::named(&name.text).map_err(|error| {
                    error.label(program.source(name.span), name.span.range(), "")
                })?;
            }
        }
        let mut generator = Generator::new(self.rule_set()?)?;
        for (index, stage) in self.stages.iter().enumerate() {
            if let Some(tests) = includes::tests_of(&stage.file) {
                generator.add_tests(index, &Rules::from_file(tests?)?.stages[0].program);
            }
        }
        Ok(generator)
    }

    pub(crate) fn case(&self, set: &RuleSet, module: Module) -> Result<Case, Error> {
        let (target, case) = (self.target_of(&module)?, set.case(module));
        Ok(Case { target: target.or(case.target), ..case })
    }
}

pub(crate) fn verify_case(set: &RuleSet, case: Case) -> Result<bool, Error> {
    match judge(set, case) {
        Verdict::Refuted(error) => Err(error),
        verdict => Ok(verdict.is_passed()),
    }
}

fn judge(set: &RuleSet, case: Case) -> Verdict {
    let describe = |finding: Box<Finding>| Error {
        status: Status::Finding,
        diagnostics: vec![set.headline(&finding).note(set.evidence(&finding).trim_end())],
    };
    match set.examine(&case, &set.run(&case, None)) {
        Ok(judgement) => judgement.doubt.map_or(Verdict::Passed, Verdict::Undecided),
        Err(finding) => Verdict::Refuted(describe(finding)),
    }
}
