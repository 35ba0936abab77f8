//! Binary floating-point formats of up to 64 bits.
//!
//! Every value is held as the `f64` that equals it. An operation computes in `f64` and rounds to its
//! format; for `+ - * /` and square roots that double rounding gives the correctly rounded result.

use rewarp_ir::{FloatFormat, FloatKind, Specials};

/// What arithmetic returns for any NaN. No NaN of a narrower format widens to it, so a later look
/// at the bits can tell that they are not specified.
pub(crate) const COMPUTED_NAN: u64 = 0x7FF8_0000_0000_0ACE;

const FRACTION_BITS: u32 = 52;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    NearestEven,
    Down,
    Up,
    TowardZero,
    NearestAway,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Format {
    exponent: u32,
    mantissa: u32,
    bias: i32,
    specials: Specials,
}

#[inline]
fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << FRACTION_BITS)
}

#[inline]
fn exponent_of(x: f64) -> i32 {
    ((x.to_bits() >> FRACTION_BITS) & 0x7FF) as i32 - 1023
}

impl Format {
    pub const F64: Self = Self::of(FloatKind::F64);
    pub const F32: Self = Self::of(FloatKind::F32);
    pub const TF32: Self = Self::of(FloatKind::TF32);
    pub const FP4: Self = Self::of(FloatKind::F4E2M1FN);

    const fn of(kind: FloatKind) -> Self {
        let FloatFormat { exponent, mantissa, bias, specials, .. } = kind.format();
        Self { exponent, mantissa, bias, specials }
    }

    /// The format of an MLIR float type, unless it is wider than `f64` or has no significand.
    pub fn named(name: &str) -> Option<Self> {
        let kind = FloatKind::from_name(name)?;
        (kind.width() <= 64 && kind.mantissa_bits() > 0).then(|| Self::of(kind))
    }

    #[inline]
    pub fn width(self) -> u32 {
        1 + self.exponent + self.mantissa
    }

    /// The distance from 1 to the next value.
    #[inline]
    pub fn epsilon(self) -> f64 {
        power_of_two(-(self.mantissa as i32))
    }

    #[inline]
    pub fn largest(self) -> f64 {
        let top = (1 << self.exponent) - 1 - self.bias;
        match self.specials {
            Specials::Ieee => power_of_two(top - 1) * (2.0 - self.epsilon()),
            Specials::NanAllOnes => power_of_two(top) * (2.0 - 2.0 * self.epsilon()),
            _ => power_of_two(top) * (2.0 - self.epsilon()),
        }
    }

    pub fn smallest_normal(self) -> f64 {
        power_of_two(1 - self.bias)
    }

    /// The exponent of the last place of `x`, in a format narrower than `f64`.
    #[inline]
    fn last_place(self, x: f64) -> i32 {
        exponent_of(x).clamp(1 - self.bias, 1 << self.exponent) - self.mantissa as i32
    }

    /// Rounds to nearest, ties to even.
    #[inline]
    pub fn round(self, x: f64) -> f64 {
        if x.is_nan() {
            return f64::from_bits(COMPUTED_NAN);
        }
        match self.mantissa {
            23 => f64::from(x as f32),
            52 => x,
            _ => {
                // Adding this pushes the unwanted bits off the end, where the hardware rounds them.
                let shifter = power_of_two(self.last_place(x) + FRACTION_BITS as i32);
                self.fit(((x.abs() + shifter) - shifter).copysign(x))
            }
        }
    }

    #[inline]
    pub fn round_with(self, x: f64, rounding: Rounding) -> f64 {
        if rounding == Rounding::NearestEven || !x.is_finite() || self == Self::F64 {
            return self.round(x);
        }
        let place = power_of_two(self.last_place(x));
        let (steps, saturates) = match rounding {
            Rounding::Down => ((x / place).floor(), x > 0.0),
            Rounding::Up => ((x / place).ceil(), x < 0.0),
            Rounding::TowardZero => ((x / place).trunc(), true),
            _ => ((x / place).round(), false),
        };
        let limit = if saturates { self.largest() } else { f64::INFINITY };
        self.fit((steps * place).clamp(-limit, limit))
    }

    /// Applies the format's range to a value that has its precision.
    #[inline]
    fn fit(self, x: f64) -> f64 {
        if x.abs() > self.largest() {
            return match self.specials {
                Specials::Ieee => f64::INFINITY.copysign(x),
                Specials::FiniteOnly => self.largest().copysign(x),
                _ => f64::from_bits(COMPUTED_NAN),
            };
        }
        if x == 0.0 && self.specials == Specials::NanNegativeZero { 0.0 } else { x }
    }

    /// `a * b + c` in `f64`, such that rounding it to this format rounds the exact result.
    pub fn fused_multiply_add(self, a: f64, b: f64, c: f64) -> f64 {
        if self == Self::F64 {
            return a.mul_add(b, c);
        }
        let product = a * b;
        let sum = product + c;
        let from_c = sum - product;
        let error = (product - (sum - from_c)) + (c - from_c);
        // Round to odd, so that an inexact sum never passes for a tie.
        match error != 0.0 && sum.is_finite() && sum.to_bits() & 1 == 0 {
            true if error > 0.0 => sum.next_up(),
            true => sum.next_down(),
            false => sum,
        }
    }

