//! The dialect's own attributes, and its one type.

use tfmill_ir::text::Writer;
use tfmill_ir::{Attr, Dict, Name, Parametric, Type, sym};

pub(crate) static CONTROL: Parametric = Parametric::simple("tfl", "control");

pub static MIRROR_PAD: Parametric = Parametric::new("tfl", "mirror_pad_attr", print_case);
pub static LSTM_KERNEL: Parametric = Parametric::new("tfl", "lstm_kernel_type_attr", print_case);
pub static DIMENSION_TYPE: Parametric = Parametric::new("tfl", "dimension_type_attr", print_case);
pub(crate) static CONST_BYTES: Parametric = Parametric::new("tfl", "const_bytes", print_bytes);

/// These hold a list of `name = value` fields, as names and values in turn.
pub static SPARSITY: Parametric = Parametric::new("tfl", "sparsity_parameter", print_fields);
pub static DIMENSION: Parametric = Parametric::new("tfl", "dimension_metadata", print_fields);
pub static EXTERNAL_BUFFER: Parametric = Parametric::new("tfl", "external_buffer", print_fields);

/// The name of the attribute that holds a fused activation function.
pub fn activation() -> Name {
    sym!("fused_activation_function")
}

/// `!tfl.control`, which orders ops.
pub fn control() -> Type {
    Type::dialect(&CONTROL, &[])
}

pub fn case(enumeration: &'static Parametric, name: &str) -> Attr {
    Attr::dialect(enumeration, &[Attr::string(name)])
}

/// The case of any of the dialect's enumerations, or a plain string.
pub fn as_case(attr: Attr) -> Option<&'static str> {
    let params =
        [&MIRROR_PAD, &LSTM_KERNEL, &DIMENSION_TYPE].into_iter().find_map(|def| attr.params(def));
    params.map_or(attr, |params| params[0]).as_str()
}

pub fn const_bytes(bytes: &[u8]) -> Attr {
    Attr::dialect(&CONST_BYTES, &[Attr::string(bytes)])
}

pub fn as_const_bytes(attr: Attr) -> Option<&'static [u8]> {
    attr.params(&CONST_BYTES)?[0].as_bytes()
}

pub fn record(def: &'static Parametric, fields: &[(&str, Attr)]) -> Attr {
    let params = fields.iter().flat_map(|&(name, value)| [Attr::string(name), value]);
    Attr::dialect(def, &params.collect::<Vec<_>>())
}

pub fn as_record(def: &'static Parametric, attr: Attr) -> Option<Dict> {
    let fields = attr.params(def)?.chunks_exact(2);
    Some(Dict::new(fields.filter_map(|field| Some((Name::new(field[0].as_str()?), field[1])))))
}

fn print_case(text: &mut Writer<'_>, params: &[Attr]) {
    text.str(" ").str(params[0].as_str().unwrap_or_default());
}

fn print_bytes(text: &mut Writer<'_>, params: &[Attr]) {
    let digits = const_hex::encode_upper(params[0].as_bytes().unwrap_or_default());
    text.str(" : \"0x").str(&digits).str("\"");
}

fn print_fields(text: &mut Writer<'_>, params: &[Attr]) {
    text.str("<");
    for (index, field) in params.chunks_exact(2).enumerate() {
        text.str(if index > 0 { ", " } else { "" });
        text.str(field[0].as_str().unwrap_or_default()).str(" = ");
        print_field(text, field[1]);
    }
    text.str(">");
}

fn print_field(text: &mut Writer<'_>, value: Attr) {
    if let Some(params) = value.params(&DIMENSION) {
        print_fields(text, params);
    } else if let Some(params) = value.params(&DIMENSION_TYPE) {
        print_case(text, params);
    } else if let Some(items) = value.as_array() {
        // Lists of numbers have brackets, and lists of records have none.
        let has_brackets = items.iter().all(|item| item.as_int().is_some());
        text.str(if has_brackets { "[" } else { "" });
        for (index, &item) in items.iter().enumerate() {
            print_field(text.str(if index > 0 { ", " } else { "" }), item);
        }
        text.str(if has_brackets { "]" } else { "" });
    } else if let Some(number) = value.as_int() {
        text.int(number);
    } else {
        text.attr(value);
    }
}
