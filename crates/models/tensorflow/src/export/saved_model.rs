//! A module as a SavedModel.
//!
//! Signatures and initializers are laid side by side in one graph, where they share variables,
//! tables and constants. There is no object graph: servers and both of Python's loaders do without.

use std::collections::BTreeMap;

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{Interface, executor, saved_model, tf, types};
use tfmill_ir::{Attr, Dict, HashMap, HashSet, Name, Op, OpKind, Result, Tensor, Type, sym};
use tfmill_wire::tensorflow::{
    AssetFileDef, AttrValue, CollectionDef, CooSparse, DataType, GraphDef, MetaGraphDef,
    MetaInfoDef, NodeDef, NodeList, SavedModel, SignatureDef, TensorInfo,
};

use super::body::{Body, Spelling};
use super::library::export_library;
use super::names::Names;
use super::saver::{add_saver, assign_variable, read_variable, strings};
use super::{Style, after, identity, placeholder, required_data_type, versions};
use crate::{PREDICT_METHOD, SERVING_TAG};
use tfmill_tensorflow_proto::shape;

pub struct ExportedModel {
    pub model: SavedModel,
    /// The content of the checkpoint.
    pub variables: BTreeMap<String, (DataType, Tensor)>,
    /// The files that must be in the folder `assets`.
    pub assets: Vec<String>,
}

/// `signatures` gives each function its name.
pub fn export_saved_model(module: Op, signatures: &[(String, Function)]) -> Result<ExportedModel> {
    let mut builder = Builder { names: Names::new(Style::Serving), ..Builder::default() };
    let mut meta = MetaGraphDef::default();
    let initializers = saved_model::initializers(module);
    for (name, function) in signatures {
        meta.signature_def.insert(name.clone(), builder.add_signature(name, *function)?);
    }
    if let Some(node) = builder.add_initializers(&initializers)? {
        let collection =
            CollectionDef { node_list: NodeList { value: vec![node] }, ..CollectionDef::default() };
        meta.collection_def.insert("saved_model_main_op".into(), collection);
    }
    let Builder { mut nodes, mut names, variables, assets, .. } = builder;
    if !variables.is_empty() {
        let saved: Vec<_> = variables.iter().map(|(key, value)| (key.as_str(), value.0)).collect();
        meta.saver_def = Some(add_saver(&mut nodes, &mut names, &saved));
    }

    let graphs: Vec<Function> = signatures.iter().map(|pair| pair.1).chain(initializers).collect();
    let library = Some(export_library(&graphs, &[], Style::Serving)?);
    meta.graph_def =
        GraphDef { node: nodes, library, versions: Some(versions(module)), ..GraphDef::default() };
    meta.meta_info_def = MetaInfoDef { tags: tags(module), ..MetaInfoDef::default() };
    let files = assets.iter().map(|asset| asset.filename.clone()).collect();
    meta.asset_file_def = assets;
    let model = SavedModel { saved_model_schema_version: 1, meta_graphs: vec![meta] };
    Ok(ExportedModel { model, variables, assets: files })
}

fn tags(module: Op) -> Vec<String> {
    match module.attr(sym!("tf.tags")).and_then(Attr::as_array) {
        Some(tags) => tags.iter().filter_map(|tag| tag.as_str()).map(str::to_owned).collect(),
        None => vec![SERVING_TAG.to_owned()],
    }
}

#[derive(Default)]
struct Builder {
    nodes: Vec<NodeDef>,
    names: Names,
    variables: BTreeMap<String, (DataType, Tensor)>,
    assets: Vec<AssetFileDef>,
    /// The node for each global tensor and asset.
    bound: HashMap<Op, String>,
    /// The nodes that functions have in common, by [`identity_of`].
    shared: HashMap<(OpKind, Dict, Option<Name>), String>,
    /// The nodes that initializing must run, of those added so far.
    initializing: Vec<String>,
}

