//! Affine values: sums of multiples of terms, in a form in which equal sums are equal.
//!
//! A term is an input of a map, a variable of the IR, or a quotient or remainder of a sum by a
//! positive number. Every operation gives `None` on overflow, or if its result would not be affine.

use std::collections::BTreeMap;

use rewarp_ir::{AffineExpr, AffineOp, Value};

/// An integer value, or the size of a dimension of a shaped one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Variable {
    pub value: Value,
    pub dimension: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Atom {
    Input(usize),
    Variable(Variable),
    Division(AffineOp, Sum, i64),
}

/// Terms are ordered by their newest variable, and a division follows what it divides.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Term {
    newest: Option<Variable>,
    /// How many terms it holds, at any depth.
    weight: usize,
    pub atom: Atom,
}

/// `constant`, plus each term times its factor, which is not 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Sum {
    pub(crate) terms: BTreeMap<Term, i64>,
    pub(crate) constant: i64,
}

/// The most terms inside one division. They are walked recursively, and may double at each step.
const MAX_WEIGHT: usize = 100;

impl From<i64> for Sum {
    fn from(constant: i64) -> Sum {
        Sum { terms: BTreeMap::new(), constant }
    }
}

impl From<Atom> for Sum {
    fn from(atom: Atom) -> Sum {
        let (newest, weight) = match &atom {
            Atom::Input(_) => (None, 0),
            Atom::Variable(variable) => (Some(*variable), 0),
            Atom::Division(_, sum, _) => {
                (sum.terms.keys().filter_map(|term| term.newest).max(), sum.weight())
            }
        };
        Sum { terms: [(Term { newest, weight, atom }, 1)].into(), constant: 0 }
    }
}

impl Sum {
    pub(crate) fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The one term that it is.
    pub(crate) fn as_atom(&self) -> Option<&Atom> {
        let (term, &factor) = self.terms.first_key_value()?;
        (self.terms.len() == 1 && factor == 1 && self.constant == 0).then_some(&term.atom)
    }

    fn weight(&self) -> usize {
        self.terms.keys().map(|term| term.weight + 1).sum()
    }

    /// `self + other * factor`.
    pub(crate) fn plus(mut self, other: &Sum, factor: i64) -> Option<Sum> {
        self.constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        for (term, own) in &other.terms {
            let total = self.terms.entry(term.clone()).or_default();
            *total = total.checked_add(own.checked_mul(factor)?)?;
        }
        self.terms.retain(|_, total| *total != 0);
        Some(self)
    }

    pub(crate) fn apply(self, operator: AffineOp, other: &Sum) -> Option<Sum> {
        match (operator, self.as_constant(), other.as_constant()) {
            (AffineOp::Add, ..) => self.plus(other, 1),
            (AffineOp::Mul, Some(factor), _) => Sum::default().plus(other, factor),
            (AffineOp::Mul, _, Some(factor)) => Sum::default().plus(&self, factor),
            (_, _, Some(divisor @ 1..)) => self.divide(operator, divisor),
            _ => None,
        }
    }

    /// Multiples of the divisor come out of the division.
    fn divide(mut self, operator: AffineOp, divisor: i64) -> Option<Sum> {
        let multiples = self.terms.extract_if(.., |_, factor| *factor % divisor == 0);
        let whole = Sum {
            terms: multiples.map(|(term, factor)| (term, factor / divisor)).collect(),
            constant: 0,
        };
        let rest: Sum = match self.as_constant() {
            Some(constant) => operator.apply(constant, divisor)?.into(),
            None if self.weight() > MAX_WEIGHT => return None,
            None => Atom::Division(operator, self, divisor).into(),
        };
        if operator == AffineOp::Mod { Some(rest) } else { rest.plus(&whole, 1) }
    }

    /// The sum with `replace` applied to each input and variable.
    pub(crate) fn substitute(&self, replace: &impl Fn(&Atom) -> Option<Sum>) -> Option<Sum> {
        self.terms.iter().try_fold(Sum::from(self.constant), |total, (term, &factor)| {
            let new = match &term.atom {
                Atom::Division(operator, sum, divisor) => {
                    sum.substitute(replace)?.divide(*operator, *divisor)?
                }
                leaf => replace(leaf)?,
            };
            total.plus(&new, factor)
        })
    }

    /// Its inputs and variables, at any depth, with repeats.
    pub(crate) fn leaves(&self) -> Vec<&Atom> {
        fn leaves(term: &Term) -> Vec<&Atom> {
            if let Atom::Division(_, sum, _) = &term.atom { sum.leaves() } else { vec![&term.atom] }
        }
        self.terms.keys().flat_map(leaves).collect()
    }

