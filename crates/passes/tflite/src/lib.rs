//! The passes that lead from `tf` ops to TensorFlow Lite's.

mod build;
mod legalize_tf;
mod lower;
mod optimize;
mod prepare_tf;
mod runtime_verify;
mod single_precision;
mod state;
mod tensor_lists;
mod weights;

use tfmill_rewrite::Pass;

pub static PASSES: &[Pass] = &[
    legalize_tf::PASS,
    lower::PASS,
    optimize::PASS,
    prepare_tf::PASS,
    runtime_verify::PASS,
    single_precision::PASS,
    state::forward_variables::PASS,
    state::insert_call_once::PASS,
    state::legalize_hashtables::PASS,
    state::legalize_variables::PASS,
    state::unfreeze::PASS,
    tensor_lists::PASS,
];
