//! Computes shapes and witnesses from what is known of the sizes.

use tfmill_ir::{Attr, DYNAMIC, Editor, Folded, Folder, Op, OpKind, Type};
use tfmill_semantics::dims;

use super::{known_sizes, sizes_attr};
use crate::shape;

pub const FOLDERS: &[(OpKind, Folder)] = &[
    (shape::AssumingAll, all_witnesses),
    (shape::Broadcast, broadcast),
    (shape::Concat, |_, op| Some(sizes_attr(&constant_operands(op)?.concat()).into())),
    (shape::CstrBroadcastable, |_, op| surely_broadcast(op).then(passing)),
    (shape::CstrEq, |_, op| constant_operands(op)?.is_sorted_by(|a, b| a == b).then(passing)),
    (shape::GetExtent, |_, op| {
        let axis = usize::try_from(op.operand(1).constant()?.as_int()?).ok()?;
        number(*known_sizes(op.operand(0))?.get(axis)?)
    }),
    (shape::NumElements, |_, op| number(dims::product(&op.operand(0).constant_ints()?).ok()?)),
    (shape::Rank, |_, op| number(known_sizes(op.operand(0))?.len() as i64)),
    (shape::SplitAt, split),
    (shape::ToExtentTensor, |_, op| match op.operand(0) {
        sizes if sizes.ty() == op.ty() => Some(sizes.into()),
        sizes => Some(sizes_attr(&sizes.constant_ints()?).into()),
    }),
];

fn passing() -> Folded {
    Attr::from(true).into()
}

fn number(value: i64) -> Option<Folded> {
    (value != DYNAMIC).then(|| Attr::int(value, Type::index()).into())
}

fn constant_operands(op: Op) -> Option<Vec<Vec<i64>>> {
    op.operands().map(|operand| operand.constant_ints()).collect()
}

fn all_witnesses(ed: &mut Editor, op: Op) -> Option<Folded> {
    let is_open = |witness: tfmill_ir::Value| witness.constant() != Some(true.into());
    match op.operands().filter(|&witness| is_open(witness)).count() {
        0 => Some(passing()),
        open if open == op.operand_count() => None,
        _ => {
            ed.retain_operands(op, |_, witness| is_open(witness));
            Some(Folded::InPlace)
        }
    }
}

pub fn broadcast_all(shapes: &[Vec<i64>]) -> Option<Vec<i64>> {
    shapes
        .iter()
        .try_fold(Vec::new(), |all, next| Some(dims::broadcast_sizes(&all, next).ok()?.to_vec()))
}

fn broadcast(_: &mut Editor, op: Op) -> Option<Folded> {
    match op.operand_array() {
        Some([only]) if only.ty() == op.ty() => Some(only.into()),
        _ => Some(sizes_attr(&broadcast_all(&constant_operands(op)?)?).into()),
    }
}

/// Along each axis, the sizes other than 1 are known to be equal.
fn surely_broadcast(op: Op) -> bool {
    let Some(shapes) = op.operands().map(known_sizes).collect::<Option<Vec<_>>>() else {
        return op.operand_count() < 2;
    };
    (0..shapes.iter().map(Vec::len).max().unwrap_or(0)).all(|from_end| {
        let sizes = shapes.iter().filter_map(|shape| shape.iter().nth_back(from_end));
        sizes.filter(|&&size| size != 1).is_sorted_by(|a, b| a == b && **a != DYNAMIC)
    })
}

fn split(_: &mut Editor, op: Op) -> Option<Folded> {
    let (sizes, index) = (op.operand(0).constant_ints()?, op.operand(1).constant()?.as_int()?);
    let index = if index < 0 { index + sizes.len() as i64 } else { index };
    let (head, tail) = sizes.split_at_checked(usize::try_from(index).ok()?)?;
    Some(Folded::all([head, tail].map(sizes_attr)))
}
