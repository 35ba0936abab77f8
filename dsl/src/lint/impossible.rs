//! Patterns whose demands contradict each other, or an op's declaration.

use rewarp_ir::{Arity, Bindings, OpSpec, Symbol, TypeRule, ValueSpec};
use rustc_hash::FxHashMap;

use super::Linter;
use super::facts::{Fact, Reading, Term, TermId};
use crate::code::{Classes, Const, Span};
use crate::matcher::{Access, Select};
use crate::problem::Problems;
use crate::program::PatternId;

struct Contradiction {
    span: Span,
    cause: String,
    other: Option<Span>,
}

type Checked = Result<(), Contradiction>;

fn deny(span: Span, cause: impl Into<String>, other: Option<Span>) -> Checked {
    Err(Contradiction { span, cause: cause.into(), other: other.filter(|&other| other != span) })
}

impl Linter<'_> {
    /// Returns whether there was something to report.
    pub(super) fn report_impossible(&self, id: PatternId, problems: &mut Problems) -> bool {
        let found: Option<Vec<_>> =
            self.readings[id].iter().map(|reading| self.consistent(reading).err()).collect();
        let Some(first) = found.as_ref().and_then(|found| found.first()) else { return false };
        let message =
            format!("`{}` can never match: {}", self.program.patterns[id].name, first.cause);
        let warning = problems.warning(first.span, message);
        if let Some(other) = first.other {
            warning.related(other, "it contradicts this");
        }
        true
    }

    pub(super) fn admits(&self, classes: &Classes, name: Symbol) -> bool {
        let has = |spec: &OpSpec| classes.traits.iter().any(|&wanted| spec.has_trait(wanted));
        classes.names.contains(&name) || self.program.registry.op(&name).is_some_and(has)
    }

    fn consistent(&self, reading: &Reading) -> Checked {
        let mut values: FxHashMap<TermId, (Const, Span)> = FxHashMap::default();
        for &(ref fact, span) in reading {
            if let Some((term, value)) = self.terms.pinned(fact) {
                let first = self.terms.literal(term).unwrap_or(value);
                let (known, at) = *values.entry(term).or_insert((first, span));
                if known != value {
                    return deny(span, "one thing would need two values", Some(at));
                }
            }
            match *fact {
                Fact::Holds(term) if self.terms.literal(term) == Some(Const::Bool(false)) => {
                    return deny(span, "this is always false", None);
                }
                Fact::Is(term, ref classes) if classes.traits.is_empty() => {
                    self.named(reading, term, &classes.names, span)?
                }
                Fact::Count { owner, of, count, exact: true } => {
                    self.counted(reading, (owner, of), count, span)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Checks what else is demanded of something that has one of these names.
    fn named(&self, reading: &Reading, term: TermId, names: &[Symbol], at: Span) -> Checked {
        let mut left = names.to_vec();
        for (fact, span) in reading {
            if let Fact::Is(other, classes) = fact
                && *other == term
            {
                left.retain(|&name| self.admits(classes, name));
                if left.is_empty() {
                    return deny(*span, "nothing is both of these", Some(at));
                }
            }
        }
        let verdict = |name: &Symbol| match self.program.registry.op(name) {
            Some(spec) => self.declared(reading, term, spec, at),
            None => Ok(()),
        };
        left.iter().map(verdict).reduce(|first, next| next.or(first)).unwrap_or(Ok(()))
    }

    fn counted(
        &self,
        reading: &Reading,
        list: (TermId, Access),
        length: usize,
        at: Span,
    ) -> Checked {
        for (fact, span) in reading {
            let conflicts = match *fact {
                Fact::Count { owner, of, count, exact } => {
                    (owner, of) == list && (count > length || exact && count != length)
                }
                Fact::Exists(part) => {
                    self.position(part).is_some_and(|(of, index)| of == list && index >= length)
                }
                _ => false,
            };
            if conflicts {
                return deny(
                    *span,
                    format!("this needs a list of another length than {length}"),
                    Some(at),
                );
            }
        }
        Ok(())
    }

    /// The list that a term is one value of, and where in it.
    pub(super) fn position(&self, term: TermId) -> Option<((TermId, Access), usize)> {
        match *self.terms.get(term) {
            Term::Part(owner, Access::Operand(Select::At(index))) => {
                Some(((owner, Access::Operand(Select::All)), index))
            }
            Term::Part(owner, Access::Result(Select::At(index))) => {
                Some(((owner, Access::Result(Select::All)), index))
            }
            _ => None,
        }
    }

    fn declared(&self, reading: &Reading, op: TermId, spec: &OpSpec, at: Span) -> Checked {
        let name = spec.name;
        if spec.results.is_empty() && matches!(self.terms.get(op), Term::Part(_, Access::Definer)) {
            return deny(at, format!("`{name}` has no result to be an operand"), None);
        }
        let side = |of: Access| match of {
            Access::Operand(_) => (spec.operands.as_slice(), "operands"),
            _ => (spec.results.as_slice(), "results"),
        };
        let mut bindings = Bindings::new(&[]);
        for &(ref fact, span) in reading {
            if let Fact::Count { owner, of, count, exact } = *fact
                && owner == op
                && let (groups, noun) = side(of)
                && !may_number(groups, count, exact)
            {
                let names: Vec<_> = groups.iter().map(|group| group.name.as_str()).collect();
                return deny(
                    span,
                    format!(
                        "`{name}` has the {noun} ({}), and this lists {count}",
                        names.join(", ")
                    ),
                    None,
                );
            }
            match self.terms.pinned(fact).map(|(term, value)| (self.terms.get(term), value)) {
                Some((&Term::Part(owner, Access::Attr(key)), Const::Attr(attr))) if owner == op => {
                    if let Some(field) = spec.attr(&key).filter(|field| !field.kind.accepts(attr)) {
                        return deny(
                            span,
                            format!("`{key}` of `{name}` is of the kind {}", field.kind),
                            None,
                        );
                    }
                }
                Some((&Term::Part(value, Access::Type), Const::Type(ty))) => {
                    let Some(((_, of), index)) =
                        self.position(value).filter(|((owner, _), _)| *owner == op)
                    else {
                        continue;
                    };
                    let groups = side(of)
                        .0
                        .get(..=index)
                        .filter(|groups| groups.iter().all(|group| group.arity == Arity::One));
                    let Some(group) = groups.and_then(<[_]>::last) else { continue };
                    let bound = if let TypeRule::Var(variable) = group.ty {
                        spec.type_var(variable)
                    } else {
                        None
                    };
                    if !bound.into_iter().chain([&group.ty]).all(|rule| rule.accepts(ty, &bindings))
                    {
                        return deny(
                            span,
                            format!("`{}` of `{name}` cannot have the type {ty} here", group.name),
                            None,
                        );
                    }
                    bindings.observe(group, ty);
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Whether the groups may hold `count` values, or that many and more.
fn may_number(groups: &[ValueSpec], count: usize, exact: bool) -> bool {
    let least = groups.iter().filter(|group| group.arity == Arity::One).count();
    let is_bounded = groups.iter().all(|group| group.arity != Arity::Variadic);
    !(exact && count < least || is_bounded && count > groups.len())
}
