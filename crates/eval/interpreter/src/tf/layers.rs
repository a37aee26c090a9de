//! Convolutions, pooling, normalization and other ops on images.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Name, Op, Tensor, sym};
use tfmill_semantics::{Padding, Prim, Reducer, Tensors, UnaryOp, Window, dims};

use super::several;
use crate::fault::check;
use crate::math::{Math, apply};
use crate::shared::images::{self, convolve};
use crate::shared::quantization::fake_quantize;
use crate::{Fault, Result};

pub fn compute(op: Op, x: &[Tensor]) -> Result<Option<Tensors>> {
    let layer = Layer(op);
    let fake = |range: [&Tensor; 2]| {
        let bits = op.int_attr(sym!("num_bits")).unwrap_or(8);
        fake_quantize(&x[0], range, bits, op.flag(sym!("narrow_range")))
    };
    let result = match op.kind() {
        tf::Conv2D | tf::Conv3D => layer.on(&x[0], |image| layer.convolve(image, &x[1]))?,
        tf::DepthwiseConv2dNative => {
            let [height, width, channels, multiplier] = x[1].sizes()?;
            let filter = x[1].reshape(&[height, width, 1, channels * multiplier])?;
            layer.on(&x[0], |image| layer.convolve(image, &filter))?
        }
        tf::Conv2DBackpropInput | tf::Conv3DBackpropInputV2 => {
            layer.on(&x[2], |image| layer.convolve_back(image, &x[1], x[0].ints()?))?
        }
        tf::MaxPool | tf::MaxPool3D | tf::MaxPoolV2 => layer.pool(x, Reducer::Max)?,
        tf::AvgPool | tf::AvgPool3D => layer.pool(x, Reducer::Mean)?,
        tf::ExtractImagePatches | tf::ExtractVolumePatches => {
            let [sizes, strides, rates] =
                [sym!("ksizes"), sym!("strides"), sym!("rates")].map(|name| layer.listed(name));
            apply(Prim::Patches(layer.windows(&sizes, &strides, &rates)?), [&x[0]])?
        }
        tf::FusedBatchNorm | tf::FusedBatchNormV2 | tf::FusedBatchNormV3 => {
            return layer.batch_norm(x);
        }
        tf::LRN => {
            images::local_response(op, &x[0], op.int_attr(sym!("depth_radius")).unwrap_or(5))?
        }
        tf::ResizeBilinear => images::resize(op, &x[0], &x[1], true)?,
        tf::ResizeNearestNeighbor => images::resize(op, &x[0], &x[1], false)?,
        tf::SpaceToBatchND => images::space_to_batch(&x[0], &x[1].ints()?, &x[2].ints()?)?,
        tf::BatchToSpaceND => images::batch_to_space(&x[0], &x[1].ints()?, &x[2].ints()?)?,
        tf::SpaceToDepth => layer.on(&x[0], |image| images::space_to_depth(op, image))?,
        tf::DepthToSpace => layer.on(&x[0], |image| images::depth_to_space(op, image))?,
        tf::FakeQuantWithMinMaxVars | tf::FakeQuantWithMinMaxVarsPerChannel => {
            fake([&x[1], &x[2]])?
        }
        tf::FakeQuantWithMinMaxArgs => {
            let bound = |name, default| x[0].number(op.float_attr(name).unwrap_or(default));
            fake([&bound(sym!("min"), -6.0)?, &bound(sym!("max"), 6.0)?])?
        }
        _ => return Ok(None),
    };
    several([result])
}

/// An op whose attributes list a number for each axis of its data format.
#[derive(Clone, Copy)]
struct Layer(Op);

impl Layer {
    fn has_channels_first(self) -> bool {
        self.0.str_attr(sym!("data_format")).is_some_and(|format| format.starts_with("NC"))
    }

    /// Applies a function that wants channels last.
    fn on(self, x: &Tensor, apply: impl FnOnce(&Tensor) -> Result<Tensor>) -> Result<Tensor> {
        match self.has_channels_first() {
            true => apply(&x.move_axis(1, -1)?)?.move_axis(-1, 1),
            false => apply(x),
        }
    }

    /// The items that belong to the axes of space.
    fn spatial<T: Copy>(self, items: &[T]) -> Vec<T> {
        let skipped = 1 + usize::from(self.has_channels_first());
        items.iter().skip(skipped).take(items.len().saturating_sub(2)).copied().collect()
    }

