//! Expressions: literals, names, collections and choices.

use rewarp_ir::Symbol;
use rewarp_syntax::ast::{self, ExprKind as Syntax, Span};

use super::scope::Mode;
use super::{Checker, Typed};
use crate::BuiltinKind;
use crate::code::{
    BinaryOp, Comprehension, Const, Expr, ExprKind, Fold, Generator, Presence, Results,
};
use crate::ty::Ty;

impl<'a> Checker<'a> {
    /// `hint` is the type that the place wants; it guides inference and is not enforced here.
    pub(super) fn expr(&mut self, expr: &'a ast::Expr, hint: Option<&Ty>) -> Typed {
        let value = super::with_stack(|| self.dispatch(expr, hint));
        self.range_as_wanted(value, hint)
    }

    fn dispatch(&mut self, expr: &'a ast::Expr, hint: Option<&Ty>) -> Typed {
        let span = expr.span;
        match &expr.kind {
            Syntax::Int(value) => Typed::constant(Const::Int(*value), Ty::Int, span),
            Syntax::Float(value) => Typed::constant(Const::Float(*value), Ty::Float, span),
            Syntax::String(text) => {
                Typed::constant(Const::String(Symbol::new(text)), Ty::String, span)
            }
            Syntax::Name(name) => self.name(name, hint, span),
            Syntax::Declare(name, constraints) => self.declare_variable(name, constraints),
            Syntax::TypeLiteral(text) => self.type_literal(text, span),
            Syntax::AttrLiteral(text) => self.attr_literal(text, span),
            Syntax::AttrBuild(name, fields) => self.build_attr(name, fields, span),
            Syntax::Op(op) => match self.cx.mode {
                Mode::Match => self.match_op(op, span),
                Mode::Rewrite => self.build_op(op, Results::Inferred(None), span),
                Mode::Pure => {
                    let problem = self.error(
                        span,
                        "`op<...>` matches in a Pattern or Constraint, and builds in a rewrite",
                    );
                    problem.note("to test an op here, write `x is dialect.name`");
                    Typed::error(span)
                }
            },
            Syntax::Function(function) => self.closure(function, hint),
            Syntax::Tuple(parts) => self.tuple(parts, hint, span),
            Syntax::Update(record, parts) => self.update(record, parts, span),
            Syntax::List(elements) => {
                let (elements, ty) = self.alike(elements, element_hint(hint));
                Typed::new(ExprKind::List(elements), self.bounded(Ty::list(ty), span), span)
            }
            Syntax::Map(entries) => {
                let (keys, key) = self.alike(entries.iter().map(|entry| &entry.0), key_hint(hint));
                let (values, value) =
                    self.alike(entries.iter().map(|entry| &entry.1), element_hint(hint));
                let ty = self.bounded(Ty::map(key, value), span);
                Typed::new(ExprKind::Map(keys.into_iter().zip(values).collect()), ty, span)
            }
            Syntax::Comprehension { key, value, clauses } => {
                self.comprehension(Fold::List, key.as_deref(), value, clauses, hint, span)
            }
            Syntax::Field(owner, name) => self.field(owner, name, span),
            Syntax::OptionalField(owner, name) => self.optional_field(owner, name, span),
            Syntax::Present(value) => {
                let value = self.expr(value, None);
                self.warn_if_never_none(&value);
                Self::present(value, Presence::Stated).at(span)
            }
            Syntax::Index(collection, index) => self.index(collection, index, span),
            Syntax::Slice(list, from, to) => {
                let list = Self::required(self.expr(list, None));
                if !matches!(list.ty, Ty::List(_)) {
                    return self.unfit(&list, "is not a list");
                }
                let [from, to] = [from, to]
                    .map(|end| end.as_ref().map(|end| Box::new(self.expect(end, &Ty::Int))));
                Typed::new(ExprKind::Slice(Box::new(list.expr), from, to), list.ty, span)
            }
            Syntax::Call(callee, arguments) => self.call(callee, arguments, span),
            Syntax::Unary(operator, operand) => self.unary(*operator, operand, span),
            Syntax::Binary(operator, left, right) => {
                self.binary(*operator, left, right, hint, span)
            }
            Syntax::Is(subject, names) => {
                let subject = self.expr(subject, None);
                let classes = self.classes(&subject, names);
                Typed::new(ExprKind::Is(Box::new(subject.expr), classes), Ty::Bool, span)
            }
            Syntax::If(condition, then, otherwise) => {
                let test = self.expect(condition, &Ty::Bool);
                let mut branch = |holds, value| {
                    self.assuming(condition, holds, |checker| checker.expr(value, hint))
                };
                let (then, otherwise) = (branch(true, then), branch(false, otherwise));
                self.choice(vec![(test, then)], otherwise, hint, span)
            }
            Syntax::Match(subject, arms) => self.match_arms(subject, arms, hint, span),
        }
    }

