//! The `DataType` enum.

use std::{fmt, io};

use tfmill_tensor::DType;

use crate::Result;
use crate::protobuf::{Decoder, Encoder, Parser, Printer, Value, WireType};

/// An element type, by its number. A reference to a type is that type plus 100.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct DataType(pub i32);

const REFERENCE: i32 = 100;

/// Each type's name and storage, in the order of the numbers.
const TYPES: [(&str, Option<DType>); 34] = [
    ("INVALID", None),
    ("FLOAT", Some(DType::F32)),
    ("DOUBLE", Some(DType::F64)),
    ("INT32", Some(DType::I32)),
    ("UINT8", Some(DType::U8)),
    ("INT16", Some(DType::I16)),
    ("INT8", Some(DType::I8)),
    ("STRING", Some(DType::String)),
    ("COMPLEX64", Some(DType::C64)),
    ("INT64", Some(DType::I64)),
    ("BOOL", Some(DType::Bool)),
    ("QINT8", Some(DType::I8)),
    ("QUINT8", Some(DType::U8)),
    ("QINT32", Some(DType::I32)),
    ("BFLOAT16", Some(DType::BF16)),
    ("QINT16", Some(DType::I16)),
    ("QUINT16", Some(DType::U16)),
    ("UINT16", Some(DType::U16)),
    ("COMPLEX128", Some(DType::C128)),
    ("HALF", Some(DType::F16)),
    ("RESOURCE", None),
    ("VARIANT", None),
    ("UINT32", Some(DType::U32)),
    ("UINT64", Some(DType::U64)),
    ("FLOAT8_E5M2", Some(DType::U8)),
    ("FLOAT8_E4M3FN", Some(DType::U8)),
    ("FLOAT8_E4M3FNUZ", Some(DType::U8)),
    ("FLOAT8_E4M3B11FNUZ", Some(DType::U8)),
    ("FLOAT8_E5M2FNUZ", Some(DType::U8)),
    ("INT4", Some(DType::I8)),
    ("UINT4", Some(DType::U8)),
    ("INT2", Some(DType::I8)),
    ("UINT2", Some(DType::U8)),
    ("FLOAT4_E2M1FN", Some(DType::U8)),
];

impl DataType {
    pub const INVALID: Self = Self(0);
    pub const STRING: Self = Self(7);
    pub const RESOURCE: Self = Self(20);
    pub const VARIANT: Self = Self(21);

    /// The type called, for example, `DT_FLOAT`.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = name.strip_prefix("DT_")?;
        let (base, offset) = name.strip_suffix("_REF").map_or((name, 0), |base| (base, REFERENCE));
        Some(Self(TYPES.iter().position(|entry| entry.0 == base)? as i32 + offset))
    }

    pub fn is_ref(self) -> bool {
        self.0 > REFERENCE
    }

    pub fn without_ref(self) -> Self {
        if self.is_ref() { Self(self.0 - REFERENCE) } else { self }
    }

    /// How a tensor holds elements of this type.
    pub fn storage(self) -> Option<DType> {
        TYPES.get(self.0 as usize)?.1
    }

    pub(super) fn is_small_float(self) -> bool {
        matches!(self.0, 24..=28 | 33)
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match TYPES.get(self.without_ref().0 as usize) {
            Some((name, _)) => write!(f, "DT_{name}{}", if self.is_ref() { "_REF" } else { "" }),
            None => write!(f, "{}", self.0),
        }
    }
}

impl Value for DataType {
    const WIRE: WireType = WireType::Varint;

    fn decode(&mut self, from: &mut Decoder<'_>) -> Result {
        self.0.decode(from)
    }

    fn parse(&mut self, from: &mut Parser<'_>) -> Result {
        let convert = |word: &str| Self::from_name(word).or_else(|| word.parse().ok().map(Self));
        from.word_as("a type such as DT_FLOAT", convert).map(|value| *self = value)
    }

    fn encode(&self, to: &mut Encoder) {
        self.0.encode(to);
    }

    fn print(&self, name: &str, to: &mut Printer<'_>) -> io::Result<()> {
        to.scalar(name, self)
    }

    fn is_default(&self) -> bool {
        *self == Self::INVALID
    }
}
