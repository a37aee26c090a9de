//! Outside compilation: the ops of a cluster that run on its host, because XLA cannot compile them.

pub mod expansion;
pub mod extract;
pub mod head_tail;
pub mod mark;
pub mod merge_control_flow;

use crate::prelude::*;

/// The attribute of an op that must run on the host.
pub fn marker() -> Name {
    sym!("_xla_outside_compilation")
}

pub fn is_marked(op: Op) -> bool {
    op.has_attr(marker())
}

/// Whether `op` or an op around it is marked.
fn is_in_marked(op: Op) -> bool {
    op.ancestors().any(is_marked)
}

/// Whether the host of each core runs `op` on that core's shard.
fn is_mapped(op: Op) -> bool {
    op.has_attr(sym!("_xla_map_outside_compilation"))
}
