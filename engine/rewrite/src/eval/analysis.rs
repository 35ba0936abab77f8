//! Analyses: facts that are worked out on demand, to a fixpoint, and kept until what they read changes.
//!
//! A fact that is asked for while it is being worked out gives its present guess. When a guess
//! changes, all that read it are worked out again.

use rewarp_dsl::bytecode::Unit;
use rewarp_dsl::code::FunctionId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::reads::Part;
use super::{Arguments, Machine};
use crate::Val;
use crate::stop::Eval;

/// How often a fact may change before its analysis is taken not to converge.
const MAX_CHANGES: usize = 10_000;

/// How many facts about one op a chain of queries may pass through.
const FACTS_PER_OP: usize = 4;

/// Calls nested deeper than this in a fact's body are remembered as facts, so that a recursion stays linear.
const DIRECT_CALLS: usize = 5;

type Facts = SmallVec<[u32; 2]>;

#[derive(Default)]
pub(super) struct Analyses {
    /// The module's version and the length of its history, when the facts were last brought up to date.
    seen: Option<(u64, usize)>,
    /// By the arguments, and then the function as one more.
    index: FxHashMap<Arguments, u32>,
    facts: Vec<Fact>,
    /// The facts that have read each part of the IR.
    dependents: FxHashMap<Part, Facts>,
    /// The fact that is being worked out, and the depth of calls at its start.
    reader: Option<(u32, usize)>,
    /// How many are in progress.
    nesting: usize,
    /// Counts the facts that were read on behalf of another, and so may not have been final.
    pub guesses: u64,
}

#[derive(Default)]
struct Fact {
    /// `None` if it has to start afresh.
    value: Option<Val>,
    stable: bool,
    in_progress: bool,
    /// Those that have read its present value.
    readers: Facts,
    /// Those that have read any of its values since it started.
    dependents: Facts,
}

fn add(facts: &mut Facts, fact: u32) {
    if facts.last() != Some(&fact) {
        facts.push(fact);
    }
}

impl Analyses {
    pub fn is_settled(&self) -> bool {
        self.nesting == 0
    }

    #[inline(always)]
    pub fn is_reading(&self) -> bool {
        self.reader.is_some()
    }

    pub fn depend_on(&mut self, part: Part) {
        if let Some((reader, _)) = self.reader {
            add(self.dependents.entry(part).or_default(), reader);
        }
    }

    fn unsettle_readers(&mut self, changed: usize) {
        let mut pending = std::mem::take(&mut self.facts[changed].readers);
        while let Some(reader) = pending.pop() {
            self.facts[reader as usize].stable = false;
            pending.append(&mut self.facts[reader as usize].readers);
        }
    }

    fn forget_dependents(&mut self, part: Part) {
        let mut pending = self.dependents.remove(&part).unwrap_or_default();
        while let Some(fact) = pending.pop() {
            pending.append(&mut std::mem::take(&mut self.facts[fact as usize]).dependents);
        }
    }
}

impl Machine<'_> {
    fn forget_outdated_facts(&mut self) {
        let (version, history) = (self.module.version(), self.module.history());
        // After a rollback to the same version, nothing that was done meanwhile counts.
        if let Some((known, from)) = self.analyses.seen.replace((version, history.len()))
            && known != version
        {
            let changed = history[from..].iter().copied().filter_map(Part::changed_by);
            changed
                .chain([Part::Everything])
                .for_each(|part| self.analyses.forget_dependents(part));
        }
    }

    /// Calls a function on behalf of a fact. The cache of small questions would hide what it reads.
    pub(super) fn call_for_fact(
        &mut self,
        function: FunctionId,
        frame: &mut [Val],
        count: usize,
    ) -> Eval<Val> {
        match self.analyses.reader {
            Some((_, depth)) if self.depth < depth + DIRECT_CALLS => {
                self.run_body(function, frame, &[])
            }
            _ => self.query(function, false, frame, count),
        }
    }

    /// The fact of an analysis, or of a plain function, for some arguments.
    #[inline(never)]
    pub(super) fn query(
        &mut self,
        function: FunctionId,
        is_analysis: bool,
        frame: &mut [Val],
        count: usize,
    ) -> Eval<Val> {
        let reader = self.analyses.reader;
        if reader.is_none() {
            self.forget_outdated_facts();
        }
        let mut key: Arguments = frame[..count].iter().cloned().collect();
        key.push(function.into());
        let analyses = &mut self.analyses;
        let id = *analyses.index.entry(key).or_insert_with(|| {
            analyses.facts.push(Fact::default());
            analyses.facts.len() as u32 - 1
        }) as usize;
        if self.analyses.facts[id].in_progress && !is_analysis {
            return self.run_body(function, frame, &[]);
        }
        if self.analyses.facts[id].value.is_none() {
            let chunk = self.chunk(Unit::Function(function));
            let initial = is_analysis.then(|| {
                self.with_frame(chunk.registers, |machine, own| machine.run_entry(chunk, 1, own))
            });
            self.analyses.facts[id].value = Some(initial.transpose()?.unwrap_or_default());
        }
        if !self.analyses.facts[id].stable && !self.analyses.facts[id].in_progress {
            // A fact is in progress at most once, so only facts count as depth, not the calls between them.
            let depth = std::mem::replace(&mut self.depth, self.analyses.nesting / FACTS_PER_OP);
            self.analyses.nesting += 1;
            let solved = self.solve(id, function, frame, count);
            self.analyses.nesting -= 1;
            (self.depth, self.analyses.reader) = (depth, reader);
            if solved.is_err() {
                self.analyses.facts[id] = Fact::default();
                if reader.is_none() {
                    self.analyses = Analyses::default();
                }
            }
            solved?;
        }
        let fact = &mut self.analyses.facts[id];
        if let Some((reader, _)) = reader {
            add(&mut fact.readers, reader);
            add(&mut fact.dependents, reader);
            self.analyses.guesses += 1;
        }
        Ok(fact.value.clone().unwrap_or_default())
    }

    fn solve(
        &mut self,
        id: usize,
        function: FunctionId,
        frame: &mut [Val],
        count: usize,
    ) -> Eval<()> {
        let arguments: Arguments = frame[..count].iter().cloned().collect();
        self.analyses.facts[id].in_progress = true;
        for _ in 0..MAX_CHANGES {
            self.analyses.reader = Some((id as u32, self.depth));
            self.analyses.facts[id].stable = true;
            frame[..count].clone_from_slice(&arguments);
            let value = Some(self.run_body(function, frame, &[])?);
            if value != self.analyses.facts[id].value {
                self.analyses.facts[id].value = value;
                self.analyses.unsettle_readers(id);
            }
            if self.analyses.facts[id].stable {
                self.analyses.facts[id].in_progress = false;
                return Ok(());
            }
        }
        let name = &self.program.functions[function].name;
        Err(format!("the analysis `{name}` does not settle: one fact changed {MAX_CHANGES} times")
            .into())
    }
}
