//! Ops whose types or operands show that they change nothing.

use tfmill_ir::{DYNAMIC, Editor, Folded, Op, sym};

use super::{Table, is_splat_of, same_typed};
use crate::tf::verify::ints;
use crate::{tf, types};

pub(super) static FOLDERS: Table = &[
    (tf::BroadcastTo, same_static_type),
    (tf::Cast, |_, op| same_typed(op, op.operand(0))),
    (tf::EnsureShape, ensure_shape),
    (tf::Reshape, same_static_type),
    (tf::Sum, sum),
    (tf::Tile, |_, op| same_typed(op, op.operand(0)).filter(|_| is_splat_of(op.operand(1), 1.0))),
    (tf::Transpose, transpose),
];

fn same_static_type(_: &mut Editor, op: Op) -> Option<Folded> {
    op.ty().static_shape()?;
    same_typed(op, op.operand(0))
}

fn ensure_shape(_: &mut Editor, op: Op) -> Option<Folded> {
    let (wanted, known) = (types::as_shape(op.attr(sym!("shape"))?)??, op.ty().shape()?);
    let holds = wanted.len() == known.len()
        && wanted.iter().zip(known).all(|(&wanted, &known)| wanted == DYNAMIC || wanted == known);
    same_typed(op, op.operand(0)).filter(|_| holds)
}

/// A sum that drops its axes and yet keeps the rank has none to sum over.
fn sum(_: &mut Editor, op: Op) -> Option<Folded> {
    op.ty().rank()?;
    same_typed(op, op.operand(0)).filter(|_| !op.flag(sym!("keep_dims")))
}

/// The identity permutation, or one that undoes the transpose before it.
fn transpose(_: &mut Editor, op: Op) -> Option<Folded> {
    let permutation = ints(op.operand(1))?;
    if permutation.iter().copied().eq(0..permutation.len() as i64) {
        return same_typed(op, op.operand(0));
    }
    // One in another block may be there to change the layout for another device.
    let inner = op.operand(0).def_of(tf::Transpose).filter(|inner| inner.block() == op.block())?;
    let first = ints(inner.operand(1))?;
    let source = |&axis: &i64| first.get(usize::try_from(axis).ok()?).copied();
    let cancels = permutation.iter().map(source).eq((0..first.len() as i64).map(Some));
    same_typed(op, inner.operand(0)).filter(|_| cancels)
}
