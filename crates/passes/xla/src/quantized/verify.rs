//! Fails if anything quantized is left: a `tf.Uniform*` op, a `qint` type or a `!quant` type.

use tfmill_dialect_standard::quant;
use tfmill_ir::{Value, ensure};
use tfmill_rewrite::Pass;

use super::{is_uniform_op, storage_of};

pub const PASS: Pass = Pass::on_functions(
    "verify-quant-legalization",
    "Checks that nothing quantized is left.",
    |_, function| {
        let is_quantized =
            |value: Value| storage_of(value.ty()).is_some() || quant::is_quantized(value.ty());
        for op in function.walk_post_order() {
            let is_plain =
                !is_uniform_op(op) && !op.operands().chain(op.results()).any(is_quantized);
            ensure!(op, is_plain, "is illegal as it is a UQ op or contains uq/qint types");
        }
        Ok(())
    },
);
