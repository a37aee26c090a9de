//! Computations on shapes, as far as the types already give the answer.

use tfmill_ir::{DYNAMIC, Editor, Folded, Op, Type, sym};

use super::{Table, int_constant, same_typed};
use crate::tf::verify::{Ints, first_int, ints};
use crate::{tf, types};

pub(super) static FOLDERS: Table = &[
    (tf::BroadcastGradientArgs, gradient_args),
    (tf::ConcatOffset, concat_offset),
    (tf::Pack, repacked_shape),
    (tf::Rank, |_, op| scalar(op, op.operand(0).ty().rank()?)),
    (tf::Shape, |_, op| shape_of(op, op.operand(0).ty())),
    (tf::Size, |_, op| scalar(op, op.operand(0).ty().element_count()?)),
    (tf::StridedSlice, slice_of_shape),
    (tf::TensorListElementShape, held_shape),
    (tf::VariableShape, held_shape),
];

fn vector(op: Op, values: &[i64]) -> Option<Folded> {
    let fits = op.ty().element() == Type::i64() || values.iter().all(|&v| i32::try_from(v).is_ok());
    Some(int_constant(op.result(0), &[values.len() as i64], values).filter(|_| fits)?.into())
}

fn scalar(op: Op, value: usize) -> Option<Folded> {
    let fits = op.ty().element() == Type::i64() || i32::try_from(value).is_ok();
    op.ty().static_shape().filter(|_| fits)?;
    Some(int_constant(op.result(0), &[], &[value as i64])?.into())
}

fn shape_of(op: Op, ty: Type) -> Option<Folded> {
    vector(op, ty.static_shape()?)
}

fn held_shape(_: &mut Editor, op: Op) -> Option<Folded> {
    shape_of(op, *types::subtypes(op.operand(0).ty()).first()?)
}

/// A slice of a shape that takes only known sizes.
fn slice_of_shape(_: &mut Editor, op: Op) -> Option<Folded> {
    let shape = op.operand(0).def_of(tf::Shape)?.operand(0).ty().shape()?;
    let single = |index| ints(op.operand(index)).filter(|ints| ints.len() == 1).map(|ints| ints[0]);
    let (begin, end, step) = (single(1)?, single(2)?, single(3)?);
    let mask = |name| op.int_attr(name).unwrap_or_default();
    if step == 0 || mask(sym!("ellipsis_mask")) != 0 || mask(sym!("new_axis_mask")) != 0 {
        return None;
    }
    let rank = shape.len() as i64;
    let from_start = |index: i64| if index < 0 { index + rank } else { index };
    let known =
        |axis: i64| shape.get(usize::try_from(axis).ok()?).copied().filter(|&s| s != DYNAMIC);
    if mask(sym!("shrink_axis_mask")) & 1 != 0 {
        let axis = if mask(sym!("begin_mask")) & 1 != 0 { 0 } else { from_start(begin) };
        return Some(int_constant(op.result(0), &[], &[known(axis).filter(|_| step > 0)?])?.into());
    }
    let (first, last) = if step > 0 { (0, rank) } else { (rank - 1, -1) };
    let bound = |index, name, open| match mask(name) & 1 {
        0 => from_start(index).clamp(first.min(last), first.max(last)),
        _ => open,
    };
    let (begin, end) =
        (bound(begin, sym!("begin_mask"), first), bound(end, sym!("end_mask"), last));
    let axes = std::iter::successors(Some(begin), |axis| axis.checked_add(step));
    let axes = axes.take_while(|&axis| if step > 0 { axis < end } else { axis > end });
    vector(op, &axes.map(known).collect::<Option<Ints>>()?)
}

/// `pack(shape(x)[0], 3, 4)` is `shape(x)` where `x` is `?x3x4`.
fn repacked_shape(_: &mut Editor, op: Op) -> Option<Folded> {
    let slice = op.operands().next()?.def_of(tf::StridedSlice)?;
    let shape = slice.operand(0).def_of(tf::Shape)?;
    let [DYNAMIC, sizes @ ..] = shape.operand(0).ty().shape()? else { return None };

    let unset =
        [sym!("begin_mask"), sym!("end_mask"), sym!("ellipsis_mask"), sym!("new_axis_mask")];
    let takes_first = unset.iter().all(|&mask| slice.int_attr(mask) == Some(0))
        && slice.int_attr(sym!("shrink_axis_mask")) == Some(1)
        && (1..4)
            .zip([0, 1, 1])
            .all(|(at, n)| ints(slice.operand(at)).is_some_and(|v| v[..] == [n]));
    let packs_rest = op.int_attr(sym!("axis")) == Some(0)
        && !sizes.is_empty()
        && !sizes.contains(&DYNAMIC)
        && op.operands().skip(1).map(first_int).eq(sizes.iter().copied().map(Some));
    same_typed(op, shape.result(0)).filter(|_| takes_first && packs_rest)
}

/// For each shape, the axes along which it is broadcast; `None` if they do not broadcast.
pub(in crate::tf) fn broadcast_axes(a: &[i64], b: &[i64]) -> Option<[Ints; 2]> {
    let rank = types::broadcast_shapes(a, b)?.len();
    let axes = |shape: &[i64]| {
        let is_repeated = |&axis: &usize| {
            a != b && (axis + shape.len()).checked_sub(rank).is_none_or(|own| shape[own] == 1)
        };
        (0..rank).filter(is_repeated).map(|axis| axis as i64).collect()
    };
    Some([axes(a), axes(b)])
}

fn vectors(op: Op, values: &[Ints]) -> Option<Folded> {
    let results = op.results().zip(values);
    let attrs =
        results.map(|(result, values)| int_constant(result, &[values.len() as i64], values));
    Some(Folded::all(attrs.collect::<Option<Vec<_>>>()?))
}

fn gradient_args(_: &mut Editor, op: Op) -> Option<Folded> {
    vectors(op, &broadcast_axes(&ints(op.operand(0))?, &ints(op.operand(1))?)?)
}

fn concat_offset(_: &mut Editor, op: Op) -> Option<Folded> {
    let shapes: Vec<Ints> = op.operand_group(1).map(ints).collect::<Option<_>>()?;
    let first = shapes.first()?;
    let rank = first.len() as i64;
    let axis = first_int(op.operand(0)).filter(|axis| (-rank..rank).contains(axis))?;
    let axis = axis.rem_euclid(rank) as usize;

    let mut offset = Ints::from_elem(0, first.len());
    let mut offsets = Vec::new();
    for shape in &shapes {
        let agrees = |other: usize| other == axis || shape[other] == first[other];
        if shape.len() != first.len() || !(0..first.len()).all(agrees) {
            return None;
        }
        offsets.push(offset.clone());
        offset[axis] = offset[axis].checked_add(shape[axis])?;
    }
    vectors(op, &offsets)
}
