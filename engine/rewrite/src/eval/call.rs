//! Calls of functions. A callee's frame starts with its arguments.

use std::time::Instant;

use rewarp_dsl::bytecode::{Chunk, Unit};
use rewarp_dsl::code::{Evaluation, FunctionId};

use super::Machine;
use super::frame::Frame;
use crate::Val;
use crate::stop::Eval;
use crate::val::missing;

/// How deep calls may nest. A recursion may follow a chain of ops, so each op allows one more.
const BASE_DEPTH: usize = 10_000;
/// How many calls may pass before the native stack is measured again.
const CALLS_PER_STACK_CHECK: usize = 4;

#[inline]
pub(super) fn with_stack_room<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(512 << 10, 8 << 20, work)
}

impl Machine<'_> {
    /// Calls a function value.
    pub(crate) fn apply(&mut self, function: &Val, arguments: &[Val]) -> Eval<Val> {
        let Val::Function(closure) = function else { return Err(missing()) };
        self.call_with(closure.function, arguments, &closure.captured)
    }

    pub(super) fn call_with(
        &mut self,
        id: FunctionId,
        arguments: &[Val],
        captured: &[Val],
    ) -> Eval<Val> {
        self.with_frame(arguments.len(), |machine, frame| {
            frame[..arguments.len()].clone_from_slice(arguments);
            machine.call(id, frame, arguments.len(), captured)
        })
    }

    #[inline]
    pub(super) fn call(
        &mut self,
        id: FunctionId,
        frame: &mut [Val],
        count: usize,
        captured: &[Val],
    ) -> Eval<Val> {
        match &self.program.functions[id].evaluation {
            Evaluation::EachCall => self.run_body(id, frame, captured),
            Evaluation::CachedUntilChange if self.analyses.is_reading() => {
                self.call_for_fact(id, frame, count)
            }
            Evaluation::CachedUntilChange => self.call_through_cache(id, frame, count),
            Evaluation::Cached => self.cached_call(id, frame, count),
            Evaluation::Analysis { .. } => self.query(id, true, frame, count),
            Evaluation::Interface(interface) => self.dispatch(id, interface, frame, count),
        }
    }

    #[inline(never)]
    fn cached_call(&mut self, id: FunctionId, frame: &mut [Val], count: usize) -> Eval<Val> {
        if let Some(known) = self.cached.get(id).and_then(|known| known.get(&frame[..count])) {
            return Ok(known.clone());
        }
        let arguments = frame[..count].iter().cloned().collect();
        let guesses = self.analyses.guesses;
        let result = self.run_body(id, frame, &[])?;
        // An analysis in progress may still change what it has told this call.
        if guesses == self.analyses.guesses || self.analyses.is_settled() {
            self.cached.resize_with(self.cached.len().max(id + 1), Default::default);
            self.cached[id].insert(arguments, result.clone());
        }
        Ok(result)
    }

    /// Uses up the arguments.
    #[inline(never)]
    pub(super) fn run_body(
        &mut self,
        id: FunctionId,
        frame: &mut [Val],
        captured: &[Val],
    ) -> Eval<Val> {
        self.burn_fuel()?;
        if self.depth > BASE_DEPTH && self.depth > BASE_DEPTH + self.module.op_capacity() {
            let name = &self.program.functions[id].name;
            return Err(format!(
                "calls nest more than {BASE_DEPTH} deep: `{name}` seems to recurse without end"
            )
            .into());
        }
        let chunk = self.chunk(Unit::Function(id));
        (self.depth, self.native_depth) = (self.depth + 1, self.native_depth + 1);
        let is_plain = frame.len() >= chunk.registers
            && self.native_depth % CALLS_PER_STACK_CHECK != 1
            && self.ledger.report.functions.is_empty();
        let result = match is_plain {
            true => self.run_frame(id, chunk, frame, captured),
            false => self.run_with_care(id, chunk, frame, captured),
        };
        (self.depth, self.native_depth) = (self.depth - 1, self.native_depth - 1);
        result
    }

    /// Makes sure of room on both stacks, and times the call if that is asked for.
    #[inline(never)]
    fn run_with_care(
        &mut self,
        id: FunctionId,
        chunk: &Chunk,
        frame: &mut [Val],
        captured: &[Val],
    ) -> Eval<Val> {
        let timing = (!self.ledger.report.functions.is_empty())
            .then(|| (Instant::now(), self.ledger.time_in_functions));
        let result = with_stack_room(|| {
            if frame.len() >= chunk.registers {
                return self.run_frame(id, chunk, frame, captured);
            }
            self.with_frame(chunk.registers, |machine, own| {
                let count = machine.program.functions[id].params;
                own[..count].swap_with_slice(&mut frame[..count]);
                machine.run_frame(id, chunk, own, captured)
            })
        });
        if let Some((started, earlier)) = timing {
            let own = started.elapsed().saturating_sub(self.ledger.time_in_functions - earlier);
            self.ledger.time_in_functions += own;
            let (calls, time) = &mut self.ledger.report.functions[id];
            (*calls, *time) = (*calls + 1, *time + own);
        }
        result
    }

    #[inline(always)]
    fn run_frame(
        &mut self,
        id: FunctionId,
        chunk: &Chunk,
        frame: &mut [Val],
        captured: &[Val],
    ) -> Eval<Val> {
        if !captured.is_empty() {
            let slots = self.program.functions[id].captures.iter();
            slots.zip(captured).for_each(|(&slot, value)| frame[slot].put(value.clone()));
        }
        let result = self.run_entry(chunk, 0, frame);
        frame[..chunk.registers].sweep();
        result
    }
}
