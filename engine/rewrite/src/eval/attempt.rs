//! One attempt of a rule on an op: match, rewrite, sweep up, check, and keep or undo the whole.

use rewarp_dsl::bytecode::{Chunk, Unit};
use rewarp_dsl::code::Span;
use rewarp_dsl::program::{Pattern, PatternId};
use rewarp_ir::{Change, Checkpoint, Diagnostic, InsertPoint, Module, Op};

use super::matcher::Match;
use super::{Machine, Miss};
use crate::Val;
use crate::choice::Log;
use crate::stop::Eval;

/// The share of a price that a rewrite has to save, so that rounding never counts as a gain.
const LEAST_GAIN: f64 = 1e-9;

/// The operands from which checking an op for each one that changes would be quadratic.
const WIDE_OP: usize = 64;

type Ops = smallvec::SmallVec<[Op; 8]>;

/// What came of an attempt.
#[derive(Clone, Debug)]
pub enum Outcome {
    Fired,
    NoMatch,
    /// A `where` in the rewrite failed.
    Declined(Span),
    /// The rewrite changed nothing.
    Unchanged,
    /// The price of the ops that the rewrite touches did not fall.
    NotCheaper {
        before: f64,
        after: f64,
    },
}

impl Machine<'_> {
    /// Tries a rule, undoes whatever it did, and says how far it got.
    pub fn probe(&mut self, pattern: PatternId, root: Op) -> Result<(Outcome, Miss), Diagnostic> {
        let (start, remarks) = (self.module.checkpoint(), self.remarks.len());
        self.miss = Some(Miss { steps_left: usize::MAX, ..Miss::default() });
        let log = self.log.take();
        let outcome = self.attempt(pattern, root);
        self.log = log;
        self.module.rollback(start);
        self.remarks.truncate(remarks);
        let miss = self.miss.take().unwrap_or_default();
        Ok((outcome.map_err(|stop| stop.into_diagnostic(self.program))?, miss))
    }

    /// Tries a rule for the choices that it makes, each on the IR as it is now, and undoes whatever it did.
    pub fn weigh(&mut self, pattern: PatternId, root: Op) -> Result<Log, Diagnostic> {
        let (start, remarks) = (self.module.checkpoint(), self.remarks.len());
        let log = self.log.replace(Log::default());
        self.ledger.is_dry_run = true;
        let outcome = self.attempt(pattern, root);
        self.ledger.is_dry_run = false;
        self.module.rollback(start);
        self.remarks.truncate(remarks);
        let own = std::mem::replace(&mut self.log, log).unwrap_or_default();
        outcome.map(|_| own).map_err(|stop| stop.into_diagnostic(self.program))
    }

    /// Unless the rule fires, the IR is left as it was.
    #[inline]
    pub(crate) fn attempt(&mut self, id: PatternId, root: Op) -> Eval<Outcome> {
        let (pattern, chunk) = (&self.program.patterns[id], self.chunk(Unit::Pattern(id)));
        self.reset();
        self.origin = root;
        (self.ledger.rule, self.ledger.matched) = (pattern.span, root);
        let mut outcome = Outcome::NoMatch;
        let accept = &mut |machine: &mut Self, frame: &mut [Val]| {
            let start = machine.module.checkpoint();
            machine.ledger.settled = start;
            let result = machine.rewrite(pattern, chunk, root, frame);
            machine.origin = root;
            if !matches!(result, Ok(Outcome::Fired)) {
                machine.module.rollback(machine.ledger.settled);
                machine.note_miss(0, Val::None, &frame[..pattern.slots]);
            }
            outcome =
                result.or_else(|stop| stop.declined_at().map(Outcome::Declined).ok_or(stop))?;
            // What its `fire` blocks did stays, however the rule ends.
            if machine.ledger.settled != start {
                outcome = Outcome::Fired;
            }
            Ok(matches!(outcome, Outcome::Fired))
        };
        let searched = self.with_frame(chunk.registers, |machine, frame| {
            if machine.miss.is_some() {
                // A miss shows which slots the match got to.
                frame[..pattern.slots].fill(Val::None);
            }
            frame[pattern.root].put(root.into());
            machine.search(Match { chunk, steps: &pattern.steps, entry: 0 }, frame, accept)
        });
        searched.map_err(|stop| stop.at(pattern.span))?;
        Ok(outcome)
    }

    fn rewrite(
        &mut self,
        pattern: &Pattern,
        chunk: &Chunk,
        root: Op,
        frame: &mut [Val],
    ) -> Eval<Outcome> {
        let start = self.module.checkpoint();
        let entry = chunk.entries.len() - 1 - usize::from(pattern.cheaper.is_some());
        if !self.change(chunk, entry, root, frame)? {
            return Ok(Outcome::Unchanged);
        }
        // Invalid IR has no price; the driver reports it.
        let Some(price) = pattern.cheaper.as_ref().filter(|_| self.verify_changes(start).is_ok())
        else {
            return Ok(Outcome::Fired);
        };
        let touched = self.touched(start, false);
        let mut total = |machine: &mut Self| {
            let function = machine.run_entry(chunk, entry + 1, frame)?;
            machine.total(&function, &touched).map_err(|stop| stop.called_from(price.span))
        };
        let after = total(self)?;
        self.module.rollback(start);
        let before = total(self)?;
        if after < before - before.abs() * LEAST_GAIN {
            self.change(chunk, entry, root, frame)?;
            return Ok(Outcome::Fired);
        }
        Ok(Outcome::NotCheaper { before, after })
    }

    /// Runs the rewrite and erases what it leaves dead. Returns whether the IR changed.
    fn change(&mut self, chunk: &Chunk, entry: usize, root: Op, frame: &mut [Val]) -> Eval<bool> {
        let version = self.module.version();
        self.points.clear();
        self.points.push(InsertPoint::Before(root));
        self.untyped.clear();
        self.unterminated.clear();
        self.execute(chunk, chunk.entries[entry] as usize, frame)?;
        self.untyped.clear();
        self.erase_dead(self.ledger.settled);
        Ok(self.module.version() != version)
    }

    /// Erases the ops that are dead because of the changes since `start`, and so on.
    pub(crate) fn erase_dead(&mut self, start: Checkpoint) {
        let mut next = 0;
        while let Some(&change) = self.module.changes_since(start).get(next) {
            next += 1;
            let suspect = match change {
                Change::Created(op) => Some(op),
                Change::UseRemoved(value, _) => self.module.defining_op(value),
                _ => None,
            };
            if let Some(op) =
                suspect.filter(|&op| self.module.is_live(op) && self.module.is_dead(op))
            {
                self.module.erase_op(op);
            }
        }
    }

    /// Each op, erased or not, that the changes may have made invalid or given another price.
    fn touched(&self, start: Checkpoint, skips_harmless: bool) -> Ops {
        let module = &*self.module;
        let changes = module.changes_since(start);
        let first_new = changes
            .iter()
            .find_map(|change| if let Change::Created(op) = change { Some(*op) } else { None });
        let mut touched = Ops::from_slice(&self.unterminated);
        for (index, &change) in changes.iter().enumerate() {
            match change {
                Change::Created(op) => touched.push(op),
                Change::Modified(_)
                    if skips_harmless && is_harmless_swap(module, &changes[..=index]) => {}
                Change::Modified(op) => touched.push(op),
                Change::Retyped(value) => touched.extend(module.users(value)),
                Change::Inserted(op) if first_new.is_some_and(|first| op >= first) => touched
                    .extend(
                        module.prev_op(op).filter(|&before| {
                            module.has_trait(before, rewarp_ir::Trait::Terminator)
                        }),
                    ),
                Change::Inserted(op) | Change::Erased(op) => {
                    touched.push(op);
                    if module.is_live(op) {
                        touched.extend(module.walk(op));
                    }
                    touched
                        .extend(module.results(op).iter().flat_map(|&result| module.users(result)));
                }
                Change::UseAdded(..) | Change::UseRemoved(..) => {}
            }
        }
        touched.sort_unstable();
        touched.dedup();
        touched
    }

    pub(crate) fn verify_changes(&mut self, start: Checkpoint) -> Result<(), Diagnostic> {
        let (module, mut ops) = (&*self.module, Ops::new());
        for op in self.touched(start, true).into_iter().filter(|&op| module.is_live(op)) {
            ops.push(op);
            // A terminator answers for fitting its parent, which may have changed under it.
            ops.extend(module.nested_blocks(op).filter_map(|block| module.last_op(block)));
        }
        self.module.verify_ops(&ops)
    }

    fn total(&mut self, price: &Val, ops: &[Op]) -> Eval<f64> {
        let mut total = 0.0;
        for &op in ops {
            if self.module.is_live(op) {
                total += self.apply(price, &[op.into()])?.get::<f64>()?;
            }
        }
        Ok(total)
    }
}

/// Do the changes end by giving an op that is slow to check an operand like the one that it had?
fn is_harmless_swap(module: &Module, changes: &[Change]) -> bool {
    let [.., Change::UseRemoved(old, op), Change::UseAdded(new, user), Change::Modified(modified)] =
        *changes
    else {
        return false;
    };
    // A terminator is checked with its parent, and that with all its blocks.
    let is_slow = module.operands(op).len() > WIDE_OP || !module.successors(op).is_empty();
    is_slow
        && op == user
        && op == modified
        && module.ty(old) == module.ty(new)
        && module.may_use(op, new)
}
