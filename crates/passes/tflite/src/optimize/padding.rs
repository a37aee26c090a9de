//! Moves zero padding into the convolution after it, where that is just what `SAME` would add.

use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, DYNAMIC, Editor, Op, Rule, rule, sym};

pub static RULES: &[Rule] = &[rule(tfl::Conv2D, fuse), rule(tfl::DepthwiseConv2D, fuse)];

fn fuse(ed: &mut Editor, conv: Op) -> Option<()> {
    let pad = conv.operand(0).def_of(tfl::Pad)?;
    let [0, 0, top, bottom, left, right, 0, 0] = pad.operand(1).constant_ints()?[..] else {
        return None;
    };
    let x = pad.operand(0);
    let same = |axis: usize, stride, dilation| {
        let reach =
            (conv.operand(1).ty().static_shape()?.get(axis)? - 1) * conv.int_attr(dilation)?;
        same_padding(x.ty().dim(axis)?, reach, conv.int_attr(stride)?)
    };
    let is_same = conv.str_attr(sym!("padding"))? == "VALID"
        && same(1, sym!("stride_h"), sym!("dilation_h_factor"))? == [top, bottom]
        && same(2, sym!("stride_w"), sym!("dilation_w_factor"))? == [left, right];
    is_same.then_some(())?;
    ed.set_operand(conv, 0, x);
    ed.set_attr(conv, sym!("padding"), Attr::string("SAME"));
    Some(())
}

/// `reach` is how far the window extends past its first element.
fn same_padding(size: i64, reach: i64, stride: i64) -> Option<[i64; 2]> {
    let after_last_stop = match size {
        _ if stride == 1 => 0,
        DYNAMIC => return None,
        _ => (size - 1).checked_rem(stride)?,
    };
    let total = (reach - after_last_stop).max(0);
    Some([total / 2, total - total / 2])
}
