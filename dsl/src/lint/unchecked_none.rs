//! Finds where a `T?` is used as a `T`, and no test on the way there has ruled out `none`.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::with_stack;
use crate::choice::{Part, Term};
use crate::code::{
    BinaryOp, Binding, Const, Expr, ExprKind, Fold, FunctionId, Generator, Guard, Presence, Slot,
    Stmt,
};
use crate::matcher::{Sink, Step, StepKind, Test};
use crate::problem::Problems;
use crate::{BuiltinDecl, Program};

/// The same text for two expressions that read the same thing.
type Key = String;

/// Each `let` can double a key's length.
const LONGEST_KEY: usize = 400;

pub(super) fn report(
    program: &Program,
    builtins: &[BuiltinDecl],
    is_own_file: &dyn Fn(u32) -> bool,
    problems: &mut Problems,
) {
    let mut walker = Walker {
        program,
        builtins,
        problems,
        frame: Frame::default(),
        frames: 0,
        present: im::HashSet::new(),
    };
    for pattern in program.patterns.iter().filter(|pattern| is_own_file(pattern.span.file)) {
        walker.in_frame(&pattern.rewrite, |walker| {
            walker.steps(&pattern.steps);
            walker.block(&pattern.rewrite);
        });
    }
    // A closure is walked where it is made, with what is known there.
    for (id, function) in program.functions.iter().enumerate() {
        if function.captures.is_empty() && is_own_file(function.span.file) {
            walker.function(id, Vec::new());
        }
    }
}

struct Walker<'a> {
    program: &'a Program,
    builtins: &'a [BuiltinDecl],
    problems: &'a mut Problems,
    frame: Frame,
    frames: usize,
    /// What cannot be `none` at this point.
    present: im::HashSet<Key>,
}

#[derive(Default)]
struct Frame {
    number: usize,
    /// What each slot stands for, if that is more than itself.
    aliases: FxHashMap<Slot, Key>,
    /// How many assignments to each `var` have been passed. Each makes it a new thing.
    versions: FxHashMap<Slot, usize>,
}

fn assigned_in(body: &[Stmt]) -> FxHashSet<Slot> {
    let mut slots = FxHashSet::default();
    let mut note = |statement: &Stmt| match statement {
        Stmt::Assign { slot, path, adds: false, .. } if path.is_empty() => _ = slots.insert(*slot),
        _ => {}
    };
    Stmt::walk(body, &mut note, &mut |_| {});
    slots
}

fn jumps(body: &[Stmt]) -> bool {
    body.last().is_some_and(|last| match last {
        Stmt::Return(_) | Stmt::Break | Stmt::Continue => true,
        Stmt::If(arms, otherwise) => jumps(otherwise) && arms.iter().all(|arm| jumps(&arm.1)),
        _ => false,
    })
}

