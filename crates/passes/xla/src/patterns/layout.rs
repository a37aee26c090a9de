//! Reshaping, reordering, joining and padding.

use tfmill_dialect_hlo::mhlo;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Type, Value, sym};
use tfmill_semantics::dims;

use crate::builder::{
    Hlo, Table, axis_of, constant_int, element, named_axes, one, sizes, with_item,
};

pub const TABLE: Table = &[
    (&[tf::BroadcastTo], |h, op| {
        let ([x, extents], shape) = (op.operand_array()?, op.ty().shape()?);
        let places = h.trailing(x, shape.len());
        one(if h.is_kernel() {
            h.spread(x, &places, shape)
        } else {
            h.spread_to(x, &places, extents, shape)
        })
    }),
    (&[tf::ConcatV2], |h, op| {
        let operands = op.operands().to_vec();
        let (&axis, parts) = operands.split_last()?;
        let axis = axis_of(*parts.first()?, constant_int(axis)?)?;
        one(h.last(h.new_op(mhlo::Concatenate, parts).attr(sym!("dimension"), axis as i64), op))
    }),
    (&[tf::ExpandDims, tf::Reshape, tf::Squeeze], reshape),
    (&[tf::PadV2], pad),
    (&[tf::ReverseV2], |h, op| {
        one(h.reverse(op.operand(0), &named_axes(op.operand(0), op.operand(1))?))
    }),
    (&[tf::Roll], roll),
    (&[tf::Tile], tile),
    (&[tf::Transpose], |h, op| {
        one(h.transpose(op.operand(0), &named_axes(op.operand(0), op.operand(1))?))
    }),
];

fn reshape(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let x = op.operand(0);
    let rank = x.ty().rank()?;
    if let Some(shape) = x.ty().static_shape().and(op.ty().static_shape()) {
        return one(h.reshape(x, shape));
    }
    let extents: Vec<Value> = match op.kind() {
        tf::ExpandDims => {
            let axis = dims::axis(constant_int(op.operand(1))?, rank + 1).ok()?;
            let (all, unit) = (h.shape_of(x), h.index(1));
            let mut extents: Vec<Value> = (0..rank).map(|axis| h.extract(all, axis)).collect();
            extents.insert(axis, unit);
            extents
        }
        tf::Squeeze => {
            let named = op.ints_attr(sym!("squeeze_dims")).filter(|named| !named.is_empty())?;
            let is_kept =
                |&axis: &usize| named.iter().all(|&dropped| axis_of(x, dropped) != Some(axis));
            (0..rank).filter(is_kept).map(|axis| h.size_of(x, axis)).collect()
        }
        _ => return None,
    };
    one(h.reshape_to(x, &extents, op.ty()))
}

fn pad(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [x, amounts, fill] = op.operand_array()?;
    let rank = x.ty().rank()?;
    let zeros = vec![0; rank];
    if let Some(amounts) = amounts.constant_ints() {
        let (low, high): (Vec<i64>, Vec<i64>) =
            amounts.as_chunks().0.iter().map(|&[low, high]| (low, high)).unzip();
        return one(h.last(h.padding(x, fill, [&low, &high, &zeros]), op));
    }
    let (interior, count) = (h.convert(h.ints(Type::i64(), &zeros), element(amounts)), rank as i64);
    let columns = h.reshape(h.transpose(amounts, &[1, 0]), &[2 * count]);
    let [low, high] = [0, count].map(|start| h.slice_along(columns, 0, start, start + count));
    one(h.last(h.new_op(mhlo::DynamicPad, &[x, fill, low, high, interior]), op))
}

/// A rolled tensor is a slice of two copies.
fn roll(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [x, shift, axis] = op.operand_array()?;
    let shape = x.ty().static_shape().filter(|_| shift.ty().rank() == Some(0))?;
    let axis = axis_of(x, constant_int(axis)?).filter(|&axis| shape[axis] > 0)?;
    let length = h.term(h.int(element(shift), shape[axis]));
    let shift = (h.term(shift).zip(mhlo::Remainder, length) + length).zip(mhlo::Remainder, length);
    let doubled = h.concatenate(&[x, x], axis);
    let mut start = vec![h.int(element(length.value), 0); shape.len()];
    start[axis] = (length - shift).value;
    one(h.dynamic_slice(doubled, &start, shape))
}

/// Each axis gets another before it for the copies, and the two are then merged.
fn tile(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [x, copies] = op.operand_array()?;
    let rank = x.ty().rank()?;
    let Some(copies) = copies.constant_ints().filter(|_| x.ty().static_shape().is_some()) else {
        let lengths: Vec<Value> = (0..rank).map(|axis| h.size_of(x, axis)).collect();
        let counts: Vec<Value> =
            (0..rank).map(|axis| h.index_cast(h.extract(copies, axis), Type::index())).collect();
        let pairs: Vec<Value> =
            counts.iter().zip(&lengths).flat_map(|(&count, &length)| [count, length]).collect();
        let places: Vec<i64> = (0..rank as i64).map(|axis| 2 * axis + 1).collect();
        let apart =
            h.spread_to(x, &places, h.vector_of(&pairs, Type::index()), &dims::unknown(2 * rank));
        let merged: Vec<Value> = pairs.chunks(2).map(|pair| h.times(pair[0], pair[1])).collect();
        return one(h.reshape_to(apart, &merged, op.ty()));
    };
    (copies.len() == rank && copies.iter().all(|&count| count >= 0)).then_some(())?;
    let (mut apart, mut places, mut merged) = (Vec::new(), Vec::new(), sizes(x).to_vec());
    for (axis, (&count, &length)) in copies.iter().zip(sizes(x)).enumerate() {
        if count != 1 && length != 1 {
            apart.push(count);
        }
        places.push(apart.len() as i64);
        apart.push(if length == 1 { count } else { length });
        merged = with_item(&merged, axis, count.checked_mul(length)?);
    }
    let spread = h.spread(x, &places, &apart);
    one(if apart == merged { spread } else { h.reshape(spread, &merged) })
}
