//! Writes a function in `tf_executor` form, with one op to an island, as a GraphDef.

mod attrs;
mod body;
mod library;
mod names;
mod node;

use attrs::{data_type, shape, shapes};
use body::{Body, Spelling};
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{Interface, executor, types};
use tfmill_ir::{Attr, Op, Result, Type, Value, sym};
use tfmill_wire::tensorflow::{AttrValue, DataType, GraphDef, NodeDef, VersionDef};

/// The GraphDef version of the reference release, for modules that state none.
const CURRENT_PRODUCER: i32 = 2474;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportStyle {
    /// For other tools to read: a `Placeholder` named after each input and a node named after each
    /// output, with no devices and no private attributes.
    Frozen,
    /// Keeps all that the IR says, with `_Arg` and `_Retval` nodes for the ends.
    Faithful,
}

/// `main` becomes the graph, and the functions that it needs the library.
pub fn export_graph(main: Function, style: ExportStyle) -> Result<GraphDef> {
    let mut body = Body::of(main, Spelling::Graph)?;
    let interface = Interface::of(main);
    let mut claim = |name: &String| body.names.claim(name.strip_suffix(":0").unwrap_or(name));
    let input_names: Vec<String> = interface.inputs.iter().map(&mut claim).collect();
    let mut nodes = Vec::new();
    for (index, (name, argument)) in input_names.iter().zip(main.arguments()).enumerate() {
        nodes.push(input_node(main, name, index, argument.ty(), style)?);
    }
    body.argument_names = input_names;

    // A result takes its name first, so that no other node has it.
    let mut outputs = Vec::new();
    let has_effects = body.has_control_results();
    for (index, (name, result)) in interface.outputs.iter().zip(body.results()).enumerate() {
        let name = name.strip_suffix(":0").unwrap_or(name);
        let is_frozen = style == ExportStyle::Frozen;
        if is_frozen && result.def().is_none() && body.argument_names[result.index()] == name {
            continue;
        }
        let name = body.names.claim(name);
        match nameable_node(&body, result).filter(|_| is_frozen && !has_effects) {
            Some(op) => _ = body.node_names.insert(op, name),
            None => outputs.push((index, name, result)),
        }
    }
    nodes.extend(body.nodes(style)?);
    for (index, name, result) in outputs {
        let dtype = required_data_type(*main, result.ty())?;
        let mut node =
            NodeDef { name, input: vec![body.tensor_name(result)?], ..NodeDef::default() };
        node.attr.insert("T".into(), AttrValue::Type(dtype));
        if style == ExportStyle::Frozen {
            node.op = "Identity".into();
            node.input.extend(body.control_results().map(|name| format!("^{name}")));
        } else {
            node.op = "_Retval".into();
            node.attr.insert("index".into(), AttrValue::Int(index as i64));
        }
        nodes.push(node);
    }

    let library = Some(library::export_library(main, style)?);
    let versions = Some(versions(main.parent().unwrap_or(*main)));
    Ok(GraphDef { node: nodes, library, versions, ..GraphDef::default() })
}

/// The op whose first output `result` is, if it has no name yet.
fn nameable_node(body: &Body, result: Value) -> Option<Op> {
    let op = result.def_of(executor::Island)?;
    (result.index() == 0 && !body.node_names.contains_key(&op)).then_some(op)
}

fn input_node(
    main: Function,
    name: &str,
    index: usize,
    ty: Type,
    style: ExportStyle,
) -> Result<NodeDef> {
    let dtype = AttrValue::Type(required_data_type(*main, ty)?);
    let (op, attrs) = match style {
        ExportStyle::Frozen => {
            ("Placeholder", vec![("dtype", dtype), ("shape", AttrValue::Shape(shape(ty)))])
        }
        ExportStyle::Faithful => {
            let index = AttrValue::Int(index as i64);
            ("_Arg", vec![("T", dtype), ("index", index), ("_output_shapes", shapes([ty]))])
        }
    };
    let attr = attrs.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
    Ok(NodeDef { name: name.to_owned(), op: op.to_owned(), attr, ..NodeDef::default() })
}

fn required_data_type(op: Op, ty: Type) -> Result<DataType> {
    let dtype = data_type(types::drop_ref(ty)).filter(|_| ty.is_tensor());
    dtype.ok_or_else(|| op.error(format_args!("has the type {ty}, which TensorFlow lacks")))
}

fn versions(module: Op) -> VersionDef {
    let stated = module.attr(sym!("tf.versions")).and_then(Attr::as_dict).unwrap_or_default();
    let number = |name| stated.get(name).and_then(Attr::as_int).map(|number| number as i32);
    let bad_consumers =
        stated.get(sym!("bad_consumers")).and_then(Attr::as_ints).unwrap_or_default();
    VersionDef {
        producer: number(sym!("producer")).unwrap_or(CURRENT_PRODUCER),
        min_consumer: number(sym!("min_consumer")).unwrap_or(0),
        bad_consumers: bad_consumers.into_iter().map(|version| version as i32).collect(),
    }
}

#[cfg(test)]
mod tests;
