//! Storing weights as bytes, without lifting anything.

pub mod propagate;
pub mod store;

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::Op;

/// The start of the name of a function that turns bytes into floats.
const DEQUANTIZE: &str = "composite_dequantize_uniform";

/// Whether the result holds just the numbers of the first operand.
fn passes_on(op: Op) -> bool {
    matches!(op.kind(), tf::Identity | tf::Reshape | tf::Transpose | tf::XlaSharding)
}

fn is_gather(op: Op) -> bool {
    matches!(op.kind(), tf::Gather | tf::GatherV2 | tf::XlaGather)
}
