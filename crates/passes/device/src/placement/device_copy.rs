//! Removes identities that do not copy their operands to another device.
//!
//! ```mlir
//! %a = "tf.Neg"(%x) {device = "gpu"}
//! %b = "tf.Identity"(%a) {device = "gpu"}
//! ```
//! leaves only `%a`.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::device::attrs;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Op, Result, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass =
    Pass::on_functions("tf-tensor-device-copy", "Removes identities that stay on one device.", run);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let is_identity = |op: &Op| matches!(op.kind(), tf::Identity | tf::IdentityN);
    for identity in function.walk_post_order().filter(is_identity) {
        let target = identity.attr(attrs::device());
        if identity.operands().all(|source| is_on(source, target)) {
            cx.replace_op(identity, identity.operands().to_vec());
        }
    }
    Ok(())
}

/// A value that names no device is taken to be wherever it is wanted.
fn is_on(value: Value, target: Option<Attr>) -> bool {
    let function = value.argument_of().and_then(|block| Function::new(block.parent()?));
    let source = match (value.def(), function) {
        (Some(def), _) => def.attr(attrs::device()),
        (None, Some(function)) => function.arg_attr(value.index(), sym!("tf.device")),
        (None, None) => return false,
    };
    source.is_none() || source == target
}
