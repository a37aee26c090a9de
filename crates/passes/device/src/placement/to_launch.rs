//! Turns each op's device attribute into a launch around it.
//!
//! `%y = "tf.Neg"(%x) {device = "CPU:0"}` becomes
//! ```mlir
//! %y = "tf_device.launch"() <{device = "CPU:0"}> ({
//!   %0 = "tf.Neg"(%x)
//!   tf_device.return %0
//! })
//! ```

use tfmill_dialect_tensorflow::device;
use tfmill_dialect_tensorflow::device::attrs::{self, device_of, is_tf};
use tfmill_dialect_tensorflow::device::regions::enclose_returning;
use tfmill_ir::{Op, Result, Traits};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass =
    Pass::on_functions("tf-device-attribute-to-launch", "Wraps each placed op in a launch.", run);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for op in function.walk_post_order().filter(|&op| is_tf(op) && !op.has(Traits::TERMINATOR)) {
        if let Some(name) = device_of(op) {
            cx.remove_attr(op, attrs::device());
            let launch = device::Launch.at(op.loc()).attr(attrs::device(), name);
            enclose_returning(cx.before(op), launch, &[op], &op.results().to_vec());
        }
    }
    Ok(())
}
