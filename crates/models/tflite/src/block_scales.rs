//! Weights that are quantized in blocks keep their scales and zero points in other tensors.
//!
//! A file refers to those by number, and no operator uses them. So they are stored whole with the
//! weights, and get new numbers when they are written.

use bytes::Bytes;
use tfmill_ir::{Attr, Dict, Name, Tensor, sym};

use crate::flatbuffer::Table;
use crate::{elements, stored};

/// Each field that holds a tensor's number, and the name under which that tensor is stored.
const FIELDS: [(&str, &str); 2] = [("scales", "_scales"), ("zero_points", "_zero_points")];

fn details(tensor: &Table) -> Option<&Table> {
    let details = tensor.table("quantization")?.table("details");
    details.filter(|details| details.def.field("scales").is_some())
}

/// `find` gives the tensor with a number, and its data.
pub fn store<E>(
    tensor: &Table,
    mut fields: Dict,
    find: impl Fn(i64) -> Result<(Table, Bytes), E>,
) -> Result<Dict, E> {
    let Some(details) = details(tensor) else { return Ok(fields) };
    for (field, key) in FIELDS.into_iter().filter(|(field, _)| details.int(field) >= 0) {
        let (table, data) = find(details.int(field))?;
        let whole = [
            (sym!("data"), Attr::tensor(elements::raw(data))),
            (sym!("tensor"), stored::table_attr(&table.with("buffer", 0i64))),
        ];
        fields = fields.with(Name::new(key), Dict::new(whole).as_attr());
    }
    Ok(fields)
}

/// `add` writes a tensor with its data, and gives its number.
pub fn restore(
    tensor: &mut Table,
    fields: Option<Attr>,
    mut add: impl FnMut(Table, Tensor) -> usize,
) -> Option<()> {
    let (fields, mut details) = (fields?.as_dict()?, details(tensor)?.clone());
    let stored = |key: &str| {
        let whole = fields.get(Name::new(key))?.as_dict()?;
        let table = stored::to_table("Tensor", whole.get(sym!("tensor"))?)?;
        Some((table, whole.get(sym!("data"))?.as_tensor()?))
    };
    for (field, key) in FIELDS {
        if let Some((table, data)) = stored(key) {
            details.set(field, add(table, data));
        }
    }
    let parameters = tensor.table("quantization")?.clone().with("details", details);
    tensor.set("quantization", parameters);
    Some(())
}
