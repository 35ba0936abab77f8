//! Checked code: expressions and statements in which every name has become an index.

use std::sync::Arc;

use rewarp_ir::{Attr, AttrSpec, EnumSpec, OpSpec, Symbol, Type};
pub use rewarp_syntax::ast::{BinaryOp, Span};
use serde::{Deserialize, Serialize};

use crate::Lazy;
use crate::choice::Term;
use crate::matcher::Access;

/// A variable's place in its function's frame.
pub type Slot = usize;
/// An index into [`crate::Program::functions`].
pub type FunctionId = usize;

/// A function of any kind but Constraints, which are inlined.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Function {
    pub name: String,
    pub span: Span,
    /// Its whole text.
    pub extent: Span,
    /// Its arguments fill the first slots.
    pub params: usize,
    /// Where the values that it captured go.
    pub captures: Vec<Slot>,
    pub slots: usize,
    pub body: Lazy<Vec<Stmt>>,
    pub evaluation: Evaluation,
}

/// The most arguments of a function whose evaluation is [`Evaluation::CachedUntilChange`].
pub const CACHED_ARGUMENTS: usize = 2;

/// When a function's body runs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Evaluation {
    #[default]
    EachCall,
    /// Once for each list of arguments: neither they nor the body lead to the IR.
    Cached,
    /// Again after the IR has changed: it has a few arguments, each of which is one thing.
    CachedUntilChange,
    /// To a fixpoint that starts from `initial`, and again after the IR has changed.
    Analysis { initial: Expr },
    /// Only for an op that has no clause for it.
    Interface(Interface),
}

/// The clauses that ops have for one interface.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Interface {
    /// Whether all of an op's clauses have to hold. If not, its strongest gives the result.
    pub is_conjunctive: bool,
    /// Of two for the same op or for traits, the later is the stronger.
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Clause {
    pub ops: Classes,
    /// It has the interface's parameters.
    pub function: FunctionId,
}

