//! A module as `tf-mlir-translate` writes it: `@main` is the graph, with `_Arg` and `_Retval` nodes
//! for its ends, and every other function is in the library.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::types;
use tfmill_ir::{Attr, Dict, Editor, HashMap, Name, Op, Result, Type, sym};
use tfmill_wire::tensorflow::{AttrValue, Attrs, GraphDef, ListValue, NodeDef};

use super::body::{Body, Spelling};
use super::library::{export_library, tf_attrs};
use super::{Style, required_data_type, versions};
use tfmill_tensorflow_proto::{data_type, shapes};

#[derive(Clone, Copy, Debug, Default)]
pub struct FaithfulOptions {
    /// Makes `@main` one more function of the library, and leaves the graph empty.
    pub main_in_library: bool,
    /// Calls each function by its `tf._original_func_name`. This renames it in the module.
    pub original_names: bool,
}

pub fn export_faithful_graph(module: Op, options: FaithfulOptions) -> Result<GraphDef> {
    if options.original_names {
        restore_names(module);
    }
    let mut functions: Vec<Function> =
        Function::all_in(module).filter(|function| function.entry().is_some()).collect();
    for &function in &functions {
        Body::of(function, Spelling::Graph, Style::Faithful)?;
    }
    let Some(index) = functions.iter().position(|function| function.name() == sym!("main")) else {
        return Err(module.bare_error("entry function `main` must be present"));
    };
    let main = functions[index];
    let mut graph = GraphDef { versions: Some(versions(module)), ..GraphDef::default() };
    if !options.main_in_library {
        graph.node = nodes(functions.remove(index))?;
    }
    graph.library = Some(export_library(&[main], &functions, Style::Faithful)?);
    Ok(graph)
}

fn nodes(main: Function) -> Result<Vec<NodeDef>> {
    let mut body = Body::of(main, Spelling::Graph, Style::Faithful)?;
    let results = body.results();
    let mut claim_ends = |which: Name, count: usize| -> Result<Vec<String>> {
        Ok(end_names(main, which, count)?.iter().map(|name| body.names.claim_end(name)).collect())
    };
    let inputs = claim_ends(sym!("inputs"), main.inputs().len())?;
    let outputs = claim_ends(sym!("outputs"), results.len())?;

    let mut nodes = Vec::new();
    for (index, (name, &ty)) in inputs.iter().zip(main.inputs()).enumerate() {
        let mut node = end_node(main, "_Arg", name, index, ty, main.arg_attrs(index))?;
        node.attr.extend(shape_attrs(ty));
        nodes.push(node);
    }
    body.argument_names = inputs;
    nodes.extend(body.nodes()?);
    for (index, (name, result)) in outputs.iter().zip(results).enumerate() {
        let node = end_node(main, "_Retval", name, index, result.ty(), main.result_attrs(index))?;
        nodes.push(NodeDef { input: vec![body.tensor_name(result)?], ..node });
    }
    Ok(nodes)
}

/// The nodes that `tf.entry_function` lists, or else the function's own name for each.
fn end_names(main: Function, which: Name, count: usize) -> Result<Vec<&'static str>> {
    let entry = main.attr(sym!("tf.entry_function")).and_then(Attr::as_dict);
    let listed = entry.and_then(|entry| entry.get(which)?.as_str()).unwrap_or_default();
    let names = listed.split(',').filter(|name| !name.is_empty());
    let names: Vec<&str> = names.map(|name| name.split(':').next().unwrap_or(name)).collect();
    match names.len() {
        0 => Ok(vec![main.name().as_str(); count]),
        listed if listed == count => Ok(names),
        listed => Err(main.error(format_args!("has {count} {which}, but names {listed}"))),
    }
}

fn end_node(
    main: Function,
    op: &str,
    name: &str,
    index: usize,
    ty: Type,
    attrs: Dict,
) -> Result<NodeDef> {
    let dtype = AttrValue::Type(required_data_type(*main, ty)?);
    let mut node =
        NodeDef::new(name, op, vec![], [("T", dtype), ("index", AttrValue::Int(index as i64))]);
    node.attr.extend(tf_attrs(attrs, Style::Faithful));
    node.device = attrs.get(sym!("tf.device")).and_then(Attr::as_str).unwrap_or_default().into();
    Ok(node)
}

/// What an argument's type says beyond its element type.
pub(super) fn shape_attrs(ty: Type) -> Attrs {
    let mut attrs = Attrs::new();
    if ty.rank().is_some() {
        attrs.insert("_output_shapes".into(), shapes([ty]));
    }
    let held = types::subtypes(ty);
    if types::is_resource(ty) && !held.is_empty() {
        let types = held.iter().copied().filter_map(data_type).collect();
        attrs.insert(
            "_handle_dtypes".into(),
            AttrValue::list(ListValue { types, ..ListValue::default() }),
        );
        attrs.insert("_handle_shapes".into(), shapes(held));
    }
    attrs
}

fn restore_names(module: Op) {
    let ed = &mut Editor::new();
    let mut renamed = HashMap::default();
    for function in Function::all_in(module) {
        let original = function.str_attr(sym!("tf._original_func_name")).map(Name::new);
        if let Some(name) = original.filter(|&name| module.resolve(Attr::symbol(name)).is_none()) {
            renamed.insert(function.name(), name);
            ed.set_attr(*function, sym!("sym_name"), name);
        }
    }
    let mut rename = |attr: Attr| match types::as_func(attr) {
        Some((name, attrs)) => Some(types::func_attr(*renamed.get(&name)?, attrs)),
        None => renamed.get(&attr.as_symbol()?).copied().map(Attr::symbol),
    };
    for op in module.walk() {
        let attrs = op.attrs().as_attr().replace_nested(&mut rename);
        ed.set_attrs(op, attrs.as_dict().expect("a dictionary stays one"));
    }
}
