//! Arithmetic on sizes and shapes that may be unknown.

use smallvec::SmallVec;

use crate::{Invalid, Result, require};

/// A size that is unknown until run time.
pub const UNKNOWN: i64 = -1;

/// The most dimensions that a computed shape may have.
pub const MAX_RANK: usize = 254;

pub type Dims = SmallVec<[i64; 4]>;

/// `None` if even the rank is unknown.
pub type PartialShape = Option<Dims>;

const OVERFLOW: Invalid = Invalid("a size overflows");

pub fn unknown(rank: usize) -> Dims {
    Dims::from_elem(UNKNOWN, rank)
}

/// A shape of which only the rank is known, if that is.
pub fn of_unknown_sizes(rank: i64) -> PartialShape {
    usize::try_from(rank).ok().filter(|&rank| rank <= MAX_RANK).map(unknown)
}

pub fn join(parts: &[&[i64]]) -> Dims {
    parts.iter().copied().flatten().copied().collect()
}

pub fn with_rank(shape: Option<&[i64]>, rank: usize) -> Result<Dims> {
    let Some(shape) = shape else { return Ok(unknown(rank)) };
    require(shape.len() == rank, "an operand has the wrong rank")?;
    Ok(Dims::from_slice(shape))
}

/// The position of an axis that may count from the end.
pub fn axis(axis: i64, rank: usize) -> Result<usize> {
    let position = if axis < 0 { axis + rank as i64 } else { axis };
    require((0..rank as i64).contains(&position), "an axis is out of range")?;
    Ok(position as usize)
}

/// What is known of a size that both describe.
pub fn merge_size(a: i64, b: i64) -> Result<i64> {
    require(a == b || a == UNKNOWN || b == UNKNOWN, "two sizes differ")?;
    Ok(a.max(b))
}

pub fn merge_sizes(a: &[i64], b: &[i64]) -> Result<Dims> {
    require(a.len() == b.len(), "two ranks differ")?;
    a.iter().zip(b).map(|(&a, &b)| merge_size(a, b)).collect()
}

/// What is known of a shape that both describe.
pub fn merge(a: Option<&[i64]>, b: Option<&[i64]>) -> Result<PartialShape> {
    match (a, b) {
        (Some(a), Some(b)) => merge_sizes(a, b).map(Some),
        _ => Ok(a.or(b).map(Dims::from_slice)),
    }
}

/// What is known of a shape that is one or the other.
pub fn either(a: Option<&[i64]>, b: Option<&[i64]>) -> PartialShape {
    let (a, b) = a.zip(b).filter(|(a, b)| a.len() == b.len())?;
    Some(a.iter().zip(b).map(|(&a, &b)| if a == b { a } else { UNKNOWN }).collect())
}

pub fn broadcast_sizes(a: &[i64], b: &[i64]) -> Result<Dims> {
    let (longer, shorter) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    let mut result = Dims::from_slice(longer);
    for (size, &other) in result.iter_mut().rev().zip(shorter.iter().rev()) {
        *size = match (*size, other) {
            (1, size) | (size, 1) => size,
            (UNKNOWN, 0) | (0, UNKNOWN) => UNKNOWN,
            (a, b) => merge_size(a, b).map_err(|_| Invalid("two shapes do not broadcast"))?,
        };
    }
    Ok(result)
}

pub fn broadcast(a: Option<&[i64]>, b: Option<&[i64]>) -> Result<PartialShape> {
    a.zip(b).map(|(a, b)| broadcast_sizes(a, b)).transpose()
}

/// Adds two sizes.
pub fn add(a: i64, b: i64) -> Result<i64> {
    if a == UNKNOWN || b == UNKNOWN { Ok(UNKNOWN) } else { a.checked_add(b).ok_or(OVERFLOW) }
}

/// Takes a known amount from a size.
pub fn subtract(size: i64, amount: i64) -> Result<i64> {
    if size == UNKNOWN {
        return Ok(UNKNOWN);
    }
    require(size >= amount, "a size would be negative")?;
    size.checked_sub(amount).ok_or(OVERFLOW)
}

pub fn multiply(a: i64, b: i64) -> Result<i64> {
    match (a, b) {
        (0, _) | (_, 0) => Ok(0),
        (UNKNOWN, _) | (_, UNKNOWN) => Ok(UNKNOWN),
        _ => a.checked_mul(b).ok_or(OVERFLOW),
    }
}

/// Divides a size into equal parts.
pub fn divide(size: i64, parts: i64) -> Result<i64> {
    if size == UNKNOWN || parts == UNKNOWN {
        return Ok(UNKNOWN);
    }
    require(parts > 0 && size % parts == 0, "a size does not divide evenly")?;
    Ok(size / parts)
}

pub fn product(sizes: &[i64]) -> Result<i64> {
    sizes.iter().try_fold(1, |product, &size| multiply(product, size))
}
