//! The StableHLO quantizer. Its composites are called by `tf.XlaCallModule`, and end up as plain
//! calls of functions on `!quant.uniform` types.

pub mod bfloat16;
mod bodies;
pub mod components;
pub mod lift;
pub mod merge_dequantize;
pub mod post;
pub mod prepare;
pub mod quantize;
pub mod requantizations;
pub mod shardings;
pub mod unpack;
pub mod weight_pairs;

use tfmill_dialect_hlo::dimensions::{ConvDims, DotDims};
use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_dialect_standard::Function;
use tfmill_ir::Op;

fn is_product(op: Op) -> bool {
    matches!(op.kind(), hlo::Convolution | hlo::DotGeneral)
}

fn product_in(function: Function) -> Option<Op> {
    function.region(0).ops().find(|&op| is_product(op))
}

/// The axis of a product's weights along which its output channels lie, if there is just one.
fn channel_axis(product: Op) -> Option<usize> {
    if product.is(hlo::Convolution) {
        return usize::try_from(ConvDims::of(product)?.kernel_output).ok();
    }
    let (dims, rank) = (DotDims::of(product)?, product.operand(1).ty().rank()?);
    let is_free =
        |axis: &i64| !dims.rhs_contracting.contains(axis) && !dims.rhs_batching.contains(axis);
    match (0..rank as i64).filter(is_free).collect::<Vec<_>>()[..] {
        [axis] => Some(axis as usize),
        _ => None,
    }
}

/// Whether the op only moves or picks numbers, so that it can do so with integers.
#[rustfmt::skip]
fn keeps_scale(op: Op) -> bool {
    let takes_maximum = || {
        tfmill_dialect_hlo::only_op(op.region(0)).is_some_and(|only| only.is(hlo::Maximum))
    };
    op.is(hlo::ReduceWindow) && takes_maximum() || matches!(op.kind(),
        hlo::BroadcastInDim | hlo::Concatenate | hlo::DynamicReshape | hlo::DynamicSlice
        | hlo::Gather | hlo::Pad | hlo::Reshape | hlo::Select | hlo::Slice | hlo::Transpose
    )
}
