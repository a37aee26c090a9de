//! A GraphDef as `tf-mlir-translate` imports it: every node is kept, and the caller says what the
//! ends of `@main` are. The messages are upstream's.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf::device_name::DeviceName;
use tfmill_dialect_tensorflow::tf::registry::OpDef;
use tfmill_dialect_tensorflow::types;
use tfmill_ir::{Attr, Dict, HashSet, Name, Op, Type, sym};
use tfmill_wire::tensorflow::{AttrValue, GraphDef, NodeDef};

use super::attrs::element_type;
use super::function::described_type;
use super::{Body, Graph, Importer, Source};
use crate::error::bail;
use crate::{Error, Result};

/// A tensor that becomes an argument.
#[derive(Clone, Debug)]
pub struct TypedFeed {
    pub name: String,
    /// By default, that of the tensor.
    pub element: Option<Type>,
    /// `None` for an unknown rank.
    pub shape: Option<Vec<i64>>,
}

#[derive(Clone, Debug, Default)]
pub struct TranslateOptions {
    pub inputs: Vec<TypedFeed>,
    pub outputs: Vec<String>,
    pub control_outputs: Vec<String>,
    /// Drops the nodes that no output needs.
    pub prunes: bool,
    /// Takes the ends from `_Arg` and `_Retval` nodes.
    pub as_function: bool,
    /// Takes a `LegacyFedInput` for a `Placeholder`.
    pub converts_legacy_inputs: bool,
    /// Gives a `shared_name` to the resources that rely on their node's name.
    pub names_resources: bool,
    pub trusts_recorded_shapes: bool,
    /// Gives each function a `tf._original_func_name`.
    pub records_function_names: bool,
    pub allows_soft_placement: bool,
    pub xla_device_type: String,
    /// Ops that TensorFlow itself does not have.
    pub custom_ops: Vec<tfmill_wire::tensorflow::OpDef>,
}

/// The arguments and results of `@main`.
#[derive(Default)]
struct Ends<'a> {
    inputs: Vec<End<'a, Type>>,
    outputs: Vec<End<'a, Source<'a>>>,
}

/// A name, what it stands for, and its attributes.
type End<'a, T> = (&'a str, T, Vec<(Name, Attr)>);

pub fn translate_graph(mut graph_def: GraphDef, options: &TranslateOptions) -> Result<Op> {
    if options.converts_legacy_inputs {
        graph_def.node.iter_mut().for_each(|node| convert_legacy_input(node, &options.inputs));
    }
    let mut importer = Importer::new(&graph_def)?;
    importer.translation = Some(options);
    importer.trusts_recorded_shapes = options.trusts_recorded_shapes;
    let mut graph = Graph::new(&graph_def.node)?;
    let Ends { inputs, outputs } = match options.as_function {
        true => importer.marked_ends(&mut graph)?,
        false => importer.named_ends(&mut graph, options)?,
    };
    let targets = control_outputs(&graph, &options.control_outputs)?;

    let symbol = importer.new_symbol("main");
    let main = importer.add_function(symbol, &Vec::from_iter(inputs.iter().map(|input| input.1)));
    let has_roots = !(outputs.is_empty() && targets.is_empty());
    if has_roots || !inputs.is_empty() || options.as_function {
        let names = Dict::new([
            (sym!("inputs"), Vec::from_iter(inputs.iter().map(|input| input.0)).join(",").into()),
            (
                sym!("outputs"),
                Vec::from_iter(outputs.iter().map(|output| output.0)).join(",").into(),
            ),
            (sym!("control_outputs"), options.control_outputs.join(",").into()),
        ]);
        importer.ed.set_attr(*main, sym!("tf.entry_function"), names);
    }
    if options.as_function {
        importer.mark_placement(main, options);
    }
    let fetches = outputs.iter().map(|output| output.1).collect();
    let keeps_all = !(options.prunes && has_roots);
    importer.fill(main, &Body { graph: &graph, fetches, targets, keeps_all, scope: "" })?;
    importer.set_port_attrs(
        main,
        sym!("arg_attrs"),
        inputs.into_iter().map(|input| input.2).collect(),
    );
    importer.set_port_attrs(
        main,
        sym!("res_attrs"),
        outputs.into_iter().map(|output| output.2).collect(),
    );
    importer.finish(false)
}

fn control_outputs(graph: &Graph<'_>, names: &[String]) -> Result<Vec<usize>> {
    if names.iter().collect::<HashSet<_>>().len() < names.len() {
        bail!("Control outputs must be unique");
    }
    let find = |name: &String| {
        graph.find(name).ok_or_else(|| Error::new(format!("Control output '{name}' is missing")))
    };
    names.iter().map(find).collect()
}

fn convert_legacy_input(node: &mut NodeDef, feeds: &[TypedFeed]) {
    if node.op == "LegacyFedInput" && feeds.iter().any(|feed| feed.name == node.name) {
        let dtype = node.list_attr("output_types").and_then(|list| list.types.first().copied());
        let dtype = dtype.map(|dtype| ("dtype", AttrValue::Type(dtype)));
        *node = NodeDef::new(&node.name, "Placeholder", vec![], dtype);
    }
}

