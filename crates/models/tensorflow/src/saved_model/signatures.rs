//! Signatures, initializers and assets.

use std::collections::BTreeMap;

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{saved_model, types};
use tfmill_ir::{Attr, Loc, Name, Type, sym};
use tfmill_wire::protobuf::decode;
use tfmill_wire::tensorflow::{AssetFileDef, DataType, MetaGraphDef, SignatureDef, TensorInfo};

use crate::import::attrs::tensor_type;
use crate::import::{Body, Graph, Importer};
use crate::{Error, PREDICT_METHOD, Result};

/// Signatures with this prefix only name the ops that initialize or train.
const RESERVED_PREFIX: &str = "__saved_model_";

/// The names of the signatures to import.
pub(super) fn choose(meta: &MetaGraphDef, wanted: &[String]) -> Result<Vec<String>> {
    let names = meta.signature_def.keys().filter(|name| !name.starts_with(RESERVED_PREFIX));
    let mut known: Vec<String> = names.cloned().collect();
    if let Some(name) = wanted.iter().find(|name| !known.contains(name)) {
        return Err(Error::UnknownName { what: "signature", name: name.clone(), known });
    }
    known.retain(|name| wanted.is_empty() || wanted.contains(name));
    Ok(known)
}

/// Whether each node of the main graph is part of a chosen signature or of the initializer.
pub(super) fn live_nodes(meta: &MetaGraphDef, chosen: &[String]) -> Result<Vec<bool>> {
    let whole = Graph::new(&meta.graph_def.node)?;
    let mut is_live = vec![false; whole.nodes.len()];
    let mut mark = |graph: &Graph<'_>, roots: Vec<usize>| {
        let needed = graph.needed_by(roots)?;
        is_live.iter_mut().zip(needed).for_each(|(live, inputs)| *live |= inputs.is_some());
        Ok::<_, Error>(())
    };
    for name in chosen {
        let ends = Ends::of(&meta.signature_def[name]);
        let graph = ends.cut(&whole).map_err(|error| error.within("signature", name))?;
        let fetched = ends.outputs.iter().filter_map(|port| graph.source(port.tensor).ok()?.node());
        mark(&graph, fetched.collect())?;
    }
    if let Some(name) = initializer(meta) {
        mark(&whole, vec![find(&whole, name)?.0])?;
    }
    Ok(is_live)
}

/// The node that prepares tables and the like, once the variables are restored.
fn initializer(meta: &MetaGraphDef) -> Option<&str> {
    const KEY: &str = "__saved_model_init_op";
    let in_signature = meta.signature_def.get(KEY).and_then(|signature| signature.outputs.get(KEY));
    let in_collection = |key: &str| meta.collection_def.get(key)?.node_list.value.first();
    let name = in_signature.map(|info| &info.name);
    name.or(in_collection("saved_model_main_op"))
        .or(in_collection("legacy_init_op"))
        .map(|name| &name[..])
}

fn find(graph: &Graph<'_>, tensor: &str) -> Result<(usize, usize)> {
    graph.find_tensor(tensor).ok_or_else(|| Error::new(format!("`{tensor}` is not in the graph")))
}

/// A dense input or output. Sparse and ragged ones have a port for each of their parts.
struct Port<'a> {
    key: String,
    tensor: &'a str,
    info: Option<&'a TensorInfo>,
}

struct Ends<'a> {
    inputs: Vec<Port<'a>>,
    outputs: Vec<Port<'a>>,
}

impl<'a> Ends<'a> {
    fn of(signature: &'a SignatureDef) -> Self {
        Self { inputs: ports(&signature.inputs), outputs: ports(&signature.outputs) }
    }

    fn cut(&self, whole: &Graph<'a>) -> Result<Graph<'a>> {
        let mut graph = whole.clone();
        for port in &self.inputs {
            graph.feed(find(whole, port.tensor)?);
        }
        Ok(graph)
    }
}

fn ports(infos: &BTreeMap<String, TensorInfo>) -> Vec<Port<'_>> {
    let mut ports = Vec::new();
    for (key, info) in infos {
        if let Some(sparse) = &info.coo_sparse {
            let parts = [
                ("dense_shape", &sparse.dense_shape_tensor_name),
                ("indices", &sparse.indices_tensor_name),
                ("values", &sparse.values_tensor_name),
            ];
            for (part, tensor) in parts {
                ports.push(Port { key: format!("{key}/{part}"), tensor, info: None });
            }
        } else if let Some(composite) = &info.composite_tensor {
            for (index, info) in composite.components.iter().enumerate() {
                ports.push(Port {
                    key: format!("{key}/{index}"),
                    tensor: &info.name,
                    info: Some(info),
                });
            }
        } else {
            ports.push(Port { key: key.clone(), tensor: &info.name, info: Some(info) });
        }
    }
    ports
}

