//! Where each rule came closest to firing. Rules are probed at the start and at the end of each phase.

use std::collections::{BTreeMap, HashMap, HashSet};

use rewarp_dsl::Program;
use rewarp_dsl::code::Classes;
use rewarp_dsl::matcher::{Step, StepKind, Test};
use rewarp_dsl::program::{Pattern, PatternId, Phase, PhaseKind};
use rewarp_ir::{Diagnostic, Module, Op};
use rewarp_rewrite::{Firing, Machine, Outcome};

use super::reason::Attempt;
use super::trace::{Rule, Unfired};
use super::tracer::Focus;
use crate::Rules;

/// How many candidates are shown for a rule, and for the one rule that was asked about.
const CLOSEST: usize = 1;
const CLOSEST_IN_FOCUS: usize = 3;

/// Where an op came from in the input. It outlasts the rewrites that replace the op.
type Origin = Option<usize>;

struct Candidate {
    /// How many of the pattern's steps were left; 0 if its rewrite would have been kept.
    distance: usize,
    reason: Diagnostic,
    op: Op,
    /// When it was probed: the phase's number, the firings so far, and whether the phase had ended.
    phase: usize,
    firings: u64,
    is_late: bool,
}

/// What is known of one rule.
struct Record<'a> {
    rule: Rule,
    pattern: &'a Pattern,
    program: &'a Program,
    is_in_a_pass: bool,
    is_reached: bool,
    /// A step of its phase that made an op which has its root's name.
    made_in: Option<u64>,
    firings: u64,
    fired_on: HashSet<Origin>,
    candidates: BTreeMap<Origin, Candidate>,
}

/// A firing that changed or erased an op.
struct Touch {
    step: u64,
    phase: usize,
    record: usize,
    was_root: bool,
}

pub(super) struct Misses<'a> {
    focus: &'a Focus,
    /// The rules of all the files, one file after another.
    records: Vec<Record<'a>>,
    /// Where each file's start.
    starts: Vec<usize>,
    /// The number of the running phase, and its rules.
    phase: usize,
    running: Vec<usize>,
    firings: u64,
    touches: HashMap<Op, Vec<Touch>>,
}

impl<'a> Misses<'a> {
    pub fn new(rules: &'a Rules, focus: &'a Focus) -> Self {
        let (mut records, mut starts) = (Vec::new(), Vec::new());
        for program in rules.stages.iter().map(|stage| &stage.program) {
            let mut run = Vec::new();
            program.phases.iter().for_each(|phase| phase.collect_patterns(&mut run));
            let run = HashSet::<_>::from_iter(run);
            starts.push(records.len());
            records.extend(program.patterns.iter().enumerate().map(|(id, pattern)| Record {
                rule: Rule {
                    name: pattern.name.clone(),
                    source: program.source(pattern.extent).clone(),
                    extent: pattern.extent.range(),
                    line: program.source(pattern.extent).line(pattern.extent.start as usize),
                },
                pattern,
                program,
                is_in_a_pass: run.contains(&id),
                is_reached: false,
                made_in: None,
                firings: 0,
                fired_on: HashSet::default(),
                candidates: BTreeMap::new(),
            }));
        }
        Misses {
            focus,
            records,
            starts,
            phase: 0,
            running: Vec::new(),
            firings: 0,
            touches: HashMap::default(),
        }
    }

    fn is_wanted(&self, record: &Record<'_>) -> bool {
        match &self.focus.rule {
            Some(name) => *name == record.rule.name,
            None => record.firings == 0 || self.focus.place.is_some(),
        }
    }

    /// Tries the phase's rules on the IR as it is now.
    pub fn probe(&mut self, machine: &mut Machine<'_>, stage: usize, phase: &Phase, is_late: bool) {
        let (PhaseKind::Greedy(rules) | PhaseKind::Once { rules, .. }) = &phase.kind else {
            return;
        };
        self.phase += usize::from(!is_late);
        self.running = rules.patterns().iter().map(|id| self.starts[stage] + id).collect();
        let module = &*machine.module;
        let ops = Vec::from_iter(
            module.walk(module.root()).skip(1).filter(|&op| self.focus.has_op(module, op)),
        );
        for &id in rules.patterns() {
            let index = self.starts[stage] + id;
            self.records[index].is_reached = true;
            if self.is_wanted(&self.records[index]) {
                ops.iter().for_each(|&op| self.probe_op(machine, index, id, op, is_late));
            }
        }
    }

    fn probe_op(
        &mut self,
        machine: &mut Machine<'_>,
        index: usize,
        id: PatternId,
        root: Op,
        is_late: bool,
    ) {
        let record = &mut self.records[index];
        let is_asked = self.focus.rule.is_some() && self.focus.place.is_some();
        if !is_asked && !machine.may_be_root(id, root) {
            return;
        }
        let probed = machine.probe(id, root);
        let module = &*machine.module;
        let distance = match &probed {
            Ok((Outcome::Fired, _)) => 0,
            Ok((_, miss)) => 1 + miss.steps_left,
            Err(_) => 1,
        };
        let key = origin(module, root);
        if record.candidates.get(&key).is_some_and(|known| known.distance <= distance) {
            return;
        }
        let attempt = Attempt { program: record.program, module, pattern: record.pattern, root };
        let mut reason = match probed {
            Ok((Outcome::Fired, _)) => attempt.preempted(),
            Ok((outcome, miss)) => attempt.reason(&outcome, &miss),
            Err(error) => module.label(error, root, "if it is tried on this op"),
        };
        if let Some(touch) = self.touches.get(&root).and_then(|touches| touches.last()) {
            reason = reason.note(format!(
                "since step {}, the op was `{}`",
                touch.step,
                module.op_summary(root).trim()
            ));
        }
        let (phase, firings) = (self.phase, self.firings);
        record
            .candidates
            .insert(key, Candidate { distance, reason, op: root, phase, firings, is_late });
    }

