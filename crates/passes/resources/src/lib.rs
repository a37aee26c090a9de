//! Passes over variables, stacks, tensor lists and tensor arrays.

mod collections;
mod emit;

use tfmill_rewrite::Pass;

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    collections::stacks::PASS,
    collections::tensor_arrays::PASS,
    collections::tensor_lists::PASS,
];
