//! A stack of ops, each on it at most once.

use rewarp_ir::Op;

#[derive(Default)]
pub(super) struct Worklist {
    ops: Vec<Op>,
    /// By op.
    queued: Vec<bool>,
}

impl Worklist {
    pub fn fill(&mut self, ops: Vec<Op>) {
        ops.into_iter().for_each(|op| self.push(op));
    }

    pub fn turn_round(&mut self) {
        self.ops.reverse();
    }

    pub fn clear(&mut self) {
        while self.pop().is_some() {}
    }

    #[inline]
    pub fn push(&mut self, op: Op) {
        if self.queued.len() <= op.index() {
            self.queued.resize((op.index() + 1).next_power_of_two(), false);
        }
        if !std::mem::replace(&mut self.queued[op.index()], true) {
            self.ops.push(op);
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Op> {
        self.ops.pop().inspect(|op| self.queued[op.index()] = false)
    }
}
