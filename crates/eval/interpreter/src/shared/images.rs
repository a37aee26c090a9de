//! Ops on `[batch, space.., channels]`.

use tfmill_ir::{DType, Op, Tensor, sym};
use tfmill_semantics::{BinaryOp, Dims, PadMode, Padding, Prim, Reducer, UnaryOp, Window, dims};

use crate::Result;
use crate::fault::check;
use crate::math::{Math, apply, count};

/// The filter is `[space.., inputs, outputs]`.
pub fn convolve(x: &Tensor, filter: &Tensor, windows: Box<[Window]>) -> Result<Tensor> {
    apply(Prim::Convolve { windows, outputs_first: false }, [x, filter])
}

/// The gradient of a convolution of something of this `shape`. The filter is that convolution's.
pub fn convolve_back(
    x: &Tensor,
    filter: &Tensor,
    windows: &[Window],
    shape: &[i64],
) -> Result<Tensor> {
    check!(shape.len() == x.rank() && x.rank() == windows.len() + 2, "the ranks differ");
    let mut backward = Vec::new();
    for ((&window, &size), &stops) in windows.iter().zip(&shape[1..]).zip(&x.shape()[1..]) {
        check!(window.positions(size)? == stops, "the result cannot have the shape {shape:?}");
        let before = dims::multiply(window.size - 1, window.dilation)? - window.margins(size)?.0;
        let after = size + window.margins(size)?.0 - 1 - (stops - 1) * window.stride;
        backward.push(Window { stride: 1, padding: Padding::Explicit(before, after), ..window });
    }
    let strides = Dims::from_iter(windows.iter().map(|window| window.stride));
    let steps = Tensor::vector(&dims::join(&[&[1], &strides, &[1]]));
    let spread = apply(Prim::Spread, [x, &steps, &x.number(0.0)?])?;
    let space = Tensor::vector(&Vec::from_iter(0..windows.len() as i64));
    let filter = apply(Prim::Reverse, [filter, &space])?.move_axis(-1, -2)?;
    let result = convolve(&spread, &filter, backward.into())?;
    check!(result.shape() == shape, "the result cannot have the shape {shape:?}");
    Ok(result)
}

pub fn resize(op: Op, x: &Tensor, sizes: &Tensor, is_bilinear: bool) -> Result<Tensor> {
    let (aligns, centres) = (op.flag(sym!("align_corners")), op.flag(sym!("half_pixel_centers")));
    let (sizes, half) = (sizes.ints()?, if centres { 0.5 } else { 0.0 });
    check!(x.rank() == 4 && sizes.len() == 2, "an image has a height and a width");
    let mut x = if is_bilinear { x.cast(DType::F32)? } else { x.clone() };
    for (axis, new) in [(2, sizes[1]), (1, sizes[0])] {
        let (old, less) = (x.size(axis)?, i64::from(aligns && new > 1));
        check!(old > 0 && new > 0, "an image is empty");
        let scale = (old - less) as f32 / (new - less) as f32;
        let places = (0..count(new)?).map(|index| (index as f32 + half) * scale);
        let places: Vec<f32> = places.map(|x| if is_bilinear { x - half } else { x }).collect();
        let pick = |round: fn(f32) -> f32| {
            x.pick(axis, places.iter().map(|&place| (round(place) as i64).clamp(0, old - 1)))
        };
        if !is_bilinear {
            x = pick(if aligns { f32::round } else { f32::floor })?;
            continue;
        }
        let fractions = places.iter().map(|place| place - place.floor()).collect();
        let fractions = Tensor::from_vec(&[new, 1, 1][..4 - axis as usize], fractions);
        let (low, high) = (pick(f32::floor)?, pick(f32::ceil)?);
        x = low.plus(&high.minus(&low)?.times(&fractions)?)?;
    }
    Ok(x)
}

