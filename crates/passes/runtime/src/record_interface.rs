//! Notes on each public function the names and types of its inputs and outputs, which lowering
//! erases. `tfmill run` reads them.
//!
//! `func.func @f(%x: tensor<f32>)` gets `tf_mlrt.interface = {inputs = ["x"], outputs = [], type = ..}`.

use tfmill_dialect_runtime::interface;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::Interface;
use tfmill_ir::{Op, Result};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "mill-mlrt-record-interface",
    "Notes the names and types of inputs and outputs.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let is_new = |f: &Function| f.is_public() && interface::ports(**f).is_none();
    for function in Function::all_in(module).filter(is_new) {
        let Interface { inputs, outputs, .. } = Interface::of(function);
        let inputs = inputs.into_iter().zip(function.inputs().iter().copied()).collect();
        let outputs = outputs.into_iter().zip(function.outputs().iter().copied()).collect();
        interface::set_ports(cx, *function, &[inputs, outputs]);
    }
    Ok(())
}
