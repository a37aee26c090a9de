//! `tf-tensor-list-ops-decomposition`: a tensor list becomes two values, a buffer and a size.
//!
//! ```mlir
//! %longer = "tf.TensorListPushBack"(%list, %element)
//! ```
//! becomes, in outline,
//! ```mlir
//! %longer = "tf.XlaDynamicUpdateSlice"(%buffer, "tf.Reshape"(%element), %size)
//! %longer_size = "tf.AddV2"(%size, 1)
//! ```

use tfmill_analysis::handle_flow::callees;
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, DYNAMIC, Op, Result, Traits, Value, sym};
use tfmill_rewrite::Pass;

use super::walk::{Decomposer, decompose};
use super::{Collection, Kind, Mode, all_companions, buffer};

pub const PASS: Pass = Pass::on_module(
    "tf-tensor-list-ops-decomposition",
    "Turns tensor lists into tensors of a static shape.",
    |cx, module| decompose(cx, module, &LISTS),
);

static LISTS: Kind = Kind {
    suffix: "_tensorlist_decomposed",
    is_value: true,
    hides_callees: true,
    rewrite,
    companions_for_call: all_companions,
};

fn rewrite(decomposer: &mut Decomposer<'_>, op: Op) -> Result {
    let rewrite = match op.kind() {
        tf::EmptyTensorList | tf::TensorListReserve => create,
        tf::TensorListFromTensor => from_tensor,
        tf::TensorListPushBack => push,
        tf::TensorListPopBack => pop,
        tf::TensorListGetItem => get_item,
        tf::TensorListSetItem => set_item,
        tf::TensorListLength => length,
        tf::TensorListElementShape => element_shape,
        tf::TensorListGather => gather,
        tf::TensorListScatterIntoExistingList => scatter,
        tf::TensorListStack => stack,
        tf::AddN | tf::ZerosLike => elementwise,
        tf::StopGradient => forward,
        _ => return Ok(()),
    };
    rewrite(decomposer, op)
}

/// Replaces `op` by `results`, of which the first is the buffer of `list`.
fn define(decomposer: &mut Decomposer<'_>, op: Op, results: &[Value], list: Collection) -> Result {
    decomposer.collections.insert(results[0], list);
    decomposer.replace(op, results);
    Ok(())
}

fn answer(decomposer: &mut Decomposer<'_>, op: Op, value: Value) -> Result {
    decomposer.replace(op, &[value]);
    Ok(())
}

fn create(decomposer: &mut Decomposer<'_>, op: Op) -> Result {
    let unknown = || op.error("unknown tensor list element shape");
    let held = types::only_subtype(op.ty()).ok_or_else(unknown)?;
    let given = || op.operand(0).constant_ints().filter(|dims| dims.iter().all(|&dim| dim >= 0));
    let shape = held.static_shape().map(<[i64]>::to_vec).or_else(given).ok_or_else(unknown)?;
    let ty = buffer::type_for(op, op.operand(1), &shape, held.element())?;
    let mut emit = decomposer.before(op);
    let zeros = emit.zeros(ty);
    let list = match op.kind() {
        tf::EmptyTensorList => Collection::sized(emit.vector(&[0]), Mode::Plain),
        _ => Collection::sized(emit.reshape(op.operand(1), &[1]), Mode::FixedSize),
    };
    define(decomposer, op, &[zeros], list)
}

fn from_tensor(decomposer: &mut Decomposer<'_>, op: Op) -> Result {
    let tensor = op.operand(0);
    let Some(&[rows, ..]) = tensor.ty().static_shape() else {
        return Err(op.error("TensorListFromTensorOp input has unknown shape."));
    };
    let mut emit = decomposer.before(op);
    // The list needs a value of its own, since the tensor may have other uses.
    let buffer = emit.op(tf::Identity, &[tensor], tensor.ty());
    let list = Collection::sized(emit.vector(&[rows]), Mode::FixedSize);
    define(decomposer, op, &[buffer], list)
}

fn push(decomposer: &mut Decomposer<'_>, op: Op) -> Result {
    let list = decomposer.collection(op, "found tf.TensorListPushBack on unknown TensorList.")?;
    if list.mode == Mode::FixedSize {
        return Err(op.bare_error("cannot push on a fixed-size tensor list"));
    }
    let mut emit = decomposer.before(op);
    let buffer = emit.with_element(op.operand(0), list.size(), op.operand(1));
    let size = emit.incremented(list.size());
    define(decomposer, op, &[buffer], Collection::sized(size, Mode::Plain))
}

