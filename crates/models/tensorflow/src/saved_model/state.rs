//! Gives the main graph's variables and tables their values from the checkpoint.
//!
//! A resource variable's value is set aside, for lifting to a global tensor. So is that of a
//! reference variable that is only read, which becomes a resource variable here. What is left,
//! written references and mutable tables, gets a new restore op that assigns constants.

use tfmill_dialect_tensorflow::tf::registry::OpDef;
use tfmill_ir::{Attr, HashMap, HashSet, Name, Tensor, parallel, shapes_compatible};
use tfmill_wire::checkpoint::Checkpoint;
use tfmill_wire::tensorflow::{
    AttrValue, DataType, MetaGraphDef, NodeDef, TensorProto, TensorShapeProto,
};

use super::object_graph;
use super::restore::{self, Entry, Saved};
use crate::error::bail;
use crate::import::Graph;
use crate::import::attrs::tensor_attr;
use crate::{Error, Result};

/// The `shared_name` that asks for a fresh resource.
const ANONYMOUS: &str = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";
/// The prefix of the nodes that are added.
const RESTORE: &str = "restore_from_constants";

#[derive(Default)]
pub(super) struct State {
    pub variables: HashMap<Name, Attr>,
    pub restore_node: Option<String>,
}

type Value = (DataType, Tensor);

pub(super) fn load(
    meta: &mut MetaGraphDef,
    is_live: &[bool],
    open_checkpoint: &dyn Fn() -> Result<Checkpoint>,
) -> Result<State> {
    meta.graph_def.node.iter_mut().for_each(name_resource);
    let graph = Graph::new(&meta.graph_def.node)?;
    let written = written_references(&graph, is_live);
    let values = read_values(meta, &graph, is_live, open_checkpoint)?;

    let nodes = &mut meta.graph_def.node;
    let (mut state, mut assignments) = (State::default(), Vec::new());
    for (id, values) in values {
        match &values[..] {
            [(dtype, tensor)] if !written.contains(&id) => {
                let name = Name::new(nodes[id].str_attr("shared_name").unwrap_or_default());
                state.variables.insert(name, tensor_attr(*dtype, tensor.clone())?);
                if nodes[id].op != "VarHandleOp" {
                    read_through_handle(nodes, id, tensor.shape());
                }
            }
            values => assignments.push(format!("^{}", assign_constants(nodes, id, values))),
        }
    }
    if !assignments.is_empty() {
        nodes.push(NodeDef::new(RESTORE, "NoOp", assignments, []));
        state.restore_node = Some(RESTORE.to_owned());
    }
    Ok(state)
}

fn is_variable(node: &NodeDef) -> bool {
    matches!(node.op.as_str(), "VarHandleOp" | "VariableV2" | "Variable")
}

/// Signatures become separate functions, which can share a resource only by its name.
fn name_resource(node: &mut NodeDef) {
    let is_table = node.op.contains("HashTable");
    if !is_variable(node) && !is_table {
        return;
    }
    let shared = node.str_attr("shared_name").filter(|name| !["", ANONYMOUS].contains(name));
    let name = shared.unwrap_or(&node.name);
    let name = match node.str_attr("container") {
        Some(container) if !container.is_empty() && !is_table => format!("{container}/{name}"),
        _ => name.to_owned(),
    };
    node.attr.insert("shared_name".into(), AttrValue::string(&name));
}

/// The nodes that a live node takes by reference.
fn written_references(graph: &Graph<'_>, is_live: &[bool]) -> HashSet<usize> {
    let mut written = HashSet::default();
    for (node, _) in graph.nodes.iter().zip(is_live).filter(|(_, is_live)| **is_live) {
        let Some(def) = OpDef::named(&node.op) else { continue };
        let has_lists = def.inputs.iter().any(|arg| arg.count.is_some() && arg.is_ref);
        let by_reference = |&(index, _): &(usize, _)| {
            has_lists || def.inputs.get(index).is_some_and(|arg| arg.is_ref)
        };
        let inputs = node.input.iter().enumerate().filter(by_reference);
        written.extend(inputs.filter_map(|(_, input)| Some(graph.find_tensor(input)?.0)));
    }
    written
}

