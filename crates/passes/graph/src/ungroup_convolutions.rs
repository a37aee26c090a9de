//! `mill-ungroup-convolutions`: rewrites a grouped `tf.Conv2D` as ops that every reader of GraphDefs
//! runs. TensorFlow itself fails on one outside XLA, once it has fused it with a bias.
//!
//! ```mlir
//! %y = "tf.Conv2D"(%x, %filter) : (tensor<1x8x8x4xf32>, tensor<3x3x2x6xf32>) -> ..
//! ```
//! becomes
//! ```mlir
//! %xs:2 = "tf.Split"(%channels, %x)
//! %filters:2 = "tf.Split"(%three, %filter)
//! %y0 = "tf.Conv2D"(%xs#0, %filters#0)
//! %y1 = "tf.Conv2D"(%xs#1, %filters#1)
//! %y = "tf.ConcatV2"(%y0, %y1, %channels)
//! ```
//!
//! With one input channel to a group, it becomes a `tf.DepthwiseConv2dNative` instead.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Op, Result, Type, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_functions(
    "mill-ungroup-convolutions",
    "Rewrites grouped convolutions as depthwise or as plain ones.",
    run,
);

/// More groups than this would make a graph far larger than its source.
const MAX_GROUPS: i64 = 1024;

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for conv in function.walk().filter(|op| op.is(tf::Conv2D)).collect::<Vec<_>>() {
        ungroup(cx.before(conv), conv);
    }
    Ok(())
}

fn ungroup(ed: &mut Editor, conv: Op) -> Option<()> {
    let [input, filter] = conv.operand_array()?;
    let channel_axis = if conv.str_attr(sym!("data_format")) == Some("NCHW") { 1 } else { 3 };
    let channels = input.ty().dim(channel_axis)?;
    let &[height, width, per_group, outputs] = filter.ty().static_shape()? else { return None };
    let groups = channels.checked_div(per_group)?;
    (groups > 1 && groups * per_group == channels && outputs % groups == 0).then_some(())?;

    if per_group == 1 && suits_depthwise(conv, channel_axis) {
        let shape = [height, width, groups, outputs / groups];
        let sizes = tf::constant(ed, conv.loc(), Attr::dense_ints(Type::i64(), &[4], &shape));
        let reshape = tf::Reshape.at(filter.loc()).operands([filter, sizes]);
        let filter = reshape.result(filter.ty().with_shape(&shape)).value(ed);
        let attrs = conv.attrs().without(sym!("use_cudnn_on_gpu"));
        tf::DepthwiseConv2dNative
            .at(conv.loc())
            .operands([input, filter])
            .attrs(attrs)
            .replace(ed, conv);
        return Some(());
    }
    (groups <= MAX_GROUPS).then_some(())?;
    let (inputs, filters) =
        (split(ed, conv, input, channel_axis, groups), split(ed, conv, filter, 3, groups));
    let part_type = divided(conv.ty(), channel_axis, groups);
    let part = |(input, filter)| {
        let part = tf::Conv2D.at(conv.loc()).operands([input, filter]).attrs(conv.attrs());
        part.result(part_type).value(ed)
    };
    let parts: Vec<Value> = inputs.results().zip(filters.results()).map(part).collect();
    let axis = tf::constant(ed, conv.loc(), (channel_axis as i32).into());
    tf::ConcatV2.at(conv.loc()).operands(parts).operand(axis).replace(ed, conv);
    Some(())
}

/// TensorFlow's depthwise kernel for CPUs wants floats, channels last, one stride and no dilation.
fn suits_depthwise(conv: Op, channel_axis: usize) -> bool {
    let is_dilated =
        conv.ints_attr(sym!("dilations")).is_some_and(|all| all.iter().any(|&d| d != 1));
    let has_one_stride =
        matches!(conv.ints_attr(sym!("strides")).as_deref(), Some([_, a, b, _]) if a == b);
    channel_axis == 3 && has_one_stride && !is_dilated && conv.ty().element().is_float()
}

fn split(ed: &mut Editor, conv: Op, value: Value, axis: usize, count: i64) -> Op {
    let parts = std::iter::repeat_n(divided(value.ty(), axis, count), count as usize);
    let axis = tf::constant(ed, conv.loc(), (axis as i32).into());
    tf::Split.at(conv.loc()).operands([axis, value]).results(parts).create(ed)
}

/// The type of one of `count` equal parts.
fn divided(ty: Type, axis: usize, count: i64) -> Type {
    let (Some(shape), Some(size)) = (ty.shape(), ty.dim(axis)) else { return ty };
    let mut shape = shape.to_vec();
    shape[axis] = size / count;
    ty.with_shape(&shape)
}
