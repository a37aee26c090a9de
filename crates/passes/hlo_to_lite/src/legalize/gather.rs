//! A gather becomes a `gather_nd`, which indexes the leading axes and takes all of the others.

use tfmill_dialect_hlo::dimensions::GatherDims;
use tfmill_dialect_hlo::infer::other_axes;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{DYNAMIC, Op, Type, Value, sym};
use tfmill_passes_lowering::build::is_spellable;

use super::Emit;
use super::elementwise::{MAXIMUM, MINIMUM};
use super::emit::{scalar, vector};
use super::movement::iota;
use crate::axes::{pick, sorting_order, with_size, with_unit_axis};

/// Beyond this, a slice for each row would be too many ops.
const MAX_SLICED_ROWS: i64 = 1024;

pub fn lower(e: &Emit<'_>, op: Op) -> Option<Value> {
    let ([x, indices], dims) = (op.operand_array()?, GatherDims::of(op)?);
    if x.ty().static_shape().is_none() {
        // TensorFlow reports this, and carries on.
        e.edit(|ed| ed.emit(op.error("Dynamic shaped operand is not supported.")));
    }
    let (shape, slice) = (x.ty().static_shape()?, op.ints_attr(sym!("slice_sizes"))?);
    let one_slice_a_row = GatherDims {
        offset: vec![1],
        collapsed: vec![0],
        index_map: vec![0, 1],
        index_vector: 1,
        ..GatherDims::default()
    };
    if dims == one_slice_a_row
        && indices.ty().shape()? == [shape[0], 2]
        && shape[0] <= MAX_SLICED_ROWS
    {
        return as_slices(e, op, shape, &slice);
    }

    let indexed = [&dims.operand_batching[..], &dims.index_map].concat();
    let whole = other_axes(shape.len(), &indexed);
    (pick(&slice, &whole) == pick(shape, &whole)).then_some(())?;
    let indices = with_index_vector(e, indices, dims.index_vector as usize)?;
    let batch = other_axes(indices.ty().rank()? - 1, &dims.indices_batching);
    let batch = [&dims.indices_batching[..], &batch].concat();
    let batch_sizes = pick(indices.ty().shape()?, &batch);

    let x = e.transpose(x, &[&indexed[..], &whole].concat())?;
    let x = merge_leading(e, x, dims.operand_batching.len())?;
    let indices = e.transpose(indices, &[&batch[..], &[batch.len() as i64]].concat())?;
    let indices = merge_leading(e, indices, dims.indices_batching.len())?;
    let mut indices = with_offsets(e, indices, &pick(&slice, &dims.index_map))?;
    if !dims.indices_batching.is_empty() {
        indices = with_batch_positions(e, indices)?;
    }
    if indices.ty().element().is_unsigned() {
        indices = e.cast(indices, Type::i64());
    }
    let (_, outer) = indices.ty().shape()?.split_last()?;
    let ty = op.ty().with_shape(&[outer, &pick(shape, &whole)].concat());
    let gathered = e.apply((tfl::GatherNd, tf::GatherNd), &[x, indices], ty);

    // The axes now come as the batch, the indexed and the whole ones. The result may mix them.
    let kept = other_axes(shape.len(), &[&dims.collapsed[..], &dims.operand_batching].concat());
    let windows: Vec<i64> =
        dims.index_map.iter().chain(&whole).copied().filter(|axis| kept.contains(axis)).collect();
    let gathered = reshape(e, gathered, &[batch_sizes, pick(&slice, &windows)].concat())?;
    let place =
        |axis: &i64| kept.iter().position(|own| own == axis).map(|index| dims.offset[index]);
    let mut places = pick(&other_axes(op.ty().rank()?, &dims.offset), &batch);
    places.extend(windows.iter().filter_map(place));
    e.transpose(gathered, &sorting_order(&places))
}

fn reshape(e: &Emit<'_>, x: Value, shape: &[i64]) -> Option<Value> {
    (x.ty().shape()? == shape || is_spellable(shape)).then(|| e.reshape(x, shape))
}

