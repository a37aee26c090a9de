//! The code and options of one operator.

use tfmill_dialect_standard::quant;
use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Attr, HashMap, Name, Op, Result, sym};

use super::prepare::only_call;
use super::versions;
use crate::builtins::{Builtin, Source, source_of};
use crate::elements::type_code;
use crate::flatbuffer::schema::{self, FieldDef, Kind, Scalar, TableDef};
use crate::flatbuffer::{Field, Table};

/// The attributes that give the types of the tensors inside a quantized LSTM.
pub const INTERMEDIATES: [&str; 5] = [
    "input_to_input_intermediate",
    "input_to_forget_intermediate",
    "input_to_cell_intermediate",
    "input_to_output_intermediate",
    "effective_hidden_scale_intermediate",
];

#[derive(Clone, Copy)]
pub struct OperatorCode {
    pub builtin: &'static Builtin,
    pub custom: Option<&'static str>,
    pub version: i64,
}

impl OperatorCode {
    pub fn of(op: Op) -> Option<Self> {
        let version = op.int_attr(sym!("tfl.version")).unwrap_or_else(|| versions::of(op));
        Some(Self { builtin: builtin_of(op)?, custom: op.str_attr(sym!("custom_code")), version })
    }
}

impl PartialEq for OperatorCode {
    fn eq(&self, other: &Self) -> bool {
        (self.builtin.code, self.custom, self.version)
            == (other.builtin.code, other.custom, other.version)
    }
}

pub fn builtin_of(op: Op) -> Option<&'static Builtin> {
    match op.kind() {
        tfl::Opaque => Builtin::named(op.str_attr(sym!("builtin"))?),
        kind => Builtin::of_kind(kind),
    }
}

/// An operator that lacks only its code and tensors.
pub fn table_of(op: Op, builtin: &Builtin, subgraphs: &HashMap<Name, usize>) -> Result<Table> {
    let mut table = Table::new("Operator");
    if let Some(bytes) = op.attr(sym!("custom_option")).and_then(attrs::as_const_bytes) {
        table.set("custom_options", bytes);
    }
    // The runtime never looks at a table without fields.
    if let Some(def) = builtin.options.filter(|def| !def.fields.is_empty() && !op.is(tfl::Opaque)) {
        let is_in_first_union = schema::case_number("BuiltinOptions", def.name).is_some();
        let field = if is_in_first_union { "builtin_options" } else { "builtin_options2" };
        let options = options(op, def, subgraphs)?;
        // An empty `ReshapeOptions` would ask for a scalar.
        if !op.is(tfl::Reshape) {
            table.set(field, options);
        }
    }
    Ok(table)
}

fn options(op: Op, def: &'static TableDef, subgraphs: &HashMap<Name, usize>) -> Result<Table> {
    let attr = |name: &str| op.attr(Name::new(name));
    let mut table = Table::of(def);
    for field in &def.fields {
        let value = match source_of(def, field.name) {
            Source::Attr(name) => attr(name).and_then(|value| plain_field(field, value)),
            Source::Case("kernel_type", cases) if op.is(tfl::BasicLSTM) => {
                schema::case_number(cases, "BASIC").map(Field::Int)
            }
            Source::Case(name, cases) => {
                let case = attr(name).and_then(attrs::as_case);
                case.and_then(|case| schema::case_number(cases, case)).map(Field::Int)
            }
            Source::TypeAttr(name) => {
                attr(name).and_then(Attr::as_type).and_then(type_code).map(Field::Int)
            }
            Source::ResultType(index) => type_code(op.result(index).ty()).map(Field::Int),
            Source::BiasType => bias_type(op).map(Field::Int),
            Source::Fixed(value) => Some(Field::Int(value)),
            Source::Subgraph(name, region) => {
                let function = called_function(op, attr(name), region);
                let index = function.and_then(|function| subgraphs.get(&function));
                Some(
                    (*index
                        .ok_or_else(|| op.error(format_args!("needs a function as its {name}")))?)
                    .into(),
                )
            }
        };
        table.put(field, value);
    }
    Ok(table)
}

pub fn plain_field(def: &FieldDef, value: Attr) -> Option<Field> {
    let float = |value: Attr| value.as_float().map(|number| number as f32);
    Some(match def.kind {
        Kind::Scalar(Scalar::F32) => Field::Float(float(value)?),
        Kind::Scalar(_) => Field::Int(value.as_int()?),
        Kind::Scalars(Scalar::F32) => {
            Field::Floats(value.as_array()?.iter().copied().map(float).collect::<Option<_>>()?)
        }
        Kind::Scalars(_) | Kind::String => match value.as_bytes() {
            Some(bytes) => bytes.into(),
            None => Field::Ints(value.as_ints()?),
        },
        Kind::Table(_) | Kind::Tables(_) | Kind::Union(_) => return None,
    })
}

/// The function that an attribute names, or that a region does nothing but call.
fn called_function(op: Op, attr: Option<Attr>, region: usize) -> Option<Name> {
    if let Some(attr) = attr {
        return attr.as_symbol().or(attr.as_str().map(Name::new));
    }
    let region = op.regions().nth(region)?;
    let call = only_call(region).filter(|call| call.operands().eq(region.arguments()))?;
    call.attr(sym!("callee"))?.as_symbol()
}

/// With 16-bit activations, a bias has 64 bits unless the options say otherwise.
fn bias_type(op: Op) -> Option<i64> {
    let bias = op.operands().next_back()?.ty();
    let is_narrow = quant::storage_of(op.ty())?.width == 16 && quant::storage_of(bias)?.width == 32;
    type_code(bias).filter(|_| is_narrow)
}
