//! Kernels that move elements without looking at them.

use tfmill_semantics::{
    AxisSlice, Dims, Invalid, PadMode, Result, SliceMasks, SlicePlan, Tensors, dims, require,
};
use tfmill_tensor::{Bytes, DType, Tensor, row_major_strides};

use crate::lanes::{Int, Lane};
use crate::runs::{Output, Source, uniform};
use crate::strided::{Strides, broadcast_strides, for_each_broadcast_row, for_each_row};
use crate::{BAD_SHAPE, WRONG_TYPE, reshaped, same_type, storable};

const BAD_INDEX: &str = "an index is out of range";

fn count(sizes: &[i64]) -> usize {
    sizes.iter().fold(1, |count: usize, &size| count.saturating_mul(size as usize))
}

/// The elements of `x` met by walking `shape` from `start` with these strides.
fn walk(x: &Tensor, shape: &[i64], start: usize, strides: &[isize]) -> Result<Tensor> {
    if let Some(result) = uniform(&[x], shape) {
        return Ok(result);
    }
    let (source, mut out) = (Source::new(x), Output::new(x.dtype(), shape)?);
    for_each_row(shape, [start], [strides], &mut |[row]| out.copy_row(&source, row));
    out.finish()
}

/// Takes one range, which must be in bounds, along each axis.
fn take(x: &Tensor, axes: &[AxisSlice], shape: &[i64]) -> Result<Tensor> {
    if let Some(result) = uniform(&[x], shape) {
        return Ok(result);
    }
    let (mut start, mut strides, mut counts) = (0, Strides::new(), Dims::new());
    for (axis, stride) in axes.iter().zip(row_major_strides(x.shape())) {
        start += axis.start as usize * stride;
        strides.push(if axis.count > 1 { axis.step as isize * stride as isize } else { 0 });
        counts.push(axis.count);
    }
    reshaped(&walk(x, &counts, start, &strides)?, shape)
}

fn whole_axes(x: &Tensor) -> Vec<AxisSlice> {
    x.shape().iter().map(|&size| AxisSlice::whole(size)).collect()
}

pub fn transpose(x: &Tensor, permutation: &[i64]) -> Result<Tensor> {
    let axes = permutation.iter().map(|&axis| dims::axis(axis, x.rank()));
    x.transposed(&axes.collect::<Result<Vec<_>>>()?).ok_or(Invalid("an axis is repeated"))
}

pub fn broadcast_to(x: &Tensor, shape: &[i64]) -> Result<Tensor> {
    require(*dims::broadcast_sizes(x.shape(), shape)? == *shape, "a broadcast would shrink")?;
    match x.reshaped(shape) {
        Some(same_elements) => Ok(same_elements),
        None => walk(x, shape, 0, &broadcast_strides(x.shape(), shape.len())),
    }
}

pub fn tile(x: &Tensor, multiples: &[i64], shape: &[i64]) -> Result<Tensor> {
    let pairs = multiples.iter().zip(x.shape());
    let spread: Dims = pairs.clone().flat_map(|(_, &size)| [1, size]).collect();
    let repeated: Dims = pairs.flat_map(|(&times, &size)| [times, size]).collect();
    reshaped(&broadcast_to(&reshaped(x, &spread)?, &repeated)?, shape)
}

pub fn reverse(x: &Tensor, reversed: &[i64]) -> Result<Tensor> {
    let mut axes = whole_axes(x);
    for &axis in reversed {
        let axis = &mut axes[dims::axis(axis, x.rank())?];
        require(axis.step == 1, "an axis is repeated")?;
        (axis.start, axis.step) = (axis.count - 1, -1);
    }
    take(x, &axes, x.shape())
}

pub fn slice(x: &Tensor, begin: &[i64], shape: &[i64]) -> Result<Tensor> {
    let mut axes = whole_axes(x);
    for ((axis, &start), &count) in axes.iter_mut().zip(begin).zip(shape) {
        require(start >= 0 && count <= axis.count - start, BAD_INDEX)?;
        *axis = AxisSlice { start, step: 1, count };
    }
    take(x, &axes, shape)
}

