//! Passes over TensorFlow graphs.

mod break_up_islands;
mod decompose_resource_ops;
mod drop_identities;
mod drop_idle_controls;
mod lift_variables;
mod readonly_references;
mod strip_noinline_attribute;

pub use lift_variables::lift_variables;
use tfmill_rewrite::Pass;

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    break_up_islands::PASS,
    decompose_resource_ops::PASS,
    drop_identities::PASS,
    drop_idle_controls::PASS,
    readonly_references::PASS,
    strip_noinline_attribute::PASS,
];
