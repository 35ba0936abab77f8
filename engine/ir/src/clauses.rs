//! The parts of declarations that are code in the rule language, which this crate cannot run itself.

use std::borrow::Cow;

use crate::{Diagnostic, Module, Op};

/// The interface by which an op checks itself.
pub const VERIFY: &str = "verify";
/// The interface by which an op expands into others that compute the same.
pub const MEANS: &str = "means";

/// Runs ops' clauses for [`VERIFY`] and [`MEANS`].
pub trait ClauseRunner: Send + Sync {
    /// Reports the first of the ops that fails a check. The module is left as it is.
    fn verify(&self, module: &mut Module, ops: &[Op]) -> Result<(), Diagnostic>;

    /// Replaces those of the ops that have a meaning, and so on for the ops that take their place.
    fn expand(&self, module: &mut Module, ops: &[Op]) -> Result<(), Diagnostic>;
}

impl Module {
    #[inline]
    pub(crate) fn may_have_verify_clause(&self, op: Op) -> bool {
        self.ops[op.index()].info.has_verify_clause || self.registry().has_users_clauses()
    }

    /// Might [`ClauseRunner::expand`] replace the op?
    pub fn may_have_meaning(&self, op: Op) -> bool {
        self.registry().has_users_clauses()
            || self.spec(op).is_some_and(|spec| spec.has_clause(MEANS))
    }

    /// The module with each op that has a meaning replaced by it. The other ops keep their handles.
    pub fn expanded(&self) -> Result<Cow<'_, Module>, Diagnostic> {
        let ops = Vec::from_iter(self.walk(self.root()).filter(|&op| self.may_have_meaning(op)));
        let Some(runner) = self.registry().clause_runner().filter(|_| !ops.is_empty()) else {
            return Ok(Cow::Borrowed(self));
        };
        let mut module = self.clone();
        runner.expand(&mut module, &ops)?;
        module.commit();
        Ok(Cow::Owned(module))
    }

    /// Fails if the meaning of one of the ops is not valid IR. The module is left as it is.
    pub fn verify_meanings(&mut self, ops: &[Op]) -> Result<(), Diagnostic> {
        let ops = Vec::from_iter(ops.iter().copied().filter(|&op| self.may_have_meaning(op)));
        let Some(runner) = self.registry().clause_runner().filter(|_| !ops.is_empty()) else {
            return Ok(());
        };
        let start = self.checkpoint();
        let expanded = runner.expand(self, &ops);
        self.rollback(start);
        expanded
    }
}
