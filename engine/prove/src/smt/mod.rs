//! Decides whether a term can be true, by putting it to an SMT solver in several ways.

mod bit_vectors;
mod integers;
mod process;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use self::process::{Process, Product};
use crate::term::{Arithmetic, Operator, Term};

/// Products and quotients up to this width are solved bit by bit with ease.
const EASY_WIDTH: u32 = 9;
/// How many cases a goal is split into, for each second that it may take.
const CASES_PER_SECOND: f64 = 140.0;

/// The SMT solvers that are installed.
#[derive(Clone, Debug)]
pub struct Solvers(Vec<(Product, PathBuf)>);

impl Solvers {
    /// Those on the `PATH`, unless there is none.
    pub fn find() -> Option<Solvers> {
        let products = [Product::Bitwuzla, Product::Z3];
        let found: Vec<_> =
            products.into_iter().filter_map(|product| Some((product, product.find()?))).collect();
        (!found.is_empty()).then_some(Solvers(found))
    }
}

struct Script {
    logic: Option<&'static str>,
    text: String,
    check: &'static str,
    variables: Vec<(Term, String)>,
}

#[derive(Clone, Debug)]
pub(crate) enum Answer {
    Satisfiable(Model),
    Unsatisfiable,
    Unknown,
}

/// A value for each variable. Those that it does not name are zero.
#[derive(Clone, Debug, Default)]
pub(crate) struct Model(FxHashMap<Term, Term>);

impl Model {
    pub fn set(&mut self, variable: Term, bits: u128) {
        self.0.insert(variable, Term::constant(bits, variable.sort));
    }

