//! Kernels that combine the elements along some axes.

use tfmill_semantics::{Dims, Reducer, Result, dims, require};
use tfmill_tensor::{DType, Tensor, bf16, f16};

use crate::binary::{maximum, minimum};
use crate::lanes::{Int, Lane, rounding};
use crate::strided::{Row, for_each_broadcast_row};
use crate::{WRONG_TYPE, storable};

/// A value to start from, and the function that takes in one more element.
pub type Fold<T> = (T, fn(T, T) -> T);

pub fn float_fold(reducer: Reducer) -> Fold<f64> {
    match reducer {
        Reducer::Sum | Reducer::Mean => (0.0, f64::plus),
        Reducer::Product => (1.0, f64::times),
        Reducer::Min => (f64::INFINITY, minimum),
        Reducer::Max => (f64::NEG_INFINITY, maximum),
    }
}

pub fn int_fold(reducer: Reducer, dtype: DType) -> Fold<Int> {
    let bits = if dtype == DType::Bool { 1 } else { dtype.size() * 8 };
    let lowest = if dtype.is_signed() { -(1 << (bits - 1)) } else { 0 };
    match reducer {
        Reducer::Sum | Reducer::Mean => (0, Int::plus),
        Reducer::Product => (1, Int::times),
        Reducer::Min => (lowest + (1 << bits) - 1, Int::min),
        Reducer::Max => (lowest, Int::max),
    }
}

pub fn reduce(reducer: Reducer, x: &Tensor, axes: &[i64], shape: &[i64]) -> Result<Tensor> {
    let mut kept = Dims::from_slice(x.shape());
    let axes = axes.iter().map(|&axis| dims::axis(axis, x.rank())).collect::<Result<Vec<_>>>()?;
    for (position, &axis) in axes.iter().enumerate() {
        require(!axes[..position].contains(&axis), "an axis is repeated")?;
        kept[axis] = 1;
    }
    let (dtype, count) = (x.dtype(), x.len() / storable(shape)?.max(1));
    if dtype.is_float() {
        let mut totals = match (dtype, reducer) {
            (DType::F32, Reducer::Sum | Reducer::Mean) => sums(x, &kept)?,
            _ => totals(x, &kept, float_fold(reducer))?,
        };
        if reducer == Reducer::Mean {
            totals.iter_mut().for_each(|total| {
                *total = if count == 0 { f64::NAN } else { *total / count as f64 }
            });
        }
        return Ok(f64::store(dtype, shape, totals));
    }
    let mut totals = totals(x, &kept, int_fold(reducer, dtype))?;
    if reducer == Reducer::Mean {
        totals.iter_mut().for_each(|total| *total /= count.max(1) as Int);
    }
    Ok(Int::store(dtype, shape, totals))
}

fn totals<T: Lane>(x: &Tensor, kept: &[i64], (start, combine): Fold<T>) -> Result<Vec<T>> {
    let (values, mut totals) = (T::load(x)?, vec![start; storable(kept)?]);
    for_each_broadcast_row(x.shape(), [x.shape(), kept], &mut |[from, to]| {
        for (from, to) in from.positions().zip(to.positions()) {
            totals[to] = combine(totals[to], values[from]);
        }
    });
    Ok(totals)
}

/// What [`totals`] gives for sums of `f32`, without a widened copy or a call for each element.
fn sums(x: &Tensor, kept: &[i64]) -> Result<Vec<f64>> {
    let (values, mut sums) = (x.values::<f32>(), vec![0.0; storable(kept)?]);
    for_each_broadcast_row(x.shape(), [x.shape(), kept], &mut |[from, to]| {
        let row = values[from.start..][..from.len].iter().map(|&value| f64::from(value));
        match to.step {
            0 => sums[to.start] = row.fold(sums[to.start], |sum, value| sum + value),
            _ => sums[to.start..].iter_mut().zip(row).for_each(|(sum, value)| *sum += value),
        }
    });
    Ok(sums)
}

/// An empty segment gets the most extreme finite value, as in TensorFlow.
pub fn segments(reducer: Reducer, x: &Tensor, ids: &Tensor, shape: &[i64]) -> Result<Tensor> {
    require(reducer != Reducer::Mean, "segments have no mean")?;
    let ids = Int::load(ids)?;
    require(ids.iter().all(|&id| id < shape[0].into()), "an index is out of range")?;
    let largest = match x.dtype() {
        DType::F16 => f16::MAX.to_f64(),
        DType::BF16 => bf16::MAX.to_f64(),
        DType::F32 => f32::MAX.into(),
        DType::F64 => f64::MAX,
        dtype => return segment_totals(x, &ids, shape, int_fold(reducer, dtype)),
    };
    let (start, combine) = float_fold(reducer);
    segment_totals(x, &ids, shape, (start.clamp(-largest, largest), combine))
}

