//! `tf-device-decompose-resource-ops`: splits ops that compute on a variable into reads, plain
//! arithmetic and writes. Its `-in-cluster` variant does so only in clusters and what they call.
//!
//! ```mlir
//! %rows = "tf.ResourceGather"(%variable, %indices)
//! ```
//! becomes
//! ```mlir
//! %value = "tf.ReadVariableOp"(%variable)
//! %rows = "tf.GatherV2"(%value, %indices, %axis)
//! ```

mod accesses;
mod formula;
mod optimizers;
mod random;

use tfmill_dialect_tensorflow::device;
use tfmill_ir::{Dict, HashSet, Op, Result};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily, apply_to_ops};

pub const PASS: Pass = Pass::on_functions(
    "tf-device-decompose-resource-ops",
    "Splits ops on variables into reads, arithmetic and writes.",
    run,
);

pub const IN_CLUSTERS: Pass = Pass::on_module(
    "tf-device-decompose-resource-ops-in-cluster",
    "Splits ops on variables in clusters, and in the functions that they use.",
    run_in_clusters,
);

fn rules() -> RuleSet<'static> {
    RuleSet::new().with(accesses::RULES).with(optimizers::RULES).with(random::RULES)
}

/// The op's own attributes, with their defaults spelt out.
fn inherent_attrs(op: Op) -> Dict {
    let names = op.info().attrs.iter().map(|spec| spec.name);
    Dict::new(names.filter_map(|name| Some((name, op.attr_or_default(name)?))))
}

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    apply_greedily(cx, function, &rules(), Greedy::BOTTOM_UP);
    Ok(())
}

fn run_in_clusters(cx: &mut PassContext<'_>, module: Op) -> Result {
    let rules = rules();
    let mut pending: Vec<Op> = module.walk().filter(|op| op.is(device::Cluster)).collect();
    let mut seen = HashSet::default();
    while let Some(root) = pending.pop() {
        for op in root.walk_post_order().filter(|&op| op != root) {
            op.for_each_symbol_ref(&mut |symbol| {
                pending.extend(op.resolve(symbol).filter(|&function| seen.insert(function)));
            });
            // One at a time, so that constants stay where they are made.
            apply_to_ops(cx, &[op], &rules);
        }
    }
    Ok(())
}
