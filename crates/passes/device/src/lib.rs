//! Passes that decide where ops run: placement, TPU clusters, and compilation with XLA.

mod jit;
mod order;
mod placement;
mod tpu;
mod xla;

use tfmill_rewrite::Pass;

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    jit::mark::PASS,
    jit::outline::PASS,
    placement::assign::BY_FUNCTION,
    placement::assign::SIMPLE,
    placement::cluster_formation::PASS,
    placement::constants::ASSIGN,
    placement::constants::SINK,
    placement::device_copy::PASS,
    placement::from_launch::PASS,
    placement::launch_func_to_call::PASS,
    placement::outlining::CLUSTERS,
    placement::outlining::LAUNCHES,
    placement::resource_devices::PASS,
    placement::to_launch::PASS,
    tpu::cleanup_attributes::PASS,
    tpu::cluster_formation::PASS,
    tpu::compile_attributes::CANONICALIZE,
    tpu::compile_attributes::TO_LEGACY,
    tpu::compile_to_front::PASS,
    tpu::dynamic_inputs::PASS,
    tpu::v1::coarsening::PASS,
    tpu::v1::inlining::PASS,
    tpu::v1::outlining::PASS,
    xla::cluster_formation::PASS,
    xla::inline_clusters::PASS,
    xla::rewrite::PASS,
    xla::validate::PASS,
];
