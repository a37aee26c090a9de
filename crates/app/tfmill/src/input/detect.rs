//! Tells what a file is from its first bytes.

use tfmill_wire::Bytes;
use tfmill_wire::protobuf::{Decoder, WireType};

use crate::Result;
use crate::error::bail;

pub(super) enum Kind {
    Zip,
    Tar {
        is_compressed: bool,
    },
    SavedModel,
    SavedModelText,
    GraphDef,
    GraphDefText,
    Tflite,
    Bytecode,
    /// Any other text.
    Mlir,
}

pub(super) const KERAS_ADVICE: &str =
    "load it in Keras and call `model.export(\"folder\")` to get a SavedModel";

/// Drops a byte-order mark, and converts UTF-16. Other content is unchanged.
pub(super) fn to_utf8(bytes: Bytes) -> Result<Bytes> {
    let unit: fn([u8; 2]) -> u16 = match bytes[..] {
        [0xef, 0xbb, 0xbf, ..] => return Ok(bytes.slice(3..)),
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return Ok(bytes),
    };
    let (units, odd) = bytes[2..].as_chunks();
    match char::decode_utf16(units.iter().copied().map(unit)).collect::<Result<String, _>>() {
        Ok(text) if odd.is_empty() => Ok(text.into()),
        _ => bail!("the file starts as UTF-16 text, but is not valid UTF-16"),
    }
}

/// Fails on the things that a download leaves in place of a file.
pub(super) fn refuse_stand_in(bytes: &[u8]) -> Result {
    let text = bytes[..bytes.len().min(1024)].trim_ascii_start().to_ascii_lowercase();
    if text.starts_with(b"version https://git-lfs") {
        bail!("this is a Git LFS pointer, not the file itself; run `git lfs pull` to fetch it");
    }
    if text.starts_with(b"<!doctype html") || text.starts_with(b"<html") {
        bail!("this is a web page (HTML), not a model; download the raw file");
    }
    Ok(())
}

pub(super) fn kind_of(bytes: &Bytes) -> Result<Kind> {
    refuse_stand_in(bytes)?;
    let has_at = |offset: usize, magic: &[u8]| {
        bytes.get(offset..).is_some_and(|rest| rest.starts_with(magic))
    };
    let is_control = |byte: &u8| matches!(byte, 0..=8 | 14..=31);
    let is_binary = bytes.iter().take(1024).any(is_control);
    Ok(match bytes[..] {
        _ if !is_binary => text_kind(bytes),
        _ if has_at(4, b"TFL3") => Kind::Tflite,
        _ if has_at(257, b"ustar") => Kind::Tar { is_compressed: false },
        [b'P', b'K', ..] => Kind::Zip,
        [0x1f, 0x8b, ..] => Kind::Tar { is_compressed: true },
        [0x89, b'H', b'D', b'F', ..] => bail!("this is a Keras HDF5 file; {KERAS_ADVICE}"),
        [b'M', b'L', 0xef, b'R', ..] => Kind::Bytecode,
        _ if bytes.ends_with(b"\x57\xfb\x80\x8b\x24\x75\x47\xdb") => {
            bail!("this is a checkpoint, which has weights but no graph; give a SavedModel")
        }
        [0x08 | 0x0a | 0x12 | 0x18 | 0x22, ..] => protobuf_kind(bytes)?,
        // Text with a stray byte, which its parser will point to.
        _ if !bytes.iter().take(16).any(is_control) && bytes[0].is_ascii() => text_kind(bytes),
        _ => bail!("this is not a SavedModel, a GraphDef, a .tflite file or MLIR"),
    })
}

/// Protobuf text starts with a known field, after any comments.
fn text_kind(text: &[u8]) -> Kind {
    let mut rest = text.trim_ascii_start();
    while rest.starts_with(b"#") {
        rest = rest[memchr::memchr(b'\n', rest).unwrap_or(rest.len())..].trim_ascii_start();
    }
    let length = rest.iter().take_while(|&&byte| byte.is_ascii_lowercase() || byte == b'_').count();
    match &rest[..length] {
        b"node" | b"library" | b"versions" | b"version" | b"debug_info" => Kind::GraphDefText,
        b"saved_model_schema_version" | b"meta_graphs" => Kind::SavedModelText,
        _ => Kind::Mlir,
    }
}

/// Binary protobuf has no magic number, but these messages differ in their outermost fields.
fn protobuf_kind(bytes: &Bytes) -> Result<Kind> {
    let mut from = Decoder::new(bytes);
    let mut next_field = || from.tag().and_then(|tag| from.skip(tag.1).map(|()| tag)).ok();
    let fields: Vec<(u32, WireType)> = std::iter::from_fn(&mut next_field).take(16).collect();
    let has_message = |number| fields.contains(&(number, WireType::Sized));
    Ok(match bytes[0] {
        0x08 if has_message(7) || has_message(8) => {
            bail!("this is an ONNX model; give the TensorFlow model that it was made from")
        }
        0x08 => Kind::SavedModel,
        _ if has_message(2) && has_message(3) => {
            bail!("this is a checkpoint's MetaGraph; restore it and export a SavedModel")
        }
        _ => Kind::GraphDef,
    })
}
