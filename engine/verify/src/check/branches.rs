//! The branches of a rule's code that could lead it to fire, or to build something else.
//!
//! A branch that can only make the rule decline is left out: however wrong it is, no program changes.

use indexmap::IndexMap;
use rewarp_dsl::Program;
use rewarp_dsl::code::{BinaryOp, Const, Evaluation, Expr, ExprKind, Fold, FunctionId, Span, Stmt};
use rewarp_dsl::matcher::{Step, StepKind};
use rewarp_rewrite::ExprId;
use rustc_hash::FxHashSet;

use super::{RuleId, RuleSet};

/// The values that conditions have had.
pub type Outcomes = FxHashSet<(ExprId, bool)>;

/// An arm of an `if` or a `match`, or one side of an `||`.
#[derive(Clone, Debug)]
pub struct Branch {
    pub span: Span,
    /// It is in a built-in file, or an option may switch it off. Other callers and settings need it,
    /// so a rule may pass without it.
    pub is_optional: bool,
    /// Any of these takes it. A constraint's code is repeated wherever it is used.
    outcomes: Vec<(ExprId, bool)>,
}

impl Branch {
    pub fn is_taken(&self, outcomes: &Outcomes) -> bool {
        self.outcomes.iter().any(|outcome| outcomes.contains(outcome))
    }
}

/// A function, the answer that lets the rule go on if that is known, and whether an option guards the call.
type Call = (FunctionId, Option<bool>, bool);

#[derive(Default)]
struct Collector {
    branches: IndexMap<Span, Branch>,
    calls: Vec<Call>,
    /// In the body that is being read: what has been dealt with, and what depends on an option.
    visited: FxHashSet<ExprId>,
    behind_option: FxHashSet<ExprId>,
    is_behind_option: bool,
}

impl RuleSet<'_> {
    /// In the order of the text.
    pub fn branches(&self, rule: RuleId) -> Vec<Branch> {
        let (program, pattern) = (self.stages[rule.stage].program, self.pattern(rule));
        let mut collector = Collector::default();
        collector.steps(&pattern.steps, true);
        collector.statements(&pattern.rewrite, None);
        collector.callees(program);
        let mut branches: Vec<_> = collector.branches.into_values().collect();
        let is_built_in: Vec<_> = program.sources.iter().map(self.is_built_in).collect();
        for branch in &mut branches {
            branch.is_optional |= is_built_in[branch.span.file as usize];
        }
        branches.sort_by_key(|branch| branch.span);
        branches
    }
}

/// Is this a constant that ends the attempt?
fn declines(result: &Expr, wanted: Option<bool>) -> bool {
    match result.kind {
        ExprKind::Const(Const::None) => true,
        ExprKind::Const(Const::Bool(value)) => value != wanted.unwrap_or(true),
        _ => false,
    }
}

/// Can an option decide this condition, whatever the IR is?
fn tests_an_option(condition: &Expr) -> bool {
    if let ExprKind::Binary(BinaryOp::And | BinaryOp::Or, left, right) = &condition.kind {
        return tests_an_option(left) || tests_an_option(right);
    }
    let (mut has_option, mut has_variable) = (false, false);
    condition.walk(&mut |part| {
        has_option |= matches!(part.kind, ExprKind::Option(_));
        has_variable |= matches!(part.kind, ExprKind::Slot(_));
    });
    has_option && !has_variable
}

impl Collector {
    fn callees(&mut self, program: &Program) {
        let mut next = 0;
        while let Some(&(function, wanted, is_behind_option)) = self.calls.get(next) {
            self.visited.clear();
            self.is_behind_option = is_behind_option;
            let function = &program.functions[function];
            self.statements(&function.body, wanted);
            if let Evaluation::Interface(interface) = &function.evaluation {
                let clauses = interface.clauses.iter();
                self.calls
                    .extend(clauses.map(|clause| (clause.function, wanted, is_behind_option)));
            }
            next += 1;
        }
    }

    fn is_optional(&self, expr: &Expr) -> bool {
        self.is_behind_option || self.behind_option.contains(&ExprId::of(expr))
    }

    fn add(&mut self, span: Span, condition: &Expr, outcome: bool) {
        let is_optional = self.is_optional(condition);
        let branch =
            self.branches.entry(span).or_insert(Branch { span, is_optional, outcomes: Vec::new() });
        branch.is_optional &= is_optional;
        branch.outcomes.push((ExprId::of(condition), outcome));
    }

    fn steps(&mut self, steps: &[Step], wanted: bool) {
        for step in steps {
            match &step.kind {
                StepKind::Guard(guard) => self.whole(&guard.condition, Some(wanted)),
                StepKind::Compute { value, .. } => self.whole(value, None),
                StepKind::Not(steps) => self.steps(steps, !wanted),
                _ => {}
            }
        }
    }