fn segment_totals<T: Lane>(
    x: &Tensor,
    ids: &[Int],
    shape: &[i64],
    (start, combine): Fold<T>,
) -> Result<Tensor> {
    let (mut totals, inner) = (vec![start; storable(shape)?], storable(&shape[1..])?);
    for (slice, &id) in T::load(x)?.chunks(inner.max(1)).zip(ids).filter(|(_, id)| **id >= 0) {
        for (total, &value) in totals[id as usize * inner..].iter_mut().zip(slice) {
            *total = combine(*total, value);
        }
    }
    Ok(T::store(x.dtype(), shape, totals))
}

/// Each line of elements along `axis`, in row-major order of the other axes.
fn lines(x: &Tensor, axis: i64) -> Result<impl Iterator<Item = Row> + use<>> {
    let axis = dims::axis(axis, x.rank())?;
    let len = x.shape()[axis] as usize;
    let inner = storable(&x.shape()[axis + 1..])?;
    let start = move |line: usize| line / inner * inner * len + line % inner;
    let count = x.len().checked_div(len).unwrap_or(0);
    Ok((0..count).map(move |line| Row { start: start(line), step: inner as isize, len }))
}

pub fn arg_reduce(
    x: &Tensor,
    axis: i64,
    largest: bool,
    index: DType,
    shape: &[i64],
) -> Result<Tensor> {
    index.is_integer().then_some(()).ok_or(WRONG_TYPE)?;
    require(x.shape()[dims::axis(axis, x.rank())?] > 0, "an empty axis has no extreme")?;
    let positions = if x.dtype().is_float() {
        let values = f64::load(x)?;
        require(!values.iter().any(|x| x.is_nan()), "the extreme of NaNs is not defined")?;
        lines(x, axis)?.map(|line| extreme(&values, line, largest)).collect()
    } else {
        let values = Int::load(x)?;
        lines(x, axis)?.map(|line| extreme(&values, line, largest)).collect()
    };
    Ok(Int::store(index, shape, positions))
}

fn extreme<T: PartialOrd>(values: &[T], line: Row, largest: bool) -> Int {
    let better = |best: usize, index: usize| {
        let (old, new) = (&values[line.at(best)], &values[line.at(index)]);
        if (largest && new > old) || (!largest && new < old) { index } else { best }
    };
    (1..line.len).fold(0, better) as Int
}

pub fn scan(
    reducer: Reducer,
    x: &Tensor,
    axis: i64,
    exclusive: bool,
    reverse: bool,
) -> Result<Tensor> {
    let lines = lines(x, axis)?.map(|line| match reverse {
        true => Row { start: line.at(line.len - 1), step: -line.step, len: line.len },
        false => line,
    });
    if x.dtype().is_float() {
        let ((start, combine), round) = (float_fold(reducer), rounding(x.dtype()));
        return running_totals(x, lines, exclusive, start, &|x, y| round(combine(x, y)));
    }
    let (start, combine) = int_fold(reducer, x.dtype());
    running_totals(x, lines, exclusive, start, &combine)
}

fn running_totals<T: Lane>(
    x: &Tensor,
    lines: impl Iterator<Item = Row>,
    exclusive: bool,
    start: T,
    combine: &dyn Fn(T, T) -> T,
) -> Result<Tensor> {
    let mut values = T::load(x)?;
    for line in lines {
        let mut total = start;
        for position in line.positions() {
            let next = combine(total, values[position]);
            values[position] = if exclusive { total } else { next };
            total = next;
        }
    }
    Ok(T::store(x.dtype(), x.shape(), values))
}

pub fn softmax(x: &Tensor, log: bool) -> Result<Tensor> {
    let mut values = f64::load(x)?;
    for line in lines(x, -1)? {
        let line = &mut values[line.start..][..line.len];
        let peak = line.iter().copied().fold(f64::NEG_INFINITY, maximum);
        let sum: f64 = line.iter().map(|x| libm::exp(x - peak)).sum();
        for x in line {
            *x = if log { *x - peak - libm::log(sum) } else { libm::exp(*x - peak) / sum };
        }
    }
    Ok(f64::store(x.dtype(), x.shape(), values))
}
