//! The shapes of primitives that slide a window over `[batch, space.., channels]`.

use crate::{Dims, Facts, PartialShape, Result, UNKNOWN, Window, dims, require};

pub fn pool(facts: &dyn Facts, windows: &[Window]) -> Result<Dims> {
    let mut shape = facts.ranked(0, windows.len() + 2)?;
    for (size, window) in shape[1..].iter_mut().zip(windows) {
        require(window.size > 0 || window.size == UNKNOWN, "a window is empty")?;
        *size = window.positions(*size)?;
    }
    Ok(shape)
}

pub fn patches(facts: &dyn Facts, windows: &[Window]) -> Result<Dims> {
    let mut shape = pool(facts, windows)?;
    let channels = &mut shape[windows.len() + 1];
    for window in windows {
        *channels = dims::multiply(*channels, window.size)?;
    }
    Ok(shape)
}

pub fn convolve(facts: &dyn Facts, windows: &[Window], outputs_first: bool) -> Result<Dims> {
    let last = windows.len() + 1;
    let mut filter = facts.ranked(1, last + 1)?;
    filter.rotate_left(usize::from(outputs_first));
    for (window, &size) in windows.iter().zip(&filter) {
        dims::merge_size(window.size, size)?;
    }
    let mut shape = pool(facts, windows)?;
    let (channels, inputs, outputs) = (shape[last], filter[last - 1], filter[last]);
    if ![channels, inputs, outputs].contains(&UNKNOWN) {
        let fits = inputs > 0 && channels > 0 && channels % inputs == 0;
        require(
            fits && outputs % (channels / inputs) == 0,
            "the filter does not fit the channels",
        )?;
    }
    shape[last] = outputs;
    Ok(shape)
}

pub fn spread(facts: &dyn Facts) -> Result<PartialShape> {
    let Some(shape) = facts.shape(0) else { return Ok(None) };
    let Some(steps) = facts.ints(1) else { return Ok(Some(dims::unknown(shape.len()))) };
    require(steps.len() == shape.len(), "each axis needs a step")?;
    require(steps.iter().all(|&step| step > 0), "a step is not positive")?;
    let spread = |(&size, step): (&i64, i64)| match size {
        UNKNOWN | 0 => Ok(size),
        _ => dims::add(dims::multiply(size - 1, step)?, 1),
    };
    shape.iter().zip(steps).map(spread).collect::<Result<_>>().map(Some)
}
