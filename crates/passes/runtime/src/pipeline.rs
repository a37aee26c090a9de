//! From an imported model to a module of `mlrt` and `tf_mlrt` ops.

use tfmill_ir::Result;
use tfmill_rewrite::{Pass, PassContext, PassOption};

pub const PASS: Pass =
    Pass::pipeline("mill-mlrt-pipeline", "Lowers an imported model to MLRT.", expand).options(&[
        PassOption::new("cost-threshold", "1024", "The least cost that is worth a thread."),
        PassOption::new("hoist-invariant-ops", "true", "Compute at load time what can be."),
    ]);

fn expand(cx: &PassContext<'_>) -> Result<String> {
    let threshold: u64 = cx.option("cost-threshold")?;
    let hoist: bool = cx.option("hoist-invariant-ops")?;
    let passes = [
        "symbol-dce",
        "func.func(tf-executor-graph-pruning)",
        "mill-functionalize-control-flow",
        "func.func(tf-executor-to-functional-conversion)",
        "tf-region-control-flow-to-functional",
        "inline",
        "symbol-dce",
        "tf-shape-inference",
        "func.func(canonicalize,cse)",
        // Maps are known by their constants, so they are found before those are hoisted.
        "tf-mlrt-while-to-map-fn",
        "symbol-dce",
        "mill-mlrt-record-interface",
        &format!(
            "tfrt-lower-tf-savedmodel{{hoist-invariant-ops={hoist} fuse-get-resource-ops=false}}"
        ),
        "tf-mlrt-async-while",
        "symbol-dce",
        "tf-mlrt-assign-op-key",
        "pre-parallel-tf-to-mlrt",
        &format!("tf-mlrt-parallelization{{tfrt-cost-threshold={threshold}}}"),
        "tf-to-mlrt",
        "func.func(tf-mlrt-fuse)",
        "symbol-dce",
    ];
    Ok(passes.join(","))
}
