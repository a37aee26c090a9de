//! Replaces a read of a variable with the value that the same block last gave it, and drops
//! variables that nothing reads then. A SavedModel hands each asset's path over in such a variable.
//!
//! ```text
//! tf.AssignVariableOp(v, x); tf.ReadVariableOp(v)  =>  x
//! ```

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Block, Editor, HashMap, HashSet, Op, Result, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "mill-forward-variables",
    "Replaces reads of variables with the values that were just assigned.",
    run,
);

type Variable = [Option<Attr>; 2];

fn variable(handle: Value) -> Option<Variable> {
    let op = handle.def_of(tf::VarHandleOp)?;
    Some([sym!("container"), sym!("shared_name")].map(|name| op.attr(name)))
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    Function::all_in(module).filter_map(Function::entry).for_each(|block| forward(cx, block));

    let handles: Vec<Op> = module.walk().filter(|op| op.is(tf::VarHandleOp)).collect();
    let may_be_read = |handle: &&Op| handle.users().any(|user| !user.is(tf::AssignVariableOp));
    let needed: HashSet<_> =
        handles.iter().filter(may_be_read).map(|op| variable(op.result(0))).collect();
    for handle in handles.into_iter().filter(|op| !needed.contains(&variable(op.result(0)))) {
        handle.users().collect::<Vec<_>>().into_iter().for_each(|assign| cx.erase(assign));
        cx.erase(handle);
    }
    Ok(())
}

fn forward(ed: &mut Editor, block: Block) {
    let mut values: HashMap<Variable, Value> = HashMap::default();
    for op in block.ops() {
        match (op.kind(), op.operands().next().and_then(variable)) {
            (tf::AssignVariableOp, Some(variable)) => _ = values.insert(variable, op.operand(1)),
            (tf::ReadVariableOp, Some(variable)) => {
                let known = *values.entry(variable).or_insert(op.result(0));
                if known != op.result(0) && known.ty() == op.ty() {
                    ed.replace_op(op, [known]);
                }
            }
            _ if op.effects().is_none() || op.operands().types().any(types::is_resource) => {
                values.clear()
            }
            _ => {}
        }
    }
}
