//! The terms of a `minimize`, in the form that a minimum cut can take, and the option that overrules them.

use rewarp_ir::{Place, Symbol, did_you_mean};
use serde::{Deserialize, Serialize};

use crate::code::{Expr, Span};

/// The option that every program with a `minimize` has.
pub const FORBID: &str = "forbid";

/// A price that is paid if all the clauses hold.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Term {
    pub span: Span,
    /// `None` for a requirement, whose price is infinite.
    pub price: Option<Expr>,
    pub name: Option<Symbol>,
    /// The ops or values that it is paid for.
    pub subject: Option<Expr>,
    /// What an explanation says of it. They are evaluated only for one.
    pub details: Vec<Expr>,
    /// At most one asks for a yes, and one for a no.
    pub clauses: Vec<Clause>,
}

/// Holds if one of its parts does.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Clause {
    /// The answer that makes a question in it hold; `None` if it has no question.
    pub answer: Option<bool>,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Part {
    /// A test that no answer bears on, and the result that makes it hold.
    Known(Expr, bool),
    /// A question, by its index, about a key.
    Key(usize, Expr),
    /// A question about each of a list of keys.
    Keys(usize, Expr),
}

impl Term {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let parts = self.clauses.iter().flat_map(|clause| &clause.parts);
        let tests =
            parts.map(|(Part::Known(expr, _) | Part::Key(_, expr) | Part::Keys(_, expr))| expr);
        tests.chain(&self.price).chain(&self.subject).chain(&self.details)
    }
}

/// One entry of [`FORBID`]: `conversion at kernel.py:42`, or `!moved at 17`.
#[derive(Clone, Debug)]
pub struct Prohibition {
    /// Of a term or a question.
    pub name: Symbol,
    /// The answer that a question must not have.
    pub answer: bool,
    pub place: Place,
}

/// Reads the value of [`FORBID`], whose entries may use the `known` names.
pub fn prohibitions(text: &str, known: &[Symbol]) -> Result<Vec<Prohibition>, String> {
    let read = |entry: &str| {
        let (name, place) = entry.split_once(" at ").ok_or_else(|| {
            format!(
                "`{FORBID}` takes entries such as `NAME at FILE:LINE`, parted by `;`, not `{entry}`"
            )
        })?;
        let (name, answer) = name.strip_prefix('!').map_or((name, true), |name| (name, false));
        let name = name.trim();
        if known.iter().all(|known| *known != name) {
            let names = Vec::from_iter(known.iter().map(|name| name.as_str()));
            let help = did_you_mean(name, &names).map_or_else(
                || format!("there are {}", names.join(", ")),
                |near| format!("did you mean `{near}`?"),
            );
            return Err(format!("no choice has a term or question `{name}`; {help}"));
        }
        Ok(Prohibition { name: Symbol::new(name), answer, place: place.parse()? })
    };
    text.split(';').map(str::trim).filter(|entry| !entry.is_empty()).map(read).collect()
}
