//! The window of a `reduce_window`, and the paddings that TensorFlow has a name for.

use tfmill_ir::{Op, sym};

use crate::dimensions::Sliding;

/// An entry for each axis of the input.
#[derive(PartialEq)]
pub struct Window {
    pub sizes: Vec<i64>,
    pub sliding: Vec<Sliding>,
}

impl Window {
    pub fn of(op: Op) -> Option<Self> {
        let sizes = op.ints_attr(sym!("window_dimensions"))?;
        Some(Self { sliding: Sliding::of(op, sizes.len())?, sizes })
    }

    /// Whether an axis passes through as it is.
    pub fn is_idle(&self, axis: usize) -> bool {
        self.sizes[axis] == 1 && self.sliding[axis] == Sliding::PLAIN
    }

    pub fn is_dense(&self) -> bool {
        self.sliding.iter().all(|axis| axis.base_dilation == 1 && axis.window_dilation == 1)
    }

    /// A window as long as its axis, with all of its padding on one side, is a scan. This gives the
    /// axis, and whether the scan runs backwards.
    pub fn as_scan(&self, shape: &[i64]) -> Option<(usize, bool)> {
        let axis = self.sizes.iter().position(|&size| size > 1)?;
        let is_alone = (0..self.sizes.len()).all(|other| other == axis || self.is_idle(other));
        (is_alone && shape.get(axis) == Some(&self.sizes[axis])).then_some(())?;
        let rest = self.sizes[axis] - 1;
        let is_padded = |padding| self.sliding[axis] == Sliding { padding, ..Sliding::PLAIN };
        [[rest, 0], [0, rest]].into_iter().position(is_padded).map(|side| (axis, side == 1))
    }
}

/// Whether `SAME` would pad each axis just so. Sizes that are negative are unknown.
pub fn pads_as_same(sliding: &[Sliding], lengths: &[i64], window: &[i64]) -> bool {
    let is_same = |((axis, &length), &size): ((&Sliding, &i64), &i64)| {
        let last_step = if axis.stride == 1 { 1 } else { (length - 1).rem_euclid(axis.stride) + 1 };
        let total = ((size - 1) * axis.window_dilation + 1 - last_step).max(0);
        size > 0
            && (length > 0 || axis.stride == 1)
            && axis.padding == [total / 2, total - total / 2]
    };
    sliding.iter().zip(lengths).zip(window).all(is_same)
}

/// With an entry for the batch in front, and one for the channels behind.
pub fn framed<T: Copy>(inner: impl IntoIterator<Item = T>, ends: T) -> Vec<T> {
    [ends].into_iter().chain(inner).chain([ends]).collect()
}
