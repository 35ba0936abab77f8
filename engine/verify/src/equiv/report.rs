//! Verdicts, and how they read.

use std::fmt;

use crate::interpret::value::{Element, Value};

/// The answer of [`compare`](super::compare). `Display` gives a report for people.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Something was observed, and no difference.
    Same(Evidence),
    /// An input on which the second module does not refine the first.
    Different(Box<Counterexample>),
    /// Why neither could be shown.
    Undecided(String),
}

/// What a verdict of "same" rests on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evidence {
    /// The inputs on which results or stores were compared.
    pub runs: usize,
    /// Every possible input was tried.
    pub exhaustive: bool,
    /// The first module's stores and atomics.
    pub stores: usize,
    /// Where those are that never wrote a value.
    pub unseen_stores: Vec<String>,
    /// Where the blocks of either module start that never ran.
    pub unreached: Vec<String>,
    /// Some value agreed only within a tolerance.
    pub within_tolerance: bool,
}

/// An input that tells two functions apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counterexample {
    /// The function's name.
    pub function: String,
    /// Each input's name and value. There are none if the functions' signatures differ.
    pub inputs: Vec<(String, String)>,
    /// What differs.
    pub what: String,
    /// What the first module gave.
    pub before: String,
    /// What the second module gave.
    pub after: String,
    /// Whatever else helps to read it.
    pub notes: Vec<String>,
    /// The seed that finds it again.
    pub seed: u64,
}

impl Counterexample {
    pub(super) fn of_interface(function: &str, what: &str, before: &str, after: &str) -> Verdict {
        let [function, what, before, after] = [function, what, before, after].map(String::from);
        Verdict::Different(Box::new(Self { function, what, before, after, ..Self::default() }))
    }
}

impl Verdict {
    /// Joins the verdicts on functions of which none differed.
    pub(super) fn of_all(verdicts: Vec<Self>) -> Self {
        let (mut all, mut reasons) =
            (Evidence { exhaustive: true, ..Evidence::default() }, Vec::new());
        for verdict in verdicts {
            match verdict {
                Self::Same(evidence) => {
                    all.runs += evidence.runs;
                    all.exhaustive &= evidence.exhaustive;
                    all.stores += evidence.stores;
                    all.unseen_stores.extend(evidence.unseen_stores);
                    all.unreached.extend(evidence.unreached);
                    all.within_tolerance |= evidence.within_tolerance;
                }
                Self::Undecided(reason) => reasons.push(reason),
                different => return different,
            }
        }
        if reasons.is_empty() { Self::Same(all) } else { Self::Undecided(reasons.join("\n  ")) }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Same(evidence) => write!(f, "same: {evidence}"),
            Self::Different(counterexample) => write!(f, "different: {counterexample}"),
            Self::Undecided(reason) => write!(f, "undecided: {reason}"),
        }
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} input{}", self.runs, if self.runs == 1 { "" } else { "s" })?;
        if self.exhaustive {
            write!(f, ", which is exhaustive")?;
        }
        if self.stores > 0 {
            let seen = self.stores - self.unseen_stores.len();
            write!(f, "; saw {seen} of {} stores ({}%)", self.stores, 100 * seen / self.stores)?;
        }
        if self.within_tolerance {
            write!(f, "; within tolerance where the order of operations is free")?;
        }
        self.unseen_stores.iter().try_for_each(|store| write!(f, "\n  not seen: {store}"))?;
        self.unreached.iter().try_for_each(|op| write!(f, "\n  not reached: {op}"))
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{}: {}\n  A: {}\n  B: {}", self.function, self.what, self.before, self.after)?;
        if !self.inputs.is_empty() {
            write!(f, "\n  inputs (seed {}):", self.seed)?;
        }
        self.inputs.iter().try_for_each(|(name, value)| write!(f, "\n    {name} = {value}"))?;
        self.notes.iter().try_for_each(|note| write!(f, "\n  note: {note}"))
    }
}

/// The first of `count` items, in brackets.
pub(super) fn show_list(count: usize, item: impl Fn(usize) -> String) -> String {
    const SHOWN: usize = 8;
    let shown = if count <= 2 * SHOWN { count } else { SHOWN };
    let items: Vec<_> = (0..shown).map(item).chain((shown < count).then(|| "...".into())).collect();
    format!("[{}]", items.join(", "))
}

pub(super) fn show_shape(shape: &[usize]) -> String {
    shape.iter().map(usize::to_string).collect::<Vec<_>>().join("x")
}

pub(super) fn show_value(value: &Value, element: Element) -> String {
    let lanes = || show_list(value.len(), |at| element.show(value.lane(at)));
    match value.shape() {
        [] => element.show(value.lane(0)),
        shape => format!("{} of shape {}", lanes(), show_shape(shape)),
    }
}
