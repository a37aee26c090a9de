//! Removes what is TensorFlow's from the attributes of the module, its functions, and their
//! arguments and results: names that start with `tf.`, and values of `#tf_type`.
//!
//! `func.func @f(%x: f32 {tf._user_specified_name = "x"})` becomes `func.func @f(%x: f32)`.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::types;
use tfmill_ir::{Attr, AttrKind, Name, Op, Result};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-strip-tf-attributes",
    "Removes TensorFlow's attributes from functions.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    cx.set_attrs(module, module.attrs().filtered(is_kept));
    for function in Function::all_in(module) {
        cx.set_attrs(function.op(), function.attrs().filtered(is_kept));
        function.retain_signature_attrs(cx, is_kept);
    }
    Ok(())
}

fn is_kept(name: Name, value: Attr) -> bool {
    !name.starts_with("tf.")
        && !matches!(value.kind(), AttrKind::Dialect { def, .. } if def.dialect == types::DIALECT_NAME)
}
