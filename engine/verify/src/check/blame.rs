//! From a failing case to a small one, and to the firing that makes it fail.

use std::cell::Cell;
use std::fmt::Write;
use std::mem::discriminant;

use rewarp_dsl::code::Const;
use rewarp_ir::{Diagnostic, Module, Source};
use rewarp_rewrite::Cause;

use super::{Case, Fault, RuleId, RuleSet};
use crate::equiv::{Effort, Verdict};
use crate::shrink::{self, Shrinker};

/// How many smaller programs are tried, and how much work may go to those that turn out right.
const SHRINK_STEPS: usize = 1500;
const SHRINK_WORK: u64 = 1 << 28;

/// A fault of the rules, with the smallest program found that shows it.
#[derive(Clone)]
pub struct Finding {
    pub case: Case,
    pub fault: Fault,
    /// The one to blame, or all that loop; none if no firing is to blame.
    pub rules: Vec<RuleId>,
    /// The firings before the one to blame.
    earlier: Vec<RuleId>,
    /// The program before and after that firing.
    before: Module,
    after: Option<Module>,
}

impl Fault {
    fn is_like(&self, other: &Fault) -> bool {
        match (self, other) {
            (Fault::Failure(cause, rules, _), Fault::Failure(other, others, _)) => {
                cause == other && (*cause == Cause::Endless || rules == others)
            }
            (Fault::Property(stage, property), Fault::Property(other_stage, other)) => {
                (stage, property) == (other_stage, other)
            }
            _ => discriminant(self) == discriminant(other),
        }
    }
}

impl Finding {
    /// The fault of one firing on a program that needs no shrinking. `after` is what the firing made of it.
    pub fn of_firing(case: Case, rule: RuleId, fault: Fault, after: Option<Module>) -> Finding {
        let before = case.module.clone();
        Finding { case, fault, rules: vec![rule], earlier: Vec::new(), before, after }
    }

    pub fn ops(&self) -> usize {
        self.case.module.walk(self.case.module.root()).count() - 1
    }
}

