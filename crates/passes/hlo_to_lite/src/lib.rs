//! TensorFlow's passes from MHLO and StableHLO towards TensorFlow Lite, directly or through `tf`.

mod axes;
mod compose;
mod conv;
mod formula;
mod gelu;
mod legalize;
mod lite;
mod prepare;
mod quantized;

use tfmill_rewrite::Pass;

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    compose::PASS,
    gelu::PASS,
    legalize::TO_LITE,
    legalize::TO_TF,
    prepare::PASS,
    quantized::PASS,
];
