//! Replaces each launch with the ops in it, which get its device as an attribute.
//!
//! ```mlir
//! %y = "tf_device.launch"() <{device = "CPU:0"}> ({
//!   %0 = "tf.Neg"(%x)
//!   tf_device.return %0
//! })
//! ```
//! becomes `%y = "tf.Neg"(%x) {device = "CPU:0"}`.

use tfmill_dialect_tensorflow::device::attrs::{self, is_tf};
use tfmill_dialect_tensorflow::device::regions::{dissolve, returned};
use tfmill_dialect_tensorflow::{device, executor};
use tfmill_ir::{Attr, Editor, Op, Result, ensure, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

pub const PASS: Pass =
    Pass::on_functions("tf-launch-to-device-attribute", "Turns launches into attributes.", run)
        .options(&[PassOption::new(
            "legacy-graph-export",
            "true",
            "If false, also give each op its own island, without control edges.",
        )]);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for launch in function.walk_post_order().filter(|op| op.is(device::Launch)) {
        annotate(cx, launch)?;
        dissolve(cx, launch)?;
    }
    if !cx.option::<bool>("legacy-graph-export")? {
        for island in function.walk_post_order().filter(|op| op.is(executor::Island)) {
            split(cx, island);
        }
    }
    Ok(())
}

fn annotate(ed: &mut Editor, launch: Op) -> Result {
    let wanted = launch.str_attr(attrs::device()).unwrap_or_default();
    let branch = sym!("_parallel_execution_ids");
    for op in launch.walk().filter(|&op| is_tf(op)) {
        let Some(own) = op.attr(attrs::device()).map_or(Some(""), Attr::as_str) else {
            let own = op.attr(attrs::device()).unwrap_or_else(Attr::unit);
            return Err(launch.error(format!(
                "inner op has bad 'device' attribute, got {own} but expected a string"
            )));
        };
        ensure!(
            launch,
            own.is_empty() || own == wanted,
            "inner op has conflicting 'device' attribute, got '{own}' but expected '{wanted}'"
        );
        ed.set_attr(op, attrs::device(), wanted);
        if let Some(ids) = launch.attr(branch) {
            ed.set_attr(op, branch, ids);
        }
    }
    Ok(())
}

/// `tf-executor-update-control-dependencies` is expected to order the new islands.
fn split(ed: &mut Editor, island: Op) {
    let body = island.body();
    if executor::wrapped_op(island).is_some() {
        return;
    }
    for op in body.body_ops() {
        let own = executor::wrap(ed.before(island), op, []);
        for (inner, outer) in op.results().zip(own.results()) {
            ed.replace_uses_if(inner, outer, |operand| operand.user().parent() != Some(own));
        }
    }
    for (result, value) in island.results().zip(returned(body)) {
        ed.replace_all_uses(result, value);
    }
    let control = executor::control_result(island);
    for user in control.users().collect::<Vec<_>>() {
        ed.retain_operands(user, |_, value| value != control);
    }
    ed.erase(island);
}
