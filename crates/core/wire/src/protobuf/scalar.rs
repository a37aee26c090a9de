//! Numbers and strings as field values.

use std::io;

use bytes::Bytes;

use super::{Decoder, Encoder, Parser, Printer, Value, WireType};
use crate::Result;

macro_rules! varints {
    ($($ty:ty),*) => {$(
        impl Value for $ty {
            const WIRE: WireType = WireType::Varint;

            fn decode(&mut self, from: &mut Decoder<'_>) -> Result {
                from.varint().map(|value| *self = value as $ty)
            }

            fn parse(&mut self, from: &mut Parser<'_>) -> Result {
                from.integer().map(|value| *self = value)
            }

            fn encode(&self, to: &mut Encoder) {
                to.varint(*self as u64);
            }

            fn print(&self, name: &str, to: &mut Printer<'_>) -> io::Result<()> {
                to.scalar(name, self)
            }

            fn is_default(&self) -> bool {
                *self == 0
            }
        }
    )*};
}

varints!(i32, i64, u32, u64);

macro_rules! floats {
    ($($ty:ty: $wire:ident, $digits:literal);*) => {$(
        impl Value for $ty {
            const WIRE: WireType = WireType::$wire;

            fn decode(&mut self, from: &mut Decoder<'_>) -> Result {
                from.array().map(|bytes| *self = <$ty>::from_le_bytes(bytes))
            }

            fn parse(&mut self, from: &mut Parser<'_>) -> Result {
                from.float().map(|value| *self = value)
            }

            fn encode(&self, to: &mut Encoder) {
                to.raw(&self.to_le_bytes());
            }

            fn print(&self, name: &str, to: &mut Printer<'_>) -> io::Result<()> {
                to.scalar(name, &float_text(self, $digits))
            }

            fn is_default(&self) -> bool {
                self.to_bits() == 0
            }
        }
    )*};
}

floats!(f32: Fixed32, 6; f64: Fixed64, 15);

/// The shortest digits that read back exactly, laid out as by C's `%g`.
fn float_text(value: &(impl std::fmt::LowerExp + std::fmt::Display), precision: i32) -> String {
    let scientific = format!("{value:e}");
    let Some((digits, exponent)) = scientific.split_once('e') else {
        return scientific.to_lowercase();
    };
    match exponent.parse::<i32>() {
        Ok(exponent) if !(-4..precision).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        _ => value.to_string(),
    }
}

impl Value for bool {
    const WIRE: WireType = WireType::Varint;

    fn decode(&mut self, from: &mut Decoder<'_>) -> Result {
        from.varint().map(|value| *self = value != 0)
    }

    fn parse(&mut self, from: &mut Parser<'_>) -> Result {
        *self = from.word_as("true or false", |word| match word {
            "true" | "True" | "t" | "1" => Some(true),
            "false" | "False" | "f" | "0" => Some(false),
            _ => None,
        })?;
        Ok(())
    }

    fn encode(&self, to: &mut Encoder) {
        to.varint(u64::from(*self));
    }

    fn print(&self, name: &str, to: &mut Printer<'_>) -> io::Result<()> {
        to.scalar(name, self)
    }

    fn is_default(&self) -> bool {
        !self
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fixed32(pub u32);

impl Value for Fixed32 {
    const WIRE: WireType = WireType::Fixed32;

    fn decode(&mut self, from: &mut Decoder<'_>) -> Result {
        from.array().map(|bytes| self.0 = u32::from_le_bytes(bytes))
    }

    fn parse(&mut self, from: &mut Parser<'_>) -> Result {
        self.0.parse(from)
    }

    fn encode(&self, to: &mut Encoder) {
        to.raw(&self.0.to_le_bytes());
    }

    fn print(&self, name: &str, to: &mut Printer<'_>) -> io::Result<()> {
        self.0.print(name, to)
    }

    fn is_default(&self) -> bool {
        self.0 == 0
    }
}

impl Value for Bytes {
    const WIRE: WireType = WireType::Sized;

    fn decode(&mut self, from: &mut Decoder<'_>) -> Result {
        from.shared().map(|bytes| *self = bytes)
    }

    fn parse(&mut self, from: &mut Parser<'_>) -> Result {
        from.string().map(|bytes| *self = bytes.into())
    }

    fn encode(&self, to: &mut Encoder) {
        to.sized(|to| to.shared(self));
    }

    fn print(&self, name: &str, to: &mut Printer<'_>) -> io::Result<()> {
        to.string(name, self)
    }

    fn is_default(&self) -> bool {
        self.is_empty()
    }
}

impl Value for String {
    const WIRE: WireType = WireType::Sized;

    fn decode(&mut self, from: &mut Decoder<'_>) -> Result {
        let text = str::from_utf8(from.sized()?);
        *self = text.map_err(|_| from.error("a name is not valid UTF-8"))?.to_owned();
        Ok(())
    }

    fn parse(&mut self, from: &mut Parser<'_>) -> Result {
        let text = String::from_utf8(from.string()?);
        *self = text.map_err(|_| from.error("a name is not valid UTF-8"))?;
        Ok(())
    }

    fn encode(&self, to: &mut Encoder) {
        to.sized(|to| to.raw(self.as_bytes()));
    }

    fn print(&self, name: &str, to: &mut Printer<'_>) -> io::Result<()> {
        to.string(name, self.as_bytes())
    }

    fn is_default(&self) -> bool {
        self.is_empty()
    }
}