pub fn space_to_batch(x: &Tensor, block: &[i64], paddings: &[i64]) -> Result<Tensor> {
    let space = block.len();
    check!(x.rank() > space && paddings.len() == 2 * space, "the block does not fit");
    let mut margins = [&[0, 0], paddings].concat();
    margins.resize(2 * x.rank(), 0);
    let margins = Tensor::from_vec(&[x.rank() as i64, 2], margins);
    let x = apply(Prim::Pad(PadMode::Constant), [x, &margins])?;
    let (batch, rest) = (x.shape()[0], &x.shape()[space + 1..]);
    let (mut split, mut outer) = (vec![batch], Vec::new());
    for (&size, &step) in x.shape()[1..].iter().zip(block) {
        check!(step > 0 && size % step == 0, "a size of {size} is not made of blocks of {step}");
        split.extend([size / step, step]);
        outer.push(size / step);
    }
    split.push(dims::product(rest)?);
    let axes = |first| (0..space as i64).map(move |axis| first + 2 * axis);
    let order = Dims::from_iter(axes(2).chain([0]).chain(axes(1)).chain([2 * space as i64 + 1]));
    let batch = dims::multiply(batch, dims::product(block)?)?;
    x.reshape(&split)?.permute(&order)?.reshape(&dims::join(&[&[batch], &outer, rest]))
}

pub fn batch_to_space(x: &Tensor, block: &[i64], crops: &[i64]) -> Result<Tensor> {
    let space = block.len();
    let fits = x.rank() > space && crops.len() == 2 * space;
    check!(fits && block.iter().all(|&step| step > 0), "the block does not fit");
    let (outer, rest) = x.shape()[1..].split_at(space);
    let batch = x.shape()[0] / dims::product(block)?;
    let split = x.reshape(&dims::join(&[block, &[batch], outer, &[dims::product(rest)?]]))?;
    let pairs = (0..space as i64).flat_map(|axis| [space as i64 + 1 + axis, axis]);
    let order = [space as i64].into_iter().chain(pairs).chain([2 * space as i64 + 1]);
    let whole = Dims::from_iter(outer.iter().zip(block).map(|(size, step)| size * step));
    let mut x = split.permute(&Dims::from_iter(order))?;
    x = x.reshape(&dims::join(&[&[batch], &whole, rest]))?;
    for (axis, &[before, after]) in (1..).zip(crops.as_chunks().0) {
        let end = x.size(axis)?.saturating_sub(after);
        check!(before >= 0 && after >= 0 && before <= end, "a crop does not fit");
        x = x.pick(axis, before..end)?;
    }
    Ok(x)
}

fn block_size(op: Op) -> Result<i64> {
    let size = op.int_attr(sym!("block_size")).filter(|size| (1..1 << 16).contains(size));
    size.ok_or("the block has no usable size".into())
}

pub fn space_to_depth(op: Op, x: &Tensor) -> Result<Tensor> {
    let (step, [batch, height, width, channels]) = (block_size(op)?, x.sizes()?);
    let (rows, columns) = (height / step, width / step);
    let blocks = x.reshape(&[batch, rows, step, columns, step, channels])?.move_axis(2, 3)?;
    blocks.reshape(&[batch, rows, columns, step * step * channels])
}

pub fn depth_to_space(op: Op, x: &Tensor) -> Result<Tensor> {
    let (step, [batch, rows, columns, depth]) = (block_size(op)?, x.sizes()?);
    let channels = depth / (step * step);
    let blocks = x.reshape(&[batch, rows, columns, step, step, channels])?.move_axis(2, 3)?;
    blocks.reshape(&[batch, rows * step, columns * step, channels])
}

/// Divides by a power of the sum of squares of the channels nearby.
pub fn local_response(op: Op, x: &Tensor, radius: i64) -> Result<Tensor> {
    let attr = |name| op.float_attr(name).ok_or("an attribute is missing");
    let (channels, radius) = (x.size(-1)?, radius.clamp(0, x.size(-1)?));
    let padding = Padding::Explicit(radius, radius);
    let windows = [Window { size: 2 * radius + 1, stride: 1, dilation: 1, padding }].into();
    let squares = x.map(UnaryOp::Square)?.reshape(&[-1, channels, 1])?;
    let sums = apply(Prim::Pool { windows, reducer: Reducer::Sum }, [&squares])?;
    let base = sums.scaled(attr(sym!("alpha"))?)?.shifted(attr(sym!("bias"))?)?;
    x.over(&base.with(BinaryOp::Pow, &x.number(attr(sym!("beta"))?)?)?.reshape(x.shape())?)
}
