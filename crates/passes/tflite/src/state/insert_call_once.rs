//! Makes each exported function run the model's initializers, the first time that any is called.
//!
//! ```mlir
//! "tfl.call_once"() <{session_init_function = "init"}> : () -> ()
//! ```

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::saved_model;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tfl-insert-call-once-op",
    "Makes exported functions run the initializers once.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let initializers = saved_model::initializers(module);
    let is_entry = |function: &Function| {
        (saved_model::is_exported(**function) || function.has_attr(sym!("tf.entry_function")))
            && !initializers.iter().any(|other| **other == **function)
    };
    for function in Function::all_in(module).filter(is_entry) {
        for initializer in initializers.iter().rev() {
            let name = Attr::string(initializer.name().as_str());
            let call = tfl::CallOnce.at(function.loc()).attr(sym!("session_init_function"), name);
            call.create(cx.at_start(function.body()));
        }
    }
    Ok(())
}
