//! Gathers and scatters.

use tfmill_dialect_hlo::dimensions::{GatherDims, ScatterDims};
use tfmill_dialect_hlo::{Family, stablehlo as hlo};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Value, sym};

use super::builder::dims;
use super::movement::axes_of;
use super::sizes::{MAX_SIZES, Size};
use super::{Hlo, Table};

pub const TABLE: Table = &[
    (&[tf::GatherNd], gather_slices),
    (&[tf::GatherV2], gather_along),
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
];

fn span(start: usize, count: usize) -> Vec<i64> {
    (start as i64..(start + count) as i64).collect()
}

fn gather(h: &Hlo<'_>, x: Value, indices: Value, axes: &GatherDims, sizes: &[Size]) -> Value {
    let mut slice = h.sizes_of(x);
    axes.collapsed
        .iter()
        .chain(&axes.operand_batching)
        .for_each(|&axis| slice[axis as usize] = Size::Known(1));
    let new = match Size::all_known(&slice) {
        Some(slice) => h.new_op(hlo::Gather, &[x, indices]).attr(sym!("slice_sizes"), dims(&slice)),
        None => h.new_op(hlo::DynamicGather, &[x, indices, h.vector(&slice)]),
    };
    h.sized(
        new.attr(GatherDims::attr_name(), axes.to_attr(Family::Stable)),
        sizes,
        x.ty().element(),
    )
}

/// Consumers fold slices of a shape, but not gathers.
fn picked_sizes(h: &Hlo<'_>, x: Value, indices: Value) -> Option<Value> {
    let is_short = |value: Value| {
        value.ty().rank() <= Some(1)
            && value.ty().element_count().is_some_and(|count| count <= MAX_SIZES)
    };
    let positions = indices
        .constant_ints()
        .filter(|all| is_short(x) && is_short(indices) && !all.is_empty())?;
    positions
        .iter()
        .all(|position| (0..x.ty().dim(0).unwrap_or(0)).contains(position))
        .then_some(())?;
    if x.ty().element() == tfmill_ir::Type::i32() {
        let all = h.elements(x)?;
        let picked: Vec<Size> = positions.iter().map(|&position| all[position as usize]).collect();
        return Some(if indices.ty().rank() == Some(0) {
            h.value_of(picked[0])
        } else {
            h.vector(&picked)
        });
    }
    let parts: Vec<Value> =
        positions.iter().map(|&at| h.static_slice(x, &[at], &[at + 1], &[1])).collect();
    Some(h.reshape(h.concatenate(&parts, 0), &h.sizes_of(indices)))
}

/// One constant index is a slice too. A column of paddings is picked like this.
fn picked_plane(h: &Hlo<'_>, x: Value, index: Value, axis: usize) -> Option<Value> {
    let mut limit = x.ty().static_shape()?.to_vec();
    let position = index.constant_tensor().filter(|index| index.rank() == 0)?.single_int()?;
    (0..limit[axis]).contains(&position).then_some(())?;
    let mut start = vec![0; limit.len()];
    (start[axis], limit[axis]) = (position, position + 1);
    let mut sizes = h.sizes_of(x);
    sizes.remove(axis);
    Some(h.reshape(h.static_slice(x, &start, &limit, &vec![1; limit.len()]), &sizes))
}

fn gather_along(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let [x, indices, axis] = op.operand_array()?;
    if let Some(value) = picked_sizes(h, x, indices) {
        return Some(vec![value]);
    }
    let axis = *axes_of(x, axis)?.first()? as usize;
    if let Some(value) = picked_plane(h, x, indices, axis) {
        return Some(vec![value]);
    }
    let (lengths, counts) = (h.sizes_of(x), h.sizes_of(indices));
    let batch = op.int_attr(sym!("batch_dims")).unwrap_or(0);
    let batch =
        usize::try_from(if batch < 0 { batch + counts.len() as i64 } else { batch }).ok()?;
    let picked = counts.get(batch..).filter(|_| batch <= axis)?;
    let axes = GatherDims {
        offset: [span(batch, axis - batch), span(axis + picked.len(), lengths.len() - axis - 1)]
            .concat(),
        collapsed: vec![axis as i64],
        operand_batching: span(0, batch),
        indices_batching: span(0, batch),
        index_map: vec![axis as i64],
        index_vector: counts.len() as i64,
    };
    Some(vec![gather(
        h,
        x,
        indices,
        &axes,
        &[&lengths[..axis], picked, &lengths[axis + 1..]].concat(),
    )])
}

/// The sizes of the batch of indices, and those of each slice that they name.
fn parts(h: &Hlo<'_>, x: Value, indices: Value) -> Option<(Vec<Size>, Vec<Size>)> {
    let mut batch = h.sizes_of(indices);
    let depth = usize::try_from(batch.pop()?.known()?).ok()?;
    Some((batch, h.sizes_of(x).get(depth..)?.to_vec()))
}

fn gather_slices(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let [x, indices] = op.operand_array()?;
    let (batch, slice) = parts(h, x, indices)?;
    let named = span(0, x.ty().rank()? - slice.len());
    let axes = GatherDims {
        offset: span(batch.len(), slice.len()),
        collapsed: named.clone(),
        index_map: named,
        index_vector: batch.len() as i64,
        ..GatherDims::default()
    };
    Some(vec![gather(h, x, indices, &axes, &[batch, slice].concat())])
}

fn scatter(h: &Hlo<'_>, op: Op) -> Option<Vec<Value>> {
    let [x, indices, updates] = op.operand_array()?;
    let (batch, slice) = parts(h, x, indices)?;
    let named = span(0, x.ty().rank()? - slice.len());
    let axes = ScatterDims {
        update_window: span(batch.len(), slice.len()),
        inserted: named.clone(),
        index_map: named,
        index_vector: batch.len() as i64,
        ..ScatterDims::default()
    };
    let element = x.ty().element();
    let body = match op.kind() {
        tf::TensorScatterAdd => h.combiner(hlo::Add, element),
        tf::TensorScatterMax => h.combiner(hlo::Maximum, element),
        tf::TensorScatterMin => h.combiner(hlo::Minimum, element),
        tf::TensorScatterSub => h.combiner(hlo::Subtract, element),
        _ => h.region(&[element; 2], |pair| vec![pair[1]]),
    };
    let new = h
        .new_op(hlo::Scatter, &[x, indices, h.broadcast(updates, &[batch, slice].concat())])
        .region(body);
    Some(vec![h.sized(
        new.attr(ScatterDims::attr_name(), axes.to_attr(Family::Stable)),
        &h.sizes_of(x),
        element,
    )])
}
