//! Passes variables to IFRT programs by key, so that they are copied to the devices once. That holds
//! for those that only a checkpoint fills.
//!
//! `"tf.IfrtCall"("tf.ReadVariableOp"(%h))` becomes
//! ```mlir
//! %key, %value = "tf.IfrtLoadVariable"(%h)
//! "tf.IfrtCall"(%key) {variable_arg_indices = [0]}
//! ```

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Op, Result, Type, Use, sym};
use tfmill_rewrite::{Pass, PassContext};

use super::variable_indices;
use crate::effects::written_handles;

pub const PASS: Pass = Pass::on_module(
    "sink-variable-as-named-array",
    "Passes variables to IFRT programs by key.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let written =
        written_handles(module, module.walk().filter(|op| !op.is(tf::IfrtRestoreVariableOp)));
    let is_loaded = |op: &Op| op.is(tf::ReadVariableOp) && !written.contains(&op.operand(0));
    for read in module.walk_post_order().filter(is_loaded) {
        let (on_device, on_host): (Vec<Use>, Vec<Use>) =
            read.result(0).uses().partition(|operand| operand.user().is(tf::IfrtCall));
        let load = (tf::IfrtLoadVariable.at(read.loc()).operands(read.operands()))
            .results([Type::tensor(&[], types::string()), read.ty()])
            .attr(sym!("used_by_host"), !on_host.is_empty())
            .create(cx.before(read));
        for operand in on_device {
            let mut indices = operand.user().ints_attr(variable_indices()).unwrap_or_default();
            indices.push(operand.index() as i64);
            indices.sort_unstable();
            let indices = Attr::array(indices.into_iter().map(|index| index as i32));
            cx.set_attr(operand.user(), variable_indices(), indices);
            cx.set_use(operand, load.result(0));
        }
        cx.replace_op(read, [load.result(1)]);
    }
    Ok(())
}
