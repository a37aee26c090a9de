//! Converts between the two ways of asking for compilation.
//!
//! | Legacy | Canonical |
//! |---|---|
//! | `_tpu_replicate = "c"` | `_replication_info = "c", _xla_compile_device_type = "TPU"` |
//! | `_XlaMustCompile = true` | `_xla_compile_device_type`, the kind of the op's device |

use tfmill_dialect_tensorflow::device::attrs::{
    check_compile_and_replicate, compile_device_type, parsed_device, replication_info,
};
use tfmill_ir::{Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const CANONICALIZE: Pass = Pass::on_functions(
    "tf-canonicalize-compile-and-replicate-attributes",
    "Replaces `_tpu_replicate` and `_XlaMustCompile` with their canonical forms.",
    canonicalize,
);

pub const TO_LEGACY: Pass = Pass::on_functions(
    "tf-convert-to-legacy-compile-and-replicate-attributes",
    "Replaces the canonical replication attributes with `_tpu_replicate`.",
    to_legacy,
);

fn canonicalize(cx: &mut PassContext<'_>, function: Op) -> Result {
    for op in function.walk() {
        let must_compile = cx.remove_attr(op, sym!("_XlaMustCompile"));
        if let Some(name) = cx.remove_attr(op, sym!("_tpu_replicate")) {
            cx.set_attr(op, replication_info(), name);
            cx.set_attr(op, compile_device_type(), "TPU");
        } else if must_compile == Some(true.into()) {
            cx.set_attr(op, compile_device_type(), parsed_device(op)?.kind.unwrap_or_default());
        }
    }
    Ok(())
}

fn to_legacy(cx: &mut PassContext<'_>, function: Op) -> Result {
    for op in function.walk() {
        check_compile_and_replicate(op)?;
        if let Some(name) = cx.remove_attr(op, replication_info()) {
            cx.remove_attr(op, compile_device_type());
            cx.set_attr(op, sym!("_tpu_replicate"), name);
        }
    }
    Ok(())
}
