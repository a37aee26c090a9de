//! Rewrites `tf` ops with the core of them that `mill-tf-to-stablehlo` takes.
//!
//! ```text
//! tf.Relu(x)     =>  tf.Maximum(x, 0)
//! tf.Softmax(x)  =>  exp(x - max(x)) / sum(exp(x - max(x)))
//! ```
//!
//! The ops that TensorFlow Lite lacks too are left to `mill-lower-to-builtins`.

mod arrays;
mod formulas;
mod images;
mod loops;
mod slices;

use tfmill_ir::OpKind;
use tfmill_passes_lowering::build::Build;
pub use tfmill_passes_lowering::build::limit;
use tfmill_rewrite::{Greedy, Pass, RuleSet, apply_greedily};

pub const PASS: Pass = Pass::on_functions(
    "mill-expand-for-stablehlo",
    "Rewrites tf ops with those that have a StableHLO form.",
    |cx, function| {
        let rules =
            TABLES.into_iter().flatten().fold(RuleSet::new(), |rules, &(kind, expansion)| {
                rules.with_closure(kind, 1, move |ed, op| {
                    op.operands()
                        .all(|x| {
                            x.ty().rank().is_some()
                                && x.ty().storage() != Some(tfmill_ir::DType::String)
                        })
                        .then_some(())?;
                    ed.attempt(|ed| {
                        let b = Build::before(ed, op);
                        match expansion(&b, op)?[..] {
                            [value] if op.result_count() == 1 => b.replace(op, value),
                            ref values => b.replace_all(op, values.to_vec()),
                        }
                    })
                })
            });
        apply_greedily(cx, function, &rules, Greedy::TOP_DOWN);
        Ok(())
    },
);

pub use loops::PASS as LOOPS_PASS;

/// Gives the new results.
type Expansion = fn(&Build<'_>, tfmill_ir::Op) -> Option<Vec<tfmill_ir::Value>>;
type Table = &'static [(OpKind, Expansion)];

const TABLES: [Table; 4] = [arrays::TABLE, formulas::TABLE, images::TABLE, slices::TABLE];

pub fn expanded_ops() -> impl Iterator<Item = OpKind> {
    TABLES.into_iter().flatten().map(|row| row.0)
}
