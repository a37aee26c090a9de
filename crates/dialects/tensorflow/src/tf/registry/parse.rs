//! Reads a line of `table.txt`:
//!
//! ```text
//! Name (a: T, b: N*float, c: &T, d: Tlist) (out: T) <T: type = float, Tlist: list(type)> stateful
//! ```

use tfmill_ir::schema::split_top_level;
use tfmill_ir::{Attr, Name};

use super::{ArgDef, ArgTypes, AttrDef, OpDef};
use crate::types;

pub(super) fn op_def(name: &'static str, row: &'static str) -> OpDef {
    let parts: Vec<&str> = split_top_level(row, &[' ']).collect();
    let attrs: Vec<AttrDef> = items(parts[2]).map(attr_def).collect();
    let args = |part| items(part).map(|item| arg_def(item, &attrs)).collect();
    let (inputs, outputs) = (args(parts[0]), args(parts[1]));
    OpDef { name, inputs, outputs, attrs, is_stateful: parts.contains(&"stateful") }
}

fn items(bracketed: &str) -> impl Iterator<Item = &str> {
    split_top_level(&bracketed[1..bracketed.len() - 1], &[','])
}

fn arg_def(item: &'static str, attrs: &[AttrDef]) -> ArgDef {
    let (name, text) = item.split_once(": ").expect("an argument has a type");
    let (is_ref, text) = text.strip_prefix('&').map_or((false, text), |rest| (true, rest));
    let (count, text) = text.split_once('*').map_or((None, text), |(n, ty)| (Some(n.into()), ty));
    let types = match attrs.iter().find(|attr| attr.name.as_str() == text) {
        Some(attr) if attr.kind == "type" => ArgTypes::Attr(attr.name),
        Some(attr) => ArgTypes::List(attr.name),
        None => ArgTypes::Fixed(types::from_data_type_name(text).expect("a data type")),
    };
    ArgDef { name, types, count, is_ref }
}

fn attr_def(item: &'static str) -> AttrDef {
    let (name, rest) = item.split_once(": ").expect("an attribute has a kind");
    let (kind, default) = rest.split_once(" = ").map_or((rest, None), |(k, d)| (k, Some(d)));
    let default = default.map(|text| literal(kind, text).expect("a default of the right kind"));
    AttrDef { name: Name::new(name), kind, default }
}

/// A value of the attribute kind `kind`.
pub(in crate::tf) fn literal(kind: &str, text: &str) -> Option<Attr> {
    if let Some(item_kind) = kind.strip_prefix("list(").and_then(|rest| rest.strip_suffix(')')) {
        let values = items(text).map(|item| literal(item_kind, item));
        return Some(Attr::array(values.collect::<Option<Vec<_>>>()?));
    }
    Some(match kind {
        "int" => text.parse::<i64>().ok()?.into(),
        "float" => text.parse::<f32>().ok()?.into(),
        "bool" => text.parse::<bool>().ok()?.into(),
        "string" => text.trim_matches('\'').replace("\\n", "\n").into(),
        "type" => types::from_data_type_name(text)?.into(),
        "shape" if text == "*" => types::shape_attr(None),
        "shape" => {
            let sizes: Option<Vec<i64>> = items(text).map(|size| size.parse().ok()).collect();
            types::shape_attr(Some(&sizes?))
        }
        _ => return None,
    })
}
