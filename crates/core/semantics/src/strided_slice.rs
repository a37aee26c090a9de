//! Resolves a NumPy-style slice into one plain range for each axis.

use smallvec::SmallVec;

use crate::{Dims, Result, UNKNOWN, require};

/// Bit `i` of each mask describes entry `i` of `begin`, `end` and `strides`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SliceMasks {
    /// The entry starts at the edge, whatever `begin` says.
    pub begin: i64,
    pub end: i64,
    pub ellipsis: i64,
    pub new_axis: i64,
    /// The entry is one index, and its axis is dropped.
    pub shrink: i64,
}

/// `count` elements from `start`, `step` apart. `start` means nothing unless all else is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AxisSlice {
    pub start: i64,
    pub step: i64,
    pub count: i64,
}

impl AxisSlice {
    pub fn whole(size: i64) -> Self {
        Self { start: 0, step: 1, count: size }
    }
}

pub struct SlicePlan {
    /// One for each axis of the operand.
    pub axes: SmallVec<[AxisSlice; 4]>,
    /// The shape of the result: the counts, with new axes and without dropped ones.
    pub shape: Dims,
}

impl SlicePlan {
    /// `begin` and `end` are `None` if they are unknown.
    pub fn new(
        input: &[i64],
        begin: Option<&[i64]>,
        end: Option<&[i64]>,
        strides: &[i64],
        masks: SliceMasks,
    ) -> Result<Self> {
        let entries = strides.len();
        let lengths_agree = begin.iter().chain(&end).all(|bounds| bounds.len() == entries);
        require(lengths_agree && entries < 32, "the bounds of a slice have the wrong length")?;
        require(masks.ellipsis.count_ones() <= 1, "a slice has more than one ellipsis")?;
        let has = |mask: i64, entry: usize| mask >> entry & 1 == 1;
        let takes_axis = |entry: &usize| !has(masks.ellipsis | masks.new_axis, *entry);
        let named = (0..entries).filter(takes_axis).count();
        require(named <= input.len(), "a slice has more entries than its operand has axes")?;

        let mut plan = Self { axes: SmallVec::new(), shape: Dims::new() };
        for (entry, &step) in strides.iter().enumerate() {
            let axis = plan.axes.len();
            if has(masks.ellipsis, entry) {
                plan.keep_whole(&input[axis..][..input.len() - named]);
            } else if has(masks.new_axis, entry) {
                plan.shape.push(1);
            } else if has(masks.shrink, entry) {
                require(step > 0, "an index has a stride that is not positive")?;
                plan.axes.push(single(input[axis], begin.map(|begin| begin[entry]))?);
            } else {
                let bound = |mask, bounds: Option<&[i64]>| match bounds {
                    _ if has(mask, entry) => Bound::Edge,
                    Some(bounds) => Bound::At(bounds[entry]),
                    None => Bound::Unknown,
                };
                let slice =
                    range(input[axis], bound(masks.begin, begin), bound(masks.end, end), step)?;
                plan.axes.push(slice);
                plan.shape.push(slice.count);
            }
        }
        plan.keep_whole(&input[plan.axes.len()..]);
        Ok(plan)
    }

    fn keep_whole(&mut self, sizes: &[i64]) {
        self.axes.extend(sizes.iter().map(|&size| AxisSlice::whole(size)));
        self.shape.extend_from_slice(sizes);
    }
}

#[derive(Clone, Copy)]
enum Bound {
    Edge,
    At(i64),
    Unknown,
}

fn single(size: i64, index: Option<i64>) -> Result<AxisSlice> {
    let start = match index {
        Some(index) if size != UNKNOWN => {
            require((-size..size).contains(&index), "an index is out of range")?;
            index.rem_euclid(size)
        }
        _ => 0,
    };
    Ok(AxisSlice { start, step: 1, count: 1 })
}

fn range(size: i64, begin: Bound, end: Bound, step: i64) -> Result<AxisSlice> {
    require(step != 0, "a stride is zero")?;
    let (first, last) = if step > 0 { (0, size) } else { (size - 1, -1) };
    let place = |bound, edge| match bound {
        _ if size == UNKNOWN => None,
        Bound::Unknown => None,
        Bound::Edge => Some(edge),
        Bound::At(index) => {
            let index = if index < 0 { index + size } else { index };
            Some(index.clamp(first.min(last), first.max(last)))
        }
    };
    let Some((start, stop)) = place(begin, first).zip(place(end, last)) else {
        return Ok(AxisSlice { start: 0, step, count: UNKNOWN });
    };
    let span = ((stop - start) * step.signum()).max(0) as u64;
    Ok(AxisSlice { start, step, count: span.div_ceil(step.unsigned_abs()) as i64 })
}
