//! Replaces the ops that a file spells as others.

use tfmill_dialect_standard::func;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Attr, Editor, Op, Region, sym};
use tfmill_wire::flexbuffer::Flex;

pub const NUMERIC_VERIFY: &str = "NumericVerify";

pub fn respell_ops(ed: &mut Editor, module: Op) {
    for op in module.walk_post_order() {
        match op.kind() {
            tfl::If => _ = functional_if(ed, op),
            tfl::NumericVerify => numeric_verify(ed, op),
            tfl::quantfork::Stats => _ = crate::ranges::store(ed, op),
            _ => {}
        }
    }
}

/// The call that is all that a region does.
pub fn only_call(region: Region) -> Option<Op> {
    let block = region.entry()?;
    let call = block.first().filter(|call| call.is(func::Call) && call.next() == block.last())?;
    block.last()?.operands().eq(call.results()).then_some(call)
}

fn functional_if(ed: &mut Editor, op: Op) -> Option<()> {
    let (then, otherwise) = (only_call(op.region(0))?, only_call(op.region(1))?);
    then.operands().eq(otherwise.operands()).then_some(())?;
    (tf::If.at(op.loc()).operands(op.operands().chain(then.operands())))
        .attrs(op.discardable_attrs())
        .attr(sym!("then_branch"), then.attr(sym!("callee"))?)
        .attr(sym!("else_branch"), otherwise.attr(sym!("callee"))?)
        .attr(sym!("is_stateless"), false)
        .replace(ed, op);
    Some(())
}

fn numeric_verify(ed: &mut Editor, op: Op) {
    let options = Flex::map([
        ("tolerance", Flex::Float(op.float_attr(sym!("tolerance")).unwrap_or(0.1) as f32)),
        ("log_if_failed", Flex::Bool(op.flag(sym!("log_if_failed")))),
    ]);
    (tfl::Custom.at(op.loc()).operands(op.operands()))
        .attr(sym!("custom_code"), Attr::string(NUMERIC_VERIFY))
        .attr(sym!("custom_option"), attrs::const_bytes(&options.encode()))
        .replace(ed, op);
}
