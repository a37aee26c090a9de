//! Floating-point formats, and conversion between their bits and `f64`.

/// `F80` and `F128` values are held as `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatKind {
    F16,
    BF16,
    F32,
    F64,
    TF32,
    F80,
    F128,
    F8E5M2,
    F8E4M3,
    F8E3M4,
    F8E4M3FN,
    F8E5M2FNUZ,
    F8E4M3FNUZ,
    F8E4M3B11FNUZ,
    F8E8M0FNU,
    F6E2M3FN,
    F6E3M2FN,
    F4E2M1FN,
}

/// Which bit patterns are not finite numbers.
#[derive(Clone, Copy, PartialEq)]
enum Special {
    Ieee,
    NanIsAllOnes,
    NanIsMinusZero,
    None,
}

struct Format {
    name: &'static str,
    exponent: u32,
    mantissa: u32,
    bias: i32,
    special: Special,
}

impl FloatKind {
    #[rustfmt::skip]
    const ALL: [Self; 18] = [
        Self::F32, Self::F16, Self::BF16, Self::F64, Self::TF32, Self::F80, Self::F128,
        Self::F8E5M2, Self::F8E4M3, Self::F8E3M4, Self::F8E4M3FN, Self::F8E5M2FNUZ,
        Self::F8E4M3FNUZ, Self::F8E4M3B11FNUZ, Self::F8E8M0FNU, Self::F6E2M3FN, Self::F6E3M2FN,
        Self::F4E2M1FN,
    ];

    fn format(self) -> Format {
        let (name, exponent, mantissa, bias, special) = match self {
            Self::F16 => ("f16", 5, 10, 15, Special::Ieee),
            Self::BF16 => ("bf16", 8, 7, 127, Special::Ieee),
            Self::F32 => ("f32", 8, 23, 127, Special::Ieee),
            Self::F64 => ("f64", 11, 52, 1023, Special::Ieee),
            Self::TF32 => ("tf32", 8, 10, 127, Special::Ieee),
            Self::F80 => ("f80", 11, 52, 1023, Special::Ieee),
            Self::F128 => ("f128", 11, 52, 1023, Special::Ieee),
            Self::F8E5M2 => ("f8E5M2", 5, 2, 15, Special::Ieee),
            Self::F8E4M3 => ("f8E4M3", 4, 3, 7, Special::Ieee),
            Self::F8E3M4 => ("f8E3M4", 3, 4, 3, Special::Ieee),
            Self::F8E4M3FN => ("f8E4M3FN", 4, 3, 7, Special::NanIsAllOnes),
            Self::F8E5M2FNUZ => ("f8E5M2FNUZ", 5, 2, 16, Special::NanIsMinusZero),
            Self::F8E4M3FNUZ => ("f8E4M3FNUZ", 4, 3, 8, Special::NanIsMinusZero),
            Self::F8E4M3B11FNUZ => ("f8E4M3B11FNUZ", 4, 3, 11, Special::NanIsMinusZero),
            Self::F8E8M0FNU => ("f8E8M0FNU", 8, 0, 127, Special::NanIsAllOnes),
            Self::F6E2M3FN => ("f6E2M3FN", 2, 3, 1, Special::None),
            Self::F6E3M2FN => ("f6E3M2FN", 3, 2, 3, Special::None),
            Self::F4E2M1FN => ("f4E2M1FN", 2, 1, 1, Special::None),
        };
        Format { name, exponent, mantissa, bias, special }
    }

    pub fn from_name(name: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name().as_bytes() == name)
    }

    pub fn name(self) -> &'static str {
        self.format().name
    }

    pub fn width(self) -> u32 {
        match self {
            Self::F80 => 80,
            Self::F128 => 128,
            Self::F8E8M0FNU => 8,
            _ => 1 + self.format().exponent + self.format().mantissa,
        }
    }

    /// Significant bits, counting the implicit one.
    pub fn precision(self) -> u32 {
        self.format().mantissa + 1
    }

    pub fn decode(self, bits: u64) -> f64 {
        let format = self.format();
        match format.mantissa {
            52 => return f64::from_bits(bits),
            23 => return f32::from_bits(bits as u32).into(),
            _ => {}
        }
        let (sign_bit, magnitude) = (format.sign_bit(), bits & (format.sign_bit() - 1));
        let (exponent, fraction) = (magnitude >> format.mantissa, bits % (1 << format.mantissa));
        let power =
            |exponent: u64| 2f64.powi(exponent as i32 - format.bias - format.mantissa as i32);
        let value = match format.special {
            Special::Ieee if magnitude == format.infinity() => f64::INFINITY,
            Special::NanIsMinusZero if bits == sign_bit => f64::NAN,
            _ if magnitude > format.largest() => f64::NAN,
            _ if exponent == 0 && format.mantissa > 0 => fraction as f64 * power(1),
            _ => (fraction | 1 << format.mantissa) as f64 * power(exponent),
        };
        if bits & sign_bit == 0 { value } else { -value }
    }

    /// Rounds to nearest, ties to even.
    pub fn encode(self, value: f64) -> u64 {
        let format = self.format();
        match format.mantissa {
            52 => return value.to_bits(),
            23 => return (value as f32).to_bits().into(),
            _ => {}
        }
        let is_signed = self != Self::F8E8M0FNU;
        let sign = if is_signed && value.is_sign_negative() { format.sign_bit() } else { 0 };
        if value.is_nan() {
            return sign | format.nan();
        }
        let lowest = i32::from(is_signed) - format.bias;
        let exponent = ((value.to_bits() >> 52 & 0x7FF) as i32 - 1023).clamp(lowest, 256);
        let steps = (value.abs() * 2f64.powi(format.mantissa as i32 - exponent)).round_ties_even();
        let magnitude = (((exponent + format.bias) as u64) << format.mantissa)
            .saturating_add(steps as u64)
            .saturating_sub(1 << format.mantissa);
        match format.special {
            Special::NanIsMinusZero if magnitude == 0 => 0,
            _ if magnitude <= format.largest() => sign | magnitude,
            Special::Ieee => sign | format.infinity(),
            _ => sign | format.nan(),
        }
    }
}

impl Format {
    fn sign_bit(&self) -> u64 {
        1 << (self.exponent + self.mantissa)
    }

    fn infinity(&self) -> u64 {
        self.sign_bit() - (1 << self.mantissa)
    }

    fn largest(&self) -> u64 {
        match self.special {
            Special::Ieee => self.infinity() - 1,
            Special::NanIsAllOnes => self.sign_bit() - 2,
            Special::NanIsMinusZero | Special::None => self.sign_bit() - 1,
        }
    }

    /// The largest number, in a format without NaN.
    fn nan(&self) -> u64 {
        match self.special {
            Special::Ieee => self.infinity() | 1 << (self.mantissa - 1),
            Special::NanIsMinusZero => self.sign_bit(),
            Special::NanIsAllOnes | Special::None => self.sign_bit() - 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_small_number_survives_a_round_trip() {
        for kind in FloatKind::ALL.into_iter().filter(|kind| kind.width() <= 16) {
            for bits in (0..1 << kind.width()).filter(|&bits| !kind.decode(bits).is_nan()) {
                assert_eq!(kind.encode(kind.decode(bits)), bits, "{kind:?}");
            }
        }
    }

    #[test]
    fn rounds_and_overflows() {
        assert_eq!(FloatKind::F16.encode(0.1), 0x2E66);
        assert_eq!(FloatKind::F16.encode(1e9), 0x7C00);
        assert_eq!(FloatKind::F8E4M3FN.decode(0x7E), 448.0);
    }
}
