//! Reading the binary format.

use std::fmt::Display;

use bytes::Bytes;

use super::{MAX_DEPTH, Message};
use crate::{Error, Place, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WireType {
    Varint = 0,
    Fixed64 = 1,
    Sized = 2,
    Fixed32 = 5,
}

/// A cursor over one message of a buffer.
pub struct Decoder<'a> {
    buffer: &'a Bytes,
    rest: &'a [u8],
    depth: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(buffer: &'a Bytes) -> Self {
        Self::within(buffer, buffer)
    }

    /// Reads `part`, a slice of `buffer`. Errors give offsets into the whole.
    pub(crate) fn within(buffer: &'a Bytes, part: &'a [u8]) -> Self {
        Self { buffer, rest: part, depth: 0 }
    }

    pub(super) fn buffer(&self) -> &'a Bytes {
        self.buffer
    }

    pub fn offset(&self) -> usize {
        self.rest.as_ptr().addr() - self.buffer.as_ptr().addr()
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    #[cold]
    pub fn error(&self, message: impl Display) -> Error {
        Error::at(Place::Offset(self.offset()), message)
    }

    /// Reads fields up to the end.
    pub fn fields(&mut self, message: &mut dyn Message) -> Result {
        while !self.is_at_end() {
            let (number, wire) = self.tag()?;
            match message.field_mut(number) {
                Some(field) => field.decode_field(wire, self)?,
                None => self.skip(wire)?,
            }
        }
        Ok(())
    }

    pub fn message(&mut self, message: &mut dyn Message) -> Result {
        self.nested()?.fields(message)
    }

    pub fn tag(&mut self) -> Result<(u32, WireType)> {
        let tag = self.varint()?;
        let wire = match tag & 7 {
            0 => Some(WireType::Varint),
            1 => Some(WireType::Fixed64),
            2 => Some(WireType::Sized),
            5 => Some(WireType::Fixed32),
            _ => None,
        };
        let number = u32::try_from(tag >> 3).ok().filter(|&number| number > 0);
        number.zip(wire).ok_or_else(|| self.error("a field has an invalid tag"))
    }

    #[inline]
    pub fn varint(&mut self) -> Result<u64> {
        let mut value = 0;
        for (index, &byte) in self.rest.iter().take(10).enumerate() {
            value |= u64::from(byte & 0x7f) << (7 * index);
            if byte < 0x80 {
                self.rest = &self.rest[index + 1..];
                return Ok(value);
            }
        }
        Err(self.error("a number is truncated or too long"))
    }

    pub fn take(&mut self, count: u64) -> Result<&'a [u8]> {
        let split = usize::try_from(count).ok().and_then(|count| self.rest.split_at_checked(count));
        let Some((taken, rest)) = split else {
            let left = self.rest.len();
            return Err(self.error(format!("truncated: {count} bytes are needed, {left} are left")));
        };
        self.rest = rest;
        Ok(taken)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N as u64)?.try_into().expect("N bytes were taken"))
    }

    /// A length, and that many bytes.
    pub fn sized(&mut self) -> Result<&'a [u8]> {
        let length = self.varint()?;
        self.take(length)
    }

    /// As [`Decoder::sized`], sharing the buffer.
    pub fn shared(&mut self) -> Result<Bytes> {
        Ok(self.buffer.slice_ref(self.sized()?))
    }

    /// A cursor over the sized field that comes next.
    pub fn nested(&mut self) -> Result<Self> {
        if self.depth == MAX_DEPTH {
            return Err(self.error(format!("messages are nested more than {MAX_DEPTH} deep")));
        }
        Ok(Self { buffer: self.buffer, rest: self.sized()?, depth: self.depth + 1 })
    }

    pub fn skip(&mut self, wire: WireType) -> Result {
        match wire {
            WireType::Varint => self.varint().map(drop),
            WireType::Fixed64 => self.take(8).map(drop),
            WireType::Sized => self.sized().map(drop),
            WireType::Fixed32 => self.take(4).map(drop),
        }
    }
}
