//! Resizing, and moving pixels between space and depth.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Type, Value, sym};
use tfmill_passes_lowering::build::Build;

use super::Table;

pub const TABLE: Table = &[
    (tf::DepthToSpace, blocks),
    (tf::ResizeBilinear, resize),
    (tf::ResizeNearestNeighbor, resize),
    (tf::SpaceToDepth, blocks),
];

fn blocks(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let is_channels_first = [Some("NHWC"), Some("NCHW")]
        .iter()
        .position(|&format| format == op.str_attr(sym!("data_format")))?
        == 1;
    let x =
        if is_channels_first { b.transpose(op.operand(0), &[0, 2, 3, 1]) } else { op.operand(0) };
    let [batch, height, width, depth] = b.sizes(x)[..] else { return None };
    let side = b.int(op.int_attr(sym!("block_size")).filter(|&side| side > 0)?);
    let (less, more) =
        (|size| b.known(tf::Div, &[size, side]), |size| b.known(tf::Mul, &[size, side]));
    let (split, joined) = match op.kind() {
        tf::DepthToSpace => (
            [batch, height, width, side, side, less(less(depth))],
            [batch, more(height), more(width), less(less(depth))],
        ),
        _ => (
            [batch, less(height), side, less(width), side, depth],
            [batch, less(height), less(width), more(more(depth))],
        ),
    };
    let y = b.reshape_to(b.transpose(b.reshape_to(x, &split), &[0, 1, 3, 2, 4, 5]), &joined);
    Some(vec![if is_channels_first { b.transpose(y, &[0, 3, 1, 2]) } else { y }])
}

fn resize(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let mut x =
        b.cast(Some(op.operand(0)).filter(|x| x.ty().rank() == Some(4))?, op.ty().element());
    let (has_corners, is_centred) =
        (op.flag(sym!("align_corners")), op.flag(sym!("half_pixel_centers")));
    for axis in [2, 1] {
        let (old, new) = (b.size(x, axis as usize), b.pick(op.operand(1), axis - 1, 0));
        let scale = match has_corners {
            true => b.div(b.plus(b.float(old), -1.0), b.at_least(b.plus(b.float(new), -1.0), 1.0)),
            false => b.div(b.float(old), b.float(new)),
        };
        let half = if is_centred { 0.5 } else { 0.0 };
        let source = b.mul(b.plus(b.float(b.range(new)), half), scale);
        let take = |whole: Value| {
            b.gather(x, b.clamp(b.cast(whole, Type::i32()), 0.0, b.plus(old, -1.0)), axis)
        };
        x = if op.is(tf::ResizeNearestNeighbor) {
            take(b.tf(tf::Floor, &[b.plus(source, if has_corners { 0.5 } else { 0.0 })]))
        } else {
            let source = b.plus(source, -half);
            let floor = b.tf(tf::Floor, &[source]);
            let (low, high) = (take(floor), take(b.tf(tf::Ceil, &[source])));
            b.add(
                low,
                b.mul(b.sub(high, low), b.with_unit_axes(b.sub(source, floor), 3 - axis as usize)),
            )
        };
    }
    Some(vec![x])
}
