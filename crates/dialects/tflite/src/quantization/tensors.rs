//! Measures, quantizes and dequantizes constants.

use tfmill_dialect_standard::quant::Uniform;
use tfmill_ir::{DType, Tensor};

use super::Range;

/// The slices of a tensor along one axis, whose elements come in runs.
#[derive(Clone, Copy)]
struct Channels {
    count: usize,
    run: usize,
}

impl Channels {
    fn of(tensor: &Tensor, axis: Option<usize>) -> Option<Self> {
        let Some(axis) = axis else { return Some(Self { count: 1, run: tensor.len().max(1) }) };
        let count = *tensor.shape().get(axis)? as usize;
        let run: i64 = tensor.shape()[axis + 1..].iter().product();
        Some(Self { count, run: run.max(1) as usize })
    }

    fn matching(tensor: &Tensor, uniform: &Uniform) -> Option<Self> {
        Self::of(tensor, uniform.axis).filter(|channels| channels.count == uniform.scales.len())
    }

    /// Each run of `values`, after the number of its channel.
    fn runs<T>(self, values: &[T]) -> impl Iterator<Item = (usize, &[T])> {
        (0..self.count).cycle().zip(values.chunks(self.run))
    }
}

fn as_f32(tensor: &Tensor) -> Option<Tensor> {
    match tensor.dtype() {
        DType::F32 => Some(tensor.clone()),
        dtype if dtype.is_float() => {
            Some(Tensor::from_floats(DType::F32, tensor.shape(), tensor.to_floats()?))
        }
        _ => None,
    }
}

/// The range of each slice along `axis`, or of the whole, with zero included.
/// `None` unless the elements are finite floats.
pub fn ranges(tensor: &Tensor, axis: Option<usize>) -> Option<Vec<Range>> {
    let (channels, tensor) = (Channels::of(tensor, axis)?, as_f32(tensor)?);
    let mut ranges = vec![Range::ZERO; channels.count];
    for (channel, run) in channels.runs(&tensor.values::<f32>()) {
        run.iter().all(|x| x.is_finite()).then_some(())?;
        let (min, max) = run.iter().fold((0f32, 0f32), |(min, max), &x| (min.min(x), max.max(x)));
        ranges[channel] = ranges[channel].including(min.into()).including(max.into());
    }
    Some(ranges)
}

/// The stored integers, as signless ones of the storage's width. Halves round away from zero.
pub fn quantize(tensor: &Tensor, uniform: &Uniform) -> Option<Tensor> {
    let (channels, tensor) = (Channels::matching(tensor, uniform)?, as_f32(tensor)?);
    let (lowest, highest) = (uniform.storage.min as f64, uniform.storage.max as f64);
    let values = tensor.values::<f32>();
    let levels = channels.runs(&values).flat_map(|(channel, run)| {
        let (scale, zero) = (uniform.scales[channel], uniform.zero_points[channel] as f64);
        run.iter()
            .map(move |&x| (f64::from(x) / scale + zero).round().clamp(lowest, highest) as i64)
    });
    Some(Tensor::from_ints(uniform.storage.ty().storage()?, tensor.shape(), levels))
}

/// The `f32` numbers that stored integers stand for.
pub fn dequantize(tensor: &Tensor, uniform: &Uniform) -> Option<Tensor> {
    let (channels, levels) = (Channels::matching(tensor, uniform)?, tensor.to_ints()?);
    // Unsigned levels are held in signless integers, which read as signed.
    let mask = if uniform.storage.is_signed { -1 } else { (1 << uniform.storage.width) - 1 };
    let numbers = channels.runs(&levels).flat_map(|(channel, run)| {
        let (scale, zero) = (uniform.scales[channel], uniform.zero_points[channel]);
        run.iter().map(move |&level| ((level & mask) - zero) as f64 * scale)
    });
    Some(Tensor::from_floats(DType::F32, tensor.shape(), numbers))
}

#[cfg(test)]
mod tests {
    use super::super::{for_weights, storage};
    use super::*;

    #[test]
    fn a_round_trip_is_off_by_at_most_half_a_step() {
        let numbers = (0..60).map(|index| f64::from(index * 37 % 23 - 7) * f64::from(index % 5));
        let weights = Tensor::from_floats(DType::F32, &[3, 4, 5], numbers);
        let storages = [storage(8, true, true), storage(8, false, false), storage(4, true, false)];
        for (storage, axis) in storages.into_iter().flat_map(|s| [(s, None), (s, Some(2))]) {
            let uniform = for_weights(&weights, axis, storage).unwrap();
            let back = dequantize(&quantize(&weights, &uniform).unwrap(), &uniform).unwrap();
            for index in 0..weights.len() {
                let error = back.float_at(index).unwrap() - weights.float_at(index).unwrap();
                let step = uniform.scales[index % uniform.scales.len()];
                assert!(error.abs() <= step * 0.5001, "{uniform:?} at {index}");
            }
        }
    }
}
