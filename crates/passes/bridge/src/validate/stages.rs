//! Checks that a stage of the bridge has left nothing that the next cannot take.

use crate::outside::is_marked;
use crate::prelude::*;

pub const CLUSTERED: Pass = Pass::on_functions(
    "verify-clustering-pass",
    "Checks the result of clustering.",
    |_, function| {
        reject(function, |op| {
            match op.dialect_name() {
        dialect if !is_accepted(dialect) => Some(format!("op is in dialect {dialect} not in tf functional dialect")),
        _ => is_marked(op).then(|| "op has outside compilation attribute _xla_outside_compilation which is not allowed after clustering".into()),
    }
        })
    },
);

pub const EXTRACTED: Pass = Pass::on_functions(
    "verify-no-outside-compilation-markers",
    "Checks that no cluster has ops or launches for the host.",
    |_, function| {
        reject(function, |op| {
            let is_left =
                (is_marked(op) || op.is(device::Launch)) && op.enclosing(device::Cluster).is_some();
            is_left.then(|| format!("Node `{}` is still marked for outside compilation", op.name()))
        })
    },
);

pub const LOWERED: Pass = Pass::on_functions(
    "verify-input-dialect-to-executor-pass",
    "Checks that functions can become executor graphs.",
    |_, function| {
        reject(function, |op| {
            match op.dialect_name() {
        dialect if !is_accepted(dialect) => Some(format!("op is in dialect {dialect} which is not an accepted dialect")),
        _ => op.is(device::ClusterFunc).then(|| "failed TF functional to executor validation, op tf_device.cluster_func is not allowed".into()),
    }
        })
    },
);

fn is_accepted(dialect: &str) -> bool {
    matches!(dialect, "builtin" | "func" | "tf" | "tf_device")
}

fn reject(function: Op, problem: impl Fn(Op) -> Option<String>) -> Result {
    function
        .walk_post_order()
        .try_for_each(|op| problem(op).map_or(Ok(()), |problem| Err(op.bare_error(problem))))
}