    fn name(&mut self, name: &'a str, hint: Option<&Ty>, span: Span) -> Typed {
        if let Some(local) = self.find_local(name) {
            return self.read_local(&local, span);
        } else if let Some(part) = self.subject_part(name, span) {
            return part;
        } else if let Some(item) = self.find_item(name, self.cx.file) {
            return self.item_value(item, span);
        }
        match (name, hint) {
            ("true" | "false", _) => Typed::constant(Const::Bool(name == "true"), Ty::Bool, span),
            ("none", _) => Typed::constant(Const::None, Ty::Never.optional(), span),
            ("_", Some(ty)) if self.cx.mode == Mode::Match => {
                Typed::new(ExprKind::Slot(self.new_slot()), ty.clone(), span)
            }
            _ => {
                self.undefined(name, self.cx.mode == Mode::Match && hint == Some(&Ty::Value), span);
                Typed::error(span)
            }
        }
    }

    fn undefined(&mut self, name: &str, is_matched: bool, span: Span) {
        if self.files[self.cx.file].lacks_names {
            return;
        }
        let (fields, functions): (Vec<&crate::BuiltinDecl>, Vec<_>) = self
            .environment
            .builtins
            .iter()
            .partition(|builtin| builtin.kind == BuiltinKind::Field);
        let [fields, functions] = [fields, functions]
            .map(|builtins| builtins.iter().map(|builtin| builtin.name()).collect::<Vec<_>>());
        let known = [
            self.local_names(),
            self.subject_parts(),
            self.item_names(self.cx.file),
            functions.clone(),
        ]
        .concat();
        if functions.contains(&name) {
            self.error(span, format!("the builtin `{name}` can only be called"))
                .note(format!("as a value, write `fn(x) => {name}(x)`"));
            return;
        }
        let library = self.environment.includes.library_of(name);
        let problem = self.error(span, format!("`{name}` is not defined")).suggest(name, &known);
        if fields.contains(&name) {
            problem.note(format!("there is a field of that name: `x.{name}`"));
        }
        if let Some(path) = library {
            problem.note(format!("`#include \"{path}\"` defines it"));
        }
        if is_matched {
            problem.note(format!("to match any operand and name it, write `{name}: Value`"));
        }
    }

    /// Reports a value of the wrong type, unless it has an error already.
    pub(super) fn unfit(&mut self, value: &Typed, complaint: &str) -> Typed {
        match value.ty {
            Ty::Never => Typed::error(value.span()),
            _ => self.fail(value.span(), format!("a value of type `{}` {complaint}", value.ty)),
        }
    }

