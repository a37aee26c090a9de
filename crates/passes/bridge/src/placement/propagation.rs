//! Puts identities, shapes and TF1 control flow on the TPU core that all their operands are on, so
//! that values do not go to the host and back.

use crate::prelude::*;
use crate::support::devices::{device_of_value, is_of_kind};
use crate::support::ops::end_of;

pub const PASS: Pass = Pass::on_functions(
    "tf-tpu-device-propagation",
    "Keeps values on their TPU core through ops that only pass them on.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let Some(graph) = function
        .region(0)
        .only_block()
        .and_then(holders::only_op)
        .filter(|op| op.is(executor::Graph))
    else {
        return Ok(());
    };
    let mut pending: Vec<Op> = graph.body().body_ops().collect();
    pending.reverse();
    while let Some(node) = pending.pop() {
        let op = executor::wrapped_op(node).unwrap_or(node);
        let Some(core) = core_for(op) else { continue };
        cx.set_attr(op, attrs::device(), core);
        let mut placed = node;
        if op.is(executor::NextIterationSink)
            && let Some(source) = op.operand(0).def()
        {
            cx.set_attr(source, attrs::device(), core);
            placed = source;
        }
        pending.extend(placed.users().filter_map(|user| graph.body().ancestor_of(user)));
    }
    let Some(function) = Function::new(function) else { return Ok(()) };
    let mut dicts = function.all_result_attrs();
    for (value, dict) in end_of(graph.body()).operands().zip(&mut dicts) {
        let is_unset = dict.get(sym!("tf.device")).and_then(Attr::as_str).is_none_or(str::is_empty);
        if let Some(core) = core_of(value).filter(|_| is_unset) {
            *dict = dict.with(sym!("tf.device"), core);
        }
    }
    function.set_all_result_attrs(cx, &dicts);
    Ok(())
}

fn core_of(value: Value) -> Option<&'static str> {
    let name = match value.def() {
        Some(node) if node.is(executor::NextIterationSource) => device_of(node)
            .filter(|&name| executor::sink_of(node).and_then(device_of) == Some(name)),
        Some(node) => device_of(executor::wrapped_op(node).unwrap_or(node)),
        None => device_of_value(value),
    };
    name.filter(|name| is_of_kind(name, "TPU"))
}

/// The core for an op that has no device yet.
fn core_for(op: Op) -> Option<&'static str> {
    let mut operands = executor::data_operands(op).to_vec();
    match op.kind() {
        _ if device_of(op).is_some() => return None,
        executor::NextIterationSink if device_of(op.operand(0).def()?).is_none() => {
            operands = vec![op.operand(1)]
        }
        // A loop's condition is computed on the host wherever its values are.
        executor::Switch => operands.retain(|value| value.def_of(executor::LoopCond).is_none()),
        tf::Identity
        | tf::IdentityN
        | tf::Shape
        | executor::Enter
        | executor::Exit
        | executor::Merge => {}
        _ => return None,
    }
    let [core] = distinct(operands.into_iter().map(core_of))[..] else { return None };
    core
}
