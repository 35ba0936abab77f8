//! Proves a rule: runs it on unknown IR, and asks a solver whether any run can go wrong.

mod attributes;
mod build;
mod builtins;
mod examine;
mod example;
mod explore;
mod expr;
mod goals;
mod graph;
mod matcher;
mod operators;
mod path;
mod signatures;
mod stmt;
mod symbolic;

use std::time::{Duration, Instant};

use rewarp_dsl::code::Span;
use rewarp_ir::{Diagnostic, Module, Type};
use rewarp_rewrite::{Cause, Machine};
use rewarp_verify::check::{Fault, Finding, RuleId, RuleSet};
use rewarp_verify::equiv::{self, Effort};
use rustc_hash::FxHashMap;

use self::example::Style;
use self::goals::{Claim, Goal};
use self::path::Context;
use self::signatures::Signatures;
use crate::smt::{Answer, Model, Solver};
use crate::{FIRST_SLICE, Options, SLICE_GROWTH};

/// How many models that refute nothing are tried before a rule is left undecided.
const MAX_UNCONFIRMED: usize = 60;

/// What came of the attempt to prove a rule.
pub struct Proof {
    pub verdict: Verdict,
    /// The element types at which the rule fires and is right.
    pub proved_at: Vec<Type>,
}

pub enum Verdict {
    Proved,
    /// The engine and the interpreter have confirmed it.
    Refuted(Box<Finding>),
    Undecided(Diagnostic),
}

pub fn prove_rule(set: &RuleSet, rule: RuleId, options: &Options) -> Proof {
    let (stage, pattern) = (&set.stages[rule.stage], set.pattern(rule));
    let named = explore::named_types(stage.program, pattern);
    let mut types = options.types();
    for element in named.iter().map(|ty| ty.element()).filter(|_| options.types.is_none()) {
        types.extend((!types.contains(&element)).then_some(element));
    }
    let (mut module, started) = (Module::new(set.registry), Instant::now());
    let settings = set.settings(&set.case(module.clone()), rule.stage);
    let mut context = Context {
        program: stage.program,
        options: stage.options,
        machine: Machine::new(stage.program, &mut module, &settings),
        signatures: Signatures::new(set.registry),
        solver: Solver::new(&options.solvers),
        deadline: started + options.timeout / 2,
        is_reachable: FxHashMap::default(),
    };
    let (goals, is_complete) = explore::explore(&mut context, pattern, &types, &named);
    let deadline = started + options.timeout;
    let mut prover = Prover { set, rule, solver: context.solver, deadline, doubts: Vec::new() };
    if !is_complete {
        prover.doubts.push(Doubt {
            span: pattern.span,
            reason: "it can match in too many ways to try them all".into(),
            types: types.clone(),
        });
    }
    let (firings, mut goals): (Vec<_>, Vec<_>) =
        goals.into_iter().partition(|goal| goal.claim == Claim::Fires);
    goals.sort_by_cached_key(|goal| (goal.claim == Claim::Approximates, goal.difficulty()));
    let fires_at = prover.refute(goals).and_then(|()| prover.types_that_fire(&firings, &types));
    match fires_at {
        Ok(fires_at) => prover.conclude(fires_at),
        Err(finding) => Proof { verdict: Verdict::Refuted(finding), proved_at: Vec::new() },
    }
}

/// Why a rule is not proved at some types.
struct Doubt {
    span: Span,
    reason: String,
    types: Vec<Type>,
}

struct Prover<'a> {
    set: &'a RuleSet<'a>,
    rule: RuleId,
    solver: Solver,
    deadline: Instant,
    doubts: Vec<Doubt>,
}

impl Goal {
    /// Narrow types come first, but a counterexample at `i1` explains little.
    fn difficulty(&self) -> u32 {
        let widths = self.scene.types.iter().filter_map(|ty| ty.bit_width());
        widths.max().map_or(0, |widest| if widest == 1 { 20 } else { widest })
    }
}

