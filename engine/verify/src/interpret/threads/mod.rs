//! Which thread touches which element of memory, and what orders two such accesses.
//!
//! A run is sequential, and an asynchronous op takes effect at once. Beside that, each element keeps a
//! record of its last accesses. Two of them race unless a barrier, a fence or a wait came between.

mod issuer;
mod mbarrier;
mod transfers;

use std::rc::Rc;

use rewarp_ir::Op;
use rustc_hash::FxHashMap;

pub(crate) use self::issuer::{Issuer, ThreadSet};
use self::mbarrier::MBarrier;
pub(crate) use self::transfers::Queue;
use self::transfers::Transfers;

/// The kinds of access that a barrier orders, as bits of Triton's `AddrSpace`.
pub(crate) mod space {
    pub const LOCAL: i64 = 1;
    pub const GLOBAL_READ: i64 = 2;
    pub const GLOBAL_WRITE: i64 = 4;
    pub const TENSOR: i64 = 8 | 16;
    pub const ALL: i64 = 31;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AccessKind {
    Read,
    Write,
    Atomic,
    /// The buffer's life ends, which only asynchronous ops must not outlast.
    Free,
}

/// What has to come between two accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hazard {
    SharedBarrier,
    GlobalBarrier,
    /// Between an ordinary access and one by TMA or a tensor core.
    ProxyFence,
    Wait,
}

impl Hazard {
    pub const ALL: [Self; 4] =
        [Self::Wait, Self::SharedBarrier, Self::GlobalBarrier, Self::ProxyFence];
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub op: Op,
    pub kind: AccessKind,
    pub threads: ThreadSet,
    time: u32,
    transfer: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Location {
    /// The row-major position in the later op's view of its buffer.
    Shared(usize),
    Global(u64),
    /// The result of a product that is still running.
    Registers,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Race {
    pub earlier: Access,
    /// `None` for the end of the kernel.
    pub later: Option<Access>,
    pub location: Location,
}

/// What became of a run's conflicting accesses, of those that one kind of hazard concerns.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Conflicts {
    /// Some pair had the right op between.
    pub any_ordered: bool,
    /// Some pair had none, and needed none because one thread made both.
    pub any_private: bool,
    pub first_race: Option<Race>,
    pub races: u64,
    /// How many barriers or fences of this kind ran.
    pub synchronizations: u32,
    last_synchronization: u32,
}

#[derive(Clone, Copy, Default)]
struct History {
    write: Option<Access>,
    read: Option<Access>,
    async_read: Option<Access>,
    is_tensor_memory: bool,
}

#[derive(Default)]
pub(crate) struct Threads {
    watches_shared: bool,
    watches_global: bool,
    /// The op that is running, and the transfer that it has started.
    issuer: Option<Rc<Issuer>>,
    transfer: Option<u32>,
    /// Advances at each barrier and fence.
    time: u32,
    last_global_read_barrier: u32,
    shared: Vec<History>,
    global: FxHashMap<u64, History>,
    transfers: Transfers,
    /// By element of shared memory; `None` for one whose state is not followed.
    mbarriers: FxHashMap<u64, Option<MBarrier>>,
    conflicts: [Conflicts; 4],
    pub allocations: usize,
    pub has_tensor_memory: bool,
}

impl Threads {
    pub fn new(watches_shared: bool, watches_global: bool) -> Self {
        Self { watches_shared, watches_global, ..Self::default() }
    }

    pub fn conflicts(&self, hazard: Hazard) -> &Conflicts {
        &self.conflicts[hazard as usize]
    }

    /// How many elements have a history.
    pub fn size(&self) -> usize {
        self.shared.len() + self.global.len()
    }

    /// The accesses that follow are this op's.
    pub fn enter(&mut self, issuer: &Rc<Issuer>) {
        if self.watches_shared {
            (self.issuer, self.transfer) = (Some(issuer.clone()), None);
        }
    }

    pub fn allocate(&mut self, cells: std::ops::Range<usize>, is_tensor_memory: bool) {
        self.allocations += 1;
        self.has_tensor_memory |= is_tensor_memory;
        if self.watches_shared {
            self.shared.resize(cells.start, History::default());
            self.shared.resize(cells.end, History { is_tensor_memory, ..History::default() });
        }
    }

    pub fn barrier(&mut self, spaces: i64) {
        if spaces & space::LOCAL != 0 {
            self.synchronize(Hazard::SharedBarrier);
        }
        if spaces & space::GLOBAL_WRITE != 0 {
            self.synchronize(Hazard::GlobalBarrier);
        }
        if spaces & space::GLOBAL_READ != 0 {
            self.time += 1;
            self.last_global_read_barrier = self.time;
            self.conflicts[Hazard::GlobalBarrier as usize].synchronizations += 1;
        }
    }

    pub fn synchronize(&mut self, hazard: Hazard) {
        self.time += 1;
        let conflicts = &mut self.conflicts[hazard as usize];
        conflicts.synchronizations += 1;
        conflicts.last_synchronization = self.time;
    }

