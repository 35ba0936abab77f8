//! Resolves names and checks types, turning syntax trees into a [`Program`].

mod build;
mod call;
mod choice;
mod collections;
mod constraint;
mod control;
mod declared;
mod enums;
mod expr;
mod fields;
mod function;
mod interface;
mod items;
mod op_match;
mod operators;
mod passes;
mod pattern;
mod pdll;
mod places;
mod scope;
mod stmt;
mod tests_and_hints;
mod types;

use std::rc::Rc;

use rewarp_ir::Registry;
use rewarp_syntax::ast::{self, Span};
use rustc_hash::FxHashMap;

use crate::Environment;
use crate::code::{Const, Expr, ExprKind, FunctionId};
use crate::load::Loaded;
use crate::problem::{Problem, Problems};
use crate::program::{Program, Reference, Referent};
use crate::ty::Ty;
use function::Signature;
use items::{ItemId, Meaning};
use scope::Context;

/// The names that builtins had in earlier releases, each with today's.
const FORMER_BUILTINS: &[(&str, &str)] = &[("cheapest_answers", "min_cut")];

/// An expression with its type.
#[derive(Clone)]
struct Typed {
    expr: Expr,
    ty: Ty,
}

impl Typed {
    fn new(kind: ExprKind, ty: Ty, span: Span) -> Self {
        Self { expr: Expr { kind, span }, ty }
    }

    fn constant(value: Const, ty: Ty, span: Span) -> Self {
        Self::new(ExprKind::Const(value), ty, span)
    }

    /// Stands for an expression whose error has been reported.
    fn error(span: Span) -> Self {
        Self::constant(Const::None, Ty::Never, span)
    }

    fn unit(span: Span) -> Self {
        Self::constant(Const::None, Ty::unit(), span)
    }

    fn span(&self) -> Span {
        self.expr.span
    }

    fn at(self, span: Span) -> Self {
        Self::new(self.expr.kind, self.ty, span)
    }

    /// Puts the expression inside another at the same place.
    fn wrap(self, outer: impl FnOnce(Box<Expr>) -> ExprKind, ty: Ty) -> Self {
        let span = self.span();
        Self::new(outer(Box::new(self.expr)), ty, span)
    }
}

struct Checker<'a> {
    files: &'a [Loaded],
    environment: &'a Environment<'a>,
    problems: &'a mut Problems,
    program: Program,
    /// Each file's own top-level names.
    names: Vec<FxHashMap<&'a str, ItemId>>,
    /// For each file: itself, then what it includes, nearest first.
    visible: Vec<Vec<usize>>,
    meanings: FxHashMap<ItemId, Meaning>,
    /// Functions with a known signature whose bodies wait their turn.
    unchecked: Vec<(FunctionId, &'a ast::Function)>,
    signatures: FxHashMap<FunctionId, Rc<Signature<'a>>>,
    builtins: FxHashMap<&'static str, Vec<usize>>,
    builtin_signatures: FxHashMap<usize, Rc<Signature<'a>>>,
    /// The dialects named so far, where fields of attributes are looked for first.
    dialects: Vec<&'static str>,
    /// The default arguments being checked.
    defaults: Vec<Span>,
    cx: Context<'a>,
}

pub(crate) fn check<'a>(
    files: &'a [Loaded],
    registry: Registry,
    environment: &'a Environment<'a>,
    problems: &'a mut Problems,
) -> Program {
    let mut builtins: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (index, builtin) in environment.builtins.iter().enumerate() {
        builtins.entry(builtin.name()).or_default().push(index);
    }
    for &(former, name) in FORMER_BUILTINS {
        builtins.insert(former, builtins.get(name).cloned().unwrap_or_default());
    }
    let sources = files.iter().map(|file| file.origin.source.clone()).collect();
    let mut checker = Checker {
        files,
        environment,
        problems,
        program: Program { sources, registry, ..Program::default() },
        names: Vec::new(),
        visible: Vec::new(),
        meanings: FxHashMap::default(),
        unchecked: Vec::new(),
        signatures: FxHashMap::default(),
        builtins,
        builtin_signatures: FxHashMap::default(),
        dialects: Vec::new(),
        defaults: Vec::new(),
        cx: Context::new(0),
    };
    checker.check_items();
    checker.program
}

impl Checker<'_> {
    fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Problem {
        self.problems.error(span, message)
    }

    fn fail(&mut self, span: Span, message: impl Into<String>) -> Typed {
        self.error(span, message);
        Typed::error(span)
    }

    fn refer(&mut self, span: Span, ty: &Ty, target: Referent) {
        if span.file == 0 && self.environment.thorough {
            self.program.references.push(Reference { span, ty: ty.clone(), target });
        }
    }
}

/// Runs a step of a recursion whose depth the rule file decides.
pub(crate) fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, step)
}
