//! Folds the transposes of `f32` constants: `transpose([[1, 2]])` becomes `[[1], [2]]`.

use tfmill_dialect_hlo::{Family, stablehlo as hlo};
use tfmill_ir::{Attr, Editor, Op, Type, rule};
use tfmill_rewrite::Pass;

use crate::make::{Make, def_of, list};

pub const PASS: Pass = Pass::on_functions(
    "tf-stablehlo-fold-constant-transpose",
    "Folds the transposes of float constants.",
    |cx, function| crate::apply(cx, function, Family::Stable, &[rule(hlo::Transpose, fold)]),
);

fn fold(ed: &mut Editor, op: Op) -> Option<()> {
    def_of(op.operand(0), hlo::Constant).filter(|_| op.ty().element() == Type::f32())?;
    let order: Vec<usize> = list(op, "permutation").iter().map(|&axis| axis as usize).collect();
    let tensor = op.operand(0).constant_tensor()?.transposed(&order)?;
    let mut make = Make::before(ed, op);
    let constant = make.constant(Attr::tensor(tensor));
    make.finish(constant)
}
