//! Answers the questions that a graph asks about its device.
//!
//! `tf.StatelessRandomGetAlg()` becomes the number of the device's random generator.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Op, Result, Type};
use tfmill_rewrite::{Pass, PassContext, PassOption};

pub const PASS: Pass = Pass::on_functions(
    "tfxla-device-specific-transforms",
    "Replaces ops that depend on the device.",
    run,
)
.options(&[PassOption::new("device-type", "", "Such as XLA_CPU_JIT.")]);

const PHILOX: i64 = 1;
const CHOSEN_BY_XLA: i64 = 3;

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let algorithm = match cx.text_option("device-type") {
        "" => return Ok(()),
        "XLA_CPU_JIT" | "XLA_GPU_JIT" => PHILOX,
        _ => CHOSEN_BY_XLA,
    };
    for op in function.walk_post_order().filter(|op| op.is(tf::StatelessRandomGetAlg)) {
        let number =
            tf::constant(cx.before(op), op.loc(), Attr::dense_ints(Type::i32(), &[], &[algorithm]));
        let number =
            if number.ty() == op.ty() { number } else { tf::cast(cx, op.loc(), number, op.ty()) };
        cx.replace_op(op, [number]);
    }
    Ok(())
}