pub fn strided_slice(
    x: &Tensor,
    begin: &[i64],
    end: &[i64],
    strides: &[i64],
    masks: SliceMasks,
) -> Result<Tensor> {
    let plan = SlicePlan::new(x.shape(), Some(begin), Some(end), strides, masks)?;
    take(x, &plan.axes, &plan.shape)
}

pub fn split(x: &Tensor, axis: i64, shapes: &[Dims]) -> Result<Tensors> {
    let axis = dims::axis(axis, x.rank())?;
    let mut axes = whole_axes(x);
    let piece = |shape: &Dims| {
        axes[axis].count = shape[axis];
        let piece = take(x, &axes, shape);
        axes[axis].start += shape[axis];
        piece
    };
    shapes.iter().map(piece).collect()
}

pub fn unpack(x: &Tensor, axis: i64, shapes: &[Dims]) -> Result<Tensors> {
    let axis = dims::axis(axis, x.rank())?;
    let mut axes = whole_axes(x);
    let piece = |(shape, start): (&Dims, i64)| {
        axes[axis] = AxisSlice { start, step: 1, count: 1 };
        take(x, &axes, shape)
    };
    shapes.iter().zip(0..).map(piece).collect()
}

/// Joins `pieces` along an axis of the result, which they may lack.
pub fn concat(pieces: &[Tensor], axis: i64, shape: &[i64]) -> Result<Tensor> {
    let dtype = same_type(pieces)?;
    if let Some(result) = uniform(&pieces.iter().collect::<Vec<_>>(), shape) {
        return Ok(result);
    }
    let mut out = Output::new(dtype, shape)?;
    let rows = count(&shape[..dims::axis(axis, shape.len())?]);
    let sources: Vec<_> = pieces.iter().map(|x| (Source::new(x), x.len() / rows)).collect();
    for row in 0..rows {
        sources.iter().for_each(|(source, len)| out.copy(source, row * len, *len));
    }
    out.finish()
}

/// Pads one axis at a time, by joining the tensor with its two margins.
pub fn pad(
    x: &Tensor,
    paddings: &[i64],
    value: Option<&Tensor>,
    mode: PadMode,
    shape: &[i64],
) -> Result<Tensor> {
    let value = match (value, x.dtype()) {
        (Some(value), _) => reshaped(value, &[])?,
        (None, DType::String) => {
            Tensor::from_strings(&[], vec![Bytes::new()]).or(Err(BAD_SHAPE))?
        }
        (None, dtype) => Tensor::from_ints(dtype, &[], [0]),
    };
    let mut padded = x.clone();
    for (axis, &[before, after]) in paddings.as_chunks().0.iter().enumerate() {
        if before == 0 && after == 0 {
            continue;
        }
        let resized = |size| dims::join(&[&shape[..axis], &[size], &x.shape()[axis + 1..]]);
        let margin = |start, count| {
            if mode == PadMode::Constant {
                return value.splat_to(&resized(count)).ok_or(BAD_SHAPE);
            }
            let mut axes = whole_axes(&padded);
            axes[axis] = AxisSlice { start, step: -1, count };
            take(&padded, &axes, &resized(count))
        };
        let skipped = i64::from(mode == PadMode::Reflect);
        let first = margin(before - 1 + skipped, before)?;
        let last = margin(x.shape()[axis] - 1 - skipped, after)?;
        padded = concat(&[first, padded, last], axis as i64, &resized(shape[axis]))?;
    }
    Ok(padded)
}

pub fn spread(x: &Tensor, steps: &[i64], value: &Tensor, shape: &[i64]) -> Result<Tensor> {
    let strides = row_major_strides(shape).into_iter().zip(steps);
    let strides: Strides = strides.map(|(stride, &step)| stride as isize * step as isize).collect();
    overwrite(&value.splat_to(shape).ok_or(BAD_SHAPE)?, x, 0, &strides)
}

pub fn update_slice(x: &Tensor, update: &Tensor, begin: &[i64]) -> Result<Tensor> {
    require(update.rank() == x.rank() && begin.len() == x.rank(), "the ranks differ")?;
    let (mut start, strides) = (0, row_major_strides(x.shape()));
    for (axis, stride) in strides.iter().enumerate() {
        let room = x.shape()[axis] - update.shape()[axis];
        require(room >= 0, "an update is larger than its tensor")?;
        start += begin[axis].clamp(0, room) as usize * stride;
    }
    overwrite(x, update, start, &Strides::from_iter(strides.iter().map(|&stride| stride as isize)))
}

