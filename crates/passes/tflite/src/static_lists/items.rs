//! The ops that read and write a list that has become a tensor.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{DYNAMIC, Op, Type, Value, sym};

use super::{Lowering, emit, resize};
use crate::build::Build;

pub fn lower(lowering: &Lowering, b: &Build<'_>, op: Op) -> Option<()> {
    let list = op.operand(0);
    let result = match op.kind() {
        tf::TensorListConcatV2 => return join(b, op),
        tf::TensorListFromTensor => list,
        tf::TensorListGetItem => emit::gather(b, list, op.operand(1), op.ty()),
        tf::TensorListLength => emit::length(b, list, op.ty()),
        tf::TensorListPushBack => push(b, list, op.operand(1)),
        tf::TensorListResize => resize::lower(b, op)?,
        tf::TensorListSetItem if lowering.updates_in_place => update(b, op.operand_array()?),
        tf::TensorListSetItem => splice(b, op.operand_array()?),
        tf::TensorListStack => stack(b, op),
        _ => return None,
    };
    b.replace_all(op, [result])
}

fn stack(b: &Build<'_>, op: Op) -> Value {
    let (list, item_shape) = (op.operand(0), op.operand(1));
    if item_shape.constant().is_some() && item_shape.ty().rank() != Some(0) {
        return b.typed(b.op(tf::Reshape, &[list, emit::shape_of(b, list)]), op.ty());
    }
    let is_welcome = |user: Op| matches!(user.dialect_name(), "tf" | "tfl");
    match list.ty() == op.ty() || op.users().all(is_welcome) {
        true => list,
        false => b.edit(|ed| tf::cast(ed, op.loc(), list, op.ty())),
    }
}

fn push(b: &Build<'_>, list: Value, item: Value) -> Value {
    let zero = b.int(0);
    let row = b.typed(b.op(tf::ExpandDims, &[item, zero]), emit::list_of(1, item.ty()));
    emit::concat(b, zero, &[list, row], emit::of_any_length(list.ty()))
}

fn as_row(b: &Build<'_>, item: Value, zero: Value) -> Value {
    b.typed(b.op(tf::ExpandDims, &[item, zero]), Type::unranked(item.ty().element()))
}

/// Joins what comes before the index, the new item, and what comes after.
fn splice(b: &Build<'_>, [list, index, item]: [Value; 3]) -> Value {
    let (rank, zero) = (emit::rank_of(b, item), b.int(0));
    let next = b.typed(b.op(tf::Add, &[index, b.int(1)]), index.ty());
    let (rank, rest) = (emit::as_vector(b, rank, zero), b.int(-1));
    let part = Type::unranked(item.ty().element());
    let before = emit::items(b, list, [zero, index], rank, part);
    let after = emit::items(b, list, [next, rest], rank, part);
    emit::concat(b, zero, &[before, as_row(b, item, zero), after], list.ty())
}

fn update(b: &Build<'_>, [list, index, item]: [Value; 3]) -> Value {
    let (rank, zero) = (emit::rank_of(b, item), b.int(0));
    let origin = emit::repeated(b, emit::as_vector(b, rank, zero), 0);
    let corner = [emit::as_vector(b, index, zero), origin];
    let corner = emit::concat(b, zero, &corner, emit::indices(DYNAMIC));
    b.typed(b.op(tf::XlaDynamicUpdateSlice, &[list, as_row(b, item, zero), corner]), list.ty())
}

/// Joins the items along their first axis.
fn join(b: &Build<'_>, op: Op) -> Option<()> {
    let (list, lengths) = (op.operand(0), op.result(1));
    let (&count, item @ &[length, ..]) = list.ty().shape()?.split_first()? else { return None };
    let counts_nothing = lengths.is_unused() || lengths.ty().element_count() == Some(0);
    (count > 1 && (length != DYNAMIC || counts_nothing)).then_some(())?;
    let types = vec![list.ty().with_shape(item); count as usize];
    let items = b.create(b.op(tf::Unpack, &[list]).attr(sym!("axis"), 0i64).results(types));
    let joined = emit::concat(b, b.int(0), &items.results().to_vec(), op.result(0).ty());
    let lengths = b.splat(&[if counts_nothing { 0 } else { count }], Type::i64(), length as f64);
    b.replace_all(op, [joined, lengths])
}
