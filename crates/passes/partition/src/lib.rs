//! Target-aware conversion (TAC): divides a TensorFlow Lite model among a CPU and accelerators.
//!
//! Ops are given a device, and neighbours with the same one are raised to a subgraph function. Each
//! subgraph is rewritten for the other devices and costed, and the cheapest mix is inlined again.

mod alternatives;
mod annotate;
mod cost;
mod device;
mod filter;
mod fold_constants;
mod inline;
mod pick;
mod pipeline;
mod raise;
mod target;
mod transform;

pub use device::Device;
use tfmill_rewrite::Pass;

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    alternatives::PASS,
    annotate::PASS,
    cost::OF_OPS,
    cost::OF_SUBGRAPHS,
    filter::PASS,
    fold_constants::PASS,
    inline::PASS,
    pick::PASS,
    pipeline::PASS,
    raise::PASS,
    transform::FOR_GPU,
    transform::FOR_NNAPI,
];
