//! Wraps the `tf` ops that no dialect knows, so that they can be written as custom ops.
//!
//! `"tf.MyOp"(%x)` becomes `"tfl.custom_tf"(%x) ({ "tf.MyOp"(%arg) })`, with the same attributes.

use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Op, Point, Result, Traits};
use tfmill_rewrite::{Pass, PassContext, PassOption};

pub const PASS: Pass =
    Pass::on_functions("tfl-raise-custom-ops", "Wraps unknown ops as custom ones.", run)
        .options(&[PassOption::new("test-raise-tf-targets", "", "Ops to wrap instead.")]);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let targets = cx.list_option("test-raise-tf-targets");
    let is_custom = |op: &Op| match targets.iter().all(String::is_empty) {
        true => op.has(Traits::UNREGISTERED),
        false => targets.iter().any(|name| name == op.name()),
    };
    let is_wrapped = |op: &Op| op.parent().is_some_and(|parent| parent.is(tfl::CustomTf));
    let ops: Vec<Op> =
        function.region(0).walk().filter(is_custom).filter(|op| !is_wrapped(op)).collect();
    for op in ops {
        let wrapper =
            tfl::CustomTf.at(op.loc()).operands(op.operands()).results(op.results().types());
        let wrapper = wrapper.attrs(op.attrs()).empty_regions(1).create(cx.before(op));
        op.results().zip(wrapper.results()).for_each(|(old, new)| cx.replace_all_uses(old, new));
        let body = cx.add_block(wrapper.region(0), op.operands().types());
        cx.move_op(op, Point::End(body));
        cx.set_operands(op, body.arguments());
        tfl::Yield.at(op.loc()).operands(op.results()).create(cx.at_end(body));
    }
    Ok(())
}
