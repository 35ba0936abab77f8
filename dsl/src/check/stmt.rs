//! Statements of functions and rewrites.

use rewarp_syntax::ast::{self, BinaryOp, ExprKind as Syntax, FunctionKind, Span, StmtKind};
use rustc_hash::FxHashMap;

use super::expr::indexed;
use super::scope::{LocalKind, Mode};
use super::{Checker, Typed};
use crate::code::{Binding, Const, Expr, ExprKind, Guard, Results, Slot, Stmt};
use crate::ty::Ty;

impl<'a> Checker<'a> {
    pub(super) fn statements(&mut self, statements: &'a [ast::Stmt]) -> Vec<Stmt> {
        super::with_stack(|| {
            let replacements: FxHashMap<_, _> =
                statements.iter().filter_map(named_replacement).collect();
            let check = |statement: &'a ast::Stmt| {
                let mut checked = self.statement(statement)?;
                self.inherit_early(statement, &mut checked, &replacements);
                Some(checked)
            };
            statements.iter().filter_map(check).collect()
        })
    }

    /// A new op that will replace another has that one's result types from the start.
    fn inherit_early(
        &self,
        written: &ast::Stmt,
        checked: &mut Stmt,
        replacements: &FxHashMap<&str, &str>,
    ) {
        if let StmtKind::Let { binding: ast::Binding::Name(name), mutable: false, .. } =
            &written.kind
            && let Stmt::Let(_, Expr { kind: ExprKind::BuildOp(new), .. }) = checked
            && let Results::Inferred(fallback) = &mut new.results
            && let Some(old) = replacements.get(name.text.as_str()).filter(|&&old| old != name.text)
        {
            *fallback = self.find_local(old).and_then(|old| old.op_slot(self.cx.frames.len() - 1));
        }
    }

    pub(super) fn block(&mut self, statements: &'a [ast::Stmt]) -> Vec<Stmt> {
        self.in_block(|checker| checker.statements(statements))
    }

    fn statement(&mut self, statement: &'a ast::Stmt) -> Option<Stmt> {
        let span = statement.span;
        let needs_rewrite = is_change(statement)
            || matches!(statement.kind, StmtKind::At { .. } | StmtKind::Fire { .. })
            || matches!(statement.kind, StmtKind::Where { .. }) && !self.frame().is_conjunct;
        if needs_rewrite && self.cx.mode != Mode::Rewrite {
            let complaint = match self.frame().questions.is_empty() {
                true => "an `fn` only computes a value; this belongs in a Pattern or a `Rewrite`",
                false => "a `minimize` only states terms; change the IR after it",
            };
            self.error(span, complaint);
            return None;
        }
        Some(match &statement.kind {
            StmtKind::Let { binding, mutable, ty, value } => {
                let value = self.initializer(*mutable, ty.as_ref(), value.as_ref(), span);
                Stmt::Let(self.bind(binding, value.ty, *mutable), value.expr)
            }
            StmtKind::Assign { place, adds, value } => self.assign(place, *adds, value)?,
            StmtKind::Expr(expr) => match loop_jump(statement) {
                Some(jump) if self.frame().loops > 0 => jump,
                Some(_) => Stmt::Expr(self.fail(span, "this is not inside a loop").expr),
                None => Stmt::Expr(self.effect(expr)),
            },
            StmtKind::Function(function) => {
                let name = function.name.as_ref()?;
                if function.kind == FunctionKind::Constraint {
                    self.declare(name, LocalKind::Constraint(function));
                    return None;
                }
                let closure = self.closure(function, None);
                Stmt::Let(Binding::Slot(self.declare_slot(name, closure.ty, false)), closure.expr)
            }
            StmtKind::Return(value) => Stmt::Return(self.returned(value.as_ref(), span)),
            StmtKind::If { arms, otherwise } => self.branch(arms, otherwise),
            StmtKind::For { binding, over, body } => {
                let (over, element) = self.iterable(over);
                self.in_block(|checker| {
                    Stmt::For(checker.bind(binding, element, false), over, checker.loop_body(body))
                })
            }
            StmtKind::While { condition, body } => {
                Stmt::While(self.expect(condition, &Ty::Bool), self.loop_body(body))
            }
            StmtKind::Where { condition, remark } => {
                Stmt::Where(self.guard(condition, remark.as_ref()))
            }
            StmtKind::Not(_) => {
                Stmt::Expr(self.fail(span, "`not` belongs in a match; here, write `!`").expr)
            }
            StmtKind::At { point, body } => {
                Stmt::At(self.expect(point, &Ty::Handle("Point")), self.block(body))
            }
            StmtKind::Erase { guard: Some(guard), .. }
            | StmtKind::Replace { guard: Some(guard), .. } => Stmt::Expr(
                self.fail(guard.span, "inside a rewrite, write `where` as a statement of its own")
                    .expr,
            ),
            StmtKind::Erase { op, .. }
            | StmtKind::Replace { op, .. }
            | StmtKind::Rewrite { op, .. } => {
                let op = self.expect(op, &Ty::op());
                self.change(statement, op)
            }
            StmtKind::Fire { op, body } => self.fire(op, body),
            StmtKind::Explore { order, binding, starts, body } => {
                self.explore(order.as_ref(), binding, starts, body)
            }
            StmtKind::Visit(items) => self.visit(items, span),
            StmtKind::Minimize { questions, body } => self.minimize(questions, body, span),
            StmtKind::Pay(pay) => self.pay(pay, span),
            StmtKind::Require(require) => self.require(require, span),
            StmtKind::Error => return None,
        })
    }

    /// What `erase`, `replace` or `rewrite` does to its op.
    pub(super) fn change(&mut self, statement: &'a ast::Stmt, op: Expr) -> Stmt {
        match &statement.kind {
            StmtKind::Replace { with, .. } => self.replacement(op, with),
            StmtKind::Rewrite { body, .. } => Stmt::At(op, self.block(body)),
            _ => Stmt::Erase(op),
        }
    }

    pub(super) fn replacement(&mut self, op: Expr, with: &'a ast::Expr) -> Stmt {
        let slot = self.new_slot();
        let with = match &with.kind {
            // PDL asks the op's dialect first.
            Syntax::Op(new) if self.is_pdll() => {
                self.build_op(new, Results::Inferred(Some(slot)), with.span)
            }
            Syntax::Op(new) => self.build_op(new, Results::Inherited(slot), with.span),
            _ => self.expr(with, None),
        };
        Stmt::Replace { op, slot, with: self.spliced(with, &Ty::Value), is_pdll: self.is_pdll() }
    }

    fn effect(&mut self, expr: &'a ast::Expr) -> Expr {
        let value = self.expr(expr, None);
        if self.cx.mode == Mode::Pure && !value.ty.fits(&Ty::unit()) {
            self.problems
                .warning(expr.span, "this value is not used")
                .note("`return` it, or name it with `let`");
        }
        value.expr
    }

    pub(super) fn guard(
        &mut self,
        condition: &'a ast::Expr,
        remark: Option<&'a ast::Expr>,
    ) -> Guard {
        let guard = self.conditionally(|checker| Guard {
            condition: checker.expect(condition, &Ty::Bool),
            remark: remark.map(|remark| checker.expect(remark, &Ty::String)),
        });
        self.assume(condition, true);
        guard
    }

    fn initializer(
        &mut self,
        mutable: bool,
        ty: Option<&'a ast::TypeExpr>,
        value: Option<&'a ast::Expr>,
        span: Span,
    ) -> Typed {
        let ty = ty.map(|ty| self.plain_type(ty));
        let errors = self.problems.errors;
        match (value, ty) {
            (Some(value), Some(ty)) => Typed { expr: self.expect(value, &ty), ty },
            (Some(value), None) if mutable => {
                let value = self.expr(value, None);
                if value.ty != Ty::Never
                    && !value.ty.is_complete()
                    && errors == self.problems.errors
                {
                    self.error(
                        span,
                        format!("`{}` does not say what this will hold; give it a type", value.ty),
                    );
                }
                Typed { ty: value.ty.widened(), ..value }
            }
            (Some(value), None) => self.named_value(value),
            (None, _) => self.fail(span, "outside a match, a variable needs a value"),
        }
    }

    pub(super) fn bind(&mut self, binding: &'a ast::Binding, ty: Ty, mutable: bool) -> Binding {
        match binding {
            ast::Binding::Name(name) => Binding::Slot(self.declare_slot(name, ty, mutable)),
            ast::Binding::Tuple(parts, span) => {
                let types = self.part_types(&ty, parts.len(), *span);
                Binding::Tuple(
                    parts
                        .iter()
                        .zip(types)
                        .map(|(part, ty)| self.bind(part, ty, mutable))
                        .collect(),
                    *span,
                )
            }
        }
    }

    /// The types that a tuple or list gives when it is taken apart.
    pub(super) fn part_types(&mut self, ty: &Ty, count: usize, span: Span) -> Vec<Ty> {
        match ty.present() {
            Ty::Tuple(parts) if parts.len() == count => {
                return parts.iter().map(|(_, ty)| ty.clone()).collect();
            }
            Ty::List(element) => return vec![(**element).clone(); count],
            Ty::Never => {}
            _ => _ = self.error(span, format!("a `{ty}` does not have {count} parts")),
        }
        vec![Ty::Never; count]
    }

    fn assign(&mut self, place: &'a ast::Expr, adds: bool, value: &'a ast::Expr) -> Option<Stmt> {
        let mut path = Vec::new();
        let (slot, ty) = self.place(place, &mut path)?;
        if adds && !super::operators::applies(BinaryOp::Add, &ty) {
            self.error(place.span, format!("`+=` does not apply to `{ty}`"));
        }
        let value = self.expect(value, &ty);
        Some(match value.kind {
            // As `+=`, it extends the list in place, where a copy each time would be quadratic.
            ExprKind::Binary(BinaryOp::Add, own, more)
                if !adds
                    && path.is_empty()
                    && matches!(own.kind, ExprKind::Slot(read) if read == slot) =>
            {
                Stmt::Assign { slot, path, adds: true, value: *more }
            }
            _ => Stmt::Assign { slot, path, adds, value },
        })
    }

    fn place(&mut self, place: &'a ast::Expr, path: &mut Vec<Expr>) -> Option<(Slot, Ty)> {
        let found = match &place.kind {
            Syntax::Name(name) => return self.assignable(name, place.span),
            Syntax::Index(collection, index) => {
                let (slot, ty) = self.place(collection, path)?;
                indexed(&ty).map(|(key, element)| (slot, self.expect(index, &key), element))
            }
            Syntax::Field(owner, name) => {
                let (slot, ty) = self.place(owner, path)?;
                let index = |index: usize| {
                    Typed::constant(Const::Int(index as i64), Ty::Int, name.span).expr
                };
                super::fields::tuple_part(&ty, &name.text).map(|(at, part)| (slot, index(at), part))
            }
            _ => None,
        };
        let Some((slot, step, ty)) = found else {
            self.error(
                place.span,
                "only a `var`, or a part of a list, map or tuple in one, can be assigned to",
            );
            return None;
        };
        path.push(step);
        Some((slot, ty))
    }

    fn returned(&mut self, value: Option<&'a ast::Expr>, span: Span) -> Expr {
        if self.frame().regions > 0 {
            self.error(
                span,
                "the body of a new region ends by building its terminator, not with `return`",
            );
        }
        let declared = self.frame().result.clone();
        let value = value.map_or(Typed::unit(span), |value| self.expr(value, declared.as_ref()));
        let ty = declared.unwrap_or_else(|| {
            let earlier = self.frame().returned.take().unwrap_or(Ty::Never);
            self.frame().returned.insert(earlier.join(&value.ty).unwrap_or(earlier)).clone()
        });
        self.convert(value, &ty)
    }

    fn branch(
        &mut self,
        arms: &'a [(ast::Expr, Vec<ast::Stmt>)],
        otherwise: &'a [ast::Stmt],
    ) -> Stmt {
        let checked = self.in_block(|checker| {
            let arms = arms.iter().map(|(condition, body)| {
                let test = checker.expect(condition, &Ty::Bool);
                let body = checker.assuming(condition, true, |checker| checker.statements(body));
                checker.assume(condition, false);
                (test, body)
            });
            Stmt::If(arms.collect(), checker.block(otherwise))
        });
        for (condition, _) in arms.iter().take_while(|(_, body)| !may_reach_end(body)) {
            self.assume(condition, false);
        }
        checked
    }

    pub(super) fn loop_body(&mut self, body: &'a [ast::Stmt]) -> Vec<Stmt> {
        self.frame().loops += 1;
        let body = self.block(body);
        self.frame().loops -= 1;
        body
    }
}

