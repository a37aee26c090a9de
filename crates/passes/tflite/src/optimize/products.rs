//! Moves transposes and reshapes into batched matrix products.

use tfmill_dialect_standard::arith;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, Op, Rule, Type, Value, rule, sym};

use crate::build::Build;
use crate::matching::*;

pub static RULES: &[Rule] = &[
    rule(tfl::BatchMatMul, transposed_operand),
    rule(tfl::BatchMatMul, as_layer),
    rule(tfl::BatchMatMul, rotated_operand),
    rule(tfl::Reshape, rows_unflattened).benefit(3),
    rule(tfl::Reshape, rows_left_unflattened),
    rule(tfl::Transpose, rows_as_columns).benefit(4),
    rule(tfl::Transpose, transposed_result).benefit(2),
];

const MAX_RANK: usize = 5;

/// What a transpose of just the last two axes transposes.
fn unswapped(value: Value) -> Option<Value> {
    let transpose = value.def_of(tfl::Transpose)?;
    let mut order = permutation(transpose)?;
    let last = order.len().checked_sub(2)?;
    order.swap(last, last + 1);
    order.is_sorted().then(|| transpose.operand(0))
}

fn product(
    ed: &mut Editor,
    old: Op,
    like: Op,
    operands: [Value; 2],
    adjoints: [bool; 2],
) -> Option<()> {
    let new = tfl::BatchMatMul.at(like.loc()).operands(operands).attrs(like.attrs());
    new.attr(sym!("adj_x"), adjoints[0]).attr(sym!("adj_y"), adjoints[1]).replace(ed, old);
    Some(())
}

fn adjoints(op: Op) -> [bool; 2] {
    [op.flag(sym!("adj_x")), op.flag(sym!("adj_y"))]
}

fn transposed_operand(ed: &mut Editor, op: Op) -> Option<()> {
    let ([x, y], [adj_x, adj_y]) = (op.operand_array()?, adjoints(op));
    if let Some(x) = unswapped(x) {
        return product(ed, op, op, [x, y], [!adj_x, adj_y]);
    }
    // That one is better off as a fully connected layer.
    (adj_x || adj_y || y.ty().rank() != Some(2)).then_some(())?;
    product(ed, op, op, [x, unswapped(y)?], [adj_x, !adj_y])
}

fn transposed_result(ed: &mut Editor, op: Op) -> Option<()> {
    let result = unswapped(op.result(0)).filter(|result| result.has_one_use())?;
    let source = result.def_of(tfl::BatchMatMul)?;
    let ([x, y], [adj_x, adj_y]) = (source.operand_array()?, adjoints(source));
    y.constant().is_none().then_some(())?;
    product(ed, op, source, [y, x], [!adj_y, !adj_x])
}

/// With one matrix on the right, the rows on the left may have any shape: that of the result.
fn rows_unflattened(ed: &mut Editor, op: Op) -> Option<()> {
    let source = product_behind(op)?;
    let [flat, y] = source.operand_array()?;
    let x = inside(flat, tfl::Reshape)?;
    let (shape, right) = (op.ty().static_shape()?, y.ty().static_shape()?);
    let is_one_matrix =
        right.iter().rev().skip(2).all(|&size| size == 1) && right.len() <= shape.len();
    let keeps_columns = shape.last() == source.ty().shape()?.last();
    (is_one_matrix && keeps_columns && shape.len() <= MAX_RANK && !adjoints(source)[0])
        .then_some(())?;

    let rows = [&shape[..shape.len() - 1], &[*flat.ty().static_shape()?.last()?]].concat();
    let b = Build::plain(ed, op);
    let x = if x.ty().shape() == Some(&rows) { x } else { b.reshaped(x, &rows) };
    product(ed, op, source, [x, y], adjoints(source))
}

/// The product that makes the first operand of `op`, and nothing else's.
fn product_behind(op: Op) -> Option<Op> {
    op.operand(0).def_of(tfl::BatchMatMul).filter(|_| op.operand(0).has_one_use())
}

