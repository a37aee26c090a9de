//! Copies constants to where they are used, so that they need not cross between devices.

use tfmill_dialect_tensorflow::device::attrs;
use tfmill_dialect_tensorflow::{device, tf};
use tfmill_ir::{Attr, HashMap, Mapping, Op, Result, Use, Value};
use tfmill_rewrite::{Pass, PassContext};

/// A `tf.Const` without a device becomes one copy for each device that its users have.
pub const ASSIGN: Pass = Pass::on_module(
    "constant-op-device-assignment",
    "Copies each unplaced constant to the devices of its users.",
    assign,
);

/// A `tf.Const` that a `tf_device.cluster` captures is copied to the top of that cluster.
pub const SINK: Pass = Pass::on_functions(
    "tf-device-constant-sinking",
    "Copies constants into the clusters that use them.",
    sink,
);

fn assign(cx: &mut PassContext<'_>, module: Op) -> Result {
    let is_unplaced = |op: &Op| op.is(tf::Const) && !op.has_attr(attrs::device());
    for constant in module.walk_post_order().filter(is_unplaced) {
        let mut copies: HashMap<Attr, Value> = HashMap::default();
        for operand in constant.result(0).uses().collect::<Vec<Use>>() {
            let Some(device) = operand.user().attr(attrs::device()) else { continue };
            let copy = *copies.entry(device).or_insert_with(|| {
                let copy = cx.before(constant).clone_op(constant, &mut Mapping::new());
                cx.set_attr(copy, attrs::device(), device);
                copy.result(0)
            });
            cx.set_use(operand, copy);
        }
        if constant.is_unused() {
            cx.erase(constant);
        }
    }
    Ok(())
}

fn sink(cx: &mut PassContext<'_>, function: Op) -> Result {
    for cluster in function.walk_post_order().filter(|op| op.is(device::Cluster)) {
        for constant in cluster.region(0).captures().iter().filter_map(|v| v.def_of(tf::Const)) {
            let copy = cx.at_start(cluster.body()).clone_op(constant, &mut Mapping::new());
            let is_inside = |operand: Use| cluster.contains(operand.user());
            cx.replace_uses_if(constant.result(0), copy.result(0), is_inside);
            if constant.is_unused() {
                cx.erase(constant);
            }
        }
    }
    Ok(())
}
