//! Ops that build or rearrange arrays, in terms of simpler ones.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, Rule, Type, Value, rule, sym};

use super::numeric;
use crate::Replacement;

pub static RULES: &[Rule] = &[
    rule(tf::Pack, pack),
    rule(tf::Fill, |ed, op| {
        let b = Replacement::new(ed, op);
        b.finish(&[b.typed(b.op(tf::BroadcastTo, &[op.operand(1), op.operand(0)]), op.ty())])
    }),
    rule(tf::Empty, empty),
    rule(tf::ZerosLike, |ed, op| filled_like(ed, op, 0.0)),
    rule(tf::OnesLike, |ed, op| filled_like(ed, op, 1.0)),
    rule(tf::Pad, pad),
    rule(tf::Size, size),
    rule(tf::ScatterNd, scatter_nd),
    rule(tf::InvertPermutation, invert_permutation),
    rule(tf::DynamicStitch, stitch),
    rule(tf::ParallelDynamicStitch, stitch),
    rule(tf::Roll, roll),
    rule(tf::MatrixBandPart, band_part),
];

/// A lowering that makes an op or a number per element gives up above this.
const MOST_UNROLLED: usize = 1 << 16;

fn pack(ed: &mut Editor, op: Op) -> Option<()> {
    let axis = op.int_attr(sym!("axis"))?;
    let b = Replacement::new(ed, op);
    let axis = b.scalar(Type::i64(), axis as f64);
    let parts: Vec<Value> = op.operands().map(|part| b.tf(tf::ExpandDims, &[part, axis])).collect();
    b.finish(&[b.concat_along(&parts, axis)])
}

fn empty(ed: &mut Editor, op: Op) -> Option<()> {
    let b = numeric(ed, op)?;
    b.finish(&[b.typed(b.op(tf::BroadcastTo, &[b.scalar(op.ty(), 0.0), op.operand(0)]), op.ty())])
}

fn filled_like(ed: &mut Editor, op: Op, value: f64) -> Option<()> {
    let b = numeric(ed, op)?;
    b.finish(&[b.typed(
        b.op(tf::BroadcastTo, &[b.scalar(op.ty(), value), b.shape_as(op.operand(0), Type::i64())]),
        op.ty(),
    )])
}

fn pad(ed: &mut Editor, op: Op) -> Option<()> {
    let b = numeric(ed, op)?;
    b.finish(&[
        b.typed(b.op(tf::PadV2, &[op.operand(0), op.operand(1), b.scalar(op.ty(), 0.0)]), op.ty())
    ])
}

fn size(ed: &mut Editor, op: Op) -> Option<()> {
    let b = numeric(ed, op)?;
    b.finish(&[b.reduce(
        tf::Prod,
        b.shape_as(op.operand(0), op.ty().element()),
        b.scalar(op.ty(), 0.0),
        false,
    )])
}

fn scatter_add(b: &Replacement<'_>, tensor: Value, indices: Value, updates: Value) -> Value {
    let op = b
        .op(tf::TensorScatterAdd, &[tensor, indices, updates])
        .attr(sym!("bad_indices_policy"), "");
    b.create(op.result(tensor.ty())).result(0)
}

fn scatter_nd(ed: &mut Editor, op: Op) -> Option<()> {
    let (b, [indices, updates, shape]) = (numeric(ed, op)?, op.operand_array()?);
    let zeros = b.typed(b.op(tf::Fill, &[shape, b.scalar(op.ty(), 0.0)]), op.ty());
    b.finish(&[scatter_add(&b, zeros, indices, updates)])
}

/// `TensorScatterUpdate` by masking, for static shapes, distinct indices and finite values.
pub(super) fn overwrite(
    b: &Replacement<'_>,
    tensor: Value,
    indices: Value,
    updates: Value,
) -> Value {
    let ones = b.filled(updates.ty(), 1.0);
    let zeros = b.filled(tensor.ty(), 0.0);
    let is_written = scatter_add(b, zeros, indices, ones);
    let kept = b.mul(b.sub(b.scalar(tensor.ty(), 1.0), is_written), tensor);
    b.add(kept, scatter_add(b, zeros, indices, updates))
}

fn invert_permutation(ed: &mut Editor, op: Op) -> Option<()> {
    let permutation = op.operand(0);
    let length = permutation.ty().dim(0).filter(|&length| length as usize <= MOST_UNROLLED)?;
    let b = numeric(ed, op)?;
    let positions = b.ints_as(op.ty().element(), &(0..length).collect::<Vec<_>>());
    let indices = b.tf(tf::Reshape, &[permutation, b.ints_as(Type::i32(), &[length, 1])]);
    b.finish(&[overwrite(&b, permutation, indices, positions)])
}

