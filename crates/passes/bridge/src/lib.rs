//! The bridge from TPU clusters to the ops that compile and run them. `pipelines` has the order.

mod embedding;
mod outside;
mod partitioned;
mod pipelines;
mod placement;
mod prelude;
mod program;
mod replicate;
mod support;
mod validate;
mod variables;

use tfmill_rewrite::Pass;

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    embedding::deduplication::PASS,
    embedding::enqueue_mode::PASS,
    embedding::pipelining::PASS,
    embedding::program_key::PASS,
    embedding::sequencing::PASS,
    outside::expansion::PASS,
    outside::extract::PASS,
    outside::head_tail::PASS,
    outside::mark::PASS,
    outside::merge_control_flow::PASS,
    partitioned::conversion::PASS,
    partitioned::reorder::PASS,
    partitioned::resources::PASS,
    pipelines::CLUSTER_V1,
    pipelines::CLUSTER_V2,
    pipelines::LOWER_FOR_OTHERS,
    pipelines::LOWER_FOR_TPU,
    pipelines::TO_EXECUTOR_V1,
    pipelines::TO_EXECUTOR_V2,
    placement::by_host::PASS,
    placement::device_index::PASS,
    placement::dynamic_copies::COLOCATE,
    placement::dynamic_copies::EXTRACT,
    placement::propagation::PASS,
    placement::splits::PASS,
    program::dynamic_layout::PASS,
    program::export::PASS,
    program::identities::PASS,
    program::rewrite::PASS,
    program::shardings::PASS,
    program::space_to_depth::PASS,
    replicate::broadcast::PASS,
    replicate::invariants::PASS,
    replicate::islands::REGIONS,
    replicate::islands::REPLICAS,
    replicate::ordinals::PASS,
    replicate::same_data::PASS,
    replicate::tensor_lists::PASS,
    replicate::variables::READS,
    replicate::variables::WRITES,
    validate::inputs::FUNCTIONS,
    validate::inputs::SESSIONS,
    validate::stages::CLUSTERED,
    validate::stages::EXTRACTED,
    validate::stages::LOWERED,
    variables::aliases::PASS,
    variables::chains::PASS,
    variables::colocate::PASS,
    variables::merge::PASS,
    variables::read_for_write::PASS,
    variables::reformat::PASS,
    variables::sink_writes::PASS,
];
