//! The passes that lead from `tf` ops to TensorFlow Lite's.

mod arithmetic_count;
mod composites;
mod control_flow;
mod dilated_conv;
mod gelu;
mod legalize_tensor_lists;
mod legalize_tf;
mod lower;
mod matching;
mod optimize;
mod optimize_batch_matmul;
mod optimize_broadcast_like;
mod optimize_op_order;
mod partitioned_sort;
mod prepare_tf;
mod push_transpose;
mod raise_custom_ops;
mod runtime_verify;
mod share_sizes;
mod single_precision;
mod sink_transposes;
mod state;
mod static_lists;
mod tensor_lists;
mod trained_ranges;
mod trim_functions;
mod unfold_large_splats;
mod weights;

use tfmill_passes_lowering::quantization::fake_quant;
use tfmill_passes_lowering::{build, idioms};
use tfmill_rewrite::Pass;

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    arithmetic_count::PASS,
    composites::PASS,
    control_flow::legalize_while::PASS,
    control_flow::optimize_functional_ops::PASS,
    control_flow::outline::IF_PASS,
    control_flow::outline::WHILE_PASS,
    control_flow::reduce_while::PASS,
    dilated_conv::PASS,
    legalize_tensor_lists::PASS,
    legalize_tf::PASS,
    lower::PASS,
    optimize::PASS,
    optimize_batch_matmul::PASS,
    optimize_broadcast_like::PASS,
    optimize_op_order::PASS,
    partitioned_sort::PASS,
    prepare_tf::PASS,
    push_transpose::PASS,
    raise_custom_ops::PASS,
    runtime_verify::PASS,
    share_sizes::PASS,
    single_precision::PASS,
    state::analyze_variables::PASS,
    sink_transposes::PASS,
    state::forward_variables::PASS,
    state::insert_call_once::PASS,
    state::legalize_hashtables::PASS,
    state::legalize_variables::PASS,
    state::pin_side_effects::PASS,
    state::split_merged_operands::PASS,
    state::unfreeze::MUTABLE_PASS,
    state::unfreeze::PASS,
    static_lists::PASS,
    tensor_lists::ARRAYS_PASS,
    tensor_lists::PASS,
    trained_ranges::CASTS_PASS,
    trained_ranges::PASS,
    trim_functions::PASS,
    unfold_large_splats::PASS,
];