    fn listed(self, name: Name) -> Vec<i64> {
        self.spatial(&self.0.ints_attr(name).unwrap_or_default())
    }

    fn windows(self, sizes: &[i64], strides: &[i64], dilations: &[i64]) -> Result<Box<[Window]>> {
        check!(sizes.len() == strides.len(), "each axis of a window needs a stride");
        let explicit = self.0.ints_attr(sym!("explicit_paddings")).unwrap_or_default();
        let explicit: Vec<[i64; 2]> = self.spatial(explicit.as_chunks().0);
        let window = |axis: usize| Window {
            size: sizes[axis],
            stride: strides[axis],
            dilation: dilations.get(axis).copied().unwrap_or(1),
            padding: match (self.0.str_attr(sym!("padding")), explicit.get(axis)) {
                (Some("SAME"), _) => Padding::Same,
                (Some("EXPLICIT"), Some(&[before, after])) => Padding::Explicit(before, after),
                _ => Padding::NONE,
            },
        };
        Ok((0..sizes.len()).map(window).collect())
    }

    fn filter_windows(self, filter: &Tensor) -> Result<Box<[Window]>> {
        let sizes = &filter.shape()[..filter.rank().saturating_sub(2)];
        self.windows(sizes, &self.listed(sym!("strides")), &self.listed(sym!("dilations")))
    }

    fn convolve(self, image: &Tensor, filter: &Tensor) -> Result<Tensor> {
        convolve(image, filter, self.filter_windows(filter)?)
    }

    /// `shape` may list the axes of space alone.
    fn convolve_back(self, image: &Tensor, filter: &Tensor, shape: Vec<i64>) -> Result<Tensor> {
        let space = if shape.len() == image.rank() { self.spatial(&shape) } else { shape };
        let shape = dims::join(&[&[image.size(0)?], &space, &[filter.size(-2)?]]);
        images::convolve_back(image, filter, &self.filter_windows(filter)?, &shape)
    }

    fn pool(self, x: &[Tensor], reducer: Reducer) -> Result<Tensor> {
        let list = |operand: usize, name| match x.get(operand) {
            Some(list) => list.ints(),
            None => Ok(self.0.ints_attr(name).unwrap_or_default()),
        };
        let lists = [list(1, sym!("ksize"))?, list(2, sym!("strides"))?];
        let [sizes, strides] = lists.each_ref().map(|list| self.spatial(list));
        if dims::product(&lists[0])? != dims::product(&sizes)? {
            return Err(Fault::unsupported("pooling across channels"));
        }
        let windows = self.windows(&sizes, &strides, &[])?;
        self.on(&x[0], |image| apply(Prim::Pool { windows, reducer }, [image]))
    }

    fn batch_norm(self, x: &[Tensor]) -> Result<Option<Tensors>> {
        let [input, scale, offset, old_mean, old_variance] = x else { return Ok(None) };
        let epsilon = self.0.float_attr(sym!("epsilon")).unwrap_or(1e-4);
        let is_training = self.0.bool_attr(sym!("is_training")).unwrap_or(true);
        let (mut mean, mut variance) = (old_mean.clone(), old_variance.clone());
        let output = self.on(input, |image| {
            let image = image.cast(scale.dtype())?;
            if is_training {
                let axes = Vec::from_iter(0..image.rank() as i64 - 1);
                let average = |x: &Tensor| x.reduced(Reducer::Mean, &axes)?.reshape(&[-1]);
                mean = average(&image)?;
                variance = average(&image.minus(&mean)?.map(UnaryOp::Square)?)?;
            }
            let factor = variance.shifted(epsilon)?.map(UnaryOp::Rsqrt)?.times(scale)?;
            image.minus(&mean)?.times(&factor)?.plus(offset)?.cast(input.dtype())
        })?;
        let (mut new_mean, mut new_variance) = (mean.clone(), variance.clone());
        if is_training {
            let samples = (input.len() / scale.len().max(1)) as f64;
            new_variance = variance.scaled(samples / (samples - 1.0).max(1.0))?;
            let rate = self.0.float_attr(sym!("exponential_avg_factor")).unwrap_or(1.0);
            if rate != 1.0 {
                let blend = |old: &Tensor, new: &Tensor| new.minus(old)?.scaled(rate)?.plus(old);
                new_mean = blend(old_mean, &new_mean)?;
                new_variance = blend(old_variance, &new_variance)?;
            }
        }
        several([output, new_mean, new_variance, mean, variance, scale.number(0.0)?])
    }
}
