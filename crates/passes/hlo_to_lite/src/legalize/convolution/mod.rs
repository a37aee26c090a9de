//! Convolutions: plain, depthwise and transposed ones, and those that only resize.

mod to_lite;
mod to_tf;

use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Op, Value, sym};

use super::Emit;
use crate::conv::Conv;

pub fn lower(e: &Emit<'_>, op: Op) -> Option<Value> {
    let conv = Conv::of(op).filter(|conv| conv.kernel.ty().static_shape().is_some())?;
    let [input_order, _, output_order] = conv.dims.orders();
    if conv.is_transposed()
        && input_order.is_sorted()
        && output_order.is_sorted()
        && conv.is_bilinear_resize()
    {
        let new = e.either(
            (tfl::ResizeBilinear, tf::ResizeBilinear),
            &[conv.input, e.i32s(&conv.result_lengths())],
        );
        let new = new.attr(sym!("align_corners"), true).attr(sym!("half_pixel_centers"), false);
        return Some(e.typed(new, op.ty()));
    }
    if e.is_lite() { to_lite::lower(e, &conv) } else { to_tf::lower(e, &conv) }
}
