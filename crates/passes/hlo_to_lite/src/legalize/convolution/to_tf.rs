//! Convolutions of any layout as `tf` ops, between transposes.

use tfmill_dialect_hlo::dimensions::Sliding;
use tfmill_dialect_hlo::recognize::framed;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, DYNAMIC, NewOp, Type, Value, sym};

use crate::axes::{
    added_and_cut, are_zero, padded, pairs, permuted, sorting_order, undoing, with_size,
    with_unit_axis,
};
use crate::conv::{Conv, layout};
use crate::legalize::Emit;

pub fn lower(e: &Emit<'_>, conv: &Conv) -> Option<Value> {
    let is_uniform =
        [conv.input, conv.kernel].iter().all(|x| x.ty().element() == conv.result.element());
    (is_uniform && !conv.lengths().contains(&DYNAMIC) && conv.input_channels() != DYNAMIC)
        .then_some(())?;
    match conv.sliding.len() {
        2 if conv.is_transposed() && conv.groups > 1 => by_channel(e, conv),
        2 if conv.is_transposed() => transposed(e, conv),
        _ if conv.is_transposed() => None,
        1 => with_second_axis(e, conv),
        2 => plain(e, conv, layout::HWIO),
        3 => plain(e, conv, layout::DHWIO),
        _ => None,
    }
}

fn with_second_axis(e: &Emit<'_>, conv: &Conv) -> Option<Value> {
    let widened = |x: Value| Some(e.reshape(x, with_unit_axis(x.ty(), 3)?.shape()?));
    let mut wide = Conv { result: with_unit_axis(conv.result, 3)?, ..conv.clone() };
    wide.sliding.push(Sliding::PLAIN);
    let dims = &mut wide.dims;
    for axes in [&mut dims.input_spatial, &mut dims.kernel_spatial, &mut dims.output_spatial] {
        axes.push(3);
    }
    wide.input = e.transpose(widened(conv.input)?, &wide.dims.orders()[0])?;
    (wide.dims.input_batch, wide.dims.input_spatial, wide.dims.input_feature) = (0, vec![1, 2], 3);
    wide.kernel = widened(conv.kernel)?;
    Some(e.reshape(plain(e, &wide, layout::HWIO)?, conv.result.shape()?))
}

/// The input with its channels last, and the kernel in `layout`.
fn operands(e: &Emit<'_>, conv: &Conv, layout: &[i64]) -> Option<[Value; 2]> {
    Some([
        e.transpose(conv.input, &conv.dims.orders()[0])?,
        e.transpose(conv.kernel, &conv.kernel_order(layout))?,
    ])
}

/// Makes `new`, whose result has its channels last, and puts that in the layout of `conv`.
fn finish(e: &Emit<'_>, conv: &Conv, new: NewOp, stride: fn(&Sliding) -> i64) -> Option<Value> {
    let order = &conv.dims.orders()[2];
    let along_all = |of: fn(&Sliding) -> i64| Attr::array(framed(conv.sliding.iter().map(of), 1));
    let new = new
        .attr(sym!("strides"), along_all(stride))
        .attr(sym!("dilations"), along_all(|axis| axis.window_dilation));
    e.transpose(e.typed(new, permuted(conv.result, order)?), &sorting_order(order))
}

fn plain(e: &Emit<'_>, conv: &Conv, layout: &[i64]) -> Option<Value> {
    let [mut input, mut kernel] = operands(e, conv, layout)?;
    let [added, cut] = added_and_cut(&conv.edges());
    if !are_zero(&cut) {
        let kept = padded(input.ty(), &undoing(&cut))?.shape()?;
        let start: Vec<i64> = cut.iter().map(|pair| pair[0]).collect();
        input = e.slice(input, e.i64s(&start), e.i64s(kept), kept);
    }
    let kind = match *kernel.ty().shape()? {
        [height, width, _, outputs] if conv.is_depthwise() => {
            kernel = e.reshape(kernel, &[height, width, conv.groups, outputs / conv.groups]);
            tf::DepthwiseConv2dNative
        }
        [_, _, _, _] => tf::Conv2D,
        _ => tf::Conv3D,
    };
    let mut padding = conv.padding_name();
    if padding.is_none() && kind == tf::Conv3D {
        let amounts = e.constant(pairs(&added));
        input = e.typed(e.op(tf::Pad, &[input, amounts]), padded(input.ty(), &added)?);
        padding = Some("VALID");
    }
    let new = e.op(kind, &[input, kernel]);
    let new = match padding {
        Some(name) => new.attr(sym!("padding"), name),
        None => new
            .attr(sym!("padding"), "EXPLICIT")
            .attr(sym!("explicit_paddings"), Attr::array(added.concat())),
    };
    finish(e, conv, new, |axis| axis.stride)
}

fn transposed(e: &Emit<'_>, conv: &Conv) -> Option<Value> {
    let padding = conv.transposed_padding_name()?;
    let [input, kernel] = operands(e, conv, layout::HWOI)?;
    let kernel = e.typed(e.op(tf::ReverseV2, &[kernel, e.i64s(&[0, 1])]), kernel.ty());
    let shape = e.i32s(permuted(conv.result, &conv.dims.orders()[2])?.static_shape()?);
    let new = e.op(tf::Conv2DBackpropInput, &[shape, kernel, input]).attr(sym!("padding"), padding);
    finish(e, conv, new, |axis| axis.base_dilation)
}

/// A transposed convolution of `tf` has no groups.
fn by_channel(e: &Emit<'_>, conv: &Conv) -> Option<Value> {
    conv.is_channelwise().then_some(())?;
    let channel = |channel: i64| {
        let slice = |x: Value, axis: usize| {
            let (mut start, limit) =
                ([0; 4], with_size(x.ty(), axis, channel + 1)?.static_shape()?);
            start[axis] = channel;
            let bounds = [&start[..], limit, &[1; 4]].map(|bound| e.i64s(bound));
            Some(e.strided_slice(x, bounds, with_size(x.ty(), axis, 1)?))
        };
        transposed(e, &conv.one_channel(slice)?)
    };
    let channels: Vec<Value> = (0..conv.groups).map(channel).collect::<Option<_>>()?;
    Some(e.concatenate(&channels, conv.dims.output_feature, Type::i64(), conv.result))
}