impl Builder {
    fn add_signature(&mut self, name: &str, function: Function) -> Result<SignatureDef> {
        let method_name = function.str_attr(sym!("tf.method_name")).unwrap_or(PREDICT_METHOD);
        let mut signature =
            SignatureDef { method_name: method_name.into(), ..SignatureDef::default() };
        let interface = Interface::of(function);
        let key_of = |port: &str| port.strip_suffix(":0").unwrap_or(port).to_owned();
        let mut arguments = Vec::new();
        for (index, &ty) in function.inputs().iter().enumerate() {
            arguments.push(match saved_model::bound_input(function, index) {
                Some(asset) if asset.is(saved_model::Asset) => self.remembered_path(asset),
                Some(global) => self.variable(global)?,
                None => {
                    let key = key_of(&interface.inputs[index]);
                    let node = self.names.claim(&format!("{name}_{key}"));
                    self.nodes.push(placeholder(*function, &node, ty)?);
                    signature.inputs.insert(key, tensor_info(function, &node, ty)?);
                    node
                }
            });
        }
        let body = self.add_body(function, arguments, &[])?;
        for (port, result) in interface.outputs.iter().zip(body.results()) {
            let node = self.names.claim(&format!("{name}/{}", key_of(port)));
            let info = tensor_info(function, &node, result.ty())?;
            let mut inputs = vec![body.tensor_name(result)?];
            inputs.extend(body.control_results().map(after));
            self.nodes.push(identity(&node, info.dtype, inputs));
            signature.outputs.insert(key_of(port), info);
        }
        join_sparse_parts(&mut signature.inputs);
        join_sparse_parts(&mut signature.outputs);
        Ok(signature)
    }

    /// Gives the node that runs them all, one after the other.
    fn add_initializers(&mut self, initializers: &[Function]) -> Result<Option<String>> {
        for &function in initializers {
            let mut arguments = Vec::new();
            for index in 0..function.inputs().len() {
                arguments.push(match saved_model::bound_input(function, index) {
                    Some(asset) if asset.is(saved_model::Asset) => self.asset_path(asset),
                    Some(global) => self.variable(global)?,
                    None => return Err(function.error("is an initializer, but takes an input")),
                });
            }
            let earlier = Vec::from_iter(self.join_initializing());
            let body = self.add_body(function, arguments, &earlier)?;
            self.initializing.extend(body.control_results().map(str::to_owned));
        }
        Ok(self.join_initializing())
    }

    fn join_initializing(&mut self) -> Option<String> {
        let inputs: Vec<String> = self.initializing.iter().map(|node| after(node)).collect();
        (!inputs.is_empty()).then_some(())?;
        let node = self.names.claim("initialize");
        self.nodes.push(NodeDef::new(&node, "NoOp", inputs, []));
        self.initializing = vec![node.clone()];
        Some(node)
    }

    /// Adds the nodes of a function, which start once those in `earlier` have run.
    fn add_body(
        &mut self,
        function: Function,
        arguments: Vec<String>,
        earlier: &[String],
    ) -> Result<Body> {
        let mut body = Body::of(function, Spelling::Graph, Style::Serving)?;
        let mut given: HashSet<String> = arguments.iter().cloned().collect();
        let mut unwritten = HashSet::default();
        for (island, key) in body.ops().filter_map(|op| Some((op, identity_of(op)?))) {
            let name = self.shared.entry(key).or_insert_with(|| {
                let name = self.names.claim_for(super::body::inner(island));
                unwritten.insert(name.clone());
                name
            });
            given.insert(name.clone());
            body.node_names.insert(island, name.clone());
        }
        body.argument_names = arguments;
        std::mem::swap(&mut body.names, &mut self.names);
        let nodes = body.nodes()?;
        std::mem::swap(&mut body.names, &mut self.names);

        for mut node in nodes {
            if given.contains(&node.name) {
                self.nodes.extend(unwritten.remove(&node.name).then_some(node));
                continue;
            }
            if node.input.iter().all(|input| given.contains(input.trim_start_matches('^'))) {
                node.input.extend(earlier.iter().map(|node| after(node)));
            }
            self.nodes.push(node);
        }
        Ok(body)
    }

