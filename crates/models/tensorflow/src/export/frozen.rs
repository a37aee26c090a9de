//! A graph for other tools to read, with a `Placeholder` named after each input and a node named
//! after each output.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{Interface, executor};
use tfmill_ir::{Op, Result, Value};
use tfmill_wire::tensorflow::GraphDef;

use super::body::{Body, Spelling};
use super::library::export_library;
use super::{Style, after, identity, placeholder, required_data_type, versions};

/// `main` becomes the graph, and the functions that it needs the library.
pub fn export_frozen_graph(main: Function) -> Result<GraphDef> {
    let mut body = Body::of(main, Spelling::Graph, Style::Frozen)?;
    let interface = Interface::of(main);
    let mut nodes = Vec::new();
    for (name, argument) in interface.inputs.iter().zip(main.arguments()) {
        let name = body.names.claim(name.strip_suffix(":0").unwrap_or(name));
        nodes.push(placeholder(*main, &name, argument.ty())?);
        body.argument_names.push(name);
    }

    // A result takes its name first, so that no other node has it.
    let mut outputs = Vec::new();
    let has_effects = body.has_control_results();
    for (name, result) in interface.outputs.iter().zip(body.results()) {
        let name = name.strip_suffix(":0").unwrap_or(name);
        if result.def().is_none() && body.argument_names[result.index()] == name {
            continue;
        }
        let name = body.names.claim(name);
        match nameable_node(&body, result).filter(|_| !has_effects) {
            Some(op) => _ = body.node_names.insert(op, name),
            None => outputs.push((name, result)),
        }
    }
    nodes.extend(body.nodes()?);
    for (name, result) in outputs {
        let mut inputs = vec![body.tensor_name(result)?];
        inputs.extend(body.control_results().map(after));
        nodes.push(identity(&name, required_data_type(*main, result.ty())?, inputs));
    }

    let library = Some(export_library(&[main], &[], Style::Frozen)?);
    let versions = Some(versions(main.parent().unwrap_or(*main)));
    Ok(GraphDef { node: nodes, library, versions, ..GraphDef::default() })
}

/// The op whose first output `result` is, if it has no name yet.
fn nameable_node(body: &Body, result: Value) -> Option<Op> {
    let op = result.def_of(executor::Island)?;
    (result.index() == 0 && !body.node_names.contains_key(&op)).then_some(op)
}