/// Indices whose last axis holds the components of each.
fn with_index_vector(e: &Emit<'_>, indices: Value, axis: usize) -> Option<Value> {
    match indices.ty().rank()?.checked_sub(axis)? {
        0 => reshape(e, indices, with_unit_axis(indices.ty(), axis)?.shape()?),
        1 => Some(indices),
        _ => None,
    }
}

fn merge_leading(e: &Emit<'_>, x: Value, count: usize) -> Option<Value> {
    if count < 2 {
        return Some(x);
    }
    let (outer, inner) = x.ty().shape()?.split_at(count);
    (!outer.contains(&DYNAMIC)).then_some(())?;
    reshape(e, x, &[&[outer.iter().product()], inner].concat())
}

/// Gives each element of a slice an index of its own, with a new axis for each size above 1.
fn with_offsets(e: &Emit<'_>, indices: Value, sizes: &[i64]) -> Option<Value> {
    let long: Vec<usize> = (0..sizes.len()).filter(|&component| sizes[component] != 1).collect();
    let first = indices.ty().rank()? - 1;
    let ty = long.iter().try_fold(indices.ty(), |ty, _| with_unit_axis(ty, first))?;
    let (mut indices, rank) = (reshape(e, indices, ty.shape()?)?, ty.rank()?);
    for (axis, component) in (first..).zip(long) {
        let offsets =
            iota(e, with_size(ty.with_shape(&vec![1; rank]), axis, sizes[component])?, axis)?;
        let mut edges = vec![[0; 2]; rank];
        edges[rank - 1] = [component as i64, (sizes.len() - 1 - component) as i64];
        let zero = e.arith_constant(scalar(ty.element(), 0));
        let offsets = if sizes.len() == 1 { offsets } else { e.pad(offsets, &edges, zero)? };
        indices = e.apply(
            (tfl::Add, tf::Add),
            &[indices, offsets],
            with_size(indices.ty(), axis, sizes[component])?,
        );
    }
    Some(indices)
}

/// Puts in front of each index its position along the first axis.
fn with_batch_positions(e: &Emit<'_>, indices: Value) -> Option<Value> {
    let (ty, last) = (indices.ty(), indices.ty().rank()? - 1);
    let positions = iota(e, with_size(ty, last, 1)?, 0)?;
    Some(e.concatenate(
        &[positions, indices],
        last as i64,
        Type::i32(),
        with_size(ty, last, ty.dim(last)? + 1)?,
    ))
}

/// Each index starts a slice of one row of a matrix.
fn as_slices(e: &Emit<'_>, op: Op, shape: &[i64], slice: &[i64]) -> Option<Value> {
    let [x, indices] = op.operand_array()?;
    let (ty, rows) = (indices.ty(), shape[0]);
    let last = e.constant(vector(ty.element(), &[rows - slice[0], shape[1] - slice[1]]));
    let zero = e.constant(vector(ty.element(), &[0, 0]));
    let starts = e.apply(MINIMUM, &[e.apply(MAXIMUM, &[indices, zero], ty), last], ty);
    let sizes = e.constant(vector(ty.element(), slice));
    let sliced = |start| Some(e.slice(x, e.squeeze(start)?, sizes, slice));
    if rows == 1 {
        return sliced(starts);
    }
    let row = |row| sliced(e.slice(starts, e.i32s(&[row, 0]), e.i32s(&[1, 2]), &[1, 2]));
    Some(e.concatenate(&(0..rows).map(row).collect::<Option<Vec<_>>>()?, 0, Type::i32(), op.ty()))
}

pub fn index_select(e: &Emit<'_>, op: Op) -> Option<Value> {
    let axis = e.constant(scalar(Type::i64(), op.int_attr(sym!("dim"))?));
    let new = e.op(tf::GatherV2, &[op.operand(0), op.operand(1), axis]);
    Some(e.typed(new.attr(sym!("batch_dims"), op.int_attr(sym!("batch_dims"))?), op.ty()))
}
