//! The ops around which composites are built.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, OpKind, sym};

use crate::steps::composite;

pub struct Core {
    pub kind: OpKind,
    /// In the names of functions.
    pub name: &'static str,
    /// In summaries.
    pub title: &'static str,
    /// What a quantized function takes over from the float op.
    pub attrs: &'static [&'static str],
    /// The axis of the weights that may have a scale for each channel.
    pub channel_axis: Option<usize>,
}

const fn core(
    kind: OpKind,
    [name, title]: [&'static str; 2],
    attrs: &'static [&'static str],
    channel_axis: Option<usize>,
) -> Core {
    Core { kind, name, title, attrs, channel_axis }
}

#[rustfmt::skip]
pub static CORES: &[Core] = &[
    core(tf::Conv2D, ["conv2d", "Conv2D"], &["strides", "use_cudnn_on_gpu", "padding", "explicit_paddings", "dilations"], Some(3)),
    core(tf::DepthwiseConv2dNative, ["depthwise_conv2d", "DepthwiseConv2D"], &["strides", "padding", "explicit_paddings", "dilations"], Some(3)),
    core(tf::MatMul, ["matmul", "MatMul"], &["transpose_a", "transpose_b"], None),
    core(tf::Conv3D, ["conv3d", "Conv3D"], &["strides", "padding", "dilations"], Some(4)),
    core(tf::BatchMatMulV2, ["batch_matmul", "BatchMatMul"], &["adj_x", "adj_y"], None),
    core(tf::Einsum, ["einsum", "Einsum"], &["equation"], None),
    core(tf::GatherV2, ["gather", "Gather"], &["batch_dims"], None),
];

impl Core {
    pub fn of(op: Op) -> Option<&'static Self> {
        CORES.iter().find(|core| op.is(core.kind))
    }

    /// That of a function called `name`, less its `composite_` or `quantized_`.
    pub fn named(name: &str) -> Option<&'static Self> {
        CORES.iter().find(|core| name.starts_with(core.name))
    }

    pub fn of_call(call: Op) -> Option<&'static Self> {
        Self::named(composite::spot_name(call).filter(|_| call.is(tf::PartitionedCall))?)
    }

    /// Which operand holds the weights.
    pub fn weights(&self) -> usize {
        usize::from(self.kind != tf::GatherV2)
    }

    pub fn is_convolution(&self) -> bool {
        self.channel_axis.is_some()
    }
}

pub fn has_channels_last(op: Op) -> bool {
    op.str_attr(sym!("data_format")).is_none_or(|format| format.ends_with('C'))
}

/// The letters of an einsum that is one general dot product: of two operands, with no ellipsis, no
/// diagonal, and no axis that only one operand sums over.
pub fn einsum_letters(op: Op) -> Option<[&'static [u8]; 3]> {
    let (inputs, output) = op.str_attr(sym!("equation"))?.split_once("->")?;
    let (left, right) = inputs.split_once(',')?;
    let terms = [left, right, output].map(str::as_bytes);
    let count = |term: &[u8], letter: &u8| term.iter().filter(|&other| other == letter).count();
    let is_plain = |letter: &u8| {
        let counts = terms.map(|term| count(term, letter));
        letter.is_ascii_alphabetic()
            && counts.iter().all(|&n| n < 2)
            && counts.iter().sum::<usize>() > 1
    };
    (op.operand_count() == 2 && terms.iter().copied().flatten().all(is_plain)).then_some(terms)
}
