//! A checked rule file with all that it includes.

use rewarp_ir::{Diagnostic, Registry, Source, Symbol, Type};
use rewarp_syntax::ast::Name;
use serde::{Deserialize, Serialize};

use crate::Lazy;
use crate::bytecode::Bytecode;
use crate::code::{Const, Expr, Function, FunctionId, Slot, Span, Stmt};
use crate::matcher::{DecisionTree, Step};
use crate::ty::Ty;

/// An index into [`Program::patterns`].
pub type PatternId = usize;

/// What the engine runs. It may be shared between threads.
#[derive(Default, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Program {
    /// By [`Span::file`]; the first is the file that was asked for.
    #[serde(skip)]
    pub sources: Vec<Source>,
    /// The built-in declarations and those of these files.
    #[serde(skip)]
    pub registry: Registry,
    pub functions: Vec<Function>,
    /// In source order, with an included file's in place of its `#include`.
    pub patterns: Vec<Pattern>,
    /// What running the file does.
    pub phases: Vec<Phase>,
    /// Whether to treat constants and visit nested ops exactly as MLIR's driver does, for PDLL.
    pub follows_mlir: bool,
    pub options: Vec<RuleOption>,
    /// Those of the first file.
    pub tests: Vec<Test>,
    pub hints: Vec<Hint>,
    /// Each takes the module before and after.
    pub properties: Vec<FunctionId>,
    /// The top-level functions that were checked and take no type parameters.
    pub exports: Vec<Export>,
    /// The interfaces that these files have clauses for, not counting the built-in files.
    pub extended_interfaces: Vec<Symbol>,
    /// Each use of a name in the first file.
    #[serde(skip)]
    pub references: Vec<Reference>,
    /// The names that would fit where a name ends in [`crate::CURSOR`].
    pub choices: Vec<String>,
    #[serde(skip)]
    pub(crate) bytecode: Bytecode,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Pattern {
    /// Its own, or else its file and line.
    pub name: String,
    pub span: Span,
    /// Its whole text.
    pub extent: Span,
    pub benefit: i64,
    /// A price for each op, whose sum the rewrite has to lower.
    pub cheaper: Option<Expr>,
    pub root: Slot,
    pub slots: usize,
    /// The named variables of the match.
    pub variables: Vec<(Symbol, Slot)>,
    pub steps: Vec<Step>,
    pub rewrite: Lazy<Vec<Stmt>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Phase {
    /// As reports show it.
    pub label: String,
    pub span: Span,
    pub kind: PhaseKind,
    /// Where a compiler that hosts the rules runs it. Commands run every phase.
    pub places: Vec<Place>,
}

/// A point in the pipeline of a compiler that hosts the rules.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Place {
    pub span: Span,
    pub relation: Relation,
    pub pass: String,
    /// Which run of the pass, from 0, or -1 for the last. `None` stands for all.
    pub run: Option<i8>,
    /// The part of the pipeline that the pass is in.
    pub stage: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Relation {
    Before,
    Instead,
    After,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum PhaseKind {
    /// Until no rule matches.
    Greedy(DecisionTree),
    /// Offers each op that is there now to the rules, once.
    Once {
        rules: DecisionTree,
        reverse: bool,
    },
    Cse,
    /// Until a round fires no rule.
    Repeat(Vec<Phase>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuleOption {
    pub name: String,
    pub span: Span,
    pub ty: Ty,
    /// If there are any, the only strings allowed.
    pub choices: Vec<String>,
    /// Of the option [`crate::choice::FORBID`]: the terms and questions that it may name.
    pub forbiddable: Vec<Symbol>,
    pub default: Const,
    /// Values that a tuner should try.
    pub tries: Vec<Const>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Test {
    pub name: String,
    pub span: Span,
    pub settings: Vec<(String, String)>,
    pub target: Option<Name>,
    pub before: Name,
    pub after: Option<Name>,
    /// Whether the rules should leave the IR as it is.
    pub unchanged: bool,
    pub equivalent: Option<Equivalent>,
    /// Seeds an order of the ops, and of rules of equal benefit.
    pub shuffle: Option<u64>,
    /// Text that some remark has to hold.
    pub remarks: Vec<Name>,
}

/// The check that the output computes the same, and that the properties hold.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Equivalent {
    /// Of the inputs.
    pub seed: u64,
}

/// What the program generator should favour.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hint {
    /// None stands for all.
    pub patterns: Vec<PatternId>,
    pub ops: Vec<Symbol>,
    pub elements: Vec<Type>,
    pub sizes: Vec<i64>,
    pub ranks: Vec<usize>,
    /// Of constants and attributes.
    pub values: Vec<Const>,
    pub targets: Vec<Name>,
    /// Options, each with the values to choose from.
    pub settings: Vec<(String, Vec<String>)>,
    /// Programs to mutate.
    pub examples: Vec<Name>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Export {
    pub function: FunctionId,
    pub ty: Lazy<Ty>,
}

#[derive(Clone, Debug)]
pub struct Reference {
    pub span: Span,
    pub ty: Ty,
    pub target: Referent,
}

#[derive(Clone, Copy, Debug)]
pub enum Referent {
    /// A variable or an item, by the span of its name.
    Defined(Span),
    Builtin(usize),
    /// An op or attribute that may have a declaration.
    Declared(Symbol),
    Field,
}

impl Program {
    /// An error that points into a rule file.
    pub fn error_at(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).label(self.source(span), span.range(), "")
    }

    pub fn source(&self, span: Span) -> &Source {
        &self.sources[span.file as usize]
    }

    pub fn text(&self, span: Span) -> &str {
        &self.source(span).text()[span.range()]
    }

    /// The top-level function of this name, nearest to the first file.
    pub fn export(&self, name: &str) -> Option<&Export> {
        let named =
            self.exports.iter().filter(|export| self.functions[export.function].name == name);
        named.min_by_key(|export| self.functions[export.function].span.file)
    }
}

impl RuleOption {
    /// Reads a setting as a user types it.
    pub fn parse(&self, text: &str) -> Result<Const, String> {
        if !self.forbiddable.is_empty() {
            crate::choice::prohibitions(text, &self.forbiddable)?;
        }
        let allowed = self.choices.is_empty() || self.choices.iter().any(|choice| choice == text);
        let (value, wanted) = match self.ty {
            Ty::Int => (text.parse().ok().map(Const::Int), "an integer".to_owned()),
            Ty::Float => (text.parse().ok().map(Const::Float), "a number".to_owned()),
            Ty::Bool => (text.parse().ok().map(Const::Bool), "true or false".to_owned()),
            _ => (
                allowed.then(|| Const::String(Symbol::new(text))),
                format!("one of {}", self.choices.join(", ")),
            ),
        };
        value.ok_or_else(|| format!("the option `{}` takes {wanted}, not `{text}`", self.name))
    }
}

impl Phase {
    /// Adds the patterns that this phase may fire.
    pub fn collect_patterns(&self, patterns: &mut Vec<PatternId>) {
        match &self.kind {
            PhaseKind::Greedy(rules) | PhaseKind::Once { rules, .. } => {
                patterns.extend(rules.patterns())
            }
            PhaseKind::Repeat(phases) => {
                phases.iter().for_each(|phase| phase.collect_patterns(patterns))
            }
            PhaseKind::Cse => {}
        }
    }
}
