//! Shapes of one tensor laid out anew.

use std::cmp::Ordering;

use crate::{Dims, Facts, Invalid, PadMode, PartialShape, Result, UNKNOWN, dims, require};

/// The shape of the first operand, whose axes the second names.
pub fn same_with_axes(facts: &dyn Facts) -> Result<PartialShape> {
    if let (Some(shape), Some(axes)) = (facts.shape(0), facts.ints(1)) {
        axes.iter().try_for_each(|&axis| dims::axis(axis, shape.len()).map(drop))?;
    }
    Ok(facts.partial_shape(0))
}

pub fn bitcast(facts: &dyn Facts, from_width: usize, to_width: usize) -> Result<PartialShape> {
    require(from_width > 0 && to_width > 0, "strings have no bits to reinterpret")?;
    let Some(mut shape) = facts.partial_shape(0) else { return Ok(None) };
    match from_width.cmp(&to_width) {
        Ordering::Equal => {}
        Ordering::Greater => shape.push((from_width / to_width) as i64),
        Ordering::Less => {
            let last = shape.pop().ok_or(Invalid("a scalar cannot be made wider"))?;
            dims::merge_size(last, (to_width / from_width) as i64)?;
        }
    }
    Ok(Some(shape))
}

pub fn reshape(facts: &dyn Facts) -> Result<PartialShape> {
    let Some(mut shape) = facts.spelled_shape(1)? else { return Ok(None) };
    let Some(input) = facts.shape(0) else { return Ok(Some(shape)) };
    let open = shape.iter().filter(|&&size| size == UNKNOWN).count();
    if open == 0 {
        dims::merge_size(dims::product(input)?, dims::product(&shape)?)?;
    } else if open == 1 && !shape.contains(&0) {
        let stated: Dims = shape.iter().copied().filter(|&size| size != UNKNOWN).collect();
        let missing = dims::divide(dims::product(input)?, dims::product(&stated)?)?;
        shape.iter_mut().filter(|size| **size == UNKNOWN).for_each(|size| *size = missing);
    }
    Ok(Some(shape))
}

pub fn expand_dims(facts: &dyn Facts) -> Result<PartialShape> {
    let (Some(mut shape), Some(axis)) = (facts.partial_shape(0), facts.int(1)) else {
        return Ok(None);
    };
    shape.insert(dims::axis(axis, shape.len() + 1)?, 1);
    Ok(Some(shape))
}

pub fn squeeze(facts: &dyn Facts, axes: &[i64]) -> Result<PartialShape> {
    const DROPPED: i64 = -2;
    let Some(input) = facts.shape(0) else { return Ok(None) };
    let mut shape = Dims::from_slice(input);
    if axes.is_empty() {
        shape.retain(|size| *size != 1);
        return Ok((!shape.contains(&UNKNOWN)).then_some(shape));
    }
    for &axis in axes {
        let axis = dims::axis(axis, input.len())?;
        dims::merge_size(input[axis], 1)?;
        shape[axis] = DROPPED;
    }
    shape.retain(|size| *size != DROPPED);
    Ok(Some(shape))
}

pub fn transpose(facts: &dyn Facts) -> Result<PartialShape> {
    let length = facts.length(1)?;
    let permutation = facts.ints(1);
    let input = match facts.partial_shape(0) {
        Some(input) => input,
        // A permutation of one axis is also accepted for a scalar.
        None if length <= 1 => return Ok(None),
        None => return Ok(dims::of_unknown_sizes(length)),
    };
    dims::merge_size(length, input.len() as i64)?;
    let Some(permutation) = permutation else { return Ok(Some(dims::unknown(input.len()))) };
    let size = |&axis| Ok(input[dims::axis(axis, input.len())?]);
    permutation.iter().map(size).collect::<Result<_>>().map(Some)
}

pub fn broadcast_to(facts: &dyn Facts) -> Result<PartialShape> {
    let Some(mut shape) = facts.spelled_shape(1)? else { return Ok(None) };
    let input = facts.shape(0).unwrap_or_default();
    require(input.len() <= shape.len(), "a broadcast would lower the rank")?;
    for (size, &from) in shape.iter_mut().rev().zip(input.iter().rev()) {
        if from > 1 {
            *size = dims::merge_size(*size, from)?;
        }
    }
    Ok(Some(shape))
}

pub fn tile(facts: &dyn Facts) -> Result<PartialShape> {
    let (input, multiples) = match (facts.partial_shape(0), facts.spelled_shape(1)?) {
        (Some(input), Some(multiples)) => (input, multiples),
        (Some(known), None) | (None, Some(known)) => {
            let others = dims::unknown(known.len());
            (known, others)
        }
        (None, None) => return Ok(None),
    };
    require(input.len() == multiples.len(), "there is not one multiple for each axis")?;
    let sizes = input.iter().zip(multiples).map(|(&size, times)| dims::multiply(size, times));
    sizes.collect::<Result<_>>().map(Some)
}

pub fn pad(facts: &dyn Facts, mode: PadMode) -> Result<PartialShape> {
    let table = facts.ranked(1, 2)?;
    dims::merge_size(table[1], 2)?;
    let input = facts.partial_shape(0).or_else(|| dims::of_unknown_sizes(table[0]));
    let Some(mut shape) = input else { return Ok(None) };
    dims::merge_size(table[0], shape.len() as i64)?;
    let Some(paddings) = facts.ints(1) else { return Ok(Some(dims::unknown(shape.len()))) };
    for (size, &[before, after]) in shape.iter_mut().zip(paddings.as_chunks().0) {
        require(before >= 0 && after >= 0, "a padding is negative")?;
        let room = match mode {
            PadMode::Reflect if *size != UNKNOWN => (*size - 1).max(0),
            PadMode::Symmetric if *size != UNKNOWN => *size,
            _ => i64::MAX,
        };
        require(before.max(after) <= room, "a mirrored padding is longer than its axis")?;
        *size = dims::add(*size, dims::add(before, after)?)?;
    }
    Ok(Some(shape))
}
