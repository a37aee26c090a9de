//! `"tf_device.launch_func"(%x) {device = "d", func = @f}` becomes
//! `"tf.PartitionedCall"(%x) {device = "d", f = @f}`.

use tfmill_dialect_tensorflow::device::attrs;
use tfmill_dialect_tensorflow::tf::calls::configured;
use tfmill_dialect_tensorflow::{device, tf};
use tfmill_ir::{Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-device-convert-launch-func-to-tf-call",
    "Turns outlined launches into partitioned calls.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    for launch in module.walk_post_order().filter(|op| op.is(device::LaunchFunc)) {
        configured(tf::PartitionedCall.at(launch.loc()))
            .operands(launch.operands())
            .optional_attr(sym!("f"), launch.attr(sym!("func")))
            .optional_attr(attrs::device(), launch.attr(attrs::device()))
            .replace(cx, launch);
    }
    Ok(())
}
