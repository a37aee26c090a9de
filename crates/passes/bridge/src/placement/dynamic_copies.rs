//! Places `tf.TPUCopyWithDynamicShape` on the core that receives the copy.

use crate::prelude::*;
use crate::support::devices::{LOCAL_CPU, core_alias, host_alias};
use crate::support::ops::is_execute;

pub const EXTRACT: Pass = Pass::on_functions(
    "tf-extract-tpu-copy-with-dynamic-shape-op",
    "Moves dynamic copies from the host's launch to the core's.",
    extract,
);

pub const COLOCATE: Pass = Pass::on_module(
    "tf-colocate-tpu-copy-with-dynamic-shape",
    "Gives dynamic copies the device of the program that they feed.",
    colocate,
);

fn extract(cx: &mut PassContext<'_>, function: Op) -> Result {
    for copy in ops_of_kind(function, tf::TPUCopyWithDynamicShape) {
        let host = copy
            .parent()
            .filter(|op| op.is(device::Launch))
            .ok_or_else(|| copy.error("is not in a launch"))?;
        if !copy.users().all(|user| user.is(device::Return)) {
            continue;
        }
        let core = match device_of(host).unwrap_or_default() {
            LOCAL_CPU => LOCAL_CPU.replace("CPU", "TPU"),
            name if name == host_alias(0) => core_alias(0),
            name => {
                return Err(copy.error(format_args!("device is not a recognized host 0: {name}")));
            }
        };
        let old = returned(host.body());
        // Any results beyond those that the block returns would be mistaken for the added ones.
        let host = if host.results().skip(old.len()).all(Value::is_unused) {
            holders::retain_results(cx, host, |result| result.index() < old.len())
        } else {
            host
        };
        check_results(host)?;
        let inner = distinct(copy.operands().filter(|&value| host.region(0).defines(value)));
        let host = holders::add_results(cx, host, &inner);
        let mut outside = Mapping::new();
        outside.insert_all(inner, host.results().skip(old.len()));
        let moved = cx.after(host).clone_op(copy, &mut outside);
        let on_core = launch(cx, moved, &core);
        let is_copied =
            |result: Value| old.get(result.index()).is_some_and(|value| value.def() == Some(copy));
        for result in host.results().filter(|&result| is_copied(result)) {
            cx.replace_all_uses(result, on_core.result(old[result.index()].index()));
        }
        holders::retain_results(cx, host, |result| !is_copied(result));
        cx.erase(copy);
    }
    Ok(())
}

fn colocate(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mut seen = HashSet::default();
    for execute in module.walk_post_order().filter(|&op| is_execute(op)) {
        let Some(name) = device_of(execute) else { continue };
        let mut pending = execute.operands().to_vec();
        while let Some(value) = pending.pop() {
            let Some(source) = value.def().filter(|&source| seen.insert(source)) else { continue };
            match source.kind() {
                tf::TPUCopyWithDynamicShape => cx.set_attr(source, attrs::device(), name),
                executor::Island => pending.extend(returned(source.body())),
                _ => pending.extend(source.operands()),
            }
        }
    }
    Ok(())
}
