//! Convolutions, whose filters TensorFlow Lite lays out differently and which always have a bias.

use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Attr, DYNAMIC, Editor, NewOp, Op, Type, Value, sym};
use tfmill_rewrite::RuleSet;

use super::Options;
use crate::build::Build;

pub(super) fn add_rules(rules: RuleSet<'_>, options: Options) -> RuleSet<'_> {
    let takes = move |op: Op| {
        let element = op.operand(0).ty().element();
        let is_half = element.is_float() && element.bit_width() == Some(16);
        (element == Type::f32() || (options.allows_half && is_half)).then_some(())
    };
    rules
        .with_closure(tf::Conv2D, 1, move |ed, op| takes(op).and_then(|()| conv(ed, op, options)))
        .with_closure(tf::DepthwiseConv2dNative, 1, move |ed, op| {
            takes(op).and_then(|()| depthwise(ed, op, options))
        })
}

/// What the two kinds have in common.
struct Layout {
    strides: [i64; 2],
    dilations: [i64; 2],
    /// For each axis of the input, if the padding is explicit.
    paddings: Option<Vec<[i64; 2]>>,
    is_same: bool,
    filter: [i64; 4],
}

impl Layout {
    fn of(op: Op, options: Options) -> Option<Self> {
        let spatial = |name| match op.ints_attr(name)?[..] {
            [1, height, width, 1] => Some([height, width]),
            _ => None,
        };
        (op.str_attr(sym!("data_format"))? == "NHWC").then_some(())?;
        let padding = op.str_attr(sym!("padding"))?;
        let explicit = op.ints_attr(sym!("explicit_paddings")).filter(|_| padding == "EXPLICIT");
        let filter: [i64; 4] = op.operand(1).ty().static_shape()?.try_into().ok()?;
        let channels = op.operand(0).ty().dim(3).filter(|&size| size != DYNAMIC);
        let channels = channels.or(options.allows_unknown_channels.then_some(0))?;
        (channels.checked_rem(filter[2])? == 0).then_some(())?;
        Some(Self {
            strides: spatial(sym!("strides"))?,
            dilations: spatial(sym!("dilations"))?,
            paddings: explicit.map(|sizes| sizes.as_chunks().0.to_vec()),
            is_same: padding == "SAME",
            filter,
        })
    }

    fn input(&self, b: &Build<'_>, op: Op, options: Options) -> Value {
        match &self.paddings {
            Some(paddings) => options.shaped(b, b.tf(tf::Pad, &[op.operand(0), b.pairs(paddings)])),
            None => op.operand(0),
        }
    }

    fn describe(&self, new: NewOp) -> NewOp {
        new.attr(sym!("dilation_h_factor"), self.dilations[0] as i32)
            .attr(sym!("dilation_w_factor"), self.dilations[1] as i32)
            .attr(attrs::activation(), Attr::string("NONE"))
            .attr(sym!("padding"), Attr::string(if self.is_same { "SAME" } else { "VALID" }))
            .attr(sym!("stride_h"), self.strides[0] as i32)
            .attr(sym!("stride_w"), self.strides[1] as i32)
    }
}

fn conv(ed: &mut Editor, op: Op, options: Options) -> Option<()> {
    let layout = Layout::of(op, options)?;
    let [_, _, _, outputs] = layout.filter;
    let b = Build::plain(ed, op);
    let bias = b.splat(&[outputs], op.ty().element(), 0.0);
    let x = layout.input(&b, op, options);
    let filter = b.transpose(op.operand(1), &[3, 0, 1, 2]);
    b.replace_with(op, layout.describe(b.op(tfl::Conv2D, &[x, filter, bias])))
}

fn depthwise(ed: &mut Editor, op: Op, options: Options) -> Option<()> {
    let layout = Layout::of(op, options)?;
    let [height, width, channels, multiplier] = layout.filter;
    let b = Build::plain(ed, op);
    let bias = b.splat(&[channels * multiplier], op.ty().element(), 0.0);
    let x = layout.input(&b, op, options);
    let filter = b.reshape(op.operand(1), &[1, height, width, channels * multiplier]);
    let new = layout.describe(b.op(tfl::DepthwiseConv2D, &[x, filter, bias]));
    b.replace_with(op, new.attr(sym!("depth_multiplier"), multiplier as i32))
}
