//! `minimize`: gathers terms about questions, and answers them.

use indexmap::IndexMap;
use rewarp_dsl::choice::{self, Clause, Part, Prohibition};
use rewarp_dsl::code::{Slot, Span, Stmt};
use rewarp_ir::{Located, Symbol};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::Machine;
use super::stmt::Flow;
use crate::Val;
use crate::choice::{About, Decision, Fate, Subject, Term, solve};
use crate::stop::{Eval, Stop};
use crate::val::check_length;

#[derive(Default)]
pub(super) struct Choices {
    /// The innermost `minimize` that is running.
    open: Open,
    /// What the option `forbid` says, once a choice has needed it.
    prohibitions: Option<Vec<(Prohibition, Located)>>,
}

#[derive(Default)]
struct Open {
    /// Each question, by its index, with a key. Its position is its variable.
    variables: IndexMap<(usize, Val), (), FxBuildHasher>,
    terms: Vec<Term>,
}

type Variables = SmallVec<[u32; 4]>;

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn minimize(
        &mut self,
        span: Span,
        questions: &[(Symbol, Slot)],
        body: &[Stmt],
    ) -> Eval<Flow> {
        self.read_prohibitions().map_err(|stop| stop.at(span))?;
        let outer = std::mem::take(&mut self.choices.open);
        let flow = self.block(body);
        let Open { variables, mut terms } = std::mem::replace(&mut self.choices.open, outer);
        if !matches!(flow, Ok(Flow::Next)) {
            return flow;
        }
        for (variable, (question, key)) in (0..).zip(variables.keys()) {
            for answer in [true, false] {
                if self.is_forbidden(questions[*question].0, answer, key) {
                    terms.push(Term { is_forbidden: true, span, ..Term::on(variable, answer) });
                }
            }
        }
        let answers = solve(variables.len(), &terms);
        if let Some(broken) =
            terms.iter().find(|term| term.price.is_infinite() && term.is_paid(&answers))
        {
            let error = Stop::from("no answers meet this requirement together with the others");
            return Err(error.at(broken.span));
        }
        for (index, &(_, slot)) in questions.iter().enumerate() {
            let asked = variables.keys().zip(&answers);
            let yes = asked.filter(|&((question, _), &answer)| answer && *question == index);
            self.set(slot, Val::set(yes.map(|((_, key), _)| key.clone())));
        }
        if let Some(log) = &mut self.log {
            let about = |(question, key): &(usize, Val)| {
                (questions[*question].0, Subject::within(key, self.module))
            };
            let variables = variables.keys().map(about).collect();
            log.decisions.push(Decision {
                rule: self.ledger.rule,
                terms,
                variables,
                answers,
                fate: Fate::Idle,
            });
        }
        flow
    }

    #[inline(never)]
    pub(super) fn add_term(&mut self, written: &choice::Term) -> Eval<()> {
        let mut term = Term { price: f64::INFINITY, span: written.span, ..Term::default() };
        for clause in &written.clauses {
            match (self.deciders(clause)?, clause.answer) {
                (None, _) => {}
                (Some(variables), _) if variables.is_empty() => return Ok(()),
                (Some(variables), Some(true)) => term.any_yes = variables,
                (Some(variables), _) => term.any_no = variables,
            }
        }
        if let Some(price) = &written.price {
            term.price = self.eval(price)?.get().map_err(|stop| stop.at(price.span))?;
            let is_joint = term.any_yes.len() + term.any_no.len() > 1;
            if term.price.is_nan()
                || term.price == f64::NEG_INFINITY
                || term.price < 0.0 && is_joint
            {
                let error = match term.price.is_finite() {
                    true => format!(
                        "a minimum cut cannot express the price {}: only a term with one question may be negative",
                        term.price
                    ),
                    false => format!("a term cannot have the price {}", term.price),
                };
                return Err(Stop::from(error).at(price.span));
            }
        }
        if self.log.is_some() || !self.prohibitions().is_empty() {
            self.describe(written, &mut term)?;
        }
        self.choices.open.terms.push(term);
        check_length(self.choices.open.terms.len()).map_err(|stop| stop.at(written.span))
    }

    /// The variables, any of which can make a clause hold. `None` if it holds whatever the answers are.
    fn deciders(&mut self, clause: &Clause) -> Eval<Option<Variables>> {
        let mut variables = Variables::new();
        for part in &clause.parts {
            let mut ask = |open: &mut Open, question: usize, key: Val| {
                // The answer about `none` is no.
                let is_absent = key.is_none();
                if !is_absent {
                    variables.push(open.variables.insert_full((question, key), ()).0 as u32);
                }
                is_absent && clause.answer == Some(false)
            };
            let holds = match part {
                Part::Known(test, wanted) => self.test(test)? == *wanted,
                Part::Key(question, key) => {
                    let key = self.eval(key)?;
                    ask(&mut self.choices.open, *question, key)
                }
                Part::Keys(question, keys) => {
                    self.items(keys)?.any(|key| ask(&mut self.choices.open, *question, key))
                }
            };
            if holds {
                return Ok(None);
            }
        }
        Ok(Some(variables))
    }

    #[cold]
    fn describe(&mut self, written: &choice::Term, term: &mut Term) -> Eval<()> {
        let subject = match &written.subject {
            Some(subject) => self.eval(subject)?,
            None => {
                let key =
                    |&variable: &u32| self.choices.open.variables.get_index(variable as usize);
                Val::list(
                    term.any_yes
                        .iter()
                        .chain(&term.any_no)
                        .filter_map(key)
                        .map(|((_, key), ())| key),
                )
            }
        };
        term.is_forbidden =
            written.name.is_some_and(|name| self.is_forbidden(name, true, &subject));
        if self.log.is_some() {
            let subjects = Subject::within(&subject, self.module);
            let details = self.eval_all(&written.details)?;
            term.about = Some(About { name: written.name, subjects, details }.into());
        }
        Ok(())
    }

    fn prohibitions(&self) -> &[(Prohibition, Located)] {
        self.choices.prohibitions.as_deref().unwrap_or_default()
    }

    fn is_forbidden(&self, name: Symbol, answer: bool, about: &Val) -> bool {
        self.prohibitions().iter().any(|(prohibition, place)| {
            (prohibition.name, prohibition.answer) == (name, answer)
                && Subject::within(about, self.module).first().is_some_and(|subject| {
                    place.has(self.module, subject.op, subject.value.map(|(_, index)| index))
                })
        })
    }

    fn read_prohibitions(&mut self) -> Eval<()> {
        let mut options = self.program.options.iter().zip(&self.options);
        if self.choices.prohibitions.is_none()
            && let Some((option, value)) =
                options.find(|(option, _)| !option.forbiddable.is_empty())
        {
            let read = choice::prohibitions(&value.get::<Symbol>()?, &option.forbiddable)?;
            let locate = |prohibition: Prohibition| {
                let place = prohibition.place.locate(self.module);
                (prohibition, place)
            };
            self.choices.prohibitions = Some(read.into_iter().map(locate).collect());
        }
        Ok(())
    }
}
