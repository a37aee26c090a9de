//! Reads a whole FlexBuffer.

use tfmill_tensor::{DType, Tensor, element_count};

use super::{BOOL, FLOAT, Flex, INT, KEY, MAP, STRING, TYPED, VECTOR};

const UINT: u8 = 2;
const BLOB: u8 = 25;
const BOOL_VECTOR: u8 = 36;
const MAX_DEPTH: usize = 64;
/// Items may share what they point to, so a small buffer could spell a huge value.
const MAX_GROWTH: usize = 64;

impl Flex {
    /// `None` if the bytes are damaged, or hold a kind of value that `Flex` lacks.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let (body, &[packed_type, width]) = bytes.split_last_chunk()?;
        let root = body.len().checked_sub(width.into())?;
        Reader { bytes, allowance: bytes.len() * MAX_GROWTH }.item(
            root,
            width.into(),
            packed_type,
            0,
        )
    }

    /// A boolean counts as one.
    pub fn as_int(&self) -> Option<i64> {
        match *self {
            Self::Bool(flag) => Some(flag.into()),
            Self::Int(number) => Some(number),
            _ => None,
        }
    }

    pub fn items(&self) -> Option<&[Self]> {
        if let Self::Vector(items) | Self::TypedVector(items) = self { Some(items) } else { None }
    }

    /// `None` unless the items are numbers that fill the shape.
    pub fn to_tensor(items: &[Self], dtype: DType, shape: &[i64]) -> Option<Tensor> {
        (element_count(shape)? == items.len()).then_some(())?;
        if dtype.is_float() {
            let float = |item: &Self| match *item {
                Self::Float(number) => Some(number.into()),
                _ => item.as_int().map(|number| number as f64),
            };
            return Some(Tensor::from_floats(
                dtype,
                shape,
                items.iter().map(float).collect::<Option<Vec<f64>>>()?,
            ));
        }
        let numbers: Vec<i64> = items.iter().map(Self::as_int).collect::<Option<_>>()?;
        (dtype != DType::String).then(|| Tensor::from_ints(dtype, shape, numbers))
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    allowance: usize,
}

impl Reader<'_> {
    fn number(&self, at: usize, width: usize) -> Option<u64> {
        let digits = self.bytes.get(at..)?.get(..width).filter(|_| (1..=8).contains(&width))?;
        Some(digits.iter().rev().fold(0, |all, &byte| all << 8 | u64::from(byte)))
    }

    fn target(&self, slot: usize, width: usize) -> Option<usize> {
        slot.checked_sub(self.number(slot, width)? as usize)
    }

    /// The number that stands `places` slots before `start`.
    fn header(&self, start: usize, width: usize, places: usize) -> Option<usize> {
        Some(self.number(start.checked_sub(places * width)?, width)? as usize)
    }

    fn text(&mut self, start: usize, length: Option<usize>) -> Option<Vec<u8>> {
        let rest = self.bytes.get(start..)?;
        let text = rest.get(..length.or_else(|| rest.iter().position(|&byte| byte == 0))?)?;
        self.allowance = self.allowance.checked_sub(text.len())?;
        Some(text.to_vec())
    }

    fn item(
        &mut self,
        slot: usize,
        slot_width: usize,
        packed_type: u8,
        depth: usize,
    ) -> Option<Flex> {
        self.allowance = self.allowance.checked_sub(1).filter(|_| depth < MAX_DEPTH)?;
        let (code, width) = (packed_type >> 2, 1 << (packed_type & 3));
        let bits = self.number(slot, slot_width)?;
        let spare = 64 - 8 * slot_width as u32;
        Some(match code {
            BOOL => Flex::Bool(bits != 0),
            INT => Flex::Int((bits << spare) as i64 >> spare),
            UINT => Flex::Int(bits as i64),
            FLOAT if slot_width == 4 => Flex::Float(f32::from_bits(bits as u32)),
            FLOAT if slot_width == 8 => Flex::Float(f64::from_bits(bits) as f32),
            KEY => Flex::String(self.text(self.target(slot, slot_width)?, None)?),
            STRING | BLOB => {
                let start = self.target(slot, slot_width)?;
                Flex::String(self.text(start, Some(self.header(start, width, 1)?))?)
            }
            _ => self.collection(code, self.target(slot, slot_width)?, width, depth)?,
        })
    }

    fn collection(&mut self, code: u8, start: usize, width: usize, depth: usize) -> Option<Flex> {
        let count = self.header(start, width, 1).filter(|&count| count <= self.bytes.len())?;
        let common = match code {
            MAP | VECTOR => None,
            BOOL_VECTOR => Some(BOOL),
            // A typed vector does not say how wide the lengths of its strings are.
            _ => Some(code.checked_sub(TYPED).filter(|&item| item <= STRING)?.min(KEY)),
        };
        let item = |index: usize| {
            let own = || self.bytes.get(start + count * width + index).copied();
            let packed_type = common.map(|code| code << 2).or_else(own)?;
            self.item(start + index * width, width, packed_type, depth + 1)
        };
        let items: Vec<Flex> = (0..count).map(item).collect::<Option<_>>()?;
        if code != MAP {
            return Some(if common.is_some() {
                Flex::TypedVector(items)
            } else {
                Flex::Vector(items)
            });
        }
        let keys = self.target(start.checked_sub(3 * width)?, width)?;
        let key_width = self.header(start, width, 2).filter(|&width| width <= 8)?;
        let entry = |(index, item): (usize, Flex)| {
            let key = self.text(self.target(keys + index * key_width, key_width)?, None)?;
            Some((String::from_utf8(key).ok()?, item))
        };
        items.into_iter().enumerate().map(entry).collect::<Option<_>>().map(Flex::Map)
    }
}

#[cfg(test)]
mod tests {
    use super::Flex;

    fn sample() -> Flex {
        Flex::map([
            ("flag", Flex::Bool(true)),
            ("mixed", Flex::Vector(vec![Flex::Float(0.5), Flex::String(vec![b'x'; 300])])),
            ("numbers", Flex::TypedVector(vec![Flex::Int(-1), Flex::Int(1 << 40)])),
        ])
    }

    #[test]
    fn reads_what_was_written() {
        assert_eq!(Flex::decode(&sample().encode()), Some(sample()));
    }

    #[test]
    fn damage_never_panics() {
        let bytes = sample().encode();
        for (index, byte) in
            (0..bytes.len()).flat_map(|index| [0, 1, 36, 255].map(|byte| (index, byte)))
        {
            let mut damaged = bytes.clone();
            damaged[index] = byte;
            _ = Flex::decode(&damaged);
        }
        assert_eq!(Flex::decode(&bytes[..1]), None);
    }
}
