//! The object graph of a TensorFlow 2 model: its variables and functions, by their Python names.

use std::collections::VecDeque;

use tfmill_dialect_standard::func;
use tfmill_dialect_tensorflow::{saved_model, tf, types};
use tfmill_ir::{Attr, HashMap, Loc, Name, Type, sym};
use tfmill_wire::Bytes;
use tfmill_wire::checkpoint::Checkpoint;
use tfmill_wire::protobuf::decode;
use tfmill_wire::tensorflow::{
    MetaGraphDef, SavedConcreteFunction, SavedObjectGraph, StructuredValue, TrackableObjectGraph,
};

use super::signatures::{add_asset, asset_files};
use crate::Result;
use crate::import::attrs::{tensor_attr, tensor_proto_attr, tensor_type};
use crate::import::{Graph, Importer, argument_type};

const OBJECT_GRAPH_KEY: &str = "_CHECKPOINTABLE_OBJECT_GRAPH";

/// The checkpoint key of each object that is a variable.
fn checkpoint_keys(checkpoint: &Checkpoint) -> Result<HashMap<usize, String>> {
    if !checkpoint.contains(OBJECT_GRAPH_KEY) {
        return Ok(HashMap::default());
    }
    let (_, text) = checkpoint.read(OBJECT_GRAPH_KEY)?;
    let bytes =
        if text.is_empty() { Bytes::new() } else { Bytes::copy_from_slice(text.element(0)) };
    let objects = decode::<TrackableObjectGraph>(&bytes)?.nodes.into_iter().enumerate();
    let keys = objects.filter_map(|(id, object)| {
        let value = object.attributes.into_iter().find(|tensor| tensor.name == "VARIABLE_VALUE")?;
        Some((id, value.checkpoint_key))
    });
    Ok(keys.collect())
}

/// The nodes that the main graph passes for a function's captured variables, with their keys.
/// This finds variables that the restore op overlooks.
pub(super) fn captured_variables(
    meta: &MetaGraphDef,
    graph: &Graph<'_>,
    checkpoint: &Checkpoint,
) -> Result<Vec<(usize, String)>> {
    let Some(objects) = &meta.object_graph_def else { return Ok(Vec::new()) };
    let (objects, keys) = (objects.get()?, checkpoint_keys(checkpoint)?);
    let mut found = Vec::new();
    for (id, call) in graph.nodes.iter().enumerate() {
        let callee = call.function_attr("f").and_then(|f| objects.concrete_functions.get(&f.name));
        let Some(callee) = callee else { continue };
        let passed = graph.inputs(id)?.data.into_iter().rev();
        for (source, &object) in passed.zip(callee.get()?.bound_inputs.iter().rev()) {
            found.extend(source.node().zip(keys.get(&(object as usize)).cloned()));
        }
    }
    Ok(found)
}

/// What a function can capture: the symbol to bind, and the type of the bound argument.
type Bindings = HashMap<usize, (Name, Type)>;

/// Exports each variable, and each function that has one trace and captures no table.
pub(super) fn import(
    importer: &mut Importer<'_>,
    meta: &MetaGraphDef,
    objects: &SavedObjectGraph,
    open_checkpoint: &dyn Fn() -> Result<Checkpoint>,
) -> Result {
    let paths = python_paths(objects);
    let bindings = import_data(importer, meta, objects, &paths, open_checkpoint)?;
    for (object, path) in objects.nodes.iter().zip(&paths) {
        let name = match (&object.function, &object.bare_concrete_function) {
            (Some(function), _) if function.concrete_functions.len() == 1 => {
                &function.concrete_functions[0]
            }
            (_, Some(bare)) => &bare.concrete_function_name,
            _ => continue,
        };
        if let (Some(path), Some(concrete)) = (path, objects.concrete_functions.get(name)) {
            export_function(importer, path, name, &*concrete.get()?, &bindings)?;
        }
    }
    Ok(())
}

