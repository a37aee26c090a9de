//! Moves transposes and reshapes into batched matrix products.

use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, Op, Rule, Value, rule, sym};

use crate::build::Build;
use crate::matching::*;

pub static RULES: &[Rule] = &[
    rule(tfl::BatchMatMul, transposed_operand),
    rule(tfl::Reshape, rows_unflattened).benefit(3),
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
    let source = op.operand(0).def_of(tfl::BatchMatMul).filter(|_| op.operand(0).has_one_use())?;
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
    let x = match x.ty().shape() == Some(&rows) {
        true => x,
        false => b.typed(b.op(tfl::Reshape, &[x, b.ints(&rows)]), x.ty().with_shape(&rows)),
    };
    product(ed, op, source, [x, y], adjoints(source))
}
