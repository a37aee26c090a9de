//! Passes that hand a TensorFlow program to MLRT, the interpreter of TensorFlow's serving runtime.

mod batching;
mod branches;
mod build;
mod cost;
mod effects;
mod fuse;
mod fuse_tpu_ops;
mod ifrt;
mod loops;
mod lower;
mod op_keys;
mod optimize;
mod parallelize;
mod pipeline;
mod record_interface;
mod ref_variables;
mod saved_model;
mod sink_invariants;
mod tensor_array_effects;
mod tpu_inputs;
mod xla_rewrite;

use tfmill_rewrite::Pass;

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    batching::deduplicate::PASS,
    batching::reconfigure::PASS,
    branches::constant_arguments::PASS,
    branches::duplicate_results::PASS,
    branches::late_assertions::PASS,
    branches::mark_stateless::PASS,
    branches::merge::PASS,
    cost::REPORT,
    fuse::PASS,
    fuse_tpu_ops::PASS,
    ifrt::await_variables::PASS,
    ifrt::calls::PASS,
    ifrt::device_cleanup::PASS,
    ifrt::host_allocator::PASS,
    ifrt::identities::PASS,
    ifrt::load_variables::PASS,
    ifrt::restore_variables::PASS,
    ifrt::restores::MERGE,
    ifrt::restores::PRUNE,
    ifrt::restores::SPLIT,
    loops::async_while::PASS,
    loops::map_fn::PASS,
    lower::PASS,
    op_keys::PASS,
    optimize::PASS,
    parallelize::PASS,
    pipeline::PASS,
    record_interface::PASS,
    ref_variables::PASS,
    saved_model::PASS,
    sink_invariants::PASS,
    tensor_array_effects::REPORT,
    tpu_inputs::PASS,
    xla_rewrite::PASS,
];
