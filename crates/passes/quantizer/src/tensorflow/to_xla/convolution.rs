//! Convolutions with a constant, symmetric filter. The input is padded with its zero point first.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{DYNAMIC, Editor, Op, Type, Value, sym};
use tfmill_passes_lowering::build::Build;
use tfmill_wire::tensorflow::XlaConvolutionDimensions;

use super::{Factor, element_at, joined, long_ints, scaled_sums, with_dimensions};
use crate::tensorflow::products::has_channels_last;

/// `root` is the op, or the cast of its result to `i32`.
pub fn replace(ed: &mut Editor, op: Op, root: Op) -> Option<()> {
    let [input, weights] = Factor::both(op, root).filter(|_| has_channels_last(op))?;
    let mut filter = weights.bytes.constant_tensor().filter(|_| weights.zero_point == 0)?;
    let (sizes, rank) = (input.bytes.ty().shape()?, filter.rank());
    let (strides, dilations) = (op.ints_attr(sym!("strides"))?, op.ints_attr(sym!("dilations"))?);
    let is_valid = |steps: &[i64]| steps.len() == rank && steps.iter().all(|&step| step > 0);
    (rank >= 4 && sizes.len() == rank && is_valid(&strides) && is_valid(&dilations))
        .then_some(())?;
    if let (tf::DepthwiseConv2dNative, &[height, width, inputs, multiplier]) =
        (op.kind(), filter.shape())
    {
        filter = filter.reshaped(&[height, width, 1, inputs * multiplier])?;
    }
    let (last, spatial) = (rank - 1, rank - 2);
    let groups = sizes[last].checked_div(filter.shape()[spatial]).filter(|_| sizes[last] > 0)?;
    let explicit = match op.str_attr(sym!("padding"))? {
        "SAME" => None,
        "EXPLICIT" => {
            Some(op.ints_attr(sym!("explicit_paddings")).filter(|all| all.len() == 2 * rank)?)
        }
        _ => Some(vec![0; 2 * rank]),
    };

    let b = Build::before(ed, root);
    let extents = filter.shape().to_vec();
    let filter = if op.is(tf::DepthwiseConv2dNative) { b.tensor(filter) } else { weights.bytes };
    let (window_strides, window_dilations) =
        (b.ints(&strides[1..last]), b.ints(&dilations[1..last]));
    let (ones, groups) = (b.ints(&vec![1; spatial]), b.int(groups));
    let no_padding = b.pairs(&vec![[0, 0]; spatial]);
    let windows = (0..spatial).map(|axis| Window {
        stride: strides[axis + 1],
        extent: (extents[axis] - 1) * dilations[axis + 1] + 1,
    });
    let padded = pad(&b, input, sizes, explicit, &windows.collect::<Vec<_>>());

    let operands = [padded, filter, window_strides, no_padding, ones, window_dilations, groups];
    let new = with_dimensions(b.op(tf::XlaConvV2, &operands), &channels_last(spatial as i64));
    let mut result = b.typed(new, root.ty());
    if input.zero_point != 0 {
        let offset = scaled_sums(&b, filter, 0..last, input.zero_point);
        result = b.typed(b.op(tf::Sub, &[result, offset]), root.ty());
    }
    b.replace_all(root, [result])
}

fn channels_last(spatial: i64) -> XlaConvolutionDimensions {
    XlaConvolutionDimensions {
        kernel_input_feature_dimension: spatial,
        kernel_output_feature_dimension: spatial + 1,
        kernel_spatial_dimensions: (0..spatial).collect(),
        input_batch_dimension: 0,
        input_feature_dimension: spatial + 1,
        output_batch_dimension: 0,
        output_feature_dimension: spatial + 1,
        input_spatial_dimensions: (1..=spatial).collect(),
        output_spatial_dimensions: (1..=spatial).collect(),
    }
}

/// Along one axis. `SAME` adds `max(extent - 1 - (size - 1) % stride, 0)`, the smaller half in front.
struct Window {
    stride: i64,
    extent: i64,
}

impl Window {
    fn padding(&self, size: i64) -> [i64; 2] {
        let total = (self.extent - 1 - (size - 1).rem_euclid(self.stride)).max(0);
        [total / 2, total - total / 2]
    }

    fn computed_padding(&self, b: &Build<'_>, size: Value) -> [Value; 2] {
        let rest = b.tf(tf::FloorMod, &[b.sub(size, b.int(1)), b.int(self.stride)]);
        let total = b.tf(tf::Maximum, &[b.sub(b.int(self.extent - 1), rest), b.int(0)]);
        let before = b.tf(tf::Div, &[total, b.int(2)]);
        [before, b.sub(total, before)].map(|amount| b.reshape(amount, &[1]))
    }
}

/// With no `explicit` amounts, the padding is `SAME`.
fn pad(
    b: &Build<'_>,
    input: Factor,
    sizes: &[i64],
    explicit: Option<Vec<i64>>,
    windows: &[Window],
) -> Value {
    let spatial = &sizes[1..sizes.len() - 1];
    let amounts = explicit.or_else(|| {
        let inner = windows.iter().zip(spatial).flat_map(|(window, &size)| window.padding(size));
        (!spatial.contains(&DYNAMIC))
            .then(|| [0, 0].into_iter().chain(inner).chain([0, 0]).collect())
    });
    let mut shape = sizes.to_vec();
    let paddings = match amounts {
        Some(amounts) if amounts.iter().all(|&amount| amount == 0) => return input.bytes,
        Some(amounts) => {
            let pairs = amounts.as_chunks().0;
            let known = shape.iter_mut().zip(pairs).filter(|(size, _)| **size != DYNAMIC);
            known.for_each(|(size, [before, after])| *size += before + after);
            b.pairs(pairs)
        }
        None => {
            shape[1..=spatial.len()].fill(DYNAMIC);
            let (sizes, none) = (b.shape(input.bytes), [b.ints(&[0]); 2]);
            let inner = windows
                .iter()
                .zip(1..)
                .flat_map(|(window, axis)| window.computed_padding(b, element_at(b, sizes, axis)));
            let amounts: Vec<Value> = none.into_iter().chain(inner).chain(none).collect();
            b.tf(tf::Reshape, &[joined(b, &amounts), long_ints(b, &[shape.len() as i64, 2])])
        }
    };
    let zero = b.splat(&[], Type::i8(), input.zero_point as f64);
    b.typed(b.op(tf::PadV2, &[input.bytes, paddings, zero]), input.bytes.ty().with_shape(&shape))
}
