//! Has the inputs of IFRT programs made in the memory of the TPU's host, so that they need no copy.
//!
//! The producer of `%x` in `"tf.IfrtCall"(%x)` gets `tf_mlrt.custom_device = "tpu_host_device"`.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Result};
use tfmill_rewrite::{Pass, PassContext};

use super::variable_indices;
use crate::tpu_inputs::place_on_tpu_host;

pub const PASS: Pass = Pass::on_functions(
    "tf-mlrt-ifrt-set-tpu-host-allocator",
    "Computes the inputs of IFRT programs in the memory of the TPU's host.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for call in function.walk().filter(|op| op.is(tf::IfrtCall)) {
        let variables = call.ints_attr(variable_indices()).unwrap_or_default();
        let inputs =
            (0..).zip(call.operands()).filter(|(index, _)| variables.binary_search(index).is_err());
        for producer in inputs.filter_map(|(_, value)| value.def()) {
            if producer.dialect_name() == "tf" {
                place_on_tpu_host(cx, producer);
            }
        }
    }
    Ok(())
}
