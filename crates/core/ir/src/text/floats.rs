//! Floats as MLIR prints them.
//!
//! Six digits are tried first, then as many as the format needs, then the bits in hexadecimal.
//! MLIR drops excess digits before it rounds, so `0.7f32` prints as `0.699999988`; no standard
//! formatter does that.

use std::io::Write as _;

use crate::{FloatKind, SmallVec};

/// Appends the float with these `bits`.
pub fn write_float(out: &mut Vec<u8>, bits: u64, kind: FloatKind) {
    let value = kind.decode(bits);
    let start = out.len();
    if value.is_finite() {
        out.extend(value.is_sign_negative().then_some(b'-'));
        let digits_start = out.len();
        Decimal::new(value, 6).write_padded(out);
        let reparsed = str::from_utf8(&out[start..]).ok().and_then(|text| text.parse().ok());
        if reparsed.is_some_and(|reparsed| kind.encode(reparsed) == bits) {
            return;
        }
        out.truncate(digits_start);
        let precision = 2 + kind.precision() as usize * 59 / 196;
        if Decimal::new(value, precision).write_shortest(out, precision) {
            return;
        }
    }
    out.truncate(start);
    write!(out, "0x{bits:X}").expect("writing to memory");
}

/// `digits` times ten to the `exponent`, with no trailing zeros.
struct Decimal {
    digits: SmallVec<[u8; 24]>,
    exponent: i32,
}

impl Decimal {
    fn new(value: f64, precision: usize) -> Self {
        if value == 0.0 {
            return Self { digits: SmallVec::from_slice(b"0"), exponent: 0 };
        }
        let (mut number, mut exponent) = exact_decimal(value);
        let needed_bits = (precision * 196).div_ceil(59);
        let excess_digits = number.bit_length().saturating_sub(needed_bits) * 59 / 196;
        for _ in 0..excess_digits / 19 {
            number.divide(10u64.pow(19));
        }
        number.divide(10u64.pow(excess_digits as u32 % 19));
        exponent += excess_digits as i32;

        let mut kept = number.to_u128();
        let dropped = (kept.ilog10() as usize + 1).saturating_sub(precision) as u32;
        if dropped > 0 {
            kept = (kept / 10u128.pow(dropped - 1) + 5) / 10;
            exponent += dropped as i32;
        }
        let mut digits = SmallVec::from_slice(itoa::Buffer::new().format(kept).as_bytes());
        while digits.last() == Some(&b'0') {
            digits.pop();
            exponent += 1;
        }
        Self { digits, exponent }
    }

    /// The power of ten of the first digit.
    fn magnitude(&self) -> i32 {
        self.exponent + self.digits.len() as i32 - 1
    }

    /// `1.500000e+00`.
    fn write_padded(&self, out: &mut Vec<u8>) {
        out.extend([self.digits[0], b'.']);
        out.extend((1..=6).map(|index| self.digits.get(index).unwrap_or(&b'0')));
        write!(out, "e{:+03}", self.magnitude()).expect("writing to memory");
    }

    /// `12.5`, `0.00125` or `1.25E-5`. Gives false for a whole number, which has no such form.
    fn write_shortest(&self, out: &mut Vec<u8>, precision: usize) -> bool {
        const MAX_PADDING: i32 = 3;
        let magnitude = self.magnitude();
        let is_scientific = match self.exponent {
            0.. => self.exponent > MAX_PADDING || magnitude >= precision as i32,
            _ => magnitude < -MAX_PADDING,
        };
        if is_scientific {
            out.extend([self.digits[0], b'.']);
            out.extend(if self.digits.len() > 1 { &self.digits[1..] } else { b"0" });
            write!(out, "E{magnitude:+}").expect("writing to memory");
        } else if self.exponent >= 0 {
            return false;
        } else if magnitude >= 0 {
            let (whole, fraction) = self.digits.split_at(magnitude as usize + 1);
            out.extend(whole.iter().chain(b".").chain(fraction));
        } else {
            out.extend(b"0.");
            out.extend(std::iter::repeat_n(b'0', (-magnitude - 1) as usize));
            out.extend(&self.digits);
        }
        true
    }
}

/// An integer and a power of ten whose product is exactly the magnitude of `value`.
fn exact_decimal(value: f64) -> (BigUint, i32) {
    let (field, fraction) = ((value.to_bits() >> 52 & 0x7FF) as i32, value.to_bits() % (1 << 52));
    let significand = if field == 0 { fraction } else { fraction | 1 << 52 };
    let power_of_two = field.max(1) - 1075 + significand.trailing_zeros() as i32;
    let mut number = BigUint(SmallVec::from_slice(&[significand >> significand.trailing_zeros()]));
    // Dividing by two is multiplying by five and dividing by ten.
    let base: u64 = if power_of_two > 0 { 2 } else { 5 };
    for _ in 0..power_of_two.unsigned_abs() / 27 {
        number.multiply(base.pow(27));
    }
    number.multiply(base.pow(power_of_two.unsigned_abs() % 27));
    (number, power_of_two.min(0))
}

/// Little-endian words, the last of them not zero.
struct BigUint(SmallVec<[u64; 8]>);

impl BigUint {
    fn bit_length(&self) -> usize {
        self.0.len() * 64 - self.0.last().map_or(0, |word| word.leading_zeros() as usize)
    }

    fn multiply(&mut self, factor: u64) {
        let mut carry = 0;
        for word in &mut self.0 {
            let product = u128::from(*word) * u128::from(factor) + carry;
            (*word, carry) = (product as u64, product >> 64);
        }
        self.0.extend((carry > 0).then_some(carry as u64));
    }

    fn divide(&mut self, divisor: u64) {
        let mut remainder = 0;
        for word in self.0.iter_mut().rev() {
            let dividend = remainder << 64 | u128::from(*word);
            (*word, remainder) =
                ((dividend / u128::from(divisor)) as u64, dividend % u128::from(divisor));
        }
        if self.0.last() == Some(&0) {
            self.0.pop();
        }
    }

    fn to_u128(&self) -> u128 {
        self.0.iter().rev().fold(0, |value, &word| value << 64 | u128::from(word))
    }
}

#[cfg(test)]
mod tests {
    use crate::Attr;

    #[test]
    fn digits_are_mlirs() {
        let cases = [
            (1.5f32, "1.500000e+00"),
            (-0.0, "-0.000000e+00"),
            (0.7, "0.699999988"),
            (1e-5, "9.99999974E-6"),
            (1234567.0, "0x4996B438"),
            (f32::MAX, "3.40282347E+38"),
            (f32::INFINITY, "0x7F800000"),
        ];
        for (value, text) in cases {
            assert_eq!(Attr::from(value).to_string(), format!("{text} : f32"));
        }
        assert_eq!(Attr::from(1.0f64 / 3.0).to_string(), "0.33333333333333331 : f64");
    }
}
