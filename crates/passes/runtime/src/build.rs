//! Small pieces of IR that several passes make.

use tfmill_dialect_runtime::tf_mlrt;
use tfmill_dialect_standard::Function;
use tfmill_ir::{Editor, Loc, Name, NewOp, Op, OpKind, Type, Value, Visibility, sym};

/// A function at the insertion point. The editor is left inside it.
pub fn private_function(
    ed: &mut Editor,
    loc: Loc,
    name: Name,
    inputs: &[Type],
    outputs: &[Type],
) -> Function {
    let function = Function::create(ed, loc, name, inputs, outputs);
    ed.set_visibility(*function, Visibility::Private);
    ed.at_end(function.body());
    function
}

/// The start of a `tf.PartitionedCall` or its stateful twin.
pub fn partitioned_call(kind: OpKind, loc: Loc, callee: Function) -> NewOp {
    let unset = [sym!("config"), sym!("config_proto"), sym!("executor_type")];
    let call = kind.at(loc).attr(sym!("f"), callee.symbol());
    unset.into_iter().fold(call, |call, name| call.attr(name, ""))
}

pub fn await_tensor(ed: &mut Editor, loc: Loc, future: Value, ty: Type) -> Value {
    tf_mlrt::TfAwait.at(loc).operand(future).result(ty).value(ed)
}

/// Replaces `tensor` with what `future` holds, which is awaited just before its first use.
pub fn await_when_needed(ed: &mut Editor, tensor: Value, future: Value) {
    let Some(def) = tensor.def().filter(|_| !tensor.is_unused()) else { return };
    let users = tensor.users().map(|user| def.block().and_then(|block| block.ancestor_of(user)));
    let first = users.collect::<Option<Vec<Op>>>().and_then(earliest).unwrap_or(def);
    let awaited = await_tensor(ed.before(first), def.loc(), future, tensor.ty());
    ed.replace_all_uses(tensor, awaited);
}

/// The first of some ops of one block.
pub fn earliest(ops: impl IntoIterator<Item = Op>) -> Option<Op> {
    ops.into_iter().reduce(|a, b| if b.is_before(a) { b } else { a })
}
