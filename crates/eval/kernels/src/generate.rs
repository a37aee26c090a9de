//! Kernels that make a tensor from a description.

use tfmill_semantics::{Dims, Invalid, Result, dims, require};
use tfmill_tensor::{DType, Tensor, row_major_strides};

use crate::lanes::{Int, Lane, bools, rounding};
use crate::strided::for_each_broadcast_row;
use crate::{WRONG_TYPE, cast, movement, reshaped, same_type, storable};

/// Sizes or positions, which must fit `dtype`.
pub fn sizes(dtype: DType, shape: &[i64], values: &[i64]) -> Result<Tensor> {
    dtype.is_integer().then_some(()).ok_or(WRONG_TYPE)?;
    let tensor = Tensor::from_ints(dtype, shape, values.iter().copied());
    let fits = values.iter().enumerate().all(|(index, &value)| tensor.int_at(index) == Some(value));
    require(fits, "a size does not fit the element type")?;
    Ok(tensor)
}

pub fn range(start: &Tensor, step: &Tensor, shape: &[i64]) -> Result<Tensor> {
    let (dtype, indices) = (same_type([start, step])?, 0..storable(shape)?);
    if dtype.is_float() {
        let (start, step, round) = (f64::load(start)?[0], f64::load(step)?[0], rounding(dtype));
        let values = indices.map(|index| start + round(round(index as f64) * step));
        return Ok(f64::store(dtype, shape, values.collect()));
    }
    let (start, step) = (Int::load(start)?[0], Int::load(step)?[0]);
    Ok(Int::store(dtype, shape, indices.map(|index| start + index as Int * step).collect()))
}

pub fn lin_space(first: &Tensor, last: &Tensor, shape: &[i64]) -> Result<Tensor> {
    let (dtype, count) = (same_type([first, last])?, storable(shape)?);
    require(count > 0 && first.rank() + last.rank() == 0, "the bounds or the count are invalid")?;
    let (first, last, round) = (f64::load(first)?[0], f64::load(last)?[0], rounding(dtype));
    let step = round(round(last - first) / (count - 1) as f64);
    let value = |index| match index {
        0 => first,
        _ if index == count - 1 => last,
        _ => first + round(step * index as f64),
    };
    Ok(f64::store(dtype, shape, (0..count).map(value).collect()))
}

pub fn one_hot(
    indices: &Tensor,
    on: &Tensor,
    off: &Tensor,
    axis: i64,
    shape: &[i64],
) -> Result<Tensor> {
    let axis = dims::axis(axis, shape.len())?;
    let mut index_shape = Dims::from_slice(shape);
    let mut depth_shape = Dims::from_elem(1, shape.len());
    std::mem::swap(&mut index_shape[axis], &mut depth_shape[axis]);
    let (indices, mut is_on) = (Int::load(indices)?, Vec::with_capacity(storable(shape)?));
    for_each_broadcast_row(shape, [&index_shape, &depth_shape], &mut |[index, depth]| {
        let pairs = index.positions().zip(depth.positions());
        is_on.extend(pairs.map(|(index, depth)| u8::from(indices[index] == depth as Int)));
    });
    movement::select(&bools(shape, is_on), &reshaped(on, &[])?, &reshaped(off, &[])?, shape)
}

pub fn non_zero(x: &Tensor) -> Result<Tensor> {
    storable(x.shape())?;
    let flags = cast::cast(x, DType::Bool)?.bytes();
    let found: Vec<usize> = (0..flags.len()).filter(|&index| flags[index] != 0).collect();
    let strides = row_major_strides(x.shape());
    let coordinates = found.iter().flat_map(|index| {
        strides.iter().zip(x.shape()).map(move |(stride, size)| (index / stride) as i64 % size)
    });
    Ok(Tensor::from_vec(&[found.len() as i64, x.rank() as i64], coordinates.collect()))
}

pub fn invert_permutation(dtype: DType, permutation: &[i64]) -> Result<Tensor> {
    let mut inverse = vec![-1; permutation.len()];
    for (&target, position) in permutation.iter().zip(0..) {
        let slot = inverse.get_mut(target as usize).filter(|slot| **slot < 0);
        *slot.ok_or(Invalid("the operand is not a permutation"))? = position;
    }
    sizes(dtype, &[inverse.len() as i64], &inverse)
}

pub fn broadcast_shapes(dtype: DType, a: &[i64], b: &[i64]) -> Result<Tensor> {
    require(a.iter().chain(b).all(|&size| size >= 0), "a size is negative")?;
    let shape = dims::broadcast_sizes(a, b)?;
    sizes(dtype, &[shape.len() as i64], &shape)
}
