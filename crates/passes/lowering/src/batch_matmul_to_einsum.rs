//! Turns batched matrix products into `tf.Einsum`.
//!
//! `"tf.BatchMatMulV2"(%a, %b)` becomes `"tf.Einsum"(%a, %b) {equation = "...mk,...kn->...mn"}`.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, rule, sym};
use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::on_functions(
    "tf-batch-matmul-to-tf-einsum",
    "Turns batched matrix products into `tf.Einsum`.",
    |cx, function| {
        crate::apply(
            cx,
            function,
            &[&[rule(tf::BatchMatMul, to_einsum), rule(tf::BatchMatMulV2, to_einsum)]],
        )
    },
);

fn to_einsum(ed: &mut Editor, op: Op) -> Option<()> {
    let (flips_left, flips_right) = (op.flag(sym!("adj_x")), op.flag(sym!("adj_y")));
    let conjugates = op.ty().element().is_complex() && (flips_left || flips_right);
    (op.operands().types().all(|ty| ty.rank() >= Some(2)) && !conjugates).then_some(())?;
    let equation = format!(
        "...{},...{}->...mn",
        if flips_left { "km" } else { "mk" },
        if flips_right { "nk" } else { "kn" }
    );
    tf::Einsum
        .at(op.loc())
        .operands(op.operands())
        .attr(sym!("equation"), equation)
        .replace(ed, op);
    Some(())
}
