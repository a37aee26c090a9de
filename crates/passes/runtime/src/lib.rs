//! Passes that hand a TensorFlow program to MLRT, the interpreter of TensorFlow's serving runtime.

mod cost;
mod lower;
mod op_keys;
mod parallelize;
mod pipeline;
mod saved_model;
mod tensor_array_effects;
mod tpu_inputs;
mod xla_rewrite;

use tfmill_rewrite::Pass;

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    cost::REPORT,
    lower::PASS,
    op_keys::PASS,
    parallelize::PASS,
    pipeline::PASS,
    saved_model::PASS,
    tensor_array_effects::REPORT,
    tpu_inputs::PASS,
    xla_rewrite::PASS,
];
