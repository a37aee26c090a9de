//! Picks the cheaper of `tfl.batch_matmul` and `tfl.fully_connected`, and drops transposes on the way.
//!
//! `batch_matmul(%x, %weights)` with a constant matrix becomes `fully_connected(%x, %transposed)`.
//! `fully_connected(%x, transpose(%y))` with a computed `%y` becomes `batch_matmul(%x, %y)`.

use tfmill_dialect_standard::{arith, quant};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Editor, Op, Rule, Type, Value, rule, sym};
use tfmill_rewrite::{Greedy, Pass, RuleSet, apply_greedily};

pub const PASS: Pass = Pass::on_functions(
    "tfl-optimize-batch-matmul",
    "Chooses between matrix products.",
    |cx, function| {
        apply_greedily(cx, function, &RuleSet::new().with(RULES), Greedy::BOTTOM_UP);
        Ok(())
    },
);

static RULES: &[Rule] = &[
    rule(tfl::BatchMatMul, absorb_transposed_layer).benefit(3),
    rule(tfl::BatchMatMul, to_fully_connected),
    rule(tfl::BatchMatMul, to_sum),
    rule(tfl::BatchMatMul, absorb_rotation),
    rule(tfl::FullyConnected, to_batch_matmul),
];

fn ints(ed: &mut Editor, op: Op, values: &[i64]) -> Value {
    arith::constant(ed, op.loc(), Attr::dense_ints(Type::i32(), &[values.len() as i64], values))
}

/// Whether a value is weights: constant, but for quantization and reshaping.
fn is_weights(mut value: Value) -> bool {
    while let Some(reshape) = value.def_of(tfl::Reshape) {
        value = reshape.operand(0);
    }
    value.constant().is_some() || value.def_of(tfl::Dequantize).is_some()
}

/// `value` with its last two axes swapped.
fn flipped(ed: &mut Editor, op: Op, value: Value) -> Option<Value> {
    let mut shape = value.ty().shape().filter(|shape| shape.len() >= 2)?.to_vec();
    let (last, mut order) = (shape.len() - 1, (0..shape.len() as i64).collect::<Vec<_>>());
    shape.swap(last - 1, last);
    order.swap(last - 1, last);
    let element = match quant::Uniform::of(value.ty()) {
        Some(uniform) => quant::Uniform {
            axis: uniform.axis.map(|axis| order[axis.min(last)] as usize),
            ..uniform
        }
        .to_type(),
        None => value.ty().element(),
    };
    Some(
        tfl::Transpose
            .at(op.loc())
            .operands([value, ints(ed, op, &order)])
            .result(Type::tensor(&shape, element))
            .value(ed),
    )
}

fn fully_connected(ed: &mut Editor, op: Op, input: Value, weights: Value) {
    let layer =
        tfl::FullyConnected.at(op.loc()).operands([input, weights, tfl::no_value(ed, op.loc())]);
    let layer = layer
        .attr(sym!("fused_activation_function"), "NONE")
        .attr(sym!("weights_format"), "DEFAULT");
    layer.attr(sym!("keep_num_dims"), true).replace(ed, op);
}

fn to_fully_connected(ed: &mut Editor, op: Op) -> Option<()> {
    let [input, weights] = op.operand_array()?;
    let is_four_bit = quant::storage_of(weights.ty()).is_some_and(|storage| storage.width == 4);
    ((is_weights(weights) || is_four_bit)
        && weights.ty().rank() == Some(2)
        && input.ty().rank() >= Some(2))
    .then_some(())?;
    let input = if op.flag(sym!("adj_x")) { flipped(ed, op, input)? } else { input };
    let weights = if op.flag(sym!("adj_y")) { weights } else { flipped(ed, op, weights)? };
    fully_connected(ed, op, input, weights);
    Some(())
}

/// A row of ones times a matrix is the sum of its rows.
fn to_sum(ed: &mut Editor, op: Op) -> Option<()> {
    let [ones, input] = op.operand_array()?;
    let (shape, rank) = (ones.ty().static_shape()?, input.ty().rank()?);
    let is_one_row = shape.len() <= rank && shape.iter().rev().skip(1).all(|&size| size == 1);
    let is_plain = !op.flag(sym!("adj_x"))
        && !op.flag(sym!("adj_y"))
        && input.ty().element() == op.ty().element();
    (is_one_row && is_plain && ones.constant_tensor()?.splat_value() == Some(1.0)).then_some(())?;
    let axis = Attr::dense_ints(Type::i32(), &[1], &[rank as i64 - 2]);
    let axis = tfl::Const.at(op.loc()).attr(sym!("value"), axis).results(axis.ty()).value(ed);
    tfl::Sum.at(op.loc()).operands([input, axis]).attr(sym!("keep_dims"), true).replace(ed, op);
    Some(())
}

