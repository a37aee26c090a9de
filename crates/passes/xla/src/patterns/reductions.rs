//! Reductions, running totals, and the positions of extremes.

use tfmill_dialect_hlo::{chlo, mhlo};
use tfmill_dialect_standard::tensor;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Op, Type, Value, sym};

use super::accumulator;
use crate::builder::{
    Hlo, Table, axis_of, constant_int, element, identity_of, named_axes, one, sizes,
};

pub const TABLE: Table = &[
    (&[tf::All, tf::Any, tf::Max, tf::Mean, tf::Min, tf::Prod, tf::Sum], reduce),
    (&[tf::ArgMax, tf::ArgMin], position_of_extreme),
    (&[tf::Cumprod, tf::Cumsum], running_total),
    (&[tf::TopKV2], |h, op| {
        let (x, k) = (op.operand(0), constant_int(op.operand(1))?);
        let last = x.ty().rank()?.checked_sub(1)?;
        let ty = x.ty().with_shape(&crate::builder::with_item(sizes(x), last, k));
        let top = h
            .new_op(chlo::TopK, &[x])
            .attr(sym!("k"), k)
            .results([ty, ty.with_element(Type::i32())]);
        let top = h.create(top);
        Some(vec![top.result(0), h.cast(top.result(1), element(op.result(1)))])
    }),
];

fn reduce(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let (x, own) = (op.operand(0), op.ty().element());
    let mut axes = named_axes(x, op.operand(1))?;
    axes.sort_unstable();
    axes.dedup();
    let (kind, wide) = match op.kind() {
        tf::All => (mhlo::And, own),
        tf::Any => (mhlo::Or, own),
        tf::Max => (mhlo::Maximum, own),
        tf::Min => (mhlo::Minimum, own),
        tf::Prod => (mhlo::Multiply, accumulator(own)),
        _ => (mhlo::Add, accumulator(own)),
    };
    let input = h.convert(x, wide);
    let initial = match kind {
        _ if h.is_kernel() => h.convert(h.constant(identity_of(kind, wide)?), wide),
        mhlo::Add if wide.is_float() => h.scalar(wide, -0.0),
        _ => h.constant(identity_of(kind, wide)?),
    };
    let mut result = h.reduce(kind, input, initial, &axes);
    if op.is(tf::Mean) {
        result = h.binary_along(
            chlo::BroadcastDivide,
            result,
            h.convert(count_along(h, x, &axes), wide),
        );
    }
    result = h.convert(result, own);
    if op.flag(sym!("keep_dims")) && h.is_kernel() {
        let kept =
            (0..).zip(sizes(x)).map(|(axis, &size)| if axes.contains(&axis) { 1 } else { size });
        result = h.reshape(result, &kept.collect::<Vec<_>>());
    } else if op.flag(sym!("keep_dims")) {
        for axis in axes {
            let axis = h.host_constant(Attr::dense_ints(Type::i32(), &[1], &[axis]));
            result = h.tf(h.new_op(tf::ExpandDims, &[result, axis]), own);
        }
    }
    one(result)
}

fn count_along(h: &Hlo, x: Value, axes: &[i64]) -> Value {
    if h.is_kernel() {
        return h.int(Type::i32(), axes.iter().map(|&axis| sizes(x)[axis as usize]).product());
    }
    let extents = h.shape_of(x);
    let count = axes
        .iter()
        .fold(h.index(1), |count, &axis| h.times(count, h.extract(extents, axis as usize)));
    h.typed(
        h.new_op(tensor::FromElements, &[h.index_cast(count, Type::i64())]),
        Type::tensor(&[], Type::i64()),
    )
}

fn position_of_extreme(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let x = op.operand(0);
    let axis = axis_of(x, constant_int(op.operand(1))?)?;
    one(arg_reduce(h, x, axis, op.is(tf::ArgMax), op.ty().element())?)
}

/// Of equal elements, the first wins.
pub fn arg_reduce(h: &Hlo, x: Value, axis: usize, is_largest: bool, index: Type) -> Option<Value> {
    let (kind, direction) = if is_largest { (mhlo::Maximum, "GE") } else { (mhlo::Minimum, "LE") };
    let initial = [h.constant(identity_of(kind, element(x))?), h.int(index, 0)];
    let positions = if h.is_kernel() {
        h.iota(sizes(x), axis, index)
    } else {
        let new =
            h.new_op(mhlo::DynamicIota, &[h.shape_of(x)]).attr(sym!("iota_dimension"), axis as i64);
        h.typed(new, x.ty().with_element(index))
    };
    let body = h.on_scalars(&[element(x), index, element(x), index], |arguments| {
        let [a, a_place, b, b_place] = [0, 1, 2, 3].map(|index| arguments[index]);
        let a_wins = h.compare_untyped(direction, a, b);
        let (best, is_tie) = (h.select(a_wins, a, b), h.compare_untyped("EQ", a, b));
        vec![
            best,
            h.select(
                is_tie,
                h.op(mhlo::Minimum, &[a_place, b_place]),
                h.select(a_wins, a_place, b_place),
            ),
        ]
    });
    Some(h.reduce_with(&[x, positions], &initial, &[axis as i64], body)[1])
}

fn running_total(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let (x, own) = (op.operand(0), op.ty().element());
    let axis = axis_of(x, constant_int(op.operand(1))?).filter(|&axis| sizes(x)[axis] >= 0)?;
    let kind = if op.is(tf::Cumsum) { mhlo::Add } else { mhlo::Multiply };
    let flip = |x: Value| if op.flag(sym!("reverse")) { h.reverse(x, &[axis as i64]) } else { x };
    let input = h.convert(flip(x), accumulator(own));
    let initial = h.constant(identity_of(kind, element(input))?);
    let mut totals = h.scan(kind, input, initial, axis);
    if op.flag(sym!("exclusive")) {
        totals = h.pad_along(totals, initial, axis, 1, -1);
    }
    one(flip(h.convert(totals, own)))
}
