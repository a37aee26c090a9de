//! Simplifies the reads and writes that stand directly in one block.

use tfmill_analysis::ResourceIdentity;
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Block, Editor, HashMap, Op, Value};

/// Gives each read the value last written, and erases writes that are overwritten.
pub fn forward_writes(ed: &mut Editor, block: Block) {
    // Handles that name the same variable count as one.
    let mut firsts: HashMap<ResourceIdentity, Value> = HashMap::default();
    let mut variable = |handle: Value| {
        ResourceIdentity::of(handle).map_or(handle, |named| *firsts.entry(named).or_insert(handle))
    };
    let mut last_writes: HashMap<Value, Op> = HashMap::default();
    for op in block.ops().collect::<Vec<_>>() {
        match op.kind() {
            tf::ReadVariableOp => {
                let Some(write) = last_writes.get(&variable(op.operand(0))) else { continue };
                let mut value = write.operand(1);
                if value.ty() != op.ty() {
                    value = tf::cast(ed.before(op), op.loc(), value, op.ty());
                }
                ed.replace_op(op, [value]);
            }
            tf::AssignVariableOp => {
                if let Some(overwritten) = last_writes.insert(variable(op.operand(0)), op) {
                    ed.erase(overwritten);
                }
            }
            _ => {
                for handle in op.walk().flat_map(Op::operands) {
                    if types::is_resource(handle.ty()) {
                        last_writes.remove(&variable(handle));
                    }
                }
            }
        }
    }
}

/// Erases the variables that nothing outside can name, and that nothing reads.
pub fn erase_unread_locals(ed: &mut Editor, block: Block) {
    let is_local = |op: &Op| match op.kind() {
        tf::MlirLocalVarOp => true,
        tf::VarHandleOp => ResourceIdentity::of(op.result(0)).is_none(),
        _ => false,
    };
    for local in block.ops().filter(is_local).collect::<Vec<_>>() {
        let is_blind = |user: Op| {
            matches!(user.kind(), tf::AssignVariableOp | tf::DestroyResourceOp)
                && user.operand(0) == local.result(0)
        };
        if local.users().all(is_blind) {
            local.users().collect::<Vec<_>>().into_iter().for_each(|user| ed.erase(user));
            ed.erase(local);
        }
    }
}
