//! Chooses the default branch of each `tf.Case` that picks an implementation by `tf.DeviceIndex`.

use tfmill_dialect_standard::arith;

use crate::prelude::*;

pub const PASS: Pass = Pass::on_functions(
    "tf-device-index-selector",
    "Chooses the implementation that suits any device.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for op in ops_of_kind(function, tf::DeviceIndex)
        .into_iter()
        .filter(|op| op.users().all(|user| user.is(tf::Case)))
    {
        let names = op.attr(sym!("device_names")).and_then(Attr::as_array).unwrap_or_default();
        let index = Attr::dense_ints(Type::i32(), &[], &[names.len() as i64]);
        arith::Constant
            .at(op.loc())
            .attr(sym!("value"), index)
            .result(Type::tensor(&[], Type::i32()))
            .replace(cx, op);
    }
    Ok(())
}
