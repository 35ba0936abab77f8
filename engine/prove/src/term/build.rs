//! Ways to write terms. `!`, `&` and `|` work on booleans and on bit vectors; `+`, `-` and `*` wrap
//! bit vectors and round floats.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Sub};

use rewarp_ir::FloatKind;

use super::{Arithmetic, Bounds, Operator, Rounding, Sign, Sort, Term};

impl From<bool> for Term {
    fn from(value: bool) -> Term {
        Term::constant(value.into(), Sort::Bool)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident: $sort:pat => $special:expr, $general:expr;)*) => {$(
        impl $name for Term {
            type Output = Term;

            fn $method(self, other: Term) -> Term {
                self.with(if matches!(self.sort, $sort) { $special } else { $general }, other)
            }
        }
    )*};
}

operators! {
    BitAnd bitand: Sort::Bool => Operator::And, Operator::BitAnd;
    BitOr bitor: Sort::Bool => Operator::Or, Operator::BitOr;
    Add add: Sort::Float(_) => Operator::FloatAdd, Operator::Wrapping(Arithmetic::Add);
    Mul mul: Sort::Float(_) => Operator::FloatMul, Operator::Wrapping(Arithmetic::Mul);
}

impl BitXor for Term {
    type Output = Term;

    fn bitxor(self, other: Term) -> Term {
        self.with(Operator::BitXor, other)
    }
}

impl Sub for Term {
    type Output = Term;

    fn sub(self, other: Term) -> Term {
        match self.sort {
            Sort::Float(_) => self.add(-other),
            _ => self.with(Operator::Wrapping(Arithmetic::Sub), other),
        }
    }
}

impl Neg for Term {
    type Output = Term;

    fn neg(self) -> Term {
        if self.sort.float().is_some() { self.map(Operator::Negate) } else { self.like(0) - self }
    }
}

impl Not for Term {
    type Output = Term;

    fn not(self) -> Term {
        if self.sort == Sort::Bool { self.map(Operator::Not) } else { self ^ self.like(-1) }
    }
}

impl Term {
    pub fn int(value: i128, width: u32) -> Term {
        Term::constant(value as u128, Sort::Bits(width))
    }

    pub fn float(value: f64, kind: FloatKind) -> Term {
        let value = if value.is_nan() { f64::NAN } else { value };
        Term::constant(kind.encode(value).into(), Sort::Float(kind))
    }

    /// A constant of this term's sort.
    pub fn like(self, value: i128) -> Term {
        match self.sort {
            Sort::Float(kind) => Term::float(value as f64, kind),
            sort => Term::constant(value as u128, sort),
        }
    }

    /// An operator on one term, whose sort it keeps.
    pub fn map(self, operator: Operator) -> Term {
        Term::new(operator, &[self], self.sort)
    }

    /// An operator on two terms, whose sort it keeps.
    pub fn with(self, operator: Operator, other: Term) -> Term {
        Term::new(operator, &[self, other], self.sort)
    }

    pub fn all(terms: impl IntoIterator<Item = Term>) -> Term {
        terms.into_iter().fold(true.into(), Term::bitand)
    }

    pub fn any(terms: impl IntoIterator<Item = Term>) -> Term {
        terms.into_iter().fold(false.into(), Term::bitor)
    }

    pub fn implies(self, other: Term) -> Term {
        !self | other
    }

    pub fn if_else(self, then: Term, otherwise: Term) -> Term {
        Term::new(Operator::IfElse, &[self, then, otherwise], then.sort)
    }

    /// Of floats, that they are the same: NaN equals NaN, and the zeros differ.
    pub fn equals(self, other: Term) -> Term {
        Term::new(Operator::Equal, &[self, other], Sort::Bool)
    }

    /// A boolean as an `i1`.
    pub fn to_bit(self) -> Term {
        self.if_else(Term::int(1, 1), Term::int(0, 1))
    }

    /// An `i1` as a boolean.
    pub fn is_set(self) -> Term {
        self.equals(Term::int(1, 1))
    }

    pub fn is_zero(self) -> Term {
        match self.sort {
            Sort::Float(_) => self.float_equals(self.like(0)),
            _ => self.equals(self.like(0)),
        }
    }

    /// Of a float, that it is below zero or is -0.0.
    pub fn is_negative(self) -> Term {
        match self.sort {
            Sort::Float(_) => !self.equals(self.map(Operator::Abs)),
            _ => self.less(self.like(0), Sign::Signed),
        }
    }

    pub fn less(self, other: Term, sign: Sign) -> Term {
        let operator =
            if self.sort.float().is_some() { Operator::FloatLess } else { Operator::Less(sign) };
        Term::new(operator, &[self, other], Sort::Bool)
    }

    // Bit vectors

    pub fn is_within(self, low: Term, high: Term) -> Term {
        !self.less(low, Sign::Signed) & !high.less(self, Sign::Signed)
    }

