//! The quantizer's passes over `tf.XlaCallModule` ops whose modules have been opened.

pub mod outline;
pub mod restore_names;
pub mod to_call;
pub mod unwrap;

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Op, sym};

/// Each call, with its entry function.
fn opened_calls(module: Op) -> Vec<(Op, Function)> {
    let calls = module.walk().filter(|op| op.is(tf::XlaCallModule));
    calls.filter_map(|op| Some((op, Function::named_by(op, sym!("_entry_function"))?))).collect()
}

/// With several platforms, the entry function first takes the number of the one that it runs on.
fn takes_platform(call: Op) -> bool {
    call.attr(sym!("platforms")).and_then(Attr::as_array).is_some_and(|all| all.len() > 1)
}
