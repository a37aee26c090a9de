//! Ops that make, measure or rearrange a tensor.

use tfmill_dialect_hlo::{attrs, stablehlo as hlo};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{DYNAMIC, Op, Type, Value, sym};
use tfmill_semantics::dims;

use super::builder::dims as list;
use super::sizes::Size;
use super::{Hlo, Table};

pub const TABLE: Table = &[
    (&[tf::BroadcastTo], |h, op| Some(vec![h.broadcast(op.operand(0), &stated(h, op, 1)?)])),
    (&[tf::ConcatV2], concatenation),
    (&[tf::ExpandDims], |h, op| {
        Some(vec![with_new_axis(h, op.operand(0), single(op.operand(1))?)?])
    }),
    (&[tf::Fill], |h, op| Some(vec![h.broadcast(op.operand(1), &stated(h, op, 0)?)])),
    (&[tf::Pack], stack),
    (&[tf::PadV2], pad),
    (&[tf::RandomStandardNormal, tf::RandomUniform], random),
    (&[tf::Range], range),
    (&[tf::Reshape], reshape),
    (&[tf::ReverseV2], |h, op| {
        let axes = list(&axes_of(op.operand(0), op.operand(1))?);
        Some(vec![h.map(
            h.new_op(hlo::Reverse, &[op.operand(0)]).attr(sym!("dimensions"), axes),
            op.ty().element(),
        )])
    }),
    (&[tf::Shape], |h, op| {
        Some(vec![h.convert(h.vector(&h.sizes_of(op.operand(0))), op.ty().element())])
    }),
    (&[tf::Slice], slice),
    (&[tf::Squeeze], squeeze),
    (&[tf::Transpose], |h, op| {
        Some(vec![transposed(h, op.operand(0), &axes_of(op.operand(0), op.operand(1))?)])
    }),
    (&[tf::XlaDynamicUpdateSlice], |h, op| {
        let starts = h.elements(op.operand(2))?.into_iter().map(|start| h.value_of(start));
        let new =
            h.new_op(hlo::DynamicUpdateSlice, &[op.operand(0), op.operand(1)]).operands(starts);
        Some(vec![h.sized(new, &h.sizes_of(op.operand(0)), op.ty().element())])
    }),
];

pub fn single(value: Value) -> Option<i64> {
    value.constant_tensor()?.single_int()
}

/// Constant axes of `x`, which may count from the end.
pub fn axes_of(x: Value, axes: Value) -> Option<Vec<i64>> {
    let position = |axis| Some(dims::axis(axis, x.ty().rank()?).ok()? as i64);
    axes.constant_ints()?.into_iter().map(position).collect()
}

pub fn transposed(h: &Hlo<'_>, x: Value, order: &[i64]) -> Value {
    if order.is_sorted() {
        return x;
    }
    let sizes = h.sizes_of(x);
    let sizes: Vec<Size> = order.iter().map(|&axis| sizes[axis as usize]).collect();
    h.sized(
        h.new_op(hlo::Transpose, &[x]).attr(sym!("permutation"), list(order)),
        &sizes,
        x.ty().element(),
    )
}

/// The sizes that an operand gives the result, with those that its type knows.
fn stated(h: &Hlo<'_>, op: Op, operand: usize) -> Option<Vec<Size>> {
    let sharpened = |(axis, size)| {
        op.ty().dim(axis).filter(|&known| known != DYNAMIC).map_or(size, Size::Known)
    };
    Some(h.elements(op.operand(operand))?.into_iter().enumerate().map(sharpened).collect())
}

fn with_new_axis(h: &Hlo<'_>, x: Value, axis: i64) -> Option<Value> {
    let mut sizes = h.sizes_of(x);
    sizes.insert(dims::axis(axis, sizes.len() + 1).ok()?, Size::Known(1));
    Some(h.reshape(x, &sizes))
}

fn concatenation(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let operands = op.operands().to_vec();
    let (&axis, parts) = operands.split_last()?;
    Some(vec![h.concatenate(parts, *axes_of(*parts.first()?, axis)?.first()? as usize)])
}

