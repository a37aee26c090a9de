//! Convolutions, and their gradients as convolutions with other strides and roles.

use tfmill_dialect_hlo::dimensions::ConvDims;
use tfmill_dialect_hlo::mhlo;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, NewOp, Op, Value, sym};
use tfmill_semantics::{Padding, Window};

use super::channel_axis;
use crate::builder::{Hlo, Table, axes, one, sizes};

pub const TABLE: Table = &[
    (&[tf::Conv2D, tf::Conv3D, tf::DepthwiseConv2dNative], |h, op| {
        one(h.last(forward(h, op, op.operand(0), op.operand(1))?, op))
    }),
    (&[tf::Conv2DBackpropFilter, tf::Conv3DBackpropFilterV2], filter_gradient),
    (&[tf::Conv2DBackpropInput, tf::Conv3DBackpropInputV2], input_gradient),
];

/// The attributes of an `mhlo.convolution`.
pub struct Convolution {
    pub axes: ConvDims,
    pub strides: Vec<i64>,
    pub padding: Vec<[i64; 2]>,
    pub input_dilation: Option<Vec<i64>>,
    pub filter_dilation: Vec<i64>,
    pub feature_groups: i64,
    pub batch_groups: i64,
    pub precision: Option<Attr>,
}

impl Convolution {
    pub fn of(self, h: &Hlo, x: Value, filter: Value) -> NewOp {
        let spelled = |value: i64| h.is_kernel().then(|| vec![value; self.strides.len()]);
        let input_dilation = self.input_dilation.or(spelled(1));
        (h.new_op(mhlo::Convolution, &[x, filter]))
            .attr(sym!("dimension_numbers"), self.axes.to_attr(h.family))
            .attr(sym!("window_strides"), h.dims(&self.strides))
            .attr(sym!("padding"), h.pairs(&self.padding))
            .optional_attr(sym!("lhs_dilation"), input_dilation.map(|list| h.dims(&list)))
            .attr(sym!("rhs_dilation"), h.dims(&self.filter_dilation))
            .optional_attr(sym!("window_reversal"), spelled(0).map(|list| h.family.flags(&list)))
            .attr(sym!("feature_group_count"), self.feature_groups)
            .attr(sym!("batch_group_count"), self.batch_groups)
            .optional_attr(sym!("precision_config"), self.precision)
    }
}

/// What `op` says of a convolution of an input of this shape with such a filter.
fn described(h: &Hlo, op: Op, input: &[i64], filter: &[i64]) -> Option<Convolution> {
    let rank = input.len();
    let channels = channel_axis(op, rank).filter(|_| filter.len() == rank)?;
    let spatial: Vec<i64> =
        axes(1..rank).into_iter().filter(|&axis| axis != channels as i64).collect();
    let along = |name| {
        let all = op
            .ints_attr(name)
            .filter(|all| all.len() == rank && all[0] == 1 && all[channels] == 1)?;
        Some(spatial.iter().map(|&axis| all[axis as usize]).collect::<Vec<_>>())
    };
    let (strides, dilations) = (along(sym!("strides"))?, along(sym!("dilations"))?);
    let explicit = op.ints_attr(sym!("explicit_paddings")).unwrap_or_default();
    let margins = |(index, &axis): (usize, &i64)| match op.str_attr(sym!("padding"))? {
        "SAME" => {
            same_margins(input[axis as usize], filter[index], strides[index], dilations[index])
        }
        "EXPLICIT" => explicit.as_chunks().0.get(axis as usize).copied(),
        _ => Some([0, 0]),
    };
    let image = [&[0], &spatial[..], &[channels as i64]].concat();
    let kernel = [vec![rank as i64 - 2], axes(0..rank - 2), vec![rank as i64 - 1]].concat();
    let (depth, filter_depth) = (input[channels], filter[rank - 2]);
    (depth > 0 && filter_depth > 0 && depth % filter_depth == 0).then_some(())?;
    Some(Convolution {
        axes: ConvDims::from_orders([&image, &kernel, &image]),
        padding: spatial.iter().enumerate().map(margins).collect::<Option<_>>()?,
        strides,
        input_dilation: None,
        filter_dilation: dilations,
        feature_groups: depth / filter_depth,
        batch_groups: 1,
        precision: Some(h.default_precision()),
    })
}

