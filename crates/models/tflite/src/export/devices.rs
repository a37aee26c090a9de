//! The metadata that says where each operator should run, and what it costs on each device.

use tfmill_dialect_standard::Function;
use tfmill_ir::{Attr, Op, sym};
use tfmill_wire::flexbuffer::Flex;

use super::tensor::is_constant;

pub const METADATA_KEY: &str = "tfmill_devices";

/// A list for each subgraph, with a map for each operator. `None` if no op has been given costs.
pub fn metadata(functions: &[Function]) -> Option<Vec<u8>> {
    let operators = |function: &Function| {
        function.entry().into_iter().flat_map(|body| body.body_ops()).filter(|&op| !is_constant(op))
    };
    functions.iter().flat_map(operators).find(|op| op.has_attr(sym!("tac.costs")))?;
    let subgraphs =
        functions.iter().map(|function| Flex::Vector(operators(function).map(entry).collect()));
    Some(Flex::Vector(subgraphs.collect()).encode())
}

fn entry(op: Op) -> Flex {
    let device = op.str_attr(sym!("tac.device")).unwrap_or("CPU");
    let costs = op.attr(sym!("tac.costs")).and_then(Attr::as_dict).unwrap_or_default();
    let costs = costs
        .iter()
        .filter_map(|(name, cost)| Some((name.as_str(), Flex::Float(cost.as_float()? as f32))));
    Flex::map([("device", Flex::String(device.into())), ("costs", Flex::map(costs))])
}
