//! Makes `tf.XlaCallModule` ops.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Dict, NewOp, sym};

const CALL_VERSION: i64 = 9;
/// The one that TensorFlow 2.21 writes.
const STABLEHLO_VERSION: &str = "1.13.4";

/// A call whose module is not packed yet, but is `function`. It still needs its operands.
pub fn opened(function: Function, platforms: &[&str]) -> NewOp {
    let none = Attr::array::<Attr>([]);
    let shapes = function.outputs().iter().map(|ty| types::shape_attr(ty.shape()));
    let module_attrs = Dict::new([(sym!("jax.uses_shape_polymorphism"), true.into())]);
    (tf::XlaCallModule.at(function.loc()).results(function.outputs().iter().copied()))
        .attr(sym!("Sout"), Attr::array(shapes))
        .attr(sym!("dim_args_spec"), none)
        .attr(sym!("disabled_checks"), none)
        .attr(sym!("function_list"), none)
        .attr(sym!("has_token_input_output"), false)
        .attr(sym!("module"), Attr::string(""))
        .attr(sym!("platforms"), Attr::array(platforms.iter().map(Attr::string)))
        .attr(sym!("use_shardy_partitioner"), false)
        .attr(sym!("version"), CALL_VERSION)
        .attr(sym!("_entry_function"), function.symbol())
        .attr(sym!("_stablehlo_module_attrs"), module_attrs.as_attr())
        .attr(sym!("_stablehlo_version"), Attr::string(STABLEHLO_VERSION))
}
