//! Lets the host go on while a variable loads, up to the first op that needs its value.
//!
//! `%key, %x = "tf.IfrtLoadVariable"(%h)` becomes `%key, %future = "tf_mlrt.tf_ifrt_load_variable"(%h)`,
//! and later `%x = "tf_mlrt.tf_await"(%future)`.

use tfmill_dialect_runtime::{mlrt, tf_mlrt};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Result};
use tfmill_rewrite::{Pass, PassContext};

use crate::build::await_when_needed;

pub const PASS: Pass = Pass::on_functions(
    "tf-mlrt-rewrite-ifrt-load-variable",
    "Loads IFRT variables through futures.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for load in function.walk_post_order().filter(|op| op.is(tf::IfrtLoadVariable)) {
        let new = tf_mlrt::TfIfrtLoadVariable
            .at(load.loc())
            .operands(load.operands())
            .attrs(load.attrs());
        let new = new.results([load.result(0).ty(), mlrt::future()]).create(cx.before(load));
        cx.replace_all_uses(load.result(0), new.result(0));
        await_when_needed(cx, load.result(1), new.result(1));
        cx.erase(load);
    }
    Ok(())
}
