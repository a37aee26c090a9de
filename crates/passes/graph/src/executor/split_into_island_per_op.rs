//! `tf-executor-split-into-island-per-op`: gives each op of a graph's only island an island of its
//! own, with no control edges. `tf-executor-update-control-dependencies` adds them afterwards.
//!
//! ```mlir
//! %r, %c = tf_executor.island {
//!   %y = "tf.Neg"(%x)
//!   %z = "tf.Abs"(%y)
//!   tf_executor.yield %z
//! }
//! ```
//! becomes
//! ```mlir
//! %y, %c0 = tf_executor.island wraps "tf.Neg"(%x)
//! %r, %c1 = tf_executor.island wraps "tf.Abs"(%y)
//! ```

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::executor;
use tfmill_ir::{Op, Result};
use tfmill_rewrite::{Pass, PassContext};

use super::break_up_islands::{fill_empty, only_graph, wrap};

pub const PASS: Pass = Pass::on_functions(
    "tf-executor-split-into-island-per-op",
    "Gives each op its own island, without control edges.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let Some(graph) = Function::new(function).map_or(Ok(None), only_graph)? else { return Ok(()) };
    let fetch = executor::terminator(graph);
    let only_node = graph.body().first().filter(|node| node.next() == Some(fetch));
    let Some(island) = only_node.filter(|node| node.is(executor::Island)) else {
        return Err(graph.bare_error(
            "expected graph op to contain only a single island_op and a single fetch_op",
        ));
    };
    let ops: Vec<Op> = island.body().body_ops().collect();
    if ops.is_empty() {
        fill_empty(cx, island);
    } else if executor::wrapped_op(island).is_none() {
        cx.retain_operands(fetch, |_, value| !executor::is_control(value));
        for op in ops {
            wrap(cx.before(island), op, &[]);
        }
        for (result, value) in island.results().zip(executor::terminator(island).operands()) {
            cx.replace_all_uses(result, value);
        }
        cx.erase(island);
    }
    Ok(())
}
