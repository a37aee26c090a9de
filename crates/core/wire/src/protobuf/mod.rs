//! Protocol buffers, in binary and as text.
//!
//! A message is a plain struct declared with `message!`, which gives it a table of its fields.
//! One decoder, encoder, parser and printer walk those tables, so a message costs little code.
//! This is our own because no crate has all that is needed: a text format without descriptors,
//! sorted maps, and output that streams large fields instead of copying them.

mod decode;
mod encode;
mod field;
mod lazy;
mod macros;
mod parse;
mod print;
mod scalar;

use bytes::Bytes;
pub use decode::{Decoder, WireType};
pub use encode::{Encoded, Encoder};
pub use field::{Field, Ignored, Value};
pub use lazy::Lazy;
pub(crate) use macros::{enumeration, message, oneof};
pub use parse::Parser;
pub use print::Printer;
pub use scalar::Fixed32;

use crate::Result;

/// How deeply messages may nest. Protobuf's own limit is 100.
pub const MAX_DEPTH: usize = 200;

/// A message's fields, by number.
pub trait Message {
    /// The number of the field called `name`.
    fn number_of(&self, name: &[u8]) -> Option<u32>;
    fn field_mut(&mut self, number: u32) -> Option<&mut dyn Field>;
    /// Visits each field with its number and name, in the order of the numbers.
    fn for_each_field<'a>(&'a self, visit: &mut dyn FnMut(u32, &'static str, &'a dyn Field));
    /// Whether the one field that is visited must be written even if it has its default.
    fn is_oneof(&self) -> bool {
        false
    }
}

/// Reads a binary message. Unknown fields are skipped.
pub fn decode<M: Message + Default>(bytes: &Bytes) -> Result<M> {
    let mut message = M::default();
    Decoder::new(bytes).fields(&mut message)?;
    Ok(message)
}

/// Reads the text format. An unknown field is an error, since it is most likely a typo.
pub fn parse<M: Message + Default>(text: &[u8]) -> Result<M> {
    let mut message = M::default();
    Parser::new(text).fields(&mut message, None)?;
    Ok(message)
}

/// The binary form, with maps sorted by key.
pub fn encode(message: &dyn Message) -> Encoded {
    let mut encoder = Encoder::default();
    encoder.fields(message);
    encoder.finish()
}

/// Writes the text format, a field to a line.
pub fn print(message: &dyn Message, out: &mut dyn std::io::Write) -> std::io::Result<()> {
    Printer::new(out, false).fields(message)
}

/// The text format on one line.
pub fn to_short_text(message: &dyn Message) -> Vec<u8> {
    let mut text = Vec::new();
    Printer::new(&mut text, true).fields(message).expect("writing to memory succeeds");
    text.pop_if(|last| *last == b' ');
    text
}

#[cfg(test)]
mod tests;