    /// The running op touches these elements of on-chip memory.
    pub fn access_shared(&mut self, cells: &[u64], kind: AccessKind) {
        let Some(issuer) = self.issuer.clone() else { return };
        for (at, &cell) in cells.iter().enumerate() {
            let cell = cell as usize;
            if self.shared.len() <= cell {
                self.shared.resize(cell + 1, History::default());
            }
            let access = self.access_by(&issuer, at, kind);
            self.shared[cell] = self.record(self.shared[cell], access, Location::Shared(at));
        }
    }

    /// The running op touches global memory: each pair is a position in its tensor, and an address.
    pub fn access_global(&mut self, lanes: &[(usize, u64)], kind: AccessKind) {
        let Some(issuer) = self.issuer.clone().filter(|_| self.watches_global) else { return };
        let earlier: Vec<_> = lanes.iter().map(|lane| self.global.get(&lane.1).copied()).collect();
        for (&(at, address), history) in lanes.iter().zip(earlier) {
            let access = Access { transfer: None, ..self.access_by(&issuer, at, kind) };
            let mut history =
                self.record(history.unwrap_or_default(), access, Location::Global(address));
            // Several lanes of one load may have one address.
            let other = self.global.get(&address).and_then(|history| history.read);
            if let (Some(read), Some(other)) = (&mut history.read, other)
                && other.time == self.time
            {
                read.threads = read.threads.union(other.threads);
            }
            self.global.insert(address, history);
        }
    }

    fn access_by(&self, issuer: &Issuer, at: usize, kind: AccessKind) -> Access {
        let threads = issuer.threads(at, kind);
        Access { op: issuer.op, kind, threads, time: self.time, transfer: self.transfer }
    }

    /// Checks an access against an element's history, and adds it.
    fn record(&mut self, history: History, mut access: Access, location: Location) -> History {
        let is_read = access.kind == AccessKind::Read;
        if let Some(write) = history.write {
            self.check(write, access, location, history.is_tensor_memory);
        }
        if !is_read {
            for read in history.read.into_iter().chain(history.async_read) {
                self.check(read, access, location, history.is_tensor_memory);
            }
            return History { write: Some(access), read: None, async_read: None, ..history };
        } else if access.transfer.is_some() {
            return History { async_read: Some(access), ..history };
        }
        let barrier = self.last_barrier(AccessKind::Read, location);
        if let Some(other) = history.read.filter(|other| other.time >= barrier) {
            access.threads = access.threads.union(other.threads);
        }
        History { read: Some(access), ..history }
    }

    fn last_barrier(&self, earlier: AccessKind, location: Location) -> u32 {
        match (location, earlier) {
            (Location::Global(_), AccessKind::Read) => self.last_global_read_barrier,
            (Location::Global(_), _) => self.conflicts(Hazard::GlobalBarrier).last_synchronization,
            _ => self.conflicts(Hazard::SharedBarrier).last_synchronization,
        }
    }

    fn check(
        &mut self,
        earlier: Access,
        later: Access,
        location: Location,
        is_tensor_memory: bool,
    ) {
        let race = Race { earlier, later: Some(later), location };
        let queue = later.transfer.map(|transfer| self.transfers.get(transfer).queue);
        let mut time = earlier.time;
        if let Some(transfer) = earlier.transfer.map(|transfer| self.transfers.get(transfer)) {
            match transfer.awaited_at {
                None if transfer.queue.is_in_order() && queue == Some(transfer.queue) => return,
                None => return self.judge(Hazard::Wait, false, race),
                Some(_) if transfer.queue.is_awaited_by_all() => return,
                Some(awaited_at) => time = awaited_at,
            }
        }
        let both_atomic = earlier.kind == AccessKind::Atomic && later.kind == AccessKind::Atomic;
        if later.kind == AccessKind::Free || is_tensor_memory || both_atomic {
            return;
        }
        if earlier.transfer.is_none() && queue.is_some_and(Queue::uses_async_proxy) {
            let fence = self.conflicts(Hazard::ProxyFence).last_synchronization;
            self.judge(Hazard::ProxyFence, time < fence, race);
        }
        let hazard = match location {
            Location::Global(_) => Hazard::GlobalBarrier,
            _ => Hazard::SharedBarrier,
        };
        let is_ordered = time < self.last_barrier(earlier.kind, location);
        if !is_ordered && earlier.threads.is_same_owner(later.threads) {
            self.conflicts[hazard as usize].any_private = true;
        } else {
            self.judge(hazard, is_ordered, race);
        }
    }

    fn judge(&mut self, hazard: Hazard, is_ordered: bool, race: Race) {
        let conflicts = &mut self.conflicts[hazard as usize];
        conflicts.any_ordered |= is_ordered;
        if !is_ordered {
            conflicts.races += 1;
            conflicts.first_race.get_or_insert(race);
        }
    }
}
