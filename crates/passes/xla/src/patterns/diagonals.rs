//! The diagonals of tensors and of batches of matrices.

use tfmill_dialect_hlo::dimensions::GatherDims;
use tfmill_dialect_hlo::mhlo;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Type, Value, sym};

use crate::builder::{Hlo, Table, Term, axes, element, one};

pub const TABLE: Table = &[(&[tf::DiagPart], diagonal), (&[tf::MatrixDiagPartV3], band)];

fn diagonal(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let x = op.operand(0);
    let whole = x.ty().static_shape()?;
    let half = &whole[..whole.len() / 2];
    let square = [half.iter().product(); 2];
    let matrix = h.reshape(x, &square);
    let [row, column] = [0, 1].map(|axis| h.iota(&square, axis, Type::i32()));
    let (is_diagonal, zero) = (h.compare_untyped("EQ", row, column), h.scalar(element(x), 0.0));
    let masked = h.select(is_diagonal, matrix, h.repeat(zero, &square));
    one(h.reshape(h.reduce(mhlo::Add, masked, zero, &[0]), half))
}

/// Computes the row and the column of each element of the result, and gathers those that exist.
fn band(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [x, k, fill] = op.operand_array()?;
    let (batch, &[rows, columns]) = x.ty().static_shape()?.split_last_chunk()?;
    let k = k.constant_ints().filter(|k| k.len() <= 2)?;
    let (lowest, highest) = (*k.first()?, *k.last()?);
    let (count, longest) =
        (highest - lowest + 1, (rows + highest.min(0)).min(columns - lowest.max(0)));
    (count > 0 && longest >= 0).then_some(())?;

    let grid = [1, count, longest];
    let everywhere = |ty: Type, number: i64| h.term(h.repeat(h.int(ty, number), &grid));
    let [line, place] = [1, 2].map(|axis| h.term(h.iota(&grid, axis, Type::i32())));
    let zero = everywhere(Type::i32(), 0);
    let [never, always] = [0, 1].map(|flag| everywhere(Type::i1(), flag));
    let [top, height, width, room] =
        [highest, rows, columns, longest].map(|number| everywhere(Type::i32(), number));
    let test = |direction, a: Term<'_>, b: Term<'_>| h.term(h.test(direction, a.value, b.value));

    let offset = top - line;
    let depth = -offset;
    let length = (height + offset.min(zero)).min(width - offset.max(zero));
    let is_right_aligned = match op.str_attr(sym!("align"))? {
        "LEFT_LEFT" => never,
        "RIGHT_RIGHT" => always,
        "RIGHT_LEFT" => test("GE", offset, zero),
        _ => test("LE", offset, zero),
    };
    let indent = is_right_aligned.pick(room - length, zero);
    let [first_column, first_row] = [offset, depth].map(|along| along.max(zero) - indent);
    let (column, row) = (place + first_column, place + first_row);
    let within = |at, end| test("GE", at, zero) & test("LT", at, end);
    let exists = h.reshape((within(column, width) & within(row, height)).value, &grid[1..]);

    let matrix_axes = axes(batch.len()..batch.len() + 2);
    let picks = GatherDims {
        offset: axes(0..batch.len()),
        collapsed: matrix_axes.clone(),
        index_map: matrix_axes,
        ..GatherDims::default()
    };
    let block = [batch, &[rows.min(1), columns.min(1)]].concat();
    let gathered = h.gather(x, h.concatenate(&[row.value, column.value], 0), &picks, &block);
    let lines =
        h.select(h.repeat(exists, batch), gathered, h.repeat(fill, &[batch, &grid[1..]].concat()));
    one(if count == 1 { h.reshape(lines, &[batch, &[longest]].concat()) } else { lines })
}
