//! Calls of functions and builtins.

use std::time::Instant;

use rewarp_dsl::code::{Evaluation, Expr, Function, FunctionId, Stmt};

use super::stmt::Flow;
use super::{Arguments, Machine};
use crate::Val;
use crate::stop::Eval;
use crate::val::missing;

/// How deep calls may nest. A recursion may follow a chain of ops, so each op allows one more.
const BASE_DEPTH: usize = 10_000;

impl Machine<'_> {
    /// Pushes the arguments, and returns where they start.
    #[inline]
    pub(super) fn push_arguments(&mut self, arguments: &[Expr]) -> Eval<usize> {
        let start = self.stack.len();
        for argument in arguments {
            let value = self.eval(argument)?;
            self.stack.push(value);
        }
        Ok(start)
    }

    #[inline(never)]
    pub(super) fn call_builtin(
        &mut self,
        index: usize,
        arguments: &[Expr],
        call: &Expr,
    ) -> Eval<Val> {
        let result = match arguments {
            [only] => {
                let value = self.eval(only)?;
                let result = self.run_builtin(index, std::slice::from_ref(&value));
                value.discard();
                result
            }
            _ => self.run_builtin_on(index, arguments),
        };
        match &result {
            Ok(made) => self.charge(made),
            Err(_) => return result.map_err(|stop| stop.at(call.span)),
        }
        result
    }

    #[inline(always)]
    fn run_builtin(&mut self, index: usize, arguments: &[Val]) -> Eval<Val> {
        if self.analyses.is_reading() {
            self.note_builtin(index, arguments);
        }
        (self.builtins[index].run)(self, arguments)
    }

    #[inline(never)]
    fn run_builtin_on(&mut self, index: usize, arguments: &[Expr]) -> Eval<Val> {
        if let [a, b] = arguments {
            let values = [self.eval(a)?, self.eval(b)?];
            return self.run_builtin(index, &values);
        }
        let mut values = Arguments::new();
        for argument in arguments {
            values.push(self.eval(argument)?);
        }
        self.run_builtin(index, &values)
    }

    /// Calls a function value.
    pub(crate) fn apply(&mut self, function: &Val, arguments: &[Val]) -> Eval<Val> {
        let start = self.stack.len();
        self.stack.extend_from_slice(arguments);
        self.invoke_value(function, start)
    }

    pub(super) fn invoke_value(&mut self, function: &Val, start: usize) -> Eval<Val> {
        let Val::Function(closure) = function else { return Err(missing()) };
        self.invoke(closure.function, start, &closure.captured)
    }

    /// Calls a function on the arguments from `start` up, and pops them.
    #[inline]
    pub(super) fn invoke(&mut self, id: FunctionId, start: usize, captured: &[Val]) -> Eval<Val> {
        let function = &self.program.functions[id];
        match &function.evaluation {
            Evaluation::EachCall => self.run_body(id, start, captured),
            Evaluation::CachedUntilChange if self.analyses.is_reading() => {
                self.call_for_fact(id, start)
            }
            Evaluation::CachedUntilChange => self.call_through_cache(id, start),
            Evaluation::Cached => self.cached_call(id, start),
            Evaluation::Analysis { initial } => self.query(id, Some(initial), start),
            Evaluation::Interface(interface) => self.dispatch(id, interface, start),
        }
    }

    #[inline(never)]
    fn cached_call(&mut self, id: FunctionId, start: usize) -> Eval<Val> {
        if let Some(known) = self.cached[id].get(&self.stack[start..]).cloned() {
            self.pop_to(start);
            return Ok(known);
        }
        let arguments = self.stack[start..].iter().cloned().collect();
        let guesses = self.analyses.guesses;
        let result = self.run_body(id, start, &[])?;
        // An analysis in progress may still change what it has told this call.
        if guesses == self.analyses.guesses || self.analyses.is_settled() {
            self.cached[id].insert(arguments, result.clone());
        }
        Ok(result)
    }

    #[inline(always)]
    pub(super) fn run_body(&mut self, id: FunctionId, start: usize, captured: &[Val]) -> Eval<Val> {
        match self.ledger.report.functions.is_empty() {
            true => self.run_frame(&self.program.functions[id], start, captured),
            false => self.run_timed(id, start, captured),
        }
    }

    #[cold]
    fn run_timed(&mut self, id: FunctionId, start: usize, captured: &[Val]) -> Eval<Val> {
        let (started, earlier) = (Instant::now(), self.ledger.time_in_functions);
        let result = self.run_frame(&self.program.functions[id], start, captured);
        let own = started.elapsed().saturating_sub(self.ledger.time_in_functions - earlier);
        self.ledger.time_in_functions += own;
        let (calls, time) = &mut self.ledger.report.functions[id];
        (*calls, *time) = (*calls + 1, *time + own);
        result
    }

    #[inline(never)]
    fn run_frame(&mut self, function: &Function, start: usize, captured: &[Val]) -> Eval<Val> {
        self.burn_fuel()?;
        if self.depth > BASE_DEPTH && self.depth > BASE_DEPTH + self.module.op_capacity() {
            return Err(format!(
                "calls nest more than {BASE_DEPTH} deep: `{}` seems to recurse without end",
                function.name
            )
            .into());
        }
        self.stack.resize_with(start + function.slots, || Val::None);
        for (&slot, value) in function.captures.iter().zip(captured) {
            self.stack[start + slot] = value.clone();
        }
        let caller = std::mem::replace(&mut self.base, start);
        self.depth += 1;
        let result = stacker::maybe_grow(512 << 10, 8 << 20, || match &function.body[..] {
            [Stmt::Return(value)] => self.eval(value),
            body => Ok(if let Flow::Return(value) = self.block(body)? { value } else { Val::None }),
        });
        self.depth -= 1;
        self.base = caller;
        self.pop_to(start);
        result
    }
}
