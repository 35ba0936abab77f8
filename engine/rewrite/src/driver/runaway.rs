//! Tells rules that never end from rules with much to do.
//!
//! A firing is one generation later than the one that made or last rewrote its root. A rule that
//! moves an op along a chain needs as many generations as there are ops; rules that undo each other,
//! or feed themselves, need more than any number.

use std::collections::VecDeque;

use rewarp_dsl::Program;
use rewarp_dsl::program::PatternId;
use rewarp_ir::{Change, Checkpoint, Diagnostic, Module, Op};

use super::{Cause, Failure};

const BASE_GENERATIONS: usize = 2000;
const GENERATIONS_PER_OP: usize = 8;
/// Rules that multiply ops get nowhere near the last generation before memory is full.
const BASE_NEW_OPS: usize = 300_000;
const NEW_OPS_PER_OP: usize = 200;
/// Nor do rules that lengthen a list of operands or results.
const VALUES_PER_NEW_OP: usize = 12;
/// The rules that are named are among those of this many last firings.
const REMEMBERED: usize = 512;

#[derive(Default)]
pub(crate) struct Runaway {
    /// By op.
    generations: Vec<u32>,
    last_generation: usize,
    most_ops: usize,
    most_values: usize,
    ops_at_start: usize,
    recent: VecDeque<(PatternId, Op)>,
}

impl Runaway {
    pub fn restart(&mut self, module: &Module) {
        self.generations.clear();
        self.recent.clear();
        self.ops_at_start = module.walk(module.root()).count();
        self.last_generation = BASE_GENERATIONS + GENERATIONS_PER_OP * self.ops_at_start;
        let new_ops = BASE_NEW_OPS + NEW_OPS_PER_OP * self.ops_at_start;
        self.most_ops = module.op_capacity() + new_ops;
        self.most_values = values(module) + VALUES_PER_NEW_OP * new_ops;
    }

    /// Notes a firing, and returns whether it is one too many.
    #[inline]
    pub fn record(
        &mut self,
        pattern: PatternId,
        root: Op,
        module: &Module,
        start: Checkpoint,
    ) -> bool {
        self.generations.resize(module.op_capacity(), 0);
        let generation = self.generations[root.index()] + 1;
        self.generations[root.index()] = generation;
        for change in module.changes_since(start) {
            if let Change::Created(op) = change {
                self.generations[op.index()] = generation;
            }
        }
        if self.recent.len() == REMEMBERED {
            self.recent.pop_front();
        }
        self.recent.push_back((pattern, root));
        generation as usize > self.last_generation
            || values(module) > self.most_values
            || module.op_capacity() > self.most_ops
    }

    pub fn failure(&self, program: &Program, module: &Module, firings: u64) -> Box<Failure> {
        // Memory can run out so soon that the firings which led to the cycle are still among these.
        let later = self.recent.iter().skip(self.recent.len() / 2);
        let mut patterns: Vec<PatternId> = later.map(|firing| firing.0).collect();
        patterns.sort_unstable();
        patterns.dedup();
        let names: Vec<String> =
            patterns.iter().map(|&id| format!("`{}`", program.patterns[id].name)).collect();
        let grows = values(module) > self.most_values
            || module.walk(module.root()).count() > 2 * self.ops_at_start + REMEMBERED;
        let what = match (names.len(), grows) {
            (1, true) => "grows the IR without end",
            (1, false) => "fires again on its own result",
            (_, true) => "grow the IR without end",
            (_, false) => "undo each other",
        };
        let mut diagnostic =
            Diagnostic::error(format!("the rules do not terminate: {} {what}", names.join(", ")));
        for &id in &patterns {
            let span = program.patterns[id].span;
            diagnostic = diagnostic.label(program.source(span), span.range(), "keeps firing");
        }
        if let Some(&(_, root)) = self.recent.back() {
            diagnostic = module.label(diagnostic, root, "the last firing was on this op");
        }
        let diagnostic = diagnostic.note("`--max-rewrites N` stops after N firings, however many, and shows the IR at that point");
        Box::new(Failure { cause: Cause::Endless, patterns, firings, diagnostic })
    }
}

/// The values and operands that the module holds memory for.
fn values(module: &Module) -> usize {
    module.value_capacity() + module.operand_capacity()
}
