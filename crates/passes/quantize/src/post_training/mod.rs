//! Quantizes a finished model of `tfl` or `stablehlo` ops. These are the passes behind `convert --quantize`.
//!
//! They learn what calibration saw, and say what they left in float, through the attributes in
//! [`marks`].

mod constants;
mod float16;
mod integers;
pub mod marks;
mod prepare;
mod stablehlo;
mod table_rows;
mod weights;

use tfmill_rewrite::Pass;

pub static PASSES: &[Pass] =
    &[float16::PASS, integers::PASS, prepare::PASS, stablehlo::PASS, weights::PASS];