/// The value of each live variable that has one, and the keys and values of each live table.
fn read_values(
    meta: &MetaGraphDef,
    graph: &Graph<'_>,
    is_live: &[bool],
    open_checkpoint: &dyn Fn() -> Result<Checkpoint>,
) -> Result<Vec<(usize, Vec<Value>)>> {
    let mut saved = restore::trace(meta, graph)?;
    let live = || (0..is_live.len()).filter(|&id| is_live[id]);
    let is_stateful = |id: usize| is_variable(&graph.nodes[id]) || saved.contains_key(&id);
    let wanted: Vec<usize> = live().filter(|&id| is_stateful(id)).collect();
    if saved.is_empty() && meta.object_graph_def.is_none() || wanted.is_empty() {
        return Ok(Vec::new());
    }
    let checkpoint = open_checkpoint()?;
    let is_understood = |saved: Option<&Saved>| !matches!(saved, None | Some(Saved::Computed));
    if !wanted.iter().all(|id| is_understood(saved.get(id))) {
        for (id, key) in object_graph::captured_variables(meta, graph, &checkpoint)? {
            if !is_understood(saved.get(&id)) {
                saved.insert(id, Saved::Variable(Entry { key, slice: String::new() }));
            }
        }
    }

    let restored: Vec<_> = wanted.iter().filter_map(|id| Some((*id, saved.get(id)?))).collect();
    let read_one = |&(id, saved): &(usize, &Saved)| {
        let node = &graph.nodes[id];
        let values = read(&checkpoint, node, saved);
        Ok((id, values.map_err(|error| error.within("variable", &node.name))?))
    };
    // Verifying checksums reads every weight, so large ones are worth the threads.
    const FEWEST_BYTES: usize = 2 << 20;
    match checkpoint.byte_len() < FEWEST_BYTES {
        true => restored.iter().map(read_one).collect(),
        false => parallel::map(&restored, read_one).into_iter().collect(),
    }
}

fn read(checkpoint: &Checkpoint, node: &NodeDef, saved: &Saved) -> Result<Vec<Value>> {
    let read = |entry: &Entry| checkpoint.read_slice(&entry.key, &entry.slice).map_err(Error::from);
    let (dtype, tensor) = match saved {
        Saved::Variable(entry) if is_variable(node) => read(entry)?,
        Saved::Table { keys, values } => return Ok(vec![read(keys)?, read(values)?]),
        _ => bail!("it is restored by a computation, which is not supported"),
    };
    let shape = node.shape_attr("shape").filter(|_| node.op != "Variable");
    let shape = shape.map_or(Ok(None), TensorShapeProto::sizes)?;
    if node.type_attr("dtype") != Some(dtype)
        || !shapes_compatible(shape.as_deref(), Some(tensor.shape()))
    {
        bail!("the checkpoint has {dtype} {:?}, which does not fit it", tensor.shape());
    }
    Ok(vec![(dtype, tensor)])
}

/// Turns a reference variable into a read of a new resource variable.
fn read_through_handle(nodes: &mut Vec<NodeDef>, id: usize, shape: &[i64]) {
    let variable = &mut nodes[id];
    let mut handle =
        NodeDef::new(&format!("{}/{RESTORE}", variable.name), "VarHandleOp", vec![], []);
    handle.attr = variable.attr.clone();
    handle.attr.remove("_output_shapes");
    handle.attr.insert("shape".into(), AttrValue::Shape(TensorShapeProto::new(Some(shape))));
    variable.op = "ReadVariableOp".into();
    variable.input.insert(0, handle.name.clone());
    variable.attr.retain(|name, _| name == "dtype" || name == "_output_shapes");
    nodes.push(handle);
}

/// Adds a node that gives a reference variable its value or a table its keys and values, and
/// returns that node's name.
fn assign_constants(nodes: &mut Vec<NodeDef>, id: usize, values: &[Value]) -> String {
    let name = format!("{RESTORE}/{}", nodes[id].name);
    let mut inputs = vec![nodes[id].name.clone()];
    let (op, type_attrs) = match (values.len(), nodes[id].op.ends_with("V2")) {
        (1, _) => ("Assign", &["T"][..]),
        (_, true) => ("LookupTableImportV2", &["Tin", "Tout"][..]),
        (_, false) => ("LookupTableImport", &["Tin", "Tout"][..]),
    };
    for (index, (dtype, tensor)) in values.iter().enumerate() {
        inputs.push(format!("{name}/{index}"));
        nodes.push(NodeDef::constant(&inputs[index + 1], TensorProto::from_tensor(*dtype, tensor)));
    }
    let types =
        type_attrs.iter().zip(values).map(|(&name, value)| (name, AttrValue::Type(value.0)));
    nodes.push(NodeDef::new(&name, op, inputs, types));
    name
}