/// Where the result is reshaped anyway, the rows may also keep the shape that they had.
fn rows_left_unflattened(ed: &mut Editor, op: Op) -> Option<()> {
    let source = product_behind(op).filter(|&source| !adjoints(source)[0])?;
    let [flat, y] = source.operand_array()?;
    let x = inside(flat, tfl::Reshape).filter(|_| y.ty().rank() == Some(2))?;
    let (depth, rows) = x.ty().static_shape()?.split_last()?;
    // A batch of small products would be slower than one large one.
    let is_one_matrix = rows.iter().rev().skip(1).all(|&size| size == 1);
    (is_one_matrix
        && Some(depth) == flat.ty().shape()?.last()
        && (1..MAX_RANK).contains(&rows.len()))
    .then_some(())?;
    let ty = source.ty().with_shape(&[rows, &[*source.ty().static_shape()?.last()?]].concat());
    let b = Build::plain(ed, op);
    let product =
        b.typed(tfl::BatchMatMul.at(source.loc()).operands([x, y]).attrs(source.attrs()), ty);
    b.replace_with(op, b.op(tfl::Reshape, &[product, op.operand(1)]))
}

/// A fully connected layer holds its matrix transposed.
fn as_layer(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, y] = op.operand_array().filter(|_| adjoints(op) == [false; 2])?;
    let weights = unswapped(y).filter(|_| y.ty().rank() == Some(2))?;
    y.def()?.operand(1).def_of(arith::Constant)?;
    let is_float = [x.ty(), op.ty()].iter().all(|ty| ty.element() == Type::f32());
    (is_float && !y.ty().element().is_int() && x.ty().rank()? >= 2).then_some(())?;
    let (b, quantizes) = (Build::plain(ed, op), sym!("asymmetric_quantize_inputs"));
    let layer = without_activation(b.op(tfl::FullyConnected, &[x, weights, b.no_value()]))
        .optional_attr(quantizes, op.attr(quantizes))
        .attr(sym!("keep_num_dims"), true)
        .attr(sym!("weights_format"), "DEFAULT");
    b.replace_with(op, layer)
}

/// The `x` of a matrix `reshape(transpose(x))`, whose axes from `start` on come first and make its rows.
fn rotated(matrix: Value, start: impl Fn(usize) -> usize) -> Option<Value> {
    let transpose = inside(matrix, tfl::Reshape)?.def_of(tfl::Transpose)?;
    let shape = transpose.operand(0).ty().static_shape().filter(|shape| shape.len() > 2)?;
    let (before, after) = shape.split_at(start(shape.len()));
    let order = (before.len()..shape.len()).chain(0..before.len());
    let sizes = [after, before].map(|sizes| sizes.iter().product::<i64>());
    (order.eq(permutation(transpose)?) && matrix.ty().shape()? == sizes)
        .then(|| transpose.operand(0))
}

/// A right side whose first axis was moved behind the others is an adjoint.
fn rotated_operand(ed: &mut Editor, op: Op) -> Option<()> {
    let ([x, y], [adj_x, adj_y]) = (op.operand_array()?, adjoints(op));
    let source = rotated(y, |_| 1)?;
    let (rows, columns) = (y.ty().dim(0)?, y.ty().dim(1)?);
    let y = Build::lite(ed, op).reshaped(source, &[columns, rows]);
    product(ed, op, op, [x, y], [adj_x, !adj_y])
}

/// `w * x'`, where the rows of `x` were made columns and the result is turned back, is `x * w'`.
fn rows_as_columns(ed: &mut Editor, op: Op) -> Option<()> {
    let reshape = op.operand(0).def_of(tfl::Reshape)?;
    let source = product_behind(reshape)?;
    let ([weights, columns], [adj_weights, adj_columns]) =
        (source.operand_array()?, adjoints(source));
    let x = rotated(columns, |rank| rank - 1)
        .filter(|_| !adj_columns && weights.ty().rank() == Some(2))?;
    let (_, rows) = x.ty().shape()?.split_last()?;
    let turns_back = reshape.ty().static_shape()?.get(1..)? == rows
        && (1..=rows.len()).chain([0]).eq(permutation(op)?);
    (turns_back && rows.len() < MAX_RANK).then_some(())?;
    product(ed, op, source, [x, weights], [false, !adj_weights])
}
