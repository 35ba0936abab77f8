//! Floating-point formats, and conversion between their bits and `f64`.

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum FloatKind {
    F16,
    BF16,
    TF32,
    F32,
    F64,
    F80,
    F128,
    F8E5M2,
    F8E4M3,
    F8E4M3FN,
    F8E5M2FNUZ,
    F8E4M3FNUZ,
    F8E4M3B11FNUZ,
    F8E3M4,
    F8E8M0FNU,
    F6E2M3FN,
    F6E3M2FN,
    F4E2M1FN,
}

/// How a format encodes what is not a finite number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Specials {
    /// The largest exponent holds the infinities and NaNs.
    Ieee,
    /// `FN`: no infinities, and all ones is NaN.
    NanAllOnes,
    /// `FNUZ`: no infinities, and negative zero's pattern is NaN.
    NanNegativeZero,
    /// No infinities and no NaN.
    FiniteOnly,
}

/// The fields of a floating-point format.
#[derive(Clone, Copy, Debug)]
pub struct FloatFormat {
    name: &'static str,
    /// Bits of the exponent.
    pub exponent: u32,
    /// Stored bits of the significand.
    pub mantissa: u32,
    /// What is added to the exponent.
    pub bias: i32,
    /// How it encodes what is not a finite number.
    pub specials: Specials,
}

impl FloatKind {
    /// Every format.
    pub const ALL: [FloatKind; 18] = {
        use FloatKind::*;
        [
            F16,
            BF16,
            TF32,
            F32,
            F64,
            F80,
            F128,
            F8E5M2,
            F8E4M3,
            F8E4M3FN,
            F8E5M2FNUZ,
            F8E4M3FNUZ,
            F8E4M3B11FNUZ,
            F8E3M4,
            F8E8M0FNU,
            F6E2M3FN,
            F6E3M2FN,
            F4E2M1FN,
        ]
    };

    /// Its fields.
    pub const fn format(self) -> FloatFormat {
        use Specials::*;
        let (name, exponent, mantissa, bias, specials) = match self {
            Self::F16 => ("f16", 5, 10, 15, Ieee),
            Self::BF16 => ("bf16", 8, 7, 127, Ieee),
            Self::TF32 => ("tf32", 8, 10, 127, Ieee),
            Self::F32 => ("f32", 8, 23, 127, Ieee),
            Self::F64 => ("f64", 11, 52, 1023, Ieee),
            Self::F80 => ("f80", 15, 64, 16383, Ieee),
            Self::F128 => ("f128", 15, 112, 16383, Ieee),
            Self::F8E5M2 => ("f8E5M2", 5, 2, 15, Ieee),
            Self::F8E4M3 => ("f8E4M3", 4, 3, 7, Ieee),
            Self::F8E4M3FN => ("f8E4M3FN", 4, 3, 7, NanAllOnes),
            Self::F8E5M2FNUZ => ("f8E5M2FNUZ", 5, 2, 16, NanNegativeZero),
            Self::F8E4M3FNUZ => ("f8E4M3FNUZ", 4, 3, 8, NanNegativeZero),
            Self::F8E4M3B11FNUZ => ("f8E4M3B11FNUZ", 4, 3, 11, NanNegativeZero),
            Self::F8E3M4 => ("f8E3M4", 3, 4, 3, Ieee),
            Self::F8E8M0FNU => ("f8E8M0FNU", 8, 0, 127, NanAllOnes),
            Self::F6E2M3FN => ("f6E2M3FN", 2, 3, 1, FiniteOnly),
            Self::F6E3M2FN => ("f6E3M2FN", 3, 2, 3, FiniteOnly),
            Self::F4E2M1FN => ("f4E2M1FN", 2, 1, 1, FiniteOnly),
        };
        FloatFormat { name, exponent, mantissa, bias, specials }
    }

