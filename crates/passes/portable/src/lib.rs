//! Takes whole models from TensorFlow's ops to StableHLO and back, with their dynamic sizes.

mod call_module;
mod expand;
mod to_hlo;
mod to_tf;

use tfmill_rewrite::Pass;

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    call_module::deserialization::PASS,
    call_module::serialization::PASS,
    call_module::to_calls::PASS,
    expand::LOOPS_PASS,
    expand::PASS,
    to_hlo::PASS,
    to_tf::PASS,
];

/// The `tf` ops that the passes of this crate take to StableHLO by themselves.
pub fn ops_with_a_stablehlo_form() -> impl Iterator<Item = tfmill_ir::OpKind> {
    to_hlo::core_ops().chain(expand::expanded_ops())
}
