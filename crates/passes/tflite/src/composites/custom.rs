//! Functions that become one custom op.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Attr, Dict, Editor, Result, sym};
use tfmill_wire::flexbuffer::Flex;

use super::replace_body;

pub fn become_custom(ed: &mut Editor, function: Function, code: &str, options: &[u8]) {
    replace_body(ed, function, |b, arguments| {
        let custom = (b.op(tfl::Custom, arguments).results(function.outputs().iter().copied()))
            .attr(sym!("custom_code"), code)
            .attr(sym!("custom_option"), attrs::const_bytes(options));
        b.create(custom).results().to_vec()
    });
}

/// An op of the user's own, whose options are the other attributes of the label.
pub fn fuse_labelled(ed: &mut Editor, function: Function, name: &str, options: Dict) -> Result {
    if options.get(sym!("tfl_fusable_op")).and_then(Attr::as_bool) != Some(true) {
        return Ok(());
    }
    let options = options.without(sym!("tfl_fusable_op")).iter();
    let entries: Option<Vec<_>> =
        options.map(|(key, value)| Some((key.as_str(), scalar(value)?))).collect();
    let entries = entries
        .ok_or_else(|| function.bare_error(format_args!("failed to fuse for op: {name}")))?;
    become_custom(ed, function, name, &Flex::map(entries).encode());
    Ok(())
}

fn scalar(value: Attr) -> Option<Flex> {
    // TensorFlow reads a boolean as a signed integer of one bit.
    let integer = value.as_bool().map(|flag| -i64::from(flag)).or(value.as_int());
    (integer.map(Flex::Int))
        .or_else(|| Some(Flex::Float(value.as_float()? as f32)))
        .or_else(|| Some(Flex::String(value.as_bytes()?.to_vec())))
}
