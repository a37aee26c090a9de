//! `mill-functionalize-control-flow`: replaces a graph that has TensorFlow 1 control flow with plain
//! ops, among them `tf.IfRegion`, `tf.CaseRegion` and `tf.WhileRegion`.
//!
//! ```mlir
//! %f, %t, %c0 = tf_executor.Switch %x, %p
//! %a, %c1 = tf_executor.island wraps "tf.Abs"(%t)
//! %y, %which, %c2 = tf_executor.Merge %f, %a
//! ```
//! becomes
//! ```mlir
//! %y = "tf.IfRegion"(%p) ({ yield "tf.Abs"(%x) }, { yield %x })
//! ```
//!
//! [`scopes`] finds the loop and branch that each node runs in, [`units`] groups the nodes of one
//! scope into future ops, and [`emit`] writes those.

mod emit;
mod loops;
mod scopes;
mod units;

use tfmill_dialect_tensorflow::executor;
use tfmill_ir::{Diagnostic, Loc, Op, Result};
use tfmill_rewrite::{Pass, PassContext, PassOption};

pub const PASS: Pass = Pass::on_functions(
    "mill-functionalize-control-flow",
    "Turns graphs with Switch, Merge and loop frames into ops with regions.",
    run,
)
.options(&[PassOption::new(
    "error-prefix",
    "",
    "Whom errors are to blame, for upstream's messages.",
)]);

pub const KEEPING_GRAPHS: Pass = Pass::pipeline(
    "mill-functionalize-graphs",
    "Turns Switch, Merge and loop frames into If, Case and While nodes.",
    |_| Ok(format!("mill-functionalize-control-flow,{BACK_TO_GRAPHS}")),
);

pub const UPSTREAM: Pass = Pass::pipeline(
    "run-tf-graph-optimization",
    "Runs passes of TensorFlow's runtime. Only those that functionalize control flow or isolate calls exist.",
    upstream_passes,
)
.options(&[PassOption::new("graph-passes", "", "The names of the passes.")]);

const BACK_TO_GRAPHS: &str = "tf-region-control-flow-to-functional,tf-functional-to-executor-conversion,tf-executor-break-up-islands";

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let prefix: String = cx.option("error-prefix")?;
    let has_control_flow =
        |graph: &Op| graph.body().body_ops().any(|node| !node.is(executor::Island));
    for graph in crate::executor::graphs_in(function).into_iter().filter(has_control_flow) {
        let lifted =
            scopes::Placement::of(graph).and_then(|placement| emit::replace(cx, graph, &placement));
        lifted.map_err(|error| match prefix.as_str() {
            "" => error,
            _ => Diagnostic::error(Loc::UNKNOWN, format!("{prefix}: {}", error.message)),
        })?;
    }
    Ok(())
}

fn upstream_passes(cx: &PassContext<'_>) -> Result<String> {
    let mut passes = Vec::new();
    for name in cx.list_option("graph-passes") {
        passes.push(match name.as_str() {
            "FunctionalizeControlFlowPass" | "FunctionalizeControlFlowForXlaPass" => {
                format!("mill-functionalize-control-flow{{error-prefix={name}}},{BACK_TO_GRAPHS}")
            }
            "IsolatePlacerInspectionRequiredOpsPass" => "mill-isolate-resource-calls".to_owned(),
            _ => {
                return Err(Diagnostic::error(Loc::UNKNOWN, format!("could not find pass {name}")));
            }
        });
    }
    // Upstream goes through a GraphDef and back.
    passes.push("mill-arrange-as-library".to_owned());
    Ok(passes.join(","))
}
