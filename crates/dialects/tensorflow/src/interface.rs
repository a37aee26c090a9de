//! The names by which a user knows a function, its inputs and its outputs.

use tfmill_dialect_standard::Function;
use tfmill_ir::{Attr, Dict, Name, sym};

use crate::saved_model;

/// From a SavedModel these are the signature's names, and from a GraphDef the tensors'.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interface {
    pub name: String,
    /// One for each argument but the bound ones, which come last.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
}

impl Interface {
    pub fn of(function: Function) -> Self {
        let name = saved_model::exported_names(*function).next();
        let mut arguments = function.all_arg_attrs();
        arguments.retain(|attrs| !attrs.contains(saved_model::attr::bound_input()));
        Self {
            name: name.unwrap_or(function.name().as_str()).to_owned(),
            inputs: names(function, &arguments, sym!("inputs"), "input"),
            outputs: names(function, &function.all_result_attrs(), sym!("outputs"), "output"),
        }
    }
}

fn names(function: Function, ports: &[Dict], list: Name, fallback: &str) -> Vec<String> {
    let entry = function.attr(sym!("tf.entry_function")).and_then(Attr::as_dict);
    let tensors = entry.and_then(|entry| entry.get(list)?.as_str()).unwrap_or_default();
    let mut tensors = tensors.split(',').map(str::trim);
    let name = |(index, attrs): (usize, &Dict)| {
        let key = || attrs.get(saved_model::attr::index_path())?.as_array()?.last()?.as_str();
        let given = || attrs.get(sym!("tf._user_specified_name"))?.as_str();
        let tensor = tensors.next().filter(|name| !name.is_empty());
        key().or(tensor).or_else(given).map_or_else(|| format!("{fallback}_{index}"), str::to_owned)
    };
    ports.iter().enumerate().map(name).collect()
}
