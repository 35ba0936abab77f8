//! The syntax tree of a rule file.

use serde::{Deserialize, Serialize};

/// A range of bytes in one of a program's files.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: u32, start: usize, end: usize) -> Self {
        Self { file, start: start as u32, end: end as u32 }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A name, a dotted name, or the contents of a string or of a `[{ }]` block.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct File {
    pub items: Vec<Item>,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub kind: ItemKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ItemKind {
    Include(Name),
    Edition(i64),
    Pattern(Pattern),
    Function(Function),
    /// `let NAME = value;`
    Constant {
        name: Name,
        ty: Option<TypeExpr>,
        value: Expr,
    },
    /// `Option name: Int = 64;` or `Option name: "a" | "b" = "a";`
    Option {
        name: Name,
        ty: Option<TypeExpr>,
        choices: Vec<Name>,
        default: Expr,
        /// `with tune(1, 2)`
        with: Option<(Name, Vec<Expr>)>,
    },
    /// `type Name = ...;`
    Alias {
        name: Name,
        ty: TypeExpr,
    },
    Pass {
        name: Name,
        phases: Vec<Phase>,
    },
    Test {
        name: Name,
        clauses: Vec<Clause>,
    },
    /// Help for the program generator, for the named rules or else for all.
    Hint {
        rules: Vec<Name>,
        clauses: Vec<Clause>,
    },
    Declaration(Declaration),
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub name: Option<Name>,
    /// What follows `with`: `benefit(2)`, `recursion`, `cheaper(price)`.
    pub metadata: Vec<(Name, Option<Expr>)>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Pure,
    Constraint,
    Rewrite,
    Analysis,
    Property,
    /// Its body is the default, for ops that have no clause for it.
    Interface(InterfaceKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InterfaceKind {
    /// The strongest of an op's clauses gives the result.
    Value,
    /// `Interface all`: all of an op's clauses have to hold.
    All,
    /// `Interface Rewrite`: as `Value`, and a clause may change the IR.
    Rewrite,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub kind: FunctionKind,
    pub name: Option<Name>,
    pub generics: Vec<Name>,
    pub params: Vec<Param>,
    pub result: Option<TypeExpr>,
    /// The fact that an analysis starts from.
    pub initial: Option<Expr>,
    /// `None` for PDLL's native functions. `=> value` is one `return`.
    pub body: Option<Vec<Stmt>>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub name: Name,
    pub ty: Option<TypeExpr>,
    pub default: Option<Expr>,
}

/// `greedy A, B;`, `once reverse A;` or `repeat { ... }`.
#[derive(Clone, Debug)]
pub struct Phase {
    pub words: Vec<Name>,
    /// The names after the first comma.
    pub more: Vec<Name>,
    pub nested: Option<Vec<Phase>>,
    pub span: Span,
}

/// `Op a.b | a.c (fields) -> (fields) { clauses }`, and likewise for attributes, types and so on.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// `Op`, `Attr`, `Type`, `Enum`, `Dialect` or `extend`.
    pub keyword: &'static str,
    pub names: Vec<Name>,
    pub params: Option<Vec<Field>>,
    pub results: Option<Vec<Field>>,
    pub clauses: Vec<Clause>,
    pub interface_clauses: Vec<InterfaceClause>,
    pub span: Span,
}

/// `interface => value;` or `interface { statements }`, in the declaration of an op.
#[derive(Clone, Debug)]
pub struct InterfaceClause {
    pub interface: Name,
    /// `=> value` is one `return`, and `=> condition else text` one `where`.
    pub body: Vec<Stmt>,
    pub span: Span,
}

/// `word field, field;` or `word [{ text }]`.
#[derive(Clone, Debug)]
pub struct Clause {
    pub word: Name,
    pub fields: Vec<Field>,
    /// Its span is that of the text, without the fence.
    pub fence: Option<Name>,
    pub span: Span,
}

/// `name: term = default`, of which only the term is needed.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: Option<Name>,
    pub term: Term,
    pub default: Option<Term>,
}

#[derive(Clone, Debug)]
pub struct Term {
    pub kind: TermKind,
    pub suffix: Option<Suffix>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TermKind {
    Name(String),
    String(String),
    Int(i64),
    Call(Name, Vec<Field>),
    List(Vec<Term>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suffix {
    /// `?`
    Optional,
    /// `*`
    Variadic,
}

/// A type, or one of PDLL's constraints on a variable.
#[derive(Clone, Debug)]
pub struct TypeExpr {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    /// `Int`, `Value`, an alias, a type parameter or a Constraint.
    Named(String),
    /// `Value<t>`, `ValueRange<ts>` or `Attr<t>`.
    Typed(&'static str, Box<Expr>),
    Op(Vec<Name>),
    List(Box<TypeExpr>),
    Set(Box<TypeExpr>),
    Map(Box<TypeExpr>, Box<TypeExpr>),
    /// `thread | warp`, the cases of an enum.
    Cases(Vec<Name>),
    Tuple(Vec<(Option<Name>, TypeExpr)>),
    Function {
        rewrites: bool,
        params: Vec<TypeExpr>,
        result: Option<Box<TypeExpr>>,
    },
    Optional(Box<TypeExpr>),
    /// `[Value, Passed]`
    All(Vec<TypeExpr>),
    Inline(Box<Function>),
}

/// What `let` and `for` bind.
#[derive(Clone, Debug)]
pub enum Binding {
    Name(Name),
    Tuple(Vec<Binding>, Span),
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Let {
        binding: Binding,
        mutable: bool,
        ty: Option<TypeExpr>,
        value: Option<Expr>,
    },
    /// `place = value;`, or `place += value;` if `adds`.
    Assign {
        place: Expr,
        adds: bool,
        value: Expr,
    },
    Expr(Expr),
    Function(Function),
    Return(Option<Expr>),
    If {
        arms: Vec<(Expr, Vec<Stmt>)>,
        otherwise: Vec<Stmt>,
    },
    For {
        binding: Binding,
        over: Expr,
        body: Vec<Stmt>,
    },
    While {
        condition: Expr,
        body: Vec<Stmt>,
    },
    /// `where condition else remark;`
    Where {
        condition: Expr,
        remark: Option<Expr>,
    },
    Not(Expr),
    /// `at point { ... }` builds its ops there.
    At {
        point: Expr,
        body: Vec<Stmt>,
    },
    Erase {
        op: Expr,
        guard: Option<Expr>,
    },
    Replace {
        op: Expr,
        with: Expr,
        guard: Option<Expr>,
    },
    Rewrite {
        op: Expr,
        body: Vec<Stmt>,
    },
    /// `fire op { ... }` makes its changes as a firing of their own.
    Fire {
        op: Expr,
        body: Vec<Stmt>,
    },
    /// `explore x in starts { ... }`, with `depth_first` as an `order` before `x`.
    Explore {
        order: Option<Name>,
        binding: Binding,
        starts: Expr,
        body: Vec<Stmt>,
    },
    Visit(Expr),
    /// `minimize moved(Op), kept(Value) { ... }`
    Minimize {
        questions: Vec<(Name, TypeExpr)>,
        body: Vec<Stmt>,
    },
    Pay(Box<Pay>),
    Require(Box<Require>),
    /// Stands for text with a syntax error.
    Error,
}

/// `pay price for name(subject, details) if condition;`
#[derive(Clone, Debug)]
pub struct Pay {
    pub price: Expr,
    pub item: Option<(Name, Vec<Expr>)>,
    pub condition: Option<Expr>,
}

/// `require required if condition else reason;`
#[derive(Clone, Debug)]
pub struct Require {
    pub required: Expr,
    pub condition: Option<Expr>,
    pub reason: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Int(i64),
    Float(f64),
    String(String),
    Name(String),
    /// `x: Value`, which declares a variable where it is used.
    Declare(Name, Box<TypeExpr>),
    /// `type<"i32">`
    TypeLiteral(Name),
    /// `attr<"1 : i32">`
    AttrLiteral(Name),
    /// `attr<ttg.slice> {dim = 0, parent = layout}`
    AttrBuild(Name, Vec<AttrEntry>),
    Op(Box<OpExpr>),
    Function(Box<Function>),
    Tuple(Vec<Argument>),
    /// `(..record, name = value)`
    Update(Box<Expr>, Vec<Argument>),
    List(Vec<Expr>),
    Map(Vec<(Expr, Expr)>),
    /// A list, or a map if it has a key.
    Comprehension {
        key: Option<Box<Expr>>,
        value: Box<Expr>,
        clauses: Vec<Generator>,
    },
    /// `.name` or `.0`
    Field(Box<Expr>, Name),
    /// `?.name`
    OptionalField(Box<Expr>, Name),
    /// `value!`
    Present(Box<Expr>),
    Index(Box<Expr>, Box<Expr>),
    Slice(Box<Expr>, Option<Box<Expr>>, Option<Box<Expr>>),
    Call(Box<Expr>, Vec<Argument>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// `op is tt.load | Pure`
    Is(Box<Expr>, Vec<Name>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    Match(Box<Expr>, Vec<Arm>),
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct OpExpr {
    /// Alternatives; none means any op.
    pub names: Vec<Name>,
    pub operands: Option<Vec<Expr>>,
    pub attrs: Vec<AttrEntry>,
    pub results: Option<Vec<Expr>>,
    pub regions: Vec<RegionExpr>,
}

#[derive(Clone, Debug)]
pub enum AttrEntry {
    /// Without a value, a unit attribute.
    Named(Name, Option<Expr>),
    /// `..other`
    Spread(Expr),
}

/// `do (arguments) { body }`
#[derive(Clone, Debug)]
pub struct RegionExpr {
    pub arguments: Option<Vec<Expr>>,
    pub body: Vec<Stmt>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Generator {
    For(Binding, Expr),
    If(Expr),
    Let(Binding, Expr),
}

/// `names if guard => value`
#[derive(Clone, Debug)]
pub struct Arm {
    pub names: Vec<Name>,
    pub guard: Option<Expr>,
    pub value: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Not,
    Negate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BinaryOp {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    In,
    OrElse,
    Range,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}
