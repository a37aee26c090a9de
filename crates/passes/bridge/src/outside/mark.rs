//! Marks the ops of a cluster that XLA cannot compile with `_xla_outside_compilation`.
//!
//! Without `allow_soft_placement` such an op is an error. Variants cannot be sent to or from the
//! host, so an op that shares one with a marked op is marked too.

use tfmill_analysis::xla_kernel_row;

use super::{is_in_marked, is_marked, marker};
use crate::prelude::*;

pub const PASS: Pass = Pass::on_module(
    "tf-mark-ops-for-outside-compilation",
    "Marks the ops of clusters that must run on the host.",
    run,
);

/// Starts of the names of ops that only a TPU compiles, or that the bridge rewrites first.
const REWRITTEN: &[&str] = &[
    "AllToAll",
    "Collective",
    "CrossReplicaSum",
    "IfRegion",
    "Infeed",
    "Outfeed",
    "RecvTPUEmbedding",
    "SendTPUEmbedding",
    "TensorArray",
    "TensorList",
    "TensorScatter",
    "WhileRegion",
    "Xla",
    "CaseRegion",
    "LegacyCall",
    "ToBool",
    "KthOrderStatistic",
    "MakeUnique",
    "TopKUnique",
    "TopKWithUnique",
    "TPUEmbeddingActivations",
];

/// Likewise, of ops that the bridge does not hand to XLA. Variables have been lifted
/// out of a cluster by now, so one that is still written there lives on the host.
const LEFT_TO_HOST: &[&str] = &[
    "AssignAddVariableOp",
    "AssignSubVariableOp",
    "AssignVariableOp",
    "DeviceIndex",
    "MatrixDiagV2",
    "NoOp",
    "Resource",
    "Snapshot",
    "StackCloseV2",
    "TensorArrayCloseV3",
    "TensorListConcatV2",
    "TensorListResize",
    "UniformDequantize",
    "UniqueV2",
    "VariableShape",
    "XlaRecvFromHost",
    "XlaSendToHost",
];

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    try_each(ops_of_kind(module, device::Cluster), |cluster| {
        let is_stranded = |&op: &Op| !is_compilable(op) && !is_marked(op);
        let stranded: Vec<Op> = cluster.walk_post_order().filter(is_stranded).collect();
        if cluster.flag(sym!("allow_soft_placement")) {
            stranded
                .iter()
                .enumerate()
                .for_each(|(number, &op)| cx.set_attr(op, marker(), format!("auto{number}")));
        } else {
            let errors = stranded.into_iter().filter(|&op| !is_in_marked(op) && !has_kernel(op));
            try_each(errors, |op| {
                Err(op.error("isn't compilable for TPU device. enable soft_device_placement option to run on CPU"))
            })?;
        }
        spread_over_variants(cx, cluster);
        for op in cluster.walk_post_order().filter(|op| op.parent().is_some_and(is_in_marked)) {
            cx.remove_attr(op, marker());
        }
        Ok(())
    })
}

fn has_kernel(op: Op) -> bool {
    let name = op.info().short_name();
    let is_in = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    op.info().is_registered()
        && !is_in(LEFT_TO_HOST)
        && (xla_kernel_row(name).is_some() || is_in(REWRITTEN))
}

fn is_compilable(op: Op) -> bool {
    let holds_strings = |value: Value| {
        types::is_string(value.ty())
            || types::subtypes(value.ty()).into_iter().any(types::is_string)
    };
    // XLA drops assertions, so their messages do not matter.
    !attrs::is_tf(op)
        || op.is(tf::Assert)
        || op.has(Traits::TERMINATOR)
        || has_kernel(op) && !op.operands().chain(op.results()).any(holds_strings)
}

fn spread_over_variants(ed: &mut Editor, cluster: Op) {
    let is_variant = |value: &Value| types::is_variant(value.ty());
    let mut pending: Vec<Op> = cluster.walk().filter(|&op| is_marked(op)).collect();
    while let Some(op) = pending.pop() {
        let sources = used_values(op).filter(is_variant).filter_map(Value::def);
        for other in sources.chain(op.results().filter(is_variant).flat_map(Value::users)) {
            if cluster.region(0).contains(other)
                && !is_in_marked(other)
                && !other.has(Traits::TERMINATOR)
            {
                ed.set_attr(other, marker(), "auto");
                pending.push(other);
            }
        }
    }
}
