//! Integers, floats and text.

use rewarp_ir::Type;

use crate::Val;
use crate::stop::Eval;

const OVERFLOW: &str = "the result overflows 64 bits";

builtins! {
    /// The smaller.
    Function "min(a: Int, b: Int) -> Int" |_, a: i64, b: i64| a.min(b);
    /// The smaller; a NaN loses.
    Function "min(a: Float, b: Float) -> Float" |_, a: f64, b: f64| a.min(b);
    /// The larger.
    Function "max(a: Int, b: Int) -> Int" |_, a: i64, b: i64| a.max(b);
    /// The larger; a NaN loses.
    Function "max(a: Float, b: Float) -> Float" |_, a: f64, b: f64| a.max(b);
    /// The magnitude.
    Function "abs(x: Int) -> Int" |_, x: i64| x.checked_abs().ok_or(OVERFLOW)?;
    /// The magnitude.
    Function "abs(x: Float) -> Float" |_, x: f64| x.abs();
    /// The quotient rounded down; `/` rounds toward zero.
    Function "floor_div(a: Int, b: Int) -> Int" |_, a: i64, b: i64| quotient(a, b)? - i64::from(a % b != 0 && (a < 0) != (b < 0));
    /// The quotient rounded up.
    Function "ceil_div(a: Int, b: Int) -> Int" |_, a: i64, b: i64| quotient(a, b)? + i64::from(a % b != 0 && (a < 0) == (b < 0));
    /// The greatest common divisor. That of 0 and `x` is `x`.
    Function "gcd(a: Int, b: Int) -> Int" |_, a: i64, b: i64| i64::try_from(gcd(a.unsigned_abs(), b.unsigned_abs())).map_err(|_| OVERFLOW)?;
    /// A power.
    Function "pow(base: Int, exponent: Int) -> Int" |_, base: i64, exponent: u32| base.checked_pow(exponent).ok_or(OVERFLOW)?;
    /// The logarithm to base 2 of a positive number, rounded down.
    Function "log2(x: Int) -> Int" |_, x: i64| x.checked_ilog2().ok_or_else(|| format!("{x} has no logarithm"))?;
    /// Is it one of 1, 2, 4, ...?
    Function "is_power_of_two(x: Int) -> Bool" |_, x: i64| x > 0 && x.count_ones() == 1;
    /// How many low bits are zero: 64 for 0.
    Function "trailing_zeros(x: Int) -> Int" |_, x: i64| x.trailing_zeros();
    /// The bits that both have.
    Function "bit_and(a: Int, b: Int) -> Int" |_, a: i64, b: i64| a & b;
    /// The bits that either has.
    Function "bit_or(a: Int, b: Int) -> Int" |_, a: i64, b: i64| a | b;
    /// The bits that only one has.
    Function "bit_xor(a: Int, b: Int) -> Int" |_, a: i64, b: i64| a ^ b;
    /// Every bit flipped.
    Function "bit_not(x: Int) -> Int" |_, x: i64| !x;
    /// A shift that drops what passes 64 bits.
    Function "shift_left(x: Int, bits: Int) -> Int" |_, x: i64, bits: u32| x.unbounded_shl(bits);
    /// A shift that keeps the sign.
    Function "shift_right(x: Int, bits: Int) -> Int" |_, x: i64, bits: u32| x.unbounded_shr(bits);
    /// The sum modulo 2^64; `+` is an error on overflow.
    Function "wrapping_add(a: Int, b: Int) -> Int" |_, a: i64, b: i64| a.wrapping_add(b);
    /// The difference modulo 2^64.
    Function "wrapping_sub(a: Int, b: Int) -> Int" |_, a: i64, b: i64| a.wrapping_sub(b);
    /// The product modulo 2^64.
    Function "wrapping_mul(a: Int, b: Int) -> Int" |_, a: i64, b: i64| a.wrapping_mul(b);
    /// The sum, or `none` on overflow.
    Function "checked_add(a: Int, b: Int) -> Int?" |_, a: i64, b: i64| a.checked_add(b);
    /// The difference, or `none` on overflow.
    Function "checked_sub(a: Int, b: Int) -> Int?" |_, a: i64, b: i64| a.checked_sub(b);
    /// The product, or `none` on overflow.
    Function "checked_mul(a: Int, b: Int) -> Int?" |_, a: i64, b: i64| a.checked_mul(b);
    /// The low bits of `x`, read as a signed number.
    Function "signed(x: Int, bits: Int) -> Int" |_, x: i64, bits: u32| {
        let spare = 64u32.saturating_sub(bits);
        x.unbounded_shl(spare).unbounded_shr(spare)
    };
    /// The low bits of `x`, read as an unsigned number, or `none` if an `Int` cannot hold that.
    Function "unsigned(x: Int, bits: Int) -> Int?" |_, x: i64, bits: u32| Some(x & !(-1i64).unbounded_shl(bits)).filter(|&low| low >= 0);
    /// The nearest float.
    Function "to_float(x: Int) -> Float" |_, x: i64| x as f64;
    /// Rounded toward zero, or `none` if an `Int` cannot hold it.
    Function "to_int(x: Float) -> Int?" |_, x: f64| (x >= i64::MIN as f64 && x < i64::MAX as f64).then_some(x as i64);
    /// Rounded to the precision of a float type, or of its elements.
    Function "round_to(x: Float, like: Type) -> Float" |_, x: f64, like: Type| like.element().as_float().ok_or_else(|| format!("{like} is not a float type"))?.round(x);
    /// Is it a NaN?
    Function "is_nan(x: Float) -> Bool" |_, x: f64| x.is_nan();
    /// Is it neither infinite nor a NaN?
    Function "is_finite(x: Float) -> Bool" |_, x: f64| x.is_finite();
    /// Is its sign bit set? True of -0.0, which `==` takes for 0.0.
    Function "is_negative(x: Float) -> Bool" |_, x: f64| x.is_sign_negative();
    /// Positive infinity.
    Function "infinity() -> Float" |_| f64::INFINITY;
    /// `none` if the test holds. Otherwise the reason that an interface's clause gave, which then makes no remark, or "".
    Function "objection(test: fn() -> Bool) -> String?" |m, test: &Val| {
        let made = m.remarks.len();
        let holds: bool = m.apply(test, &[])?.get()?;
        let text = m.remarks.drain(made..).next_back().map(|remark| remark.1);
        (!holds).then(|| text.unwrap_or_else(|| "".into()))
    };
    /// The value as text, for a remark.
    Function "show<T>(value: T) -> String" |m, value: &Val| value.show(m.module);
    /// Does the text start so?
    Function "starts_with(text: String, prefix: String) -> Bool" |_, text: &str, prefix: &str| text.starts_with(prefix);
    /// Does the text end so?
    Function "ends_with(text: String, suffix: String) -> Bool" |_, text: &str, suffix: &str| text.ends_with(suffix);
    /// The parts of the text between the separators.
    Function "split(text: String, separator: String) -> List<String>" |_, text: &str, separator: &str| Val::list(text.split(separator).map(str::to_owned));
    /// The integer that the text spells in decimal, if it does.
    Function "parse_int(text: String) -> Int?" |_, text: &str| text.trim().parse::<i64>().ok();
    /// Stops the run with an error.
    Function "fail<T>(message: String) -> T" |_, message: &str| Err::<Val, _>(message)?;
    /// The value itself, after writing it to standard error.
    Function "debug<T>(value: T) -> T" |m, value: &Val| {
        _ = std::io::Write::write_all(&mut std::io::stderr(), format!("{}\n", value.show(m.module)).as_bytes());
        value
    };
}

fn quotient(a: i64, b: i64) -> Eval<i64> {
    crate::eval::operators::binary(rewarp_dsl::code::BinaryOp::Divide, a.into(), &b.into())?.get()
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
