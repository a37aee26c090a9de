//! Passes over TensorFlow graphs.

mod arrange_as_library;
mod assets;
mod control_flow;
mod decompose_optionals;
mod drop_identities;
mod executor;
mod fold_batch_norms;
mod layout;
mod materialize_passthrough_op;
mod optimize;
mod print;
mod resources;
mod saved_model;
mod shape_inference;
mod standard_pipeline;
mod strip_noinline_attribute;
mod strip_tf_attributes;
mod ungroup_convolutions;
mod variables;

pub use assets::text_file_to_import::import_vocabularies;
pub use saved_model::lift_variables::lift_variables;
use tfmill_rewrite::Pass;

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    assets::freeze::PASS,
    assets::sink::PASS,
    assets::text_file_to_import::PASS,
    assets::text_file_to_import::SAVED_MODEL_TEST_PASS,
    assets::text_file_to_import::TEST_PASS,
    arrange_as_library::PASS,
    control_flow::drop_while_shape_invariant::IN_CLUSTERS,
    control_flow::drop_while_shape_invariant::PASS,
    control_flow::functionalize::KEEPING_GRAPHS,
    control_flow::functionalize::PASS,
    control_flow::functionalize::UPSTREAM,
    control_flow::guarantee_all_funcs_one_use::PASS,
    control_flow::hoist_loop_invariant::GENERAL,
    control_flow::hoist_loop_invariant::PASS,
    control_flow::remove_unused_arguments::PASS,
    control_flow::remove_unused_while_results::PASS,
    control_flow::to_cfg::PASS,
    control_flow::to_functional::PASS,
    control_flow::to_regions::PASS,
    decompose_optionals::PASS,
    drop_identities::PASS,
    executor::break_up_islands::PASS,
    executor::check_control_dependencies::PASS,
    executor::drop_idle_controls::PASS,
    executor::from_functional::PASS,
    executor::graph_pruning::PASS,
    executor::island_coarsening::PASS,
    executor::isolate_calls::PASS,
    executor::split_into_island_per_op::PASS,
    executor::to_functional::PASS,
    executor::update_control_dependencies::PASS,
    executor::verify_for_export::PASS,
    layout::PIPELINE,
    layout::assignment::PASS,
    layout::move_transposes::PASS,
    fold_batch_norms::PASS,
    materialize_passthrough_op::PASS,
    optimize::PASS,
    print::PASS,
    resources::hoist_reads::PASS,
    resources::readonly_references::PASS,
    saved_model::add_functions_for_exported_names::PASS,
    saved_model::dedup_bound_inputs::PASS,
    saved_model::freeze_global_tensors::PASS,
    saved_model::initializer_to_function::PASS,
    saved_model::localize_var_handles::PASS,
    saved_model::optimize_global_tensors::PASS,
    saved_model::remove_vars_in_initializer::PASS,
    saved_model::strip_metadata::DROP_SEMANTICS,
    saved_model::strip_metadata::PASS,
    shape_inference::PASS,
    standard_pipeline::PASS,
    strip_noinline_attribute::PASS,
    strip_tf_attributes::PASS,
    ungroup_convolutions::PASS,
    variables::freeze::TEST_PASS,
    variables::initialize::TEST_PASS,
    variables::initialize::WITHOUT_STORE,
    variables::lift_arguments::TEST_PASS,
    variables::lift_arguments::WITHOUT_STORE,
    variables::mark_initialized::TEST_PASS,
    variables::mark_initialized::WITHOUT_STORE,
];
