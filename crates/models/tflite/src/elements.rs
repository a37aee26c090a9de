//! Element types, and how a file stores the elements of a constant.

use bytes::Bytes;
use tfmill_dialect_standard::quant;
use tfmill_dialect_tensorflow::types;
use tfmill_ir::{DType, Tensor, Type};

use crate::flatbuffer::schema;

/// The element type of a case of `TensorType`.
pub fn element_named(name: &str) -> Option<Type> {
    let width = |prefix: &str| name.strip_prefix(prefix)?.parse().ok();
    Some(match name {
        "BOOL" => Type::i1(),
        "FLOAT16" => Type::of_dtype(DType::F16)?,
        "BFLOAT16" => Type::of_dtype(DType::BF16)?,
        "FLOAT32" => Type::f32(),
        "FLOAT64" => Type::f64(),
        "COMPLEX64" => Type::complex(Type::f32()),
        "COMPLEX128" => Type::complex(Type::f64()),
        "STRING" => types::string(),
        "RESOURCE" => types::resource(&[]),
        "VARIANT" => types::variant(&[]),
        "FLOAT8_E4M3FN" => types::from_data_type_name("float8_e4m3fn")?,
        "FLOAT8_E5M2" => types::from_data_type_name("float8_e5m2")?,
        _ => width("INT").map(Type::int).or(width("UINT").map(Type::uint))?,
    })
}

/// The element type as a file sees it: without quantization or subtypes.
pub fn stored_element(ty: Type) -> Type {
    match quant::storage_of(ty) {
        Some(storage) if storage.is_signed => Type::int(storage.width),
        Some(storage) => Type::uint(storage.width),
        None if Some(ty.element()) == types::from_data_type_name("quint8") => Type::uint(8),
        None => types::drop_ref_and_subtypes(ty.element()),
    }
}

/// The number of the case of `TensorType`.
pub fn type_code(ty: Type) -> Option<i64> {
    let element = Some(stored_element(ty));
    let position =
        schema::cases("TensorType").iter().position(|name| element_named(name) == element);
    position.map(|number| number as i64)
}

/// The width of integers of which several share a byte.
pub fn packed_width(ty: Type) -> Option<usize> {
    let element = stored_element(ty);
    element
        .bit_width()
        .filter(|&width| element.is_int() && matches!(width, 2 | 4))
        .map(|w| w as usize)
}

/// A tensor whose bytes are the buffer of a constant of type `ty`.
pub fn encode(tensor: Tensor, ty: Type) -> Tensor {
    let bytes = match packed_width(ty) {
        _ if tensor.dtype() == DType::String => encode_strings(&tensor),
        Some(width) => pack(&tensor.bytes(), width),
        None => return tensor,
    };
    raw(bytes.into())
}

pub fn raw(bytes: Bytes) -> Tensor {
    Tensor::from_bytes(DType::U8, &[bytes.len() as i64], bytes).expect("one element for each byte")
}

/// The constant of this shape that a buffer holds, if it has just the right size.
pub fn decode(bytes: Bytes, shape: &[i64], element: Type) -> Option<Tensor> {
    let count = Type::tensor(shape, element).element_count()?;
    let bytes = match packed_width(element) {
        _ if types::is_string(element) => {
            return Tensor::from_strings(shape, decode_strings(&bytes, count)?).ok();
        }
        Some(width) if bytes.len() == count.div_ceil(8 / width) => {
            unpack(&bytes, width, !element.is_unsigned()).take(count).collect()
        }
        Some(_) => return None,
        None if element == Type::i1() => bytes.iter().map(|&byte| byte.min(1)).collect(),
        None => bytes,
    };
    Tensor::from_bytes(element.storage().filter(|&dtype| dtype != DType::String)?, shape, bytes)
        .ok()
}

fn unpack(bytes: &[u8], width: usize, is_signed: bool) -> impl Iterator<Item = u8> {
    let spare = 8 - width;
    bytes.iter().flat_map(move |&byte| {
        let topmost = (0..8).step_by(width).map(move |shift| byte << (spare - shift));
        topmost.map(move |bits| if is_signed { (bits as i8 >> spare) as u8 } else { bits >> spare })
    })
}

fn decode_strings(bytes: &Bytes, count: usize) -> Option<Vec<Bytes>> {
    let word = |index: usize| Some(u32::from_le_bytes(*bytes.as_chunks().0.get(index)?) as usize);
    (word(0).unwrap_or(0) == count).then_some(())?;
    let string = |index| Some(bytes.slice_ref(bytes.get(word(index + 1)?..word(index + 2)?)?));
    (0..count).map(string).collect()
}

/// The first element takes the lowest bits.
fn pack(elements: &[u8], width: usize) -> Vec<u8> {
    let mask = (1 << width) - 1;
    let byte =
        |group: &[u8]| group.iter().rev().fold(0, |byte, element| byte << width | element & mask);
    elements.chunks(8 / width).map(byte).collect()
}

/// The count, where each string starts and the last one ends, and then the text.
fn encode_strings(tensor: &Tensor) -> Vec<u8> {
    let strings = (0..tensor.len()).map(|index| tensor.element(index));
    let mut offset = 4 * (tensor.len() + 2);
    let mut bytes = [tensor.len(), offset].map(|word| (word as u32).to_le_bytes()).concat();
    for string in strings.clone() {
        offset += string.len();
        bytes.extend((offset as u32).to_le_bytes());
    }
    strings.for_each(|string| bytes.extend_from_slice(string));
    bytes
}