impl Importer<'_> {
    fn named_ends<'g>(
        &mut self,
        graph: &mut Graph<'g>,
        options: &'g TranslateOptions,
    ) -> Result<Ends<'g>> {
        let mut ends = Ends::default();
        for feed in &options.inputs {
            let (tensor, results) = self.named_tensor(graph, "Input", &feed.name)?;
            let element = feed.element.unwrap_or(types::drop_ref(results[tensor.1]).element());
            let ty = Type::shaped(feed.shape.as_deref(), element);
            ends.inputs.push((&feed.name, ty, Vec::from_iter(device_attr(&graph.nodes[tensor.0]))));
            graph.feed(tensor);
            if results.len() == 1 {
                graph.remove(tensor.0);
            }
        }
        for name in &options.outputs {
            self.named_tensor(graph, "Output", name)?;
            ends.outputs.push((name, graph.source(name)?, vec![]));
        }
        Ok(ends)
    }

    /// The node and output that `name` stands for, and the types of all that node's outputs.
    fn named_tensor(
        &mut self,
        graph: &Graph<'_>,
        what: &str,
        name: &str,
    ) -> Result<((usize, usize), Vec<Type>)> {
        let Some((id, index)) = graph.find_tensor(name) else {
            bail!("{what} {name} was not found in graph");
        };
        let node = &graph.nodes[id];
        let results = self
            .node_op(node, index.saturating_add(1))
            .map_err(|error| error.within("node", &node.name))?
            .results;
        if index >= results.len() {
            bail!("Invalid output index {index} specified for node: {}", node.name);
        }
        Ok(((id, index), results.to_vec()))
    }

    fn marked_ends<'g>(&mut self, graph: &mut Graph<'g>) -> Result<Ends<'g>> {
        let mut ends = Ends::default();
        for (id, node) in by_index(graph.nodes, &["_Arg", "_DeviceArg"])? {
            let Some(dtype) = node.type_attr("T") else {
                bail!("node `{}` has no type", node.name)
            };
            let ty = described_type(element_type(dtype)?, &node.attr)?;
            ends.inputs.push((&node.name, ty, self.end_attrs(node)?));
            graph.feed((id, 0));
            graph.remove(id);
        }
        for (id, node) in by_index(graph.nodes, &["_Retval", "_DeviceRetval"])? {
            let [source] = graph.inputs(id)?.data[..] else {
                bail!("node `{}` must have one input", node.name)
            };
            ends.outputs.push((&node.name, source, self.end_attrs(node)?));
            graph.remove(id);
        }
        Ok(ends)
    }

    fn end_attrs(&mut self, node: &NodeDef) -> Result<Vec<(Name, Attr)>> {
        let mut attrs = self.port_attrs(&node.attr)?;
        attrs.retain(|(name, _)| name.starts_with("tf._"));
        attrs.extend(device_attr(node));
        Ok(attrs)
    }

    fn mark_placement(&mut self, main: Function, options: &TranslateOptions) {
        self.ed.set_attr(*main, sym!("allow_soft_placement"), options.allows_soft_placement);
        if !options.xla_device_type.is_empty() {
            self.ed.set_attr(
                *main,
                sym!("_xla_compile_device_type"),
                options.xla_device_type.as_str(),
            );
        }
    }
}

fn device_attr(node: &NodeDef) -> Option<(Name, Attr)> {
    (!node.device.is_empty()).then(|| (sym!("tf.device"), node.device.as_str().into()))
}

/// The nodes of these kinds, in the order of their `index`.
fn by_index<'g>(nodes: &'g [NodeDef], kinds: &[&str]) -> Result<Vec<(usize, &'g NodeDef)>> {
    let mut found: Vec<_> =
        nodes.iter().enumerate().filter(|(_, node)| kinds.contains(&node.op.as_str())).collect();
    found.sort_by_key(|(_, node)| node.int_attr("index"));
    match (0..).zip(&found).find(|(index, (_, node))| node.int_attr("index") != Some(*index)) {
        Some((index, _)) => bail!("exactly one '{}' node must have the index {index}", kinds[0]),
        None => Ok(found),
    }
}

impl TranslateOptions {
    /// Adds what upstream fills in. `scope` is the name of the function that the node is in.
    pub(super) fn complete(&self, node: &NodeDef, scope: &str, mut attrs: Dict) -> Dict {
        let device = DeviceName::parse(&node.device).filter(|_| !node.device.is_empty());
        if let Some(device) = device.filter(|device| device.kind.is_none() || device.id.is_none()) {
            let first_cpu = DeviceName { kind: Some("CPU"), id: Some(0), ..device };
            attrs = attrs.with(sym!("device"), device.or(first_cpu).to_string());
        }
        if self.names_resources && attrs.get(sym!("shared_name")).and_then(Attr::as_str) == Some("")
        {
            let is_table = OpDef::named(&node.op)
                .is_some_and(|def| def.attr(sym!("use_node_name_sharing")).is_some());
            if is_table && !scope.is_empty() {
                attrs = attrs.with(sym!("shared_name"), format!("{}@{scope}", node.name));
            } else if is_table
                || matches!(&node.op[..], "Variable" | "VariableV2" | "BatchFunction")
            {
                attrs = attrs.with(sym!("shared_name"), node.name.as_str());
            }
        }
        attrs
    }
}
