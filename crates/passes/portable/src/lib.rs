//! Takes whole models from TensorFlow's ops to StableHLO and back, with their dynamic sizes.

mod call_module;
mod to_tf;

use tfmill_rewrite::Pass;

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    call_module::deserialization::PASS,
    call_module::serialization::PASS,
    call_module::to_calls::PASS,
    to_tf::PASS,
];
