//! Taking blocks out of a tensor, and putting them in.

use tfmill_dialect_hlo::chlo;
use tfmill_dialect_hlo::mhlo;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tensorflow::tf::meaning::slice_masks;
use tfmill_ir::{Op, Value, sym};
use tfmill_semantics::{SliceMasks, SlicePlan};

use crate::builder::{Hlo, Table, axis_of, constant_int, element, one, sizes};

pub const TABLE: Table = &[
    (&[tf::InplaceUpdate], update_rows),
    (&[tf::Slice], slice),
    (&[tf::Split, tf::SplitV, tf::Unpack], split),
    (&[tf::StridedSlice], |h, op| strided(h, op).or_else(|| strided_at_run_time(h, op))),
    (&[tf::StridedSliceGrad], strided_gradient),
    (&[tf::XlaDynamicSlice], |h, op| {
        let shape = op.operand(2).constant_ints()?;
        one(h.dynamic_slice(op.operand(0), &h.items(op.operand(1), shape.len()), &shape))
    }),
    (&[tf::XlaDynamicUpdateSlice], |h, op| {
        let [x, update, start] = op.operand_array()?;
        one(h.update_slice(x, update, &h.items(start, x.ty().rank()?)))
    }),
];

/// The sizes of a `tf.Slice`, with -1 resolved. `None` unless they are known.
pub fn slice_sizes(op: Op) -> Option<Vec<i64>> {
    let [x, begin, size] = op.operand_array()?;
    let (start, input) = (begin.constant_ints(), x.ty().shape()?);
    let resolved = |(axis, size): (usize, i64)| match size {
        -1 => Some(input.get(axis).filter(|&&length| length >= 0)? - start.as_ref()?.get(axis)?),
        _ => Some(size),
    };
    size.constant_ints()?.into_iter().enumerate().map(resolved).collect()
}

fn slice(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [x, begin, size] = op.operand_array()?;
    let (rank, index) = (x.ty().rank()?, element(begin));
    if let Some(shape) = slice_sizes(op) {
        let start = match begin.constant_ints() {
            Some(start) => start.into_iter().map(|at| h.int(index, at)).collect(),
            None => h.items(begin, rank),
        };
        return one(h.dynamic_slice(x, &start, &shape));
    }
    let (size, lengths) = (h.term(size), h.term(h.index_cast(h.shape_of(x), index)));
    let limit = size.eq(-1.0).pick(lengths, h.term(begin) + size);
    one(h.last(
        h.new_op(mhlo::RealDynamicSlice, &[x, begin, limit.value, limit.like(1.0).value]),
        op,
    ))
}

fn split(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let (x, axis) = match op.kind() {
        tf::Split => (op.operand(1), constant_int(op.operand(0))?),
        tf::SplitV => (op.operand(0), constant_int(op.operand(2))?),
        _ => (op.operand(0), op.int_attr(sym!("axis"))?),
    };
    let (shape, axis, count) = (x.ty().static_shape()?, axis_of(x, axis)?, op.result_count());
    let lengths = match op.kind() {
        tf::SplitV => op.operand(1).constant_ints()?,
        _ => vec![shape[axis].checked_div(count as i64)?; count],
    };
    let rest = shape[axis] - lengths.iter().filter(|&&length| length > 0).sum::<i64>();
    let mut end = 0;
    let piece = |length: i64| {
        let start = end;
        end += if length < 0 { rest } else { length };
        let piece = h.slice_along(x, axis, start, end);
        if op.is(tf::Unpack) {
            h.reshape(piece, &[&shape[..axis], &shape[axis + 1..]].concat())
        } else {
            piece
        }
    };
    Some(lengths.into_iter().map(piece).collect())
}

fn plan(op: Op, input: &[i64]) -> Option<SlicePlan> {
    let [begin, end, strides] = [1, 2, 3].map(|index| op.operand(index).constant_ints());
    SlicePlan::new(input, Some(&begin?), Some(&end?), &strides?, slice_masks(op)).ok()
}

fn backward_axes(plan: &SlicePlan) -> Vec<i64> {
    (0..).zip(&plan.axes).filter(|(_, range)| range.step < 0).map(|(axis, _)| axis).collect()
}