impl Interface {
    /// An op's clauses, weakest first: those of its traits, of the ops that it is `like`, and its own.
    pub fn clauses_for(&self, name: Symbol, spec: Option<&OpSpec>) -> Vec<FunctionId> {
        let models = spec.map_or(&[][..], |spec| &spec.models);
        let strength = |Clause { ops, .. }: &Clause| {
            let has_trait = ops.traits.iter().any(|&own| spec.is_some_and(|op| op.has_trait(own)));
            let named =
                models.iter().chain([&name]).zip(1..).filter(|own| ops.names.contains(own.0));
            named.map(|(_, strength)| strength).last().or(has_trait.then_some(0))
        };
        let ranked = self.clauses.iter().filter_map(|own| Some((strength(own)?, own.function)));
        let mut ranked: Vec<(usize, FunctionId)> = ranked.collect();
        ranked.sort_by_key(|&(strength, _)| strength);
        ranked.into_iter().map(|(_, function)| function).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Const {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(Symbol),
    Type(Type),
    Attr(Attr),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ExprKind {
    Const(Const),
    Slot(Slot),
    /// An index into [`crate::Program::options`].
    Option(usize),
    /// A function as a value, with what it captures.
    Function(FunctionId, Vec<Expr>),
    Call(FunctionId, Vec<Expr>),
    CallValue(Box<Expr>, Vec<Expr>),
    /// An index into [`crate::Environment::builtins`].
    Builtin(usize, Vec<Expr>),
    /// A list or a tuple.
    List(Vec<Expr>),
    Map(Vec<(Expr, Expr)>),
    Comprehension(Box<Comprehension>),
    /// A tuple's element.
    Element(Box<Expr>, usize),
    Index(Box<Expr>, Box<Expr>),
    Slice(Box<Expr>, Option<Box<Expr>>, Option<Box<Expr>>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    Is(Box<Expr>, Classes),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// Stores the first in the slot, then gives the second.
    Let(Slot, Box<Expr>, Box<Expr>),
    /// An error if it is `none`.
    Required(Box<Expr>, Presence),
    /// An error unless it is `none` or one of these ops.
    Cast(Box<Expr>, Classes),
    ToFloat(Box<Expr>),
    /// The set of a list's elements, or the list of a set's.
    Collect(Box<Expr>),
    /// A part of an op or attribute, or `none`.
    Read(Box<Expr>, Access),
    /// What an attribute holds, or `none`.
    Decode(Box<Expr>, Codec),
    BuildAttr(#[serde(with = "rewarp_ir::saved::attribute")] &'static AttrSpec, Vec<AttrEntry>),
    BuildOp(Box<BuildOp>),
}

/// Why a value that may be `none` is taken not to be.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Presence {
    /// It is only used as if it were not.
    Assumed,
    /// A `!` or a declaration says so.
    Stated,
}

/// How an attribute stands for a plain value.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Codec {
    Bool,
    /// True if the attribute is there.
    Flag,
    Int,
    Float,
    String,
    Type,
    Ints,
    /// Of plain values, or else of attributes.
    List(Option<Box<Codec>>),
    /// The name of its case.
    Enum(#[serde(with = "rewarp_ir::saved::enumeration")] Arc<EnumSpec>),
    /// The names of the flags that are set.
    Flags(#[serde(with = "rewarp_ir::saved::enumeration")] Arc<EnumSpec>),
}

/// What `is` can ask of a type, beside the name of a dialect's type.
pub const TYPE_KINDS: &[&str] =
    &["float", "function", "index", "integer", "memref", "tensor", "vector"];
/// What `is` can ask of an attribute, beside the name of a dialect's attribute.
pub const ATTR_KINDS: &[&str] =
    &["affine_map", "array", "dense", "dictionary", "float", "integer", "string", "type", "unit"];

/// The right side of `is`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Classes {
    pub names: Vec<Symbol>,
    pub traits: Vec<Symbol>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comprehension {
    pub fold: Fold,
    pub value: Expr,
    pub clauses: Vec<Generator>,
}

/// What a comprehension makes of its values. The last three stop as soon as they can.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Fold {
    List,
    Map { key: Expr },
    Any,
    All,
    First,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Generator {
    For(Binding, Expr),
    If(Expr),
    Let(Binding, Expr),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Binding {
    Slot(Slot),
    Tuple(Vec<Binding>, Span),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BuildOp {
    pub name: Symbol,
    pub operands: Vec<Expr>,
    pub attrs: Vec<AttrEntry>,
    pub results: Results,
    pub regions: Vec<BuildRegion>,
}

/// Where a new op's result types come from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Results {
    Given(Vec<Expr>),
    /// From the op in this slot, which it replaces.
    Inherited(Slot),
    /// From its declaration, or else from the op in this slot, which it will replace.
    Inferred(Option<Slot>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum AttrEntry {
    /// `none` leaves the attribute out.
    Named(Symbol, Expr),
    Spread(Expr),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BuildRegion {
    /// Each is one argument for a type, or a list of them for a list of types.
    pub arguments: Vec<(Slot, Expr)>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Stmt {
    Let(Binding, Expr),
    /// Changes the part of a variable that `path` leads to.
    Assign {
        slot: Slot,
        path: Vec<Expr>,
        adds: bool,
        value: Expr,
    },
    Expr(Expr),
    Return(Expr),
    Break,
    Continue,
    If(Vec<(Expr, Vec<Stmt>)>, Vec<Stmt>),
    For(Binding, Expr, Vec<Stmt>),
    While(Expr, Vec<Stmt>),
    /// Unless it holds, the rule declines and its changes are undone.
    Where(Guard),
    /// Builds at a point, or before an op.
    At(Expr, Vec<Stmt>),
    /// Changes that are a firing of their own, on this op. If they are undone, so are the assignments to these slots.
    Fire(Expr, Vec<Slot>, Vec<Stmt>),
    /// A loop over the starts and all that its body visits, each once.
    Explore {
        binding: Binding,
        starts: Expr,
        is_depth_first: bool,
        body: Vec<Stmt>,
    },
    Visit(Expr),
    /// Gathers the body's terms, and leaves in each question's slot the set of keys whose answer is yes.
    Minimize {
        span: Span,
        questions: Vec<(Symbol, Slot)>,
        body: Vec<Stmt>,
    },
    /// What one `pay` or `require` comes to.
    Terms(Vec<Term>),
    Erase(Expr),
    /// The op is held in the slot while `with` is built.
    Replace {
        op: Expr,
        slot: Slot,
        with: Expr,
        /// PDLL does not compare the types.
        is_pdll: bool,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Guard {
    pub condition: Expr,
    pub remark: Option<Expr>,
}

impl Stmt {
    /// Visits the statements and expressions of a body, at any depth.
    pub fn walk<'s>(
        body: &'s [Stmt],
        statement: &mut impl FnMut(&'s Stmt),
        expr: &mut impl FnMut(&'s Expr),
    ) {
        let mut pending: Vec<&Stmt> = body.iter().collect();
        while let Some(next) = pending.pop() {
            statement(next);
            let own: Vec<&Expr> = match next {
                Stmt::Let(_, value)
                | Stmt::Expr(value)
                | Stmt::Return(value)
                | Stmt::Visit(value)
                | Stmt::Erase(value) => vec![value],
                Stmt::Terms(terms) => terms.iter().flat_map(Term::exprs).collect(),
                Stmt::Minimize { body, .. } => {
                    pending.extend(body);
                    Vec::new()
                }
                Stmt::Assign { path, value, .. } => path.iter().chain([value]).collect(),
                Stmt::Break | Stmt::Continue => Vec::new(),
                Stmt::If(arms, otherwise) => {
                    pending.extend(arms.iter().flat_map(|arm| &arm.1).chain(otherwise));
                    arms.iter().map(|arm| &arm.0).collect()
                }
                Stmt::For(_, head, body)
                | Stmt::While(head, body)
                | Stmt::At(head, body)
                | Stmt::Fire(head, _, body)
                | Stmt::Explore { starts: head, body, .. } => {
                    pending.extend(body);
                    vec![head]
                }
                Stmt::Where(guard) => guard.remark.iter().chain([&guard.condition]).collect(),
                Stmt::Replace { op, with, .. } => vec![op, with],
            };
            for whole in own {
                whole.walk(&mut |part| {
                    expr(part);
                    if let ExprKind::BuildOp(op) = &part.kind {
                        pending.extend(op.regions.iter().flat_map(|region| &region.body));
                    }
                });
            }
        }
    }
}

impl Expr {
    /// Whether evaluating it does no work and has no effect.
    pub(crate) fn is_settled(&self) -> bool {
        match &self.kind {
            ExprKind::List(parts) => parts.iter().all(Expr::is_settled),
            kind => matches!(kind, ExprKind::Slot(_) | ExprKind::Const(_) | ExprKind::Function(..)),
        }
    }

    /// Calls `visit` on this expression and on all within it, but for the bodies of new regions.
    pub fn walk<'e>(&'e self, visit: &mut impl FnMut(&'e Expr)) {
        let mut pending = vec![self];
        while let Some(expr) = pending.pop() {
            visit(expr);
            expr.parts(&mut pending);
        }
    }

    /// Adds the expressions that stand directly in this one.
    pub fn parts<'e>(&'e self, pending: &mut Vec<&'e Expr>) {
        use ExprKind::*;
        let value = |(AttrEntry::Named(_, value) | AttrEntry::Spread(value)): &'e AttrEntry| value;
        match &self.kind {
            Const(_) | Slot(_) | Option(_) => {}
            Function(_, parts) | Call(_, parts) | Builtin(_, parts) | List(parts) => {
                pending.extend(parts)
            }
            CallValue(callee, arguments) => pending.extend(arguments.iter().chain([&**callee])),
            Map(entries) => pending.extend(entries.iter().flat_map(|(key, value)| [key, value])),
            Element(a, _)
            | Not(a)
            | Negate(a)
            | Is(a, _)
            | Required(a, _)
            | Cast(a, _)
            | ToFloat(a)
            | Collect(a)
            | Read(a, _)
            | Decode(a, _) => {
                pending.push(a);
            }
            Index(a, b) | Binary(_, a, b) | Let(_, a, b) => pending.extend([&**a, b]),
            If(a, b, c) => pending.extend([&**a, b, c]),
            Slice(of, from, to) => {
                pending.extend([of].into_iter().chain(from).chain(to).map(|part| &**part))
            }
            BuildAttr(_, entries) => pending.extend(entries.iter().map(value)),
            BuildOp(op) => {
                pending.extend(op.operands.iter().chain(op.attrs.iter().map(value)));
                if let Results::Given(types) = &op.results {
                    pending.extend(types);
                }
            }
            Comprehension(comprehension) => {
                pending.push(&comprehension.value);
                if let Fold::Map { key } = &comprehension.fold {
                    pending.push(key);
                }
                for Generator::For(_, part) | Generator::If(part) | Generator::Let(_, part) in
                    &comprehension.clauses
                {
                    pending.push(part);
                }
            }
        }
    }
}