    /// Notes a firing that touched these ops, and gives its rule.
    pub fn fired(
        &mut self,
        module: &Module,
        stage: usize,
        firing: &Firing,
        touched: &[Op],
    ) -> &Rule {
        self.firings += 1;
        let (step, phase, record) = (self.firings, self.phase, self.starts[stage] + firing.pattern);
        for &op in touched {
            self.touches.entry(op).or_default().push(Touch {
                step,
                phase,
                record,
                was_root: op == firing.matched,
            });
        }
        for &index in &self.running {
            let other = &mut self.records[index];
            if other.firings == 0 && other.made_in.is_none() && other.candidates.is_empty() {
                let fits = |&op: &Op| {
                    module.is_live(op)
                        && root_step(other.pattern)
                            .is_none_or(|(_, classes)| rewarp_rewrite::op_is(module, op, classes))
                };
                other.made_in = touched.iter().any(fits).then_some(step);
            }
        }
        let record = &mut self.records[record];
        record.firings += 1;
        record.fired_on.extend([firing.root, firing.matched].map(|op| origin(module, op)));
        &record.rule
    }

    /// `is_stopped` says that `--max-rewrites` ended the run.
    pub fn unfired(&self, is_stopped: bool) -> Vec<Unfired> {
        let shown = if self.focus.rule.is_some() { CLOSEST_IN_FOCUS } else { CLOSEST };
        let describe = |record: &Record<'_>| {
            let missed =
                record.candidates.iter().filter(|(origin, _)| !record.fired_on.contains(origin));
            let mut missed = Vec::from_iter(missed.map(|(_, candidate)| candidate));
            missed.sort_by_key(|candidate| candidate.distance);
            let is_telling = !missed.is_empty()
                || (record.firings == 0 && self.focus.place.is_none())
                || (!record.is_reached && self.focus.rule.is_some());
            is_telling.then(|| Unfired {
                rule: record.rule.clone(),
                firings: record.firings,
                candidates: missed.len(),
                closest: missed
                    .iter()
                    .take(shown)
                    .map(|candidate| self.completed(candidate, is_stopped))
                    .collect(),
                absence: absence(record),
            })
        };
        self.records.iter().filter(|record| self.is_wanted(record)).filter_map(describe).collect()
    }

    /// Only the end of the run can tell why a match was not applied.
    fn completed(&self, candidate: &Candidate, is_stopped: bool) -> Diagnostic {
        let touches = self.touches.get(&candidate.op).into_iter().flatten();
        let mut next = touches
            .filter(|touch| touch.step > candidate.firings && touch.phase == candidate.phase);
        let note = match next.next() {
            _ if candidate.distance > 0 => return candidate.reason.clone(),
            Some(&Touch { step, record, was_root, .. }) => {
                let order = "; on one op, the higher `benefit` goes first, then the earlier rule";
                let name = &self.records[record].rule.name;
                format!(
                    "`{name}` changed the op first, in step {step}{}",
                    if was_root { order } else { "" }
                )
            }
            None if is_stopped && candidate.phase == self.phase => {
                "`--max-rewrites` stopped the run in this phase".to_owned()
            }
            None if candidate.is_late => {
                "it came to match only after the op's turn in this phase".to_owned()
            }
            None => {
                "the op was unused and erased, or what the rule needs changed before the op's turn"
                    .to_owned()
            }
        };
        candidate.reason.clone().note(note)
    }
}

fn origin(module: &Module, op: Op) -> Origin {
    module.span(op).map(|span| span.start)
}

/// The test of the root's name.
fn root_step(pattern: &Pattern) -> Option<(&Step, &Classes)> {
    pattern.steps.iter().find_map(|step| match &step.kind {
        StepKind::Test { slot, test: Test::Is(classes) } if *slot == pattern.root => {
            Some((step, classes))
        }
        _ => None,
    })
}

fn absence(record: &Record<'_>) -> String {
    let words = |(step, _): (&Step, _)| {
        Vec::from_iter(record.program.text(step.span).split_whitespace()).join(" ")
    };
    let root = root_step(record.pattern).map_or("op".to_owned(), words);
    match record.made_in {
        _ if !record.is_in_a_pass => "no pass runs it".to_owned(),
        _ if !record.is_reached => "`--max-rewrites` stopped the run before its phase".to_owned(),
        Some(step) => {
            format!("step {step} made an `{root}`, but none was left at the end of the phase")
        }
        None => format!("by the time it ran, there was no `{root}`"),
    }
}
