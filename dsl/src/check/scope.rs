//! Local variables: their scopes, slots and capture by closures.

use std::cell::Cell;
use std::rc::Rc;

use rewarp_ir::Symbol;
use rewarp_syntax::ast::{self, Name, Span};
use rustc_hash::FxHashSet;

use super::{Checker, Typed};
use crate::code::{Expr, ExprKind, Slot};
use crate::matcher::schedule::Relation;
use crate::program::Referent;
use crate::ty::Ty;

/// What the code being checked may do.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Mode {
    /// `op<...>` states a relation.
    Match,
    #[default]
    Pure,
    /// `op<...>` builds an op.
    Rewrite,
}

/// The state of checking one top-level item.
#[derive(Default)]
pub(super) struct Context<'a> {
    pub file: usize,
    /// In a clause, the file of its interface, and the op.
    pub library: Option<usize>,
    pub subject: Option<Rc<Local<'a>>>,
    pub mode: Mode,
    pub scope: Scope<'a>,
    /// The scope at the start of the innermost block. A name is declared once in a block.
    pub block_start: Scope<'a>,
    /// The function being checked, after those around it.
    pub frames: Vec<Frame>,
    pub generics: Vec<Symbol>,
    pub relations: Vec<Relation>,
    /// The Constraints being inlined, outermost first.
    pub inlining: Vec<Span>,
    /// How many have been inlined in all.
    pub inlined: usize,
    /// The match's variables that have no initializer.
    pub declared: Vec<(Rc<Local<'a>>, Slot)>,
    /// Every local of the item, in order.
    pub locals: Vec<Rc<Local<'a>>>,
    /// Their names. A new name needs no search for a twin, which in a long block would be quadratic.
    names: FxHashSet<&'a str>,
}

#[derive(Default)]
pub(super) struct Frame {
    /// For each slot, whether it is a variable of the match.
    pub is_variable: Vec<bool>,
    /// The variable's span, its value in the frame outside, and its slot here.
    pub captures: Vec<(Span, Expr, Slot)>,
    /// The declared result type, if there is one.
    pub result: Option<Ty>,
    /// What has been returned so far, otherwise.
    pub returned: Option<Ty>,
    /// Whether it is a clause of an `Interface all`, which a `where` makes false.
    pub is_conjunct: bool,
    pub loops: usize,
    /// How many bodies of new regions the code is in.
    pub regions: usize,
    /// What the innermost `explore` goes over.
    pub explored: Option<Ty>,
    /// The questions of the `minimize` that the code is in.
    pub questions: Vec<(Symbol, Slot)>,
}

pub(super) type Scope<'a> = Option<Rc<Local<'a>>>;

pub(super) struct Local<'a> {
    pub name: &'a str,
    pub span: Span,
    pub kind: LocalKind<'a>,
    pub used: Cell<bool>,
    /// An index into [`Context::frames`].
    pub frame: usize,
    /// The scope in which it was declared.
    pub outer: Scope<'a>,
}

#[derive(Clone)]
pub(super) enum LocalKind<'a> {
    /// `value` is a slot, or in a match also a constant, or a tuple or closure of those.
    Variable {
        value: Typed,
        mutable: bool,
    },
    /// A variable seen with a narrower type after an `is`.
    Narrowed(Rc<Local<'a>>, Ty),
    /// A value that an `is` has shown to be defined by an op of this type.
    Defined(Rc<Local<'a>>, Ty),
    Constraint(&'a ast::Function),
}

impl Local<'_> {
    pub fn ty(&self) -> Option<&Ty> {
        match &self.kind {
            LocalKind::Variable { value: Typed { ty, .. }, .. } | LocalKind::Narrowed(_, ty) => {
                Some(ty.present())
            }
            LocalKind::Defined(..) => Some(&Ty::Value),
            LocalKind::Constraint(_) => None,
        }
    }

    /// Its slot, if it is an op that does not change and belongs to this frame.
    pub fn op_slot(&self, frame: usize) -> Option<Slot> {
        match &self.kind {
            LocalKind::Narrowed(original, _) => original.op_slot(frame),
            LocalKind::Variable {
                value: Typed { expr: Expr { kind: ExprKind::Slot(slot), .. }, ty: Ty::Op(_) },
                mutable: false,
            } => Some(*slot).filter(|_| self.frame == frame),
            _ => None,
        }
    }
}

impl Drop for Local<'_> {
    // A long block would otherwise be dropped by a recursion as deep as it is long.
    fn drop(&mut self) {
        let mut next = self.outer.take();
        while let Some(mut local) = next.and_then(Rc::into_inner) {
            next = local.outer.take();
        }
    }
}

