//! Upgrades `tf.TPUPartitionedInput` and `tf.TPUPartitionedOutput`, which cut one axis, to their
//! `V2`, which have a number of parts for each axis.

use crate::prelude::*;

pub const PASS: Pass = Pass::on_functions(
    "tf-tpu-partitioned-op-conversion",
    "Upgrades partitioned inputs and outputs to V2.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for op in function.walk_post_order() {
        let (new, parts) = match op.kind() {
            tf::TPUPartitionedInput => (
                tf::TPUPartitionedInputV2.at(op.loc()).attr(sym!("is_packed"), false),
                op.operand_count(),
            ),
            tf::TPUPartitionedOutput => {
                (tf::TPUPartitionedOutputV2.at(op.loc()), op.result_count())
            }
            _ => continue,
        };
        let first = op.operands().next().ok_or_else(|| op.error("must have an operand"))?.ty();
        let ty = types::only_subtype(first).unwrap_or(first);
        let rank = ty.rank().ok_or_else(|| {
            op.bare_error(format_args!(
                "cannot convert op with unranked or non-tensor input type '{ty}'."
            ))
        })? as i64;
        let axis = op.int_attr(sym!("partition_dim")).unwrap_or(0);
        if axis >= rank {
            return Err(op.bare_error(format_args!(
                "cannot partition '{ty}' (rank = {rank}) along dimension {axis}."
            )));
        }
        let counts = (0..rank)
            .filter(|_| axis >= 0)
            .map(|other| if other == axis { parts as i64 } else { 1 });
        let shardings = op.attrs().filtered(|name, _| name.starts_with("_XlaSharding"));
        new.operands(op.operands())
            .attrs(shardings)
            .attr(sym!("partition_dims"), Attr::array(counts))
            .replace(cx, op);
    }
    Ok(())
}
