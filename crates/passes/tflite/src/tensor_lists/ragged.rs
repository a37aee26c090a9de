//! Lists whose items differ in length, and that are only written and then concatenated.
//!
//! Such a list is a tensor `[items, rows, ...]`, in which short items are padded with zeros. Its
//! last axis has one more entry, which is 1 in the rows that count.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{DYNAMIC, Editor, Op, Type, Value, sym};

use super::{padded, set_item};
use crate::build::Build;

/// `item` is the type of the items, whose first size is unknown.
pub fn lower(ed: &mut Editor, op: Op, item: Type) -> Option<()> {
    let is_flat = item.rank()? == 1;
    let rank = item.rank()?.max(2);
    let b = Build::before(ed, op);
    let empty = |length| {
        let sizes = op.ty().shape().unwrap_or_default()[1..].iter().map(|&size| b.int(size.max(1)));
        let shape = b.vector(&[length].into_iter().chain(sizes).collect::<Vec<_>>());
        b.typed(b.op(tf::Fill, &[shape, b.splat(&[], item.element(), 0.0)]), op.ty())
    };
    let write = |list: Value, index, item: Value, may_grow| {
        let mut paddings = vec![[0, 0]; rank];
        paddings[rank - 1][1] = 1;
        let rows = b.with_unit_axes(item, is_flat.into());
        let marked = b.tf(tf::PadV2, &[rows, b.pairs(&paddings), b.like(item, 1.0)]);
        let lacking = b.at_least(b.sub(b.size(list, 1), b.size(marked, 0)), 0.0);
        let mut shape = marked.ty().shape().unwrap_or_default().to_vec();
        shape[0] = DYNAMIC;
        let marked = b.typed(b.op(tf::Identity, &[marked]), marked.ty().with_shape(&shape));
        set_item(&b, list, index, padded(&b, marked, &[lacking]), may_grow)
    };
    let value = match (op.kind(), &op.operands().to_vec()[..]) {
        (tf::TensorListReserve, &[_, length]) => empty(length),
        (tf::EmptyTensorList, _) => empty(b.int(0)),
        (tf::TensorListLength, &[list]) => b.size(list, 0),
        (tf::TensorListPushBack, &[list, item]) => write(list, b.size(list, 0), item, true),
        (tf::TensorListSetItem, &[list, index, item]) => {
            write(list, index, item, op.flag(sym!("resize_if_index_out_of_bounds")))
        }
        (tf::TensorListConcatV2, &[list, _, _]) => {
            let width = b.folded(b.plus(b.size(list, rank), -1.0));
            let marks = (2..rank).fold(b.gather(list, width, -1), |marks, _| b.pick(marks, 0, -1));
            let marks = b.cast(marks, Type::i64());
            let kept = b.tf(tf::GatherNd, &[list, b.tf(tf::Where, &[marks])]);
            let joined = b.gather(kept, if is_flat { b.int(0) } else { b.range(width) }, -1);
            return b.replace_all(op, [joined, b.reduce(tf::Sum, marks, 1, false)]);
        }
        _ => return None,
    };
    b.replace_with(op, b.op(tf::Identity, &[value]))
}
