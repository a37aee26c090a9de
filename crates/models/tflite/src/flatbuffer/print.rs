//! A tree of tables as text, in the form of FlatBuffers' own reflection.

use std::io::{self, Write};

use super::schema::{self, FieldDef, Kind};
use super::{Field, Table};

pub fn print(root: &Table, out: &mut dyn Write) -> io::Result<()> {
    table(root, 0, out)?;
    writeln!(out)
}

/// The enumeration whose cases a numeric field holds.
fn enumeration(table: &str, field: &str) -> Option<&'static str> {
    Some(match (table, field) {
        ("LSHProjectionOptions", "type") => "LSHProjectionType",
        (_, "type" | "output_type" | "out_type" | "idx_out_type" | "quantized_bias_type") => {
            "TensorType"
        }
        (_, "in_data_type" | "out_data_type" | "key_dtype" | "value_dtype") => "TensorType",
        (_, "builtin_code") => "BuiltinOperator",
        (_, "fused_activation_function") => "ActivationFunctionType",
        (_, "padding") => "Padding",
        (_, "weights_format") => "FullyConnectedOptionsWeightsFormat",
        (_, "kernel_type") => "LSTMKernelType",
        (_, "combiner") => "CombinerType",
        (_, "mode") => "MirrorPadMode",
        (_, "format") => "DimensionType",
        _ => return None,
    })
}

fn table(owner: &Table, depth: usize, out: &mut dyn Write) -> io::Result<()> {
    let indent = "  ".repeat(depth);
    writeln!(out, "{{")?;
    for (index, (def, value)) in owner.fields().iter().enumerate() {
        if index > 0 {
            writeln!(out, ",")?;
        }
        // The Python bindings, which our schema comes from, respell this one name.
        let name = if def.name == "builtin_options2" { "builtin_options_2" } else { def.name };
        if let (Kind::Union(_), Field::Table(member)) = (def.kind, value) {
            writeln!(out, "{indent}  {name}_type: {},", member.def.name)?;
        }
        write!(out, "{indent}  {name}: ")?;
        field(owner, def, value, depth + 1, out)?;
    }
    write!(out, "\n{indent}}}")
}

fn field(
    owner: &Table,
    def: &FieldDef,
    value: &Field,
    depth: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    match value {
        Field::Int(number) if def.kind == Kind::Scalar(schema::Scalar::Bool) => {
            write!(out, "{}", *number != 0)
        }
        Field::Int(number) => {
            let cases = enumeration(owner.def.name, def.name);
            match cases.and_then(|cases| schema::case_name(cases, *number)) {
                Some(case) => write!(out, "{case}"),
                None => write!(out, "{number}"),
            }
        }
        Field::Float(number) => write!(out, "{}", decimal(*number)),
        Field::Ints(numbers) => list(numbers, out, |number, out| write!(out, "{number}")),
        Field::Floats(numbers) => {
            list(numbers, out, |&number, out| write!(out, "{}", decimal(number)))
        }
        Field::Bytes(text) if def.kind == Kind::String => {
            write!(out, "{:?}", String::from_utf8_lossy(text))
        }
        Field::Bytes(bytes) => list(bytes, out, |byte, out| write!(out, "{byte}")),
        Field::Weights(tensor) => list(&tensor.bytes(), out, |byte, out| write!(out, "{byte}")),
        Field::Table(inner) => table(inner, depth, out),
        Field::Tables(tables) => list(tables, out, |inner, out| table(inner, depth, out)),
    }
}

fn list<T>(
    items: &[T],
    out: &mut dyn Write,
    item: impl Fn(&T, &mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    write!(out, "[ ")?;
    for (index, next) in items.iter().enumerate() {
        if index > 0 {
            write!(out, ", ")?;
        }
        item(next, out)?;
    }
    write!(out, " ]")
}

/// Six decimals, less the zeros after the first.
fn decimal(number: f32) -> String {
    let text = format!("{number:.6}");
    let trimmed = text.trim_end_matches('0');
    if trimmed.ends_with('.') { format!("{trimmed}0") } else { trimmed.to_owned() }
}
