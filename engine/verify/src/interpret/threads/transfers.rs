//! Asynchronous copies and products, their groups, and the waits that end them.

use std::collections::VecDeque;
use std::rc::Rc;

use super::{Access, AccessKind, Hazard, Location, Race, ThreadSet, Threads};
use crate::interpret::value::{Tensor, Value};

/// The unit that runs an asynchronous op. Each has waits of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Queue {
    Copy,
    TmaLoad,
    TmaStore,
    WarpGroupDot,
    TensorMemoryDot,
}

impl Queue {
    pub(super) fn is_in_order(self) -> bool {
        matches!(self, Self::WarpGroupDot | Self::TensorMemoryDot)
    }

    /// Otherwise a thread only waits for its own part, and a barrier has to follow.
    pub(super) fn is_awaited_by_all(self) -> bool {
        !matches!(self, Self::Copy | Self::TmaStore)
    }

    pub(super) fn uses_async_proxy(self) -> bool {
        self != Self::Copy
    }
}

#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub queue: Queue,
    pub awaited_at: Option<u32>,
    start: Access,
}

#[derive(Default)]
pub(super) struct Transfers {
    all: Vec<Transfer>,
    /// By queue: the transfers that are in no group yet, and the groups, oldest first.
    uncommitted: [Vec<u32>; 5],
    groups: [VecDeque<Vec<u32>>; 5],
    /// The results of products that are still running.
    results: Vec<(Rc<Tensor>, u32)>,
}

impl Transfers {
    pub fn get(&self, transfer: u32) -> Transfer {
        self.all[transfer as usize]
    }
}

impl Threads {
    /// The running op's accesses to on-chip memory go on until a wait ends them.
    pub fn start_transfer(&mut self, queue: Queue) {
        let Some(issuer) = &self.issuer else { return };
        let id = self.transfers.all.len() as u32;
        let kind = if queue == Queue::TmaStore { AccessKind::Read } else { AccessKind::Write };
        let (op, threads) = (issuer.op, ThreadSet::Several);
        let start = Access { op, kind, threads, time: self.time, transfer: Some(id) };
        self.transfers.all.push(Transfer { queue, awaited_at: None, start });
        self.transfers.uncommitted[queue as usize].push(id);
        self.transfer = Some(id);
    }

    pub fn commit_group(&mut self, queue: Queue) {
        let group = std::mem::take(&mut self.transfers.uncommitted[queue as usize]);
        self.transfers.groups[queue as usize].push_back(group);
    }

    /// Waits until at most `pending` groups are left.
    pub fn wait_for_groups(&mut self, queue: Queue, pending: usize) {
        let groups = &mut self.transfers.groups[queue as usize];
        let oldest: Vec<_> = groups.drain(..groups.len().saturating_sub(pending)).collect();
        self.finish(oldest.concat());
    }

    /// All that a queue has yet to finish. A TMA load signals on its own, so it is handed over once.
    pub(super) fn outstanding(&mut self, queue: Queue) -> Vec<u32> {
        let Transfers { all, uncommitted, groups, .. } = &mut self.transfers;
        let uncommitted = &mut uncommitted[queue as usize];
        if queue == Queue::TmaLoad {
            return std::mem::take(uncommitted);
        }
        uncommitted.retain(|&transfer| all[transfer as usize].awaited_at.is_none());
        groups[queue as usize].iter().flatten().chain(&*uncommitted).copied().collect()
    }

    pub(super) fn finish(&mut self, finished: Vec<u32>) {
        let Transfers { all, results, .. } = &mut self.transfers;
        for transfer in finished {
            all[transfer as usize].awaited_at.get_or_insert(self.time);
        }
        results.retain(|result| all[result.1 as usize].awaited_at.is_none());
    }

    /// The running op's result may not be read before its transfer ends.
    pub fn defer_result(&mut self, result: &Value) {
        if let (Value::Tensor(tensor), Some(transfer)) = (result, self.transfer) {
            self.transfers.results.push((tensor.clone(), transfer));
        }
    }

    #[inline]
    pub fn has_deferred_results(&self) -> bool {
        !self.transfers.results.is_empty()
    }

    pub fn read_registers(&mut self, op: rewarp_ir::Op, operands: &[Value]) {
        let is_read = |(result, _): &&(Rc<Tensor>, u32)| {
            operands.iter().any(|value| matches!(value, Value::Tensor(t) if Rc::ptr_eq(t, result)))
        };
        if let Some(&(_, transfer)) = self.transfers.results.iter().find(is_read) {
            let earlier = self.transfers.get(transfer).start;
            let later = Some(Access { op, kind: AccessKind::Read, transfer: None, ..earlier });
            self.judge(Hazard::Wait, false, Race { earlier, later, location: Location::Registers });
        }
    }

    /// The kernel ends, and its shared memory goes to another block.
    pub fn end_kernel(&mut self) {
        if let Some(&transfer) = self.outstanding(Queue::TmaStore).first() {
            let earlier = self.transfers.get(transfer).start;
            let race = Race { earlier, later: None, location: Location::Shared(0) };
            self.judge(Hazard::Wait, false, race);
        }
    }
}
