//! Builtins on unknown integers and floats.

use rewarp_dsl::code::BinaryOp;

use crate::rule::attributes::to_float;
use crate::rule::path::{Path, Run};
use crate::rule::symbolic::{FLOAT, Symbolic, int};
use crate::term::Sign::{Signed, Unsigned};
use crate::term::{Arithmetic, Operator, Rounding, Sign, Term};

impl Path<'_, '_> {
    pub(super) fn on_numbers(
        &mut self,
        name: &str,
        arguments: &[Symbolic],
    ) -> Run<Option<Symbolic>> {
        if let ("round_to", &[Symbolic::Scalar(x), Symbolic::Type(ty)]) = (name, arguments) {
            self.fail_if((!ty.element().is_float()).into())?;
            let rounded = x.convert(self.sort_of(ty)?, Rounding::NearestEven);
            return Ok(Some(rounded.convert(FLOAT, Rounding::NearestEven).into()));
        }
        let scalar = |argument: &Symbolic| {
            if let Symbolic::Scalar(term) = argument { Some(*term) } else { None }
        };
        match arguments.iter().map(scalar).collect::<Option<Vec<_>>>().as_deref() {
            None | Some([]) => Ok(None),
            Some(terms) if terms[0].sort == FLOAT => self.on_floats(name, terms),
            Some(terms) => self.on_integers(name, terms),
        }
    }

    fn on_floats(&mut self, name: &str, arguments: &[Term]) -> Run<Option<Symbolic>> {
        let result = match (name, arguments) {
            ("min" | "max", &[a, b]) => {
                let picks_b = if name == "min" { b.less(a, Signed) } else { a.less(b, Signed) };
                let is_open = a.is_zero() & b.is_zero() & self.fresh(picks_b.sort);
                (a.is_nan() | picks_b | is_open).if_else(b, a)
            }
            ("abs", &[x]) => x.map(Operator::Abs),
            ("is_nan", &[x]) => x.is_nan(),
            ("is_finite", &[x]) => x.is_finite(),
            ("is_negative", &[x]) => x.is_negative() | x.is_nan() & self.fresh(x.is_nan().sort),
            ("to_int", &[x]) => {
                let (whole, fits) = x.to_int(64, Signed);
                return Ok(Some(Symbolic::from(whole).when(fits)));
            }
            _ => return Ok(None),
        };
        Ok(Some(result.into()))
    }

    fn on_integers(&mut self, name: &str, arguments: &[Term]) -> Run<Option<Symbolic>> {
        let result = match (name, arguments) {
            ("min", &[a, b]) => a.minimum(b, Signed),
            ("max", &[a, b]) => a.maximum(b, Signed),
            ("abs", &[x]) => self.magnitude(x)?,
            ("floor_div" | "ceil_div", &[a, b]) => {
                self.arithmetic(BinaryOp::Divide, a, b)?;
                a.rounded_quotient(b, Signed, name == "ceil_div")
            }
            ("gcd", &[a, b]) => self.gcd(a, b)?,
            ("pow", &[base, exponent]) => self.power(base, exponent)?,
            ("log2", &[x]) => {
                self.fail_if(x.less(int(1), Signed))?;
                (int(63) - x.leading_zeros()).resize(6, Unsigned).resize(64, Unsigned)
            }
            ("is_power_of_two", &[x]) => {
                Term::any((0..63).map(|exponent| x.equals(int(1i64 << exponent))))
            }
            ("trailing_zeros", &[x]) => x.trailing_zeros(),
            ("bit_and", &[a, b]) => a & b,
            ("bit_or", &[a, b]) => a | b,
            ("bit_xor", &[a, b]) => a ^ b,
            ("bit_not", &[x]) => !x,
            ("shift_left", &[x, by]) => x.shift_left(self.amount(by)?),
            ("shift_right", &[x, by]) => x.shift_right(self.amount(by)?, Signed),
            ("wrapping_add" | "wrapping_sub" | "wrapping_mul", &[a, b]) => {
                a.with(Operator::Wrapping(arithmetic(name)), b)
            }
            ("checked_add" | "checked_sub" | "checked_mul", &[a, b]) => {
                let exact = a.with(Operator::Exact(arithmetic(name)), b);
                return Ok(Some(Symbolic::from(exact).when(!a.overflows(
                    arithmetic(name),
                    b,
                    Signed,
                ))));
            }
            ("signed", &[x, bits]) => {
                let spare = int(64) - self.amount(bits)?.minimum(int(64), Signed);
                x.shift_left(spare).shift_right(spare, Signed)
            }
            ("unsigned", &[x, bits]) => {
                let low = x & !int(-1).shift_left(self.amount(bits)?);
                return Ok(Some(Symbolic::from(low).when(!low.is_negative())));
            }
            ("to_float", &[x]) => to_float(x),
            _ => return self.on_fixed_width(name, arguments),
        };
        Ok(Some(result.into()))
    }

