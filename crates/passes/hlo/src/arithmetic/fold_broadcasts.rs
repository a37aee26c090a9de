//! Folds arithmetic on constants through their broadcasts, which would not fold by themselves.
//!
//! `multiply(broadcast_in_dim([1, 2]), [[3, 3], [4, 4]])` becomes `[[3, 6], [4, 8]]`.

use tfmill_dialect_hlo::{Family, stablehlo as hlo};
use tfmill_ir::{Attr, Editor, Op, Rule, Tensor, Value, rule};
use tfmill_rewrite::Pass;
use tfmill_semantics::{BinaryOp, Prim};

use super::compute;
use crate::make::{Make, def_of, list};

pub const PASS: Pass = Pass::on_functions(
    "constant-fold-broadcast-pass",
    "Folds arithmetic on broadcast constants.",
    |cx, function| crate::apply(cx, function, Family::Mhlo, RULES),
);

static RULES: &[Rule] = &[
    rule(hlo::Add, |ed, op| fold(ed, op, BinaryOp::Add)),
    rule(hlo::Divide, |ed, op| fold(ed, op, BinaryOp::Div)),
    rule(hlo::Maximum, |ed, op| fold(ed, op, BinaryOp::Max)),
    rule(hlo::Minimum, |ed, op| fold(ed, op, BinaryOp::Min)),
    rule(hlo::Multiply, |ed, op| fold(ed, op, BinaryOp::Mul)),
    rule(hlo::Subtract, |ed, op| fold(ed, op, BinaryOp::Sub)),
];

/// The constant behind `x`, with a size of 1 for each axis that a broadcast adds.
fn aligned(x: Value) -> Option<Tensor> {
    let Some(broadcast) = def_of(x, hlo::BroadcastInDim) else { return x.constant_tensor() };
    let (source, axes) =
        (broadcast.operand(0).constant_tensor()?, list(broadcast, "broadcast_dimensions"));
    let mut shape = vec![1; x.ty().rank()?];
    axes.iter().zip(source.shape()).for_each(|(&axis, &size)| shape[axis as usize] = size);
    let mut order: Vec<usize> = (0..axes.len()).collect();
    order.sort_by_key(|&index| axes[index]);
    source.transposed(&order)?.reshaped(&shape)
}

fn fold(ed: &mut Editor, op: Op, arithmetic: BinaryOp) -> Option<()> {
    op.operands()
        .find_map(|x| def_of(x, hlo::BroadcastInDim))
        .and(op.ty().element().bit_width())?;
    let shape = Tensor::vector(op.ty().static_shape()?);
    let operands = [aligned(op.operand(0))?, aligned(op.operand(1))?];
    let result =
        compute(Prim::BroadcastTo, &[compute(Prim::Binary(arithmetic), &operands)?, shape])?;
    let mut make = Make::before(ed, op);
    let constant = make.constant(Attr::dense(op.ty(), result));
    make.finish(constant)
}
