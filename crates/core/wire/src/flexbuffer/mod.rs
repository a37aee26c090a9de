//! Reads and writes FlexBuffers, which hold the options of custom ops in a `.tflite` file.
//!
//! The bytes are those of Google's C++ builder, since they show in MLIR text. Children come before
//! their parent, and each vector takes the narrowest width that holds its items and offsets.

mod read;

use std::collections::HashMap;

#[derive(Clone, Debug, PartialEq)]
pub enum Flex {
    Bool(bool),
    Int(i64),
    Float(f32),
    String(Vec<u8>),
    Vector(Vec<Flex>),
    /// Its items must be of one kind, which is stored once.
    TypedVector(Vec<Flex>),
    /// The entries are written in this order, and indexed in that of their keys.
    Map(Vec<(String, Flex)>),
}

const INT: u8 = 1;
const FLOAT: u8 = 3;
const KEY: u8 = 4;
const STRING: u8 = 5;
const MAP: u8 = 9;
const VECTOR: u8 = 10;
const BOOL: u8 = 26;
/// Added to the code of an item, it gives that of a typed vector.
const TYPED: u8 = 10;

impl Flex {
    pub fn map<K: Into<String>>(entries: impl IntoIterator<Item = (K, Flex)>) -> Self {
        Self::Map(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut writer = Writer::default();
        let root = writer.value(self);
        let width = root.width_in(writer.out.len(), 0);
        writer.align(width);
        writer.slot(root, width);
        writer.out.extend([root.packed_type(1), width as u8]);
        writer.out
    }
}

/// Reads a buffer whose root is a vector of strings, as the options of a Flex op are.
pub fn read_strings(bytes: &[u8]) -> Option<Vec<&[u8]>> {
    let number = |at: usize, width: usize| {
        let digits = bytes.get(at..at.checked_add(width)?).filter(|_| width <= 8)?;
        Some(digits.iter().rev().fold(0, |all, &byte| all << 8 | usize::from(byte)))
    };
    // Where the contents that a slot points to start, how many they are, and how wide.
    let follow = |slot: usize, slot_width: usize, packed_type: u8, code: u8| {
        let (start, width) = (slot.checked_sub(number(slot, slot_width)?)?, 1 << (packed_type & 3));
        (packed_type >> 2 == code).then_some((
            start,
            number(start.checked_sub(width)?, width)?,
            width,
        ))
    };
    let (body, &[root_type, root_width]) = bytes.split_last_chunk()?;
    let root = body.len().checked_sub(root_width.into())?;
    let (slots, count, width) = follow(root, root_width.into(), root_type, VECTOR)?;
    let types = bytes.get(slots.checked_add(count.checked_mul(width)?)?..)?.get(..count)?;
    let string = |(index, &packed_type): (usize, &u8)| {
        let (start, length, _) = follow(slots + index * width, width, packed_type, STRING)?;
        bytes.get(start..)?.get(..length)
    };
    types.iter().enumerate().map(string).collect()
}

/// What a vector needs to know of an item.
#[derive(Clone, Copy)]
struct Item {
    code: u8,
    /// In bytes: that of a number, or of the slots of what lies elsewhere.
    width: usize,
    content: Content,
}

#[derive(Clone, Copy)]
enum Content {
    Int(i64),
    Float(f32),
    At(usize),
}

fn unsigned_width(number: u64) -> usize {
    [1, 2, 4].into_iter().find(|width| number >> (8 * width) == 0).unwrap_or(8)
}

impl Item {
    /// The narrowest slot that holds it, as item `index` of a vector that follows `size` bytes.
    fn width_in(self, size: usize, index: usize) -> usize {
        let Content::At(position) = self.content else { return self.width };
        let fits = |&width: &usize| {
            let offset = size.next_multiple_of(width) + index * width - position;
            unsigned_width(offset as u64) <= width
        };
        [1, 2, 4].into_iter().find(fits).unwrap_or(8)
    }

    fn packed_type(self, slot_width: usize) -> u8 {
        let is_inline = !matches!(self.content, Content::At(_));
        let width = if is_inline { self.width.max(slot_width) } else { self.width };
        self.code << 2 | width.trailing_zeros() as u8
    }
}

#[derive(Default)]
struct Writer<'a> {
    out: Vec<u8>,
    keys: HashMap<&'a str, usize>,
}