/// The shortest way to each object from the root, as in `layer.kernel`.
fn python_paths(objects: &SavedObjectGraph) -> Vec<Option<String>> {
    /// Longer paths are of no use as names, and would take quadratic space.
    const MAX_LENGTH: usize = 1024;
    let mut paths: Vec<Option<String>> = vec![None; objects.nodes.len()];
    let mut pending = VecDeque::from_iter(objects.nodes.first().map(|root| (root, String::new())));
    while let Some((object, prefix)) = pending.pop_front() {
        // A function's children are its own traces.
        for child in object.children.iter().filter(|_| object.function.is_none()) {
            let id = child.node_id as usize;
            if id > 0 && paths.get(id) == Some(&None) && prefix.len() < MAX_LENGTH {
                let path = paths[id].insert(format!("{prefix}{}", child.local_name));
                pending.push_back((&objects.nodes[id], format!("{path}.")));
            }
        }
    }
    paths
}

/// Adds a global tensor for each variable and constant, and the assets.
fn import_data(
    importer: &mut Importer<'_>,
    meta: &MetaGraphDef,
    objects: &SavedObjectGraph,
    paths: &[Option<String>],
    open_checkpoint: &dyn Fn() -> Result<Checkpoint>,
) -> Result<Bindings> {
    let has_variables = objects.nodes.iter().any(|object| object.variable.is_some());
    let checkpoint = has_variables.then(open_checkpoint).transpose()?;
    let keys = checkpoint.as_ref().map(checkpoint_keys).transpose()?.unwrap_or_default();
    let (graph, assets) = (Graph::new(&meta.graph_def.node)?, asset_files(meta)?);
    let mut bindings = Bindings::default();
    for (id, object) in objects.nodes.iter().enumerate() {
        let index = object.asset.as_ref().map(|asset| asset.asset_file_def_index as usize);
        if let Some((index, asset)) = index.and_then(|index| Some((index, assets.get(index)?))) {
            let ty = Type::tensor(&[], types::string());
            bindings.insert(id, (add_asset(importer, index, asset), ty));
            continue;
        }
        let constant =
            object.constant.as_ref().and_then(|constant| graph.find(&constant.operation));
        let constant = constant.and_then(|node| graph.nodes[node].tensor_attr("value"));
        let (ty, value) = match (&object.variable, &checkpoint, constant) {
            (Some(variable), Some(checkpoint), _) => {
                let key = keys.get(&id).filter(|key| checkpoint.contains(key));
                let stored = key.map(|key| checkpoint.read(key)).transpose()?;
                let value = stored.map(|(dtype, tensor)| tensor_attr(dtype, tensor)).transpose()?;
                (tensor_type(variable.dtype, variable.shape.as_ref())?, value)
            }
            (_, _, Some(tensor)) => {
                let value = tensor_proto_attr(tensor)?;
                (value.ty().expect("a tensor has a type"), Some(value))
            }
            _ => continue,
        };
        let suffix = paths[id].as_ref().map_or(String::new(), |path| format!("__{path}"));
        let symbol = importer.new_symbol(&format!("__sm_node{id}{suffix}"));
        let global = saved_model::GlobalTensor.at(Loc::UNKNOWN).attr(sym!("sym_name"), symbol);
        global
            .attr(sym!("type"), ty)
            .optional_attr(sym!("value"), value)
            .optional_attr(sym!("is_mutable"), object.variable.as_ref().map(|_| Attr::unit()))
            .attr(saved_model::attr::exported_names(), Attr::array(paths[id].clone()))
            .create(importer.ed.at_end(importer.module.body()));
        bindings.insert(id, (symbol, Type::tensor(&[], types::resource(&[ty]))));
    }
    Ok(bindings)
}

