//! Patterns of ops that only move data.

use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_ir::{Editor, Op, Rule, Value, rule, sym};

use crate::make::{Make, def_of, list, permuted};

pub static RULES: &[Rule] = &[
    rule(hlo::Concatenate, neighbouring_slices),
    rule(hlo::Pad, pad_of_pad),
    rule(hlo::Reshape, reshape_of_broadcast),
];

fn pad_of_pad(ed: &mut Editor, outer: Op) -> Option<()> {
    let [padded, filler] = outer.operand_array()?;
    let inner = def_of(padded, hlo::Pad).filter(|_| padded.has_one_use())?;
    let has_gaps = list(outer, "interior_padding").iter().any(|&gap| gap != 0);
    (inner.operand(1) == filler && !has_gaps).then_some(())?;
    // What the first has cut off, the second does not bring back.
    let sum = |(first, second): (i64, i64)| {
        first.checked_add(second).filter(|_| first >= 0 || second <= 0)
    };
    let both = |name| list(inner, name).into_iter().zip(list(outer, name)).map(sum).collect();
    let edges: [Option<Vec<i64>>; 2] = ["edge_padding_low", "edge_padding_high"].map(both);
    let [Some(low), Some(high)] = edges else { return None };

    let mut make = Make::before(ed, outer);
    let merged = make.like(inner, &[inner.operand(0), filler], outer.ty());
    make.set_list(merged, "edge_padding_low", &low);
    make.set_list(merged, "edge_padding_high", &high);
    make.finish(merged.result(0))
}

/// Whether `next` is the part of a tensor that follows `slice` along `axis`.
fn is_followed_by(slice: Op, next: Op, axis: usize) -> bool {
    let mut starts = list(slice, "start_indices");
    let mut limits = list(slice, "limit_indices");
    let next_limits = list(next, "limit_indices");
    if slice.operand(0) != next.operand(0) || axis >= limits.len().min(next_limits.len()) {
        return false;
    }
    starts[axis] = std::mem::replace(&mut limits[axis], next_limits[axis]);
    starts == list(next, "start_indices") && limits == next_limits
}

/// Each run of neighbouring slices among the operands becomes one slice.
fn neighbouring_slices(ed: &mut Editor, op: Op) -> Option<()> {
    let axis = op.int_attr(sym!("dimension"))? as usize;
    let slice = |x: Value| {
        let is_dense = |slice: &Op| list(*slice, "strides").iter().all(|&stride| stride == 1);
        def_of(x, hlo::Slice).filter(is_dense).filter(|_| x.has_one_use())
    };
    let parts = op.operands().to_vec();
    parts.iter().all(|&part| def_of(part, hlo::Slice).is_some()).then_some(())?;
    let are_neighbours = |&a: &Value, &b: &Value| {
        slice(a).zip(slice(b)).is_some_and(|(a, b)| is_followed_by(a, b, axis))
    };
    let runs: Vec<&[Value]> = parts.chunk_by(are_neighbours).collect();
    (runs.len() < parts.len() && op.ty().static_shape().is_some()).then_some(())?;

    let mut make = Make::before(ed, op);
    let join = |run: &[Value]| {
        let ends = slice(run[0]).zip(slice(run[run.len() - 1])).filter(|_| run.len() > 1);
        let Some((first, last)) = ends else { return run[0] };
        let (starts, limits) = (list(first, "start_indices"), list(last, "limit_indices"));
        let shape: Vec<i64> =
            limits.iter().zip(starts).map(|(limit, start)| limit - start).collect();
        let joined = make.like(first, &[first.operand(0)], first.ty().with_shape(&shape));
        make.set_list(joined, "limit_indices", &limits);
        joined.result(0)
    };
    let joined: Vec<Value> = runs.into_iter().map(join).collect();
    ed.set_operands(op, joined);
    Some(())
}

fn long_axes(shape: &[i64]) -> Vec<i64> {
    (0..shape.len() as i64).filter(|&axis| shape[axis as usize] != 1).collect()
}

/// A reshape that only drops axes of size 1 moves above the broadcast, where it has less to copy.
fn reshape_of_broadcast(ed: &mut Editor, op: Op) -> Option<()> {
    let broadcast =
        def_of(op.operand(0), hlo::BroadcastInDim).filter(|_| op.operand(0).has_one_use())?;
    let x = broadcast.operand(0);
    let (small, wide, last) =
        (x.ty().static_shape()?, broadcast.ty().static_shape()?, op.ty().static_shape()?);
    let (from, to) = (long_axes(wide), long_axes(last));
    (last.len() < wide.len() && permuted(wide, &from) == permuted(last, &to)).then_some(())?;
    let place = |axis: i64| Some(to[from.iter().position(|&other| other == axis)?]);
    let axes = permuted(&list(broadcast, "broadcast_dimensions"), &long_axes(small));
    let axes: Vec<i64> = axes.into_iter().map(place).collect::<Option<_>>()?;

    let mut make = Make::before(ed, op);
    let squeezed = x.ty().with_shape(&permuted(small, &long_axes(small)));
    let squeezed = make.op(hlo::Reshape, &[x], squeezed).value(make.ed);
    let result = make.broadcast(squeezed, &axes, op.ty(), None);
    make.finish(result)
}
