//! The nodes that move variables to and from a checkpoint.

use tfmill_ir::Tensor;
use tfmill_wire::Bytes;
use tfmill_wire::tensorflow::{
    AttrValue, CheckpointFormat, DataType, ListValue, NodeDef, SaverDef, TensorProto,
};

use super::names::Names;
use super::{after, identity};

/// Each variable is the name of its handle's node, which is also its key, and its type.
pub(super) fn add_saver(
    nodes: &mut Vec<NodeDef>,
    names: &mut Names,
    variables: &[(&str, DataType)],
) -> SaverDef {
    let [file, keys, slices, restore, restore_all, save, saved] =
        ["filename", "tensor_names", "slices", "RestoreV2", "restore_all", "SaveV2", "saved"]
            .map(|name| names.claim(&format!("save/{name}")));
    let count = [variables.len() as i64];
    nodes.push(NodeDef::constant(&file, strings(&[], ["model"])));
    nodes.push(NodeDef::constant(
        &keys,
        strings(&count, variables.iter().map(|variable| variable.0)),
    ));
    nodes.push(NodeDef::constant(&slices, strings(&count, variables.iter().map(|_| ""))));
    let types = variables.iter().map(|variable| variable.1).collect();
    let dtypes = [("dtypes", AttrValue::list(ListValue { types, ..ListValue::default() }))];
    let mut save_inputs = vec![file.clone(), keys, slices];
    nodes.push(NodeDef::new(&restore, "RestoreV2", save_inputs.clone(), dtypes.clone()));

    let mut assignments = Vec::new();
    for (index, &(handle, dtype)) in variables.iter().enumerate() {
        let assign = names.claim("save/AssignVariableOp");
        nodes.push(assign_variable(&assign, handle, &format!("{restore}:{index}"), dtype));
        assignments.push(after(&assign));
        let read = names.claim("save/ReadVariableOp");
        nodes.push(read_variable(&read, handle, dtype));
        save_inputs.push(read);
    }
    nodes.push(NodeDef::new(&restore_all, "NoOp", assignments, []));
    nodes.push(NodeDef::new(&save, "SaveV2", save_inputs, dtypes));
    nodes.push(identity(&saved, DataType::STRING, vec![file.clone(), after(&save)]));
    SaverDef {
        filename_tensor_name: format!("{file}:0"),
        save_tensor_name: format!("{saved}:0"),
        restore_op_name: restore_all,
        version: CheckpointFormat::V2,
        ..SaverDef::default()
    }
}

pub(super) fn assign_variable(name: &str, handle: &str, value: &str, dtype: DataType) -> NodeDef {
    let inputs = vec![handle.to_owned(), value.to_owned()];
    NodeDef::new(name, "AssignVariableOp", inputs, [("dtype", AttrValue::Type(dtype))])
}

pub(super) fn read_variable(name: &str, handle: &str, dtype: DataType) -> NodeDef {
    NodeDef::new(
        name,
        "ReadVariableOp",
        vec![handle.to_owned()],
        [("dtype", AttrValue::Type(dtype))],
    )
}

pub(super) fn strings<'a>(shape: &[i64], items: impl IntoIterator<Item = &'a str>) -> TensorProto {
    let items = items.into_iter().map(|item| Bytes::copy_from_slice(item.as_bytes())).collect();
    let tensor = Tensor::from_strings(shape, items).expect("the shape counts the items");
    TensorProto::from_tensor(DataType::STRING, &tensor)
}