    /// The largest number in it, without its sign.
    pub(crate) fn magnitude(&self) -> i64 {
        let each = self.terms.iter().map(|(term, factor)| match &term.atom {
            Atom::Division(_, sum, divisor) => {
                sum.magnitude().max(*divisor).max(factor.saturating_abs())
            }
            _ => factor.saturating_abs(),
        });
        each.fold(self.constant.saturating_abs(), i64::max)
    }

    /// A result of a map with this many dimensions, after which its symbols are numbered.
    pub(crate) fn of_expr(expr: &AffineExpr, dims: usize) -> Option<Sum> {
        Some(match expr {
            AffineExpr::Dim(dim) => Atom::Input(*dim).into(),
            AffineExpr::Symbol(symbol) => Atom::Input(dims + symbol).into(),
            AffineExpr::Constant(value) => (*value).into(),
            AffineExpr::Binary(operator, lhs, rhs) => {
                Sum::of_expr(lhs, dims)?.apply(*operator, &Sum::of_expr(rhs, dims)?)?
            }
        })
    }

    /// An expression in which `leaf` stands for each input and variable.
    pub(crate) fn to_expr(
        &self,
        leaf: &impl Fn(&Atom) -> Option<AffineExpr>,
    ) -> Option<AffineExpr> {
        let (binary, number) = (AffineExpr::binary, AffineExpr::Constant);
        let terms = self.terms.iter().try_fold(number(0), |total, (term, &factor)| {
            let term = match &term.atom {
                Atom::Division(operator, sum, divisor) => {
                    binary(*operator, sum.to_expr(leaf)?, number(*divisor))
                }
                atom => leaf(atom)?,
            };
            Some(binary(AffineOp::Add, total, binary(AffineOp::Mul, term, number(factor))))
        });
        Some(binary(AffineOp::Add, terms?, number(self.constant)))
    }

    /// Text for people, with each variable as `name` gives it.
    pub(crate) fn show(&self, name: impl Fn(Variable) -> String) -> String {
        let mut leaves = self.leaves();
        leaves.dedup();
        let expr = self.to_expr(&|atom| match atom {
            Atom::Input(input) => Some(AffineExpr::Dim(*input)),
            _ => leaves.iter().position(|&leaf| leaf == atom).map(AffineExpr::Symbol),
        });
        let text = expr.map(|expr| expr.to_string()).unwrap_or_default();
        let word = |word: &str| match word
            .strip_prefix('s')
            .and_then(|number| leaves.get(number.parse::<usize>().ok()?))
        {
            Some(Atom::Variable(variable)) => name(*variable),
            _ => word.to_owned(),
        };
        let chunks =
            text.as_bytes().chunk_by(|a, b| a.is_ascii_alphanumeric() == b.is_ascii_alphanumeric());
        chunks.map(|chunk| word(&String::from_utf8_lossy(chunk))).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn expressions() -> impl Strategy<Value = AffineExpr> {
        let leaf = prop_oneof![
            (0..3usize).prop_map(AffineExpr::Dim),
            (-9..9i64).prop_map(AffineExpr::Constant)
        ];
        leaf.prop_recursive(4, 16, 2, |inner| {
            let node =
                |operator, lhs, rhs| AffineExpr::Binary(operator, Box::new(lhs), Box::new(rhs));
            let operators = prop::sample::select(
                &[AffineOp::Mul, AffineOp::Mod, AffineOp::FloorDiv, AffineOp::CeilDiv][..],
            );
            prop_oneof![
                (inner.clone(), inner.clone()).prop_map(move |(lhs, rhs)| node(
                    AffineOp::Add,
                    lhs,
                    rhs
                )),
                (operators, inner, 1..7i64).prop_map(move |(operator, lhs, by)| node(
                    operator,
                    lhs,
                    AffineExpr::Constant(by)
                )),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_sum_has_the_value_of_its_expression(expr in expressions(), point in [-20..20i64, -20..20i64, -20..20i64]) {
            let sum = Sum::of_expr(&expr, 3).unwrap();
            let input = |atom: &Atom| if let Atom::Input(input) = atom { Some(*input) } else { None };
            let wanted = expr.eval(&point, &[]);
            prop_assert_eq!(sum.to_expr(&|atom| input(atom).map(AffineExpr::Dim)).unwrap().eval(&point, &[]), wanted);
            prop_assert_eq!(sum.substitute(&|atom| Some(point[input(atom)?].into())).unwrap().as_constant(), wanted);
        }
    }
}
