//! What a file says that types and attributes do not.
//!
//! The importer compares each table with the one that the exporter would write, and keeps the
//! fields that differ in an attribute. The exporter lays them over its own. So nothing is lost,
//! whatever the field. A pass that changes a value's type must make a new op, without them.

use tfmill_dialect_standard::{Function, quant};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Dict, Editor, Name, Op, Value, sym};

use crate::export::operator::plain_field;
use crate::flatbuffer::schema::{self, FieldDef, Kind, TableDef};
use crate::flatbuffer::{Field, Table};

/// On an op, a list with a dictionary for each result. On an argument, one dictionary.
pub fn tensors() -> Name {
    sym!("tfl.stored_tensor")
}

pub fn operator() -> Name {
    sym!("tfl.stored_operator")
}

/// Whole tensors that a quantized kernel uses inside.
pub fn intermediates() -> Name {
    sym!("tfl.intermediates")
}

/// On a function: its place in the metadata that holds locations.
pub fn debug_index() -> Name {
    sym!("tfl.debug_metadata_index")
}

/// Marks a constant that stands for a tensor without a buffer.
pub fn no_data() -> Name {
    sym!("tfl.no_data")
}

/// TensorFlow's mark on a constant that stands for state.
pub fn is_variable() -> Name {
    sym!("tfl.is_variable")
}

/// The number of the buffer that a constant came from. The exporter does not use it.
pub fn buffer() -> Name {
    sym!("tfl.buffer")
}

pub fn forget(ed: &mut Editor, module: Op) {
    for op in module.walk_post_order() {
        let arguments = op.regions().flat_map(|region| region.arguments());
        op.results().chain(arguments).for_each(|value| _ = crate::ranges::spell_out(ed, value));
    }
    let ours = [
        tensors(),
        operator(),
        no_data(),
        debug_index(),
        sym!("tfl.version"),
        sym!("tfl.subgraph_name"),
        sym!("tfl.signature_order"),
    ];
    for op in module.walk().filter(|op| !op.is(tfl::Opaque)) {
        let is_state =
            op.has_attr(no_data()) && op.result_count() == 1 && is_marked_as_state(op.result(0));
        ed.set_attrs(op, op.attrs().filtered(|name, _| !ours.contains(&name)));
        if is_state {
            ed.set_attr(op, is_variable(), Attr::unit());
        }
    }
    for function in Function::all_in(module) {
        function.retain_signature_attrs(ed, |name, _| name != tensors());
    }
}

/// Drops what would be wrong once floats are quantized: the versions of ops, and the ranges that
/// old files keep for float tensors.
pub fn forget_float_details(module: Op) {
    let ed = &mut Editor::new();
    let trimmed = |value: Value| {
        let fields = of_value(value).and_then(Attr::as_dict).unwrap_or_default();
        let is_float = value.ty().element().is_float();
        if is_float { fields.without(sym!("quantization")) } else { fields }.as_attr()
    };
    for op in module.walk().filter(|op| !matches!(op.kind(), tfl::Opaque | tfl::Custom)) {
        if op.operands().types().any(|ty| ty.element().is_float()) {
            ed.remove_attr(op, sym!("tfl.version"));
        }
        if op.has_attr(tensors()) {
            ed.set_attr(op, tensors(), Attr::array(op.results().map(trimmed)));
        }
    }
    for function in Function::all_in(module) {
        for argument in function.arguments().filter(|&argument| of_value(argument).is_some()) {
            function.set_arg_attr(ed, argument.index(), tensors(), trimmed(argument));
        }
    }
}

