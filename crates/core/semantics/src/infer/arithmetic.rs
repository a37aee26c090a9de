//! Shapes of sums and products.

use crate::{Dims, Facts, Invalid, PartialShape, Result, dims, require};

pub fn bias_add(facts: &dyn Facts, axis: i64) -> Result<PartialShape> {
    let length = facts.length(1)?;
    let Some(mut shape) = facts.partial_shape(0) else { return Ok(None) };
    require(shape.len() >= 2, "a bias is added to fewer than two axes")?;
    let axis = dims::axis(axis, shape.len())?;
    shape[axis] = dims::merge_size(shape[axis], length)?;
    Ok(Some(shape))
}

pub fn reduce(facts: &dyn Facts, keep_dims: bool) -> Result<PartialShape> {
    require(facts.shape(1).is_none_or(|axes| axes.len() <= 1), "the axes are not a vector")?;
    let Some(input) = facts.shape(0) else { return Ok(None) };
    let Some(axes) = facts.ints(1) else {
        return Ok(keep_dims.then(|| dims::unknown(input.len())));
    };
    let mut is_reduced = Dims::from_elem(0, input.len());
    for axis in axes {
        is_reduced[dims::axis(axis, input.len())?] = 1;
    }
    let size = |(&size, reduced)| if reduced == 0 { Some(size) } else { keep_dims.then_some(1) };
    Ok(Some(input.iter().zip(is_reduced).filter_map(size).collect()))
}

pub fn arg_reduce(facts: &dyn Facts) -> Result<PartialShape> {
    facts.ranked(1, 0)?;
    let Some(mut shape) = facts.partial_shape(0) else { return Ok(None) };
    if shape.len() <= 1 {
        return Ok(Some(Dims::new()));
    }
    let Some(axis) = facts.int(1) else { return Ok(Some(dims::unknown(shape.len() - 1))) };
    shape.remove(dims::axis(axis, shape.len())?);
    Ok(Some(shape))
}

pub fn matmul(facts: &dyn Facts, transpose_lhs: bool, transpose_rhs: bool) -> Result<PartialShape> {
    let (Some(lhs), Some(rhs)) = (facts.shape(0), facts.shape(1)) else { return Ok(None) };
    let (lhs_batch, rows, lhs_inner) = as_matrices(lhs, transpose_lhs)?;
    let (rhs_batch, rhs_inner, columns) = as_matrices(rhs, transpose_rhs)?;
    dims::merge_size(lhs_inner, rhs_inner)?;
    let mut shape = dims::broadcast_sizes(lhs_batch, rhs_batch)?;
    shape.extend([rows, columns]);
    Ok(Some(shape))
}

/// The batch shape, rows and columns.
fn as_matrices(shape: &[i64], transpose: bool) -> Result<(&[i64], i64, i64)> {
    match *shape {
        [ref batch @ .., rows, columns] if transpose => Ok((batch, columns, rows)),
        [ref batch @ .., rows, columns] => Ok((batch, rows, columns)),
        _ => Err(Invalid("a matrix has fewer than two axes")),
    }
}

pub fn segments(facts: &dyn Facts) -> Result<PartialShape> {
    let (Some(x), Some(ids)) = (facts.shape(0), facts.shape(1)) else { return Ok(None) };
    require(ids.len() <= x.len(), "the ids have more axes than the data")?;
    dims::merge_sizes(&x[..ids.len()], ids)?;
    Ok(Some(dims::join(&[&[facts.size(2)?], &x[ids.len()..]])))
}
