//! The passes that quantize `tfl` ops.
//!
//! [`post_training`] has the passes of `convert --quantize`, and `trained` the one for models that
//! were trained with quantization. The others are TensorFlow's.
//!
//! In those, pairs of `quantize` and `dequantize` first say which parameters each real value is to
//! have (`prepare`). Then each op that has pairs all around takes their integers (`fuse`), and what
//! is left of the pairs is cleaned up (`post`).

mod bias_quantizer;
mod constants;
mod decompose_hybrid;
mod default_ranges;
mod dynamic_range;
mod fuse;
mod import_stats;
mod io_nodes;
mod pairs;
mod post;
pub mod post_training;
mod prepare;
mod propagate_qsv;
mod propagation;
mod reduce_precision;
mod trained;
mod variables;

use tfmill_rewrite::Pass;

/// One pass to a line, in alphabetical order.
#[rustfmt::skip]
pub static PASSES: &[Pass] = &[
    bias_quantizer::PASS,
    decompose_hybrid::PASS,
    default_ranges::PASS,
    dynamic_range::PASS,
    fuse::PASS,
    import_stats::PASS,
    io_nodes::PASS,
    post::PASS,
    post::REMOVE_PAIRS_PASS,
    prepare::PASS,
    propagate_qsv::PASS,
    reduce_precision::PASS,
    trained::PASS,
    variables::PASS,
];
