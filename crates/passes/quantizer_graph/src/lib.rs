//! The passes with which TensorFlow's quantizer reshapes a SavedModel around its real work. They
//! turn large constants into variables with a checkpoint, and merge everything into one `@main`
//! graph that can be exported.

mod checkpoint;
mod entry;
mod insert_main;
mod lift_tables;
mod mark_noinline;
mod merge;
mod merge_resources;
mod unfreeze_constants;

use tfmill_rewrite::Pass;

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    checkpoint::INSERT_RESTORE,
    checkpoint::INSERT_SAVE,
    checkpoint::REMOVE_CONSTANT_INITS,
    insert_main::PASS,
    lift_tables::PASS,
    mark_noinline::PASS,
    merge::INITIALIZERS,
    merge::SAVE,
    merge_resources::PASS,
    unfreeze_constants::PASS,
];
