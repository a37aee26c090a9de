//! `tf-stack-ops-decomposition`: a stack becomes two local variables, a buffer and a size.
//!
//! ```mlir
//! %top = "tf.StackPopV2"(%stack)
//! ```
//! becomes, in outline,
//! ```mlir
//! %last = "tf.Sub"("tf.ReadVariableOp"(%size), 1)
//! %top = "tf.Reshape"("tf.Slice"("tf.ReadVariableOp"(%buffer), %last))
//! "tf.AssignVariableOp"(%size, %last)
//! ```

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Result, Type};
use tfmill_rewrite::Pass;

use super::walk::{Decomposer, decompose};
use super::{Collection, Kind, Mode, all_companions, buffer, element_shape};

pub const PASS: Pass = Pass::on_module(
    "tf-stack-ops-decomposition",
    "Turns stacks into local variables of a static shape.",
    |cx, module| decompose(cx, module, &STACKS),
);

static STACKS: Kind = Kind {
    suffix: "_stack_decomposed",
    is_value: false,
    hides_callees: false,
    rewrite,
    companions_for_call: all_companions,
};

fn rewrite(decomposer: &mut Decomposer<'_>, op: Op) -> Result {
    match op.kind() {
        tf::StackV2 => create(decomposer, op)?,
        tf::StackPushV2 => push(decomposer, op)?,
        tf::StackPopV2 => pop(decomposer, op)?,
        tf::StackCloseV2 => decomposer.ed.erase(op),
        _ => {}
    }
    Ok(())
}

fn create(decomposer: &mut Decomposer<'_>, op: Op) -> Result {
    let pushed = |user: Op| {
        let ty = user.is(tf::StackPushV2).then(|| user.operand(1).ty())?;
        Some((ty.static_shape()?, ty.element()))
    };
    let (shape, element) = element_shape::from_accesses(op.result(0), pushed)
        .ok_or_else(|| op.error("cannot infer element shape of stack"))?;
    let ty = buffer::type_for(op, op.operand(0), shape, element)?;

    let mut emit = decomposer.before(op);
    let zeros = emit.zeros(ty);
    let stack = emit.local_variable(ty);
    let size = emit.local_variable(Type::tensor(&[1], Type::i32()));
    let empty = emit.vector(&[0]);
    emit.assign(size, empty);
    emit.assign(stack, zeros);
    decomposer.collections.insert(stack, Collection::sized(size, Mode::Plain));
    decomposer.replace(op, &[stack]);
    Ok(())
}

fn push(decomposer: &mut Decomposer<'_>, op: Op) -> Result {
    let size = decomposer.collection(op, "unknown stack")?.size();
    let (stack, element) = (op.operand(0), op.operand(1));
    let mut emit = decomposer.before(op);
    let (buffer, index) = (emit.load(stack), emit.load(size));
    let buffer = emit.with_element(buffer, index, element);
    emit.assign(stack, buffer);
    let grown = emit.incremented(index);
    emit.assign(size, grown);
    decomposer.replace(op, &[element]);
    Ok(())
}

fn pop(decomposer: &mut Decomposer<'_>, op: Op) -> Result {
    let size = decomposer.collection(op, "unknown stack")?.size();
    let mut emit = decomposer.before(op);
    let (buffer, count) = (emit.load(op.operand(0)), emit.load(size));
    let last = emit.decremented(count);
    let element = emit.element(buffer, last);
    emit.assign(size, last);
    decomposer.replace(op, &[element]);
    Ok(())
}