/// `restore_node` runs before the initializer.
pub(super) fn import(
    importer: &mut Importer<'_>,
    meta: &MetaGraphDef,
    chosen: &[String],
    restore_node: Option<&str>,
) -> Result {
    let graph = Graph::new(&meta.graph_def.node)?;
    let symbols: Vec<Name> = chosen.iter().map(|name| importer.new_symbol(name)).collect();
    let at_end = importer.ed.at_end(importer.module.body());
    let session = saved_model::SessionInitializer.at(Loc::UNKNOWN).create(at_end);

    let mut assets = Vec::new();
    for (index, asset) in asset_files(meta)?.iter().enumerate() {
        let symbol = add_asset(importer, index, asset);
        assets.push((find(&graph, &asset.tensor_info.name)?, symbol));
    }
    let mut initializers = Vec::new();
    for (node, kind) in [(restore_node, "restore_op"), (initializer(meta), "init_op")] {
        if let Some(node) = node {
            initializers.push(import_initializer(importer, &graph, node, kind, &assets)?);
        }
    }
    let initializers = Attr::array(initializers.into_iter().map(Attr::symbol));
    importer.ed.set_attr(session, sym!("initializers"), initializers);

    for (name, symbol) in chosen.iter().zip(symbols) {
        let ends = Ends::of(&meta.signature_def[name]);
        let function = import_signature(importer, &graph, name, symbol, &ends)
            .map_err(|error| error.within("signature", name))?;
        let method = &meta.signature_def[name].method_name;
        if !["", PREDICT_METHOD].contains(&method.as_str()) {
            importer.ed.set_attr(*function, sym!("tf.method_name"), method.as_str());
        }
    }
    Ok(())
}

pub(super) fn asset_files(meta: &MetaGraphDef) -> Result<Vec<AssetFileDef>> {
    match meta.collection_def.get("saved_model_assets") {
        Some(collection) if meta.asset_file_def.is_empty() => {
            collection.any_list.value.iter().map(|any| Ok(decode(&any.value)?)).collect()
        }
        _ => Ok(meta.asset_file_def.clone()),
    }
}

pub(super) fn add_asset(importer: &mut Importer<'_>, index: usize, asset: &AssetFileDef) -> Name {
    let symbol = importer.new_symbol(&format!("__tf_saved_model_asset{index}_{}", asset.filename));
    let op = saved_model::Asset.at(Loc::UNKNOWN).attr(sym!("sym_name"), symbol);
    let op = op.attr(sym!("filename"), format!("assets/{}", asset.filename));
    op.create(importer.ed.at_end(importer.module.body()));
    symbol
}

fn import_initializer(
    importer: &mut Importer<'_>,
    whole: &Graph<'_>,
    node: &str,
    kind: &str,
    assets: &[((usize, usize), Name)],
) -> Result<Name> {
    let mut graph = whole.clone();
    let assets = if kind == "init_op" { assets } else { &[] };
    assets.iter().for_each(|&(tensor, _)| graph.feed(tensor));
    let symbol = importer.new_symbol(node);
    let path = Type::tensor(&[], types::string());
    let function = importer.add_function(symbol, &vec![path; assets.len()]);
    let bind = |&(_, asset)| vec![(saved_model::attr::bound_input(), Attr::symbol(asset))];
    importer.set_port_attrs(function, sym!("arg_attrs"), assets.iter().map(bind).collect());
    let exported = Attr::array([format!("__tf_saved_model_session_initializer_{symbol}")]);
    importer.ed.set_attr(*function, saved_model::attr::exported_names(), exported);
    importer.ed.set_attr(*function, saved_model::attr::initializer_type(), kind);
    let targets = vec![find(whole, node)?.0];
    let body = Body { graph: &graph, fetches: vec![], targets, keeps_all: false, scope: "" };
    importer.fill(function, &body)?;
    Ok(symbol)
}

fn import_signature<'a>(
    importer: &mut Importer<'_>,
    whole: &Graph<'a>,
    name: &str,
    symbol: Name,
    ends: &Ends<'a>,
) -> Result<Function> {
    let graph = ends.cut(whole)?;
    let input_type = |port: &Port<'_>| match port.info {
        Some(info) if info.dtype != DataType::INVALID => {
            tensor_type(info.dtype.without_ref(), info.tensor_shape.as_ref())
        }
        _ => importer.tensor_type(whole, find(whole, port.tensor)?),
    };
    let inputs = ends.inputs.iter().map(input_type).collect::<Result<Vec<_>>>()?;
    let function = importer.add_function(symbol, &inputs);
    let fetches =
        ends.outputs.iter().map(|port| graph.source(port.tensor)).collect::<Result<_>>()?;
    let body = Body { graph: &graph, fetches, targets: vec![], keeps_all: false, scope: "" };
    importer.fill(function, &body)?;

    let tensors = |ports: &[Port<'a>]| ports.iter().map(|port| port.tensor).collect::<Vec<_>>();
    importer.set_entry_names(function, &tensors(&ends.inputs), &tensors(&ends.outputs));
    let path =
        |port: &Port<'_>| vec![(saved_model::attr::index_path(), Attr::array([&port.key[..]]))];
    importer.set_port_attrs(function, sym!("arg_attrs"), ends.inputs.iter().map(path).collect());
    importer.set_port_attrs(function, sym!("res_attrs"), ends.outputs.iter().map(path).collect());
    importer.ed.set_attr(*function, saved_model::attr::exported_names(), Attr::array([name]));
    Ok(function)
}
