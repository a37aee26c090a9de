//! Ops on batches of images: convolutions, pooling, normalization and resizing.

use tfmill_ir::{Attr, Name, smallvec, sym};
use tfmill_semantics::{
    Dims, Facts, Padding, PartialShape, Result, Shapes, UNKNOWN, Window, dims, require,
};

use super::node::{Node, exactly, known};
use super::{MISSING_ATTRIBUTE, NOT_MINE};
use crate::tf;

pub fn shapes(node: &Node<'_>) -> Result<Shapes> {
    let ints = |name| node.attr(name, Attr::as_ints);
    let pool_by_attrs = |rank| pool(node, rank, &ints(sym!("ksize"))?, &ints(sym!("strides"))?);
    let shape = match node.op.kind() {
        tf::Conv2D | tf::_FusedConv2D => convolution(node, 4)?,
        tf::Conv3D => convolution(node, 5)?,
        tf::DepthwiseConv2dNative => depthwise_convolution(node)?,
        tf::Conv2DBackpropInput => transposed_convolution(node)?,
        tf::AvgPoolGrad | tf::DepthwiseConv2dNativeBackpropInput => spelled(node, 0, 4)?,
        tf::AvgPool3DGrad | tf::Conv3DBackpropInputV2 => spelled(node, 0, 5)?,
        tf::Conv2DBackpropFilter | tf::DepthwiseConv2dNativeBackpropFilter => spelled(node, 1, 4)?,
        tf::Conv3DBackpropFilterV2 => spelled(node, 1, 5)?,
        tf::AvgPool | tf::MaxPool | tf::MaxPoolWithArgmax => pool_by_attrs(4)?,
        tf::AvgPool3D | tf::MaxPool3D => pool_by_attrs(5)?,
        tf::MaxPoolV2 => match node.facts().ints(1).zip(node.facts().ints(2)) {
            Some((sizes, strides)) => pool(node, 4, &sizes, &strides)?,
            None => return node.each(None),
        },
        tf::ExtractImagePatches => patches(node)?,
        tf::FusedBatchNorm
        | tf::FusedBatchNormV2
        | tf::FusedBatchNormV3
        | tf::_FusedBatchNormEx => {
            return batch_norm(node);
        }
        tf::FusedBatchNormGrad | tf::FusedBatchNormGradV2 | tf::FusedBatchNormGradV3 => {
            return batch_norm_gradient(node);
        }
        tf::BiasAddGrad => {
            let channels =
                |shape: &[i64]| shape.get(Layout::of(node, shape.len()).channels).copied();
            smallvec![node.shape(0).and_then(channels).unwrap_or(UNKNOWN)]
        }
        tf::ResizeArea | tf::ResizeBicubic | tf::ResizeBilinear | tf::ResizeNearestNeighbor => {
            resized(node, node.facts().ranked(0, 4)?[0], 1)?
        }
        tf::CropAndResize => resized(node, node.facts().ranked(1, 2)?[0], 3)?,
        tf::DepthToSpace => move_depth(node, dims::multiply, dims::divide)?,
        tf::SpaceToDepth => move_depth(node, dims::divide, dims::multiply)?,
        tf::SpaceToBatch | tf::SpaceToBatchND => return node.each(move_batch(node, true)?),
        tf::BatchToSpace | tf::BatchToSpaceND => return node.each(move_batch(node, false)?),
        _ => return Err(NOT_MINE),
    };
    node.each(Some(shape))
}

/// Which axes of an image are which. The batch is always first.
struct Layout {
    channels: usize,
    spatial: std::ops::Range<usize>,
}

impl Layout {
    fn of(node: &Node<'_>, rank: usize) -> Self {
        let format = node.op.str_attr(sym!("data_format"));
        let last = rank.saturating_sub(1);
        if format.is_some_and(|format| format.starts_with("NC")) {
            Self { channels: 1, spatial: 2..rank }
        } else {
            Self { channels: last, spatial: 1..last }
        }
    }
}

fn spelled(node: &Node<'_>, operand: usize, rank: usize) -> Result<Dims> {
    dims::with_rank(node.facts().spelled_shape(operand)?.as_deref(), rank)
}