impl Context<'_> {
    pub fn new(file: usize) -> Self {
        Self { file, frames: vec![Frame::default()], ..Self::default() }
    }
}

fn chain<'s, 'a>(scope: &'s Scope<'a>) -> impl Iterator<Item = &'s Rc<Local<'a>>> {
    std::iter::successors(scope.as_ref(), |local| local.outer.as_ref())
}

impl<'a> Checker<'a> {
    pub(super) fn frame(&mut self) -> &mut Frame {
        let innermost = self.cx.frames.len() - 1;
        &mut self.cx.frames[innermost]
    }

    pub(super) fn new_slot(&mut self) -> Slot {
        let is_variable = self.cx.mode == Mode::Match;
        let slots = &mut self.frame().is_variable;
        slots.push(is_variable);
        slots.len() - 1
    }

    /// Checks something as a top-level item of `file`, whatever is being checked now.
    pub(super) fn in_context<T>(&mut self, file: usize, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.cx, Context::new(file));
        let errors = self.problems.errors;
        let result = super::with_stack(|| check(self));
        if errors == self.problems.errors && !self.files[file].lacks_names {
            self.warn_of_unused_locals();
        }
        self.cx = outer;
        result
    }

    fn warn_of_unused_locals(&mut self) {
        for local in std::mem::take(&mut self.cx.locals) {
            if !local.used.get() && !local.name.starts_with('_') {
                let warning =
                    self.problems.warning(local.span, format!("`{}` is never used", local.name));
                warning.note("write `_`, or start the name with `_`, if that is meant");
            }
        }
    }

    pub(super) fn in_block<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.cx.block_start, self.cx.scope.clone());
        let result = check(self);
        self.cx.scope = std::mem::replace(&mut self.cx.block_start, outer);
        result
    }

    /// Checks a block in another mode.
    pub(super) fn in_mode<T>(&mut self, mode: Mode, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.cx.mode, mode);
        let result = self.in_block(check);
        self.cx.mode = outer;
        result
    }

    /// Checks code that may run many times or not at all, where a match can state no relation.
    pub(super) fn conditionally<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.in_mode(if self.cx.mode == Mode::Match { Mode::Pure } else { self.cx.mode }, check)
    }

    pub(super) fn declare(&mut self, name: &'a Name, kind: LocalKind<'a>) -> Rc<Local<'a>> {
        let start = self.cx.block_start.as_ref().map(Rc::as_ptr);
        let may_repeat = !self.cx.names.insert(&name.text) && name.text != "_";
        let twin = chain(&self.cx.scope)
            .take_while(|local| may_repeat && Some(Rc::as_ptr(local)) != start)
            .find(|local| {
                local.name == name.text
                    && !matches!(local.kind, LocalKind::Narrowed(..) | LocalKind::Defined(..))
            });
        if let Some(first) = twin.map(|local| local.span) {
            self.error(name.span, format!("`{}` is declared twice", name.text))
                .related(first, "first here");
        }
        if let LocalKind::Variable { value, .. } = &kind {
            self.refer(name.span, &value.ty, Referent::Defined(name.span));
        }
        let local = self.push_local(&name.text, name.span, kind, self.cx.frames.len() - 1);
        self.cx.locals.push(local.clone());
        local
    }

    fn push_local(
        &mut self,
        name: &'a str,
        span: Span,
        kind: LocalKind<'a>,
        frame: usize,
    ) -> Rc<Local<'a>> {
        let local = Rc::new(Local {
            name,
            span,
            kind,
            used: Cell::new(false),
            frame,
            outer: self.cx.scope.take(),
        });
        self.cx.scope.insert(local).clone()
    }

    /// Declares a variable in a new slot.
    pub(super) fn declare_slot(&mut self, name: &'a Name, ty: Ty, mutable: bool) -> Slot {
        let slot = self.new_slot();
        self.declare(
            name,
            LocalKind::Variable { value: Typed::new(ExprKind::Slot(slot), ty, name.span), mutable },
        );
        slot
    }

    /// Declares one of an interface's parameters for a clause, which need not use it.
    pub(super) fn declare_parameter(&mut self, name: &'a Name, ty: Ty) -> Rc<Local<'a>> {
        let value = Typed::new(ExprKind::Slot(self.new_slot()), ty, name.span);
        let kind = LocalKind::Variable { value, mutable: false };
        self.push_local(&name.text, name.span, kind, self.cx.frames.len() - 1)
    }

    pub(super) fn find_local(&self, name: &str) -> Option<Rc<Local<'a>>> {
        chain(&self.cx.scope).find(|local| local.name == name && name != "_").cloned()
    }

    pub(super) fn local_names(&self) -> Vec<&'a str> {
        chain(&self.cx.scope).map(|local| local.name).collect()
    }

    /// Gives an immutable variable a narrower type for the rest of the block.
    pub(super) fn narrow(&mut self, local: Rc<Local<'a>>, ty: Ty) {
        self.refine(&local, LocalKind::Narrowed(local.clone(), ty));
    }

    /// Does the same for the `definer` of a value.
    pub(super) fn narrow_definer(&mut self, local: Rc<Local<'a>>, ty: Ty) {
        self.refine(&local, LocalKind::Defined(local.clone(), ty));
    }

    fn refine(&mut self, local: &Local<'a>, kind: LocalKind<'a>) {
        if !matches!(local.kind, LocalKind::Variable { mutable: true, .. }) {
            self.push_local(local.name, local.span, kind, local.frame);
        }
    }

    pub(super) fn read_local(&mut self, local: &Local<'a>, span: Span) -> Typed {
        local.used.set(true);
        match &local.kind {
            LocalKind::Constraint(_) => self.fail(span, "a Constraint can only be called"),
            LocalKind::Narrowed(original, ty) => {
                Typed { ty: ty.clone(), ..self.read_local(original, span) }
            }
            LocalKind::Defined(original, _) => self.read_local(original, span),
            LocalKind::Variable { value, .. } => {
                self.refer(span, &value.ty, Referent::Defined(local.span));
                let mut value = value.clone().at(span);
                for frame in &mut self.cx.frames[local.frame + 1..] {
                    value.expr.kind = ExprKind::Slot(frame.capture(local.span, value.expr.clone()));
                }
                value
            }
        }
    }

    /// The slot and type of a variable that may be assigned to.
    pub(super) fn assignable(&mut self, name: &str, span: Span) -> Option<(Slot, Ty)> {
        let local = self.find_local(name);
        let problem = match local.as_deref() {
            Some(local @ Local { kind: LocalKind::Variable { value, mutable: true }, .. }) => {
                match value.expr.kind {
                    ExprKind::Slot(slot) if local.frame + 1 == self.cx.frames.len() => {
                        self.refer(span, &value.ty, Referent::Defined(local.span));
                        return Some((slot, value.ty.clone()));
                    }
                    _ => format!("a nested function has a copy of `{name}`, and cannot change it"),
                }
            }
            Some(_) => format!("`{name}` cannot change; declare it with `var`"),
            None => format!("there is no variable `{name}`"),
        };
        self.error(span, problem);
        None
    }
}

impl Frame {
    fn capture(&mut self, variable: Span, outside: Expr) -> Slot {
        if let Some(&(_, _, slot)) = self.captures.iter().find(|(known, ..)| *known == variable) {
            return slot;
        }
        self.captures.push((variable, outside, self.is_variable.len()));
        self.is_variable.push(false);
        self.is_variable.len() - 1
    }
}
