//! Calls of functions and builtins.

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
        let run = self.builtins[index].run;
        let result = match arguments {
            [only] => {
                let value = self.eval(only)?;
                let result = run(self, std::slice::from_ref(&value));
                value.discard();
                result
            }
            _ => self.run_builtin(index, arguments),
        };
        match &result {
            Ok(made) => self.charge(made),
            Err(_) => return result.map_err(|stop| stop.at(call.span)),
        }
        result
    }

    #[inline(never)]
    fn run_builtin(&mut self, index: usize, arguments: &[Expr]) -> Eval<Val> {
        let run = self.builtins[index].run;
        if let [a, b] = arguments {
            let values = [self.eval(a)?, self.eval(b)?];
            return run(self, &values);
        }
        let mut values = Arguments::new();
        for argument in arguments {
            values.push(self.eval(argument)?);
        }
        run(self, &values)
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
            Evaluation::EachCall => self.run_body(function, start, captured),
            Evaluation::CachedUntilChange => self.call_through_cache(id, start),
            Evaluation::Cached => self.cached_call(id, start),
            Evaluation::Analysis { initial } => self.query(id, initial, start),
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
        let result = self.run_body(&self.program.functions[id], start, &[])?;
        // An analysis in progress may still change what it has told this call.
        if guesses == self.analyses.guesses || self.analyses.is_settled() {
            self.cached[id].insert(arguments, result.clone());
        }
        Ok(result)
    }

    #[inline(never)]
    pub(super) fn run_body(
        &mut self,
        function: &Function,
        start: usize,
        captured: &[Val],
    ) -> Eval<Val> {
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
