//! Passes over variables, stacks, tensor lists and tensor arrays.

mod collections;
mod emit;
mod reports;

use tfmill_rewrite::Pass;

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    collections::stacks::PASS,
    collections::tensor_arrays::PASS,
    collections::tensor_lists::PASS,
    reports::aliases::PASS,
    reports::side_effects::PASS,
    reports::written::PASS,
];
