//! Watches a run, and gathers its [`Trace`].

use std::collections::{BTreeMap, HashMap, HashSet};

use rewarp_dsl::Program;
use rewarp_dsl::matcher::{StepKind, Test};
use rewarp_dsl::program::{Pattern, PatternId, Phase, PhaseKind};
use rewarp_ir::{Diagnostic, Module, Op};
use rewarp_rewrite::{Firing, Machine, Observer, Outcome};

use super::diff::Snapshot;
use super::reason::Attempt;
use super::trace::{Rule, Step, Trace, Unfired};
use crate::{Error, Rules};

/// How many candidates are shown for a rule, and for the one rule that was asked about.
const CLOSEST: usize = 1;
const CLOSEST_IN_FOCUS: usize = 3;

/// What the user asks about. The default is everything.
#[derive(Default)]
pub(crate) struct Focus {
    pub rule: Option<String>,
    /// A line of the input, from 1.
    pub line: Option<usize>,
}

/// Rewrites the module. `watch` sees it after each step that the trace holds.
pub(crate) fn trace(
    rules: &Rules,
    module: &mut Module,
    focus: &Focus,
    watch: &mut dyn FnMut(&Module, &Step),
) -> Result<Trace, Error> {
    let mut tracer = Tracer::new(rules, module, focus, watch);
    tracer.check_focus(module)?;
    let (remarks, failure) = match rules.run(module, &mut tracer) {
        Ok(reports) => (reports.into_iter().flat_map(|report| report.remarks).collect(), None),
        Err(failure) if failure.is_fault_of_rules() => (Vec::new(), Some(failure)),
        Err(trouble) => return Err(trouble),
    };
    let unfired = if failure.is_none() { tracer.unfired() } else { Vec::new() };
    Ok(Trace { steps: tracer.steps, firings: tracer.firings, unfired, remarks, failure })
}

/// Where an op came from in the input. It outlasts the rewrites that replace the op.
type Origin = Option<usize>;

struct Candidate {
    /// How many of the pattern's steps were left; 0 if its rewrite would have been kept.
    distance: usize,
    reason: Diagnostic,
}

/// What is known of one rule.
struct Record<'a> {
    rule: Rule,
    pattern: &'a Pattern,
    program: &'a Program,
    is_run: bool,
    firings: u64,
    fired_on: HashSet<Origin>,
    candidates: BTreeMap<Origin, Candidate>,
}

struct Tracer<'a> {
    focus: &'a Focus,
    watch: &'a mut dyn FnMut(&Module, &Step),
    /// The rules of all the files, one file after another.
    records: Vec<Record<'a>>,
    /// Where those of the running file start.
    first: usize,
    snapshot: Snapshot,
    steps: Vec<Step>,
    firings: u64,
    /// The firing that first changed or erased an op, and its rule.
    taken: HashMap<Origin, (u64, usize)>,
}

impl<'a> Tracer<'a> {
    fn new(
        rules: &'a Rules,
        module: &Module,
        focus: &'a Focus,
        watch: &'a mut dyn FnMut(&Module, &Step),
    ) -> Self {
        let mut records = Vec::new();
        for program in rules.stages.iter().map(|stage| &stage.program) {
            records.extend(program.patterns.iter().map(|pattern| Record {
                rule: Rule {
                    name: pattern.name.clone(),
                    source: program.source(pattern.extent).clone(),
                    extent: pattern.extent.range(),
                    line: program.source(pattern.extent).line(pattern.extent.start as usize),
                },
                pattern,
                program,
                is_run: false,
                firings: 0,
                fired_on: HashSet::new(),
                candidates: BTreeMap::new(),
            }));
        }
        Tracer {
            focus,
            watch,
            records,
            first: 0,
            snapshot: Snapshot::of(module),
            steps: Vec::new(),
            firings: 0,
            taken: HashMap::new(),
        }
    }

    fn check_focus(&self, module: &Module) -> Result<(), Diagnostic> {
        let names = self.records.iter().map(|record| &record.rule.name);
        if let Some(name) =
            self.focus.rule.as_ref().filter(|name| !names.clone().any(|known| known == *name))
        {
            let error =
                Diagnostic::error(format!("there is no rule `{name}`")).suggest(name, names);
            return Err(error.note("a pattern without a name goes by its FILE:LINE"));
        }
        match self.focus.line {
            Some(line) if !module.walk(module.root()).any(|op| self.is_at_focus(module, op)) => {
                Err(Diagnostic::error(format!("no op starts on line {line}")))
            }
            _ => Ok(()),
        }
    }

    fn line(&self, module: &Module, op: Op) -> Option<usize> {
        Some(module.source()?.line(origin(module, op)?))
    }

    fn is_at_focus(&self, module: &Module, op: Op) -> bool {
        self.focus.line.is_none() || self.line(module, op) == self.focus.line
    }

    fn is_wanted(&self, record: &Record<'_>) -> bool {
        match &self.focus.rule {
            Some(name) => *name == record.rule.name,
            None => record.firings == 0 || self.focus.line.is_some(),
        }
    }

