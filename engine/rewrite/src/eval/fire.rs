//! `fire`: a part of a rewrite that is kept or undone alone.

use rewarp_dsl::bytecode::{Chunk, Register};
use rewarp_ir::{InsertPoint, Op};

use super::Machine;
use super::frame::Frame;
use crate::Val;
use crate::choice::Fate;
use crate::stop::{Eval, Stop};

impl Machine<'_> {
    /// Runs the scope that the instruction at `address` enters. Gives the address after its end, unless it is undone.
    #[inline(never)]
    pub(super) fn fire(
        &mut self,
        root: Op,
        assigned: &[Register],
        chunk: &Chunk,
        address: usize,
        frame: &mut [Val],
    ) -> Eval<Option<usize>> {
        let (start, version) = (self.module.checkpoint(), self.module.version());
        let (remarks, decisions) = (self.remarks.len(), self.decisions());
        let variables = Vec::from_iter(assigned.iter().map(|&slot| frame.at(slot).clone()));
        let points = self.points.clone();
        // Inside another block, or after a change that may yet be undone, it is part of that firing.
        let running = self.ledger.running.take();
        let is_dry_run = std::mem::take(&mut self.ledger.is_dry_run);
        let origin = std::mem::replace(&mut self.origin, root);
        self.points.push(InsertPoint::Before(root));
        let result = self.execute_scope(chunk, address + 1, frame);
        self.points.pop();
        (self.origin, self.ledger.running, self.ledger.is_dry_run) = (origin, running, is_dry_run);

        let has_changed = self.module.version() != version;
        let fate = match result {
            Ok(end) if !has_changed => return Ok(Some(end)),
            Ok(_) if is_dry_run => Fate::Applied(0),
            Ok(end) => {
                if let Some(pattern) = running.filter(|_| start == self.ledger.settled) {
                    self.erase_dead(start);
                    self.ledger.failure = self.keep_firing(pattern, root, decisions).err();
                    self.unterminated.clear();
                    if self.ledger.failure.is_some() || self.ledger.is_stopped() {
                        return Err(Stop::decline(
                            chunk.places(address).next().unwrap_or_default(),
                        ));
                    }
                }
                return Ok(Some(end));
            }
            Err(stop) => {
                let guard = stop.declined_at().ok_or(stop)?;
                let remark = self.remarks[remarks..]
                    .last()
                    .filter(|_| self.log.is_some())
                    .and_then(|remark| remark.1.get().ok());
                if has_changed || remark.is_some() {
                    Fate::Declined(guard, remark)
                } else {
                    Fate::Idle
                }
            }
        };
        self.seal_decisions(decisions, fate);
        self.module.rollback(start);
        self.points = points;
        assigned.iter().zip(variables).for_each(|(&slot, value)| frame.at(slot).put(value));
        Ok(None)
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
