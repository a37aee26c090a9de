//! Chooses scales and zero points.

use tfmill_dialect_standard::quant::{Storage, Uniform};
use tfmill_ir::{Tensor, Type};

use super::ranges;

/// The least and the greatest of some real numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub min: f64,
    pub max: f64,
}

impl Range {
    pub const ZERO: Self = Self { min: 0.0, max: 0.0 };

    pub fn including(self, number: f64) -> Self {
        Self { min: self.min.min(number), max: self.max.max(number) }
    }

    pub fn symmetric(self) -> Self {
        let max = self.min.abs().max(self.max.abs());
        Self { min: -max, max }
    }

    /// A range without width would give a scale of zero.
    fn widened(self) -> Self {
        const NARROWEST: f64 = 1e-6;
        match self.max - self.min > NARROWEST {
            true => self,
            false => self.including(-NARROWEST / 2.0).including(NARROWEST / 2.0),
        }
    }
}

/// Integers of `width` bits. A narrow range leaves out the lowest, so that it is symmetric.
pub fn storage(width: u32, is_signed: bool, is_narrow: bool) -> Storage {
    let whole = Storage::new(width, is_signed);
    Storage { min: whole.min + i64::from(is_narrow), ..whole }
}

fn scale_and_zero_point(range: Range, storage: Storage) -> (f64, i64) {
    let Range { min, max } = range.widened();
    let (lowest, highest) = (storage.min as f64, storage.max as f64);
    let scale = (max - min) / (highest - lowest);
    // Either end says where zero lies. The one with the smaller terms rounds less.
    let zero = match lowest.abs() + (min / scale).abs() < highest.abs() + (max / scale).abs() {
        true => lowest - min / scale,
        false => highest - max / scale,
    };
    (scale, zero.clamp(lowest, highest).round() as i64)
}

/// Spreads the integers over `range`, which should include zero, shifted so that zero is exact.
pub fn for_range(range: Range, storage: Storage) -> Uniform {
    for_ranges(&[range], None, storage)
}

/// The same, with one range for each slice along `axis`.
pub fn for_ranges(ranges: &[Range], axis: Option<usize>, storage: Storage) -> Uniform {
    let (scales, zero_points) =
        ranges.iter().map(|&range| scale_and_zero_point(range, storage)).unzip();
    Uniform { storage, expressed: Type::f32(), axis, scales, zero_points }
}

/// Covers all of `weights`; symmetrically, if the storage is. `None` unless they are finite floats.
pub fn for_weights(weights: &Tensor, axis: Option<usize>, storage: Storage) -> Option<Uniform> {
    let mut ranges = ranges(weights, axis)?;
    if storage.min == -storage.max {
        ranges.iter_mut().for_each(|range| *range = range.symmetric());
    }
    Some(for_ranges(&ranges, axis, storage))
}

/// A bias is added to sums of products, so its scale is the product of theirs.
pub fn for_bias(input: &Uniform, weights: &Uniform) -> Uniform {
    let pairs = weights.scales.iter().zip(input.scales.iter().cycle());
    let scales: Vec<f64> = pairs.map(|(weight, input)| weight * input).collect();
    Uniform {
        storage: Storage::new(32, true),
        expressed: input.expressed,
        axis: weights.axis.map(|_| 0),
        zero_points: vec![0; scales.len()],
        scales,
    }
}

/// The parameters of the same numbers after a transpose by `order`.
pub fn transposed(uniform: Uniform, order: &[usize]) -> Option<Uniform> {
    let Some(old) = uniform.axis else { return Some(uniform) };
    Some(Uniform { axis: Some(order.iter().position(|&axis| axis == old)?), ..uniform })
}

/// Likewise after a reshape, if the channels still run along one axis, perhaps several times.
pub fn reshaped(uniform: Uniform, from: &[i64], to: &[i64]) -> Option<Uniform> {
    let Some(old) = uniform.axis else { return Some(uniform) };
    let run = |shape: &[i64], axis: usize| shape.iter().skip(axis + 1).product::<i64>();
    let count = uniform.scales.len();
    let holds_channels = |&axis: &usize| {
        run(to, axis) == run(from, old) && (to[axis] as usize).is_multiple_of(count)
    };
    let axis = (0..to.len()).find(holds_channels)?;
    let times = to[axis] as usize / count;
    let (scales, zero_points) = (uniform.scales.repeat(times), uniform.zero_points.repeat(times));
    Some(Uniform { axis: Some(axis), scales, zero_points, ..uniform })
}

/// The same real numbers, in the signed integers of the same width.
pub fn to_signed(uniform: &Uniform) -> Uniform {
    let Storage { width, is_signed, min, max } = uniform.storage;
    let shift = if is_signed { 0 } else { 1 << (width - 1) };
    Uniform {
        storage: Storage { width, is_signed: true, min: min - shift, max: max - shift },
        zero_points: uniform.zero_points.iter().map(|zero| zero - shift).collect(),
        ..uniform.clone()
    }
}
