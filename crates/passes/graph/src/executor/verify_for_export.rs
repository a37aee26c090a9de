//! Checks that a module has the form of a GraphDef: each function is one graph, and each island
//! wraps one op. It changes nothing.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::executor::{Graph, Island, wrapped_op};
use tfmill_ir::{Op, Result};
use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::on_module(
    "tf-verify-for-export",
    "Checks that the module can become a GraphDef.",
    |_, module| verify(module),
);

pub fn verify(module: Op) -> Result {
    match module.walk().filter_map(Function::new).find_map(fault) {
        Some((op, fault)) => Err(op.bare_error(format_args!(
            "functions must be of a single Graph with single op Islands: {fault}"
        ))),
        None => Ok(()),
    }
}

fn fault(function: Function) -> Option<(Op, &'static str)> {
    let Some(body) = function.region(0).only_block() else {
        return Some((function.op(), "only single block functions are supported"));
    };
    let graph = body.first()?;
    if !graph.is(Graph) {
        return Some((graph, "first op in function is not a tf_executor.graph"));
    }
    if graph.next() != body.last() {
        return Some((function.op(), "function does not only contain a single tf_executor.graph"));
    }
    let loose = graph.body().ops().find(|&node| node.is(Island) && wrapped_op(node).is_none())?;
    Some((loose, "tf_executor.island must perfectly wrap a single op"))
}
