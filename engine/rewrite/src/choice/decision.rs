//! A choice that has been made, and what else it could have been.

use rewarp_dsl::code::Span;
use rewarp_ir::{Op, Symbol};

use super::{Subject, Term, solve};
use crate::Val;

/// What the rules chose, and what they said of the ops that they left out.
#[derive(Default)]
pub struct Log {
    pub decisions: Vec<Decision>,
    pub notes: Vec<Note>,
}

/// Why a rule leaves an op alone.
pub struct Note {
    /// Of the rule's name.
    pub rule: Span,
    pub about: Op,
    pub reason: Val,
}

/// One run of a `minimize`.
pub struct Decision {
    /// Of the name of the rule that made it.
    pub rule: Span,
    pub terms: Vec<Term>,
    /// For each variable, its question and what its key is about.
    pub(crate) variables: Vec<(Symbol, Vec<Subject>)>,
    pub(crate) answers: Vec<bool>,
    pub fate: Fate,
}

/// What came of the rewrite that a decision was made for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    /// Nothing changed.
    Idle,
    /// As this firing, counted from 1 in its file. In a dry run, as 0.
    Applied(u64),
    /// It was undone by this `where`, with this remark.
    Declined(Span, Option<Symbol>),
}

/// Something that a decision has for an op, and that the option `forbid` can rule out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Outcome {
    /// Of a term that is paid, or of a question.
    pub name: Symbol,
    /// What a question was answered.
    pub answer: Option<bool>,
    pub subject: Subject,
}

/// How other answers compare with those that were chosen. Terms are indices into [`Decision::terms`].
pub struct Alternative {
    /// The terms that it pays and the chosen answers do not.
    pub added: Vec<usize>,
    /// The terms that it does not pay and the chosen answers do.
    pub saved: Vec<usize>,
    /// How much more it costs.
    pub extra: f64,
}

impl Outcome {
    fn includes(&self, term: &Term) -> bool {
        term.about.as_ref().is_some_and(|about| {
            about.name == Some(self.name) && about.subjects.first() == Some(&self.subject)
        })
    }
}

impl Decision {
    /// The named terms that are paid for an op or its values. If its prices have no names, or none of
    /// them is paid, also the answers about it.
    pub fn outcomes(&self, op: Op) -> Vec<Outcome> {
        let concerns = |subjects: &[Subject]| subjects.iter().any(|subject| subject.op == op);
        let paid = self.terms.iter().filter(|term| term.is_paid(&self.answers));
        let named = paid.filter_map(|term| {
            let about = term.about.as_ref().filter(|about| concerns(&about.subjects))?;
            Some(Outcome { name: about.name?, answer: None, subject: about.subjects[0] })
        });
        let mut outcomes = Vec::from_iter(named);
        let is_unexplained = |term: &Term| {
            term.about.as_ref().is_some_and(|about| match about.name {
                None => term.price.is_finite() && concerns(&about.subjects),
                Some(_) => outcomes.is_empty() && about.subjects == [Subject { op, value: None }],
            })
        };
        if self.terms.iter().any(is_unexplained) {
            let answered = self.variables.iter().zip(&self.answers);
            outcomes.extend(answered.filter_map(|((name, subjects), &answer)| {
                let subject = *subjects.first().filter(|subject| subject.op == op)?;
                Some(Outcome { name: *name, answer: Some(answer), subject })
            }));
        }
        let mut seen = rustc_hash::FxHashSet::default();
        outcomes.retain(|&outcome| seen.insert(outcome));
        outcomes
    }

    /// Whether one of its terms is about the op.
    pub fn concerns(&self, op: Op) -> bool {
        let described = self.terms.iter().filter_map(|term| term.about.as_ref());
        described.flat_map(|about| &about.subjects).any(|subject| subject.op == op)
    }

    /// The terms that are paid for an outcome.
    pub fn paid_for(&self, outcome: Outcome) -> Vec<&Term> {
        self.terms
            .iter()
            .filter(|term| outcome.includes(term) && term.is_paid(&self.answers))
            .collect()
    }

    /// How the chosen answers compare with a no to every question.
    pub fn gain(&self) -> Alternative {
        self.compare(&vec![false; self.answers.len()], &self.answers)
    }

    /// The cheapest answers without an outcome, or else the requirements and forbidden terms that rule them out.
    pub fn without(&self, outcome: Outcome) -> Result<Alternative, Vec<usize>> {
        let mut terms = self.terms.clone();
        let mut banned =
            Vec::from_iter((0..terms.len()).filter(|&index| outcome.includes(&terms[index])));
        for (variable, (name, subjects)) in (0..).zip(&self.variables) {
            if let Some(answer) = outcome.answer
                && (*name, subjects.first()) == (outcome.name, Some(&outcome.subject))
            {
                banned.push(terms.len());
                terms.push(Term::on(variable, answer));
            }
        }
        let binds = |index: usize| {
            let term = &terms[index];
            term.price.is_infinite() || term.is_forbidden && !term.is_paid(&self.answers)
        };
        let mut binding = Vec::from_iter(
            (0..terms.len()).filter(|&index| binds(index) && !banned.contains(&index)),
        );
        binding.extend(&banned);
        if let Some(mut conflict) = conflict(self.answers.len(), &terms, &binding) {
            conflict.retain(|&index| index < self.terms.len());
            return Err(conflict);
        }
        banned.into_iter().for_each(|index| terms[index].is_forbidden = true);
        Ok(self.compare(&self.answers, &solve(self.answers.len(), &terms)))
    }

    fn compare(&self, base: &[bool], other: &[bool]) -> Alternative {
        let only = |paid: &[bool], unpaid: &[bool]| {
            let differs = |term: &Term| term.is_paid(paid) && !term.is_paid(unpaid);
            Vec::from_iter((0..self.terms.len()).filter(|&index| differs(&self.terms[index])))
        };
        let (added, saved) = (only(other, base), only(base, other));
        let total =
            |terms: &[usize]| terms.iter().map(|&index| self.terms[index].price).sum::<f64>();
        Alternative { extra: total(&added) - total(&saved), added, saved }
    }
}

/// A chain of the `binding` terms that no answers can all leave unpaid, if there is one. Each says that a yes
/// among its `any_yes` needs a yes to all its `any_no`, so this follows the yeses that are forced.
fn conflict(variables: usize, terms: &[Term], binding: &[usize]) -> Option<Vec<usize>> {
    let mut triggered = vec![Vec::new(); variables];
    let mut pending = std::collections::VecDeque::new();
    for &index in binding {
        terms[index].any_yes.iter().for_each(|&variable| triggered[variable as usize].push(index));
        pending.extend(terms[index].any_yes.is_empty().then_some((index, None)));
    }
    // For each forced variable, the term that forced it, and the variable that triggered that term.
    let mut causes: Vec<Option<(usize, Option<u32>)>> = vec![None; variables];
    while let Some(link @ (index, _)) = pending.pop_front() {
        if terms[index].any_no.is_empty() {
            let chain = std::iter::successors(Some(link), |link| causes[link.1? as usize]);
            return Some(chain.map(|link| link.0).collect());
        }
        for &variable in &terms[index].any_no {
            causes[variable as usize].get_or_insert(link);
            pending
                .extend(triggered[variable as usize].drain(..).map(|next| (next, Some(variable))));
        }
    }
    None
}
