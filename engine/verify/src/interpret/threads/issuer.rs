//! The threads that carry out an op for each element, from the layout of its tensor.

use std::cell::OnceCell;
use std::fmt;
use std::sync::Arc;

use rewarp_ir::Op;
use rewarp_layout::{Layout, Level};

use super::AccessKind;

/// The threads that make one access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ThreadSet {
    /// The first thread that holds an element, and the bits in which those that hold copies differ.
    Owners {
        first: u16,
        copies: u16,
    },
    /// Whichever threads get this position of a tensor that has no layout yet.
    Position(u32),
    Several,
}

impl ThreadSet {
    pub(super) fn union(self, other: Self) -> Self {
        if self == other { self } else { Self::Several }
    }

    pub(super) fn is_same_owner(self, other: Self) -> bool {
        self == other && self != Self::Several
    }
}

impl fmt::Display for ThreadSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Owners { first, copies: 0 } => write!(f, "thread {first}"),
            Self::Owners { first, .. } => write!(f, "thread {first} and those with copies"),
            Self::Position(at) => write!(f, "the thread of element {at}"),
            Self::Several => write!(f, "several threads"),
        }
    }
}

/// An op that touches memory.
pub(crate) struct Issuer {
    pub(super) op: Op,
    has_tensor: bool,
    layout: Option<Arc<Layout>>,
    owners: OnceCell<Vec<Option<ThreadSet>>>,
}

impl Issuer {
    pub fn new(op: Op, has_tensor: bool, layout: Option<Arc<Layout>>) -> Self {
        Self { op, has_tensor, layout, owners: OnceCell::new() }
    }

    /// Without a tensor, all threads read, and one is elected to write.
    pub(super) fn threads(&self, at: usize, kind: AccessKind) -> ThreadSet {
        match &self.layout {
            Some(layout) => {
                let owners = self.owners.get_or_init(|| owners(&layout.compact()));
                owners.get(at).copied().flatten().unwrap_or(ThreadSet::Several)
            }
            None if self.has_tensor => ThreadSet::Position(at as u32),
            None if kind == AccessKind::Read => ThreadSet::Several,
            None => ThreadSet::Owners { first: 0, copies: 0 },
        }
    }
}

fn owners(layout: &Layout) -> Vec<Option<ThreadSet>> {
    let mut owners = Vec::new();
    for slot in 0..layout.slots() {
        let [register, lane, warp, block] = layout.unpack(slot);
        let element = layout.element(register, lane, warp, block) as usize;
        let thread = (warp * layout.count(Level::Lane) + lane) as u16;
        owners.resize(owners.len().max(element + 1), None);
        match &mut owners[element] {
            Some(ThreadSet::Owners { first, copies }) => *copies |= *first ^ thread,
            unowned => *unowned = Some(ThreadSet::Owners { first: thread, copies: 0 }),
        }
    }
    owners
}