/// Slides a window with these spatial `sizes` over the first operand. Channels stay as they are.
fn slide(node: &Node<'_>, sizes: &[i64], strides: &[i64], dilations: Name) -> Result<Dims> {
    let rank = sizes.len() + 2;
    let mut shape = node.facts().ranked(0, rank)?;
    let dilations = node.op.attr(dilations).and_then(Attr::as_ints);
    let is_full = strides.len() == rank && dilations.as_ref().is_none_or(|all| all.len() == rank);
    require(is_full, "there is not one stride and dilation for each axis")?;
    for (axis, &size) in Layout::of(node, rank).spatial.zip(sizes) {
        let padding = match node.attr(sym!("padding"), Attr::as_str)? {
            "SAME" => Padding::Same,
            "VALID" => Padding::NONE,
            _ => {
                let all = node.attr(sym!("explicit_paddings"), Attr::as_ints)?;
                let &[before, after] = all.as_chunks().0.get(axis).ok_or(MISSING_ATTRIBUTE)?;
                Padding::Explicit(before, after)
            }
        };
        let dilation = dilations.as_ref().map_or(1, |all| all[axis]);
        let window = Window { size, stride: strides[axis], dilation, padding };
        shape[axis] = window.positions(shape[axis])?;
    }
    Ok(shape)
}

fn convolution(node: &Node<'_>, rank: usize) -> Result<Dims> {
    let (filter, layout) = (node.facts().ranked(1, rank)?, Layout::of(node, rank));
    let strides = node.attr(sym!("strides"), Attr::as_ints)?;
    let mut shape = slide(node, &filter[..rank - 2], &strides, sym!("dilations"))?;
    shape[layout.channels] = filter[rank - 1];
    // TensorFlow wants the filter's size even where the padding makes it irrelevant.
    for (axis, _) in layout.spatial.zip(filter).filter(|(_, size)| *size == UNKNOWN) {
        shape[axis] = UNKNOWN;
    }
    Ok(shape)
}

fn depthwise_convolution(node: &Node<'_>) -> Result<Dims> {
    let (filter, channels) = (node.facts().ranked(1, 4)?, Layout::of(node, 4).channels);
    let strides = node.attr(sym!("strides"), Attr::as_ints)?;
    let mut shape = slide(node, &filter[..2], &strides, sym!("dilations"))?;
    shape[channels] = dims::multiply(dims::merge_size(shape[channels], filter[2])?, filter[3])?;
    Ok(shape)
}

/// The first operand gives the result's shape, or just its height and width.
fn transposed_convolution(node: &Node<'_>) -> Result<Dims> {
    let layout = Layout::of(node, 4);
    let (filter, gradient) = (node.facts().ranked(1, 4)?, node.facts().ranked(2, 4)?);
    let mut shape = node.facts().spelled_shape(0)?.unwrap_or_else(|| dims::unknown(4));
    if let [height, width] = shape[..] {
        shape = dims::unknown(4);
        shape[layout.spatial].copy_from_slice(&[height, width]);
        shape[layout.channels] = filter[2];
    }
    require(shape.len() == 4, "the sizes are of neither two nor four axes")?;
    shape[0] = dims::merge_size(shape[0], gradient[0])?;
    Ok(shape)
}

fn pool(node: &Node<'_>, rank: usize, sizes: &[i64], strides: &[i64]) -> Result<Dims> {
    require(sizes.len() == rank, "there is not one window size for each axis")?;
    let Layout { channels, spatial } = Layout::of(node, rank);
    let mut shape = slide(node, &sizes[spatial], strides, sym!("dilations"))?;
    if matches!(node.op.kind(), tf::MaxPool | tf::MaxPoolV2) {
        let is_same = node.op.str_attr(sym!("padding")) == Some("SAME");
        let padding = if is_same { Padding::Same } else { Padding::NONE };
        let window =
            Window { size: sizes[channels], stride: strides[channels], dilation: 1, padding };
        shape[channels] = window.positions(shape[channels])?;
    }
    Ok(shape)
}

fn patches(node: &Node<'_>) -> Result<Dims> {
    let [_, rows, columns, _] = exactly(&node.attr(sym!("ksizes"), Attr::as_ints)?)?;
    require(rows > 0 && columns > 0, "a patch is empty")?;
    let strides = node.attr(sym!("strides"), Attr::as_ints)?;
    let mut shape = slide(node, &[rows, columns], &strides, sym!("rates"))?;
    shape[3] = dims::product(&[shape[3], rows, columns])?;
    if shape[1..3].contains(&UNKNOWN) {
        shape[1..3].fill(UNKNOWN);
    }
    Ok(shape)
}