    /// Tries the phase's rules on the IR as it is now.
    fn probe(&mut self, machine: &mut Machine<'_>, phase: &Phase) {
        let (PhaseKind::Greedy(rules) | PhaseKind::Once { rules, .. }) = &phase.kind else {
            return;
        };
        let module = &*machine.module;
        let ops: Vec<Op> =
            module.walk(module.root()).skip(1).filter(|&op| self.is_at_focus(module, op)).collect();
        for &id in rules.patterns() {
            self.records[self.first + id].is_run = true;
            if self.is_wanted(&self.records[self.first + id]) {
                ops.iter().for_each(|&op| self.probe_op(machine, id, op));
            }
        }
    }

    fn probe_op(&mut self, machine: &mut Machine<'_>, id: PatternId, root: Op) {
        let record = &mut self.records[self.first + id];
        let is_asked = self.focus.rule.is_some() && self.focus.line.is_some();
        if !is_asked && !machine.may_be_root(id, root) {
            return;
        }
        let probed = machine.probe(id, root);
        let attempt = Attempt {
            program: record.program,
            module: machine.module,
            pattern: record.pattern,
            root,
        };
        let distance = match &probed {
            Ok((Outcome::Fired, _)) => 0,
            Ok((_, miss)) => 1 + miss.steps_left,
            Err(_) => 1,
        };
        let key = origin(machine.module, root);
        if record.candidates.get(&key).is_none_or(|known| distance < known.distance) {
            let reason = match probed {
                Ok((Outcome::Fired, _)) => attempt.preempted(),
                Ok((outcome, miss)) => attempt.reason(&outcome, &miss),
                Err(error) => machine.module.label(error, root, "if it is tried on this op"),
            };
            record.candidates.insert(key, Candidate { distance, reason });
        }
    }

    fn unfired(&self) -> Vec<Unfired> {
        let shown = if self.focus.rule.is_some() { CLOSEST_IN_FOCUS } else { CLOSEST };
        let describe = |record: &Record<'_>| {
            let mut missed: Vec<_> = record
                .candidates
                .iter()
                .filter(|(origin, _)| !record.fired_on.contains(origin))
                .collect();
            missed.sort_by_key(|(_, candidate)| candidate.distance);
            let is_telling = !missed.is_empty()
                || (record.firings == 0 && self.focus.line.is_none())
                || !record.is_run && self.focus.rule.is_some();
            is_telling.then(|| Unfired {
                rule: record.rule.clone(),
                firings: record.firings,
                candidates: missed.len(),
                closest: missed
                    .iter()
                    .take(shown)
                    .map(|(origin, candidate)| self.completed(**origin, candidate))
                    .collect(),
                root: record.is_run.then(|| root_text(record.program, record.pattern)),
            })
        };
        self.records.iter().filter(|record| self.is_wanted(record)).filter_map(describe).collect()
    }

    /// Only the end of the run can tell why a match was not applied.
    fn completed(&self, origin: Origin, candidate: &Candidate) -> Diagnostic {
        let reason = candidate.reason.clone();
        match self.taken.get(&origin) {
            _ if candidate.distance > 0 => reason,
            Some(&(number, rule)) => reason.note(format!(
                "`{}` changed the op first, in step {number}; on one op, the higher `benefit` goes first, then the earlier rule",
                self.records[rule].rule.name
            )),
            None => reason.note("the op was unused and erased, or what the rule needs changed before or after the op's turn"),
        }
    }
}

impl Observer for Tracer<'_> {
    fn phase_started(&mut self, machine: &mut Machine<'_>, phase: &Phase) {
        self.first = self
            .records
            .iter()
            .position(|record| std::ptr::eq(record.program, machine.program))
            .unwrap_or(0);
        self.probe(machine, phase);
    }

    fn fired(&mut self, module: &Module, firing: &Firing) {
        self.firings += 1;
        let index = self.first + firing.pattern;
        let (removed, added) = self.snapshot.advance(module, firing.start);
        let ops = || [firing.root].into_iter().chain(removed.iter().map(|line| line.0));
        for op in ops() {
            self.taken.entry(origin(module, op)).or_insert((self.firings, index));
        }
        let is_shown = ops().any(|op| self.is_at_focus(module, op));
        let line = self.line(module, firing.root);
        let record = &mut self.records[index];
        record.firings += 1;
        record.fired_on.insert(origin(module, firing.root));
        if is_shown && self.focus.rule.as_ref().is_none_or(|name| *name == record.rule.name) {
            let [removed, added] =
                [removed, added].map(|side| side.into_iter().map(|line| line.1).collect());
            let step =
                Step { number: self.firings, rule: record.rule.clone(), line, removed, added };
            (self.watch)(module, &step);
            self.steps.push(step);
        }
    }

    fn phase_ended(&mut self, machine: &mut Machine<'_>, phase: &Phase) {
        match phase.kind {
            PhaseKind::Cse => self.snapshot = Snapshot::of(machine.module),
            _ => self.probe(machine, phase),
        }
    }
}

fn origin(module: &Module, op: Op) -> Origin {
    module.span(op).map(|span| span.start)
}

fn root_text(program: &Program, pattern: &Pattern) -> String {
    let is_name = |kind: &StepKind| matches!(kind, StepKind::Test { slot, test: Test::Is(_) } if *slot == pattern.root);
    let named = pattern.steps.iter().find(|step| is_name(&step.kind));
    named.map_or("op".to_owned(), |step| {
        program.text(step.span).split_whitespace().collect::<Vec<_>>().join(" ")
    })
}