    fn tuple(&mut self, parts: &'a [ast::Argument], hint: Option<&Ty>, span: Span) -> Typed {
        let hints = if let Some(Ty::Tuple(hints)) = hint.map(Ty::present) { &**hints } else { &[] };
        let (mut exprs, mut types) = (Vec::new(), Vec::new());
        for (index, part) in parts.iter().enumerate() {
            let value = self.expr(&part.value, hints.get(index).map(|(_, ty)| ty));
            let label = part.name.as_ref().map(|name| Symbol::new(&name.text));
            if label.is_some() && types.iter().any(|(known, _)| *known == label) {
                self.error(part.value.span, "two parts of this tuple have the same name");
            }
            exprs.push(value.expr);
            types.push((label, value.ty));
        }
        match self.bounded(Ty::Tuple(types.into()), span) {
            Ty::Never => Typed::error(span),
            ty => Typed::new(ExprKind::List(exprs), ty, span),
        }
    }

    /// Checks expressions that have to end up with one type.
    fn alike(
        &mut self,
        parts: impl IntoIterator<Item = &'a ast::Expr>,
        hint: Option<&Ty>,
    ) -> (Vec<Expr>, Ty) {
        let values: Vec<Typed> = parts.into_iter().map(|part| self.expr(part, hint)).collect();
        let ty = Self::common_type(&values, hint);
        (values.into_iter().map(|value| self.convert(value, &ty)).collect(), ty)
    }

    /// What `for` goes over, and the type of an element: a map gives `(key, value)`.
    pub(super) fn iterable(&mut self, over: &'a ast::Expr) -> (Expr, Ty) {
        let over = Self::required(self.expr(over, None));
        match &over.ty {
            Ty::List(element) | Ty::Set(element) => (over.expr, (**element).clone()),
            Ty::Map(entry) => {
                (over.expr, Ty::Tuple([(None, entry.0.clone()), (None, entry.1.clone())].into()))
            }
            _ => (self.unfit(&over, "is neither a list nor a map").expr, Ty::Never),
        }
    }

    fn index(&mut self, collection: &'a ast::Expr, index: &'a ast::Expr, span: Span) -> Typed {
        let collection = Self::required(self.expr(collection, None));
        let Some((key, element)) = indexed(&collection.ty) else {
            return self.unfit(&collection, "is neither a list nor a map");
        };
        let (key, element) = match collection.ty {
            Ty::Map(_) => (key.optional(), element.optional()),
            _ => (key, element),
        };
        Typed::new(
            ExprKind::Index(Box::new(collection.expr), Box::new(self.expect(index, &key))),
            element,
            span,
        )
    }

    pub(super) fn comprehension(
        &mut self,
        mut fold: Fold,
        key: Option<&'a ast::Expr>,
        value: &'a ast::Expr,
        clauses: &'a [ast::Generator],
        hint: Option<&Ty>,
        span: Span,
    ) -> Typed {
        self.conditionally(|checker| {
            let clauses = clauses.iter().map(|clause| checker.generator(clause)).collect();
            let mut check = |part, hint| {
                let (mut exprs, ty) = checker.alike([part], hint);
                (exprs.remove(0), ty)
            };
            let key = key.map(|key| check(key, key_hint(hint)));
            let (value, element) = check(value, element_hint(hint));
            let ty = match (&fold, key) {
                (_, Some((key, key_type))) => {
                    fold = Fold::Map { key };
                    Ty::map(key_type, element)
                }
                (Fold::Any | Fold::All, _) if !element.fits(&Ty::Bool) => {
                    return checker.fail(value.span, format!("expected `Bool`, found `{element}`"));
                }
                (Fold::Any | Fold::All, _) => Ty::Bool,
                (Fold::First, _) => element.optional(),
                _ => Ty::list(element),
            };
            let kind = ExprKind::Comprehension(Box::new(Comprehension { fold, value, clauses }));
            Typed::new(kind, checker.bounded(ty, span), span)
        })
    }

    fn generator(&mut self, clause: &'a ast::Generator) -> Generator {
        match clause {
            ast::Generator::For(binding, over) => {
                let (over, element) = self.iterable(over);
                Generator::For(self.bind(binding, element, false), over)
            }
            ast::Generator::Let(binding, value) => {
                let value = self.expr(value, None);
                Generator::Let(self.bind(binding, value.ty, false), value.expr)
            }
            ast::Generator::If(condition) => {
                let test = self.expect(condition, &Ty::Bool);
                self.assume(condition, true);
                Generator::If(test)
            }
        }
    }

