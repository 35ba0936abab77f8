//! What a pattern's steps demand, in terms that mean the same in every pattern.

use std::fmt::Write;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::code::{BinaryOp, Classes, Const, Expr, ExprKind, Span};
use crate::matcher::{Access, Sink, StepKind, Test};
use crate::program::Pattern;

/// Each `either` doubles the readings, so later ones bind unknowns.
const EITHERS_READ: usize = 3;

pub(super) type TermId = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Root,
    Part(TermId, Access),
    /// An expression over terms, spelt out.
    Computed(String),
    /// Like no other.
    Unknown(usize),
}

#[derive(Clone, PartialEq)]
pub(super) enum Fact {
    Is(TermId, Classes),
    /// The smaller comes first.
    Same(TermId, TermId),
    Exists(TermId),
    Count {
        owner: TermId,
        of: Access,
        count: usize,
        exact: bool,
    },
    Holds(TermId),
}

pub(super) type Reading = Vec<(Fact, Span)>;

#[derive(Default)]
pub(super) struct Terms {
    all: IndexSet<Term, FxBuildHasher>,
    literals: FxHashMap<TermId, Const>,
}

impl Terms {
    pub fn get(&self, id: TermId) -> &Term {
        &self.all[id]
    }

    pub fn find(&self, term: &Term) -> Option<TermId> {
        self.all.get_index_of(term)
    }

    pub fn literal(&self, id: TermId) -> Option<Const> {
        self.literals.get(&id).copied()
    }

    /// The term and the literal that a fact equates.
    pub fn pinned(&self, fact: &Fact) -> Option<(TermId, Const)> {
        let &Fact::Same(a, b) = fact else { return None };
        self.literal(b).map(|value| (a, value)).or(self.literal(a).map(|value| (b, value)))
    }

    pub fn readings(&mut self, pattern: &Pattern) -> Vec<Reading> {
        let eithers =
            pattern.steps.iter().filter(|step| matches!(step.kind, StepKind::Either { .. }));
        (0..1 << eithers.count().min(EITHERS_READ))
            .map(|swaps| self.reading(pattern, swaps))
            .collect()
    }

    fn add(&mut self, term: Term) -> TermId {
        self.all.insert_full(term).0
    }

    fn unknown(&mut self) -> TermId {
        self.add(Term::Unknown(self.all.len()))
    }

    fn constant(&mut self, value: Const) -> TermId {
        let id = self.add(Term::Computed(format!("{value:?}")));
        self.literals.insert(id, value);
        id
    }

    fn reading(&mut self, pattern: &Pattern, swaps: usize) -> Reading {
        let mut slots = vec![self.add(Term::Root); pattern.slots];
        let (mut reading, mut eithers) = (Reading::new(), 0..EITHERS_READ);
        for step in &pattern.steps {
            let mut facts = Vec::new();
            let sunk = match &step.kind {
                &StepKind::Read { from, access, to } => {
                    let part = self.add(Term::Part(slots[from], access));
                    facts.push(Fact::Exists(part));
                    vec![(to, part)]
                }
                StepKind::Either { from, to } => {
                    let swap = eithers.next().map(|index| swaps >> index & 1);
                    let side = |side: usize| {
                        (
                            to[side],
                            swap.map_or_else(|| self.unknown(), |swap| slots[from[side ^ swap]]),
                        )
                    };
                    [0, 1].map(side).into()
                }
                StepKind::Compute { value, to } => vec![(*to, self.computed(value, &slots))],
                StepKind::Test { slot, test } => {
                    let owner = slots[*slot];
                    facts.push(match *test {
                        Test::Is(ref classes) => Fact::Is(owner, classes.clone()),
                        Test::Equals(value) => same(owner, self.constant(value)),
                        Test::Present => Fact::Exists(owner),
                        Test::Count { of, count, exact } => Fact::Count { owner, of, count, exact },
                    });
                    Vec::new()
                }
                StepKind::Guard(guard) => {
                    self.conjuncts(&guard.condition, &slots, &mut reading);
                    Vec::new()
                }
                &StepKind::Users { to, .. } => {
                    slots[to] = self.unknown();
                    facts.push(Fact::Exists(slots[to]));
                    Vec::new()
                }
                StepKind::Not(_) => {
                    facts.push(Fact::Holds(self.unknown()));
                    Vec::new()
                }
            };
            for (sink, term) in sunk {
                match sink {
                    Sink::Bind(slot) => slots[slot] = term,
                    Sink::Compare(slot) => facts.push(same(slots[slot], term)),
                }
            }
            reading.extend(facts.into_iter().map(|fact| (fact, step.span)));
        }
        reading
    }

    fn conjuncts(&mut self, condition: &Expr, slots: &[TermId], reading: &mut Reading) {
        let is_exact = |side: &Expr| matches!(side.kind, ExprKind::Const(value) if !matches!(value, Const::Float(_)));
        let fact = match &condition.kind {
            ExprKind::Const(Const::Bool(true)) => return,
            ExprKind::Binary(BinaryOp::And, left, right) => {
                return [left, right]
                    .into_iter()
                    .for_each(|part| self.conjuncts(part, slots, reading));
            }
            ExprKind::Binary(BinaryOp::Equal, left, right) if is_exact(left) || is_exact(right) => {
                same(self.computed(left, slots), self.computed(right, slots))
            }
            ExprKind::Is(subject, classes) => {
                Fact::Is(self.computed(subject, slots), classes.clone())
            }
            _ => Fact::Holds(self.computed(condition, slots)),
        };
        reading.push((fact, condition.span));
    }

    fn computed(&mut self, expr: &Expr, slots: &[TermId]) -> TermId {
        match expr.kind {
            ExprKind::Slot(slot) => return slots[slot],
            ExprKind::Const(value) => return self.constant(value),
            _ => {}
        }
        let (mut text, mut is_spelt) = (String::new(), true);
        // Each word says how many operands follow it, so equal texts are equal trees.
        expr.walk(&mut |part| {
            _ = match &part.kind {
                ExprKind::Slot(slot) => write!(text, "#{} ", slots[*slot]),
                ExprKind::Const(value) => write!(text, "{value:?} "),
                ExprKind::Option(index) => write!(text, "option{index} "),
                ExprKind::Call(function, _) => write!(text, "call{function} "),
                ExprKind::Builtin(index, _) => write!(text, "builtin{index} "),
                ExprKind::List(parts) => write!(text, "list{} ", parts.len()),
                ExprKind::Element(_, index) => write!(text, "element{index} "),
                ExprKind::Binary(operator, ..) => write!(text, "{operator:?} "),
                ExprKind::Is(_, classes) | ExprKind::Cast(_, classes) => {
                    write!(text, "{:?}{classes:?} ", std::mem::discriminant(&part.kind))
                }
                ExprKind::Read(_, access) => write!(text, "{access:?} "),
                ExprKind::Decode(_, codec) => write!(text, "{codec:?} "),
                ExprKind::Index(..)
                | ExprKind::Not(_)
                | ExprKind::Negate(_)
                | ExprKind::If(..)
                | ExprKind::Required(..)
                | ExprKind::ToFloat(_) => write!(text, "{:?} ", std::mem::discriminant(&part.kind)),
                _ => {
                    is_spelt = false;
                    Ok(())
                }
            }
        });
        if is_spelt { self.add(Term::Computed(text)) } else { self.unknown() }
    }
}

fn same(a: TermId, b: TermId) -> Fact {
    Fact::Same(a.min(b), a.max(b))
}