    /// A constant, unless the term needs float operators that only the solver knows.
    pub fn evaluate(&self, term: Term) -> Term {
        term.substitute(|part| {
            part.is_variable().then(|| self.0.get(&part).copied().unwrap_or(part.like(0)))
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Encoding {
    BitVectors,
    Integers,
}

#[derive(Clone, Copy)]
struct Time {
    /// For each way to solve a goal.
    slice: Duration,
    /// For all of them.
    deadline: Instant,
}

impl Time {
    fn next_deadline(self) -> Instant {
        self.deadline.min(Instant::now() + self.slice)
    }
}

/// A goal with the variables that it fixes put in place.
struct Propagated {
    goal: Term,
    fixed: Model,
}

impl Propagated {
    fn new(mut goal: Term) -> Propagated {
        let mut fixed = Model::default();
        loop {
            let known = fixed.0.len();
            for conjunct in goal.conjuncts() {
                match (conjunct.operator, &conjunct.arguments[..]) {
                    (Operator::Variable(_), _) => fixed.set(conjunct, 1),
                    (Operator::Not, &[flag]) if flag.is_variable() => fixed.set(flag, 0),
                    (Operator::Equal, &[variable, value]) if variable.is_variable() => {
                        value.bits().into_iter().for_each(|bits| fixed.set(variable, bits));
                    }
                    _ => {}
                }
            }
            if fixed.0.len() == known {
                return Propagated { goal, fixed };
            }
            goal = goal.substitute(|part| fixed.0.get(&part).copied());
        }
    }

    fn complete(self, mut answer: Answer) -> Answer {
        if let Answer::Satisfiable(model) = &mut answer {
            model.0.extend(self.fixed.0);
        }
        answer
    }
}

/// Does it multiply or divide at a width where solving bit by bit gets slow?
fn is_hard(term: Term) -> bool {
    use Operator::*;
    let widest = || term.arguments.iter().map(|argument| argument.bounds.width()).max();
    match term.operator {
        Wrapping(op) | Exact(op) | Overflows(op, _) if op != Arithmetic::Mul => false,
        Wrapping(_) | Exact(_) | Overflows(..) | MulHigh(_) | Div(_) | Rem(_) => {
            widest() > Some(EASY_WIDTH)
        }
        operator => matches!(operator, FloatMul | FloatDiv | Fma | Sqrt),
    }
}

pub(crate) struct Solver {
    processes: Vec<Process>,
    /// The scripts that have no solution. Goals that differ only in their variables share one.
    unsatisfiable: FxHashSet<String>,
}

impl Solver {
    pub fn new(solvers: &Solvers) -> Solver {
        let processes =
            solvers.0.iter().map(|(product, path)| Process::new(*product, path.clone()));
        Solver { processes: processes.collect(), unsatisfiable: FxHashSet::default() }
    }

    /// Why an answer is unknown.
    pub fn excuse(&self) -> String {
        let complaint = self.processes.iter().rev().find_map(|process| process.complaint.as_ref());
        complaint.map_or_else(
            || "the solver gave no answer in time; `--timeout` allows more".to_owned(),
            |complaint| format!("the solver failed: {complaint}"),
        )
    }

    /// Tries each way for `slice` of time. Where `premise`, which the goal implies, leaves few values
    /// to the `constants` or to the amounts of shifts, one way is to take those in turn.
    pub fn solve(
        &mut self,
        goal: Term,
        premise: Term,
        constants: &[Term],
        slice: Duration,
        deadline: Instant,
    ) -> Answer {
        let time = Time { slice, deadline };
        let parts = Propagated::new(goal).goal.parts();
        if parts.iter().any(|&part| is_hard(part)) {
            let constants = constants.iter().filter(|constant| parts.contains(constant));
            let shifts = goal.parts().into_iter().filter(|part| {
                matches!(part.operator, Operator::ShiftLeft | Operator::ShiftRight(_))
            });
            let mut amounts: Vec<_> = shifts.map(|shift| shift.arguments[1]).collect();
            amounts.retain(|amount| amount.bits().is_none());
            amounts.truncate(1);
            let answer = self.split(goal, premise, &constants.copied().collect::<Vec<_>>(), time);
            return answer
                .or_else(|| self.solve_whole(goal, slice, deadline))
                .or_else(|| self.split(goal, premise, &amounts, time));
        }
        self.solve_whole(goal, slice, deadline)
    }

    /// Tries each encoding for `slice` of time, the more promising one first.
    pub fn solve_whole(&mut self, goal: Term, slice: Duration, deadline: Instant) -> Answer {
        let time = Time { slice, deadline };
        let propagated = Propagated::new(goal);
        let goal = propagated.goal;
        if let Some(value) = goal.as_bool() {
            let answer =
                if value { Answer::Satisfiable(Model::default()) } else { Answer::Unsatisfiable };
            return propagated.complete(answer);
        }
        let script = bit_vectors::encode(goal).text;
        if self.unsatisfiable.contains(&script) {
            return Answer::Unsatisfiable;
        }
        let mut encodings = [Encoding::BitVectors, Encoding::Integers];
        if goal.parts().into_iter().any(is_hard) {
            encodings.reverse();
        }
        let answer = (self.solve_as(encodings[0], goal, time))
            .or_else(|| self.solve_as(encodings[1], goal, time));
        if let Answer::Unsatisfiable = answer {
            self.unsatisfiable.insert(script);
        }
        propagated.complete(answer)
    }

    fn solve_as(&mut self, encoding: Encoding, goal: Term, time: Time) -> Answer {
        let script = match encoding {
            Encoding::BitVectors => bit_vectors::encode(goal),
            _ if goal.parts().iter().any(|part| part.sort.float().is_some()) => {
                return Answer::Unknown;
            }
            Encoding::Integers => integers::encode(goal),
        };
        let is_exact = encoding == Encoding::BitVectors;
        let able =
            self.processes.iter_mut().filter(|process| is_exact || process.product == Product::Z3);
        able.fold(Answer::Unknown, |answer, process| {
            answer.or_else(|| match process.solve(&script, time.next_deadline()) {
                Answer::Satisfiable(model) if !is_exact && !model.evaluate(goal).is_true() => {
                    Answer::Unknown
                }
                answer => answer,
            })
        })
    }

    /// Solves the goal for each value that the premise allows some terms, if those are few.
    fn split(&mut self, goal: Term, premise: Term, terms: &[Term], time: Time) -> Answer {
        let deadline = time.deadline.min(Instant::now() + 4 * time.slice);
        let Some(cases) = self.values(premise, terms, time) else { return Answer::Unknown };
        let mut answer = Answer::Unsatisfiable;
        for values in cases {
            let case = || terms.iter().copied().zip(values.iter().copied());
            let instance =
                goal.substitute(|part| case().find(|pair| pair.0 == part).map(|pair| pair.1));
            let instance = instance & Term::all(case().map(|(term, value)| term.equals(value)));
            match self.solve_whole(instance, time.slice, deadline) {
                Answer::Unsatisfiable => {}
                Answer::Unknown => answer = Answer::Unknown,
                found => return found,
            }
            if Instant::now() > deadline {
                return Answer::Unknown;
            }
        }
        answer
    }

    /// All values that the terms have together where the premise holds, in order, unless they are too many.
    fn values(&mut self, premise: Term, terms: &[Term], time: Time) -> Option<Vec<Vec<Term>>> {
        terms.first()?;
        let names = (0..).zip(terms).map(|(at, term)| Term::variable(u32::MAX - at, term.sort));
        let names: Vec<_> = names.collect();
        let named = Term::all(names.iter().zip(terms).map(|(name, &term)| name.equals(term)));
        let mut script = bit_vectors::encode(premise & named);
        script.variables.retain(|(variable, _)| names.contains(variable));
        let (process, deadline) = (self.processes.last_mut()?, time.next_deadline());
        let (mut answer, mut cases) = (process.solve(&script, deadline), Vec::<Vec<Term>>::new());
        while let Answer::Satisfiable(model) = &answer {
            if cases.len() as f64 > CASES_PER_SECOND * time.slice.as_secs_f64() {
                return None;
            }
            cases.push(names.iter().map(|&name| model.evaluate(name)).collect());
            let others = script.variables.iter().map(|(variable, name)| {
                let bits = model.evaluate(*variable).bits().unwrap_or_default();
                format!(" (distinct {name} {})", bit_vectors::literal(bits, variable.sort))
            });
            let commands = format!("(assert (or false{}))", others.collect::<String>());
            answer = process.solve_with(&commands, &script, deadline);
        }
        cases.sort_by_key(|case| case.iter().map(|value| value.bits()).collect::<Vec<_>>());
        matches!(answer, Answer::Unsatisfiable).then_some(cases)
    }
}

impl Answer {
    fn or_else(self, another_way: impl FnOnce() -> Answer) -> Answer {
        if let Answer::Unknown = self { another_way() } else { self }
    }
}