    pub fn decode(self, bits: u64) -> f64 {
        if self == Self::F64 {
            return f64::from_bits(bits);
        }
        let (top, full) = ((1 << self.exponent) - 1, (1 << self.mantissa) - 1);
        let (exponent, fraction) = ((bits >> self.mantissa) & top, bits & full);
        let sign = (bits >> (self.width() - 1) & 1) << 63;
        let magnitude = match self.specials {
            Specials::Ieee if exponent == top => {
                0x7FF << FRACTION_BITS | fraction << (FRACTION_BITS - self.mantissa)
            }
            Specials::NanAllOnes if exponent == top && fraction == full => f64::NAN.to_bits(),
            Specials::NanNegativeZero if sign != 0 && exponent | fraction == 0 => {
                f64::NAN.to_bits()
            }
            _ => {
                let significand = if exponent == 0 { fraction } else { fraction | (full + 1) };
                let place = exponent.max(1) as i32 - self.bias - self.mantissa as i32;
                (significand as f64 * power_of_two(place)).to_bits()
            }
        };
        f64::from_bits(sign | magnitude)
    }

    /// The bits of a value of this format.
    pub fn encode(self, x: f64) -> u64 {
        if self == Self::F64 {
            return x.to_bits();
        }
        let sign_bit = 1 << (self.width() - 1);
        let sign = if x.is_sign_negative() { sign_bit } else { 0 };
        let full = (1 << self.mantissa) - 1;
        if !x.is_finite() {
            let payload = (x.to_bits() >> (FRACTION_BITS - self.mantissa)) & full;
            return match self.specials {
                Specials::Ieee => sign | ((sign_bit - 1) & !full) | payload,
                Specials::NanNegativeZero => sign_bit,
                _ => sign | (sign_bit - 1),
            };
        }
        let place = self.last_place(x);
        let significand = (x.abs() * power_of_two(-place)) as u64;
        // A normal number's leading one carries into the exponent field.
        let below = (place + self.mantissa as i32 + self.bias - 1) as u64;
        sign | ((below << self.mantissa) + significand)
    }
}

#[cfg(test)]
mod tests {
    use rustc_apfloat::ieee::{BFloat, Double, Float8E4M3FN, Float8E5M2, Half, Single};
    use rustc_apfloat::{Float, FloatConvert, Round};

    use super::super::fill::mix;
    use super::*;

    const MODES: [(Rounding, Round); 5] = [
        (Rounding::NearestEven, Round::NearestTiesToEven),
        (Rounding::Down, Round::TowardNegative),
        (Rounding::Up, Round::TowardPositive),
        (Rounding::TowardZero, Round::TowardZero),
        (Rounding::NearestAway, Round::NearestTiesToAway),
    ];

    fn agrees_with_apfloat<F: Float>(name: &str)
    where
        Double: FloatConvert<F>,
    {
        let format = Format::named(name).unwrap();
        let check = |ours: f64, theirs: F| match theirs.is_nan() {
            true => assert!(ours.is_nan(), "{name}: {ours}"),
            false => {
                assert_eq!(u128::from(format.encode(ours)), theirs.to_bits(), "{name}: {ours}")
            }
        };
        for seed in 0..3000 {
            let bits = [1, 2, 3].map(|n| mix(seed, n) >> (64 - format.width()));
            let [a, b, c] = bits.map(|bits| format.decode(bits));
            let [x, y, z] = bits.map(|bits| F::from_bits(bits.into()));
            check(format.round(a + b), (x + y).value);
            check(format.round(a / b), (x / y).value);
            if format.width() > 8 {
                check(format.round(format.fused_multiply_add(a, b, c)), x.mul_add(y, z).value);
            }
            let product = Double::from_bits((a * b).to_bits().into());
            // apfloat mistakes the direction when a negative number rounds up to a NaN's pattern.
            let modes = if format.specials == Specials::Ieee { MODES.len() } else { 1 };
            for &(ours, theirs) in &MODES[..modes] {
                let expected = product.convert_r(theirs, &mut false).value;
                check(format.round_with(a * b, ours), expected);
            }
        }
    }

    #[test]
    fn arithmetic_and_rounding_agree_with_apfloat() {
        agrees_with_apfloat::<Single>("f32");
        agrees_with_apfloat::<Half>("f16");
        agrees_with_apfloat::<BFloat>("bf16");
        agrees_with_apfloat::<Float8E5M2>("f8E5M2");
        agrees_with_apfloat::<Float8E4M3FN>("f8E4M3FN");
    }

    #[test]
    fn every_pattern_survives_decoding() {
        let limits = [("f16", 65504.0), ("f8E4M3FN", 448.0), ("f8E4M3FNUZ", 240.0)];
        let more = [("f8E5M2FNUZ", 57344.0), ("f4E2M1FN", 6.0), ("f6E3M2FN", 28.0)];
        for (name, largest) in limits.into_iter().chain(more) {
            let format = Format::named(name).unwrap();
            assert_eq!(format.largest(), largest);
            for bits in 0..1 << format.width() {
                assert_eq!(format.encode(format.decode(bits)), bits, "{name}");
            }
        }
    }
}
