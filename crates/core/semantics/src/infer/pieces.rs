//! Shapes of tensors that are joined, split or picked from.

use smallvec::smallvec;

use super::Shapes;
use crate::{
    Dims, Facts, Invalid, PartialShape, Result, SliceMasks, SlicePlan, UNKNOWN, dims, require,
};

pub fn concat(facts: &dyn Facts) -> Result<PartialShape> {
    let count = facts.count() - 1;
    let Some(rank) = (0..count).find_map(|i| facts.shape(i)).map(<[i64]>::len) else {
        return Ok(None);
    };
    require(rank > 0, "scalars cannot be concatenated")?;
    let Some(axis) = facts.int(count) else { return Ok(Some(dims::unknown(rank))) };
    let axis = dims::axis(axis, rank)?;
    let (mut shape, mut total) = (dims::unknown(rank), 0);
    for operand in 0..count {
        let mut piece = facts.ranked(operand, rank)?;
        total = dims::add(total, std::mem::replace(&mut piece[axis], UNKNOWN))?;
        shape = dims::merge_sizes(&shape, &piece)?;
    }
    shape[axis] = total;
    Ok(Some(shape))
}

pub fn pack(facts: &dyn Facts, axis: i64) -> Result<PartialShape> {
    let merge = |shape: PartialShape, i| dims::merge(shape.as_deref(), facts.shape(i));
    let Some(mut shape) = (0..facts.count()).try_fold(None, merge)? else { return Ok(None) };
    shape.insert(dims::axis(axis, shape.len() + 1)?, facts.count() as i64);
    Ok(Some(shape))
}

pub fn unpack(facts: &dyn Facts, axis: i64, count: usize) -> Result<PartialShape> {
    let Some(mut shape) = facts.partial_shape(0) else { return Ok(None) };
    dims::merge_size(shape.remove(dims::axis(axis, shape.len())?), count as i64)?;
    Ok(Some(shape))
}

pub fn split(facts: &dyn Facts, count: usize) -> Result<PartialShape> {
    let Some(mut shape) = facts.partial_shape(0) else { return Ok(None) };
    let Some(axis) = facts.int(1) else { return Ok(Some(dims::unknown(shape.len()))) };
    let axis = dims::axis(axis, shape.len())?;
    shape[axis] = dims::divide(shape[axis], count as i64)?;
    Ok(Some(shape))
}

pub fn split_sizes(facts: &dyn Facts, count: usize) -> Result<Shapes> {
    let Some(input) = facts.shape(0) else { return Ok(smallvec![None; count]) };
    let Some(axis) = facts.int(2) else {
        return Ok(smallvec![Some(dims::unknown(input.len())); count]);
    };
    let axis = dims::axis(axis, input.len())?;
    let sizes = match facts.ints(1) {
        Some(sizes) => complete_sizes(sizes, input[axis])?,
        None => dims::unknown(count),
    };
    require(sizes.len() == count, "there is not one size for each result")?;
    let piece = |&size| Some(dims::join(&[&input[..axis], &[size], &input[axis + 1..]]));
    Ok(sizes.iter().map(piece).collect())
}

/// Gives the one open size what the others leave of `total`.
fn complete_sizes(mut sizes: Dims, total: i64) -> Result<Dims> {
    let negative = sizes.iter().filter(|&&size| size < 0).count();
    let stated = sizes.iter().try_fold(0, |sum, &size| dims::add(sum, size.max(0)))?;
    match sizes.iter_mut().find(|size| **size == UNKNOWN) {
        Some(open) if negative == 1 => *open = dims::subtract(total, stated)?,
        _ => {
            require(negative == 0, "a size is negative")?;
            dims::merge_size(total, stated)?;
        }
    }
    Ok(sizes)
}

pub fn slice(facts: &dyn Facts) -> Result<PartialShape> {
    let length = dims::merge_size(facts.length(1)?, facts.length(2)?)?;
    let input = facts.partial_shape(0).or_else(|| dims::of_unknown_sizes(length));
    let Some(input) = input else { return Ok(None) };
    dims::merge_size(length, input.len() as i64)?;
    let Some(mut shape) = facts.ints(2) else {
        let sizes = facts.spelled_shape(2)?;
        return dims::with_rank(sizes.as_deref(), input.len()).map(Some);
    };
    let begin = facts.ints(1);
    for (axis, (size, &whole)) in shape.iter_mut().zip(&input).enumerate() {
        require(*size >= UNKNOWN, "a size is negative")?;
        let start = begin.as_ref().map(|begin| begin[axis]);
        if let (UNKNOWN, Some(start)) = (*size, start) {
            *size = dims::subtract(whole, start)?;
        }
    }
    Ok(Some(shape))
}

pub fn strided_slice(facts: &dyn Facts, masks: SliceMasks) -> Result<PartialShape> {
    let length = dims::merge_size(facts.length(1)?, facts.length(2)?)?;
    dims::merge_size(length, facts.length(3)?)?;
    let (Some(input), Some(strides)) = (facts.shape(0), facts.ints(3)) else { return Ok(None) };
    let (begin, end) = facts.ints(1).zip(facts.ints(2)).unzip();
    Ok(Some(SlicePlan::new(input, begin.as_deref(), end.as_deref(), &strides, masks)?.shape))
}

pub fn gather(facts: &dyn Facts, batch_dims: i64) -> Result<PartialShape> {
    let (Some(input), Some(indices)) = (facts.shape(0), facts.shape(1)) else { return Ok(None) };
    let batch_dims = if batch_dims < 0 { batch_dims + indices.len() as i64 } else { batch_dims };
    let fits = (0..=indices.len() as i64).contains(&batch_dims) && batch_dims < input.len() as i64;
    require(fits, "the operands have too few axes")?;
    let picked = &indices[batch_dims as usize..];
    let axis = if facts.count() == 2 { Some(batch_dims) } else { facts.int(2) };
    let Some(axis) = axis else { return Ok(Some(dims::unknown(input.len() + picked.len() - 1))) };
    let axis = dims::axis(axis, input.len())?;
    require(axis as i64 >= batch_dims, "the axis is a batch axis")?;
    Ok(Some(dims::join(&[&input[..axis], picked, &input[axis + 1..]])))
}

pub fn gather_nd(facts: &dyn Facts) -> Result<PartialShape> {
    let (Some(input), Some(indices)) = (facts.shape(0), facts.shape(1)) else { return Ok(None) };
    let Some((&depth, outer)) = indices.split_last() else {
        return Err(Invalid("the indices are a scalar"));
    };
    require(depth <= input.len() as i64, "an index has more entries than there are axes")?;
    Ok((depth != UNKNOWN).then(|| dims::join(&[outer, &input[depth as usize..]])))
}

pub fn top_k(facts: &dyn Facts) -> Result<PartialShape> {
    let Some(mut shape) = facts.partial_shape(0) else { return Ok(None) };
    *shape.last_mut().ok_or(Invalid("a scalar has no last axis"))? = facts.size(1)?;
    Ok(Some(shape))
}
