//! Passes over TensorFlow graphs.

mod strip_noinline_attribute;

use tfmill_rewrite::Pass;

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    strip_noinline_attribute::PASS,
];
