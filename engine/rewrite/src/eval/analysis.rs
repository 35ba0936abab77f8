//! Analyses: facts that are worked out on demand, to a fixpoint, and kept until the IR changes.
//!
//! A fact that is asked for while it is being worked out gives its present guess. When a guess
//! changes, all that read it are worked out again.

use std::ops::Range;

use rewarp_dsl::code::{Expr, FunctionId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Arguments, Machine};
use crate::Val;
use crate::stop::Eval;

/// How often a fact may change before its analysis is taken not to converge.
const MAX_CHANGES: usize = 10_000;

/// How many facts about one op a chain of queries may pass through.
const FACTS_PER_OP: usize = 4;

#[derive(Default)]
pub(super) struct Analyses {
    /// The module's, when the facts were found.
    version: u64,
    /// By the arguments, and then the function as one more.
    index: FxHashMap<Arguments, usize>,
    facts: Vec<Fact>,
    /// The fact that is being worked out.
    reader: Option<usize>,
    /// How many are in progress.
    nesting: usize,
    /// Counts the facts that were read on behalf of another, and so may not have been final.
    pub guesses: u64,
}

struct Fact {
    value: Val,
    stable: bool,
    in_progress: bool,
    readers: SmallVec<[usize; 2]>,
}

impl Analyses {
    pub fn is_settled(&self) -> bool {
        self.nesting == 0
    }

    fn forget(&mut self) {
        // Clearing takes as long as the table is large, so one deep query would slow all later ones.
        let room = self.facts.len();
        *self = Analyses { version: self.version, ..Analyses::default() };
        self.index.reserve(room);
        self.facts.reserve(room);
    }

    fn unsettle_readers(&mut self, changed: usize) {
        let mut pending = std::mem::take(&mut self.facts[changed].readers);
        while let Some(reader) = pending.pop() {
            self.facts[reader].stable = false;
            pending.append(&mut self.facts[reader].readers);
        }
    }
}

impl Machine<'_> {
    /// The fact for the arguments from `start` up, which it pops.
    #[inline(never)]
    pub(super) fn query(
        &mut self,
        function: FunctionId,
        initial: &Expr,
        start: usize,
    ) -> Eval<Val> {
        if std::mem::replace(&mut self.analyses.version, self.module.version())
            != self.module.version()
        {
            self.analyses.forget();
        }
        self.stack.push(function.into());
        let key = start..self.stack.len();
        let id = match self.analyses.index.get(&self.stack[key.clone()]) {
            Some(&id) => id,
            None => {
                let value = self.eval(initial)?;
                self.analyses.facts.push(Fact {
                    value,
                    stable: false,
                    in_progress: false,
                    readers: SmallVec::new(),
                });
                *self
                    .analyses
                    .index
                    .entry(self.stack[key.clone()].iter().cloned().collect())
                    .or_insert(self.analyses.facts.len() - 1)
            }
        };
        let reader = self.analyses.reader;
        if !self.analyses.facts[id].stable && !self.analyses.facts[id].in_progress {
            // A fact is in progress at most once, so only facts count as depth, not the calls between them.
            let depth = std::mem::replace(&mut self.depth, self.analyses.nesting / FACTS_PER_OP);
            self.analyses.nesting += 1;
            let solved = self.solve(id, function, start..key.end - 1);
            self.analyses.nesting -= 1;
            self.depth = depth;
            self.analyses.reader = reader;
            solved.inspect_err(|_| self.analyses.version = u64::MAX)?;
        }
        self.pop_to(start);
        let fact = &mut self.analyses.facts[id];
        fact.readers.extend(reader);
        self.analyses.guesses += u64::from(reader.is_some());
        Ok(fact.value.clone())
    }

    fn solve(&mut self, id: usize, function: FunctionId, arguments: Range<usize>) -> Eval<()> {
        let function = &self.program.functions[function];
        self.analyses.facts[id].in_progress = true;
        for _ in 0..MAX_CHANGES {
            self.analyses.reader = Some(id);
            self.analyses.facts[id].stable = true;
            let start = self.stack.len();
            self.stack.extend_from_within(arguments.clone());
            let value = self.run_body(function, start, &[])?;
            if value != self.analyses.facts[id].value {
                self.analyses.facts[id].value = value;
                self.analyses.unsettle_readers(id);
            }
            if self.analyses.facts[id].stable {
                self.analyses.facts[id].in_progress = false;
                return Ok(());
            }
        }
        Err(format!(
            "the analysis `{}` does not settle: one fact changed {MAX_CHANGES} times",
            function.name
        )
        .into())
    }
}
