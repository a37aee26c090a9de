//! Partitioned calls.

use crate::tf;
use tfmill_ir::{NewOp, Op, sym};

pub fn is_partitioned_call(op: Op) -> bool {
    matches!(op.kind(), tf::PartitionedCall | tf::StatefulPartitionedCall)
}

/// Gives a partitioned call the default configuration.
pub fn configured(call: NewOp) -> NewOp {
    call.attr(sym!("config"), "").attr(sym!("config_proto"), "").attr(sym!("executor_type"), "")
}
