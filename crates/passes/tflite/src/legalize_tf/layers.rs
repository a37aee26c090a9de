//! Products, pools and the convolutions that `tfl-prepare-tf` leaves.

use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Editor, Name, Op, OpKind, Rule, Type, Value, rule, sym};

use crate::build::Build;
use crate::matching::without_activation;

pub static RULES: &[Rule] = &[
    rule(tf::AvgPool, |ed, op| pool(ed, op, tfl::AveragePool2D)),
    rule(tf::BatchMatMul, batch_matmul),
    rule(tf::BatchMatMulV2, dense_layer).benefit(2),
    rule(tf::BatchMatMulV2, batch_matmul),
    rule(tf::BatchMatMulV3, batch_matmul),
    rule(tf::BiasAdd, bias_add),
    rule(tf::Conv2DBackpropInput, transpose_conv),
    rule(tf::Conv3D, conv_3d),
    rule(tf::Conv3DBackpropInputV2, conv_3d),
    rule(tf::MatMul, matmul),
    rule(tf::MaxPool, pool_with_channels_first),
    rule(tf::MaxPool, |ed, op| pool(ed, op, tfl::MaxPool2D)),
];

/// The entries for the spatial axes of a channels-last list, whose others must be 1.
fn spatial<const N: usize>(op: Op, name: Name) -> Option<[i32; N]> {
    op.str_attr(sym!("data_format"))?.ends_with('C').then_some(())?;
    let sizes = op.ints_attr(name)?;
    let [1, inner @ .., 1] = &sizes[..] else { return None };
    let inner: Option<Vec<i32>> = inner.iter().map(|&size| size.try_into().ok()).collect();
    inner?.try_into().ok()
}

fn implicit_padding(op: Op) -> Option<Attr> {
    op.attr(sym!("padding")).filter(|padding| padding.as_str() != Some("EXPLICIT"))
}

fn bias_add(ed: &mut Editor, op: Op) -> Option<()> {
    (op.str_attr(sym!("data_format"))? == "NHWC" && op.ty().element().is_float()).then_some(())?;
    without_activation(tfl::Add.at(op.loc()).operands(op.operands())).replace(ed, op);
    Some(())
}

fn matmul(ed: &mut Editor, op: Op) -> Option<()> {
    let b = Build::plain(ed, op);
    let flipped = |index, flips| match flips {
        true => b.transpose(op.operand(index), &[1, 0]),
        false => op.operand(index),
    };
    let x = flipped(0, op.flag(sym!("transpose_a")));
    let weights = flipped(1, !op.flag(sym!("transpose_b")));
    let layer = without_activation(b.op(tfl::FullyConnected, &[x, weights, b.no_value()]))
        .attr(sym!("keep_num_dims"), false)
        .attr(sym!("weights_format"), Attr::string("DEFAULT"));
    b.replace_with(op, layer)
}

/// With a constant matrix on the right, a batched product is a fully connected layer.
fn dense_layer(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, weights] = op.operand_array()?;
    let is_matrix = weights.constant().is_some() && weights.ty().rank() == Some(2);
    (is_matrix && !op.flag(sym!("adj_x"))).then_some(())?;
    let b = Build::plain(ed, op);
    let weights = if op.flag(sym!("adj_y")) { weights } else { transposed(&b, weights, &[1, 0]) };
    let layer = without_activation(b.op(tfl::FullyConnected, &[x, weights, b.no_value()]))
        .attr(sym!("keep_num_dims"), true)
        .attr(sym!("weights_format"), Attr::string("DEFAULT"));
    b.replace_with(op, layer)
}

fn batch_matmul(ed: &mut Editor, op: Op) -> Option<()> {
    let new = tfl::BatchMatMul.at(op.loc()).operands(op.operands());
    let flags = [sym!("adj_x"), sym!("adj_y")].into_iter();
    flags.fold(new, |new, name| new.attr(name, op.flag(name))).replace(ed, op);
    Some(())
}

fn pool(ed: &mut Editor, op: Op, kind: OpKind) -> Option<()> {
    let ([height, width], [down, across]) =
        (spatial(op, sym!("ksize"))?, spatial(op, sym!("strides"))?);
    without_activation(kind.at(op.loc()).operands(op.operands()))
        .attr(sym!("filter_height"), height)
        .attr(sym!("filter_width"), width)
        .attr(sym!("padding"), implicit_padding(op)?)
        .attr(sym!("stride_h"), down)
        .attr(sym!("stride_w"), across)
        .replace(ed, op);
    Some(())
}

/// A `tfl.transpose` of a ranked tensor.
fn transposed(b: &Build<'_>, x: Value, order: &[i64]) -> Value {
    let shape: Vec<i64> = order.iter().filter_map(|&axis| x.ty().dim(axis as usize)).collect();
    b.typed(b.op(tfl::Transpose, &[x, b.ints(order)]), x.ty().with_shape(&shape))
}

fn pool_with_channels_first(ed: &mut Editor, op: Op) -> Option<()> {
    let reordered =
        |sizes: &[i64]| (sizes.len() == 4).then(|| [0, 2, 3, 1].map(|axis| sizes[axis]));
    (op.str_attr(sym!("data_format"))? == "NCHW" && op.operand(0).ty().rank()? == 4)
        .then_some(())?;
    let ty = op.ty().with_shape(&reordered(op.ty().shape()?)?);
    let mut attrs = op.attrs().with(sym!("data_format"), "NHWC");
    for name in [sym!("ksize"), sym!("strides")] {
        attrs = attrs.with(name, Attr::array(reordered(&op.ints_attr(name)?)?));
    }
    let b = Build::plain(ed, op);
    let x = transposed(&b, op.operand(0), &[0, 2, 3, 1]);
    let pooled = b.typed(b.op(op.kind(), &[x]).attrs(attrs), ty);
    b.replace_with(op, b.op(tfl::Transpose, &[pooled, b.ints(&[0, 3, 1, 2])]))
}

fn transpose_conv(ed: &mut Editor, op: Op) -> Option<()> {
    let [sizes, filter, x] = op.operand_array()?;
    let ([down, across], padding) = (spatial(op, sym!("strides"))?, implicit_padding(op)?);
    (spatial(op, sym!("dilations"))? == [1, 1]).then_some(())?;
    let b = Build::plain(ed, op);
    let filter = b.transpose(filter, &[2, 0, 1, 3]);
    let new = without_activation(b.op(tfl::TransposeConv, &[sizes, filter, x, b.no_value()]))
        .attr(sym!("padding"), padding)
        .attr(sym!("stride_h"), down)
        .attr(sym!("stride_w"), across);
    b.replace_with(op, new)
}

fn conv_3d(ed: &mut Editor, op: Op) -> Option<()> {
    let strides: [i32; 3] = spatial(op, sym!("strides"))?;
    let dilations: [i32; 3] = spatial(op, sym!("dilations"))?;
    let padding = implicit_padding(op)?;
    let b = Build::before(ed, op);
    let bias = b.no_value();
    let new = match op.operands().to_vec()[..] {
        [sizes, filter, x] => b.op(tfl::Conv3DTranspose, &[b.cast(sizes, Type::i32()), filter, x]),
        _ => tfl::Conv3D.at(op.loc()).operands(op.operands()),
    };
    let mut new = without_activation(new.operand(bias)).attr(sym!("padding"), padding);
    for (index, axis) in ["d", "h", "w"].into_iter().enumerate() {
        new = new.attr(Name::new(&format!("stride_{axis}")), strides[index]);
        new = new.attr(Name::new(&format!("dilation_{axis}_factor")), dilations[index]);
    }
    b.replace_with(op, new)
}
