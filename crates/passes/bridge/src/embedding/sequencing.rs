//! Divides a training step into four functions that run one after another: the host's work, the
//! embedding lookups, the TPU program, and the embedding updates.

use super::stages::{call, define, divide, make_computation, types_of};
use super::step::Step;
use crate::prelude::*;
use crate::support::ops::end_of;

pub const PASS: Pass = Pass::on_module(
    "tf-embedding-sequencing",
    "Runs embedding lookups, the TPU program and updates in turn.",
    run,
);

const NAMES: [&str; 4] =
    ["_func_non_tpu", "_func_sc_forward", "_func_core_tpu", "_func_sc_backward"];

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let Some(step) = Step::find(module)? else { return Ok(()) };
    let parts = divide(cx, &step)?;
    let (old, end) = (step.body.body().body_ops().collect::<Vec<_>>(), end_of(step.body.body()));
    let mut mapping = Mapping::new();
    for (part, name) in parts.iter().zip(NAMES) {
        let function = define(cx, &step, name, &types_of(&part.inputs), |ed, arguments| {
            part.copy(ed, arguments)
        });
        make_computation(cx, &step, function, |old| format!("{old}{name}"));
        let results =
            call(cx.before(end), function, part.inputs.iter().map(|&value| mapping.lookup(value)));
        mapping.insert_all(part.outputs.iter().copied(), results);
    }
    cx.set_operands(end, end.operands().map(|value| mapping.lookup(value)).collect::<Vec<_>>());
    old.into_iter().rev().for_each(|op| cx.erase(op));
    Ok(())
}
