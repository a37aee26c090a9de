//! Fields: single, optional, repeated and map.

use std::collections::BTreeMap;
use std::io;

use super::{Decoder, Encoder, Message, Parser, Printer, WireType};
use crate::Result;

/// One number, string or message. Reading into a message merges, as protobuf asks.
pub trait Value: Default {
    const WIRE: WireType;
    fn decode(&mut self, from: &mut Decoder<'_>) -> Result;
    fn parse(&mut self, from: &mut Parser<'_>) -> Result;
    fn encode(&self, to: &mut Encoder);
    fn print(&self, name: &str, to: &mut Printer<'_>) -> io::Result<()>;
    fn is_default(&self) -> bool;
}

/// What a message holds under one number.
pub trait Field {
    /// Reads one occurrence, whose tag has been read.
    fn decode_field(&mut self, wire: WireType, from: &mut Decoder<'_>) -> Result;
    fn parse_field(&mut self, from: &mut Parser<'_>) -> Result;
    fn encode_field(&self, number: u32, to: &mut Encoder);
    fn print_field(&self, name: &str, to: &mut Printer<'_>) -> io::Result<()>;
    fn is_absent(&self) -> bool;
}

impl<M: Message + Default> Value for M {
    const WIRE: WireType = WireType::Sized;

    fn decode(&mut self, from: &mut Decoder<'_>) -> Result {
        from.message(self)
    }

    fn parse(&mut self, from: &mut Parser<'_>) -> Result {
        from.message(self)
    }

    fn encode(&self, to: &mut Encoder) {
        to.sized(|to| to.fields(self));
    }

    fn print(&self, name: &str, to: &mut Printer<'_>) -> io::Result<()> {
        to.nested(name, &mut |to| to.fields(self))
    }

    fn is_default(&self) -> bool {
        let mut is_empty = true;
        self.for_each_field(&mut |_, _, field| is_empty &= !self.is_oneof() && field.is_absent());
        is_empty
    }
}

/// Boxing keeps the variants of a `oneof` small.
impl<M: Message> Message for Box<M> {
    fn number_of(&self, name: &[u8]) -> Option<u32> {
        (**self).number_of(name)
    }

    fn field_mut(&mut self, number: u32) -> Option<&mut dyn Field> {
        (**self).field_mut(number)
    }

    fn for_each_field<'a>(&'a self, visit: &mut dyn FnMut(u32, &'static str, &'a dyn Field)) {
        (**self).for_each_field(visit);
    }

    fn is_oneof(&self) -> bool {
        (**self).is_oneof()
    }
}

impl<T: Value> Field for T {
    fn decode_field(&mut self, wire: WireType, from: &mut Decoder<'_>) -> Result {
        if wire != T::WIRE {
            return Err(from.error("a field has the wrong wire type"));
        }
        self.decode(from)
    }

    fn parse_field(&mut self, from: &mut Parser<'_>) -> Result {
        self.parse(from)
    }

    fn encode_field(&self, number: u32, to: &mut Encoder) {
        self.encode(to);
        to.tag(number, T::WIRE);
    }

    fn print_field(&self, name: &str, to: &mut Printer<'_>) -> io::Result<()> {
        self.print(name, to)
    }

    fn is_absent(&self) -> bool {
        self.is_default()
    }
}

impl<T: Value> Field for Option<T> {
    fn decode_field(&mut self, wire: WireType, from: &mut Decoder<'_>) -> Result {
        self.get_or_insert_default().decode_field(wire, from)
    }

    fn parse_field(&mut self, from: &mut Parser<'_>) -> Result {
        self.get_or_insert_default().parse(from)
    }

    fn encode_field(&self, number: u32, to: &mut Encoder) {
        self.iter().for_each(|value| value.encode_field(number, to));
    }

    fn print_field(&self, name: &str, to: &mut Printer<'_>) -> io::Result<()> {
        self.iter().try_for_each(|value| value.print(name, to))
    }

    fn is_absent(&self) -> bool {
        self.is_none()
    }
}

impl<T: Value> Field for Vec<T> {
    fn decode_field(&mut self, wire: WireType, from: &mut Decoder<'_>) -> Result {
        if wire == WireType::Sized && T::WIRE != WireType::Sized {
            let mut packed = from.nested()?;
            while !packed.is_at_end() {
                self.push_mut(T::default()).decode(&mut packed)?;
            }
            return Ok(());
        }
        self.push_mut(T::default()).decode_field(wire, from)
    }

    fn parse_field(&mut self, from: &mut Parser<'_>) -> Result {
        from.one_or_list(&mut |from| self.push_mut(T::default()).parse(from))
    }

    fn encode_field(&self, number: u32, to: &mut Encoder) {
        if T::WIRE == WireType::Sized {
            self.iter().rev().for_each(|value| value.encode_field(number, to));
        } else {
            to.sized(|to| self.iter().rev().for_each(|value| value.encode(to)));
            to.tag(number, WireType::Sized);
        }
    }

    fn print_field(&self, name: &str, to: &mut Printer<'_>) -> io::Result<()> {
        self.iter().try_for_each(|value| value.print(name, to))
    }

    fn is_absent(&self) -> bool {
        self.is_empty()
    }
}

/// A map entry, while it is read.
struct Entry<'a> {
    key: &'a mut dyn Field,
    value: &'a mut dyn Field,
}

impl Message for Entry<'_> {
    fn number_of(&self, name: &[u8]) -> Option<u32> {
        match name {
            b"key" => Some(1),
            b"value" => Some(2),
            _ => None,
        }
    }

    fn field_mut(&mut self, number: u32) -> Option<&mut dyn Field> {
        match number {
            1 => Some(self.key),
            2 => Some(self.value),
            _ => None,
        }
    }

    fn for_each_field<'a>(&'a self, visit: &mut dyn FnMut(u32, &'static str, &'a dyn Field)) {
        visit(1, "key", self.key);
        visit(2, "value", self.value);
    }
}

impl<K: Value + Ord, V: Value> Field for BTreeMap<K, V> {
    fn decode_field(&mut self, wire: WireType, from: &mut Decoder<'_>) -> Result {
        if wire != WireType::Sized {
            return Err(from.error("a map has the wrong wire type"));
        }
        let (mut key, mut value) = (K::default(), V::default());
        from.message(&mut Entry { key: &mut key, value: &mut value })?;
        self.insert(key, value);
        Ok(())
    }

    fn parse_field(&mut self, from: &mut Parser<'_>) -> Result {
        from.one_or_list(&mut |from| {
            let (mut key, mut value) = (K::default(), V::default());
            from.message(&mut Entry { key: &mut key, value: &mut value })?;
            self.insert(key, value);
            Ok(())
        })
    }

    fn encode_field(&self, number: u32, to: &mut Encoder) {
        for (key, value) in self.iter().rev() {
            to.sized(|to| {
                value.encode_field(2, to);
                key.encode_field(1, to);
            });
            to.tag(number, WireType::Sized);
        }
    }

    fn print_field(&self, name: &str, to: &mut Printer<'_>) -> io::Result<()> {
        self.iter().try_for_each(|(key, value)| {
            to.nested(name, &mut |to| key.print("key", to).and_then(|()| value.print("value", to)))
        })
    }

    fn is_absent(&self) -> bool {
        self.is_empty()
    }
}

/// A field that is valid in a file but of no use here. It is skipped, and never written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Ignored;

impl Field for Ignored {
    fn decode_field(&mut self, wire: WireType, from: &mut Decoder<'_>) -> Result {
        from.skip(wire)
    }

    fn parse_field(&mut self, from: &mut Parser<'_>) -> Result {
        from.one_or_list(&mut Parser::skip_value)
    }

    fn encode_field(&self, _: u32, _: &mut Encoder) {}

    fn print_field(&self, _: &str, _: &mut Printer<'_>) -> io::Result<()> {
        Ok(())
    }

    fn is_absent(&self) -> bool {
        true
    }
}
