//! Writing the binary format.

use std::io;

use bytes::Bytes;

use super::{Field, Message, WireType};

/// Fields of at least this size are referred to, not copied.
const SHARED_FROM: usize = 1024;

/// Writes back to front, so that each length is known when its turn comes.
#[derive(Default)]
pub struct Encoder {
    reversed: Vec<u8>,
    /// Each with the length that `reversed` had when it was added.
    shared: Vec<(usize, Bytes)>,
    len: usize,
}

impl Encoder {
    pub fn fields(&mut self, message: &dyn Message) {
        let mut present: Vec<(u32, &dyn Field)> = Vec::new();
        message.for_each_field(&mut |number, _, field| {
            if message.is_oneof() || !field.is_absent() {
                present.push((number, field));
            }
        });
        present.into_iter().rev().for_each(|(number, field)| field.encode_field(number, self));
    }

    pub fn tag(&mut self, number: u32, wire: WireType) {
        self.varint(u64::from(number) << 3 | wire as u64);
    }

    pub fn varint(&mut self, value: u64) {
        let groups = (64 - value.leading_zeros()).div_ceil(7).max(1);
        for group in (0..groups).rev() {
            let more = if group + 1 < groups { 0x80 } else { 0 };
            self.reversed.push((value >> (7 * group)) as u8 & 0x7f | more);
        }
        self.len += groups as usize;
    }

    pub fn raw(&mut self, bytes: &[u8]) {
        self.reversed.extend(bytes.iter().rev());
        self.len += bytes.len();
    }

    pub fn shared(&mut self, bytes: &Bytes) {
        if bytes.len() < SHARED_FROM {
            return self.raw(bytes);
        }
        self.shared.push((self.reversed.len(), bytes.clone()));
        self.len += bytes.len();
    }

    /// Puts the length of what `content` writes in front of it.
    pub fn sized(&mut self, content: impl FnOnce(&mut Self)) {
        let before = self.len;
        content(self);
        self.varint((self.len - before) as u64);
    }

    pub(super) fn finish(mut self) -> Encoded {
        self.reversed.reverse();
        let mut small = Bytes::from(self.reversed);
        let mut pieces = Vec::new();
        for (after, shared) in self.shared.into_iter().rev() {
            pieces.extend([small.split_to(small.len() - after), shared]);
        }
        pieces.push(small);
        Encoded { pieces, size: self.len }
    }
}

/// A binary message, in pieces that share its large fields.
pub struct Encoded {
    pieces: Vec<Bytes>,
    size: usize,
}

impl Encoded {
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn write_to(&self, out: &mut dyn io::Write) -> io::Result<()> {
        self.pieces.iter().try_for_each(|piece| out.write_all(piece))
    }

    pub fn to_vec(&self) -> Vec<u8> {
        self.pieces.concat()
    }
}
