//! `minimize`: gathers terms about questions, and answers them.

use indexmap::IndexMap;
use rewarp_dsl::bytecode::Register;
use rewarp_dsl::choice::{self, Prohibition};
use rewarp_dsl::code::Span;
use rewarp_ir::{Located, Symbol};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::Machine;
use super::frame::Frame;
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
    /// Of the term that is being gathered: the variables of its present clause, and of its clauses by their answer.
    asked: Variables,
    clauses: [Variables; 2],
}

type Variables = SmallVec<[u32; 4]>;

impl Machine<'_> {
    pub(super) fn minimize<T>(&mut self, run: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        self.read_prohibitions()?;
        let outer = std::mem::take(&mut self.choices.open);
        let result = run(self);
        self.choices.open = outer;
        result
    }

    /// Leaves in each question's register the set of keys whose answer is yes.
    #[inline(never)]
    pub(super) fn solve_choice(
        &mut self,
        questions: &[(Symbol, Register)],
        span: Span,
        frame: &mut [Val],
    ) -> Eval<()> {
        let Open { variables, mut terms, .. } = std::mem::take(&mut self.choices.open);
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
            frame.at(slot).put(Val::set(yes.map(|((_, key), _)| key.clone())));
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
        Ok(())
    }

    #[inline]
    pub(super) fn begin_term(&mut self) {
        self.choices.open.clauses.iter_mut().for_each(Variables::clear);
    }

    /// Returns whether the clause holds whatever the answers are, since the answer about `none` is no.
    #[inline(never)]
    pub(super) fn ask(
        &mut self,
        question: u16,
        key: &Val,
        is_list: bool,
        is_first: bool,
        answer: bool,
    ) -> Eval<bool> {
        let list = is_list.then(|| self.elements(key)).transpose()?;
        let open = &mut self.choices.open;
        if is_first {
            open.asked.clear();
        }
        for key in list.as_ref().map_or(Ok(std::slice::from_ref(key)), Val::get)? {
            if !key.is_none() {
                open.asked
                    .push(open.variables.insert_full((question.into(), key.clone()), ()).0 as u32);
            } else if !answer {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns whether some answer can make the clause hold.
    #[inline]
    pub(super) fn end_clause(&mut self, answer: bool) -> bool {
        let Open { asked, clauses, .. } = &mut self.choices.open;
        std::mem::swap(asked, &mut clauses[usize::from(answer)]);
        !clauses[usize::from(answer)].is_empty()
    }

    /// Returns whether the term has to be described.
    #[inline(never)]
    pub(super) fn add_term(&mut self, price: Option<&Val>, span: Span) -> Eval<bool> {
        let price = price.map_or(Ok(f64::INFINITY), Val::get)?;
        let [any_no, any_yes] = std::mem::take(&mut self.choices.open.clauses);
        if price.is_nan() || price == f64::NEG_INFINITY {
            return Err(format!("a term cannot have the price {price}").into());
        }
        if price < 0.0 && any_yes.len() + any_no.len() > 1 {
            let help = "only a term with one question may be negative";
            return Err(format!("a minimum cut cannot express the price {price}: {help}").into());
        }
        self.choices.open.terms.push(Term {
            any_yes,
            any_no,
            price,
            span,
            is_forbidden: false,
            about: None,
        });
        check_length(self.choices.open.terms.len()).map_err(|stop| stop.at(span))?;
        Ok(self.log.is_some() || !self.prohibitions().is_empty())
    }

    /// Says what the last term is paid for, which by default is its keys. Returns whether it will be explained.
    #[cold]
    pub(super) fn describe(&mut self, name: Option<Symbol>, subject: Option<&Val>) -> bool {
        let Some(mut term) = self.choices.open.terms.pop() else { return false };
        let key = |&variable: &u32| self.choices.open.variables.get_index(variable as usize);
        let keys =
            term.any_yes.iter().chain(&term.any_no).filter_map(key).map(|((_, key), ())| key);
        let subject = subject.cloned().unwrap_or_else(|| Val::list(keys));
        term.is_forbidden = name.is_some_and(|name| self.is_forbidden(name, true, &subject));
        if self.log.is_some() {
            let subjects = Subject::within(&subject, self.module);
            term.about = Some(About { name, subjects, details: Vec::new() }.into());
        }
        self.choices.open.terms.push(term);
        self.log.is_some()
    }

    pub(super) fn add_details(&mut self, details: &[Val]) {
        if let Some(about) = self.choices.open.terms.last_mut().and_then(|term| term.about.as_mut())
        {
            about.details = details.to_vec();
        }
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
            let read = choice::prohibitions(value.get()?, &option.forbiddable)?;
            let locate = |prohibition: Prohibition| {
                let place = prohibition.place.locate(self.module);
                (prohibition, place)
            };
            self.choices.prohibitions = Some(read.into_iter().map(locate).collect());
        }
        Ok(())
    }
}
