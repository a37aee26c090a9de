//! Replaces a graph of islands with the ops inside them, in order.
//!
//! ```mlir
//! %r = tf_executor.graph {
//!   %a, %c = tf_executor.island wraps "tf.Tanh"(%x)
//!   tf_executor.fetch %a
//! }
//! ```
//! becomes `%r = "tf.Tanh"(%x)`. TF1 control flow has no such form, and is an error.

use tfmill_dialect_tensorflow::executor::{Island, data_operands, data_results, terminator};
use tfmill_ir::{Op, Result, ensure};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_functions(
    "tf-executor-to-functional-conversion",
    "Lifts ops out of graphs and islands.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for graph in super::graphs_in(function) {
        for node in graph.body().body_ops() {
            ensure!(
                node,
                node.is(Island),
                "is not supported for lifting out of tf_executor.graph, expected tf_executor.island"
            );
            node.body().body_ops().for_each(|op| cx.move_before(op, graph));
            data_results(node)
                .zip(terminator(node).operands())
                .for_each(|(old, new)| cx.replace_all_uses(old, new));
        }
        cx.replace_op(graph, data_operands(terminator(graph)));
    }
    Ok(())
}
