//! Frames of registers. They lie outside the machine, so a builtin can borrow its arguments where they are.

use rewarp_dsl::bytecode::{Operand, Register};

use super::Machine;
use crate::Val;

/// The registers that are allocated at a time. A callee's frame starts within its caller's, while there is room.
const SEGMENT: usize = 256;
const NONE: &Val = &Val::None;

pub(super) trait Frame {
    fn read(&self, operand: Operand) -> &Val;
    fn at(&mut self, register: Register) -> &mut Val;
    /// Drops what the registers own. Nothing reads a register before it has written it.
    fn sweep(&mut self);
}

impl Frame for [Val] {
    #[inline(always)]
    fn read(&self, Operand { register, mut path }: Operand) -> &Val {
        let mut value = &self[register as usize];
        while path != 0 {
            let Val::List(items) = value else { return NONE };
            value = items.get((path as u8 as usize).wrapping_sub(1)).unwrap_or(NONE);
            path >>= 8;
        }
        value
    }

    #[inline(always)]
    fn at(&mut self, register: Register) -> &mut Val {
        &mut self[register as usize]
    }

    #[inline]
    fn sweep(&mut self) {
        self.iter_mut().for_each(|value| {
            if value.owns_memory() {
                value.put(Val::None);
            }
        });
    }
}

impl Machine<'_> {
    /// Lends out at least this many registers, of which `work` has to sweep any further ones that it uses.
    #[inline]
    pub(super) fn with_frame<T>(
        &mut self,
        registers: usize,
        work: impl FnOnce(&mut Self, &mut [Val]) -> T,
    ) -> T {
        let spare = self.segments.pop().filter(|segment| segment.len() >= registers);
        let mut segment =
            spare.unwrap_or_else(|| (0..registers.max(SEGMENT)).map(|_| Val::None).collect());
        let result = work(self, &mut segment);
        segment[..registers].sweep();
        self.segments.push(segment);
        result
    }
}
