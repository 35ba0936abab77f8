//! Affine expressions, maps and integer sets, as they are written.

use std::fmt;

/// An operator of an affine expression. `a - b` is `a + b * -1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum AffineOp {
    Add,
    Mul,
    Mod,
    FloorDiv,
    CeilDiv,
}

/// An affine expression over numbered dimensions and symbols.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum AffineExpr {
    Dim(usize),
    Symbol(usize),
    Constant(i64),
    Binary(AffineOp, Box<AffineExpr>, Box<AffineExpr>),
}

/// `(d0, d1)[s0] -> (results)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct AffineMap {
    pub dims: usize,
    pub symbols: usize,
    pub results: Vec<AffineExpr>,
}

/// `(d0)[s0] : (e >= 0, e == 0)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineSet {
    /// The constrained expressions.
    pub map: AffineMap,
    /// For each expression, whether it equals zero rather than being at least zero.
    pub equalities: Vec<bool>,
}

impl AffineOp {
    /// The result on two numbers; `None` on overflow or a divisor that is not positive.
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        match self {
            AffineOp::Add => a.checked_add(b),
            AffineOp::Mul => a.checked_mul(b),
            _ if b <= 0 => None,
            AffineOp::Mod => Some(a.rem_euclid(b)),
            AffineOp::FloorDiv => Some(a.div_euclid(b)),
            AffineOp::CeilDiv => Some(a.div_euclid(b) + i64::from(a % b != 0)),
        }
    }
}