impl RuleSet<'_> {
    fn fault(&self, case: &Case, limit: Option<usize>) -> Option<Fault> {
        self.judge(case, &self.run(case, limit)).err()
    }

    /// Finds, by bisection, a firing before which all is well and after which it is not.
    pub(super) fn blame(&self, case: Case, mut fault: Fault) -> Finding {
        let run = self.run(&case, None);
        let (mut good, mut bad) = (0, run.fired.len() + 1);
        let (rules, after) = match &fault {
            Fault::Failure(cause, rules, _) => {
                good = if *cause == Cause::Endless { 0 } else { run.fired.len() };
                (rules.clone(), None)
            }
            _ => {
                while bad - good > 1 {
                    let middle = (good + bad) / 2;
                    match self.fault(&case, Some(middle)).filter(|found| found.is_like(&fault)) {
                        Some(found) => (bad, fault) = (middle, found),
                        None => good = middle,
                    }
                }
                (
                    run.fired.get(good).copied().into_iter().collect(),
                    Some(self.run(&case, Some(bad)).output),
                )
            }
        };
        Finding {
            before: self.run(&case, Some(good)).output,
            earlier: run.fired[..good].to_vec(),
            case,
            fault,
            rules,
            after,
        }
    }

    /// Whether the case fails as `finding` does, with its rules involved.
    fn fails_alike(&self, case: &Case, finding: &Finding, work: &Cell<u64>) -> bool {
        if let Fault::Failure(Cause::Endless, ..) = finding.fault {
            // Rules that end do so far sooner, and waiting for the driver to give up is slow.
            let limit = 300 + 30 * case.module.walk(case.module.root()).count();
            return self.run(case, Some(limit)).fired.len() == limit;
        }
        let run = self.run(case, None);
        let may_fail =
            run.fault.is_some() || finding.rules.iter().all(|rule| run.fired.contains(rule));
        let spend = |judgement: &super::Judgement| work.set(work.get() + judgement.work);
        let judged = (may_fail && work.get() < SHRINK_WORK).then(|| self.judge(case, &run));
        judged.is_some_and(|own| own.inspect(spend).is_err_and(|own| own.is_like(&finding.fault)))
    }

    /// The finding for another case, if that fails alike.
    fn moved_to(&self, case: Case, finding: &Finding) -> Option<Finding> {
        let fault = self.fault(&case, None).filter(|fault| fault.is_like(&finding.fault))?;
        Some(self.blame(case, fault))
    }

    /// Shrinks the program, and drops the settings that do not matter.
    pub(super) fn shrink(&self, mut finding: Finding) -> Finding {
        type Reduction<'s> = &'s dyn Fn(&Finding) -> Option<Case>;
        let with = |finding: &Finding, module| Case {
            module,
            options: finding.case.options.clone(),
            ..finding.case
        };
        let skip_earlier: Reduction =
            &|finding| (!finding.earlier.is_empty()).then(|| with(finding, finding.before.clone()));
        let minimize: Reduction = &|finding| {
            let work = Cell::new(0);
            let fails =
                |module: &Module| self.fails_alike(&with(finding, module.clone()), finding, &work);
            Some(with(
                finding,
                Shrinker::minimize(finding.case.module.clone(), SHRINK_STEPS, fails),
            ))
        };
        let reductions: [Reduction; 9] = [
            skip_earlier,
            minimize,
            skip_earlier,
            // A small program can afford more inputs, with which it may shrink further.
            &|finding| {
                (finding.ops() < 40 && finding.case.effort == Effort::Quick)
                    .then(|| Case { effort: Effort::Moderate, ..finding.case.clone() })
                    .filter(|_| finding.ops() > 6 && finding.is_light())
            },
            minimize,
            &|finding| finding.case.shuffle.map(|_| Case { shuffle: None, ..finding.case.clone() }),
            &|finding| {
                Some(Case {
                    target: self.stated_target(&finding.case.module),
                    ..finding.case.clone()
                })
            },
            &|finding| {
                Some(Case {
                    options: self.stages.iter().map(|stage| stage.options.to_vec()).collect(),
                    ..finding.case.clone()
                })
            },
            // Read back, so that messages point into the text that is shown, and a saved test replays.
            &|finding| {
                Module::parse(&Source::new("program", finding.case.module.print()), self.registry)
                    .ok()
                    .map(|module| with(finding, module))
            },
        ];
        for reduce in reductions {
            finding =
                reduce(&finding).and_then(|case| self.moved_to(case, &finding)).unwrap_or(finding);
        }
        finding
    }

    /// Do the same firings stay within tolerance once an op that comes after them is taken away,
    /// or a loop around them? Then that op, such as a comparison or a remainder, makes the difference.
    pub(super) fn is_magnified_rounding(&self, Finding { case, fault, .. }: &Finding) -> bool {
        let fired = self.run(case, None).fired;
        let is_tolerated = |module| {
            let case = Case { module, options: case.options.clone(), ..*case };
            let run = self.run(&case, None);
            run.fired == fired
                && run.fault.is_none()
                && matches!(self.compare(&case, &run.output).verdict, Verdict::Same(evidence) if evidence.within_tolerance)
        };
        matches!(fault, Fault::Different(_)) && shrink::peelings(&case.module).any(is_tolerated)
    }

    fn names(&self, rules: &[RuleId]) -> String {
        rules
            .iter()
            .map(|&rule| format!("`{}`", self.pattern(rule).name))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// What went wrong, with a label on what is to blame.
    pub fn headline(&self, finding: &Finding) -> Diagnostic {
        let culprit = if finding.rules.is_empty() {
            "erasing or merging ops that are declared pure".to_owned()
        } else {
            self.names(&finding.rules)
        };
        let error = match finding.fault {
            Fault::Failure(_, _, ref diagnostic) => return diagnostic.clone(),
            Fault::Different(_) => {
                Diagnostic::error(format!("{culprit} changes what a program computes"))
            }
            Fault::Property(stage, property) => {
                let (program, function) =
                    (self.stages[stage].program, &self.stages[stage].program.functions[property]);
                let culprit = if finding.rules.is_empty() {
                    "a program on which no rule fires".to_owned()
                } else {
                    culprit
                };
                program.error_at(
                    function.span,
                    format!("{culprit} breaks the property `{}`", function.name),
                )
            }
        };
        finding.rules.iter().fold(error, |error, &rule| {
            let span = self.pattern(rule).span;
            error.label(self.stages[rule.stage].program.source(span), span.range(), "this rule")
        })
    }

    /// The program, what the firing made of it, and the inputs that tell them apart.
    pub fn evidence(&self, finding: &Finding) -> String {
        let mut text = format!("program:\n{}", indented(&finding.case.module.print(), "  "));
        if !finding.earlier.is_empty() {
            let count = finding.earlier.len();
            let shown =
                if count > 6 { format!("{count} firings") } else { self.names(&finding.earlier) };
            text +=
                &format!("still right after {shown}:\n{}", indented(&finding.before.print(), "  "));
        }
        if let Some(after) = &finding.after {
            let rules = if finding.rules.is_empty() {
                "the rules".to_owned()
            } else {
                self.names(&finding.rules)
            };
            text += &format!("after {rules}:\n{}", indented(&after.print(), "  "));
        }
        if let Fault::Different(difference) = &finding.fault {
            text += if difference.inputs.is_empty() { "" } else { "inputs:\n" };
            text.extend(
                difference.inputs.iter().map(|(name, value)| format!("  {name} = {value}\n")),
            );
            _ = writeln!(
                text,
                "{}:\n  before: {}\n  after:  {}",
                difference.what.replace("only B", "only the rewritten program"),
                difference.before,
                difference.after
            );
            text.extend(difference.notes.iter().map(|note| format!("note: {note}\n")));
        }
        let clauses = self.clauses(finding, 0..self.stages.len());
        text + &if clauses.is_empty() {
            String::new()
        } else {
            format!("with: {}\n", clauses.join(" "))
        }
    }

    /// The clauses of a test that give a case its settings.
    fn clauses(
        &self,
        Finding { case, .. }: &Finding,
        stages: std::ops::Range<usize>,
    ) -> Vec<String> {
        let mut clauses = Vec::new();
        for stage in stages {
            for (option, &value) in self.stages[stage]
                .program
                .options
                .iter()
                .zip(&case.options[stage])
                .filter(|(option, value)| option.default != **value)
            {
                let value = match value {
                    Const::Int(value) => value.to_string(),
                    Const::Bool(value) => value.to_string(),
                    Const::Float(value) => format!("\"{value}\""),
                    Const::String(text) => format!("{:?}", text.as_str()),
                    _ => continue,
                };
                clauses.push(format!("set {} = {value};", option.name));
            }
        }
        let name = |target: Option<&'static dyn rewarp_layout::Target>| {
            target.map(|target| target.hardware().name)
        };
        clauses.extend(
            name(case.target)
                .filter(|&target| Some(target) != name(self.stated_target(&case.module)))
                .map(|target| format!("target \"{target}\";")),
        );
        clauses.extend(case.shuffle.map(|seed| format!("shuffle {seed};")));
        clauses
    }

    /// A `Test` that fails until the rules are mended.
    pub fn as_test(&self, finding: &Finding) -> String {
        let (stage, names) = (
            finding.rules.first().map_or(0, |rule| rule.stage),
            self.names(&finding.rules).replace('`', ""),
        );
        let title =
            format!("counterexample to {}", if names.is_empty() { "these rules" } else { &names });
        let clauses: String = self
            .clauses(finding, stage..stage + 1)
            .iter()
            .map(|clause| format!("  {clause}\n"))
            .collect();
        let program = indented(&finding.case.module.print(), "    ");
        format!(
            "Test {title:?} {{\n{clauses}  before [{{\n{program}  }}]\n  equivalent seed = {};\n}}\n",
            finding.case.seed
        )
    }
}

impl Finding {
    /// Are its values small enough for many inputs to be quick?
    fn is_light(&self) -> bool {
        let module = &self.case.module;
        module
            .walk(module.root())
            .flat_map(|op| module.operands(op))
            .all(|&value| module.ty(value).element_count().is_some_and(|count| count <= 8))
    }
}

fn indented(text: &str, indent: &str) -> String {
    text.lines().filter(|line| !line.is_empty()).map(|line| format!("{indent}{line}\n")).collect()
}
