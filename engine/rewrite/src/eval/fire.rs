//! `fire`: a part of a rewrite that is kept or undone alone.

use rewarp_dsl::code::{Expr, Slot, Stmt};
use rewarp_ir::{InsertPoint, Op};

use super::Machine;
use super::stmt::Flow;
use crate::choice::Fate;
use crate::stop::{Eval, Stop};

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn fire(&mut self, op: &Expr, assigned: &[Slot], body: &[Stmt]) -> Eval<Flow> {
        let root: Op = self.eval(op)?.get().map_err(|stop| stop.at(op.span))?;
        let (start, version) = (self.module.checkpoint(), self.module.version());
        let (height, remarks, decisions) = (self.stack.len(), self.remarks.len(), self.decisions());
        let variables = Vec::from_iter(assigned.iter().map(|&slot| self.slot(slot).clone()));
        let points = self.points.clone();
        // Inside another block, or after a change that may yet be undone, it is part of that firing.
        let running = self.ledger.running.take();
        let is_dry_run = std::mem::take(&mut self.ledger.is_dry_run);
        let origin = std::mem::replace(&mut self.origin, root);
        self.points.push(InsertPoint::Before(root));
        let result = self.block(body);
        self.points.pop();
        (self.origin, self.ledger.running, self.ledger.is_dry_run) = (origin, running, is_dry_run);

        let has_changed = self.module.version() != version;
        let fate = match result {
            Ok(flow) if !has_changed => return Ok(flow),
            Ok(_) if is_dry_run => Fate::Applied(0),
            Ok(flow) => {
                if let Some(pattern) = running.filter(|_| start == self.ledger.settled) {
                    self.erase_dead(start);
                    self.ledger.failure = self.keep_firing(pattern, root, decisions).err();
                    self.unterminated.clear();
                    if self.ledger.failure.is_some() || self.ledger.is_stopped() {
                        return Err(Stop::decline(op.span));
                    }
                }
                return Ok(flow);
            }
            Err(stop) => {
                let guard = stop.declined_at().ok_or(stop)?;
                let remark = self.remarks[remarks..].last().map(|&(_, text)| text);
                if has_changed || remark.is_some() {
                    Fate::Declined(guard, remark)
                } else {
                    Fate::Idle
                }
            }
        };
        self.seal_decisions(decisions, fate);
        self.module.rollback(start);
        self.pop_to(height);
        self.points = points;
        assigned.iter().zip(variables).for_each(|(&slot, value)| self.set(slot, value));
        Ok(Flow::Next)
    }

    /// How many decisions have been logged.
    pub(crate) fn decisions(&self) -> usize {
        self.log.as_ref().map_or(0, |log| log.decisions.len())
    }

    /// Records what came of the decisions from `first` on.
    pub(crate) fn seal_decisions(&mut self, first: usize, fate: Fate) {
        let decisions = self.log.iter_mut().flat_map(|log| &mut log.decisions[first..]);
        decisions
            .filter(|decision| decision.fate == Fate::Idle)
            .for_each(|decision| decision.fate = fate);
    }
}