fn stack(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let axis = op.int_attr(sym!("axis")).unwrap_or(0);
    let parts: Vec<Value> =
        op.operands().map(|part| with_new_axis(h, part, axis)).collect::<Option<_>>()?;
    Some(vec![h.concatenate(&parts, dims::axis(axis, parts.first()?.ty().rank()?).ok()?)])
}

fn pad(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let amounts = h.elements(op.operand(1))?;
    let (low, high): (Vec<Size>, Vec<Size>) =
        amounts.as_chunks().0.iter().map(|&[low, high]| (low, high)).unzip();
    Some(vec![h.pad(op.operand(0), op.operand(2), &low, &high)])
}

/// The consumer draws other numbers than TensorFlow would, whatever the seed.
fn random(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let (sizes, element) = (stated(h, op, 0)?, op.ty().element());
    let name = if op.is(tf::RandomUniform) { "UNIFORM" } else { "NORMAL" };
    let operands =
        [h.scalar(element, 0.0), h.scalar(element, 1.0), h.convert(h.vector(&sizes), Type::i64())];
    let distribution = attrs::case("stablehlo", "rng_distribution", name);
    Some(vec![h.sized(
        h.new_op(hlo::Rng, &operands).attr(sym!("rng_distribution"), distribution),
        &sizes,
        element,
    )])
}

fn range(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let [start, limit, step] = op.operand_array()?;
    let element = op.ty().element();
    let is = |value: Value, number| {
        value.constant_tensor().and_then(|value| value.splat_value()) == Some(number)
    };
    let count = match op.ty().dim(0) {
        Some(count @ 0..) => Size::Known(count),
        _ if element.is_float() => {
            let steps = h
                .op(hlo::Ceil, &[h.op(hlo::Divide, &[h.op(hlo::Subtract, &[limit, start]), step])]);
            Size::Computed(h.convert(steps, Type::i32()))
        }
        _ => {
            let [start, limit, step, sign] = [start, limit, step, h.op(hlo::Sign, &[step])]
                .map(|x| h.elements(x).map(|all| all[0]));
            let sign = step?.known().map_or(sign?, |step| Size::Known(step.signum()));
            h.over(h.plus(h.minus(limit?, start?), h.minus(step?, sign)), step?)
        }
    };
    let sizes = [h.larger(count, Size::Known(0))];
    let mut values = h.iota(&sizes, 0, element);
    for (kind, operand, neutral) in [(hlo::Multiply, step, 1.0), (hlo::Add, start, 0.0)] {
        if !is(operand, neutral) {
            values = h.op(kind, &[h.broadcast(operand, &sizes), values]);
        }
    }
    Some(vec![values])
}

fn reshape(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let (x, given) = (op.operand(0), stated(h, op, 1)?);
    // The one size that is -1 makes the product negative.
    let left_over = || {
        h.over(
            h.product(&h.sizes_of(x)),
            h.larger(h.minus(Size::Known(0), h.product(&given)), Size::Known(1)),
        )
    };
    let has_open_size = given.contains(&Size::Known(-1));
    let size = |&size: &Size| {
        if has_open_size && size.known().is_none() {
            size
        } else {
            h.unless_it_is(size, -1, left_over)
        }
    };
    Some(vec![h.reshape(x, &given.iter().map(size).collect::<Vec<_>>())])
}

fn slice(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let (x, start) = (op.operand(0), h.elements(op.operand(1))?);
    let size = |((size, &start), length)| h.unless_it_is(size, -1, || h.minus(length, start));
    let sizes: Vec<Size> =
        stated(h, op, 2)?.into_iter().zip(&start).zip(h.sizes_of(x)).map(size).collect();
    Some(vec![h.slice(x, &start, &sizes)])
}

fn squeeze(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let x = op.operand(0);
    let (sizes, axes) = (h.sizes_of(x), op.ints_attr(sym!("squeeze_dims")).unwrap_or_default());
    (!axes.is_empty() || x.ty().static_shape().is_some()).then_some(())?;
    let is_dropped = |axis: usize| match axes[..] {
        [] => sizes[axis] == Size::Known(1),
        _ => axes.iter().any(|&named| dims::axis(named, sizes.len()).ok() == Some(axis)),
    };
    Some(vec![h.reshape(
        x,
        &Vec::from_iter((0..sizes.len()).filter(|&axis| !is_dropped(axis)).map(|axis| sizes[axis])),
    )])
}