    fn choice(
        &mut self,
        arms: Vec<(Expr, Typed)>,
        otherwise: Typed,
        hint: Option<&Ty>,
        span: Span,
    ) -> Typed {
        let ty = Self::common_type(arms.iter().map(|(_, value)| value).chain([&otherwise]), hint);
        self.conditionally(|checker| {
            let mut rest = checker.convert(otherwise, &ty);
            for (test, value) in arms.into_iter().rev() {
                let kind = ExprKind::If(
                    Box::new(test),
                    Box::new(checker.convert(value, &ty)),
                    Box::new(rest),
                );
                rest = Expr { kind, span };
            }
            Typed { expr: rest, ty }
        })
    }

    fn match_arms(
        &mut self,
        written: &'a ast::Expr,
        arms: &'a [ast::Arm],
        hint: Option<&Ty>,
        span: Span,
    ) -> Typed {
        let is_default =
            |arm: &ast::Arm| matches!(arm.names.as_slice(), [name] if name.text == "_");
        let subject = self.expr(written, None);
        if arms.len() > rewarp_syntax::MAX_NESTING {
            return self
                .fail(span, format!("a `match` may have {} arms", rewarp_syntax::MAX_NESTING));
        }
        let slot = self.conditionally(Self::new_slot);
        let check_arm = |checker: &mut Self, arm: &'a ast::Arm| {
            let test = (!is_default(arm)).then(|| {
                let classes = checker.classes(&subject, &arm.names);
                checker.narrow_to(written, &classes);
                Expr {
                    kind: ExprKind::Is(
                        Box::new(Expr { kind: ExprKind::Slot(slot), span }),
                        classes,
                    ),
                    span,
                }
            });
            let guard = arm.guard.as_ref().map(|guard| {
                let test = checker.expect(guard, &Ty::Bool);
                checker.assume(guard, true);
                test
            });
            let both = |a, b| Expr {
                kind: ExprKind::Binary(BinaryOp::And, Box::new(a), Box::new(b)),
                span,
            };
            let always = Expr { kind: ExprKind::Const(Const::Bool(true)), span };
            (
                test.into_iter().chain(guard).reduce(both).unwrap_or(always),
                checker.expr(&arm.value, hint),
            )
        };
        let is_exhaustive = !arms.iter().any(is_default) && self.covers_cases(&subject, arms, span);
        let default =
            arms.last().filter(|last| is_exhaustive || is_default(last) && last.guard.is_none());
        let others = arms[..arms.len() - usize::from(default.is_some())].iter();
        let arms =
            others.map(|arm| self.conditionally(|checker| check_arm(checker, arm))).collect();
        let Some(default) = default else {
            return self.fail(span, "a `match` ends with an arm `_ => ...`");
        };
        let default = self.conditionally(|checker| checker.expr(&default.value, hint));
        let chosen = self.choice(arms, default, hint, span);
        Typed::new(
            ExprKind::Let(slot, Box::new(subject.expr), Box::new(chosen.expr)),
            chosen.ty,
            span,
        )
    }
}

/// The types of an index into a list or map, and of what it finds.
pub(super) fn indexed(collection: &Ty) -> Option<(Ty, Ty)> {
    match collection.present() {
        Ty::List(element) => Some((Ty::Int, (**element).clone())),
        Ty::Map(entry) => Some((**entry).clone()),
        _ => None,
    }
}

fn element_hint(hint: Option<&Ty>) -> Option<&Ty> {
    match hint?.present() {
        Ty::List(element) | Ty::Set(element) => Some(element),
        Ty::Map(entry) => Some(&entry.1),
        _ => None,
    }
}

fn key_hint(hint: Option<&Ty>) -> Option<&Ty> {
    if let Ty::Map(entry) = hint?.present() { Some(&entry.0) } else { None }
}