/// With a stride of 1, the padding does not depend on the length.
pub fn same_margins(length: i64, size: i64, stride: i64, dilation: i64) -> Option<[i64; 2]> {
    let length = if stride == 1 { 1 } else { length };
    (length >= 0 && size >= 0).then_some(())?;
    Window { size, stride, dilation, padding: Padding::Same }.margins(length).ok().map(Into::into)
}

/// The shape of a depthwise filter as that of a convolution with a group for each channel.
fn grouped(op: Op, filter: &[i64]) -> Option<[i64; 4]> {
    let &[height, width, depth, multiplier] = filter else { return None };
    let outputs = tfmill_semantics::dims::multiply(depth, multiplier).ok()?;
    op.name().starts_with("tf.Depthwise").then_some([height, width, 1, outputs])
}

fn grouped_filter(h: &Hlo, op: Op, filter: Value) -> Value {
    grouped(op, sizes(filter)).map_or(filter, |shape| h.reshape(filter, &shape))
}

pub fn forward(h: &Hlo, op: Op, x: Value, filter: Value) -> Option<NewOp> {
    let filter = grouped_filter(h, op, filter);
    Some(described(h, op, x.ty().shape()?, filter.ty().shape()?)?.of(h, x, filter))
}

fn reach(count: i64, gap: i64) -> i64 {
    (count - 1) * gap + 1
}

pub fn input_gradient(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [shape, filter, gradient] = op.operand_array()?;
    let mut filter = grouped_filter(h, op, filter);
    let input = shape.constant_ints().or(op.ty().shape().map(<[i64]>::to_vec))?;
    let (kernel, output) = (filter.ty().static_shape()?, gradient.ty().shape()?);
    let mut conv = described(h, op, &input, kernel).filter(|_| output.len() == input.len())?;
    let (count, groups) = (conv.strides.len(), conv.feature_groups);
    for (index, &axis) in conv.axes.input_spatial.iter().enumerate() {
        let (length, positions) = (input[axis as usize], output[axis as usize]);
        (length >= 0 && positions >= 0).then_some(())?;
        let span = reach(kernel[index], conv.filter_dilation[index]);
        let before = span - 1 - conv.padding[index][0];
        conv.padding[index] =
            [before, length + span - 1 - reach(positions, conv.strides[index]) - before];
    }
    if groups > 1 {
        // The groups move from the outputs of the filter to its inputs.
        let (space, depth, outputs) = (&kernel[..count], kernel[count], kernel[count + 1] / groups);
        let order = [axes(0..count), [1, 0, 2].map(|axis| count as i64 + axis).to_vec()].concat();
        filter =
            h.transpose(h.reshape(filter, &[space, &[depth, groups, outputs]].concat()), &order);
        filter = h.reshape(filter, &[space, &[groups * depth, outputs]].concat());
    }
    std::mem::swap(&mut conv.axes.kernel_input, &mut conv.axes.kernel_output);
    conv.input_dilation = Some(std::mem::replace(&mut conv.strides, vec![1; count]));
    one(h.last(conv.of(h, gradient, h.reverse(filter, &axes(0..count))), op))
}

pub fn filter_gradient(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [x, shape, gradient] = op.operand_array()?;
    let (input, written) = (x.ty().static_shape()?, shape.constant_ints()?);
    let kernel = grouped(op, &written).map_or(written.clone(), Vec::from);
    let mut conv = described(h, op, input, &kernel)?;
    (gradient.ty().static_shape()?.len() == input.len()).then_some(())?;
    for (index, &axis) in conv.axes.input_spatial.iter().enumerate() {
        let covered = reach(sizes(gradient)[axis as usize], conv.strides[index]);
        let needed =
            covered + (kernel[index] - 1) * conv.filter_dilation[index] - input[axis as usize];
        conv.padding[index][1] = needed - conv.padding[index][0];
    }
    // The batch is summed over, so it takes the place of the channels.
    let [image, filter, _] = conv.axes.orders();
    let mut swapped = image.clone();
    swapped.swap(0, image.len() - 1);
    conv.axes = ConvDims::from_orders([&swapped, &image, &filter]);
    conv.input_dilation = Some(vec![1; conv.strides.len()]);
    std::mem::swap(&mut conv.strides, &mut conv.filter_dilation);
    std::mem::swap(&mut conv.feature_groups, &mut conv.batch_groups);
    let result = h.infer(conv.of(h, x, gradient), op.ty().element());
    one(if kernel == written { result } else { h.reshape(result, &written) })
}