/// With constant indices, each item of the result is a known item of the data.
fn stitch(ed: &mut Editor, op: Op) -> Option<()> {
    let (&length, item_shape) = op.ty().static_shape()?.split_first()?;
    let indices: Vec<Vec<i64>> =
        op.operand_group(0).map(Value::constant_ints).collect::<Option<_>>()?;
    let mut sources =
        vec![None; Some(length as usize).filter(|length| (1..=MOST_UNROLLED).contains(length))?];
    for (input, indices) in indices.iter().enumerate() {
        for (item, &index) in indices.iter().enumerate() {
            *sources.get_mut(index as usize)? = Some((input, item));
        }
    }
    let sources: Vec<(usize, usize)> = sources.into_iter().collect::<Option<_>>()?;

    let b = Replacement::new(ed, op);
    let flat_shape = b.i64s(&[&[-1], item_shape].concat());
    let unpack = |(data, indices): (Value, &Vec<i64>)| {
        let flat = op.ty().with_shape(&[&[indices.len() as i64], item_shape].concat());
        b.unpack(b.typed(b.op(tf::Reshape, &[data, flat_shape]), flat), 0, indices.len())
    };
    let items: Vec<Vec<Value>> = op.operand_group(1).zip(&indices).map(unpack).collect();
    let packed = b
        .op(tf::Pack, &sources.iter().map(|&(input, item)| items[input][item]).collect::<Vec<_>>());
    b.finish(&[b.create(packed.result(op.ty())).result(0)])
}

fn roll(ed: &mut Editor, op: Op) -> Option<()> {
    let shape = op.operand(0).ty().static_shape().filter(|shape| !shape.contains(&0))?;
    let (amounts, axes) = (op.operand(1).constant_ints()?, op.operand(2).constant_ints()?);
    let mut shifts = vec![0; shape.len()];
    for (amount, axis) in amounts.into_iter().zip(axes) {
        let axis = usize::try_from(if axis < 0 { axis + shape.len() as i64 } else { axis }).ok()?;
        let size = *shape.get(axis)?;
        shifts[axis] = (shifts[axis] + amount.rem_euclid(size)) % size;
    }
    let b = Replacement::new(ed, op);
    let rolled = shifts.into_iter().enumerate().filter(|&(_, shift)| shift != 0).fold(
        op.operand(0),
        |input, (axis, shift)| {
            let slice = |start, length| {
                let (mut begin, mut size) = (vec![0; shape.len()], shape.to_vec());
                (begin[axis], size[axis]) = (start, length);
                b.typed(
                    b.op(tf::Slice, &[input, b.i64s(&begin), b.i64s(&size)]),
                    input.ty().with_shape(&size),
                )
            };
            let rest = shape[axis] - shift;
            b.concat_along(
                &[slice(rest, shift), slice(0, rest)],
                b.scalar(Type::i32(), axis as f64),
            )
        },
    );
    b.finish(&[rolled])
}

/// Keeps the elements whose row less their column is within the band.
fn band_part(ed: &mut Editor, op: Op) -> Option<()> {
    let [input, lower, upper] = op.operand_array()?;
    let (b, index) =
        (numeric(ed, op).filter(|_| lower.ty().element().is_int())?, lower.ty().element());
    let number = |value| b.scalar(index, value);
    let size_from_end = |back: i64| {
        let axis = input.ty().rank().map_or(-back, |rank| rank as i64 - back);
        let bounds = [axis, axis + 1, 1].map(|bound| b.ints_as(Type::i32(), &[bound]));
        let mut slice =
            b.op(tf::StridedSlice, &[&[b.shape_as(input, index)], &bounds[..]].concat());
        for mask in
            [sym!("begin_mask"), sym!("end_mask"), sym!("ellipsis_mask"), sym!("new_axis_mask")]
        {
            slice = slice.attr(mask, 0i64);
        }
        b.create(slice.attr(sym!("shrink_axis_mask"), 1i64).result(index.with_shape(&[]))).result(0)
    };
    let known = |back: i64| {
        Some(number(input.ty().dim(input.ty().rank()?.checked_sub(back as usize)?)? as f64))
    };
    let [rows, columns] = [2, 1].map(|back| known(back).unwrap_or_else(|| size_from_end(back)));
    let [lower, upper] = [(lower, rows), (upper, columns)]
        .map(|(limit, all)| b.select(b.compare(tf::Less, limit, number(0.0)), all, limit));
    let [row, column] =
        [rows, columns].map(|count| b.tf(tf::Range, &[number(0.0), count, number(1.0)]));
    let offset = b.sub(b.tf(tf::ExpandDims, &[row, b.scalar(Type::i32(), -1.0)]), column);
    let limits = [
        b.compare(tf::LessEqual, offset, lower),
        b.compare(tf::GreaterEqual, offset, b.tf(tf::Neg, &[upper])),
    ];
    b.finish(&[b.select(b.tf(tf::LogicalAnd, &limits), input, b.tf(tf::ZerosLike, &[input]))])
}