impl Walker<'_> {
    fn in_frame(&mut self, body: &[Stmt], walk: impl FnOnce(&mut Self)) {
        self.frames += 1;
        let versions = assigned_in(body).into_iter().map(|slot| (slot, 0)).collect();
        let own = Frame { number: self.frames, versions, aliases: FxHashMap::default() };
        let outer = std::mem::replace(&mut self.frame, own);
        self.maybe(walk);
        self.frame = outer;
    }

    /// Walks code that need not run, so that what it shows is forgotten afterwards.
    fn maybe(&mut self, walk: impl FnOnce(&mut Self)) {
        let known = self.present.clone();
        with_stack(|| walk(self));
        self.present = known;
    }

    fn function(&mut self, id: FunctionId, captured: Vec<Option<Key>>) {
        let function = &self.program.functions[id];
        self.in_frame(&function.body, |walker| {
            function.captures.iter().zip(captured).for_each(|(&slot, key)| walker.alias(slot, key));
            walker.block(&function.body);
        });
    }

    fn alias(&mut self, slot: Slot, key: Option<Key>) {
        if !self.frame.versions.contains_key(&slot) {
            self.frame.aliases.extend(key.map(|key| (slot, key)));
        }
    }

    fn slot_key(&self, slot: Slot) -> Key {
        let own = || format!("{}.{slot}.{:?}", self.frame.number, self.frame.versions.get(&slot));
        self.frame.aliases.get(&slot).cloned().unwrap_or_else(own)
    }

    fn key(&self, expr: &Expr) -> Option<Key> {
        let applied = |name: &dyn std::fmt::Debug, parts: &mut dyn Iterator<Item = &Expr>| {
            let parts =
                with_stack(|| parts.map(|part| self.key(part)).collect::<Option<Vec<_>>>())?;
            Some(format!("{name:?}({})", parts.join(","))).filter(|key| key.len() < LONGEST_KEY)
        };
        match &expr.kind {
            ExprKind::Slot(slot) => Some(self.slot_key(*slot)),
            ExprKind::Const(constant) => Some(format!("{constant:?}")),
            ExprKind::Required(inner, _) | ExprKind::Cast(inner, _) | ExprKind::ToFloat(inner) => {
                self.key(inner)
            }
            ExprKind::Builtin(index, parts) => {
                applied(&self.builtins[*index].name(), &mut parts.iter())
            }
            ExprKind::Call(function, parts) => applied(function, &mut parts.iter()),
            ExprKind::List(parts) => applied(&(), &mut parts.iter()),
            ExprKind::Element(tuple, index) => applied(&[index], &mut [&**tuple].into_iter()),
            ExprKind::Read(owner, access) => applied(access, &mut [&**owner].into_iter()),
            ExprKind::Decode(attr, _) => applied(&"decode", &mut [&**attr].into_iter()),
            ExprKind::Index(of, index) => applied(&"index", &mut [&**of, index].into_iter()),
            ExprKind::Binary(operator, a, b) => applied(operator, &mut [&**a, b].into_iter()),
            _ => self.key(optional_field(expr)?.1),
        }
    }

    fn note_present(&mut self, expr: &Expr) {
        self.present.extend(self.key(expr));
        if let Some((owner, _)) = optional_field(expr) {
            self.note_present(owner);
        }
    }

    /// Takes in that a condition came out as `holds`.
    fn learn(&mut self, condition: &Expr, holds: bool) {
        use BinaryOp::*;
        match &condition.kind {
            ExprKind::Not(inner) => self.learn(inner, !holds),
            ExprKind::Binary(operator @ (And | Or), a, b) if holds == (*operator == And) => {
                self.learn(a, holds);
                self.learn(b, holds);
            }
            ExprKind::Binary(operator @ (Equal | NotEqual), a, b) => {
                for (tested, other) in [(a, b), (b, a)] {
                    if let ExprKind::Const(constant) = other.kind
                        && (constant == Const::None) != (holds == (*operator == Equal))
                    {
                        self.note_present(tested);
                    }
                }
            }
            ExprKind::Binary(In, item, collection) if holds => {
                self.note_present(item);
                let keys = self.key(collection).zip(self.key(item));
                self.present.extend(keys.map(|(map, key)| format!("\"index\"({map},{key})")));
            }
            ExprKind::Is(subject, _) if holds => {
                self.note_present(subject);
                self.present.extend(self.key(subject).map(|value| format!("\"definer\"({value})")));
            }
            _ => {}
        }
    }

    fn given(&mut self, condition: &Expr, holds: bool, expr: &Expr) {
        self.maybe(|walker| {
            walker.learn(condition, holds);
            walker.expr(expr);
        });
    }

    fn guard(&mut self, guard: &Guard) {
        self.expr(&guard.condition);
        guard.remark.iter().for_each(|remark| self.given(&guard.condition, false, remark));
        self.learn(&guard.condition, true);
    }

    fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match &step.kind {
                StepKind::Compute { value, to } => {
                    self.expr(value);
                    if let Sink::Bind(slot) = *to {
                        self.alias(slot, self.key(value));
                    }
                }
                StepKind::Test { slot, test: Test::Present | Test::Is(_) } => {
                    self.present.insert(self.slot_key(*slot));
                }
                StepKind::Read { from, access: crate::matcher::Access::Definer, .. } => {
                    self.present.insert(format!("\"definer\"({})", self.slot_key(*from)));
                }
                StepKind::Guard(guard) => self.guard(guard),
                StepKind::Not(inner) => self.maybe(|walker| walker.steps(inner)),
                _ => {}
            }
        }
    }

    fn bind(&mut self, binding: &Binding, value: &Expr) {
        match (binding, &value.kind) {
            (Binding::Slot(slot), _) => self.alias(*slot, self.key(value)),
            (Binding::Tuple(parts, _), ExprKind::List(values)) => {
                parts.iter().zip(values).for_each(|(part, value)| self.bind(part, value));
            }
            _ => {}
        }
    }

    fn renew(&mut self, slot: Slot) {
        self.frame.versions.entry(slot).and_modify(|version| *version += 1);
    }

    fn block(&mut self, body: &[Stmt]) {
        for statement in body {
            match statement {
                Stmt::Let(binding, value) => {
                    self.expr(value);
                    self.bind(binding, value);
                }
                Stmt::Assign { slot, path, value, .. } => {
                    path.iter().chain([value]).for_each(|part| self.expr(part));
                    if path.is_empty() {
                        self.renew(*slot);
                    }
                }
                Stmt::Expr(value)
                | Stmt::Return(value)
                | Stmt::Visit(value)
                | Stmt::Erase(value) => self.expr(value),
                Stmt::Replace { op, with, .. } => {
                    [op, with].into_iter().for_each(|part| self.expr(part))
                }
                Stmt::Where(guard) => self.guard(guard),
                Stmt::If(arms, otherwise) => self.branch(arms, otherwise),
                Stmt::For(_, head, body)
                | Stmt::Explore { starts: head, body, .. }
                | Stmt::While(head, body) => {
                    assigned_in(body).into_iter().for_each(|slot| self.renew(slot));
                    self.expr(head);
                    self.maybe(|walker| {
                        walker.learn(head, true);
                        walker.block(body);
                    });
                }
                Stmt::At(head, body) | Stmt::Fire(head, _, body) => {
                    self.expr(head);
                    self.maybe(|walker| walker.block(body));
                }
                Stmt::Minimize { body, .. } => self.maybe(|walker| walker.block(body)),
                Stmt::Terms(terms) => {
                    terms.iter().for_each(|term| self.maybe(|walker| walker.term(term)))
                }
                Stmt::Break | Stmt::Continue => {}
            }
        }
    }

    fn branch(&mut self, arms: &[(Expr, Vec<Stmt>)], otherwise: &[Stmt]) {
        // What follows is reached only past the first arms that leave the block.
        let mut afterwards = None;
        for (condition, body) in arms {
            self.expr(condition);
            if !jumps(body) {
                afterwards.get_or_insert_with(|| self.present.clone());
            }
            self.maybe(|walker| {
                walker.learn(condition, true);
                walker.block(body);
            });
            self.learn(condition, false);
        }
        with_stack(|| self.block(otherwise));
        if let Some(known) = afterwards {
            self.present = known;
        }
    }

    fn term(&mut self, term: &Term) {
        for clause in &term.clauses {
            if let [Part::Known(test, holds)] = &clause.parts[..] {
                self.learn(test, *holds);
            }
        }
        term.exprs().for_each(|part| self.expr(part));
    }

    fn expr(&mut self, expr: &Expr) {
        with_stack(|| match &expr.kind {
            ExprKind::Required(value, presence) => {
                self.expr(value);
                let is_known = self.key(value).is_some_and(|key| self.present.contains(&key));
                if *presence == Presence::Assumed && !is_known {
                    let warning = self
                        .problems
                        .warning(value.span, "this may be `none`, which would stop the run");
                    warning.note(
                        "test it first, use `?.` or `??`, or write `!` after it if it never is",
                    );
                }
                self.note_present(value);
            }
            ExprKind::Binary(operator @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                self.expr(left);
                self.given(left, *operator == BinaryOp::And, right);
            }
            ExprKind::Binary(BinaryOp::OrElse, left, right) => {
                self.expr(left);
                self.maybe(|walker| walker.expr(right));
            }
            ExprKind::If(condition, then, otherwise) => {
                self.expr(condition);
                self.given(condition, true, then);
                self.given(condition, false, otherwise);
            }
            ExprKind::Let(slot, value, body) => {
                self.expr(value);
                self.alias(*slot, self.key(value));
                self.expr(body);
            }
            ExprKind::Function(id, captured) if !captured.is_empty() => {
                self.function(*id, captured.iter().map(|value| self.key(value)).collect());
            }
            ExprKind::Comprehension(comprehension) => self.maybe(|walker| {
                for clause in &comprehension.clauses {
                    let (Generator::For(_, part) | Generator::If(part) | Generator::Let(_, part)) =
                        clause;
                    walker.expr(part);
                    match clause {
                        Generator::For(..) => {}
                        Generator::If(_) => walker.learn(part, true),
                        Generator::Let(binding, _) => walker.bind(binding, part),
                    }
                }
                if let Fold::Map { key } = &comprehension.fold {
                    walker.expr(key);
                }
                walker.expr(&comprehension.value);
            }),
            kind => {
                let mut parts = Vec::new();
                expr.parts(&mut parts);
                parts.into_iter().for_each(|part| self.expr(part));
                if let ExprKind::BuildOp(op) = kind {
                    op.regions.iter().for_each(|region| self.block(&region.body));
                }
            }
        });
    }
}

/// The owner and the field of an `owner?.field`.
fn optional_field(expr: &Expr) -> Option<(&Expr, &Expr)> {
    let ExprKind::Let(_, owner, choice) = &expr.kind else { return None };
    let ExprKind::If(test, _, field) = &choice.kind else { return None };
    matches!(test.kind, ExprKind::Binary(BinaryOp::Equal, ..) if test.span == expr.span)
        .then_some((owner, field))
}
