//! Calls of interfaces, which run the clauses of the op that they are given.

use std::rc::Rc;

use rewarp_dsl::code::{FunctionId, Interface};
use rewarp_ir::Op;

use super::Machine;
use crate::Val;
use crate::stop::Eval;

impl Machine<'_> {
    /// Calls an interface on the arguments from `start` up, and pops them.
    #[inline(never)]
    pub(super) fn dispatch(
        &mut self,
        id: FunctionId,
        interface: &Interface,
        start: usize,
    ) -> Eval<Val> {
        let (functions, op) = (&self.program.functions, self.stack[start].get()?);
        let clauses = self.clauses_for(id, interface, op);
        match *clauses {
            [] => self.run_body(&functions[id], start, &[]),
            [.., strongest] if !interface.is_conjunctive => {
                self.run_body(&functions[strongest], start, &[])
            }
            _ => {
                let holds = self.all_hold(&clauses, start);
                self.pop_to(start);
                holds.map(Val::Bool)
            }
        }
    }

    fn clauses_for(&mut self, id: FunctionId, interface: &Interface, op: Op) -> Rc<[FunctionId]> {
        let name = self.module.name(op);
        let find = || interface.clauses_for(name, self.module.spec(op)).into();
        self.clauses.entry((id, name)).or_insert_with(find).clone()
    }

    fn all_hold(&mut self, clauses: &[FunctionId], start: usize) -> Eval<bool> {
        let end = self.stack.len();
        for clause in clauses.iter().map(|&id| &self.program.functions[id]) {
            self.stack.extend_from_within(start..end);
            match self.run_body(clause, end, &[]) {
                Ok(Val::Bool(false)) => return Ok(false),
                Ok(_) => {}
                Err(stop) => return stop.declined_at().map(|_| false).ok_or(stop),
            }
        }
        Ok(true)
    }
}
