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

use tfmill_ir::{Attr, OpKind, Type};
use tfmill_passes_lowering::build::Build;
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

/// The highest or lowest scalar of a numeric type.
pub fn limit(element: Type, is_highest: bool) -> Attr {
    let width = element.bit_width().unwrap_or(64).min(64);
    let integer = match element.is_unsigned() || width == 1 {
        true => -i64::from(is_highest),
        false if is_highest => i64::MAX >> (64 - width),
        false => i64::MIN >> (64 - width),
    };
    let infinity = if is_highest { f64::INFINITY } else { f64::NEG_INFINITY };
    let float = Attr::splat(Type::tensor(&[], element), infinity).filter(|_| !element.is_int());
    float.unwrap_or_else(|| Attr::dense_ints(element, &[], &[integer]))
}