fn strided(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let mut x = op.operand(0);
    let plan = plan(op, x.ty().static_shape()?)?;
    let backward = backward_axes(&plan);
    if !backward.is_empty() {
        x = h.reverse(x, &backward);
    }
    let ends = op.operand(2).constant_ints()?;
    let are_ends_plain = slice_masks(op) == SliceMasks::default();
    let (mut start, mut limit, mut strides) = (Vec::new(), Vec::new(), Vec::new());
    for (axis, (range, &length)) in plan.axes.iter().zip(sizes(x)).enumerate() {
        let step = range.step.saturating_abs();
        let first =
            if range.step < 0 { length - 1 - range.start } else { range.start }.clamp(0, length);
        let tightest = if range.count == 0 { first } else { first + (range.count - 1) * step + 1 };
        // Any limit before the next step takes the same elements. The one that was written is kept.
        let written = ends
            .get(axis)
            .copied()
            .filter(|&end| are_ends_plain && range.step > 0 && end >= tightest);
        start.push(first);
        limit.push(written.filter(|_| range.count > 0).map_or(tightest, |end| end.min(length)));
        strides.push(step);
    }
    one(h.reshape(h.slice(x, &start, &limit, &strides), &plan.shape))
}

/// With steps of 1 and a result of a known shape, only where the block starts is open.
fn strided_at_run_time(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [x, begin, _, strides] = op.operand_array()?;
    let (input, output, strides) =
        (x.ty().static_shape()?, op.ty().static_shape()?, strides.constant_ints()?);
    let (masks, index) = (slice_masks(op), element(begin));
    let is_plain =
        masks.ellipsis == 0 && masks.new_axis == 0 && strides.len() <= input.len().min(32);
    (is_plain && strides.iter().all(|&step| step == 1)).then_some(())?;
    let (zero, mut lengths) = (h.int(index, 0), output.iter());
    let (mut start, mut block) = (Vec::new(), Vec::new());
    for (axis, &length) in input.iter().enumerate() {
        let has = |mask: i64| axis < strides.len() && mask >> axis & 1 == 1;
        block.push(if has(masks.shrink) { 1 } else { *lengths.next()? });
        if axis >= strides.len() || has(masks.begin & !masks.shrink) {
            start.push(zero);
            continue;
        }
        let at = h.item(begin, axis);
        start.push(h.select(
            h.test("LT", at, zero),
            h.binary(chlo::BroadcastAdd, at, h.int(index, length)),
            at,
        ));
    }
    one(h.reshape(h.dynamic_slice(x, &start, &block), output))
}

fn strided_gradient(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let input = op.operand(0).constant_ints()?;
    let plan = plan(op, &input)?;
    let mut gradient =
        h.reshape(op.operand(4), &plan.axes.iter().map(|range| range.count).collect::<Vec<_>>());
    let backward = backward_axes(&plan);
    if !backward.is_empty() {
        gradient = h.reverse(gradient, &backward);
    }
    let (mut low, mut high, mut gaps) = (Vec::new(), Vec::new(), Vec::new());
    for (range, &length) in plan.axes.iter().zip(&input) {
        let last = range.start + (range.count - 1) * range.step;
        let (first, end) = if range.count == 0 {
            (0, 0)
        } else {
            (range.start.min(last), range.start.max(last) + 1)
        };
        low.push(first);
        high.push(length - end);
        gaps.push(range.step.saturating_abs() - 1);
    }
    one(h.pad(gradient, h.scalar(element(gradient), 0.0), [&low, &high, &gaps]))
}

fn update_rows(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [x, rows, updates] = op.operand_array()?;
    let (&[count], rank) = (rows.ty().static_shape()?, updates.ty().static_shape()?.len()) else {
        return None;
    };
    let places = h.items(rows, count as usize);
    let zeros = vec![h.int(element(rows), 0); rank.checked_sub(1)?];
    let pieces: Vec<Value> =
        (0..count).map(|row| h.slice_along(updates, 0, row, row + 1)).collect();
    let update = |x, (piece, place)| h.update_slice(x, piece, &[&[place], &zeros[..]].concat());
    one(pieces.into_iter().zip(places).fold(x, update))
}
