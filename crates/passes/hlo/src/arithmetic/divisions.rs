//! Removes divisions by constants: `6 / 3` becomes `2`, and `x / 4.0` becomes `x * 0.25`.

use tfmill_dialect_hlo::{Family, stablehlo as hlo};
use tfmill_ir::{Attr, Editor, Op, Rule, Tensor, Value, rule};
use tfmill_rewrite::Pass;
use tfmill_semantics::{BinaryOp, Prim, UnaryOp};

use super::compute;
use crate::make::Make;

pub const PASS: Pass =
    Pass::on_module("shlo-simplify", "Removes divisions by constants.", |cx, module| {
        crate::apply(cx, module, Family::Stable, RULES)
    });

static RULES: &[Rule] = &[rule(hlo::Divide, of_constants), rule(hlo::Divide, by_reciprocal)];

/// The storage of a quantized constant is not its value.
fn numbers(x: Value) -> Option<Tensor> {
    x.ty().element().bit_width().and(x.constant_tensor())
}

fn of_constants(ed: &mut Editor, op: Op) -> Option<()> {
    let [a, b] = op.operand_array()?;
    let quotient = compute(Prim::Binary(BinaryOp::Div), &[numbers(a)?, numbers(b)?])?;
    (a.ty() == op.ty()).then_some(())?;
    let mut make = Make::before(ed, op);
    let constant = make.constant(Attr::dense(op.ty(), quotient));
    make.finish(constant)
}

fn by_reciprocal(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, divisor] = op.operand_array().filter(|_| op.ty().element().is_float())?;
    let divisors = numbers(divisor)?;
    let reciprocals = compute(Prim::Unary(UnaryOp::Reciprocal), std::slice::from_ref(&divisors))?;
    let overflows = |index| {
        reciprocals.float_at(index).is_some_and(f64::is_infinite)
            && divisors.float_at(index) != Some(0.0)
    };
    let distinct = if divisors.is_splat() { divisors.len().min(1) } else { divisors.len() };
    (!(0..distinct).any(overflows)).then_some(())?;

    let mut make = Make::before(ed, op);
    let factor = make.constant(Attr::dense(divisor.ty(), reciprocals));
    let product = make.op(hlo::Multiply, &[x, factor], op.ty()).value(make.ed);
    make.finish(product)
}
