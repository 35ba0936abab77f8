//! Patterns: a match part that states relations, then one statement that changes the IR.

use rewarp_ir::Symbol;
use rewarp_syntax::ast::{self, FunctionKind, Name, Span, StmtKind};

use super::scope::{LocalKind, Mode};
use super::stmt::is_change;
use super::{Checker, Typed};
use crate::code::{Const, Expr, ExprKind, Slot};
use crate::matcher::schedule::{Relation, RelationKind, Scheduler};
use crate::matcher::{Access, Step, Test};
use crate::program::{Pattern, PatternId};
use crate::ty::{FunctionTy, Ty};

/// The most relations in one pattern, with its Constraints inlined.
const MAX_RELATIONS: usize = 2000;

impl<'a> Checker<'a> {
    pub(super) fn pattern(&mut self, written: &'a ast::Pattern, span: Span) -> PatternId {
        let errors = self.problems.errors;
        let keyword = Span { end: span.start + "Pattern".len() as u32, ..span };
        let head = written.name.as_ref().map_or(keyword, |name| name.span);
        let name =
            written.name.as_ref().map_or_else(|| self.place_name(span), |name| name.text.clone());
        let mut pattern = Pattern { name, span: head, extent: span, ..Pattern::default() };
        self.metadata(&written.metadata, &mut pattern);

        self.cx.mode = Mode::Match;
        self.frame().result = Some(Ty::unit());
        let (matching, rest) = written
            .body
            .split_at(written.body.iter().position(is_change).unwrap_or(written.body.len()));
        matching.iter().for_each(|statement| self.match_statement(statement));
        let is_whole = !self.files[self.cx.file].lacks_names;
        if let Some(late) = rest.get(1) {
            self.error(late.span, "nothing may follow the statement that starts the rewrite");
        }
        if let Some(change) = rest.first() {
            self.root_and_rewrite(change, &mut pattern);
            if errors == self.problems.errors && is_whole {
                if self.is_pdll() {
                    self.forget_unused_results(&pattern.rewrite);
                }
                pattern.steps = self.schedule(pattern.root, head);
            }
        } else if is_whole {
            self.error(head, "a Pattern ends in `erase`, `replace` or `rewrite`");
        }
        pattern.slots = self.frame().is_variable.len().max(1);
        self.program.patterns.push(pattern);
        self.program.patterns.len() - 1
    }

    fn place_name(&self, span: Span) -> String {
        let file = &self.files[span.file as usize];
        format!("{}:{}", file.origin.source.name(), file.line_of(span.start as usize))
    }

    fn metadata(&mut self, metadata: &'a [(Name, Option<ast::Expr>)], pattern: &mut Pattern) {
        for (index, (name, value)) in metadata.iter().enumerate() {
            if metadata[..index].iter().any(|(earlier, _)| earlier.text == name.text) {
                self.error(name.span, format!("`{}` is given twice", name.text));
            }
            match (name.text.as_str(), value) {
                ("benefit", Some(ast::Expr { kind: ast::ExprKind::Int(benefit), .. })) => {
                    pattern.benefit = *benefit
                }
                // As in MLIR's greedy driver, a rule applies to its own output with or without it.
                ("recursion", None) => {}
                ("cheaper", Some(price)) => {
                    let wanted =
                        FunctionTy { rewrites: false, params: vec![Ty::op()], result: Ty::Float };
                    pattern.cheaper = Some(self.in_own_frame(price, &Ty::Function(wanted.into())));
                }
                _ => {
                    _ = self.error(
                        name.span,
                        "expected `benefit(INTEGER)`, `recursion` or `cheaper(PRICE)`",
                    )
                }
            }
        }
    }

    fn root_and_rewrite(&mut self, change: &'a ast::Stmt, pattern: &mut Pattern) {
        let (root, guard) = match &change.kind {
            StmtKind::Erase { op, guard } | StmtKind::Replace { op, guard, .. } => {
                (op, guard.as_ref())
            }
            StmtKind::Rewrite { op, .. } => (op, None),
            _ => return,
        };
        let op = Typed { expr: self.expect(root, &Ty::op()), ty: Ty::op() };
        pattern.root = self.variable(op);
        if let Some(condition) = guard {
            let guard = self.guard(condition, None);
            self.relate(RelationKind::Guard(guard), condition.span);
        }
        for local in self.cx.locals.iter().filter(|local| local.name != "_" && local.frame == 0) {
            if let LocalKind::Variable { value, .. } = &local.kind
                && let ExprKind::Slot(slot) = value.expr.kind
                && self.cx.frames[0].is_variable[slot]
                && value.ty != super::collections::RANGE
            {
                pattern.variables.push((Symbol::new(local.name), slot));
            }
        }
        self.cx.mode = Mode::Rewrite;
        pattern.rewrite =
            vec![self.change(change, Expr { kind: ExprKind::Slot(pattern.root), span: root.span })]
                .into();
    }

