//! One run of a rule over unknown IR.
//!
//! What is numeric stays unknown, and both sides of a branch on it are merged. What is structural,
//! such as an op's name or a type, is chosen; each run makes other choices, until none is left.

use std::time::{Duration, Instant};

use rewarp_dsl::Program;
use rewarp_dsl::code::{Const, Span};
use rewarp_rewrite::Machine;
use rustc_hash::FxHashMap;

use super::graph::Graph;
use super::signatures::Signatures;
use super::symbolic::{Item, Symbolic};
use crate::smt::{Answer, Solver};
use crate::term::{Sort, Term, Variables};

/// The rounds of a loop, or the depth of a recursion, after which the solver is asked whether it can go on.
const CHECKPOINTS: [usize; 6] = [10, 18, 34, 66, 130, 260];
const TIME_FOR_A_CHECKPOINT: Duration = Duration::from_secs(3);
/// The calls and loop rounds that one run may take.
const FUEL: u32 = 200_000;

/// No run gets past this point: each has stopped, or declined.
pub(super) struct Unreachable;

pub(super) type Run<T> = Result<T, Unreachable>;

/// A way in which a run may end badly.
#[derive(Clone)]
pub(super) struct Hazard {
    pub condition: Term,
    pub span: Span,
    /// What the proof cannot follow. Without it, the rule stops with an error.
    pub limitation: Option<String>,
}

/// What all runs of a rule share.
pub(super) struct Context<'a> {
    pub program: &'a Program,
    pub options: &'a [Const],
    /// It evaluates what depends on no unknown.
    pub machine: Machine<'a>,
    pub signatures: Signatures,
    pub solver: Solver,
    pub deadline: Instant,
    pub is_reachable: FxHashMap<Term, bool>,
}

/// The variables of a function, and when a run gets to where they are as they are.
#[derive(Clone)]
pub(super) struct Frame {
    pub slots: Vec<Symbolic>,
    /// Given that the function was called.
    pub reach: Term,
}

pub(super) struct Path<'p, 'a> {
    pub context: &'p mut Context<'a>,
    pub graph: Graph,
    /// The choices made so far, followed by those that are to be repeated.
    choices: Vec<usize>,
    position: usize,
    /// The choices that lead to runs which have not been made.
    pub alternatives: Vec<Vec<usize>>,
    /// What has been assumed of the unknowns.
    pub condition: Term,
    decided: FxHashMap<Term, bool>,
    pub hazards: Vec<Hazard>,
    variables: Variables,
    pub frame: Frame,
    /// When the running function is called.
    pub called: Term,
    /// How many calls are in progress.
    pub depth: usize,
    /// How many of those depend on a condition.
    pub conditional_depth: usize,
    fuel: u32,
    /// What is being evaluated.
    pub span: Span,
}

impl<'p, 'a> Path<'p, 'a> {
    pub fn new(context: &'p mut Context<'a>, choices: Vec<usize>, span: Span) -> Self {
        Path {
            context,
            graph: Graph::default(),
            choices,
            position: 0,
            alternatives: Vec::new(),
            condition: true.into(),
            decided: FxHashMap::default(),
            hazards: Vec::new(),
            variables: Variables::default(),
            frame: Frame { slots: Vec::new(), reach: true.into() },
            called: true.into(),
            depth: 0,
            conditional_depth: 0,
            fuel: FUEL,
            span,
        }
    }

    pub fn fresh(&mut self, sort: Sort) -> Term {
        self.variables.fresh(sort)
    }

    /// One of `count` ways to go on.
    pub fn choose(&mut self, count: usize) -> Run<usize> {
        if count <= 1 {
            return if count == 1 { Ok(0) } else { Err(self.abandon()) };
        }
        if self.position == self.choices.len() {
            self.alternatives
                .extend((1..count).map(|other| [&self.choices[..], &[other]].concat()));
            self.choices.push(0);
        }
        self.position += 1;
        Ok(self.choices[self.position - 1])
    }

    /// Settles a condition for the rest of this run.
    pub fn decide(&mut self, condition: Term) -> Run<bool> {
        if let Some(holds) = condition.as_bool().or(self.decided.get(&condition).copied()) {
            return Ok(holds);
        }
        let holds = self.choose(2)? == 0;
        self.decided.extend([(condition, holds), (!condition, !holds)]);
        self.condition = self.condition & if holds { condition } else { !condition };
        Ok(holds)
    }

    /// The choices so far describe no IR.
    pub fn abandon(&mut self) -> Unreachable {
        self.condition = false.into();
        Unreachable
    }

    /// When a run gets to the code that is being evaluated.
    pub fn active(&self) -> Term {
        self.called & self.frame.reach
    }

    /// Follows only the runs in which, if they get here, the condition holds.
    pub fn assume(&mut self, condition: Term) -> Run<()> {
        self.condition = self.condition & self.active().implies(condition);
        if condition.is_false() || self.condition.is_false() { Err(Unreachable) } else { Ok(()) }
    }

    fn hazard(&mut self, condition: Term, limitation: Option<String>) -> Run<()> {
        let reached = self.condition & self.active() & condition;
        if !reached.is_false() {
            self.hazards.push(Hazard { condition: reached, span: self.span, limitation });
        }
        self.assume(!condition)
    }

