//! Runs the `verify` and `means` clauses of ops, for the verifier and the interpreter.

use std::sync::OnceLock;

use rewarp_dsl::code::FunctionId;
use rewarp_dsl::{Program, RuleFile};
use rewarp_ir::{ClauseRunner, Diagnostic, MEANS, Module, Op, Registry, VERIFY};
use rewarp_rewrite::{Machine, Settings};

use super::{builtin, includes, rules, targets};

pub(crate) const LIBRARY: &str = "lib/ops.rw";

/// The library that declares both interfaces, checked when an op first needs it.
#[derive(Default)]
pub(crate) struct Clauses {
    /// The user's declarations and rule files, if they change what the built-in ones give.
    users: Option<(Registry, Vec<RuleFile>)>,
    program: OnceLock<Result<Program, Diagnostic>>,
}

impl Clauses {
    pub fn with_users(registry: Registry, files: Vec<RuleFile>) -> Clauses {
        Clauses { users: Some((registry, files)), program: OnceLock::new() }
    }

    fn load(&self) -> Result<Program, Diagnostic> {
        let library = includes::built_in(LIBRARY)
            .ok_or_else(|| Diagnostic::error(format!("{LIBRARY} is missing")))?;
        let (registry, files) = self.users.clone().unwrap_or((builtin::registry(), Vec::new()));
        let (program, diagnostics) = rules::compile_after(&library, &registry, &files);
        diagnostics.into_iter().find(Diagnostic::is_error).map_or(Ok(program), Err)
    }

    fn machine<'a>(
        &'a self,
        module: &'a mut Module,
        interface: &str,
    ) -> Result<(Machine<'a>, FunctionId), Diagnostic> {
        let program = self.program.get_or_init(|| self.load()).as_ref().map_err(Clone::clone)?;
        let missing = || Diagnostic::error(format!("{LIBRARY} has no `{interface}`"));
        let function = program.export(interface).ok_or_else(missing)?.function;
        let settings =
            Settings { stand_in: targets::stand_in, ..Settings::new(targets::layouts()) };
        Ok((Machine::new(program, module, &settings).with_small_cache(), function))
    }
}

impl ClauseRunner for Clauses {
    fn verify(&self, module: &mut Module, ops: &[Op]) -> Result<(), Diagnostic> {
        let (mut machine, verify) = self.machine(module, VERIFY)?;
        ops.iter().try_for_each(|&op| machine.require(verify, op))
    }

    fn expand(&self, module: &mut Module, ops: &[Op]) -> Result<(), Diagnostic> {
        let (mut machine, means) = self.machine(module, MEANS)?;
        ops.iter().try_for_each(|&op| machine.expand(means, op))
    }
}
