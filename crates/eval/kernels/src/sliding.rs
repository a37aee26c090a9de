//! Kernels that slide a window over `[batch, space.., channels]`, for any element type.

use tfmill_semantics::{Dims, Equation, Reducer, Result, Window, dims};
use tfmill_tensor::Tensor;

use crate::lanes::{Int, Lane};
use crate::reduce::{Fold, float_fold, int_fold};
use crate::runs::{Output, Source};
use crate::{WRONG_TYPE, contract, movement, reshaped, storable};

/// Finds the pixels under the window at each of its stops. A pixel is a run of channels.
pub struct Slider {
    axes: Vec<Axis>,
    /// How many places the window has.
    pub taps: usize,
    pub channels: usize,
}

struct Axis {
    window: Window,
    size: i64,
    stops: usize,
    padding: i64,
    /// The stops of all later axes together.
    later_stops: usize,
}

impl Slider {
    /// The result, of shape `to`, must not be empty.
    pub fn new(from: &[i64], windows: &[Window], to: &[i64]) -> Result<Self> {
        storable(from)?;
        let axis = |(index, &window): (usize, &Window)| {
            Ok(Axis {
                window,
                size: from[index + 1],
                stops: to[index + 1] as usize,
                padding: window.margins(from[index + 1])?.0,
                later_stops: storable(&to[index + 2..to.len() - 1])?,
            })
        };
        Ok(Self {
            axes: windows.iter().enumerate().map(axis).collect::<Result<_>>()?,
            taps: storable(&Dims::from_iter(windows.iter().map(|window| window.size)))?,
            channels: from[from.len() - 1] as usize,
        })
    }

    /// Visits, in order, the number of each pixel under the window, or `None` for padding.
    /// Stops are numbered through the whole batch.
    pub fn for_each_tap(&self, stop: usize, visit: &mut impl FnMut(Option<usize>)) {
        let image_stops = self.axes.first().map_or(1, |axis| axis.stops * axis.later_stops);
        visit_taps(&self.axes, stop, Some(stop / image_stops), visit);
    }
}

fn visit_taps(
    axes: &[Axis],
    stop: usize,
    outer: Option<usize>,
    visit: &mut impl FnMut(Option<usize>),
) {
    let Some((axis, rest)) = axes.split_first() else { return visit(outer) };
    let start = (stop / axis.later_stops % axis.stops) as i64 * axis.window.stride - axis.padding;
    for tap in 0..axis.window.size {
        let place = start + tap * axis.window.dilation;
        let inside = outer.filter(|_| (0..axis.size).contains(&place));
        let pixel = inside.map(|outer| outer * axis.size as usize + place as usize);
        if rest.is_empty() { visit(pixel) } else { visit_taps(rest, stop, pixel, visit) }
    }
}

fn zeros(like: &Tensor, shape: &[i64]) -> Result<Tensor> {
    Tensor::filled(like.dtype(), shape, 0.0).ok_or(WRONG_TYPE)
}

pub fn patches(x: &Tensor, windows: &[Window], shape: &[i64]) -> Result<Tensor> {
    if storable(shape)? == 0 {
        return zeros(x, shape);
    }
    let (slider, zero) = (Slider::new(x.shape(), windows, shape)?, zeros(x, shape)?);
    let (source, padding) = (Source::new(x), Source::new(&zero));
    let mut out = Output::new(x.dtype(), shape)?;
    for stop in 0..storable(&shape[..shape.len() - 1])? {
        slider.for_each_tap(stop, &mut |pixel| match pixel {
            Some(pixel) => out.copy(&source, pixel * slider.channels, slider.channels),
            None => out.copy(&padding, 0, slider.channels),
        });
    }
    out.finish()
}

/// Multiplies the patches with the filter, group by group.
pub fn convolve(
    x: &Tensor,
    filter: &Tensor,
    windows: &[Window],
    outputs_first: bool,
    shape: &[i64],
) -> Result<Tensor> {
    if storable(shape)? == 0 {
        return zeros(x, shape);
    }
    let last = shape.len() - 1;
    let order = (0..=last).map(|axis| ((axis + usize::from(outputs_first)) % (last + 1)) as i64);
    let filter = movement::transpose(filter, &Dims::from_iter(order))?;
    let (channels, inputs) = (x.shape()[last], filter.shape()[last - 1]);
    let (groups, taps) = (channels / inputs, dims::product(&filter.shape()[..last - 1])?);
    let wide = dims::join(&[&shape[..last], &[dims::multiply(taps, channels)?]]);
    let stops = dims::product(&shape[..last])?;
    let operands = [
        reshaped(&patches(x, windows, &wide)?, &[stops, taps, groups, inputs])?,
        reshaped(&filter, &[taps, inputs, groups, shape[last] / groups])?,
    ];
    reshaped(&contract::einsum(&Equation::parse("stgi,tigo->sgo")?, &operands)?, shape)
}

pub fn pool(x: &Tensor, windows: &[Window], reducer: Reducer, shape: &[i64]) -> Result<Tensor> {
    if storable(shape)? == 0 {
        return zeros(x, shape);
    }
    let slider = Slider::new(x.shape(), windows, shape)?;
    let divisor = |count: usize| if reducer == Reducer::Mean { count.max(1) } else { 1 };
    if x.dtype().is_float() {
        let finish = |total: f64, count| total / divisor(count) as f64;
        return pool_in(x, &slider, float_fold(reducer), &finish, shape);
    }
    let finish = |total: Int, count| total / divisor(count) as Int;
    pool_in(x, &slider, int_fold(reducer, x.dtype()), &finish, shape)
}

fn pool_in<T: Lane>(
    x: &Tensor,
    slider: &Slider,
    (start, combine): Fold<T>,
    finish: &dyn Fn(T, usize) -> T,
    shape: &[i64],
) -> Result<Tensor> {
    let (values, mut out) = (T::load(x)?, vec![start; storable(shape)?]);
    for (stop, totals) in out.chunks_mut(slider.channels).enumerate() {
        let mut count = 0;
        slider.for_each_tap(stop, &mut |pixel| {
            let Some(pixel) = pixel else { return };
            count += 1;
            for (total, &value) in totals.iter_mut().zip(&values[pixel * slider.channels..]) {
                *total = combine(*total, value);
            }
        });
        totals.iter_mut().for_each(|total| *total = finish(*total, count));
    }
    Ok(T::store(x.dtype(), shape, out))
}
