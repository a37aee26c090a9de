//! Expresses `tf` ops in simpler ones, for targets that lack them.
//!
//! `"tf.Square"(%x)` becomes `"tf.Mul"(%x, %x)`. A target picks the tables that it needs; the pass
//! applies them all, and exists to test them.

pub mod arithmetic;
pub mod arrays;
pub mod batch_space;
pub mod inexact;
pub mod neural;
pub mod quantization;
pub mod resize;

use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::on_functions(
    "test-tf-lower-tf",
    "Applies every lowering of `tf` ops to simpler ones.",
    |cx, function| {
        let tables = [
            arithmetic::RULES,
            arrays::RULES,
            batch_space::RULES,
            inexact::RULES,
            neural::RULES,
            quantization::RULES,
            resize::RULES,
        ];
        crate::apply(cx, function, &tables)
    },
);

/// Starts a rewrite of an op whose first result holds numbers.
fn numeric(ed: &mut tfmill_ir::Editor, op: tfmill_ir::Op) -> Option<crate::Replacement<'_>> {
    crate::replacement::is_numeric(op.ty()).then(|| crate::Replacement::new(ed, op))
}