/// A value whose integers stand for real numbers in a way that its type does not tell: by blocks,
/// or with scales that no `!quant` type can hold. A bias does not count, as kernels ignore its scale.
pub fn with_untyped_quantization(module: Op) -> Option<Value> {
    let is_untyped = |value: Value| {
        let fields = of_value(value)?.as_dict()?.get(sym!("quantization"))?;
        let parameters = to_table("QuantizationParameters", fields)?;
        let element = value.ty().element();
        let is_plain = !quant::is_quantized(value.ty()) && element.is_int();
        let has_scales = parameters.floats("scale").iter().any(|&scale| scale != 0.0);
        let ignores_scales = is_plain && has_scales && element.bit_width()? <= 16;
        Some(ignores_scales || parameters.get("details").is_some())
    };
    let arguments = Function::all_in(module).flat_map(|function| function.arguments());
    let mut values = arguments.chain(module.walk().flat_map(Op::results));
    values.find(|&value| is_untyped(value) == Some(true))
}

fn is_marked_as_state(value: Value) -> bool {
    let fields = of_value(value).and_then(Attr::as_dict).unwrap_or_default();
    fields.get(sym!("is_variable")).and_then(Attr::as_int) == Some(1)
}

pub fn of_value(value: Value) -> Option<Attr> {
    match value.def() {
        Some(op) => op.attr(tensors())?.as_array()?.get(value.index()).copied(),
        None => Function::new(value.block()?.parent()?)?.arg_attr(value.index(), tensors()),
    }
}

/// The fields of `found` that are not as `expected`. A unit stands for one that is absent.
pub fn differences(found: &Table, expected: &Table, ignored: &[&str]) -> Dict {
    let is_empty = |field: &&Field| match field {
        Field::Table(table) => {
            table.fields().is_empty() && table.def.name == "QuantizationParameters"
        }
        Field::Ints(numbers) => numbers.is_empty(),
        Field::Bytes(bytes) => bytes.is_empty(),
        _ => false,
    };
    let difference = |def: &FieldDef| {
        let [found, expected] =
            [found, expected].map(|table| table.get(def.name).filter(|field| !is_empty(field)));
        let differs = found != expected && !ignored.contains(&def.name);
        differs.then(|| (Name::new(def.name), found.map_or_else(Attr::unit, to_attr)))
    };
    Dict::new(found.def.fields.iter().filter_map(difference))
}

pub fn restore(table: &mut Table, differences: Option<Attr>) {
    for (name, value) in differences.and_then(Attr::as_dict).unwrap_or_default().iter() {
        if let Some(def) = table.def.field(&name) {
            table.put(def, to_field(def, value));
        }
    }
}

pub fn to_attr(field: &Field) -> Attr {
    match field {
        Field::Int(number) => (*number).into(),
        Field::Float(number) => (*number).into(),
        Field::Ints(numbers) => Attr::array(numbers.iter().copied()),
        Field::Floats(numbers) => Attr::array(numbers.iter().copied()),
        Field::Bytes(bytes) => Attr::string(bytes),
        Field::Weights(tensor) => Attr::string(tensor.bytes()),
        Field::Table(table) => table_attr(table),
        Field::Tables(tables) => Attr::array(tables.iter().map(table_attr)),
    }
}

pub fn table_attr(table: &Table) -> Attr {
    let fields = table.fields().iter().map(|(def, field)| (Name::new(def.name), to_attr(field)));
    Dict::new(fields).with(sym!("_table"), Attr::string(table.def.name)).as_attr()
}

pub fn to_table(name: &str, fields: Attr) -> Option<Table> {
    let mut table = Table::of(TableDef::named(name).filter(|_| fields.as_dict().is_some())?);
    restore(&mut table, Some(fields));
    Some(table)
}

fn to_field(def: &FieldDef, value: Attr) -> Option<Field> {
    match def.kind {
        Kind::Table(name) => to_table(name, value).map(Field::from),
        Kind::Tables(name) => {
            let tables = value.as_array()?.iter().map(|&item| to_table(name, item));
            tables.collect::<Option<_>>().map(Field::Tables)
        }
        Kind::Union(union) => {
            let name = value.as_dict()?.get(sym!("_table"))?.as_str()?;
            schema::case_number(union, name).and(to_table(name, value)).map(Field::from)
        }
        _ => plain_field(def, value),
    }
}
