//! Resizing, and moving pixels between space and depth or the batch.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Type, Value, sym};
use tfmill_passes_lowering::build::Build;

use super::Table;

pub const TABLE: Table = &[
    (tf::BatchToSpaceND, batch_to_space),
    (tf::DepthToSpace, blocks),
    (tf::SpaceToBatchND, space_to_batch),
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

/// The sides of a block, as numbers and as values.
fn block_of(b: &Build<'_>, op: Op) -> Option<(i64, Vec<Value>)> {
    let sides = op
        .operand(1)
        .constant_ints()
        .filter(|sides| Some(sides.len()) < op.operand(0).ty().rank())?;
    sides
        .iter()
        .all(|&side| side > 0)
        .then(|| (sides.len() as i64, sides.iter().map(|&side| b.int(side)).collect()))
}

/// The op's amounts, with rows of zeros for the batch and for the axes after the spatial ones.
fn amounts_for_all_axes(b: &Build<'_>, op: Op, count: i64) -> Option<Value> {
    let rest = op.operand(0).ty().rank()? - 1 - count as usize;
    Some(b.concat(
        &[b.pairs(&[[0; 2]]), b.cast(op.operand(2), Type::i32()), b.pairs(&vec![[0; 2]; rest])],
        0,
    ))
}

fn space_to_batch(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let (count, sides) = block_of(b, op)?;
    let x = b.tf(tf::Pad, &[op.operand(0), amounts_for_all_axes(b, op, count)?]);
    let sizes = b.sizes(x);
    let (batch, rest) = (sizes[0], &sizes[sides.len() + 1..]);
    let pairs: Vec<[Value; 2]> = sides
        .iter()
        .zip(&sizes[1..])
        .map(|(&side, &size)| [b.known(tf::Div, &[size, side]), side])
        .collect();
    let split = b.reshape_to(x, &[&[batch], pairs.as_flattened(), rest].concat());
    let order =
        (1..=count).map(|axis| 2 * axis).chain([0]).chain((0..count).map(|axis| 2 * axis + 1));
    let order: Vec<i64> =
        order.chain((0..rest.len() as i64).map(|axis| 2 * count + 1 + axis)).collect();
    let outer = [b.product(sides.into_iter().chain([batch]))]
        .into_iter()
        .chain(pairs.iter().map(|pair| pair[0]));
    Some(vec![b.reshape_to(
        b.transpose(split, &order),
        &outer.chain(rest.iter().copied()).collect::<Vec<_>>(),
    )])
}

fn batch_to_space(b: &Build<'_>, op: Op) -> Option<Vec<Value>> {
    let (count, sides) = block_of(b, op)?;
    let mut sizes = b.sizes(op.operand(0));
    sizes[0] = b.known(tf::Div, &[sizes[0], b.product(sides.clone())]);
    let split = b.reshape_to(op.operand(0), &[&sides[..], &sizes].concat());
    let order = [count].into_iter().chain((0..count).flat_map(|axis| [count + 1 + axis, axis]));
    let order: Vec<i64> = order.chain(2 * count + 1..count + sizes.len() as i64).collect();
    sizes[1..].iter_mut().zip(sides).for_each(|(size, side)| *size = b.product([*size, side]));
    let crops = amounts_for_all_axes(b, op, count)?;
    let ends = b.known(tf::Sub, &[b.vector(&sizes), b.pick(crops, 1, 1)]);
    let kept = b.known(tf::Sub, &[ends, b.pick(crops, 0, 1)]);
    let (whole, start) = (b.reshape_to(b.transpose(split, &order), &sizes), b.pick(crops, 0, 1));
    Some(vec![b.tf(tf::Slice, &[whole, start, kept])])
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
