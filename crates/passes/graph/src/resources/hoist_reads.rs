//! `mill-hoist-variable-reads`: where a loop or branch only reads its variables, reads them before
//! it and passes their values instead.
//!
//! ```mlir
//! "tf.If"(%flag, %handle) {then_branch = @reads_its_argument, ..}
//! ```
//! becomes
//! ```mlir
//! %value = "tf.ReadVariableOp"(%handle)
//! "tf.If"(%flag, %value) {then_branch = @uses_its_argument, ..}
//! ```
//!
//! The functions are copied, since others may call them. `symbol-dce` removes the originals.

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Editor, HashMap, Name, Op, Result, Type, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "mill-hoist-variable-reads",
    "Passes variables by value to loops and branches that only read them.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    // A callee that makes a handle of its own could write any variable.
    let mut callees = Function::all_in(module).filter(|function| !function.is_public());
    if callees.any(|function| function.walk().any(|op| op.is(tf::VarHandleOp))) {
        return Ok(());
    }
    let users = module.symbol_users();
    let mut pending: Vec<Op> = module.walk().filter(|&op| is_control_flow(op)).collect();
    while let Some(op) = pending.pop() {
        // Once an inner loop takes values, the one around it may only read.
        if hoist(cx, op).is_some() {
            let outer = Function::around(op).and_then(|function| users.get(&function.name()));
            pending.extend(outer.into_iter().flatten().filter(|&&op| is_control_flow(op)));
        }
    }
    Ok(())
}

fn is_control_flow(op: Op) -> bool {
    matches!(op.kind(), tf::If | tf::Case | tf::While)
}

fn hoist(ed: &mut Editor, op: Op) -> Option<()> {
    // The first operand of a branch chooses it, and is not passed on.
    let skipped = usize::from(!op.is(tf::While));
    let passed = op.operands().skip(skipped).enumerate();
    let handles: Vec<(usize, Value)> =
        passed.filter(|(_, value)| types::is_resource(value.ty())).collect();
    let gives_handles = op.results().types().any(types::is_resource);
    (!handles.is_empty() && (op.is(tf::While) || !gives_handles)).then_some(())?;

    let mut symbols = Vec::new();
    op.for_each_symbol_ref(&mut |symbol| symbols.push(symbol));
    let callees = symbols.into_iter().map(|symbol| Function::new(op.resolve(symbol)?));
    let callees: Vec<Function> = callees.collect::<Option<_>>()?;
    let held =
        handles.iter().map(|&(index, handle)| Some((index, held_type(handle, index, &callees)?)));
    let held: Vec<(usize, Type)> = held.collect::<Option<_>>()?;
    callees.iter().all(|&callee| only_reads(callee, op.is(tf::While))).then_some(())?;

    let mut copies: HashMap<Name, Name> = HashMap::default();
    for callee in callees {
        copies.entry(callee.name()).or_insert_with(|| copy_by_value(ed, callee, &held).name());
    }
    let renamed = op
        .attrs()
        .as_attr()
        .replace_nested(&mut |attr| copies.get(&attr.as_symbol()?).copied().map(Attr::symbol));
    ed.set_attrs(op, renamed.as_dict()?);
    for (&(index, handle), &(_, ty)) in handles.iter().zip(&held) {
        let value = tf::ReadVariableOp.at(op.loc()).operand(handle).result(ty).value(ed.before(op));
        ed.set_operand(op, skipped + index, value);
        if op.is(tf::While) {
            ed.replace_all_uses(op.result(index), handle);
            ed.set_type(op.result(index), ty);
        }
    }
    Some(())
}

/// What the handle's type says that it holds, or else what a callee reads from it.
fn held_type(handle: Value, index: usize, callees: &[Function]) -> Option<Type> {
    types::only_subtype(handle.ty()).or_else(|| {
        let arguments = callees.iter().filter_map(|callee| callee.arguments().get(index));
        Some(arguments.flat_map(Value::users).find(|user| user.is(tf::ReadVariableOp))?.ty())
    })
}

/// Whether every handle is only read, or in a loop's body also returned in its own place.
fn only_reads(callee: Function, is_loop: bool) -> bool {
    let mut handles = callee.arguments().filter(|argument| types::is_resource(argument.ty()));
    let mut returned =
        callee.returns().flat_map(Op::operands).filter(|value| types::is_resource(value.ty()));
    callee.entry().is_some()
        && returned.all(|value| value.def().is_none())
        && handles.all(|handle| {
            handle.uses().all(|operand| match operand.user().kind() {
                tf::ReadVariableOp => true,
                func::Return => is_loop && operand.index() == handle.index(),
                _ => false,
            })
        })
}

fn copy_by_value(ed: &mut Editor, callee: Function, held: &[(usize, Type)]) -> Function {
    let copy = callee.duplicate(ed, &callee.name());
    for &(index, ty) in held {
        let argument = copy.body().argument(index);
        let reads: Vec<Op> = argument.users().filter(|user| user.is(tf::ReadVariableOp)).collect();
        ed.set_type(argument, ty);
        reads.into_iter().for_each(|read| ed.replace_op(read, [argument]));
    }
    // These would still give the handles' shapes.
    ed.remove_attr(*copy, sym!("tf._input_shapes"));
    copy.sync_signature(ed);
    copy
}