impl Prover<'_> {
    fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    fn doubt(&mut self, goal: &Goal, reason: &str) {
        let (span, reason) = match &goal.claim {
            Claim::Escapes(span, limitation) => (*span, limitation.clone()),
            _ => (self.set.pattern(self.rule).span, reason.to_owned()),
        };
        self.doubts.push(Doubt { span, reason, types: goal.scene.types.clone() });
    }

    /// Solves the goals, with more time for each in every round, so that a hard one hides no easy counterexample.
    fn refute(&mut self, mut goals: Vec<Goal>) -> Result<(), Box<Finding>> {
        let (mut slice, mut unconfirmed) = (FIRST_SLICE, 0);
        while !goals.is_empty() && !self.time_left().is_zero() && unconfirmed < MAX_UNCONFIRMED {
            for goal in std::mem::take(&mut goals) {
                let answer = match unconfirmed < MAX_UNCONFIRMED && !self.time_left().is_zero() {
                    true => self.solver.solve(
                        goal.condition,
                        goal.premise,
                        &goal.scene.constants,
                        slice,
                        self.deadline,
                    ),
                    false => Answer::Unknown,
                };
                match answer {
                    Answer::Unsatisfiable => {}
                    Answer::Unknown => goals.push(goal),
                    Answer::Satisfiable(model) => {
                        self.confirm(&goal, &model)?;
                        unconfirmed += usize::from(goal.scene.obstacle.is_none());
                        let reason = match goal.claim {
                            Claim::Approximates => {
                                "it changes a result in a way that fast-math flags may allow, and that leeway is not modelled"
                            }
                            _ => {
                                "the solver found a case that goes wrong, but running it shows no fault"
                            }
                        };
                        self.doubt(&goal, goal.scene.obstacle.as_deref().unwrap_or(reason));
                    }
                }
            }
            // A solver that gives up at once would be asked for ever.
            if slice > self.time_left() {
                break;
            }
            slice *= SLICE_GROWTH;
        }
        let reason = self.solver.excuse();
        goals.iter().for_each(|goal| self.doubt(goal, &reason));
        Ok(())
    }

    /// Runs the rule, and then the interpreter, on the program that a model describes.
    fn confirm(&self, goal: &Goal, model: &Model) -> Result<(), Box<Finding>> {
        let (set, rule) = (self.set, self.rule);
        let open = if let Claim::Escapes(..) = goal.claim { Style::Shared } else { Style::Open };
        for style in [open, Style::Closed] {
            let Some((module, root)) = goal.scene.example(model, style, set.registry) else {
                continue;
            };
            let mut case = set.case(module);
            (case.effort, case.target) = (Effort::Quick, None);
            let (mut after, settings) = (case.module.clone(), set.settings(&case, rule.stage));
            let (fault, after) = match rewarp_rewrite::fire(
                set.stages[rule.stage].program,
                &mut after,
                &settings,
                (rule.pattern, root),
            ) {
                Ok(false) => return Ok(()),
                Err(failure) => {
                    (Fault::Failure(failure.cause, vec![rule], failure.diagnostic), None)
                }
                Ok(true) => match equiv::compare(
                    &case.module,
                    &after,
                    set.layouts,
                    &equiv::Options::default().effort(case.effort),
                ) {
                    equiv::Verdict::Different(difference) => {
                        (Fault::Different(difference), Some(after))
                    }
                    _ => continue,
                },
            };
            return Err(Box::new(Finding::of_firing(case, rule, fault, after)));
        }
        Ok(())
    }

    /// The types at which the rule may fire. One program for each also tests that the rules end and keep their properties.
    fn types_that_fire(
        &mut self,
        firings: &[Goal],
        types: &[Type],
    ) -> Result<Vec<Type>, Box<Finding>> {
        let mut firing = Vec::new();
        for &ty in types {
            for goal in firings.iter().filter(|goal| goal.scene.types.contains(&ty)) {
                let deadline = Instant::now() + FIRST_SLICE;
                match self.solver.solve_whole(goal.condition, FIRST_SLICE, deadline) {
                    Answer::Unsatisfiable => continue,
                    Answer::Satisfiable(model) => self.test(goal, &model)?,
                    Answer::Unknown => {}
                }
                firing.push(ty);
                break;
            }
        }
        Ok(firing)
    }

    fn test(&self, goal: &Goal, model: &Model) -> Result<(), Box<Finding>> {
        let Some((module, _)) = goal.scene.example(model, Style::Open, self.set.registry) else {
            return Ok(());
        };
        let case = self.set.case(module);
        let run = self.set.run(&case, None);
        if !matches!(run.fault, Some(Fault::Property(..) | Fault::Failure(Cause::Endless, ..))) {
            return Ok(());
        }
        match self.set.examine(&case, &run) {
            Err(finding) if finding.rules.contains(&self.rule) => Err(finding),
            _ => Ok(()),
        }
    }

    fn conclude(mut self, mut proved_at: Vec<Type>) -> Proof {
        let (program, pattern) =
            (self.set.stages[self.rule.stage].program, self.set.pattern(self.rule));
        let warning = |message: &str, span: Span, label: &str| {
            Diagnostic::warning(format!("`{}` {message}", pattern.name)).label(
                program.source(span),
                span.range(),
                label,
            )
        };
        // Beside other types, an `i1` is a condition, which is no reason to doubt the rule on `i1`.
        let is_doubted = |ty: &Type| {
            self.doubts.iter().any(|doubt| {
                doubt.types.is_empty()
                    || doubt.types.contains(ty)
                        && (!ty.is_bool()
                            || doubt.types.iter().all(|other| other == ty)
                            || doubt.types.len() > 8)
            })
        };
        let has_fired = !proved_at.is_empty();
        proved_at.retain(|ty| !is_doubted(ty));
        // A clause says more than a whole rule does.
        self.doubts.sort_by_key(|doubt| doubt.span == pattern.span);
        let verdict = match self.doubts.first() {
            Some(doubt) => Verdict::Undecided(warning("is undecided", doubt.span, &doubt.reason)),
            None if has_fired => Verdict::Proved,
            None => Verdict::Undecided(warning(
                "never fires",
                pattern.span,
                "no IR of these types gets past its guards",
            )),
        };
        Proof { verdict, proved_at }
    }
}