    /// The rule stops with an error if the condition holds.
    pub fn fail_if(&mut self, condition: Term) -> Run<()> {
        self.hazard(condition, None)
    }

    pub fn fail(&mut self) -> Unreachable {
        _ = self.fail_if(true.into());
        Unreachable
    }

    /// The proof cannot follow the runs in which the condition holds.
    pub fn give_up_if(&mut self, condition: Term, limitation: &str) -> Run<()> {
        self.hazard(condition, Some(limitation.to_owned()))
    }

    pub fn give_up(&mut self, limitation: &str) -> Unreachable {
        _ = self.give_up_if(true.into(), limitation);
        Unreachable
    }

    pub fn burn_fuel(&mut self) -> Run<()> {
        self.fuel = self.fuel.saturating_sub(1);
        match self.fuel == 0 || Instant::now() > self.context.deadline {
            true => Err(self.give_up("this takes too many steps to follow")),
            false => Ok(()),
        }
    }

    /// Ends a loop or a recursion whose length depends on unknowns, once no run can make it longer.
    pub fn bound_rounds(&mut self, rounds: usize) -> Run<()> {
        if !CHECKPOINTS.contains(&rounds) {
            return Ok(());
        }
        let (goal, context) = (self.condition & self.active(), &mut *self.context);
        let is_reachable = *context.is_reachable.entry(goal).or_insert_with(|| {
            !matches!(
                context.solver.solve_whole(goal, TIME_FOR_A_CHECKPOINT, context.deadline),
                Answer::Unsatisfiable
            )
        });
        match is_reachable {
            false => Err(Unreachable),
            true if Some(&rounds) == CHECKPOINTS.last() => {
                Err(self.give_up(&format!("this may repeat more than {rounds} times")))
            }
            true => Ok(()),
        }
    }

    /// Evaluates something in the runs where a condition holds. `None` if no run gets through it.
    pub fn under<T>(
        &mut self,
        condition: Term,
        run: impl FnOnce(&mut Self) -> Run<T>,
    ) -> Option<T> {
        let reach = self.frame.reach;
        if (reach & condition).is_false() {
            return None;
        }
        self.frame.reach = reach & condition;
        let result = run(self);
        self.frame.reach = reach;
        result.ok()
    }

    /// Evaluates both sides of a choice, and merges what they give.
    pub fn branch(
        &mut self,
        condition: Term,
        mut side: impl FnMut(&mut Self, bool) -> Run<Symbolic>,
    ) -> Run<Symbolic> {
        let then = self.under(condition, |path| side(path, true));
        let otherwise = self.under(!condition, |path| side(path, false));
        match (then, otherwise) {
            (Some(then), Some(otherwise)) => Ok(Symbolic::merge(condition, &then, &otherwise)),
            (then, otherwise) => then.or(otherwise).ok_or(Unreachable),
        }
    }

    /// The value, with any choice at its top settled.
    pub fn settle(&mut self, mut value: Symbolic) -> Run<Symbolic> {
        while let Symbolic::Either(condition, both) = &value {
            value = if self.decide(*condition)? { &both.0 } else { &both.1 }.clone();
        }
        Ok(value)
    }

    /// The value, which is an error if it is `none`.
    pub fn required(&mut self, value: Symbolic) -> Run<Symbolic> {
        let (is_present, value) = value.split();
        self.fail_if(!is_present)?;
        Ok(value)
    }

    /// A value that is needed, with its kind settled.
    pub fn plain(&mut self, value: Symbolic) -> Run<Symbolic> {
        let value = self.required(value)?;
        self.settle(value)
    }

    pub fn scalar(&mut self, value: Symbolic) -> Run<Term> {
        match self.plain(value)? {
            Symbolic::Scalar(term) => Ok(term),
            _ => Err(self.give_up("this is no plain number")),
        }
    }

    /// An integer that has few values, each of which then gets a run of its own.
    pub fn known_int(&mut self, term: Term) -> Run<i128> {
        const MOST_VALUES: i128 = 130;
        let first = term.bounds.low.max(-1);
        for value in first..=term.bounds.high.min(first + MOST_VALUES) {
            if self.decide(term.equals(term.like(value)))? {
                return Ok(value);
            }
        }
        Err(self.give_up("this has too many values to take in turn"))
    }

    /// The elements of a list, or the entries of a map.
    pub fn items(&mut self, value: Symbolic) -> Run<Vec<Item>> {
        match self.plain(value)? {
            Symbolic::List(items) => Ok(items.to_vec()),
            Symbolic::Map(entries) => {
                let pairs = entries.iter().map(|(key, value)| [key.clone(), value.clone()]);
                Ok(pairs.map(|pair| (true.into(), Symbolic::list(pair))).collect())
            }
            _ => Err(self.give_up("this is no list")),
        }
    }

    /// The elements of a list, once it is settled which it has.
    pub fn elements(&mut self, value: Symbolic) -> Run<Vec<Symbolic>> {
        let mut elements = Vec::new();
        for (is_there, item) in self.items(value)? {
            elements.extend(self.decide(is_there)?.then_some(item));
        }
        Ok(elements)
    }
}
