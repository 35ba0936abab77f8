//! Loads, stores and atomics on global memory.

use std::rc::Rc;

use smallvec::smallvec;

use crate::interpret::dialects::arith::max_number;
use crate::interpret::dialects::{action, well_formed};
use crate::interpret::integer::{Arithmetic, Binary, OverflowFlags};
use crate::interpret::machine::{Event, Machine, Run, Stop, require, require_same_shapes};
use crate::interpret::memory::digest;
use crate::interpret::program::Action;
use crate::interpret::site::Site;
use crate::interpret::threads::AccessKind;
use crate::interpret::value::{Element, Lane, Marks, Value, Values};

/// The work of one access, in lanes of an elementwise op.
const ACCESS_COST: u64 = 5;

/// The value of Triton's `RMWOp` that only stores.
const EXCHANGE: i64 = 10;

/// The lanes that take part in a memory op, and their addresses.
pub(crate) struct Accesses {
    element: Element,
    lanes: Vec<(usize, u64)>,
}

impl Accesses {
    pub fn new(
        machine: &mut Machine,
        element: Element,
        pointers: &Value,
        mask: Option<&Value>,
    ) -> Run<Self> {
        let mut lanes = Vec::with_capacity(pointers.len());
        for at in 0..pointers.len() {
            if mask.map_or(Ok(1), |mask| machine.decide_lane(mask.lane(at)))? != 0 {
                lanes.push((at, machine.decide_lane(pointers.lane(at))?));
            }
        }
        let all_addresses = lanes.iter().fold(0, |all, lane| all | lane.1);
        require(all_addresses % element.bytes() == 0, "an address is misaligned")?;
        machine.spend(lanes.len() as u64 * ACCESS_COST)?;
        machine.trace.accessed = true;
        Ok(Self { element, lanes })
    }

    /// `fallback` with the lanes that take part replaced.
    pub fn load(&self, machine: &mut Machine, fallback: Value) -> Value {
        let mut tensor = fallback.into_tensor();
        machine.threads.access_global(&self.lanes, AccessKind::Read);
        machine.memory.load(self.element, &self.lanes, |at, lane| tensor.set(at, lane));
        tensor.into_value()
    }

    pub fn store(&self, machine: &mut Machine, store: usize, value: &Value) {
        machine.threads.access_global(&self.lanes, AccessKind::Write);
        machine.memory.store(self.element, &self.lanes, |at| value.lane(at));
        self.observe(machine, store, value);
    }

    fn observe(&self, machine: &mut Machine, store: usize, value: &Value) {
        let lanes = self.lanes.iter().map(|&(at, _)| value.lane(at));
        let mut defined = lanes.filter(|lane| !lane.marks.has(Marks::INVALID)).peekable();
        machine.trace.stored[store] |= defined.peek().is_some();
        let is_float = matches!(self.element, Element::Float(_));
        machine.trace.stored_numbers |= defined.any(|lane| !is_float || !lane.float().is_nan());
    }

    pub fn announce(&self, machine: &mut Machine, what: &Rc<str>) {
        if !self.lanes.is_empty() {
            machine.trace.events.push(Event { what: what.clone(), digest: digest(&self.lanes) });
        }
    }
}

pub(crate) fn describe_volatile(site: &Site) -> Option<Rc<str>> {
    site.is_set("isVolatile").then(|| "a volatile load".into())
}

fn describe_atomic(site: &Site) -> Rc<str> {
    const ORDERINGS: [&str; 4] = ["relaxed", "acquire", "release", "acq_rel"];
    const SCOPES: [&str; 3] = ["gpu", "cta", "sys"];
    let name = |attribute, names: &[&'static str]| {
        names
            .get((site.int(attribute).unwrap_or(1) as usize).wrapping_sub(1))
            .copied()
            .unwrap_or("?")
    };
    format!("an atomic ({}, {})", name("sem", &ORDERINGS), name("scope", &SCOPES)).into()
}

/// An atomic op: updates one lane after another, and returns what each found.
pub(crate) struct Atomic {
    what: Rc<str>,
    store: usize,
}

impl Atomic {
    pub fn of(site: &mut Site) -> Self {
        Self { what: describe_atomic(site), store: site.new_store() }
    }

    pub fn run(
        &self,
        machine: &mut Machine,
        accesses: &Accesses,
        value: &Value,
        update: impl Fn(Lane, usize) -> Lane,
    ) -> Run<Value> {
        machine.spend(accesses.lanes.len() as u64 * ACCESS_COST * 4)?;
        machine.threads.access_global(&accesses.lanes, AccessKind::Atomic);
        let mut found = Value::from(Lane::UNDEFINED).spread(value.shape()).into_tensor();
        for access @ &(at, address) in &accesses.lanes {
            let old = machine.memory.peek(address, accesses.element);
            machine
                .memory
                .store(accesses.element, std::slice::from_ref(access), |_| update(old, at));
            found.set(at, old);
        }
        accesses.observe(machine, self.store, value);
        accesses.announce(machine, &self.what);
        Ok(found.into_value())
    }

