//! The passes that lead from `tf` ops to TensorFlow Lite's.

mod build;
mod dilated_conv;
mod legalize_tf;
mod lower;
mod optimize;
mod optimize_batch_matmul;
mod optimize_broadcast_like;
mod prepare_tf;
mod push_transpose;
mod runtime_verify;
mod single_precision;
mod state;
mod tensor_lists;
mod weights;

use tfmill_rewrite::Pass;

pub static PASSES: &[Pass] = &[
    dilated_conv::PASS,
    legalize_tf::PASS,
    lower::PASS,
    optimize::PASS,
    optimize_batch_matmul::PASS,
    optimize_broadcast_like::PASS,
    prepare_tf::PASS,
    push_transpose::PASS,
    runtime_verify::PASS,
    single_precision::PASS,
    state::forward_variables::PASS,
    state::insert_call_once::PASS,
    state::legalize_hashtables::PASS,
    state::legalize_variables::PASS,
    state::unfreeze::PASS,
    tensor_lists::PASS,
];
