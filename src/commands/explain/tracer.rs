//! Watches a run, and gathers its [`Trace`].

use std::collections::HashSet;

use rewarp_dsl::program::{Phase, PhaseKind};
use rewarp_ir::{Diagnostic, Located, Module, Op};
use rewarp_rewrite::choice::Log;
use rewarp_rewrite::{Firing, Machine, Observer};

use super::choices::Choices;
use super::costs::CostTracker;
use super::diff::Snapshot;
use super::misses::Misses;
use super::trace::{Step, Trace};
use crate::{Error, Rules};

/// What the user asks about. The default is everything.
pub(super) struct Focus {
    pub rule: Option<String>,
    pub place: Option<Located>,
}

impl Focus {
    pub fn has_op(&self, module: &Module, op: Op) -> bool {
        self.place.as_ref().is_none_or(|place| place.has(module, op, None))
    }

    pub fn has_rule(&self, name: &str) -> bool {
        self.rule.as_ref().is_none_or(|own| own == name)
    }
}

/// Rewrites the module. Choices are recorded if there is a place in focus, or if the run is priced.
pub(super) fn trace<'a>(
    rules: &'a Rules,
    module: &mut Module,
    focus: &Focus,
    costs: Option<&mut CostTracker<'a>>,
) -> Result<Trace<'a>, Error> {
    let names = || {
        rules.stages.iter().flat_map(|stage| &stage.program.patterns).map(|pattern| &pattern.name)
    };
    if let Some(name) = focus.rule.as_ref().filter(|&name| names().all(|known| known != name)) {
        let error = Diagnostic::error(format!("there is no rule `{name}`")).suggest(name, names());
        return Err(error.note("a pattern without a name goes by its FILE:LINE").into());
    }
    let mut tracer = Tracer {
        rules,
        focus,
        stage: 0,
        misses: Misses::new(rules, focus),
        snapshot: Snapshot::of(module, focus),
        steps: Vec::new(),
        firings: 0,
        choices: Vec::new(),
        costs,
        unpriced: Vec::new(),
        change: 0.0,
    };
    let (remarks, failure) = match rules.run(module, &mut tracer) {
        Ok(reports) => (reports.into_iter().flat_map(|report| report.remarks).collect(), None),
        Err(failure) if failure.is_fault_of_rules() => (Vec::new(), Some(failure)),
        Err(trouble) => return Err(trouble),
    };
    let Tracer { steps, firings, mut choices, misses, .. } = tracer;
    let mut unfired = Vec::new();
    if failure.is_none() {
        unfired = misses.unfired(rules.max_rewrites == Some(firings));
        choices.iter_mut().try_for_each(|choices| weigh_result(rules, module, choices))?;
    }
    Ok(Trace { steps, firings, unfired, choices, remarks, failure })
}

/// Tries the rules that made choices again, since later rules may have changed what they saw.
fn weigh_result(
    rules: &Rules,
    module: &mut Module,
    choices: &mut Choices<'_>,
) -> Result<(), Error> {
    let Choices { program, during_run, on_result, .. } = choices;
    let decided = during_run.decisions.iter().map(|decision| decision.rule);
    let choosers =
        HashSet::<_>::from_iter(decided.chain(during_run.notes.iter().map(|note| note.rule)));
    let stage = &rules.stages[stage_of(rules, program)];
    let settings = rules.settings(stage, rules.target_of(module)?);
    let ops = Vec::from_iter(module.walk(module.root()).skip(1));
    let mut machine = Machine::new(program, module, &settings);
    for id in
        (0..program.patterns.len()).filter(|&id| choosers.contains(&program.patterns[id].span))
    {
        for &op in &ops {
            // A rule need not work on IR that it was never meant to see.
            if machine.may_be_root(id, op)
                && let Ok(log) = machine.weigh(id, op)
            {
                on_result.decisions.extend(log.decisions);
                on_result.notes.extend(log.notes);
            }
        }
    }
    Ok(())
}

fn stage_of(rules: &Rules, program: &rewarp_dsl::Program) -> usize {
    rules.stages.iter().position(|stage| std::ptr::eq(&stage.program, program)).unwrap_or(0)
}

struct Tracer<'a, 't> {
    rules: &'a Rules,
    focus: &'t Focus,
    /// The rule file that is running.
    stage: usize,
    misses: Misses<'t>,
    snapshot: Snapshot<'t>,
    steps: Vec<Step>,
    firings: u64,
    choices: Vec<Choices<'a>>,
    costs: Option<&'t mut CostTracker<'a>>,
    /// The ops that the last firing touched.
    unpriced: Vec<Op>,
    /// What the firings have changed the cost by.
    change: f64,
}

impl Observer for Tracer<'_, '_> {
    fn phase_started(&mut self, machine: &mut Machine<'_>, phase: &Phase) {
        self.stage = stage_of(self.rules, machine.program);
        let program = &self.rules.stages[self.stage].program;
        let is_new = self.choices.last().is_none_or(|last| !std::ptr::eq(last.program, program));
        if is_new && program.options.iter().any(|option| !option.forbiddable.is_empty()) {
            machine.log = (self.focus.place.is_some() || self.costs.is_some()).then(Log::default);
            self.choices.push(Choices {
                program,
                earlier_firings: self.firings,
                during_run: Log::default(),
                on_result: Log::default(),
            });
        }
        self.misses.probe(machine, self.stage, phase, false);
    }

    fn fired(&mut self, module: &Module, firing: &Firing) {
        self.firings += 1;
        let (removed, added) = self.snapshot.advance(module, firing.start);
        self.unpriced = removed.iter().chain(&added).map(|line| line.op).collect();
        let rule = self.misses.fired(module, self.stage, firing, &self.unpriced);
        let is_here = self.focus.has_op(module, firing.root)
            || removed.iter().chain(&added).any(|line| line.is_in_focus);
        if is_here && self.focus.has_rule(&rule.name) {
            self.steps.push(Step {
                number: self.firings,
                rule: rule.clone(),
                line: module
                    .source()
                    .zip(module.span(firing.root))
                    .map(|(source, span)| source.line(span.start)),
                removed,
                added,
                repriced: Vec::new(),
                change_so_far: 0.0,
            });
        }
    }

    fn after_firing(&mut self, module: &mut Module) {
        let Some(costs) = &mut self.costs else { return };
        let repriced = costs.reprice(module, &self.unpriced);
        self.change += repriced.iter().map(|op| op.after.amount - op.before.amount).sum::<f64>();
        if let Some(step) = self.steps.last_mut().filter(|step| step.number == self.firings) {
            (step.repriced, step.change_so_far) = (repriced, self.change);
        }
    }

    fn phase_ended(&mut self, machine: &mut Machine<'_>, phase: &Phase) {
        if let Some((log, choices)) = machine.log.as_mut().zip(self.choices.last_mut()) {
            choices.during_run.decisions.append(&mut log.decisions);
            choices.during_run.notes.append(&mut log.notes);
        }
        match phase.kind {
            PhaseKind::Cse => self.snapshot = Snapshot::of(machine.module, self.focus),
            _ => self.misses.probe(machine, self.stage, phase, true),
        }
    }
}
