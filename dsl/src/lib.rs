//! Rule files to checked programs and matchers. Runs nothing, and names no op.

pub mod bytecode;
mod check;
pub mod choice;
pub mod code;
pub mod declare;
mod extensions;
mod lint;
mod load;
pub mod matcher;
mod problem;
pub mod program;
mod saved;
pub mod ty;

use rewarp_ir::{Diagnostic, Registry};

pub use load::{Includes, RuleFile};
pub use program::Program;
pub use saved::Lazy;

/// A word that an editor puts at its cursor, to learn from [`Program::choices`] what may stand there.
pub const CURSOR: &str = "__cursor__";

/// A function or field that the engine implements.
#[derive(Clone, Copy, Debug)]
pub struct BuiltinDecl {
    pub kind: BuiltinKind,
    /// Such as `len<T>(list: List<T>) -> Int`. A field takes its owner. Names may be overloaded.
    pub signature: &'static str,
    pub doc: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltinKind {
    Function,
    Field,
    /// Changes the IR.
    Rewrite,
}

impl BuiltinDecl {
    pub fn name(&self) -> &'static str {
        &self.signature[..self.signature.find(['(', '<']).unwrap_or(0)]
    }
}

/// What rule files can refer to without defining it.
pub struct Environment<'a> {
    pub builtins: &'a [BuiltinDecl],
    pub registry: Registry,
    pub includes: &'a dyn Includes,
    /// Earlier rule files, whose clauses for interfaces count here too.
    pub extensions: &'a [RuleFile],
    /// Whether to do also what only an author needs: check what nothing uses in built-in files,
    /// look for rules that cannot fire, and record [`Program::references`].
    pub thorough: bool,
}

/// Checks a rule file. The program may only be run if no diagnostic is an error.
pub fn compile(file: RuleFile, environment: &Environment<'_>) -> (Program, Vec<Diagnostic>) {
    let mut problems = problem::Problems::default();
    let files = load::load(file, environment, &mut problems);
    let (registry, mut diagnostics) = load::declarations(&files, &environment.registry);
    let mut program = check::check(&files, registry, environment, &mut problems);
    program.choices = problems.take_choices();
    if environment.thorough && problems.errors == 0 {
        lint::lint(&program, &files, environment.builtins, &mut problems);
    }
    diagnostics.extend(problems.into_diagnostics(&program.sources));
    (program, diagnostics)
}
