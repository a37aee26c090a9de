//! The convolutions that `prepare-hlo` has given the layout and the padding of a `tfl` op.

use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Value, sym};

use crate::axes::are_zero;
use crate::conv::Conv;
use crate::legalize::Emit;
use crate::lite;

pub fn lower(e: &Emit<'_>, conv: &Conv) -> Option<Value> {
    conv.is_laid_out(conv.lite_layout()?).then_some(())?;
    let bias = e.constant(Attr::splat(conv.result.with_shape(&[conv.output_channels()]), 0.0)?);
    if conv.is_transposed() {
        return transposed(e, conv, bias);
    }
    are_zero(&conv.edges()).then_some(())?;
    let operands = [conv.input, conv.kernel, bias];
    let new = match conv.sliding.len() {
        3 => (conv.groups == 1).then(|| e.op(tfl::Conv3D, &operands))?,
        _ if conv.is_depthwise() => {
            let multiplier = lite::int(conv.output_channels() / conv.groups);
            e.op(tfl::DepthwiseConv2D, &operands).attr(sym!("depth_multiplier"), multiplier)
        }
        _ => e.op(tfl::Conv2D, &operands),
    };
    Some(e.typed(lite::convolving(new, "VALID", &conv.sliding), conv.result))
}

fn transposed(e: &Emit<'_>, conv: &Conv, bias: Value) -> Option<Value> {
    let padding = conv.transposed_padding_name().filter(|_| conv.groups == 1)?;
    let kernel = e.typed(e.op(tfl::ReverseV2, &[conv.kernel, e.i32s(&[1, 2])]), conv.kernel.ty());
    let new =
        e.op(tfl::TransposeConv, &[e.i32s(conv.result.static_shape()?), kernel, conv.input, bias]);
    Some(e.typed(
        lite::strided(new, padding, conv.sliding.iter().map(|axis| axis.base_dilation)),
        conv.result,
    ))
}