    /// The format's MLIR type name.
    pub fn name(self) -> &'static str {
        self.format().name
    }

    /// The format with this MLIR type name.
    pub fn from_name(name: &str) -> Option<FloatKind> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// Bits in one number.
    pub fn width(self) -> u32 {
        let format = self.format();
        u32::from(self != Self::F8E8M0FNU) + format.exponent + format.mantissa
    }

    /// Stored bits of the significand.
    pub fn mantissa_bits(self) -> u32 {
        self.format().mantissa
    }

    /// Bits of the significand, the leading one included.
    pub fn precision(self) -> u32 {
        // Only `f80` stores its leading one.
        self.mantissa_bits() + u32::from(self != Self::F80)
    }

    /// The largest finite number, if an `f64` holds it.
    pub fn largest(self) -> Option<f64> {
        let FloatFormat { exponent, mantissa, specials, .. } = self.format();
        let reserved = match specials {
            Specials::Ieee => 1u128 << mantissa,
            Specials::NanAllOnes => 1,
            Specials::NanNegativeZero | Specials::FiniteOnly => 0,
        };
        let bits = (1 << (exponent + mantissa)) - 1 - reserved;
        (self.width() <= 64).then(|| self.decode(bits as u64))
    }

    /// The smallest positive number of full precision, if an `f64` holds it.
    pub fn smallest_normal(self) -> Option<f64> {
        let FloatFormat { mantissa, bias, .. } = self.format();
        (self.width() <= 64).then(|| pow2(i32::from(mantissa > 0) - bias))
    }

    /// The number that `bits` encode. Numbers of formats wider than 64 bits are held as `f64` bits.
    pub fn decode(self, bits: u64) -> f64 {
        if self.width() >= 64 {
            return f64::from_bits(bits);
        }
        let FloatFormat { exponent, mantissa, bias, specials, .. } = self.format();
        let sign_bit = 1 << (exponent + mantissa);
        let magnitude = bits & (sign_bit - 1);
        let (field, fraction) = (magnitude >> mantissa, magnitude & ((1 << mantissa) - 1));
        let value = match specials {
            Specials::Ieee if field == (1 << exponent) - 1 && fraction == 0 => f64::INFINITY,
            Specials::Ieee if field == (1 << exponent) - 1 => f64::NAN,
            Specials::NanAllOnes if magnitude == sign_bit - 1 => f64::NAN,
            Specials::NanNegativeZero if bits == sign_bit => f64::NAN,
            _ if field == 0 && mantissa > 0 => fraction as f64 * pow2(1 - bias - mantissa as i32),
            _ => (fraction | 1 << mantissa) as f64 * pow2(field as i32 - bias - mantissa as i32),
        };
        if bits & sign_bit == 0 { value } else { -value }
    }

    /// The bits of the number nearest to `value`, ties to even. Overflow gives infinity, NaN in a
    /// format without infinities, and the largest number in a format with neither.
    pub fn encode(self, value: f64) -> u64 {
        if self.width() >= 64 {
            return value.to_bits();
        }
        let FloatFormat { exponent, mantissa, bias, specials, .. } = self.format();
        let sign_bit = 1u64 << (exponent + mantissa);
        let signed = self != Self::F8E8M0FNU;
        let sign = if value.is_sign_negative() && signed { sign_bit } else { 0 };
        let infinity = sign_bit - (1 << mantissa);
        let (largest, overflow) = match specials {
            Specials::Ieee => (infinity - 1, sign | infinity),
            Specials::NanAllOnes => (sign_bit - 2, sign | (sign_bit - 1)),
            Specials::NanNegativeZero => (sign_bit - 1, sign_bit),
            Specials::FiniteOnly => (sign_bit - 1, sign | (sign_bit - 1)),
        };
        if value.is_nan() && specials == Specials::Ieee {
            return overflow | 1 << (mantissa - 1);
        }
        if !value.is_finite() {
            return overflow;
        }
        let lowest = i32::from(signed) - bias;
        let scale = (((value.to_bits() >> 52) & 0x7ff) as i32 - 1023).max(lowest);
        let significand = (value.abs() / pow2(scale - mantissa as i32)).round_ties_even() as u64;
        // A carry out of the significand lands in the exponent field, which is what rounding needs.
        let magnitude =
            ((((scale + bias) as u64) << mantissa) + significand).saturating_sub(1 << mantissa);
        match magnitude {
            0 if specials == Specials::NanNegativeZero => 0,
            _ if magnitude > largest => overflow,
            _ => sign | magnitude,
        }
    }

    /// `value` rounded to this format.
    pub fn round(self, value: f64) -> f64 {
        self.decode(self.encode(value))
    }
}

fn pow2(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

#[cfg(test)]
mod tests {
    use super::FloatKind;

    #[test]
    fn every_narrow_number_survives_a_trip_through_f64() {
        for kind in FloatKind::ALL.into_iter().filter(|kind| kind.width() <= 16) {
            for bits in (0..1 << kind.width()).filter(|&bits| !kind.decode(bits).is_nan()) {
                assert_eq!(kind.encode(kind.decode(bits)), bits, "{kind:?} {bits:#x}");
            }
        }
    }

    #[test]
    fn rounding_agrees_with_the_hardware_for_f32() {
        for value in [0.1, -1e-40, 1e-46, 3.4028235677973366e38, 1e39, 16777217.0, -0.0] {
            assert_eq!(
                FloatKind::F32.encode(value),
                u64::from((value as f32).to_bits()),
                "{value}"
            );
        }
    }

    #[test]
    fn largest_fp8_numbers() {
        assert_eq!(FloatKind::F8E4M3FN.decode(0x7e), 448.0);
        assert_eq!(FloatKind::F8E4M3FNUZ.decode(0x7f), 240.0);
        assert!(FloatKind::F8E4M3FN.round(500.0).is_nan());
    }
}
