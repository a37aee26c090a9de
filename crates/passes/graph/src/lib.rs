//! Passes over TensorFlow graphs.

mod break_up_islands;
mod decompose_resource_ops;
mod drop_identities;
mod drop_idle_controls;
mod executor;
mod handle_flow;
mod lift_variables;
mod materialize_passthrough_op;
mod optimize;
mod readonly_references;
mod saved_model;
mod shape_inference;
mod standard_pipeline;
mod strip_noinline_attribute;
mod strip_tf_attributes;

pub use lift_variables::lift_variables;
use tfmill_rewrite::Pass;

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    break_up_islands::PASS,
    decompose_resource_ops::PASS,
    drop_identities::PASS,
    drop_idle_controls::PASS,
    executor::from_functional::PASS,
    executor::graph_pruning::PASS,
    executor::island_coarsening::PASS,
    executor::to_functional::PASS,
    executor::verify_for_export::PASS,
    readonly_references::PASS,
    saved_model::add_functions_for_exported_names::PASS,
    saved_model::freeze_global_tensors::PASS,
    saved_model::optimize_global_tensors::PASS,
    saved_model::strip_metadata::DROP_SEMANTICS,
    saved_model::strip_metadata::PASS,
    standard_pipeline::PASS,
    materialize_passthrough_op::PASS,
    optimize::PASS,
    shape_inference::PASS,
    strip_noinline_attribute::PASS,
    strip_tf_attributes::PASS,
];
