//! Merges the offsets that follow a product of integers, so that they can be folded into one bias.
//!
//! ```text
//! (conv(x, w) - a) + b  =>  conv(x, w) - (a - b)
//! ```

use tfmill_dialect_hlo::{chlo, stable_kind, stablehlo};
use tfmill_ir::{Editor, Op, rule, sym};
use tfmill_rewrite::{Greedy, Pass, RuleSet, apply_greedily};

use crate::builder::{Hlo, Style, one};

pub const PASS: Pass = Pass::on_functions(
    "optimize-int-graph",
    "Merges the offsets after products of integers.",
    |cx, function| {
        let rules = [rule(chlo::BroadcastAdd, merge), rule(chlo::BroadcastSubtract, merge)];
        apply_greedily(cx, function, &RuleSet::new().with(&rules), Greedy::BOTTOM_UP);
        Ok(())
    },
);

/// A sum or a difference that broadcasts as NumPy does.
fn is_offset(op: Op) -> bool {
    let is_trailing = |axes: Vec<i64>| {
        let rank = op.ty().rank().unwrap_or(0) as i64;
        axes.iter().copied().eq(rank - axes.len() as i64..rank)
    };
    matches!(op.kind(), chlo::BroadcastAdd | chlo::BroadcastSubtract)
        && op.ints_attr(sym!("broadcast_dimensions")).is_none_or(is_trailing)
}

fn merge(ed: &mut Editor, outer: Op) -> Option<()> {
    let inner = outer.operand(0).def().filter(|&inner| is_offset(inner) && is_offset(outer))?;
    let product = inner.operand(0);
    let is_product = matches!(
        stable_kind(product.def()?.kind()),
        stablehlo::Convolution | stablehlo::DotGeneral
    );
    (is_product && outer.ty().element().is_int()).then_some(())?;
    let kind =
        if inner.kind() == outer.kind() { chlo::BroadcastAdd } else { chlo::BroadcastSubtract };
    Hlo::rewrite(ed, outer, Style::Pattern, |h, _| {
        let offset = h.binary(kind, inner.operand(1), outer.operand(1));
        one(h.typed(h.new_op(inner.kind(), &[product, offset]), outer.ty()))
    })
}