    pub fn is_least(self) -> Term {
        self.equals(self.like(Bounds::full(self.width()).low))
    }

    pub fn overflows(self, op: Arithmetic, other: Term, sign: Sign) -> Term {
        Term::new(Operator::Overflows(op, sign), &[self, other], Sort::Bool)
    }

    pub fn quotient(self, other: Term, sign: Sign) -> Term {
        self.with(Operator::Div(sign), other)
    }

    pub fn remainder(self, other: Term, sign: Sign) -> Term {
        self.with(Operator::Rem(sign), other)
    }

    /// The quotient rounded up, or else down.
    pub fn rounded_quotient(self, other: Term, sign: Sign, up: bool) -> Term {
        let is_negative = match sign {
            Sign::Signed => !self.is_negative().equals(other.is_negative()),
            Sign::Unsigned => false.into(),
        };
        let (quotient, is_inexact) =
            (self.quotient(other, sign), !self.remainder(other, sign).is_zero());
        match up {
            true => (is_inexact & !is_negative).if_else(quotient + self.like(1), quotient),
            false => (is_inexact & is_negative).if_else(quotient - self.like(1), quotient),
        }
    }

    pub fn shift_left(self, amount: Term) -> Term {
        self.with(Operator::ShiftLeft, amount)
    }

    pub fn shift_right(self, amount: Term, sign: Sign) -> Term {
        self.with(Operator::ShiftRight(sign), amount)
    }

    pub fn resize(self, width: u32, sign: Sign) -> Term {
        Term::new(Operator::Resize(sign), &[self], Sort::Bits(width))
    }

    pub fn minimum(self, other: Term, sign: Sign) -> Term {
        self.less(other, sign).if_else(self, other)
    }

    pub fn maximum(self, other: Term, sign: Sign) -> Term {
        self.less(other, sign).if_else(other, self)
    }

    /// How many bits may differ from the sign bit, and one more.
    fn significant_bits(self) -> u32 {
        self.bounds.width()
    }

    fn has_bit(self, index: u32) -> Term {
        self.shift_right(self.like(index.into()), Sign::Signed).resize(1, Sign::Signed).is_set()
    }

    pub fn trailing_zeros(self) -> Term {
        (0..self.significant_bits()).rev().fold(self.like(self.width().into()), |higher, index| {
            self.has_bit(index).if_else(self.like(index.into()), higher)
        })
    }

    pub fn leading_zeros(self) -> Term {
        let width = i128::from(self.width());
        let zeros = (0..self.significant_bits() - 1).fold(self.like(width), |lower, index| {
            let is_lower = self.less(self.like(1 << index), Sign::Signed);
            is_lower.if_else(lower, self.like(width - 1 - i128::from(index)))
        });
        self.is_negative().if_else(self.like(0), zeros)
    }

    pub fn count_ones(self) -> Term {
        let bit = |index| self.has_bit(index).if_else(self.like(1), self.like(0));
        (0..self.width()).map(bit).fold(self.like(0), Term::add)
    }

    // Floats

    pub fn is_nan(self) -> Term {
        Term::new(Operator::IsNan, &[self], Sort::Bool)
    }

    pub fn is_infinite(self) -> Term {
        let infinity = self.like(1).with(Operator::FloatDiv, self.like(0));
        self.map(Operator::Abs).equals(infinity)
    }

    pub fn is_finite(self) -> Term {
        !self.is_nan() & !self.is_infinite()
    }

    pub fn float_equals(self, other: Term) -> Term {
        Term::new(Operator::FloatEqual, &[self, other], Sort::Bool)
    }

    pub fn convert(self, to: Sort, rounding: Rounding) -> Term {
        Term::new(Operator::Convert(rounding), &[self], to)
    }

    /// Rounded toward zero, and whether that fits.
    pub fn to_int(self, width: u32, sign: Sign) -> (Term, Term) {
        let whole = self.map(Operator::RoundToIntegral(Rounding::TowardZero));
        let power = |exponent: u32| {
            Term::float(2f64.powi(exponent as i32), FloatKind::F64)
                .convert(self.sort, Rounding::NearestEven)
        };
        let (low, past) = match sign {
            Sign::Signed => (-power(width - 1), power(width - 1)),
            Sign::Unsigned => (self.like(0), power(width)),
        };
        let fits = self.is_finite() & !whole.less(low, sign) & whole.less(past, sign);
        (Term::new(Operator::ToInt(sign), &[self], Sort::Bits(width)), fits)
    }

    pub fn to_bits(self) -> Term {
        match self.sort {
            Sort::Float(kind) => Term::new(Operator::ToBits, &[self], Sort::Bits(kind.width())),
            _ => self,
        }
    }

    /// The value of a sort that these bits encode.
    pub fn decode(self, sort: Sort) -> Term {
        if sort.float().is_some() { Term::new(Operator::FromBits, &[self], sort) } else { self }
    }
}
