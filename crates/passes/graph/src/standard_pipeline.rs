//! The clean-up that follows import: graphs become plain functions, which are then simplified and
//! given shapes.

use tfmill_ir::Result;
use tfmill_rewrite::{Pass, PassContext, PassOption};

pub const PASS: Pass = Pass::pipeline(
    "tf-standard-pipeline",
    "Simplifies a freshly imported graph.",
    expand,
)
.options(&[
    PassOption::new("enable-inliner", "false", "Inline calls."),
    PassOption::new("form-clusters", "false", "Group ops by device."),
    PassOption::new("ops-to-preserve", "", "Ops that pruning keeps."),
    PassOption::new("enable-stablehlo-shape-propagation", "false", "Passed on to shape inference."),
]);

fn expand(cx: &PassContext<'_>) -> Result<String> {
    let pruning = format!(
        "tf-executor-graph-pruning{{ops-to-preserve={}}}",
        cx.list_option("ops-to-preserve").join(",")
    );
    let mut passes = vec![
        &pruning,
        "tf-executor-island-coarsening",
        "tf-materialize-passthrough-op",
        "func.func(canonicalize)",
    ];
    if cx.option("form-clusters")? {
        passes.push("tf-device-cluster-formation");
    }
    passes.push(match cx.option("enable-stablehlo-shape-propagation")? {
        true => "tf-shape-inference{enable-stablehlo-propagation}",
        false => "tf-shape-inference",
    });
    if cx.option("enable-inliner")? {
        passes.push("inline");
    }
    passes.extend(["symbol-dce", "tf-optimize", "func.func(cse)"]);
    Ok(passes.join(","))
}
