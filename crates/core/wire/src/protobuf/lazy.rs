//! Messages that are decoded only if they are needed.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use bytes::Bytes;

use super::{Decoder, Encoder, Message, Parser, Printer, Value, WireType};
use crate::Result;

/// Most of a SavedModel is functions for training and saving, which a conversion never looks at.
#[derive(Clone, Debug, PartialEq)]
pub enum Lazy<M> {
    Encoded { buffer: Bytes, range: Range<usize> },
    Decoded(Box<M>),
}

impl<M: Message + Default + Clone> Lazy<M> {
    /// The message, decoded anew on each call.
    pub fn get(&self) -> Result<Cow<'_, M>> {
        match self {
            Self::Decoded(message) => Ok(Cow::Borrowed(message)),
            Self::Encoded { .. } => self.decode_as().map(Cow::Owned),
        }
    }

    /// Decodes the bytes as a message with fewer fields; the default if there are no bytes.
    pub(crate) fn decode_as<Part: Message + Default>(&self) -> Result<Part> {
        let mut part = Part::default();
        if let Self::Encoded { buffer, range } = self {
            Decoder::within(buffer, &buffer[range.clone()]).fields(&mut part)?;
        }
        Ok(part)
    }
}

impl<M> From<M> for Lazy<M> {
    fn from(message: M) -> Self {
        Self::Decoded(Box::new(message))
    }
}

impl<M> Default for Lazy<M> {
    fn default() -> Self {
        Self::Encoded { buffer: Bytes::new(), range: 0..0 }
    }
}

impl<M: Message + Default + Clone> Value for Lazy<M> {
    const WIRE: WireType = WireType::Sized;

    fn decode(&mut self, from: &mut Decoder<'_>) -> Result {
        let length = from.sized()?.len();
        let range = from.offset() - length..from.offset();
        *self = Self::Encoded { buffer: from.buffer().clone(), range };
        Ok(())
    }

    fn parse(&mut self, from: &mut Parser<'_>) -> Result {
        let mut message = M::default();
        from.message(&mut message)?;
        *self = message.into();
        Ok(())
    }

    fn encode(&self, to: &mut Encoder) {
        match self {
            Self::Decoded(message) => message.encode(to),
            Self::Encoded { buffer, range } => buffer.slice(range.clone()).encode(to),
        }
    }

    fn print(&self, name: &str, to: &mut Printer<'_>) -> io::Result<()> {
        self.get().map_err(io::Error::other)?.print(name, to)
    }

    fn is_default(&self) -> bool {
        match self {
            Self::Decoded(message) => message.is_default(),
            Self::Encoded { range, .. } => range.is_empty(),
        }
    }
}
