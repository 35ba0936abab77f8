//! Calls of interfaces, which run the clauses of the op that they are given.

use std::rc::Rc;

use rewarp_dsl::code::{FunctionId, Interface};
use rewarp_ir::{Change, Diagnostic, InsertPoint, Op};

use super::{Arguments, Machine};
use crate::Val;
use crate::stop::Eval;

/// How often the ops that one op expands into may expand in their turn, in all.
const MAX_EXPANSIONS: usize = 1000;

impl Machine<'_> {
    /// Fails unless an `Interface all` holds of the op. A clause's text is worded to follow the op's name.
    pub fn require(&mut self, interface: FunctionId, op: Op) -> Result<(), Diagnostic> {
        self.remarks.clear();
        let holds = self.evaluate(interface, &[op.into()]);
        if holds.map_err(|error| self.module.label(error, op, "for this op"))? != false.into() {
            return Ok(());
        }
        let name = self.module.name(op);
        Err(match self.remarks.pop() {
            Some((_, text)) => self.module.label(
                Diagnostic::error(format!("`{name}` {}", text.show(self.module))),
                op,
                "",
            ),
            None => {
                let error = Diagnostic::error(format!("`{name}` fails one of its checks"));
                let check = self.failed_clause;
                self.module.label(error, op, "").label(
                    self.program.source(check),
                    check.range(),
                    "this one",
                )
            }
        })
    }

    /// Runs an `Interface Rewrite` on the op, then on each op that this builds, and so on.
    pub fn expand(&mut self, interface: FunctionId, op: Op) -> Result<(), Diagnostic> {
        let (mut pending, mut expansions) = (vec![op], 0);
        let name = self.module.name(op);
        while let Some(next) = pending.pop() {
            if !self.module.is_live(next) {
                continue;
            }
            let start = self.module.checkpoint();
            self.reset();
            (self.origin, self.points) = (next, vec![InsertPoint::Before(next)]);
            if let Err(stop) = self.call_with(interface, &[next.into()], &[]) {
                self.module.rollback(start);
                if stop.declined_at().is_none() {
                    return Err(stop.into_diagnostic(self.program));
                }
            }
            self.verify_changes(start).map_err(|mut fault| {
                fault.message = format!("`{name}` expands into invalid IR: {}", fault.message);
                fault
            })?;
            let changes = self.module.changes_since(start);
            expansions += usize::from(!changes.is_empty());
            pending.extend(changes.iter().filter_map(|change| match *change {
                Change::Created(new) => Some(new),
                _ => None,
            }));
            if expansions > MAX_EXPANSIONS {
                return Err(Diagnostic::error(format!("`{name}` seems to expand without end")));
            }
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn dispatch(
        &mut self,
        id: FunctionId,
        interface: &Interface,
        frame: &mut [Val],
        count: usize,
    ) -> Eval<Val> {
        let clauses = self.clauses_for(id, interface, frame[0].get()?);
        match *clauses {
            [] => self.run_body(id, frame, &[]),
            [.., strongest] if !interface.is_conjunctive => self.run_body(strongest, frame, &[]),
            _ => self.all_hold(&clauses, frame, count).map(Val::Bool),
        }
    }

    fn clauses_for(&mut self, id: FunctionId, interface: &Interface, op: Op) -> Rc<[FunctionId]> {
        let name = self.module.name(op);
        let find = || interface.clauses_for(name, self.module.spec(op)).into();
        self.clauses.entry((id, name)).or_insert_with(find).clone()
    }

    fn all_hold(&mut self, clauses: &[FunctionId], frame: &mut [Val], count: usize) -> Eval<bool> {
        let arguments: Arguments = frame[..count].iter().cloned().collect();
        for &clause in clauses {
            frame[..count].clone_from_slice(&arguments);
            self.failed_clause = match self.run_body(clause, frame, &[]) {
                Ok(Val::Bool(false)) => self.program.functions[clause].extent,
                Ok(_) => continue,
                Err(stop) => stop.declined_at().ok_or(stop)?,
            };
            return Ok(false);
        }
        Ok(true)
    }
}