fn pop(decomposer: &mut Decomposer<'_>, op: Op) -> Result {
    let list = decomposer.collection(op, "found tf.TensorListPopBack on unknown TensorList.")?;
    if list.mode == Mode::FixedSize {
        return Err(op.bare_error("cannot pop on a fixed-size tensor list"));
    }
    let mut emit = decomposer.before(op);
    let buffer = emit.op(tf::Identity, &[op.operand(0)], op.operand(0).ty());
    let size = emit.decremented(list.size());
    let element = emit.element(buffer, size);
    define(decomposer, op, &[buffer, element], Collection::sized(size, Mode::Plain))
}

fn get_item(decomposer: &mut Decomposer<'_>, op: Op) -> Result {
    decomposer.collection(op, "found tf.TensorListGetItemOp on unknown TensorList.")?;
    let mut emit = decomposer.before(op);
    let index = emit.reshape(op.operand(1), &[1]);
    let element = emit.element(op.operand(0), index);
    answer(decomposer, op, element)
}

fn set_item(decomposer: &mut Decomposer<'_>, op: Op) -> Result {
    let list = decomposer.collection(op, "found tf.TensorListSetItemOp on unknown TensorList.")?;
    let mut emit = decomposer.before(op);
    let index = emit.reshape(op.operand(1), &[1]);
    let buffer = emit.with_element(op.operand(0), index, op.operand(2));
    define(decomposer, op, &[buffer], list)
}

fn length(decomposer: &mut Decomposer<'_>, op: Op) -> Result {
    let list = decomposer.collection(op, "found tf.TensorListLength on unknown TensorList.")?;
    let mut emit = decomposer.before(op);
    let length = match list.mode {
        Mode::FixedSize => emit.scalar(buffer::shape_of(op.operand(0))[0]),
        _ => emit.reshape(list.size(), &[]),
    };
    answer(decomposer, op, length)
}

fn element_shape(decomposer: &mut Decomposer<'_>, op: Op) -> Result {
    decomposer.collection(op, "unknown tensor list")?;
    let dims = &buffer::shape_of(op.operand(0))[1..];
    let dims = Attr::dense_ints(op.ty().element(), &[dims.len() as i64], dims);
    let shape = decomposer.before(op).constant(dims);
    answer(decomposer, op, shape)
}

fn gather(decomposer: &mut Decomposer<'_>, op: Op) -> Result {
    decomposer.collection(op, "unknown tensor list")?;
    let rows = decomposer.before(op).gather(op.operand(0), op.operand(1));
    answer(decomposer, op, rows)
}

fn scatter(decomposer: &mut Decomposer<'_>, op: Op) -> Result {
    let list = decomposer.collection(op, "unknown tensor list")?;
    let (buffer, rows, indices) = (op.operand(0), op.operand(1), op.operand(2));
    let mut emit = decomposer.before(op);
    let indices = emit.reshape(indices, &[indices.ty().dim(0).unwrap_or(DYNAMIC), 1]);
    let update = tf::TensorScatterUpdate.at(op.loc()).operands([buffer, indices, rows]);
    let buffer = update.attr(sym!("bad_indices_policy"), "").result(buffer.ty()).value(emit.ed);
    define(decomposer, op, &[buffer], list)
}

fn stack(decomposer: &mut Decomposer<'_>, op: Op) -> Result {
    decomposer.collection(op, "unknown tensor list")?;
    let buffer = op.operand(0);
    // If the buffer itself were passed on, it would be taken for the list.
    let is_passed_on = |user: Op| user.has(Traits::TERMINATOR) || callees(user).is_some();
    if op.users().any(is_passed_on) && (decomposer.callees.is_inside() || op.ty() != buffer.ty()) {
        let copy = decomposer.before(op).op(tf::Identity, &[buffer], buffer.ty());
        return answer(decomposer, op, copy);
    }
    answer(decomposer, op, buffer)
}

fn forward(decomposer: &mut Decomposer<'_>, op: Op) -> Result {
    answer(decomposer, op, op.operand(0))
}

/// An op that means the same on buffers as on lists.
fn elementwise(decomposer: &mut Decomposer<'_>, op: Op) -> Result {
    let list = op.operands().next().and_then(|first| decomposer.collections.get(&first));
    if let Some(list) = list.filter(|_| types::is_variant(op.ty())).cloned() {
        decomposer.ed.set_type(op.result(0), op.operand(0).ty());
        decomposer.collections.insert(op.result(0), list);
    }
    Ok(())
}
