//! Removes the `device` of every `tf` op: an IFRT program is placed as a whole.

use tfmill_ir::sym;
use tfmill_rewrite::Pass;

pub const PASS: Pass =
    Pass::on_functions("tf-device-cleanup", "Removes the devices of tf ops.", |cx, function| {
        for op in function.walk().filter(|op| op.dialect_name() == "tf") {
            cx.remove_attr(op, sym!("device"));
        }
        Ok(())
    });