    fn statements(&mut self, body: &[Stmt], wanted: Option<bool>) {
        let (mut statements, mut parts) = (Vec::new(), Vec::new());
        Stmt::walk(body, &mut |statement| statements.push(statement), &mut |part| parts.push(part));
        for statement in statements {
            match statement {
                Stmt::Return(value) => self.expression(value, wanted),
                Stmt::Where(guard) => {
                    self.expression(&guard.condition, Some(true));
                    guard.remark.iter().for_each(|remark| self.skip(remark));
                }
                Stmt::If(arms, otherwise) => {
                    if arms.iter().any(|arm| tests_an_option(&arm.0)) {
                        Stmt::walk(std::slice::from_ref(statement), &mut |_| {}, &mut |part| {
                            self.behind_option.insert(ExprId::of(part));
                        });
                    }
                    self.arms(arms, otherwise, wanted);
                }
                _ => {}
            }
        }
        parts.into_iter().for_each(|part| self.expression(part, None));
    }

    fn arms(&mut self, arms: &[(Expr, Vec<Stmt>)], otherwise: &[Stmt], wanted: Option<bool>) {
        let goes_on = |body: &[Stmt]| match body {
            [] | [Stmt::Continue | Stmt::Break] => false,
            [Stmt::Return(result)] => !declines(result, wanted),
            _ => true,
        };
        for (condition, body) in arms {
            if goes_on(body) {
                self.add(condition.span, condition, true);
            }
            self.expression(condition, Some(goes_on(body)));
        }
        let mut first = None::<Span>;
        Stmt::walk(otherwise, &mut |_| {}, &mut |part| {
            first = Some(first.map_or(part.span, |first| first.min(part.span)));
        });
        if let (Some((condition, _)), Some(span), true) = (arms.last(), first, goes_on(otherwise)) {
            self.add(span, condition, false);
        }
    }

    fn skip(&mut self, expr: &Expr) {
        expr.walk(&mut |part| _ = self.visited.insert(ExprId::of(part)));
    }

    fn whole(&mut self, expr: &Expr, wanted: Option<bool>) {
        self.expression(expr, wanted);
        expr.walk(&mut |part| self.expression(part, None));
    }

    /// Follows `wanted` as far as it is known. The caller sees to the other parts.
    fn expression(&mut self, expr: &Expr, wanted: Option<bool>) {
        if !self.visited.insert(ExprId::of(expr)) {
            return;
        }
        let condition = match &expr.kind {
            ExprKind::If(condition, ..) => Some(&**condition),
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..) => Some(expr),
            _ => None,
        };
        if condition.is_some_and(tests_an_option) {
            expr.walk(&mut |part| _ = self.behind_option.insert(ExprId::of(part)));
        }
        match &expr.kind {
            ExprKind::Not(inner) => self.expression(inner, wanted.map(|wanted| !wanted)),
            ExprKind::Let(_, _, inner) | ExprKind::Required(inner, _) => {
                self.expression(inner, wanted)
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let either_will_do = wanted.filter(|&wanted| wanted == (*op == BinaryOp::Or));
                for side in [left, right] {
                    let is_chain = matches!(&side.kind, ExprKind::Binary(inner, ..) if inner == op);
                    if let Some(outcome) = either_will_do.filter(|_| !is_chain) {
                        self.add(side.span, side, outcome);
                    }
                    self.expression(side, wanted);
                }
            }
            ExprKind::If(condition, then, otherwise) => {
                let goes_on = !declines(then, wanted);
                if goes_on {
                    self.add(then.span, condition, true);
                }
                // A `match` has to have a last arm, even where the others leave nothing for it.
                let is_match = condition.span.end >= then.span.end;
                let is_chain = matches!(otherwise.kind, ExprKind::If(..));
                if !(declines(otherwise, wanted) || is_match || is_chain) {
                    self.add(otherwise.span, condition, false);
                }
                self.expression(condition, Some(goes_on).filter(|_| goes_on || !is_match));
                self.expression(then, wanted);
                self.expression(otherwise, wanted);
            }
            ExprKind::Comprehension(each) if matches!(each.fold, Fold::Any | Fold::All) => {
                self.expression(&each.value, wanted)
            }
            ExprKind::Call(function, _) | ExprKind::Function(function, _) => {
                let call = (*function, wanted, self.is_optional(expr));
                if !self.calls.contains(&call) {
                    self.calls.push(call);
                }
            }
            _ => {}
        }
    }
}
