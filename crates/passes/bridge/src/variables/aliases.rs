//! Gives `tf.aliasing_output` to each argument of a cluster that is read from the variable which a
//! result is written to. XLA may then update it in place.

use super::{only_assignment, unambiguous};
use crate::prelude::*;

pub const PASS: Pass = Pass::on_module(
    "tf-device-mark-input-output-aliases",
    "Pairs the arguments and results that are one variable.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    for cluster in ops_of_kind(module, device::ClusterFunc) {
        let Some(function) = cluster.callee().and_then(Function::new) else { continue };
        let variable = |value: Value| {
            Some(value.def_of(tf::ReadVariableOp).filter(|_| value.has_one_use())?.operand(0))
        };
        let reads = unambiguous(
            cluster
                .operand_uses()
                .filter_map(|operand| Some((variable(operand.value())?, operand.index()))),
        );
        let writes = unambiguous(
            cluster
                .results()
                .filter_map(|result| Some((only_assignment(result)?.operand(0), result.index()))),
        );
        let mut dicts = function.all_arg_attrs();
        for (variable, input) in reads {
            if let (Some(&output), Some(dict)) = (writes.get(&variable), dicts.get_mut(input)) {
                *dict = dict.with(sym!("tf.aliasing_output"), output as i64);
            }
        }
        function.set_all_arg_attrs(cx, &dicts);
    }
    Ok(())
}
