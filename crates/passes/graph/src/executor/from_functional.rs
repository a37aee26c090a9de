//! Wraps the body of a function in a graph of one island.
//!
//! `%r = "tf.Tanh"(%x)` becomes
//! ```mlir
//! %r = tf_executor.graph {
//!   %a, %c = tf_executor.island { %0 = "tf.Tanh"(%x); tf_executor.yield %0 }
//!   tf_executor.fetch %a
//! }
//! ```

use tfmill_dialect_standard::func;
use tfmill_dialect_tensorflow::executor::{self, Fetch, Graph, Yield};
use tfmill_ir::{Op, Point, Result};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_functions(
    "tf-functional-to-executor-conversion",
    "Wraps each function's ops in a graph.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let Some(body) = function.region(0).only_block() else { return Ok(()) };
    let Some(end) = body.last().filter(|end| end.is(func::Return)) else { return Ok(()) };
    let ops: Vec<Op> = body.body_ops().collect();
    if matches!(ops[..], [only] if only.is(Graph)) {
        return Ok(());
    }
    let loc = function.loc();
    let graph =
        Graph.at(loc).results(end.operands().types()).empty_regions(1).create(cx.at_start(body));
    let nodes = cx.add_block(graph.region(0), []);
    let island = executor::new_island(cx.at_end(nodes), loc, [], end.operands().types());
    // Without results, the island's control is all that keeps it from being pruned.
    Fetch.at(loc).operands(island.results().take(end.operand_count().max(1))).create(cx);
    ops.into_iter().for_each(|op| cx.move_op(op, Point::End(island.body())));
    Yield.at(loc).operands(end.operands()).create(cx.at_end(island.body()));
    cx.set_operands(end, graph.results());
    Ok(())
}
