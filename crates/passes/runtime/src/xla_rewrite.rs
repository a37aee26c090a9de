//! Turns calls that must be compiled for the CPU into launches of XLA.
//!
//! `"tf.StatefulPartitionedCall"(%const, %x, %var) {_XlaMustCompile = true, f = @f}` becomes
//! `"tf.XlaLaunchV2"(%const, %x, %var) {constants = [0], function = @f, resources = [2]}`.

use tfmill_dialect_tensorflow::tf::device_name::DeviceName;
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Op, Result, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass =
    Pass::on_functions("tfrt-xla-rewrite", "Turns compiled CPU calls into `tf.XlaLaunchV2`.", run);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let is_call = |op: &Op| matches!(op.kind(), tf::StatefulPartitionedCall | tf::PartitionedCall);
    for call in function.walk_post_order().filter(is_call) {
        if !call.flag(sym!("_XlaMustCompile")) {
            continue;
        }
        let device = DeviceName::parse(call.str_attr(sym!("device")).unwrap_or_default());
        let device = device.ok_or_else(|| call.error("'device' has invalid value"))?;
        if device.kind.is_some_and(|kind| kind != "CPU") {
            continue;
        }
        let positions = |wanted: fn(Value) -> bool| {
            let operands = call.operand_uses().filter(|operand| wanted(operand.value()));
            Attr::array(operands.map(|operand| operand.index() as i64))
        };
        (tf::XlaLaunchV2.at(call.loc()).operands(call.operands()))
            .attr(sym!("constants"), positions(|value| value.def_of(tf::Const).is_some()))
            .attr(sym!("resources"), positions(|value| types::is_resource(value.ty())))
            .optional_attr(sym!("function"), call.attr(sym!("f")))
            .optional_attr(sym!("device"), call.attr(sym!("device")))
            .replace(cx, call);
    }
    Ok(())
}
