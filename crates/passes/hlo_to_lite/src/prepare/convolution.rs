//! The steps from any convolution to one that `tfl` has.

use tfmill_dialect_hlo::dimensions::{ConvDims, Sliding};
use tfmill_dialect_hlo::{Family, mhlo};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Editor, NewOp, Op, Value, sym};
use tfmill_passes_lowering::build::Build;

use super::{cut, dims, pad, transpose};
use crate::axes::{are_zero, pairs, permuted, sorting_order, with_unit_axis};
use crate::conv::Conv;

/// `conv`, with the other attributes of `old`.
fn rebuilt(b: &Build<'_>, old: Op, conv: &Conv) -> NewOp {
    (b.op(mhlo::Convolution, &[conv.input, conv.kernel]).attrs(old.attrs()))
        .attr(ConvDims::attr_name(), conv.dims.to_attr(Family::Mhlo))
        .attr(sym!("feature_group_count"), conv.groups)
}

/// The new axis comes right after the spatial one, in each of the three values.
pub fn add_second_axis(ed: &mut Editor, op: Op) -> Option<()> {
    let conv = Conv::of(op).filter(|conv| conv.sliding.len() == 1)?;
    let orders = conv.dims.orders();
    let [input_axis, kernel_axis, output_axis] = orders.each_ref().map(|order| order[1] + 1);
    let [input, kernel, output] = orders.map(|order| {
        let moved = |axis: i64| axis + i64::from(axis > order[1]);
        [moved(order[0]), order[1], order[1] + 1, moved(order[2])]
    });
    let b = Build::plain(ed, op);
    let expand = |x: Value, axis: i64| {
        Some(b.typed(
            b.op(tfl::ExpandDims, &[x, b.ints(&[axis])]),
            with_unit_axis(x.ty(), axis as usize)?,
        ))
    };
    let Sliding { stride, padding, base_dilation, window_dilation, .. } = conv.sliding[0];
    let wide = Conv {
        input: expand(conv.input, input_axis)?,
        kernel: expand(conv.kernel, kernel_axis)?,
        dims: ConvDims::from_orders([&input, &kernel, &output]),
        ..conv
    };
    let new = (rebuilt(&b, op, &wide).attr(sym!("window_strides"), dims(&[stride, 1])))
        .attr(sym!("padding"), pairs(&[padding, [0; 2]]))
        .attr(sym!("lhs_dilation"), dims(&[base_dilation, 1]))
        .attr(sym!("rhs_dilation"), dims(&[window_dilation, 1]))
        .attr(sym!("window_reversal"), Family::Mhlo.flags(&[0, 0]));
    let result = b.typed(new, with_unit_axis(op.ty(), output_axis as usize)?);
    b.replace_with(
        op,
        b.op(tfl::Squeeze, &[result]).attr(sym!("squeeze_dims"), Attr::array([output_axis])),
    )
}

pub fn lay_out(ed: &mut Editor, op: Op) -> Option<()> {
    let conv = Conv::of(op)?;
    // No `tfl` op cuts an input after spreading it, so transposes would gain nothing.
    let cuts = conv.edges().as_flattened().iter().any(|&amount| amount < 0);
    (!(cuts && conv.is_transposed())).then_some(())?;
    let layout = conv.lite_layout().filter(|layout| !conv.is_laid_out(layout))?;
    let [input_order, _, output_order] = conv.dims.orders();
    let image: Vec<i64> = (0..layout.len() as i64).collect();
    let b = Build::plain(ed, op);
    let conv = Conv {
        input: transpose(&b, conv.input, &input_order)?,
        kernel: transpose(&b, conv.kernel, &conv.kernel_order(layout))?,
        dims: ConvDims::from_orders([&image, layout, &image]),
        ..conv
    };
    let result = b.typed(rebuilt(&b, op, &conv), permuted(op.ty(), &output_order)?);
    b.replace(op, transpose(&b, result, &sorting_order(&output_order))?)
}

fn laid_out(op: Op) -> Option<Conv> {
    Conv::of(op).filter(|conv| conv.lite_layout().is_some_and(|layout| conv.is_laid_out(layout)))
}

/// The padding of a transposed convolution comes after its input is spread, so it must stay.
pub fn pad_beforehand(ed: &mut Editor, op: Op) -> Option<()> {
    let conv = laid_out(op).filter(|conv| !conv.is_transposed() && !are_zero(&conv.edges()))?;
    let zero = Attr::splat(conv.input.ty().with_shape(&[]), 0.0)?;
    let b = Build::plain(ed, op);
    let input = pad(&b, conv.input, b.constant(zero), &conv.edges())?;
    let no_padding = pairs(&vec![[0; 2]; conv.sliding.len()]);
    b.replace_with(op, rebuilt(&b, op, &Conv { input, ..conv }).attr(sym!("padding"), no_padding))
}

/// A transposed convolution of `tfl` has no groups.
pub fn split_channels(ed: &mut Editor, op: Op) -> Option<()> {
    let conv = laid_out(op)
        .filter(|conv| conv.is_transposed() && conv.is_channelwise() && conv.groups > 1)?;
    let is_static = [conv.input, conv.kernel].iter().all(|x| x.ty().static_shape().is_some());
    conv.transposed_padding_name().filter(|_| is_static)?;
    let b = Build::plain(ed, op);
    let channel = |channel: i64| {
        let part = conv.one_channel(|x, axis| {
            let mut amounts = [[0; 2]; 4];
            amounts[axis] = [channel, conv.groups - 1 - channel];
            cut(&b, x, &amounts)
        })?;
        Some(b.typed(rebuilt(&b, op, &part), part.result))
    };
    let channels: Vec<Value> = (0..conv.groups).map(channel).collect::<Option<_>>()?;
    b.replace_with(op, b.op(mhlo::Concatenate, &channels).attr(sym!("dimension"), 3i64))
}
