//! Values that are already divided among the cores of a replica when they reach a cluster.

pub mod conversion;
pub mod reorder;
pub mod resources;

use crate::prelude::*;

fn is_packed(op: Op) -> bool {
    op.flag(sym!("is_packed"))
}

/// What a `tf.TPUPartitionedInputV2` has for each core. A packed one has one operand for all.
pub fn parts(join: Op, cores: usize) -> Vec<Value> {
    if is_packed(join) {
        join.operands().cycle().take(cores).collect()
    } else {
        join.operands().to_vec()
    }
}

/// The number of cores that `join` is for, which must agree with `declared`.
fn core_count(join: Op, declared: Option<i64>, missing: &str) -> Result<usize> {
    let found = join.operand_count();
    if is_packed(join) {
        return declared
            .filter(|cores| (1..=1 << 20).contains(cores))
            .map(|cores| cores as usize)
            .ok_or_else(|| join.error(missing));
    }
    let declared = declared.unwrap_or(found as i64);
    ensure!(join, declared == found as i64, "expects {declared} operands but found {found}");
    Ok(found)
}
