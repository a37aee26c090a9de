//! Turns each tensor list into one tensor with a leading axis, through loops and conditionals.
//!
//! ```text
//! tf.TensorListSetItem(list, i, x)  =>  tf.XlaDynamicUpdateSlice(list, x[None], [i, 0, ...])
//! ```
//!
//! Sizes need not be known. An item's unknown size starts as 1, and each write first pads the
//! tensor to fit. Lists whose items may differ in shape stay as they are, but for those of `ragged`.

mod arrays;
mod families;
mod ragged;

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{DYNAMIC, Editor, HashMap, Op, Result, Type, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

use self::families::Form;
use crate::build::{Build, sync_signatures};

pub const PASS: Pass = Pass::on_module(
    "mill-dense-tensor-lists",
    "Turns tensor lists into tensors, also where their sizes are dynamic.",
    run,
);

pub const ARRAYS_PASS: Pass = Pass::on_module(
    "mill-tensor-arrays-to-lists",
    "Turns the tensor arrays of TensorFlow 1 into tensor lists.",
    |cx, module| {
        arrays::turn_into_lists(cx, module);
        sync_signatures(cx, module);
        Ok(())
    },
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let lists = families::forms(module);
    let forms: HashMap<Value, Form> = lists.iter().copied().collect();
    let with_form = |op: Op| {
        Some((op, *op.operands().chain(op.results()).find_map(|value| forms.get(&value))?))
    };
    let ops: Vec<(Op, Form)> = module.walk().filter_map(with_form).collect();
    lists.into_iter().for_each(|(list, form)| cx.set_type(list, form.ty));
    for (op, form) in ops {
        match form.ragged_item {
            Some(item) => ragged::lower(cx, op, item),
            None => lower(cx, op),
        };
    }
    sync_signatures(cx, module);
    Ok(())
}

fn lower(ed: &mut Editor, op: Op) -> Option<()> {
    let b = Build::before(ed, op);
    let value = match (op.kind(), &op.operands().to_vec()[..]) {
        (tf::TensorListFromTensor | tf::TensorListStack, &[x, _]) => x,
        (tf::TensorListReserve, &[_, length]) => zeros(&b, op, length),
        (tf::EmptyTensorList, _) => zeros(&b, op, b.int(0)),
        (tf::TensorListLength, &[list]) => b.size(list, 0),
        (tf::TensorListGetItem | tf::TensorListGather, &[list, index, _]) => {
            b.gather(list, index, 0)
        }
        (tf::TensorListSetItem, &[list, index, item]) => {
            set_item(&b, list, index, item, op.flag(sym!("resize_if_index_out_of_bounds")))
        }
        (tf::TensorListPushBack, &[list, item]) => set_item(&b, list, b.size(list, 0), item, true),
        (tf::TensorListResize, &[list, length]) => {
            let longer = padded(&b, list, &[missing(&b, list, length)]);
            b.typed(b.op(tf::GatherV2, &[longer, b.range(length), b.int(0)]), op.ty())
        }
        (tf::TensorListScatterIntoExistingList, &[list, items, indices]) => {
            scatter(&b, list, items, indices)
        }
        (tf::TensorListPopBack, &[list, _]) => {
            let last = b.plus(b.size(list, 0), -1.0);
            let rest = b.typed(b.op(tf::GatherV2, &[list, b.range(last), b.int(0)]), op.ty());
            return b.replace_all(op, [rest, b.gather(list, last, 0)]);
        }
        (tf::TensorListConcatV2, &[list, _, _]) => {
            let [count, length, inner @ ..] = &b.sizes(list)[..] else { return None };
            let joined = b.reshape_to(list, &[&[b.product([*count, *length])], inner].concat());
            let lengths = b.op(tf::Fill, &[b.vector(&[*count]), b.cast(*length, Type::i64())]);
            return b.replace_all(op, [joined, b.infer(lengths, Type::i64())]);
        }
        _ => return None,
    };
    // A loop's types must not get sharper on the way in than they are on the way round.
    b.replace_with(op, b.op(tf::Identity, &[value]))
}

/// `maker` has the shape of an item as its first operand, in which sizes may be -1.
fn zeros(b: &Build<'_>, maker: Op, length: Value) -> Value {
    let (ty, given) = (maker.ty(), b.cast(maker.operand(0), Type::i32()));
    let size = |(axis, &size): (i64, &i64)| match size {
        DYNAMIC if given.ty().rank() == Some(1) => {
            let stated = b.folded(b.gather(given, b.int(axis), 0));
            b.folded(b.tf(tf::Abs, &[stated]))
        }
        DYNAMIC => b.int(1),
        size => b.int(size),
    };
    let item_sizes = (0..).zip(&ty.shape().unwrap_or_default()[1..]).map(size);
    let shape = b.vector(&[length].into_iter().chain(item_sizes).collect::<Vec<_>>());
    b.typed(b.op(tf::Fill, &[shape, b.splat(&[], ty.element(), 0.0)]), ty)
}

/// How many items the list lacks to have this length.
fn missing(b: &Build<'_>, list: Value, length: Value) -> Value {
    b.tf(tf::Maximum, &[b.sub(length, b.size(list, 0)), b.int(0)])
}

/// With zeros after the end of each of the first axes.
fn padded(b: &Build<'_>, list: Value, amounts: &[Value]) -> Value {
    let (zero, rank) = (b.int(0), list.ty().rank().unwrap_or(0));
    let pairs = (0..rank).flat_map(|axis| [zero, amounts.get(axis).copied().unwrap_or(zero)]);
    let paddings = b.reshape(b.vector(&pairs.collect::<Vec<_>>()), &[rank as i64, 2]);
    b.typed(b.op(tf::Pad, &[list, paddings]), list.ty())
}

/// The list grows to hold the highest index.
fn scatter(b: &Build<'_>, list: Value, items: Value, indices: Value) -> Value {
    let length = b.plus(b.reduce(tf::Max, indices, 0, false), 1.0);
    let item_rank = list.ty().rank().unwrap_or(1) - 1;
    let widen = |axis: usize| b.sub(b.size(items, axis), b.size(list, axis));
    let amounts =
        [missing(b, list, b.at_least(length, 0.0))].into_iter().chain((1..=item_rank).map(widen));
    let list = padded(b, list, &amounts.collect::<Vec<_>>());
    b.typed(b.op(tf::TensorScatterUpdate, &[list, b.expand_dims(indices, 1), items]), list.ty())
}

fn set_item(b: &Build<'_>, mut list: Value, index: Value, item: Value, may_grow: bool) -> Value {
    let shape = list.ty().shape().unwrap_or_default();
    let zero = b.int(0);
    let amount = |axis: usize| match axis {
        0 if may_grow => missing(b, list, b.plus(index, 1.0)),
        _ if axis == 0 || shape[axis] != DYNAMIC => zero,
        _ => b.sub(b.size(item, axis - 1), b.size(list, axis)),
    };
    let amounts: Vec<Value> = (0..shape.len()).map(amount).collect();
    if amounts.iter().any(|&amount| amount != zero) {
        list = padded(b, list, &amounts);
    }
    let mut start = vec![zero; shape.len()];
    start[0] = index;
    b.typed(
        b.op(tf::XlaDynamicUpdateSlice, &[list, b.expand_dims(item, 0), b.vector(&start)]),
        list.ty(),
    )
}
