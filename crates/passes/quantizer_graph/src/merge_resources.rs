//! Keeps one island for each variable or table of a graph, since merging functions into `@main`
//! leaves several with the same `shared_name`.

use tfmill_dialect_tensorflow::{executor, types};
use tfmill_ir::{HashMap, Op, Result, ensure, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_functions(
    "quant-merge-duplicate-resource-ops",
    "Merges the ops that look up the same resource.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for graph in function.region(0).ops().filter(|op| op.is(executor::Graph)) {
        let mut firsts: HashMap<_, (Op, Op)> = HashMap::default();
        for island in graph.body().body_ops() {
            let Some(op) = executor::wrapped_op(island).filter(|&op| is_lookup(op)) else {
                continue;
            };
            let Some(name) = op.str_attr(sym!("shared_name")).filter(|name| !name.is_empty())
            else {
                continue;
            };
            let container = op.str_attr(sym!("container")).unwrap_or_default();
            let (first, first_op) = *firsts.entry((container, name)).or_insert((island, op));
            ensure!(
                op,
                op.kind() == first_op.kind() && op.ty() == first_op.ty(),
                "This op has the same `shared_name` but different type with another resource op in the function"
            );
            // An island that waits for others passes that order on to its users.
            if first != island && island.operand_count() == 0 {
                cx.replace_op(island, first.results());
            }
        }
    }
    Ok(())
}

fn is_lookup(op: Op) -> bool {
    op.operand_count() == 0 && op.result_count() == 1 && types::is_resource(op.ty())
}
