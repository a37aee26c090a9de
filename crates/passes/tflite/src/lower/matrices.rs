//! Diagonals, cross products, and products of integer matrices.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, Rule, Value, rule, sym};

use crate::build::Build;

pub static RULES: &[Rule] = &[
    rule(tf::BatchMatMul, integer_product),
    rule(tf::BatchMatMulV2, integer_product),
    rule(tf::ConjugateTranspose, conjugate_transpose),
    rule(tf::Cross, cross),
    rule(tf::Diag, diagonal_tensor),
    rule(tf::DiagPart, diagonal_of_tensor),
    rule(tf::MatMul, integer_product),
    rule(tf::MatrixDiagPart, diagonal_of_matrices),
    rule(tf::MatrixDiagPartV2, diagonal_of_matrices),
    rule(tf::MatrixDiagPartV3, diagonal_of_matrices),
];

/// Exact, but it holds all the terms at once.
fn integer_product(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, y] = op.operand_array().filter(|_| op.ty().element().is_int())?;
    let ranks = [x.ty().rank()? as i64, y.ty().rank()? as i64];
    let flips = [
        op.flag(sym!("transpose_a")) || op.flag(sym!("adj_x")),
        op.flag(sym!("transpose_b")) || op.flag(sym!("adj_y")),
    ];
    let b = Build::before(ed, op);
    let upright = |x: Value, side: usize| {
        let rank = ranks[side];
        let swapped: Vec<i64> = (0..rank - 2).chain([rank - 1, rank - 2]).collect();
        if flips[side] { b.transpose(x, &swapped) } else { x }
    };
    let terms = b.mul(b.expand_dims(upright(x, 0), -1), b.expand_dims(upright(y, 1), -3));
    b.replace(op, b.reduce(tf::Sum, terms, -2, false))
}

fn conjugate_transpose(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, permutation] = op.operand_array()?;
    let b = Build::before(ed, op);
    let x = if x.ty().element().is_complex() { b.tf(tf::Conj, &[x]) } else { x };
    b.replace_with(op, b.op(tf::Transpose, &[x, permutation]))
}

fn cross(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, y] = op.operand_array()?;
    let b = Build::before(ed, op);
    let next = |v| b.gather(v, b.ints(&[1, 2, 0]), -1);
    b.replace(op, next(b.sub(b.mul(x, next(y)), b.mul(next(x), y))))
}

fn diagonal_tensor(ed: &mut Editor, op: Op) -> Option<()> {
    let x = Some(op.operand(0)).filter(|x| x.ty().rank().is_some())?;
    let b = Build::before(ed, op);
    let matrix = b.tf(tf::MatrixDiag, &[b.reshape(x, &[-1])]);
    b.replace(op, b.reshape_to(matrix, &b.sizes(x).repeat(2)))
}

fn diagonal_of_tensor(ed: &mut Editor, op: Op) -> Option<()> {
    let (x, rank) = (op.operand(0), op.operand(0).ty().rank()?);
    let b = Build::before(ed, op);
    let sizes = &b.sizes(x)[rank / 2..];
    let side = b.product(sizes.to_vec());
    let diagonal = b.tf(tf::MatrixDiagPart, &[b.reshape_to(x, &[side, side])]);
    b.replace(op, b.reshape_to(diagonal, sizes))
}

/// Takes one diagonal, not a band.
fn diagonal_of_matrices(ed: &mut Editor, op: Op) -> Option<()> {
    let (x, batch_rank) = (op.operand(0), op.operand(0).ty().rank()?.checked_sub(2)?);
    let offset = op.operands().get(1).map_or(Some(0.0), |k| k.constant_tensor()?.splat_value())?;
    let (row, column) = ((-offset).max(0.0), offset.max(0.0));
    let b = Build::before(ed, op);
    let sizes = b.sizes(x);
    let (height, width) = (sizes[batch_rank], sizes[batch_rank + 1]);
    let left = |size, start: f64| b.folded(b.plus(size, -start));
    let steps = b.range(b.known(tf::Minimum, &[left(height, row), left(width, column)]));
    let positions = b.add(b.mul(b.plus(steps, row), width), b.plus(steps, column));
    let flat = b.reshape_to(x, &[&sizes[..batch_rank], &[b.product([height, width])]].concat());
    b.replace(op, b.gather(flat, positions, batch_rank as i64))
}
