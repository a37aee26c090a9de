//! Shapes of tensors that are made from a description.

use tfmill_tensor::{DType, Tensor};

use crate::{Facts, Invalid, PartialShape, Result, UNKNOWN, dims, require};

pub fn fill(facts: &dyn Facts) -> Result<PartialShape> {
    facts.ranked(1, 0)?;
    require(facts.ints(0).is_none_or(|sizes| !sizes.contains(&UNKNOWN)), "a size is negative")?;
    facts.spelled_shape(0)
}

pub fn range(facts: &dyn Facts) -> Result<i64> {
    (0..3).try_for_each(|operand| facts.ranked(operand, 0).map(drop))?;
    match (facts.value(0), facts.value(1), facts.value(2)) {
        (Some(start), Some(limit), Some(step)) => range_length(&start, &limit, &step),
        _ => Ok(UNKNOWN),
    }
}

/// How many steps from `start` stay short of `limit`, counted in the operands' own precision.
pub fn range_length(start: &Tensor, limit: &Tensor, step: &Tensor) -> Result<i64> {
    const WRONG_WAY: &str = "a range steps away from its limit";
    const TOO_LONG: Invalid = Invalid("a range is too long");
    if let [Some(start), Some(limit), Some(step)] = [start, limit, step].map(Tensor::single_int) {
        require(step != 0 && (start == limit || (start < limit) == (step > 0)), WRONG_WAY)?;
        return limit.abs_diff(start).div_ceil(step.unsigned_abs()).try_into().or(Err(TOO_LONG));
    }
    let is_double = start.dtype() == DType::F64;
    let [Some(start), Some(limit), Some(step)] = [start, limit, step].map(|x| x.float_at(0)) else {
        return Err(Invalid("a range is not of real numbers"));
    };
    require(step != 0.0 && (start == limit || (start < limit) == (step > 0.0)), WRONG_WAY)?;
    let steps = if is_double {
        (limit - start) / step
    } else {
        f64::from((limit as f32 - start as f32) / step as f32)
    };
    if steps.abs() < i64::MAX as f64 { Ok(steps.abs().ceil() as i64) } else { Err(TOO_LONG) }
}

pub fn one_hot(facts: &dyn Facts, axis: i64) -> Result<PartialShape> {
    let depth = facts.size(1)?;
    let Some(mut shape) = facts.partial_shape(0) else { return Ok(None) };
    shape.insert(dims::axis(axis, shape.len() + 1)?, depth);
    Ok(Some(shape))
}