    /// `kind` is a value of Triton's `RMWOp`.
    pub fn update(
        &self,
        machine: &mut Machine,
        kind: i64,
        accesses: &Accesses,
        value: &Value,
    ) -> Run<Value> {
        let (op, signed) = match kind {
            1 => (Binary::And, true),
            2 => (Binary::Or, true),
            3 => (Binary::Xor, true),
            4 | 5 | EXCHANGE => (Binary::Add, true),
            6 | 8 => (Binary::Max, kind == 6),
            7 | 9 => (Binary::Min, kind == 7),
            _ => return Err(Stop::unsupported("its kind is unknown")),
        };
        let width = accesses.element.width();
        let arithmetic = Arithmetic { op, signed, width, flags: OverflowFlags::default() };
        let sums = matches!(accesses.element, Element::Float(_)) && op == Binary::Add;
        let order = machine.free_order().when(sums);
        if sums {
            machine.record_sum(value);
        }
        self.run(machine, accesses, value, |old, at| {
            let new = value.lane(at);
            let (x, y) = (old.float(), new.float());
            let bits = match (accesses.element, op) {
                _ if kind == EXCHANGE => return new,
                (Element::Float(format), Binary::Max) => format.round(max_number(x, y)).to_bits(),
                (Element::Float(format), Binary::Min) => {
                    format.round(-max_number(-x, -y)).to_bits()
                }
                (Element::Float(format), _) => format.round(x + y).to_bits(),
                _ => arithmetic.apply(old.bits, new.bits).unwrap_or_default(),
            };
            Lane { bits, marks: old.marks | new.marks | order }
        })
    }
}

pub(super) fn load(site: &Site) -> Run<Action> {
    let element = site.operand(0)?.pointee()?;
    let effect = match site.has("sem") {
        true => Some(describe_atomic(site)),
        false => describe_volatile(site),
    };
    Ok(action(move |machine, operands| {
        require_same_shapes(&operands)?;
        let accesses = Accesses::new(machine, element, &operands[0], operands.get(1))?;
        if let Some(what) = &effect {
            accesses.announce(machine, what);
        }
        let unset = if operands.len() == 1 { Lane::default() } else { Lane::UNDEFINED };
        let fallback = operands.get(2).cloned().unwrap_or(unset.into());
        Ok(smallvec![accesses.load(machine, fallback.spread(operands[0].shape()))])
    }))
}

pub(super) fn store(site: &mut Site) -> Run<Action> {
    let (element, store) = (site.operand(0)?.pointee()?, site.new_store());
    well_formed(site.operand(1)?.element == element)?;
    Ok(action(move |machine, operands| {
        require_same_shapes(&operands)?;
        Accesses::new(machine, element, &operands[0], operands.get(2))?.store(
            machine,
            store,
            &operands[1],
        );
        Ok(Values::new())
    }))
}

pub(super) fn atomic_update(site: &mut Site) -> Run<Action> {
    let (element, kind) = (site.operand(0)?.pointee()?, site.int("atomic_rmw_op")?);
    well_formed(site.operand(1)?.shape()? == site.operand(0)?.shape()?)?;
    let atomic = Atomic::of(site);
    Ok(action(move |machine, operands| {
        require_same_shapes(&operands)?;
        let accesses = Accesses::new(machine, element, &operands[0], operands.get(2))?;
        Ok(smallvec![atomic.update(machine, kind, &accesses, &operands[1])?])
    }))
}

pub(super) fn atomic_store(site: &mut Site) -> Run<Action> {
    let (element, atomic) = (site.operand(0)?.pointee()?, Atomic::of(site));
    Ok(action(move |machine, operands| {
        require_same_shapes(&operands)?;
        let accesses = Accesses::new(machine, element, &operands[0], operands.get(2))?;
        atomic.update(machine, EXCHANGE, &accesses, &operands[1]).map(|_| Values::new())
    }))
}

pub(super) fn atomic_compare_and_swap(site: &mut Site) -> Run<Action> {
    let (element, atomic) = (site.operand(0)?.pointee()?, Atomic::of(site));
    well_formed(site.operand(2)?.shape()? == site.operand(0)?.shape()?)?;
    Ok(action(move |machine, operands| {
        require_same_shapes(&operands)?;
        let accesses = Accesses::new(machine, element, &operands[0], operands.get(3))?;
        let swap = |old: Lane, at| {
            let expected = operands[1].lane(at);
            let new = if old.bits == expected.bits { operands[2].lane(at) } else { old };
            new.marked(old.marks | expected.marks)
        };
        Ok(smallvec![atomic.run(machine, &accesses, &operands[2], swap)?])
    }))
}