/// On the right, `reshape(transpose(y))` that only brings `y`'s last axis in front of some merged
/// ones is the adjoint of `reshape(y)`.
fn absorb_rotation(ed: &mut Editor, op: Op) -> Option<()> {
    let right = op.operand(1);
    let transpose = right
        .def_of(tfl::Reshape)
        .filter(|_| !op.flag(sym!("adj_y")))?
        .operand(0)
        .def_of(tfl::Transpose)?;
    let (batch, &[inner, columns]) = right.ty().static_shape()?.split_last_chunk()?;
    let (source, order) = (transpose.operand(0), transpose.operand(1).constant_ints()?);
    let (first, last) = (batch.len() as i64, order.len() as i64 - 1);
    let shape = source
        .ty()
        .static_shape()
        .filter(|shape| shape.starts_with(batch) && shape.last() == Some(&inner))?;
    (shape.len() > batch.len() + 1 && (0..first).chain([last]).chain(first..last).eq(order))
        .then_some(())?;

    let merged = [batch, &[columns, inner]].concat();
    let merged = tfl::Reshape
        .at(op.loc())
        .operands([source, ints(ed, op, &merged)])
        .result(right.ty().with_shape(&merged))
        .value(ed);
    if batch.is_empty() && !op.flag(sym!("adj_x")) {
        fully_connected(ed, op, op.operand(0), merged);
    } else {
        let product = tfl::BatchMatMul.at(op.loc()).operands([op.operand(0), merged]);
        product
            .attr(sym!("adj_x"), op.flag(sym!("adj_x")))
            .attr(sym!("adj_y"), true)
            .replace(ed, op);
    }
    Some(())
}

/// The matrix that `value` is the transpose of.
fn transposed_matrix(value: Value) -> Option<Value> {
    let transpose = value.def_of(tfl::Transpose)?;
    (transpose.operand(1).constant_ints()? == [1, 0]).then(|| transpose.operand(0))
}

/// A layer that is just a product of two matrices.
fn is_bare_product(layer: Op) -> bool {
    let has_matrices = layer.result_count() == 1
        && [layer.operand(0).ty(), layer.ty()].iter().all(|ty| ty.rank() == Some(2));
    has_matrices
        && layer.operand(0).ty().dim(1) == layer.operand(1).ty().dim(1)
        && layer.operand(2).ty().is_none()
        && tfl::has_no_activation(layer)
}

fn product(layer: Op, operands: [Value; 2]) -> tfmill_ir::NewOp {
    let quantizes = sym!("asymmetric_quantize_inputs");
    let product = tfl::BatchMatMul
        .at(layer.loc())
        .operands(operands)
        .optional_attr(quantizes, layer.attr(quantizes));
    product.attr(sym!("adj_x"), false).attr(sym!("adj_y"), false)
}

fn to_batch_matmul(ed: &mut Editor, layer: Op) -> Option<()> {
    let right = transposed_matrix(layer.operand(1))
        .filter(|&right| !is_weights(right) && !quant::is_quantized(right.ty()))?;
    is_bare_product(layer).then(|| _ = product(layer, [layer.operand(0), right]).replace(ed, layer))
}

/// The adjoint of `transpose(x) * transpose(w)` is `w * x`.
fn absorb_transposed_layer(ed: &mut Editor, op: Op) -> Option<()> {
    let layer = op
        .operand(0)
        .def_of(tfl::FullyConnected)
        .filter(|&layer| is_bare_product(layer) && op.flag(sym!("adj_x")))?;
    let (input, weights) = (transposed_matrix(layer.operand(0))?, layer.operand(1));
    let shape =
        layer.ty().shape().filter(|_| layer.result(0).has_one_use() && !is_weights(weights))?;
    let swapped = product(layer, [weights, input])
        .result(layer.ty().with_shape(&[shape[1], shape[0]]))
        .value(ed);
    ed.set_operand(op, 0, swapped);
    ed.set_attr(op, sym!("adj_x"), false);
    Some(())
}
