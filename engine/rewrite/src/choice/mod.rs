//! Yes-or-no choices that are made together, exactly, and the record from which they are explained.

mod decision;
pub(crate) mod min_cut;

use rewarp_dsl::code::Span;
use rewarp_ir::{Def, Module, Op, Symbol, Value};
use smallvec::SmallVec;

pub use decision::{Alternative, Decision, Fate, Log, Note, Outcome};
use min_cut::{Edge, SINK, SOURCE, min_cut};

use crate::Val;

/// Variables are numbered from here, as the nodes of the network are.
const FIRST_VARIABLE: usize = 2;

/// A price that is paid if one of `any_yes` is answered yes, and one of `any_no` no. An empty list sets no condition.
#[derive(Clone, Debug, Default)]
pub struct Term {
    pub(crate) any_yes: SmallVec<[u32; 4]>,
    pub(crate) any_no: SmallVec<[u32; 4]>,
    /// Infinite for a requirement. It is negative only if the term has one variable.
    pub price: f64,
    /// Whether the user has asked that it is not paid.
    pub is_forbidden: bool,
    pub span: Span,
    /// Only if it will be explained.
    pub about: Option<Box<About>>,
}

/// What a term is paid for.
#[derive(Clone, Debug, Default)]
pub struct About {
    pub name: Option<Symbol>,
    /// The first is the one by which it can be forbidden.
    pub subjects: Vec<Subject>,
    pub details: Vec<Val>,
}

/// An op, or one of its results or block arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subject {
    pub op: Op,
    /// With its number among the results or arguments.
    pub value: Option<(Value, usize)>,
}

impl Subject {
    /// Those in a key or an argument, in order.
    pub(crate) fn within(value: &Val, module: &Module) -> Vec<Subject> {
        match *value {
            Val::Op(op) | Val::Use(op, _) => vec![Subject { op, value: None }],
            Val::Value(value) => vec![match module.def(value) {
                Def::Result(op, index) => Subject { op, value: Some((value, index)) },
                Def::Argument(block, index) => {
                    Subject { op: module.block_owner(block), value: Some((value, index)) }
                }
            }],
            Val::List(ref parts) => {
                parts.iter().flat_map(|part| Self::within(part, module)).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Term {
    /// One that is paid if a variable has this answer.
    pub(crate) fn on(variable: u32, answer: bool) -> Term {
        let mut term = Term::default();
        if answer { &mut term.any_yes } else { &mut term.any_no }.push(variable);
        term
    }

    pub(crate) fn is_paid(&self, answers: &[bool]) -> bool {
        let some = |variables: &[u32], answer| {
            variables.is_empty()
                || variables.iter().any(|&variable| answers[variable as usize] == answer)
        };
        some(&self.any_yes, true) && some(&self.any_no, false)
    }
}

/// The answers with which the terms cost least. Of equally cheap ones, those with the fewest yeses.
pub(crate) fn solve(variables: usize, terms: &[Term]) -> Vec<bool> {
    // A yes is on the sink's side.
    let (mut nodes, mut edges) = (FIRST_VARIABLE + variables, Vec::with_capacity(terms.len()));
    for term in terms {
        let mut side = |variables: &[u32], constant: usize| match variables {
            [] => constant,
            [only] => FIRST_VARIABLE + *only as usize,
            _ => {
                // A further node follows any of them to the side on which the term is paid.
                edges.extend(variables.iter().map(|&variable| {
                    let own = FIRST_VARIABLE + variable as usize;
                    let (from, to) = if constant == SINK { (nodes, own) } else { (own, nodes) };
                    Edge { from, to, price: f64::INFINITY, is_forbidden: false }
                }));
                nodes += 1;
                nodes - 1
            }
        };
        let (from, to) = (side(&term.any_no, SOURCE), side(&term.any_yes, SINK));
        // A gain for one answer is a price on the other.
        if term.price < 0.0 && (from, to) != (SOURCE, SINK) {
            let (from, to) = if from == SOURCE { (to, SINK) } else { (SOURCE, from) };
            edges.push(Edge { from, to, price: -term.price, is_forbidden: false });
        }
        edges.push(Edge { from, to, price: term.price.max(0.0), is_forbidden: term.is_forbidden });
    }
    min_cut(nodes, &edges)[FIRST_VARIABLE..][..variables].iter().map(|&no| !no).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{Term, solve};

    const VARIABLES: u32 = 6;

    fn term() -> impl Strategy<Value = Term> {
        let side = || prop::collection::vec(0..VARIABLES, 0..4);
        (side(), side(), -4..9, prop::bool::weighted(0.1)).prop_map(
            |(yes, no, price, is_forbidden)| Term {
                price: if yes.len() + no.len() == 1 { price } else { i32::abs(price) }.into(),
                any_yes: yes.into(),
                any_no: no.into(),
                is_forbidden,
                ..Term::default()
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_other_answers_pay_fewer_forbidden_terms_or_cost_less(terms in prop::collection::vec(term(), 0..12)) {
            let total = |answers: &[bool]| {
                let paid = || terms.iter().filter(|term| term.is_paid(answers));
                (paid().filter(|term| term.is_forbidden).count(), paid().map(|term| term.price as i64).sum::<i64>())
            };
            let all = (0..1 << VARIABLES).map(|bits| Vec::from_iter((0..VARIABLES).map(|bit| bits >> bit & 1 == 1)));
            prop_assert_eq!(Some(total(&solve(VARIABLES as usize, &terms))), all.map(|answers| total(&answers)).min());
        }
    }
}
