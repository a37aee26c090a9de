//! Convolution and max pooling.

use tfmill_semantics::{Padding, Result, Window};
use tfmill_tensor::Tensor;

use super::matrix::{Matrix, multiply};
use super::threads::fill_rows;
use crate::sliding::Slider;
use crate::storable;

/// Patches are gathered for this many stops at a time, so that they stay in the cache.
const STOPS_PER_TILE: usize = 256;
/// A loop over channels takes about this many times as long as the matrix library would.
const LOOP_COST: usize = 8;

pub fn convolve(
    x: &Tensor,
    filter: &Tensor,
    windows: &[Window],
    outputs_first: bool,
    shape: &[i64],
) -> Result<Tensor> {
    let mut out = vec![0.0; storable(shape)?];
    if out.is_empty() {
        return Ok(Tensor::from_vec(shape, out));
    }
    let slider = Slider::new(x.shape(), windows, shape)?;
    let (values, weights) = (x.values::<f32>(), filter.values::<f32>());
    let outputs = shape[shape.len() - 1] as usize;
    let depth = weights.len() / outputs;
    let filter = match outputs_first {
        true => Matrix::row_major(&weights, outputs, depth).transposed(),
        false => Matrix::row_major(&weights, depth, outputs),
    };
    let is_unit = |window: &Window| {
        (window.size, window.stride) == (1, 1)
            && matches!(window.padding, Padding::Same | Padding::NONE)
    };
    if depth == slider.channels && windows.iter().all(is_unit) {
        let pixels = Matrix::row_major(&values, values.len() / depth, depth);
        fill_rows(&mut out, outputs, depth, &|first, out| {
            multiply(pixels.row_range(first, out.len() / outputs), filter, out, outputs);
        });
    } else if depth == slider.taps && outputs == slider.channels && !outputs_first {
        fill_rows(&mut out, outputs, depth * LOOP_COST, &|first, out| {
            channel_by_channel(&slider, &values, &weights, first, out);
        });
    } else {
        fill_rows(&mut out, outputs, depth, &|first, out| {
            by_patches(&slider, &values, filter, first, out);
        });
    }
    Ok(Tensor::from_vec(shape, out))
}

fn channel_by_channel(slider: &Slider, x: &[f32], weights: &[f32], first: usize, out: &mut [f32]) {
    for (sums, stop) in out.chunks_mut(slider.channels).zip(first..) {
        let mut taps = weights.chunks(slider.channels);
        slider.for_each_tap(stop, &mut |pixel| {
            let (Some(weights), Some(pixel)) = (taps.next(), pixel) else { return };
            let products = x[pixel * slider.channels..].iter().zip(weights).map(|(x, w)| x * w);
            sums.iter_mut().zip(products).for_each(|(sum, product)| *sum += product);
        });
    }
}

fn by_patches(slider: &Slider, x: &[f32], filter: Matrix<'_>, first: usize, out: &mut [f32]) {
    let (inputs, outputs) = (filter.rows / slider.taps, filter.columns);
    let groups = slider.channels / inputs;
    let mut patches = Vec::new();
    let firsts = (first..).step_by(STOPS_PER_TILE);
    for (tile, first) in out.chunks_mut(STOPS_PER_TILE * outputs).zip(firsts) {
        let stops = tile.len() / outputs;
        for group in 0..groups {
            patches.clear();
            for stop in first..first + stops {
                slider.for_each_tap(stop, &mut |pixel| match pixel {
                    Some(pixel) => patches.extend_from_slice(
                        &x[pixel * slider.channels + group * inputs..][..inputs],
                    ),
                    None => patches.resize(patches.len() + inputs, 0.0),
                });
            }
            let (start, width) = (group * outputs / groups, outputs / groups);
            let patches = Matrix::row_major(&patches, stops, filter.rows);
            multiply(patches, filter.column_range(start, width), &mut tile[start..], outputs);
        }
    }
}

pub fn max_pool(x: &Tensor, windows: &[Window], shape: &[i64]) -> Result<Tensor> {
    let mut out = vec![f32::NEG_INFINITY; storable(shape)?];
    if out.is_empty() {
        return Ok(Tensor::from_vec(shape, out));
    }
    let (slider, values) = (Slider::new(x.shape(), windows, shape)?, x.values::<f32>());
    fill_rows(&mut out, slider.channels, slider.taps * LOOP_COST, &|first, out| {
        for (peaks, stop) in out.chunks_mut(slider.channels).zip(first..) {
            slider.for_each_tap(stop, &mut |pixel| {
                let Some(pixel) = pixel else { return };
                for (peak, &x) in peaks.iter_mut().zip(&values[pixel * slider.channels..]) {
                    *peak = if *peak <= x || x.is_nan() { x } else { *peak };
                }
            });
        }
    });
    Ok(Tensor::from_vec(shape, out))
}