impl<'a> Writer<'a> {
    fn value(&mut self, value: &'a Flex) -> Item {
        match value {
            Flex::Bool(flag) => Item { code: BOOL, width: 1, content: Content::Int(*flag as i64) },
            Flex::Int(number) => {
                let width = unsigned_width(((number ^ (number >> 63)) as u64) << 1);
                Item { code: INT, width, content: Content::Int(*number) }
            }
            Flex::Float(number) => Item { code: FLOAT, width: 4, content: Content::Float(*number) },
            Flex::String(bytes) => {
                let width = unsigned_width(bytes.len() as u64);
                self.align(width);
                self.number(bytes.len() as i64, width);
                Item { code: STRING, width, content: Content::At(self.text(bytes)) }
            }
            Flex::Vector(items) | Flex::TypedVector(items) => {
                let items: Vec<Item> = items.iter().map(|item| self.value(item)).collect();
                let typed = TYPED + items.first().map_or(KEY, |item| item.code);
                let code = if matches!(value, Flex::Vector(_)) { VECTOR } else { typed };
                self.vector(code, &[], &items)
            }
            Flex::Map(entries) => self.map(entries),
        }
    }

    fn map(&mut self, entries: &'a [(String, Flex)]) -> Item {
        let written = entries.iter().map(|(key, value)| (key, (self.key(key), self.value(value))));
        let mut written: Vec<_> = written.collect();
        written.sort_by_key(|entry| entry.0);
        let (keys, values): (Vec<Item>, Vec<Item>) = written.iter().map(|entry| entry.1).unzip();
        let keys = self.vector(TYPED + KEY, &[], &keys);
        let key_width = Item { code: INT, width: 1, content: Content::Int(keys.width as i64) };
        self.vector(MAP, &[keys, key_width], &values)
    }

    fn key(&mut self, key: &'a str) -> Item {
        let position = self.keys.get(key).copied().unwrap_or_else(|| self.text(key.as_bytes()));
        self.keys.insert(key, position);
        Item { code: KEY, width: 1, content: Content::At(position) }
    }

    fn vector(&mut self, code: u8, header: &[Item], items: &[Item]) -> Item {
        let count = Item {
            code: INT,
            width: unsigned_width(items.len() as u64),
            content: Content::Int(items.len() as i64),
        };
        let slots = || header.iter().chain([&count]).chain(items);
        let widths = slots().enumerate().map(|(index, item)| item.width_in(self.out.len(), index));
        let width = widths.max().unwrap_or(1);
        self.align(width);
        let start = self.out.len() + (header.len() + 1) * width;
        slots().for_each(|&item| self.slot(item, width));
        if matches!(code, MAP | VECTOR) {
            self.out.extend(items.iter().map(|item| item.packed_type(width)));
        }
        Item { code, width, content: Content::At(start) }
    }

    fn slot(&mut self, item: Item, width: usize) {
        match item.content {
            Content::Int(number) => self.number(number, width),
            Content::Float(number) if width == 8 => {
                self.out.extend(f64::from(number).to_le_bytes())
            }
            Content::Float(number) => self.out.extend(number.to_le_bytes()),
            Content::At(position) => self.number((self.out.len() - position) as i64, width),
        }
    }

    fn number(&mut self, number: i64, width: usize) {
        self.out.extend(&number.to_le_bytes()[..width]);
    }

    fn text(&mut self, bytes: &[u8]) -> usize {
        let start = self.out.len();
        self.out.extend(bytes);
        self.out.push(0);
        start
    }

    fn align(&mut self, width: usize) {
        self.out.resize(self.out.len().next_multiple_of(width), 0);
    }
}

#[cfg(test)]
mod tests {
    use super::Flex;

    #[test]
    fn a_map_is_indexed_by_sorted_keys() {
        let map = Flex::map([("b", Flex::Int(-2)), ("a", Flex::Bool(true))]);
        assert_eq!(map.encode(), b"b\0a\0\x02\x03\x06\x02\x01\x02\x01\xFE\x68\x04\x04\x24\x01");
    }

    #[test]
    fn a_vector_is_as_wide_as_its_widest_item() {
        let vector = Flex::TypedVector(vec![Flex::Int(1), Flex::Int(128)]);
        assert_eq!(vector.encode(), [2, 0, 1, 0, 128, 0, 4, 11 << 2 | 1, 1]);
    }
}
