//! NVIDIA's mbarriers. A transfer is taken to end as late as the waits allow.

use super::{Queue, Threads};
use crate::interpret::machine::{Run, require};

#[derive(Default)]
pub(super) struct MBarrier {
    count: i64,
    /// What the present phase still needs, and its parity.
    pending_arrivals: i64,
    expected_bytes: i64,
    parity: u64,
    /// The transfers that signal in this phase, and the bytes that they bring.
    transfers: Vec<u32>,
    incoming_bytes: i64,
    /// Those of completed phases, which the next wait ends.
    signalled: Vec<u32>,
}

impl MBarrier {
    fn is_satisfied(&self) -> bool {
        self.pending_arrivals <= 0 && self.expected_bytes == self.incoming_bytes
    }

    fn complete_phase(&mut self) {
        self.signalled.append(&mut self.transfers);
        (self.expected_bytes, self.incoming_bytes) = (0, 0);
        (self.pending_arrivals, self.parity) = (self.count, self.parity ^ 1);
    }
}

/// Each method but the first two says whether the mbarrier's state is followed. It is not if it
/// comes from the caller, or if other blocks may signal it.
impl Threads {
    pub fn init_mbarrier(&mut self, cell: u64, count: Option<i64>) {
        let state = |count| MBarrier { count, pending_arrivals: count, ..MBarrier::default() };
        self.mbarriers.insert(cell, count.map(state));
    }

    pub fn invalidate_mbarrier(&mut self, cell: u64) {
        self.mbarriers.remove(&cell);
    }

    pub fn is_mbarrier(&self, cell: u64) -> bool {
        self.mbarriers.contains_key(&cell)
    }

    /// Counts as arrivals once all that `after` has started is done, and expects more bytes.
    pub fn arrive(&mut self, cell: u64, count: i64, bytes: i64, after: Option<Queue>) -> bool {
        let transfers = after.map(|queue| self.outstanding(queue)).unwrap_or_default();
        let Some(Some(mbarrier)) = self.mbarriers.get_mut(&cell) else {
            self.finish(transfers);
            return false;
        };
        if mbarrier.is_satisfied() {
            mbarrier.complete_phase();
        }
        mbarrier.pending_arrivals = mbarrier.pending_arrivals.saturating_sub(count);
        mbarrier.expected_bytes += bytes;
        mbarrier.transfers.extend(transfers);
        if mbarrier.is_satisfied() && mbarrier.transfers.is_empty() {
            mbarrier.complete_phase();
        }
        true
    }

    /// The TMA load that has just started will bring these bytes.
    pub fn signal_bytes(&mut self, cell: u64, bytes: i64) -> bool {
        let transfers = self.outstanding(Queue::TmaLoad);
        let Some(Some(mbarrier)) = self.mbarriers.get_mut(&cell) else {
            self.finish(transfers);
            return false;
        };
        mbarrier.transfers.extend(transfers);
        mbarrier.incoming_bytes += bytes;
        true
    }

    /// Waits until the phase of this parity is over, which an earlier one already is.
    pub fn wait_for_phase(&mut self, cell: u64, parity: u64) -> Run<bool> {
        let Some(Some(mbarrier)) = self.mbarriers.get_mut(&cell) else { return Ok(false) };
        if mbarrier.parity == parity & 1 {
            require(mbarrier.pending_arrivals <= 0, "a wait never ends, for lack of arrivals")?;
            require(
                mbarrier.expected_bytes <= mbarrier.incoming_bytes,
                "a wait never ends, since it expects more bytes than are copied",
            )?;
            // The phase may end after any part of the bytes.
            if mbarrier.expected_bytes < mbarrier.incoming_bytes {
                mbarrier.transfers.clear();
            }
            mbarrier.complete_phase();
        }
        let signalled = std::mem::take(&mut mbarrier.signalled);
        self.finish(signalled);
        Ok(true)
    }
}
