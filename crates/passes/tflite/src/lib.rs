//! The passes that lead from `tf` ops to TensorFlow Lite's.

mod build;
mod legalize_tf;
mod optimize;
mod prepare_tf;
mod runtime_verify;
mod weights;

use tfmill_rewrite::Pass;

pub static PASSES: &[Pass] =
    &[legalize_tf::PASS, optimize::PASS, prepare_tf::PASS, runtime_verify::PASS];
