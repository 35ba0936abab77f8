//! Integer arithmetic at any width, defined once on mathematical integers.
//!
//! A lane holds an integer of up to 64 bits zero-extended. A wider one is held as itself while it is
//! below 2^63, and otherwise as an index into a per-thread table, so equal values have equal lanes.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::ops::{BitAnd, BitOr, BitXor, Shl, Shr};

use indexmap::IndexSet;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{FromPrimitive, Signed, ToPrimitive};

use super::float::Format;

const IN_TABLE: u64 = 1 << 63;

thread_local! {
    static WIDE: RefCell<IndexSet<BigInt>> = RefCell::default();
}

/// Frees the table. No lane made before may be used afterwards.
pub(crate) fn forget_wide_integers() {
    WIDE.with_borrow_mut(IndexSet::clear);
}

#[inline]
pub(crate) fn mask(width: u32) -> u64 {
    u64::MAX.checked_shr(64 - width.min(64)).unwrap_or(0)
}

/// The signed value of a lane of at most 64 bits.
#[inline]
pub(crate) fn sign_extend(lane: u64, width: u32) -> i64 {
    let spare = 64 - width.clamp(1, 64);
    (lane << spare) as i64 >> spare
}

/// A mathematical integer: `i128` where that has room, else `BigInt`.
pub(crate) trait Number:
    Clone
    + Integer
    + Signed
    + ToPrimitive
    + FromPrimitive
    + From<u64>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
{
    fn unsigned(lane: u64, width: u32) -> Self;

    /// The lane that holds this number modulo 2^width.
    fn wrap(self, width: u32) -> u64;

    fn signed(lane: u64, width: u32) -> Self {
        let value = Self::unsigned(lane, width);
        if value.fits(width, true) { value } else { value - (Self::one() << width) }
    }

    fn read(lane: u64, width: u32, signed: bool) -> Self {
        if signed { Self::signed(lane, width) } else { Self::unsigned(lane, width) }
    }

    fn fits(&self, width: u32, signed: bool) -> bool {
        let rest = self.clone() >> width.saturating_sub(signed.into());
        rest.is_zero() || (signed && rest == -Self::one())
    }
}

impl Number for i128 {
    fn unsigned(lane: u64, _: u32) -> Self {
        lane.into()
    }

    fn signed(lane: u64, width: u32) -> Self {
        sign_extend(lane, width).into()
    }

    fn wrap(self, width: u32) -> u64 {
        self as u64 & mask(width)
    }
}

impl Number for BigInt {
    fn unsigned(lane: u64, width: u32) -> Self {
        if width <= 64 || lane < IN_TABLE {
            return lane.into();
        }
        WIDE.with_borrow(|table| table[(lane - IN_TABLE) as usize].clone())
    }

    fn wrap(self, width: u32) -> u64 {
        let value = self.mod_floor(&(BigInt::from(1) << width));
        match value.to_u64() {
            Some(lane) if width <= 64 || lane < IN_TABLE => lane,
            _ => IN_TABLE + WIDE.with_borrow_mut(|table| table.insert_full(value).0) as u64,
        }
    }
}

/// The lane that holds `value` modulo 2^width.
pub(crate) fn wrap(value: i128, width: u32) -> u64 {
    if width <= 64 { value.wrap(width) } else { BigInt::from(value).wrap(width) }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    Poison,
    Undefined(&'static str),
}

/// The conditions under which a result is poison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct OverflowFlags {
    pub no_signed_wrap: bool,
    pub no_unsigned_wrap: bool,
    pub exact: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Add,
    Sub,
    Mul,
    MulHigh,
    Div,
    CeilDiv,
    FloorDiv,
    Rem,
    Pow,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Min,
    Max,
}

impl Binary {
    pub fn divides(self) -> bool {
        matches!(self, Self::Div | Self::CeilDiv | Self::FloorDiv | Self::Rem)
    }
}

/// One two-operand operation at one width.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arithmetic {
    pub op: Binary,
    pub signed: bool,
    pub width: u32,
    pub flags: OverflowFlags,
}

impl Arithmetic {
    pub fn apply(self, a: u64, b: u64) -> Result<u64, Fault> {
        let unsigned_product = matches!(self.op, Binary::Mul | Binary::MulHigh | Binary::Pow)
            && (!self.signed || self.flags.no_unsigned_wrap);
        match self.width + u32::from(unsigned_product) {
            ..=64 => self.apply_in::<i128>(a, b),
            _ => self.apply_in::<BigInt>(a, b),
        }
    }

    fn apply_in<Z: Number>(self, a: u64, b: u64) -> Result<u64, Fault> {
        let OverflowFlags { no_signed_wrap, no_unsigned_wrap, .. } = self.flags;
        for (promised, signed) in [(no_signed_wrap, true), (no_unsigned_wrap, false)] {
            if promised && !self.exact::<Z>(a, b, signed)?.fits(self.width, signed) {
                return Err(Fault::Poison);
            }
        }
        Ok(self.exact::<Z>(a, b, self.signed)?.wrap(self.width))
    }

