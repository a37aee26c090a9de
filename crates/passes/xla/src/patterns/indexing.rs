//! Gathering and scattering.

use tfmill_dialect_hlo::dimensions::GatherDims;
use tfmill_dialect_hlo::mhlo;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Op, Value, sym};

use crate::builder::{Hlo, Table, axes, axis_of, constant_int, element, identity_of, one, sizes};

pub const TABLE: Table = &[
    (&[tf::GatherNd], gather_blocks),
    (&[tf::GatherV2], gather),
    (
        &[
            tf::TensorScatterAdd,
            tf::TensorScatterMax,
            tf::TensorScatterMin,
            tf::TensorScatterSub,
            tf::TensorScatterUpdate,
        ],
        scatter,
    ),
    (
        &[
            tf::UnsortedSegmentMax,
            tf::UnsortedSegmentMin,
            tf::UnsortedSegmentProd,
            tf::UnsortedSegmentSum,
        ],
        segments,
    ),
];

fn gather(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [x, indices, axis] = op.operand_array()?;
    let (axis, batch) = (axis_of(x, constant_int(axis)?)?, op.int_attr(sym!("batch_dims"))?);
    let batch = if batch < 0 { batch + indices.ty().rank()? as i64 } else { batch };
    if h.is_kernel() && batch == 0 {
        return one(h.take(x, indices, axis));
    }
    let new = h.new_op(mhlo::TorchIndexSelect, &[x, indices]).attr(sym!("dim"), axis as i64);
    one(h.typed(new.attr(sym!("batch_dims"), batch), op.ty()))
}

/// The last axis of the indices, and the number of coordinates that it holds.
fn coordinates(indices: Value, x: Value) -> Option<(usize, usize)> {
    let (&depth, batch) = indices.ty().shape()?.split_last()?;
    Some((batch.len(), usize::try_from(depth).ok().filter(|&depth| Some(depth) <= x.ty().rank())?))
}

fn gather_blocks(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [x, indices] = op.operand_array()?;
    let ((batch, depth), rank) = (coordinates(indices, x)?, sizes(x).len());
    let axes = GatherDims {
        offset: axes(batch..batch + rank - depth),
        collapsed: axes(0..depth),
        index_map: axes(0..depth),
        index_vector: batch as i64,
        ..GatherDims::default()
    };
    let block = [&vec![1; depth], &sizes(x)[depth..]].concat();
    if block.iter().all(|&size| size >= 0) {
        return one(h.gather(x, indices, &axes, &block));
    }
    let extent = |(axis, &size): (usize, &i64)| match size {
        0.. => h.host_constant(Attr::int(size, element(indices))),
        _ => h.index_cast(h.size_of(x, axis), element(indices)),
    };
    let block =
        h.vector_of(&block.iter().enumerate().map(extent).collect::<Vec<_>>(), element(indices));
    let new =
        h.new_op(mhlo::DynamicGather, &[x, indices, block]).attr(sym!("indices_are_sorted"), false);
    one(h.last(new.attr(GatherDims::attr_name(), axes.to_attr(h.family)), op))
}

fn scatter(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [x, indices, mut updates] = op.operand_array()?;
    let (batch, depth) = coordinates(indices, x)?;
    let expected = [&sizes(indices)[..batch], &sizes(x)[depth..]].concat();
    if updates.ty().rank()? == 0 && !expected.is_empty() {
        updates = h.spread(updates, &[], &expected);
    }
    let combiner = match op.kind() {
        tf::TensorScatterAdd => h.combiner(mhlo::Add, element(x)),
        tf::TensorScatterMax => h.combiner(mhlo::Maximum, element(x)),
        tf::TensorScatterMin => h.combiner(mhlo::Minimum, element(x)),
        tf::TensorScatterSub => h.combiner(mhlo::Subtract, element(x)),
        _ => h.overwriter(element(x)),
    };
    one(h.scatter([x, indices, updates], batch, depth, combiner))
}

fn segments(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let ([x, ids, count], own) = (op.operand_array()?, op.ty().element());
    let batch = ids.ty().rank()?;
    let shape = [&[constant_int(count)?], x.ty().shape()?.get(batch..)?].concat();
    shape.iter().all(|&size| size >= 0).then_some(())?;
    let kind = match op.kind() {
        tf::UnsortedSegmentMax => mhlo::Maximum,
        tf::UnsortedSegmentMin => mhlo::Minimum,
        tf::UnsortedSegmentProd => mhlo::Multiply,
        _ => mhlo::Add,
    };
    // An empty segment gets a finite extreme.
    let initial = match kind {
        mhlo::Maximum if own.is_float() => h.scalar(own, -h.term(x).extremes().0),
        mhlo::Minimum if own.is_float() => h.scalar(own, h.term(x).extremes().0),
        _ => h.constant(identity_of(kind, own)?),
    };
    one(h.scatter([h.repeat(initial, &shape), ids, x], batch, 1, h.combiner(kind, own)))
}
