//! Gives functions, their arguments and their results the names of the file's signatures.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::saved_model::{attr, exported_names};
use tfmill_ir::{Attr, Editor, Op, Visibility, sym};

use super::{Import, item};
use crate::flatbuffer::Table;

pub fn attach(ed: &mut Editor, module: Op, model: &Table, functions: &[Function]) -> Import<()> {
    if !model.tables("signature_defs").is_empty() {
        ed.set_attr(module, attr::semantics(), Attr::unit());
        ed.set_visibility(*functions[0], Visibility::Private);
    }
    for signature in model.tables("signature_defs") {
        let index = signature.int("subgraph_index");
        let function = *item(functions, index, "subgraph")?;
        let subgraph = item(model.tables("subgraphs"), index, "subgraph")?;

        let keys = exported_names(*function).map(Attr::string);
        let keys: Vec<Attr> = keys.chain([Attr::string(signature.text("signature_key"))]).collect();
        ed.set_attr(*function, attr::exported_names(), Attr::array(keys));
        ed.set_visibility(*function, Visibility::Public);
        let entries = signature.tables("inputs").iter().chain(signature.tables("outputs"));
        let order = Attr::array(entries.map(|entry| Attr::string(entry.text("name"))));
        ed.set_attr(*function, sym!("tfl.signature_order"), order);
        for (position, path) in paths(signature, subgraph, "inputs")?.into_iter().enumerate() {
            function.set_arg_attr(ed, position, attr::index_path(), path);
        }
        for (position, path) in paths(signature, subgraph, "outputs")?.into_iter().enumerate() {
            function.set_result_attr(ed, position, attr::index_path(), path);
        }
    }
    Ok(())
}

/// A name for each input, or each output. One that the signature omits takes its tensor's.
fn paths(signature: &Table, subgraph: &Table, side: &str) -> Import<Vec<Attr>> {
    let mut unclaimed: Vec<&Table> = signature.tables(side).iter().collect();
    let mut paths = Vec::new();
    for &tensor in subgraph.ints(side) {
        let named = match unclaimed.iter().position(|entry| entry.int("tensor_index") == tensor) {
            Some(position) => unclaimed.remove(position),
            None => item(subgraph.tables("tensors"), tensor, "tensor")?,
        };
        paths.push(Attr::array([Attr::string(named.text("name"))]));
    }
    match unclaimed.first() {
        Some(entry) => {
            Err(format!("a signature's `{}` is not among the {side}", entry.text("name")))
        }
        None => Ok(paths),
    }
}
