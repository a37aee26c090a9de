//! Passes over variables, stacks, tensor lists and tensor arrays.

mod calls;
mod collections;
mod decompose;
mod emit;
mod lifting;
mod promote;
mod reports;

use tfmill_rewrite::Pass;

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    collections::stacks::PASS,
    collections::tensor_arrays::PASS,
    collections::tensor_lists::PASS,
    decompose::IN_CLUSTERS,
    decompose::PASS,
    lifting::FOR_MAIN,
    lifting::PASS,
    promote::resources_to_args::PASS,
    promote::var_handles_to_args::PASS,
    reports::aliases::PASS,
    reports::side_effects::PASS,
    reports::written::PASS,
];
