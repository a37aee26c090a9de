//! Moves zero padding into the convolution after it, where that is just what `SAME` would add.

use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, DYNAMIC, Editor, Name, Op, Rule, rule, sym};

pub static RULES: &[Rule] =
    &[rule(tfl::Conv2D, fuse), rule(tfl::Conv3D, fuse), rule(tfl::DepthwiseConv2D, fuse)];

fn fuse(ed: &mut Editor, conv: Op) -> Option<()> {
    let pad = conv.operand(0).def_of(tfl::Pad)?;
    let (x, paddings) = (pad.operand(0), pad.operand(1).constant_ints()?);
    let [[0, 0], spatial @ .., [0, 0]] = paddings.as_chunks().0 else { return None };
    let (letters, window): (&[_], _) = match (conv.kind(), conv.operand(1).ty().static_shape()?) {
        (tfl::Conv3D, filter) => (&["d", "h", "w"], filter),
        (_, filter) => (&["h", "w"], filter.get(1..)?),
    };
    let same = |(axis, letter): (usize, &&str)| {
        let dilation = conv.int_attr(Name::new(&format!("dilation_{letter}_factor")))?;
        let stride = conv.int_attr(Name::new(&format!("stride_{letter}")))?;
        same_padding(x.ty().dim(axis + 1)?, (window.get(axis)? - 1) * dilation, stride)
    };
    let wanted: Vec<[i64; 2]> = letters.iter().enumerate().map(same).collect::<Option<_>>()?;
    let is_same = conv.str_attr(sym!("padding"))? == "VALID" && wanted == spatial;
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