    fn schedule(&mut self, root: Slot, head: Span) -> Vec<Step> {
        if self.cx.relations.len() > MAX_RELATIONS {
            self.error(head, format!("this pattern makes more than {MAX_RELATIONS} tests"));
            return Vec::new();
        }
        let mut scheduler = Scheduler::new(&self.cx.frames[0].is_variable, root);
        let steps = scheduler.schedule(std::mem::take(&mut self.cx.relations));
        let is_op = |relation: &&Relation| {
            matches!(relation.kind, RelationKind::Test { test: Test::Is(_), .. })
        };
        let unbound = self
            .cx
            .declared
            .iter()
            .find(|(local, slot)| !scheduler.bound[*slot] && local.used.get());
        match (scheduler.stranded.iter().find(is_op), unbound, scheduler.stranded.first()) {
            (None, Some((local, _)), _) => {
                let message = format!(
                    "this pattern uses `{}`, but nothing in its match binds it",
                    local.name
                );
                self.problems.error(head, message).related(local.span, "declared here");
            }
            (Some(relation), ..) | (_, _, Some(relation)) => {
                self.problems
                    .error(relation.span, "no value links this to the root of the pattern");
            }
            _ => {}
        }
        steps
    }

    pub(super) fn match_statement(&mut self, statement: &'a ast::Stmt) {
        match &statement.kind {
            StmtKind::Let { binding, mutable: false, ty, value } => match (binding, ty, value) {
                (_, Some(ty), Some(value)) => {
                    let wanted = self.plain_type(ty);
                    let value = self.expr(value, Some(&wanted));
                    let value = self.constrained(value, ty, wanted);
                    self.bind_in_match(binding, value);
                }
                (ast::Binding::Name(name), Some(ty), None) => _ = self.declare_variable(name, ty),
                _ => {
                    let value = value.as_ref().map(|value| self.named_value(value));
                    let value = value.unwrap_or_else(|| {
                        self.fail(statement.span, "a variable needs a constraint or a value")
                    });
                    self.bind_in_match(binding, value);
                }
            },
            StmtKind::Expr(expr) => self.match_expression(expr),
            StmtKind::Function(function @ ast::Function { name: Some(name), .. }) => {
                let kind = match function.kind {
                    FunctionKind::Constraint => LocalKind::Constraint(function),
                    _ => {
                        LocalKind::Variable { value: self.closure(function, None), mutable: false }
                    }
                };
                self.declare(name, kind);
            }
            StmtKind::Where { condition, remark } => {
                let guard = self.guard(condition, remark.as_ref());
                self.relate(RelationKind::Guard(guard), condition.span);
            }
            StmtKind::Not(expr) => {
                let (outer, first_own) =
                    (std::mem::take(&mut self.cx.relations), self.frame().is_variable.len());
                self.in_block(|checker| checker.match_expression(expr));
                let relations = std::mem::replace(&mut self.cx.relations, outer);
                self.relate(RelationKind::Not { relations, first_own }, statement.span);
            }
            StmtKind::Error => {}
            _ => {
                let problem = self.error(
                    statement.span,
                    "a match is made of `let`, `where`, `not`, ops and Constraints",
                );
                problem.note("compute in an `fn`, and change the IR after `with`");
            }
        }
    }

    /// An op or a call of a Constraint, written as a statement.
    fn match_expression(&mut self, expr: &'a ast::Expr) {
        let value = self.expr(expr, None);
        if value.ty.present() == &Ty::Bool {
            self.error(expr.span, "this condition is not tested").note("write `where` before it");
        }
        self.settle(value);
    }

    fn bind_in_match(&mut self, binding: &'a ast::Binding, value: Typed) {
        let value = self.settle(value);
        match binding {
            ast::Binding::Name(name) => {
                _ = self.declare(name, LocalKind::Variable { value, mutable: false })
            }
            ast::Binding::Tuple(parts, span) => {
                for (index, (part, ty)) in
                    parts.iter().zip(self.part_types(&value.ty, parts.len(), *span)).enumerate()
                {
                    self.bind_in_match(part, Self::element(value.clone(), index, ty));
                }
            }
        }
    }

    /// A form of the value that can be repeated wherever its name is used, at no cost.
    pub(super) fn settle(&mut self, value: Typed) -> Typed {
        let span = value.span();
        let kind = match (value.expr.kind, &value.ty) {
            (kind @ (ExprKind::Slot(_) | ExprKind::Const(_) | ExprKind::Function(..)), _) => kind,
            (ExprKind::List(parts), Ty::Tuple(types)) => {
                let parts = parts.into_iter().zip(types.iter());
                ExprKind::List(
                    parts
                        .map(|(expr, (_, ty))| self.settle(Typed { expr, ty: ty.clone() }).expr)
                        .collect(),
                )
            }
            (kind, _) => ExprKind::Slot(self.variable(Typed::new(kind, Ty::Never, span))),
        };
        Typed::new(kind, value.ty, span)
    }

    /// A slot of the match that has to equal the value.
    pub(super) fn variable(&mut self, value: Typed) -> Slot {
        if let ExprKind::Slot(slot) = value.expr.kind {
            return slot;
        }
        let (to, span) = (self.new_slot(), value.span());
        self.relate(RelationKind::Compute { value: value.expr, to }, span);
        to
    }

    /// States that `access` leads from the slot to this value.
    pub(super) fn relate_part(&mut self, from: Slot, access: Access, value: Typed) {
        let span = value.span();
        let to = match value.expr.kind {
            ExprKind::Const(constant) if constant != Const::None => {
                let slot = self.new_slot();
                self.relate(RelationKind::Test { slot, test: Test::Equals(constant) }, span);
                slot
            }
            _ => self.variable(value),
        };
        self.relate_read(from, access, to, span);
    }

    pub(super) fn relate_read(&mut self, from: Slot, access: Access, to: Slot, span: Span) {
        self.relate(RelationKind::Read { from, access, to }, span);
    }

    pub(super) fn relate(&mut self, kind: RelationKind, span: Span) {
        self.cx.relations.push(Relation { kind, span });
    }
}
