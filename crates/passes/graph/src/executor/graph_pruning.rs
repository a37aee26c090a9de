//! Removes the nodes of a graph that its fetch does not depend on.
//!
//! ```mlir
//! %a, %c0 = tf_executor.island wraps "tf.Tanh"(%x)
//! %b, %c1 = tf_executor.island wraps "tf.Relu"(%x)
//! tf_executor.fetch %a
//! ```
//! loses the second island.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::executor;
use tfmill_ir::{Editor, HashSet, Op, OpKind, Result, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

pub const PASS: Pass = Pass::on_functions(
    "tf-executor-graph-pruning",
    "Removes graph nodes that nothing fetches.",
    run,
)
.options(&[PassOption::new("ops-to-preserve", "", "Ops to keep, with all that they depend on.")]);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    // A TF1 graph imported without feeds and fetches fetches nothing, and is all still wanted.
    let is_main = Function::new(function).is_some_and(|function| function.name() == sym!("main"));
    if is_main && !function.has_attr(sym!("tf.entry_function")) {
        return Ok(());
    }
    let preserved: Vec<OpKind> =
        cx.list_option("ops-to-preserve").iter().map(|name| OpKind::named(name)).collect();
    for graph in super::graphs_in(function) {
        prune(cx, graph, &preserved);
    }
    Ok(())
}

fn prune(ed: &mut Editor, graph: Op, preserved: &[OpKind]) {
    let block = graph.body();
    let must_execute = sym!("MustExecute");
    let is_kept = |op: Op| {
        preserved.contains(&op.kind())
            || op.info().effects.iter().any(|&(_, class)| class == must_execute)
    };
    let is_root = |node: &Op| node.is(executor::Fetch) || node.walk().any(is_kept);
    let mut pending: Vec<Op> = block.ops().filter(is_root).collect();
    let mut reached: HashSet<Op> = pending.iter().copied().collect();
    while let Some(node) = pending.pop() {
        let sink =
            node.is(executor::NextIterationSource).then(|| executor::sink_of(node)).flatten();
        let producers = node.walk().flat_map(Op::operands).filter_map(|value| value.def());
        pending.extend(
            producers.chain(sink).filter(|&op| op.block() == Some(block) && reached.insert(op)),
        );
    }
    block.ops_reversed().filter(|node| !reached.contains(node)).for_each(|node| ed.erase(node));
}
