//! Rewrites of the ops that compute.

use tfmill_dialect_standard::quant;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Editor, Loc, NewOp, Op, OpKind, Type, Value, sym};

use super::{activation, int32, reshape};

fn is_float(op: Op) -> bool {
    op.operands()
        .chain(op.results())
        .all(|value| value.ty().is_none() || value.ty().element() == Type::f32())
}

fn binary(kind: OpKind, loc: Loc, operands: [Value; 2]) -> NewOp {
    kind.at(loc).operands(operands).attr(activation(), "NONE")
}

fn splat(ed: &mut Editor, loc: Loc, shape: &[i64], number: f64) -> Value {
    let ty = Type::tensor(shape, Type::f32());
    tfl::Const.at(loc).optional_attr(sym!("value"), Attr::splat(ty, number)).result(ty).value(ed)
}

/// An unpadded window that moves one step at a time.
fn sliding(new: NewOp) -> NewOp {
    new.attr(sym!("padding"), "VALID")
        .attr(sym!("stride_h"), int32(1))
        .attr(sym!("stride_w"), int32(1))
}

/// squared_difference(a, b)  =>  (a - b) * (a - b)
pub fn expand_squared_difference(ed: &mut Editor, op: Op) -> Option<()> {
    let operands = op.operand_array().filter(|_| is_float(op))?;
    let difference = binary(tfl::Sub, op.loc(), operands).result(op.ty()).value(ed);
    binary(tfl::Mul, op.loc(), [difference; 2]).replace(ed, op);
    Some(())
}

pub fn squared_difference_to_tf(ed: &mut Editor, op: Op) -> Option<()> {
    let operands: [Value; 2] = op.operand_array().filter(|_| is_float(op))?;
    let difference = tf::Sub.at(op.loc()).operands(operands).result(op.ty()).value(ed);
    tf::Mul.at(op.loc()).operands([difference; 2]).replace(ed, op);
    Some(())
}

/// a - b  =>  a + b * -1, where `b` is broadcast. GPUs broadcast in sums and products.
pub fn broadcast_sub_to_add(ed: &mut Editor, sub: Op) -> Option<()> {
    let [a, b] = sub.operand_array().filter(|[a, b]| is_float(sub) && a.ty() != b.ty())?;
    let minus_one = splat(ed, sub.loc(), &[], -1.0);
    let negated = binary(tfl::Mul, sub.loc(), [b, minus_one]).result(b.ty()).value(ed);
    tfl::Add
        .at(sub.loc())
        .operands([a, negated])
        .optional_attr(activation(), sub.attr(activation()))
        .replace(ed, sub);
    Some(())
}

/// A convolution without a bias gets one of zeros.
pub fn ensure_bias(ed: &mut Editor, conv: Op) -> Option<()> {
    let [_, filter, _] =
        conv.operand_array().filter(|[_, _, bias]| bias.ty().is_none() && is_float(conv))?;
    let channels = *filter.ty().shape()?.first().filter(|&&channels| channels >= 0)?;
    let zeros = splat(ed, conv.loc(), &[channels], 0.0);
    ed.set_operand(conv, 2, zeros);
    Some(())
}

/// The rows of the input become the pixels of an image one pixel high, under a 1x1 filter.
pub fn fully_connected_to_convolution(ed: &mut Editor, dense: Op) -> Option<()> {
    let ([input, weights, bias], loc) = (dense.operand_array()?, dense.loc());
    let is_plain =
        dense.result_count() == 1 && dense.str_attr(sym!("weights_format")) == Some("DEFAULT");
    let shape =
        dense.results().next().filter(|_| is_plain && is_float(dense))?.ty().static_shape()?;
    let (&[rows, depth], &[units, taken]) =
        (input.ty().static_shape()?, weights.ty().static_shape()?)
    else {
        return None;
    };
    (depth == taken && (bias.ty().is_none() || bias.ty().shape() == Some(&[units])))
        .then_some(())?;
    let image = reshape(ed, loc, input, &[1, 1, rows, depth]);
    let filter = reshape(ed, loc, weights, &[units, 1, 1, depth]);
    let conv = sliding(tfl::Conv2D.at(loc).operands([image, filter, bias]))
        .attr(sym!("dilation_h_factor"), int32(1))
        .attr(sym!("dilation_w_factor"), int32(1))
        .optional_attr(activation(), dense.attr(activation()))
        .result(dense.ty().with_shape(&[1, 1, rows, units]))
        .value(ed);
    let result = reshape(ed, loc, conv, shape);
    ed.replace_op(dense, [result]);
    Some(())
}

/// The mean over an image's height and width is a pool of that size. A pool cannot rescale.
pub fn mean_to_pool(ed: &mut Editor, mean: Op) -> Option<()> {
    let ([input, axes], loc) = (mean.operand_array()?, mean.loc());
    let &[batch, height, width, channels] = input.ty().shape()? else { return None };
    (height.min(width).min(channels) > 0).then_some(())?;
    let mut axes: Vec<i64> =
        axes.constant_ints()?.into_iter().map(|axis| axis.rem_euclid(4)).collect();
    axes.sort_unstable();
    (axes == [1, 2] && (input.ty().element() == Type::f32() || quant::is_quantized(input.ty())))
        .then_some(())?;
    let mut result = sliding(tfl::AveragePool2D.at(loc).operand(input))
        .attr(sym!("filter_height"), int32(height))
        .attr(sym!("filter_width"), int32(width))
        .attr(activation(), "NONE")
        .result(input.ty().with_shape(&[batch, 1, 1, channels]))
        .value(ed);
    if !mean.flag(sym!("keep_dims")) {
        result = reshape(ed, loc, result, &[batch, channels]);
    }
    if result.ty().element() != mean.ty().element() {
        result = tfl::Quantize
            .at(loc)
            .operand(result)
            .attr(sym!("qtype"), mean.ty())
            .result(mean.ty())
            .value(ed);
    }
    ed.replace_op(mean, [result]);
    Some(())
}
