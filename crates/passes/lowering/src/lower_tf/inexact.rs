//! Lowerings that upstream has, and that can change a result. No conversion uses them.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, Rule, Type, rule};

use super::arrays::overwrite;
use super::numeric;

pub static RULES: &[Rule] =
    &[rule(tf::Expm1, expm1), rule(tf::TensorScatterUpdate, scatter_update)];

/// Loses every digit near zero.
fn expm1(ed: &mut Editor, op: Op) -> Option<()> {
    let b = numeric(ed, op)?;
    b.finish(&[b.sub(b.tf(tf::Exp, &[op.operand(0)]), b.scalar(op.ty(), 1.0))])
}

/// Wrong where an index repeats, or where the value overwritten is infinite or NaN.
fn scatter_update(ed: &mut Editor, op: Op) -> Option<()> {
    let [tensor, indices, updates] = op.operand_array()?;
    tensor.ty().static_shape().and(updates.ty().static_shape())?;
    let b = numeric(ed, op)?;
    if op.ty().element() != Type::i1() {
        return b.finish(&[overwrite(&b, tensor, indices, updates)]);
    }
    let [tensor, updates] = [tensor, updates].map(|flags| b.unfolded_cast(flags, Type::i32()));
    b.finish(&[b.unfolded_cast(overwrite(&b, tensor, indices, updates), Type::i1())])
}
