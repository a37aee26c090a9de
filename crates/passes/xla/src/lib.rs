//! TensorFlow's passes from its own ops to HLO, and between the HLO dialects.
//!
//! `legalize` chooses among the lowerings in `patterns`, `kernels` and `chlo`, which all make their
//! ops through `builder`.

mod builder;
mod chlo;
mod collective;
mod communication;
mod device_specific;
mod infeed_layout;
mod kernels;
mod legalize;
mod patterns;
mod pipelines;
mod quantized;
mod shape_constraints;
mod twins;
mod verify;

use tfmill_rewrite::Pass;

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    chlo::TO_HIGH_LEVEL,
    chlo::TO_MHLO,
    chlo::TO_STABLEHLO,
    collective::PASS,
    communication::PASS,
    device_specific::PASS,
    infeed_layout::PASS,
    legalize::LITE_PASS,
    legalize::PASS,
    pipelines::TF_STABLEHLO,
    pipelines::TF_TO_HLO,
    pipelines::TRANSLATION,
    quantized::offsets::PASS,
    quantized::ops::PASS,
    quantized::types::PASS,
    quantized::verify::PASS,
    shape_constraints::PASS,
    twins::TO_MHLO,
    twins::TO_STABLEHLO,
    verify::PASS,
];
