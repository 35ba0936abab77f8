//! Integers of a fixed width, and the limits of float types.
//!
//! Each function reads the low `bits` of its numbers, and gives a number as `signed` would.

use rewarp_ir::{FloatKind, Type};

use crate::stop::Eval;

builtins! {
    /// The least signed number of this width. Here and below, a width is from 1 to 64, only the low `bits` of a number count, and a result is sign-extended.
    Function "signed_min(bits: Int) -> Int" |_, bits: i64| i64::MIN >> Width::new(bits)?.spare();
    /// The greatest signed number of this width.
    Function "signed_max(bits: Int) -> Int" |_, bits: i64| i64::MAX >> Width::new(bits)?.spare();
    /// The greatest unsigned number of this width, or `none` for 64 bits, where an `Int` cannot hold it.
    Function "unsigned_max(bits: Int) -> Int?" |_, bits: i64| i64::try_from(Width::new(bits)?.read(-1, false)).ok();
    /// Is `a < b` when both are read as unsigned?
    Function "unsigned_less(a: Int, b: Int, bits: Int) -> Bool" |_, a: i64, b: i64, bits: i64| {
        let width = Width::new(bits)?;
        width.read(a, false) < width.read(b, false)
    };
    /// The unsigned quotient, as `arith.divui` gives it.
    Function "unsigned_div(a: Int, b: Int, bits: Int) -> Int" |_, a: i64, b: i64, bits: i64| {
        let width = Width::new(bits)?;
        width.wrap(width.read(a, false) / width.divisor(b)?)
    };
    /// The unsigned remainder, as `arith.remui` gives it.
    Function "unsigned_rem(a: Int, b: Int, bits: Int) -> Int" |_, a: i64, b: i64, bits: i64| {
        let width = Width::new(bits)?;
        width.wrap(width.read(a, false) % width.divisor(b)?)
    };
    /// A shift that brings in zeros, as `arith.shrui` does.
    Function "unsigned_shift_right(x: Int, amount: Int, bits: Int) -> Int" |_, x: i64, amount: u32, bits: i64| {
        let width = Width::new(bits)?;
        width.wrap(width.read(x, false).unbounded_shr(amount))
    };
    /// Does the sum wrap? That is what `nsw` rules out, or with `is_signed` false, `nuw`.
    Function "add_overflows(a: Int, b: Int, bits: Int, is_signed: Bool) -> Bool" |_, a: i64, b: i64, bits: i64, is_signed: bool| Width::new(bits)?.overflows(i128::checked_add, a, b, is_signed);
    /// Does the difference wrap?
    Function "sub_overflows(a: Int, b: Int, bits: Int, is_signed: Bool) -> Bool" |_, a: i64, b: i64, bits: i64, is_signed: bool| Width::new(bits)?.overflows(i128::checked_sub, a, b, is_signed);
    /// Does the product wrap?
    Function "mul_overflows(a: Int, b: Int, bits: Int, is_signed: Bool) -> Bool" |_, a: i64, b: i64, bits: i64, is_signed: bool| Width::new(bits)?.overflows(i128::checked_mul, a, b, is_signed);
    /// The high half of the product of twice the width.
    Function "mul_high(a: Int, b: Int, bits: Int, is_signed: Bool) -> Int" |_, a: i64, b: i64, bits: i64, is_signed: bool| {
        let width = Width::new(bits)?;
        width.wrap(width.read(a, is_signed).wrapping_mul(width.read(b, is_signed)) >> width.0)
    };
    /// The low half of the unsigned quotient of `high * 2^bits + low`, as a magic number for division needs.
    Function "wide_div(high: Int, low: Int, divisor: Int, bits: Int) -> Int" |_, high: i64, low: i64, divisor: i64, bits: i64| {
        let width = Width::new(bits)?;
        let dividend = (width.read(high, false) << width.0 | width.read(low, false)) as u128;
        width.wrap((dividend / width.divisor(divisor)? as u128) as i128)
    };
    /// How many high bits are zero: `bits` for 0.
    Function "leading_zeros(x: Int, bits: Int) -> Int" |_, x: i64, bits: i64| {
        let width = Width::new(bits)?;
        (width.read(x, false) as u64).leading_zeros() - width.spare()
    };
    /// How many bits are one.
    Function "count_ones(x: Int, bits: Int) -> Int" |_, x: i64, bits: i64| Width::new(bits)?.read(x, false).count_ones();
    /// The bits of a float type's significand, the leading one included: 24 for `f32`. A tensor answers for its elements.
    Field "precision(of: Type) -> Int?" |_, of: Type| of.element().as_float().map(FloatKind::precision);
    /// The largest finite number of a float type of up to 64 bits.
    Field "largest(of: Type) -> Float?" |_, of: Type| of.element().as_float().and_then(FloatKind::largest);
    /// The smallest positive number that a float type of up to 64 bits holds at full precision.
    Field "smallest_normal(of: Type) -> Float?" |_, of: Type| of.element().as_float().and_then(FloatKind::smallest_normal);
}

#[derive(Clone, Copy)]
struct Width(u32);

impl Width {
    fn new(bits: i64) -> Eval<Width> {
        match bits {
            1..=64 => Ok(Width(bits as u32)),
            _ => Err(format!("a width is from 1 to 64 bits, not {bits}").into()),
        }
    }

    fn spare(self) -> u32 {
        64 - self.0
    }

    fn read(self, x: i64, is_signed: bool) -> i128 {
        let top = x << self.spare();
        if is_signed { (top >> self.spare()).into() } else { (top as u64 >> self.spare()).into() }
    }

    fn wrap(self, x: i128) -> i64 {
        self.read(x as i64, true) as i64
    }

    fn divisor(self, x: i64) -> Eval<i128> {
        Ok(Some(self.read(x, false)).filter(|&x| x != 0).ok_or("this divides by zero")?)
    }

    fn overflows(self, op: fn(i128, i128) -> Option<i128>, a: i64, b: i64, signed: bool) -> bool {
        op(self.read(a, signed), self.read(b, signed))
            .is_none_or(|exact| self.read(exact as i64, signed) != exact)
    }
}
