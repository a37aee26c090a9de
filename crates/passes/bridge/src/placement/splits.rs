//! Gives each `tf.Split` without a device the `_class` of the op that it splits, so that only the
//! parts leave that op's device.

use crate::prelude::*;

pub const PASS: Pass =
    Pass::on_functions("tf-tpu-colocate-splits", "Colocates each split with its input.", run);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let class = sym!("_class");
    for split in ops_of_kind(function, tf::Split)
        .into_iter()
        .filter(|&op| device_of(op).is_none() && !op.has_attr(class))
    {
        if let Some(group) = split
            .operand(1)
            .def()
            .and_then(executor::wrapped_op)
            .and_then(|source| source.attr(class))
        {
            cx.set_attr(split, class, group);
        }
    }
    Ok(())
}
