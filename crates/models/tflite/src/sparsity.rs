//! The layout of a sparse constant, as a table and as an attribute.

use tfmill_dialect_tflite::attrs;
use tfmill_ir::{Attr, Dict, Name, sym};

use crate::flatbuffer::{Field, Table, schema};

pub fn to_attr(table: &Table) -> Option<Attr> {
    let list = |numbers: &[i64]| Attr::array(numbers.iter().copied());
    let dimension = |table: &Table| {
        let format = schema::case_name("DimensionType", table.int("format"))?;
        let fields = [
            ("format", attrs::case(&attrs::DIMENSION_TYPE, format)),
            ("dense_size", table.int("dense_size").into()),
            ("segments", list(&indices(table.table("array_segments")))),
            ("indices", list(&indices(table.table("array_indices")))),
        ];
        Some(attrs::record(&attrs::DIMENSION, &fields))
    };
    let dimensions: Vec<Attr> =
        table.tables("dim_metadata").iter().map(dimension).collect::<Option<_>>()?;
    let fields = [
        ("traversal_order", list(table.ints("traversal_order"))),
        ("block_map", list(table.ints("block_map"))),
        ("dim_metadata", Attr::array(dimensions)),
    ];
    Some(attrs::record(&attrs::SPARSITY, &fields))
}

fn indices(vector: Option<&Table>) -> Vec<i64> {
    match vector.and_then(|vector| vector.get("values")) {
        Some(Field::Ints(numbers)) => numbers.clone(),
        Some(Field::Bytes(bytes)) => bytes.iter().map(|&byte| byte.into()).collect(),
        _ => Vec::new(),
    }
}

pub fn to_table(layout: Attr) -> Option<Table> {
    let ints = |fields: Dict, name: Name| fields.get(name)?.as_ints();
    let dimension = |&dimension: &Attr| {
        let fields = attrs::as_record(&attrs::DIMENSION, dimension)?;
        let format = attrs::as_case(fields.get(sym!("format"))?)?;
        let mut table = Table::new("DimensionMetadata")
            .with("format", schema::case_number("DimensionType", format)?)
            .with("dense_size", fields.get(sym!("dense_size"))?.as_int()?);
        if format != "DENSE" {
            table.set("array_segments", narrowest_vector(ints(fields, sym!("segments"))?));
            table.set("array_indices", narrowest_vector(ints(fields, sym!("indices"))?));
        }
        Some(table)
    };
    let fields = attrs::as_record(&attrs::SPARSITY, layout)?;
    let dimensions = fields.get(sym!("dim_metadata"))?.as_array()?.iter().map(dimension);
    let table = Table::new("SparsityParameters")
        .with("traversal_order", ints(fields, sym!("traversal_order"))?)
        .with("block_map", ints(fields, sym!("block_map"))?);
    Some(table.with("dim_metadata", dimensions.collect::<Option<Vec<_>>>()?))
}

fn narrowest_vector(numbers: Vec<i64>) -> Table {
    let name = match numbers.iter().max() {
        None | Some(0..=0xFF) => "Uint8Vector",
        Some(0x100..=0xFFFF) => "Uint16Vector",
        Some(_) => "Int32Vector",
    };
    Table::new(name).with("values", numbers)
}