    fn on_fixed_width(&mut self, name: &str, arguments: &[Term]) -> Run<Option<Symbolic>> {
        let (numbers, bits, sign) = match *arguments {
            [_, _, bits, is_signed] if is_signed.width() == 1 => {
                (&arguments[..2], bits, Sign::of(self.decide(is_signed)?))
            }
            [.., bits] => (&arguments[..arguments.len() - 1], bits, Unsigned),
            [] => return Ok(None),
        };
        let has_width =
            ["signed_", "unsigned_", "mul_high", "wide_div", "leading_zeros", "count_ones"];
        if !has_width.iter().any(|start| name.starts_with(start)) && !name.ends_with("_overflows") {
            return Ok(None);
        }
        self.fail_if(!bits.is_within(int(1), int(64)))?;
        let width = self.known_int(bits)?.clamp(1, 64) as u32;
        let narrow: Vec<_> = numbers.iter().map(|number| number.resize(width, Signed)).collect();
        let spare = int(64 - width);
        let result = match (name, &narrow[..]) {
            ("signed_min", []) => int(i64::MIN).shift_right(spare, Signed),
            ("signed_max", []) => int(i64::MAX).shift_right(spare, Signed),
            ("unsigned_max", []) => {
                return Ok(Some(
                    Symbolic::from(int(-1).shift_right(spare, Unsigned)).when((width < 64).into()),
                ));
            }
            ("unsigned_less", &[a, b]) => return Ok(Some(a.less(b, Unsigned).into())),
            ("add_overflows" | "sub_overflows" | "mul_overflows", &[a, b]) => {
                return Ok(Some(a.overflows(arithmetic(name), b, sign).into()));
            }
            ("unsigned_div", &[a, b]) => {
                self.fail_if(b.is_zero()).map(|()| a.quotient(b, Unsigned))?
            }
            ("unsigned_rem", &[a, b]) => {
                self.fail_if(b.is_zero()).map(|()| a.remainder(b, Unsigned))?
            }
            ("unsigned_shift_right", &[x, _]) => x
                .resize(64, Unsigned)
                .shift_right(self.amount(numbers[1])?, Unsigned)
                .resize(width, Signed),
            ("mul_high", &[a, b]) => a.with(Operator::MulHigh(sign), b),
            ("wide_div", &[high, low, divisor]) => {
                self.fail_if(divisor.is_zero())?;
                let [high, low, divisor] =
                    [high, low, divisor].map(|part| part.resize(2 * width, Unsigned));
                (high.shift_left(high.like(width.into())) + low)
                    .quotient(divisor, Unsigned)
                    .resize(width, Signed)
            }
            ("leading_zeros", &[x]) => x.leading_zeros().resize(64, Unsigned),
            ("count_ones", &[x]) => x.count_ones().resize(64, Unsigned),
            _ => return Ok(None),
        };
        Ok(Some(result.resize(64, Signed).into()))
    }

    /// A count of bits, which has to fit in 32.
    fn amount(&mut self, bits: Term) -> Run<Term> {
        self.fail_if(!bits.is_within(int(0), int(u32::MAX))).map(|()| bits)
    }

    fn magnitude(&mut self, x: Term) -> Run<Term> {
        self.fail_if(x.is_least())?;
        Ok(x.is_negative().if_else(int(0).with(Operator::Exact(Arithmetic::Sub), x), x))
    }

    fn power(&mut self, base: Term, exponent: Term) -> Run<Term> {
        self.amount(exponent)?;
        if base == int(2) {
            self.fail_if(int(62).less(exponent, Signed))?;
            return Ok(int(1).shift_left(exponent));
        }
        (0..self.known_int(exponent)?)
            .try_fold(int(1), |power, _| self.arithmetic(BinaryOp::Multiply, power, base))
    }

    /// Euclid's algorithm takes fewer than three steps for every two bits.
    fn gcd(&mut self, a: Term, b: Term) -> Run<Term> {
        let width = a.bounds.width().max(b.bounds.width());
        let magnitude = |x: Term| x.is_negative().if_else(-x, x).resize(width, Unsigned);
        let (mut a, mut b) = (magnitude(a), magnitude(b));
        for _ in 0..width * 3 / 2 + 2 {
            (a, b) = (b.is_zero().if_else(a, b), b.is_zero().if_else(b, a.remainder(b, Unsigned)));
        }
        let common = a.resize(64, Unsigned);
        self.fail_if(common.is_negative()).map(|()| common)
    }
}

/// The operation that a builtin's name speaks of.
fn arithmetic(name: &str) -> Arithmetic {
    match name {
        _ if name.contains("add") => Arithmetic::Add,
        _ if name.contains("sub") => Arithmetic::Sub,
        _ => Arithmetic::Mul,
    }
}
