use std::collections::BTreeMap;

use tfmill_wire::protobuf::{decode, parse};

use tfmill_dialect_standard::Function;
use tfmill_wire::tensorflow::GraphDef;

use super::*;
use crate::{GraphOptions, import_graph};

fn round_trip(graph: &GraphDef, style: Style) -> BTreeMap<String, NodeDef> {
    tfmill_dialect_tensorflow::register();
    let module = import_graph(graph, &GraphOptions::default()).unwrap();
    let main = Function::all_in(module).next().unwrap();
    let exported = match style {
        Style::Faithful => export_faithful_graph(module, FaithfulOptions::default()),
        _ => export_frozen_graph(main),
    };
    by_name(exported.unwrap())
}

fn by_name(graph: GraphDef) -> BTreeMap<String, NodeDef> {
    graph.node.into_iter().map(|node| (node.name.clone(), node)).collect()
}

#[test]
fn a_v1_loop_comes_back_node_for_node() {
    let bytes = include_bytes!("../../../../../tests/models/v1_loop.pb");
    let graph: GraphDef = decode(&bytes[..].into()).unwrap();
    let exported = round_trip(&graph, Style::Frozen);
    let mut expected = by_name(graph);
    expected.values_mut().for_each(|node| node.attr.retain(|name, _| !name.starts_with('_')));
    assert_eq!(exported, expected);
}

#[test]
fn a_faithful_export_keeps_devices_and_private_attributes() {
    let graph = parse(include_bytes!("../../../../../tests/models/dense.pbtxt")).unwrap();
    let nodes = round_trip(&graph, Style::Faithful);
    assert_eq!((&nodes["features"].op[..], &nodes["scores"].op[..]), ("_Arg", "_Retval"));
    assert_eq!(nodes[&nodes["scores"].input[0]].op, "Relu");
    assert_eq!(nodes["product"].device, "/device:GPU:0");
    assert!(nodes["product"].attr.contains_key("_class"));
}