/// The shape of the image that is operand 0, and its channels, which these vectors share.
fn normalized(node: &Node<'_>, vectors: std::ops::Range<usize>) -> Result<(Dims, i64)> {
    let rank = node.attr(sym!("data_format"), Attr::as_str)?.len();
    require(rank == 4 || rank == 5, "the data format is unknown")?;
    let (mut shape, axis) = (node.facts().ranked(0, rank)?, Layout::of(node, rank).channels);
    for operand in vectors {
        shape[axis] = dims::merge_size(shape[axis], node.facts().length(operand)?)?;
    }
    let channels = shape[axis];
    Ok((shape, channels))
}

fn batch_norm(node: &Node<'_>) -> Result<Shapes> {
    let is_training = node.attr(sym!("is_training"), Attr::as_bool)?;
    let factor = node.op.attr(sym!("exponential_avg_factor")).and_then(Attr::as_float);
    let ignores_statistics = is_training && factor.is_none_or(|factor| factor == 1.0);
    let (shape, channels) = normalized(node, 1..if ignores_statistics { 3 } else { 5 })?;
    let result = |index| match index {
        0 => known(&shape),
        1..5 => known(&[channels]),
        _ => None,
    };
    Ok((0..node.op.result_count()).map(result).collect())
}

fn batch_norm_gradient(node: &Node<'_>) -> Result<Shapes> {
    node.attr(sym!("is_training"), Attr::as_bool)?;
    let (shape, channels) = normalized(node, 2..5)?;
    let (channels, empty) = (known(&[channels]), known(&[0]));
    Ok(smallvec![Some(shape), channels.clone(), channels, empty.clone(), empty])
}

fn resized(node: &Node<'_>, batch: i64, size_operand: usize) -> Result<Dims> {
    let [height, width] = exactly(&node.facts().ints(size_operand).unwrap_or(dims::unknown(2)))?;
    require(height >= UNKNOWN && width >= UNKNOWN, "a size is negative")?;
    Ok(smallvec![batch, height, width, node.facts().ranked(0, 4)?[3]])
}

type Scale = fn(i64, i64) -> Result<i64>;

fn move_depth(node: &Node<'_>, scale_space: Scale, scale_depth: Scale) -> Result<Dims> {
    let block = node.attr(sym!("block_size"), Attr::as_int)?;
    let format = node.attr(sym!("data_format"), Attr::as_str)?;
    require(block > 0 && format.len() == 4, "the block size or data format is not supported")?;
    let (mut shape, layout) = (node.facts().ranked(0, 4)?, Layout::of(node, 4));
    for axis in layout.spatial {
        shape[axis] = scale_space(shape[axis], block)?;
        shape[layout.channels] = scale_depth(shape[layout.channels], block)?;
    }
    Ok(shape)
}

/// Moves blocks of space into the batch after padding, or out of it before cropping.
fn move_batch(node: &Node<'_>, into_batch: bool) -> Result<PartialShape> {
    let facts = node.facts();
    // The older ops take images only, and have a square block as an attribute.
    let (shape, block_rank, blocks) = match node.op.int_attr(sym!("block_size")) {
        Some(size) => (Some(facts.ranked(0, 4)?), 2, Some(smallvec![size, size])),
        None => (facts.partial_shape(0), facts.length(1)?, facts.ints(1)),
    };
    let Some(mut shape) = shape else { return Ok(None) };
    require((0..shape.len() as i64).contains(&block_rank), "the block has the wrong rank")?;
    let margins = facts.ints(node.count() - 1);
    require(blocks.iter().flatten().all(|&size| size > 0), "a block is empty")?;
    require(margins.iter().flatten().all(|&size| size >= 0), "a margin is negative")?;
    for axis in 0..block_rank as usize {
        let block = blocks.as_ref().and_then(|all| all.get(axis).copied()).unwrap_or(UNKNOWN);
        let margins = margins.as_ref().and_then(|all| all.as_chunks().0.get(axis));
        let margin = margins.map_or(Ok(UNKNOWN), |&[before, after]| dims::add(before, after))?;
        let size = shape[axis + 1];
        (shape[0], shape[axis + 1]) = if into_batch {
            (dims::multiply(shape[0], block)?, dims::divide(dims::add(size, margin)?, block)?)
        } else if margin == UNKNOWN {
            (dims::divide(shape[0], block)?, UNKNOWN)
        } else {
            (dims::divide(shape[0], block)?, dims::subtract(dims::multiply(size, block)?, margin)?)
        };
    }
    Ok(Some(shape))
}
