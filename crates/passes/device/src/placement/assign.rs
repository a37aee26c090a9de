//! Gives a device to each op that has none: `"tf.Neg"(%x)` becomes `"tf.Neg"(%x) {device = "cpu"}`.

use tfmill_dialect_tensorflow::device::attrs::{self, is_tf};
use tfmill_ir::{Editor, Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

pub const SIMPLE: Pass =
    Pass::on_functions("tf-simple-device-assignment", "Gives unplaced ops one device.", simple)
        .options(&[PassOption::new("default-device", "cpu", "The device to give.")]);

pub const BY_FUNCTION: Pass = Pass::on_functions(
    "tf-device-assignment-by-func-attr",
    "Gives unplaced ops the `tf.device` of their function.",
    by_function,
);

fn simple(cx: &mut PassContext<'_>, function: Op) -> Result {
    let device = cx.text_option("default-device").to_owned();
    assign(cx, function, &device);
    Ok(())
}

fn by_function(cx: &mut PassContext<'_>, function: Op) -> Result {
    if let Some(device) = function.str_attr(sym!("tf.device")).filter(|name| !name.is_empty()) {
        assign(cx, function, device);
    }
    Ok(())
}

fn assign(ed: &mut Editor, function: Op, device: &str) {
    for op in function.walk() {
        if op.str_attr(attrs::device()).map_or(is_tf(op), str::is_empty) {
            ed.set_attr(op, attrs::device(), device);
        }
    }
}