/// Adds a public function that calls the library's, with its captures bound.
fn export_function(
    importer: &mut Importer<'_>,
    path: &str,
    name: &str,
    concrete: &SavedConcreteFunction,
    bindings: &Bindings,
) -> Result {
    let def = importer.library.function(name)?;
    let bound = concrete.bound_inputs.iter().map(|&id| bindings.get(&(id as usize)).copied());
    let Some(bound) = bound.collect::<Option<Vec<_>>>() else { return Ok(()) };
    let arguments = &concrete.canonicalized_input_signature.tuple_value.values;
    let input_paths: Vec<_> = arguments.iter().flat_map(index_paths).collect();
    let output_paths = index_paths(&concrete.output_signature);
    let (inputs, outputs) = (&def.signature.input_arg, &def.signature.output_arg);
    // Sparse and other composite values have no index paths.
    if input_paths.len() + bound.len() != inputs.len() || output_paths.len() != outputs.len() {
        return Ok(());
    }

    let expected = (0..inputs.len()).map(|index| argument_type(&def, index));
    let expected = expected.collect::<Result<Vec<_>>>()?;
    let given = expected[..input_paths.len()].iter().copied().chain(bound.iter().map(|b| b.1));
    let (callee, symbol) = (importer.symbol_of(name)?, importer.new_symbol(path));
    let function = importer.add_function(symbol, &given.collect::<Vec<_>>());
    let ed = importer.ed.at_end(function.entry().expect("the function has a body"));
    let mut call =
        tf::StatefulPartitionedCall.at(Loc::UNKNOWN).attr(sym!("f"), Attr::symbol(callee));
    for (argument, expected) in function.arguments().zip(expected) {
        // A constant is bound as a resource, but passed by value.
        let held = types::only_subtype(argument.ty()).filter(|_| !types::is_resource(expected));
        let read = |ty| tf::ReadVariableOp.at(Loc::UNKNOWN).operand(argument).result(ty).value(ed);
        call = call.operand(held.map_or(argument, read));
    }
    for output in outputs {
        call = call.result(tensor_type(output.dtype, None)?);
    }
    for name in [sym!("config"), sym!("config_proto"), sym!("executor_type")] {
        call = call.attr(name, "");
    }
    func::Return.at(Loc::UNKNOWN).operands(call.create(ed).results()).create(ed);
    function.sync_signature(ed);

    let indexed = |path| vec![(saved_model::attr::index_path(), path)];
    let bind = |(symbol, _)| vec![(saved_model::attr::bound_input(), Attr::symbol(symbol))];
    let arg_attrs = input_paths.into_iter().map(indexed).chain(bound.into_iter().map(bind));
    importer.set_port_attrs(function, sym!("arg_attrs"), arg_attrs.collect());
    let res_attrs = output_paths.into_iter().map(indexed);
    importer.set_port_attrs(function, sym!("res_attrs"), res_attrs.collect());
    importer.ed.set_attr(*function, saved_model::attr::exported_names(), Attr::array([path]));
    Ok(())
}

/// The indices and keys that lead to each tensor of a nest, in the order of flattening.
fn index_paths(nest: &StructuredValue) -> Vec<Attr> {
    fn visit(nest: &StructuredValue, path: &mut Vec<Attr>, found: &mut Vec<Attr>) {
        if nest.tensor_spec_value.is_some() {
            found.push(Attr::array(path.iter().copied()));
        }
        let items = nest.list_value.values.iter().chain(&nest.tuple_value.values);
        let items = (0i64..).map(Attr::from).zip(items);
        let fields = nest.dict_value.fields.iter();
        let members = nest.named_tuple_value.values.iter().map(|pair| (&pair.key, &pair.value));
        let named = fields.chain(members).map(|(key, value)| (Attr::string(key), value));
        for (step, inner) in items.chain(named) {
            path.push(step);
            visit(inner, path, found);
            path.pop();
        }
    }
    let mut found = Vec::new();
    visit(nest, &mut Vec::new(), &mut found);
    found
}
