//! Reads the numbers and sections that a file is made of.

use bytes::Bytes;

use super::Read;

/// A part of the file. Positions count from the file's start, which is what alignment is about.
#[derive(Clone)]
pub struct Cursor<'a> {
    file: &'a Bytes,
    position: usize,
    end: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a Bytes) -> Self {
        Self { file, position: 0, end: file.len() }
    }

    pub fn is_empty(&self) -> bool {
        self.position == self.end
    }

    pub fn part(&mut self, length: u64) -> Read<Self> {
        if length > (self.end - self.position) as u64 {
            return Err(format!("it ends early, at byte {}", self.end));
        }
        let start = self.position;
        self.position += length as usize;
        Ok(Self { file: self.file, position: start, end: self.position })
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.file[self.position..self.end]
    }

    pub fn byte(&mut self) -> Read<u8> {
        Ok(self.part(1)?.rest()[0])
    }

    /// The trailing zeros of the first byte tell how many more bytes follow.
    pub fn number(&mut self) -> Read<u64> {
        let first = self.byte()?;
        let more = first.trailing_zeros();
        let rest = self.part(more.into())?.rest();
        let high = rest.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
        Ok(if more == 8 { high } else { (high << 8 | u64::from(first)) >> (more + 1) })
    }

    pub fn signed(&mut self) -> Read<i64> {
        self.number().map(|number| (number >> 1) as i64 ^ -((number & 1) as i64))
    }

    pub fn flagged(&mut self) -> Read<(u64, bool)> {
        self.number().map(|number| (number >> 1, number & 1 == 1))
    }

    /// A count, and that many items. Each takes a byte or more, which bounds the memory.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    pub fn blob(&mut self) -> Read<Bytes> {
        let length = self.number()?;
        Ok(self.file.slice_ref(self.part(length)?.rest()))
    }

    pub fn text(&mut self) -> Read<&'a str> {
        let length = self.rest().iter().position(|&byte| byte == 0).ok_or("a text has no end")?;
        let bytes = &self.part(length as u64 + 1)?.rest()[..length];
        std::str::from_utf8(bytes).map_err(|_| "a text is not UTF-8".into())
    }

    /// Its number, and its content.
    pub fn section(&mut self) -> Read<(u8, Self)> {
        const IS_ALIGNED: u8 = 0x80;
        let (tag, length) = (self.byte()?, self.number()?);
        if tag & IS_ALIGNED != 0 {
            let alignment = self.number()?.max(1);
            self.part((alignment - self.position as u64 % alignment) % alignment)?;
        }
        Ok((tag & !IS_ALIGNED, self.part(length)?))
    }
}
