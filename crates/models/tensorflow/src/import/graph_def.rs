//! A bare GraphDef becomes the function `@main`.

use tfmill_dialect_tensorflow::types;
use tfmill_ir::{Op, Type};
use tfmill_wire::tensorflow::{GraphDef, NodeDef};

use super::{Body, Graph, Importer};
use crate::error::bail;
use crate::{Error, Result};

/// A tensor that becomes an argument.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Feed {
    /// `node` or `node:1`.
    pub name: String,
    /// Replaces the shape that the graph states.
    pub shape: Option<Vec<i64>>,
}

#[derive(Clone, Debug, Default)]
pub struct GraphOptions {
    /// Placeholders that the outputs need follow these.
    pub inputs: Vec<Feed>,
    /// If empty, the nodes that nothing uses and that look like results.
    pub outputs: Vec<String>,
    /// Whether to keep the nodes that no output needs.
    pub keeps_all: bool,
    /// Whether to guess the types of ops that nothing describes, rather than fail.
    pub allows_unknown_ops: bool,
}

pub fn import_graph(graph_def: &GraphDef, options: &GraphOptions) -> Result<Op> {
    let mut importer = Importer::new(graph_def)?;
    let mut graph = Graph::new(&graph_def.node)?;
    let (mut input_names, mut input_types) = (Vec::new(), Vec::new());
    for feed in &options.inputs {
        let tensor = find_tensor(&graph, "input", &feed.name)?;
        let ty = importer.tensor_type(&graph, tensor)?;
        input_types.push(feed.shape.as_ref().map_or(ty, |shape| ty.with_shape(shape)));
        input_names.push(feed.name.as_str());
        graph.feed(tensor);
    }

    let output_names = match &options.outputs[..] {
        [] => importer.likely_outputs(&graph)?,
        names => names.iter().map(String::as_str).collect(),
    };
    if output_names.is_empty() && !options.keeps_all {
        bail!("no node looks like an output; name one with --output");
    }
    let roots = output_names.iter().map(|name| {
        find_tensor(&graph, "output", name)?;
        Ok(graph.source(name)?.node())
    });
    let needed = graph.needed_by(roots.collect::<Result<Vec<_>>>()?.into_iter().flatten())?;
    for (id, node) in graph_def.node.iter().enumerate() {
        if needed[id].is_some() && matches!(node.op.as_str(), "Placeholder" | "PlaceholderV2") {
            input_types.push(importer.tensor_type(&graph, (id, 0))?);
            input_names.push(&node.name);
            graph.feed((id, 0));
        }
    }

    let symbol = importer.new_symbol("main");
    let main = importer.add_function(symbol, &input_types);
    importer.set_entry_names(main, &input_names, &output_names);
    let fetches = output_names.iter().map(|name| graph.source(name)).collect::<Result<_>>()?;
    let keeps_all = options.keeps_all;
    importer.fill(main, &Body { graph: &graph, fetches, targets: vec![], keeps_all, scope: "" })?;
    importer.finish(options.allows_unknown_ops)
}

fn find_tensor(graph: &Graph<'_>, what: &'static str, name: &str) -> Result<(usize, usize)> {
    graph.find_tensor(name).ok_or_else(|| {
        let known = graph.nodes.iter().map(|node| node.name.clone()).collect();
        Error::UnknownName { what, name: name.to_owned(), known }
    })
}

impl Importer<'_> {
    /// The type of an argument that replaces this output.
    pub(crate) fn tensor_type(
        &mut self,
        graph: &Graph<'_>,
        (node, index): (usize, usize),
    ) -> Result<Type> {
        let node = &graph.nodes[node];
        let op = self.node_op(node, index.saturating_add(1));
        match op.map_err(|error| error.within("node", &node.name))?.results.get(index) {
            Some(&ty) => Ok(types::drop_ref(ty)),
            None => bail!("the node `{}` has no output {index}", node.name),
        }
    }

    fn likely_outputs<'g>(&mut self, graph: &Graph<'g>) -> Result<Vec<&'g str>> {
        let mut is_used = vec![false; graph.nodes.len()];
        for input in graph.nodes.iter().flat_map(|node| &node.input) {
            if let Some((node, _)) = graph.find_tensor(input.trim_start_matches('^')) {
                is_used[node] = true;
            }
        }
        let mut outputs = Vec::new();
        for (node, is_used) in graph.nodes.iter().zip(is_used) {
            if !is_used && !is_housekeeping(node) {
                let def = self.definition(&node.op)?;
                outputs.extend(
                    def.is_none_or(|def| !def.outputs.is_empty()).then_some(&node.name[..]),
                );
            }
        }
        Ok(outputs)
    }
}

/// Whether the node is a leftover, or serves training, saving or logging.
fn is_housekeeping(node: &NodeDef) -> bool {
    const PREFIXES: [&str; 7] =
        ["Placeholder", "Assign", "Apply", "Variable", "VarHandle", "IsVariable", "VarIsInit"];
    matches!(node.op.as_str(), "Const" | "Switch" | "Exit")
        || node.op.ends_with("Summary")
        || node.name.starts_with("save/")
        || PREFIXES.iter().any(|prefix| node.op.starts_with(prefix))
}