    /// The result before it wraps.
    fn exact<Z: Number>(self, a: u64, b: u64, signed: bool) -> Result<Z, Fault> {
        let width = self.width;
        let (x, y) = (Z::read(a, width, signed), Z::read(b, width, signed));
        let amount = || u32::try_from(b).ok().filter(|&n| n < width).ok_or(Fault::Poison);
        if self.op.divides() {
            if y.is_zero() {
                return Err(Fault::Undefined("division by zero"));
            }
            if y == -Z::one() && !(-x.clone()).fits(width, true) {
                return Err(Fault::Undefined("signed division overflows"));
            }
        }
        Ok(match self.op {
            Binary::Add => x + y,
            Binary::Sub => x - y,
            Binary::Mul => x * y,
            Binary::MulHigh => (x * y) >> width,
            Binary::Div if self.flags.exact && !x.is_multiple_of(&y) => Err(Fault::Poison)?,
            Binary::Div => x / y,
            Binary::CeilDiv => Integer::div_ceil(&x, &y),
            Binary::FloorDiv => Integer::div_floor(&x, &y),
            Binary::Rem => x % y,
            Binary::Pow => power(x, y, width)?,
            Binary::ShiftLeft => x << amount()?,
            Binary::ShiftRight => {
                let shifted = x.clone() >> amount()?;
                if self.flags.exact && shifted.clone() << amount()? != x {
                    return Err(Fault::Poison);
                }
                shifted
            }
            Binary::And => x & y,
            Binary::Or => x | y,
            Binary::Xor => x ^ y,
            Binary::Min => x.min(y),
            Binary::Max => x.max(y),
        })
    }
}

fn power<Z: Number>(mut base: Z, mut exponent: Z, width: u32) -> Result<Z, Fault> {
    if exponent.is_negative() {
        if base.is_zero() {
            return Err(Fault::Undefined("zero to a negative power"));
        }
        (base, exponent) = (Z::one() / base, -exponent);
    }
    let times = |a: Z, b: Z| Z::signed((a * b).wrap(width), width);
    let mut result = Z::one();
    while !exponent.is_zero() {
        if exponent.is_odd() {
            result = times(result, base.clone());
        }
        (base, exponent) = (times(base.clone(), base), exponent >> 1);
    }
    Ok(result)
}

#[inline]
pub(crate) fn compare(a: u64, b: u64, width: u32, signed: bool) -> Ordering {
    match (width, signed) {
        (..=64, true) => sign_extend(a, width).cmp(&sign_extend(b, width)),
        (..=64, false) => a.cmp(&b),
        _ => BigInt::read(a, width, signed).cmp(&BigInt::read(b, width, signed)),
    }
}

/// Extends or truncates.
#[inline]
pub(crate) fn resize(lane: u64, from: u32, to: u32, signed: bool) -> u64 {
    match from.max(to) {
        ..=64 => i128::read(lane, from, signed).wrap(to),
        _ => BigInt::read(lane, from, signed).wrap(to),
    }
}

pub(crate) fn to_float(lane: u64, width: u32, signed: bool, format: Format) -> f64 {
    if width <= 64 {
        let value = i128::read(lane, width, signed);
        if value.abs() < 1 << f64::MANTISSA_DIGITS {
            return format.round(value as i64 as f64);
        }
    }
    let value = BigInt::read(lane, width, signed);
    let mut magnitude = value.abs();
    // Round to odd first, so that the second rounding sees whether any bit was lost.
    let lost = magnitude.bits().saturating_sub(f64::MANTISSA_DIGITS.into());
    if format != Format::F64 && magnitude.trailing_zeros().is_some_and(|zeros| zeros < lost) {
        magnitude = ((magnitude >> lost) | BigInt::from(1)) << lost;
    }
    format.round((magnitude * value.signum()).to_f64().unwrap_or(f64::NAN))
}

/// Rounds toward zero; `None` if the result does not fit.
pub(crate) fn from_float(x: f64, width: u32, signed: bool) -> Option<u64> {
    fn convert<Z: Number>(x: f64, width: u32, signed: bool) -> Option<u64> {
        Z::from_f64(x.trunc()).filter(|z| z.fits(width, signed)).map(|z| z.wrap(width))
    }
    if width <= 64 {
        convert::<i128>(x, width, signed)
    } else {
        convert::<BigInt>(x, width, signed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn signed(op: Binary, width: u32, a: i128, b: i128) -> Result<u64, Fault> {
        let flags = OverflowFlags { no_signed_wrap: op == Binary::Add, ..OverflowFlags::default() };
        Arithmetic { op, signed: true, width, flags }.apply(wrap(a, width), wrap(b, width))
    }

    #[test]
    fn every_width_wraps_overflows_and_divides_alike() {
        for width in [5, 32, 64, 65, 128] {
            let min = i128::MIN >> (128 - width);
            assert_eq!(signed(Binary::Sub, width, min, 1), Ok(wrap(!min, width)));
            assert_eq!(signed(Binary::Add, width, !min, 1), Err(Fault::Poison));
            assert_eq!(signed(Binary::FloorDiv, width, -7, 2), Ok(wrap(-4, width)));
            assert_eq!(signed(Binary::Rem, width, -7, 2), Ok(wrap(-1, width)));
            assert_eq!(signed(Binary::MulHigh, width, min, 4), Ok(wrap(-2, width)));
            assert_eq!(signed(Binary::Pow, width, -2, 3), Ok(wrap(-8, width)));
            assert_eq!(signed(Binary::ShiftLeft, width, 1, width.into()), Err(Fault::Poison));
            assert!(matches!(signed(Binary::Div, width, min, -1), Err(Fault::Undefined(_))));
        }
    }

    #[test]
    fn conversion_to_float_rounds_once() {
        let just_above_a_tie = (1 << 60) + (1 << 36) + 1;
        assert_eq!(
            to_float(just_above_a_tie, 64, true, Format::F32),
            (just_above_a_tie as f32).into()
        );
    }
}
