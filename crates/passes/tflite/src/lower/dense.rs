//! Puts layers back together that were saved in pieces, so that they become single builtins.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{DYNAMIC, Editor, Op, Rule, Value, rule, sym};

use crate::build::Build;

pub static RULES: &[Rule] = &[
    rule(tf::AddV2, centred_normalization),
    rule(tf::BatchMatMulV2, plain_weights),
    rule(tf::BiasAdd, before_squeeze),
    rule(tf::Relu, before_squeeze),
    rule(tf::Relu6, before_squeeze),
    rule(tf::Reshape, restored_rows),
];

const MAX_RANK: usize = 5;

fn only_for_this(value: Value) -> Option<Op> {
    value.def().filter(|_| value.has_one_use())
}

/// A dense layer on an input of high rank is saved as a product of flattened rows. Restoring the
/// rows before the product mostly gives the input back, which `mill-share-sizes` then sees.
fn restored_rows(ed: &mut Editor, op: Op) -> Option<()> {
    let last = only_for_this(op.operand(0))?;
    let is_bias = |bias: &Value| matches!(bias.ty().static_shape(), Some([_] | [1, _]));
    let bias = last.operands().get(1).filter(|_| matches!(last.kind(), tf::AddV2 | tf::BiasAdd));
    let product = match bias {
        Some(bias) => only_for_this(last.operand(0)).filter(|_| is_bias(&bias))?,
        None => last,
    };
    (product.is(tf::MatMul) && !product.flag(sym!("transpose_a"))).then_some(())?;
    let [flat, weights] = product.operand_array()?;
    let x = flat.def_of(tf::Reshape)?.operand(0);
    let is_flipped = product.flag(sym!("transpose_b"));
    let &[rows, columns] = weights.ty().static_shape()? else { return None };
    let (depth, width) = if is_flipped { (columns, rows) } else { (rows, columns) };
    let (&last_size, outer) = op.ty().shape()?.split_last()?;
    let keeps_width = last_size == width && last.ty().dim(1) == Some(width) && width > 0;
    (keeps_width && (2..MAX_RANK).contains(&outer.len())).then_some(())?;

    let b = Build::before(ed, op);
    let given = b.cast(op.operand(1), tfmill_ir::Type::i32());
    let size = |(axis, &size): (i64, &i64)| {
        if size == DYNAMIC { b.pick(given, axis, 0) } else { b.int(size) }
    };
    let sizes: Vec<Value> = (0..).zip(outer).map(size).chain([b.int(depth)]).collect();
    let new = b.op(tf::BatchMatMulV2, &[b.reshape_to(x, &sizes), weights]);
    let y = b.infer(new.attr(sym!("adj_y"), is_flipped), op.ty().element());
    b.replace(op, bias.map_or(y, |bias| b.add(y, b.folded(b.reshape(bias, &[-1])))))
}

/// Weights with a batch of one are a matrix, which an embedding may share.
fn plain_weights(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, weights] = op.operand_array()?;
    let shape = weights.ty().static_shape().filter(|shape| Some(shape.len()) <= x.ty().rank())?;
    let (batch, matrix) = shape.split_last_chunk::<2>()?;
    (!batch.is_empty() && batch.iter().all(|&size| size == 1)).then_some(())?;
    // A reshape of very large weights is not folded.
    let reshape = weights.def_of(tf::Reshape).or(weights.def_of(tf::ExpandDims));
    let tensor = reshape.map_or(weights, |reshape| reshape.operand(0)).constant_tensor()?;
    let matrix = tensor.reshaped(matrix)?;
    let matrix = Build::before(ed, op).tensor(matrix);
    ed.set_operand(op, 1, matrix);
    Some(())
}

/// A convolution along one axis is one along two, then a squeeze, and only then a bias.
fn before_squeeze(ed: &mut Editor, op: Op) -> Option<()> {
    let squeeze = only_for_this(op.operand(0)).filter(|source| source.is(tf::Squeeze))?;
    let layer = only_for_this(squeeze.operand(0))?;
    let is_layer = matches!(layer.kind(), tf::BiasAdd | tf::Conv2D | tf::DepthwiseConv2dNative);
    let keeps_channels = matches!(squeeze.ints_attr(sym!("squeeze_dims"))?[..], [1 | 2 | -2 | -3]);
    let is_plain = op.str_attr(sym!("data_format")).is_none_or(|format| format == "NHWC");
    (is_layer && is_plain && keeps_channels && layer.ty().rank() == Some(4)).then_some(())?;
    let b = Build::before(ed, op);
    let new = b.op(op.kind(), &[layer.result(0)]).operands(op.operands().skip(1)).attrs(op.attrs());
    b.replace_with(op, b.op(tf::Squeeze, &[b.typed(new, layer.ty())]).attrs(squeeze.attrs()))
}

/// `x * s + (offset - mean * s)` becomes `(x - mean) * s + offset`, which also cancels less.
fn centred_normalization(ed: &mut Editor, op: Op) -> Option<()> {
    let [scaled, shift] = op.operand_array().filter(|_| op.ty().element().is_float())?;
    let [x, scale] = only_for_this(scaled).filter(|op| op.is(tf::Mul))?.operand_array()?;
    let [offset, product] = only_for_this(shift).filter(|op| op.is(tf::Sub))?.operand_array()?;
    let [mean, same] = only_for_this(product).filter(|op| op.is(tf::Mul))?.operand_array()?;
    (same == scale && scale.constant().is_none()).then_some(())?;
    let b = Build::before(ed, op);
    b.replace(op, b.add(b.mul(b.sub(x, mean), scale), offset))
}