pub(super) fn is_change(statement: &ast::Stmt) -> bool {
    matches!(
        statement.kind,
        StmtKind::Erase { .. } | StmtKind::Replace { .. } | StmtKind::Rewrite { .. }
    )
}

/// `new` and `old` of `replace old with new`.
fn named_replacement(statement: &ast::Stmt) -> Option<(&str, &str)> {
    let StmtKind::Replace { op, with, .. } = &statement.kind else { return None };
    let (Syntax::Name(old), Syntax::Name(new)) = (&op.kind, &with.kind) else { return None };
    Some((new, old))
}

fn loop_jump(statement: &ast::Stmt) -> Option<Stmt> {
    let StmtKind::Expr(ast::Expr { kind: Syntax::Name(word), .. }) = &statement.kind else {
        return None;
    };
    match word.as_str() {
        "break" => Some(Stmt::Break),
        "continue" => Some(Stmt::Continue),
        _ => None,
    }
}

/// Whether `holds` for a statement of the block or of a block within it.
fn contains(block: &[ast::Stmt], holds: &impl Fn(&ast::Stmt) -> bool) -> bool {
    block.iter().any(|statement| match &statement.kind {
        StmtKind::If { arms, otherwise } => {
            arms.iter().any(|(_, body)| contains(body, holds)) || contains(otherwise, holds)
        }
        StmtKind::For { body, .. }
        | StmtKind::While { body, .. }
        | StmtKind::At { body, .. }
        | StmtKind::Fire { body, .. }
        | StmtKind::Explore { body, .. }
        | StmtKind::Minimize { body, .. }
        | StmtKind::Rewrite { body, .. } => contains(body, holds),
        _ => holds(statement),
    })
}

pub(super) fn returns_a_value(block: &[ast::Stmt]) -> bool {
    contains(block, &|statement| {
        matches!(statement.kind, StmtKind::Return(Some(_)) | StmtKind::Error)
    })
}

pub(super) fn may_reach_end(block: &[ast::Stmt]) -> bool {
    block.iter().all(|statement| match &statement.kind {
        StmtKind::Return(_) | StmtKind::Error => false,
        StmtKind::If { arms, otherwise } => {
            arms.iter().any(|(_, body)| may_reach_end(body)) || may_reach_end(otherwise)
        }
        StmtKind::At { body, .. } | StmtKind::Rewrite { body, .. } => may_reach_end(body),
        StmtKind::While { condition: ast::Expr { kind: Syntax::Name(word), .. }, body }
            if word == "true" =>
        {
            contains(body, &|inner| matches!(loop_jump(inner), Some(Stmt::Break)))
        }
        _ => loop_jump(statement).is_none(),
    })
}