impl AffineExpr {
    /// `lhs op rhs`, with constants folded and moved right, and identities dropped.
    pub fn binary(op: AffineOp, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr {
        use AffineExpr::{Binary, Constant};
        use AffineOp::*;
        if let (Constant(a), Constant(b)) = (&lhs, &rhs)
            && let Some(value) = op.apply(*a, *b)
        {
            return Constant(value);
        }
        match (op, lhs, rhs) {
            (Add | Mul, lhs @ Constant(_), rhs) if !matches!(rhs, Constant(_)) => {
                Self::binary(op, rhs, lhs)
            }
            (Add, lhs, Constant(0)) | (Mul | FloorDiv | CeilDiv, lhs, Constant(1)) => lhs,
            (Mul, _, Constant(0)) | (Mod, _, Constant(1)) => Constant(0),
            (Add | Mul, Binary(inner, x, a), Constant(b)) if inner == op => {
                match a.as_constant().and_then(|a| op.apply(a, b)) {
                    Some(merged) => Self::binary(op, *x, Constant(merged)),
                    None => Binary(op, Box::new(Binary(inner, x, a)), Box::new(Constant(b))),
                }
            }
            (_, lhs, rhs) => Binary(op, Box::new(lhs), Box::new(rhs)),
        }
    }

    /// The value of a constant.
    pub fn as_constant(&self) -> Option<i64> {
        if let AffineExpr::Constant(value) = self { Some(*value) } else { None }
    }

    /// The value at a point; `None` on overflow, a bad divisor or too few inputs.
    pub fn eval(&self, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        match self {
            AffineExpr::Dim(i) => dims.get(*i).copied(),
            AffineExpr::Symbol(i) => symbols.get(*i).copied(),
            AffineExpr::Constant(value) => Some(*value),
            // MLIR lowers a sum with no `nsw`, unlike a product.
            AffineExpr::Binary(AffineOp::Add, lhs, rhs) => {
                Some(lhs.eval(dims, symbols)?.wrapping_add(rhs.eval(dims, symbols)?))
            }
            AffineExpr::Binary(op, lhs, rhs) => {
                op.apply(lhs.eval(dims, symbols)?, rhs.eval(dims, symbols)?)
            }
        }
    }

    /// The expression with dimensions and symbols replaced; those past the lists' ends stay.
    pub fn substitute(&self, dims: &[AffineExpr], symbols: &[AffineExpr]) -> AffineExpr {
        match self {
            AffineExpr::Dim(i) => dims.get(*i).unwrap_or(self).clone(),
            AffineExpr::Symbol(i) => symbols.get(*i).unwrap_or(self).clone(),
            AffineExpr::Constant(_) => self.clone(),
            AffineExpr::Binary(op, lhs, rhs) => {
                Self::binary(*op, lhs.substitute(dims, symbols), rhs.substitute(dims, symbols))
            }
        }
    }

    /// `(x, c)` if this is `x * c` for a negative constant `c`, with `c` negated.
    fn as_negative_product(&self) -> Option<(&AffineExpr, i64)> {
        let AffineExpr::Binary(AffineOp::Mul, term, factor) = self else { return None };
        Some((term, factor.as_constant()?.checked_neg().filter(|&factor| factor > 0)?))
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, as_factor: bool) -> fmt::Result {
        let (op, lhs, rhs) = match self {
            AffineExpr::Dim(i) => return write!(f, "d{i}"),
            AffineExpr::Symbol(i) => return write!(f, "s{i}"),
            AffineExpr::Constant(value) => return write!(f, "{value}"),
            AffineExpr::Binary(..) if as_factor => return write!(f, "({self})"),
            AffineExpr::Binary(op, lhs, rhs) => (op, lhs, rhs),
        };
        let operator = match op {
            AffineOp::Add => {
                return match (rhs.as_negative_product(), rhs.as_constant()) {
                    (Some((term, 1)), _) => {
                        write!(f, "{lhs} - ")?;
                        term.write(f, matches!(term, AffineExpr::Binary(AffineOp::Add, ..)))
                    }
                    (Some((term, factor)), _) => {
                        write!(f, "{lhs} - ")?;
                        term.write(f, true)?;
                        write!(f, " * {factor}")
                    }
                    (_, Some(value)) if value < 0 && value != i64::MIN => {
                        write!(f, "{lhs} - {}", -value)
                    }
                    _ => write!(f, "{lhs} + {rhs}"),
                };
            }
            AffineOp::Mul if rhs.as_constant() == Some(-1) => {
                f.write_str("-")?;
                return lhs.write(f, true);
            }
            AffineOp::Mul => " * ",
            AffineOp::Mod => " mod ",
            AffineOp::FloorDiv => " floordiv ",
            AffineOp::CeilDiv => " ceildiv ",
        };
        lhs.write(f, true)?;
        f.write_str(operator)?;
        rhs.write(f, true)
    }
}

impl AffineMap {
    /// `(d0, ..) -> (d0, ..)`.
    pub fn identity(dims: usize) -> AffineMap {
        AffineMap { dims, symbols: 0, results: (0..dims).map(AffineExpr::Dim).collect() }
    }

    /// The results at a point given as dimensions, then symbols.
    pub fn eval(&self, inputs: &[i64]) -> Option<Vec<i64>> {
        let (dims, symbols) = inputs.split_at_checked(self.dims)?;
        self.results.iter().map(|result| result.eval(dims, symbols)).collect()
    }

    fn write_inputs(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = |prefix, count| {
            (0..count).map(|i| format!("{prefix}{i}")).collect::<Vec<_>>().join(", ")
        };
        write!(f, "({})", names('d', self.dims))?;
        if self.symbols > 0 { write!(f, "[{}]", names('s', self.symbols)) } else { Ok(()) }
    }
}

impl fmt::Display for AffineExpr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, false)
    }
}

impl fmt::Display for AffineMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_inputs(f)?;
        let results: Vec<_> = self.results.iter().map(AffineExpr::to_string).collect();
        write!(f, " -> ({})", results.join(", "))
    }
}

impl fmt::Display for AffineSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.map.write_inputs(f)?;
        let constraints = self.map.results.iter().zip(&self.equalities);
        let constraints: Vec<_> = constraints
            .map(|(expr, &equal)| format!("{expr} {} 0", if equal { "==" } else { ">=" }))
            .collect();
        write!(f, " : ({})", constraints.join(", "))
    }
}
