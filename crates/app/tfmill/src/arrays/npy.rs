//! One array in NumPy's format: a header that is a Python dictionary, then the elements.

use std::io::{self, Write};

use bytes::Bytes;
use tfmill_ir::{DType, Tensor};

const MAGIC: &[u8] = b"\x93NUMPY";
const ALIGNMENT: usize = 64;

const CODES: [(&str, DType); 14] = [
    ("b1", DType::Bool),
    ("i1", DType::I8),
    ("i2", DType::I16),
    ("i4", DType::I32),
    ("i8", DType::I64),
    ("u1", DType::U8),
    ("u2", DType::U16),
    ("u4", DType::U32),
    ("u8", DType::U64),
    ("f2", DType::F16),
    ("f4", DType::F32),
    ("f8", DType::F64),
    ("c8", DType::C64),
    ("c16", DType::C128),
];

/// An error completes a sentence that starts with the array's name.
pub fn read(file: &Bytes) -> Result<Tensor, String> {
    let (header, data) = split(file).ok_or("is not a NumPy array")?;
    let (order, code, mut shape) = parse(header).ok_or("has a damaged or unusual header")?;
    let is_fortran = field(header, "fortran_order").is_some_and(|text| text.starts_with("True"));
    if is_fortran {
        shape.reverse();
    }
    let misfit = |_| format!("has {} bytes, which do not fit its shape", data.len());
    let swapped = |width: usize| match order {
        '>' => data.chunks(width).flat_map(|bytes| bytes.iter().rev().copied()).collect(),
        _ => data.clone(),
    };
    let length = || code[1..].parse::<usize>().ok().filter(|length| (1..1 << 28).contains(length));
    let array = match (CODES.iter().find(|known| known.0 == code), code.as_bytes()[0], length()) {
        (Some(&(_, DType::Bool)), ..) => {
            Tensor::from_bytes(DType::Bool, &shape, data.iter().map(|&x| x.min(1)).collect())
        }
        (Some(&(_, dtype)), ..) => {
            let part = dtype.size() / if dtype.is_complex() { 2 } else { 1 };
            Tensor::from_bytes(dtype, &shape, swapped(part))
        }
        (_, b'S', Some(length)) => {
            Tensor::from_strings(&shape, data.chunks(length).map(unpadded).collect())
        }
        (_, b'U', Some(length)) => {
            Tensor::from_strings(&shape, swapped(4).chunks(length * 4).map(from_utf32).collect())
        }
        (_, b'O', _) => return Err("holds Python objects; save text as an array of str".into()),
        _ => return Err(format!("has the type {code}, which no model takes")),
    };
    let array = array.map_err(misfit)?;
    let reversed = Vec::from_iter((0..shape.len()).rev());
    Ok(array.transposed(&reversed).filter(|_| is_fortran).map_or(array, |view| view.detached()))
}

fn split(file: &Bytes) -> Option<(&str, Bytes)> {
    let (length, rest) = match *file.strip_prefix(MAGIC)? {
        [1, _, a, b, ref rest @ ..] => (u16::from_le_bytes([a, b]) as usize, rest),
        [2 | 3, _, a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]) as usize, rest),
        _ => return None,
    };
    let (header, data) = rest.split_at_checked(length)?;
    Some((str::from_utf8(header).ok()?, file.slice(file.len() - data.len()..)))
}

/// The text from the value of a key on.
fn field<'a>(header: &'a str, key: &str) -> Option<&'a str> {
    Some(header.split_once(key)?.1.split_once(':')?.1.trim_start())
}

/// The byte order, the code of the type, and the shape.
fn parse(header: &str) -> Option<(char, &str, Vec<i64>)> {
    let descr = field(header, "descr")?.strip_prefix(['\'', '"'])?.split(['\'', '"']).next()?;
    let code = descr.trim_start_matches(['<', '>', '|', '=']);
    (code.is_ascii() && !code.is_empty()).then_some(())?;
    let sizes = field(header, "shape")?.strip_prefix('(')?.split_once(')')?.0.split(',');
    let sizes = sizes.map(|size| size.trim().trim_end_matches('L')).filter(|size| !size.is_empty());
    Some((descr.chars().next()?, code, sizes.map(|size| size.parse().ok()).collect::<Option<_>>()?))
}

fn unpadded(text: &[u8]) -> Bytes {
    Bytes::copy_from_slice(&text[..text.iter().rposition(|&byte| byte != 0).map_or(0, |at| at + 1)])
}

fn from_utf32(units: &[u8]) -> Bytes {
    let character = |&unit| char::from_u32(u32::from_le_bytes(unit)).unwrap_or('\u{FFFD}');
    unpadded(String::from_iter(units.as_chunks().0.iter().map(character)).as_bytes())
}

/// NumPy has no `bfloat16`, so that is widened.
pub fn write(array: &Tensor, out: &mut dyn Write) -> io::Result<()> {
    if array.dtype() == DType::BF16 {
        let values = (0..array.len()).filter_map(|index| array.float_at(index));
        return write(&Tensor::from_floats(DType::F32, array.shape(), values), out);
    }
    let strings = || (0..array.len()).map(|index| array.element(index));
    let Some((code, _)) = CODES.iter().find(|known| known.1 == array.dtype()) else {
        let width = strings().map(<[u8]>::len).max().unwrap_or(0).max(1);
        write_header(&format!("|S{width}"), array.shape(), out)?;
        return strings().try_for_each(|x| out.write_all(&[x, &vec![0; width - x.len()]].concat()));
    };
    write_header(&format!("<{code}"), array.shape(), out)?;
    array.write_to(out)
}

fn write_header(descr: &str, shape: &[i64], out: &mut dyn Write) -> io::Result<()> {
    let sizes = String::from_iter(shape.iter().map(|size| format!("{size}, ")));
    let header = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({sizes}), }}");
    let before = MAGIC.len() + 4;
    let length = (before + header.len() + 1).next_multiple_of(ALIGNMENT) - before;
    out.write_all(&[MAGIC, &[1, 0], &(length as u16).to_le_bytes()].concat())?;
    writeln!(out, "{header:0$}", length - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(header: &str, data: &[u8]) -> Bytes {
        [MAGIC, &[1, 0, header.len() as u8, 0], header.as_bytes(), data].concat().into()
    }

    #[test]
    fn arrays_come_back() {
        let words = Tensor::from_strings(&[2], vec!["".into(), "a\0b".into()]).unwrap();
        for array in [Tensor::scalar(1.5f32), Tensor::from_vec::<i64>(&[0, 3], Vec::new()), words] {
            let mut bytes = Vec::new();
            write(&array, &mut bytes).unwrap();
            assert_eq!(read(&bytes.into()), Ok(array));
        }
    }

    #[test]
    fn other_orders_are_read() {
        let header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }";
        let array = read(&file(header, &[0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 1, 0]));
        assert_eq!(array, Ok(Tensor::from_vec::<i16>(&[2, 3], vec![1, 2, 3, 4, 5, 256])));
    }

    #[test]
    fn a_shape_must_fit_the_data() {
        let header = "{'descr': '<f4', 'fortran_order': False, 'shape': (9999999999, 3), }";
        assert!(read(&file(header, &[0; 12])).unwrap_err().contains("do not fit"));
    }
}