    /// The handle of a global tensor.
    fn variable(&mut self, global: Op) -> Result<String> {
        if let Some(node) = self.bound.get(&global) {
            return Ok(node.clone());
        }
        let ty = global.type_attr(sym!("type")).expect("a global tensor has a type");
        let dtype = required_data_type(global, ty)?;
        let node =
            self.add_handle(&global.symbol_name().expect("a global tensor has a name"), dtype, ty);
        if let Some(value) = global.attr(sym!("value")) {
            let tensor = tfmill_tensorflow_proto::tensor(value)
                .filter(|tensor| Some(tensor.dtype()) == dtype.storage());
            let tensor =
                tensor.ok_or_else(|| global.error("has a value that a checkpoint cannot hold"))?;
            self.variables.insert(node.clone(), (dtype, tensor));
        }
        self.bound.insert(global, node.clone());
        Ok(node)
    }

    fn add_handle(&mut self, name: &str, dtype: DataType, ty: Type) -> String {
        let node = self.names.claim(name);
        let attrs = [
            ("container", AttrValue::string("")),
            ("dtype", AttrValue::Type(dtype)),
            ("shape", AttrValue::Shape(shape(ty))),
            ("shared_name", AttrValue::string(&node)),
        ];
        self.nodes.push(NodeDef::new(&node, "VarHandleOp", vec![], attrs));
        node
    }

    /// The node that a loader feeds with the asset's path, while it initializes.
    fn asset_path(&mut self, asset: Op) -> String {
        let node = self.bound.entry(asset).or_insert_with(|| {
            let path = asset.str_attr(sym!("filename")).unwrap_or_default();
            let filename = path.strip_prefix("assets/").unwrap_or(path);
            let node = self.names.claim("asset_path");
            self.nodes.push(NodeDef::constant(&node, strings(&[], [filename])));
            let tensor_info = TensorInfo { name: format!("{node}:0"), ..TensorInfo::default() };
            self.assets.push(AssetFileDef { tensor_info, filename: filename.to_owned() });
            node
        });
        node.clone()
    }

    /// The asset's path for a signature, which gets it from a variable.
    fn remembered_path(&mut self, asset: Op) -> String {
        let (path, dtype) = (self.asset_path(asset), DataType::STRING);
        let handle =
            self.add_handle(&format!("{path}/kept"), dtype, Type::tensor(&[], types::string()));
        let [assign, read] =
            ["assign", "read"].map(|verb| self.names.claim(&format!("{path}/{verb}")));
        self.nodes.push(assign_variable(&assign, &handle, &path, dtype));
        self.nodes.push(read_variable(&read, &handle, dtype));
        self.initializing.push(assign);
        read
    }
}

/// What makes a constant or a resource the same one in two functions. Python's loader would give
/// each node of a table its own content.
fn identity_of(island: Op) -> Option<(OpKind, Dict, Option<Name>)> {
    let op = executor::wrapped_op(island)
        .filter(|op| op.operand_count() + island.operand_count() == 0)?;
    let is_named = op.str_attr(sym!("shared_name")).is_some_and(|name| !name.is_empty());
    let node = match op.is(tf::Const) || is_named {
        true => None,
        false if op.has_attr(sym!("shared_name")) => Some(op.loc().layer_name()?),
        false => return None,
    };
    Some((op.kind(), op.attrs(), node))
}

fn tensor_info(function: Function, node: &str, ty: Type) -> Result<TensorInfo> {
    let dtype = required_data_type(*function, ty)?;
    Ok(TensorInfo {
        name: format!("{node}:0"),
        dtype,
        tensor_shape: Some(shape(ty)),
        ..TensorInfo::default()
    })
}

/// Makes one sparse tensor `x` of `x/dense_shape`, `x/indices` and `x/values` again.
fn join_sparse_parts(ports: &mut BTreeMap<String, TensorInfo>) {
    let keys = ports.keys().filter_map(|key| key.strip_suffix("/dense_shape"));
    for key in keys.map(str::to_owned).collect::<Vec<_>>() {
        let parts = ["dense_shape", "indices", "values"].map(|part| format!("{key}/{part}"));
        if ports.contains_key(&key) || !parts.iter().all(|part| ports.contains_key(part)) {
            continue;
        }
        let [dense_shape, indices, values] =
            parts.map(|part| ports.remove(&part).unwrap_or_default());
        let coo_sparse = Some(CooSparse {
            values_tensor_name: values.name,
            indices_tensor_name: indices.name,
            dense_shape_tensor_name: dense_shape.name,
        });
        ports.insert(key, TensorInfo { dtype: values.dtype, coo_sparse, ..TensorInfo::default() });
    }
}