/// `x`, with `update` at the positions met by walking from `start` with these strides.
fn overwrite(x: &Tensor, update: &Tensor, start: usize, strides: &[isize]) -> Result<Tensor> {
    let width = same_type([x, update])?.size();
    (width > 0).then_some(()).ok_or(WRONG_TYPE)?;
    storable(x.shape())?;
    let (mut out, new) = (x.bytes().to_vec(), update.bytes());
    let mut rest = &new[..];
    for_each_row(update.shape(), [start], [strides], &mut |[row]| {
        let run = if row.step == 1 { row.len } else { 1 };
        for position in row.positions().step_by(run) {
            let (next, later) = rest.split_at(run * width);
            out[position * width..][..next.len()].copy_from_slice(next);
            rest = later;
        }
    });
    Tensor::from_bytes(x.dtype(), x.shape(), out.into()).or(Err(BAD_SHAPE))
}

pub fn select(condition: &Tensor, x: &Tensor, y: &Tensor, shape: &[i64]) -> Result<Tensor> {
    let dtype = same_type([x, y])?;
    (condition.dtype() == DType::Bool).then_some(()).ok_or(WRONG_TYPE)?;
    if let Some(flag) = condition.splat_value() {
        return broadcast_to(if flag != 0.0 { x } else { y }, shape);
    }
    let (flags, mut out) = (condition.bytes(), Output::new(dtype, shape)?);
    let (if_true, if_false) = (Source::new(x), Source::new(y));
    for_each_broadcast_row(shape, [condition, x, y].map(Tensor::shape), &mut |[flag, x, y]| {
        for index in 0..flag.len {
            match flags[flag.at(index)] {
                0 => out.copy(&if_false, y.at(index), 1),
                _ => out.copy(&if_true, x.at(index), 1),
            }
        }
    });
    out.finish()
}

pub fn gather(
    x: &Tensor,
    indices: &Tensor,
    axis: Option<i64>,
    batch_dims: i64,
    shape: &[i64],
) -> Result<Tensor> {
    let batch_dims = dims::axis(batch_dims - i64::from(batch_dims < 0), indices.rank() + 1)?;
    let axis = axis.map_or(Ok(batch_dims), |axis| dims::axis(axis, x.rank()))?;
    let batch = &x.shape()[..batch_dims];
    require(batch == &indices.shape()[..batch_dims], "the batch sizes differ")?;
    let (size, positions) = (x.shape()[axis], Int::load(indices)?);
    require(positions.iter().all(|position| (0..size.into()).contains(position)), BAD_INDEX)?;
    if let Some(result) = uniform(&[x], shape) {
        return Ok(result);
    }
    let (source, mut out) = (Source::new(x), Output::new(x.dtype(), shape)?);
    let (rows, inner) = (count(&x.shape()[batch_dims..axis]), count(&x.shape()[axis + 1..]));
    for (batch, positions) in positions.chunks(positions.len() / count(batch)).enumerate() {
        for row in batch * rows..(batch + 1) * rows {
            for &position in positions {
                out.copy(&source, (row * size as usize + position as usize) * inner, inner);
            }
        }
    }
    out.finish()
}

pub fn gather_nd(x: &Tensor, indices: &Tensor, shape: &[i64]) -> Result<Tensor> {
    let depth = indices.shape()[indices.rank() - 1] as usize;
    if depth == 0 {
        return broadcast_to(x, shape);
    }
    let (source, mut out) = (Source::new(x), Output::new(x.dtype(), shape)?);
    let (strides, inner) = (row_major_strides(x.shape()), count(&x.shape()[depth..]));
    for index in Int::load(indices)?.chunks(depth) {
        let mut start = 0;
        for ((&position, &size), stride) in index.iter().zip(x.shape()).zip(&strides) {
            require((0..size.into()).contains(&position), BAD_INDEX)?;
            start += position as usize * stride;
        }
        out.copy(&source, start, inner);
    }
    out.finish()
}
