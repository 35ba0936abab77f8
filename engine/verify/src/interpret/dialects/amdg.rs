//! Triton's `amdg` dialect: accesses at a base pointer plus offsets. Masked loads give zeros.

use smallvec::smallvec;

use super::tt::access::{Accesses, Atomic};
use super::{Compiled, action, forward, no_effect, ttg};
use crate::interpret::integer::sign_extend;
use crate::interpret::machine::{Machine, Run, Stop, require_same_shapes};
use crate::interpret::site::Site;
use crate::interpret::threads::Queue;
use crate::interpret::value::{Element, Value, Values, map_bits};

pub(super) fn compile(op: &str, site: &mut Site) -> Compiled {
    Ok(Some(match op {
        "in_thread_transpose" => forward(site),
        "buffer_load" => {
            let (buffer, other) = (Buffer::of(site, 0, 3)?, site.segment(4)?.next());
            action(move |machine, operands| Ok(smallvec![buffer.load(machine, &operands, other)?]))
        }
        "buffer_load_to_local" => {
            let (buffer, other) = (Buffer::of(site, 1, 3)?, site.segment(4)?.next());
            let tokens = no_effect(site);
            site.program().synchronizes = true;
            action(move |machine, operands| {
                machine.threads.start_transfer(Queue::Copy);
                let loaded = buffer.load(machine, &operands, other)?;
                ttg::write(machine, &operands[0], &loaded)?;
                tokens(machine, operands)
            })
        }
        "buffer_store" => {
            let (buffer, store) = (Buffer::of(site, 1, 4)?, site.new_store());
            action(move |machine, operands| {
                buffer.accesses(machine, &operands)?.store(machine, store, &operands[0]);
                Ok(Values::new())
            })
        }
        "buffer_atomic_rmw" => {
            let (buffer, kind) = (Buffer::of(site, 0, 4)?, site.int("atomic_rmw_op")?);
            let (atomic, value) = (Atomic::of(site), site.segment(2)?.next());
            let value = value.ok_or(Stop::unsupported("it has no value"))?;
            action(move |machine, operands| {
                let accesses = buffer.accesses(machine, &operands)?;
                Ok(smallvec![atomic.update(machine, kind, &accesses, &operands[value])?])
            })
        }
        _ => return Ok(None),
    }))
}

/// Where an op keeps its base pointer, which the offsets follow, and its mask.
struct Buffer {
    element: Element,
    base: usize,
    offset_width: u32,
    mask: Option<usize>,
}

impl Buffer {
    fn of(site: &Site, base: usize, mask_segment: usize) -> Run<Self> {
        let (element, offset_width) =
            (site.operand(base)?.pointee()?, site.operand(base + 1)?.int_width()?);
        Ok(Self { element, base, offset_width, mask: site.segment(mask_segment)?.next() })
    }

    fn accesses(&self, machine: &mut Machine, operands: &[Value]) -> Run<Accesses> {
        require_same_shapes(operands)?;
        let parts = [operands[self.base].clone(), operands[self.base + 1].clone()];
        let pointers = map_bits(&parts, |[base, offset]| {
            let offset = sign_extend(offset, self.offset_width) as u64;
            base.wrapping_add(offset.wrapping_mul(self.element.bytes()))
        });
        Accesses::new(machine, self.element, &pointers, self.mask.map(|at| &operands[at]))
    }

    fn load(&self, machine: &mut Machine, operands: &[Value], other: Option<usize>) -> Run<Value> {
        let fallback = other.map_or(0.into(), |at| operands[at].clone());
        let fallback = fallback.spread(operands[self.base + 1].shape());
        Ok(self.accesses(machine, operands)?.load(machine, fallback))
    }
}
