//! Moves transposes past element-wise arithmetic, where they may meet and cancel.
//!
//! `add(transpose(%a), transpose(%b))` becomes `transpose(add(%a, %b))`. A constant operand is
//! transposed the other way.

use tfmill_dialect_standard::arith;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Editor, Op, Rule, Value, rule};
use tfmill_rewrite::{Greedy, Pass, RuleSet, apply_greedily};

pub const PASS: Pass = Pass::on_functions(
    "tfl-push-transpose-through-ewise",
    "Moves transposes past arithmetic.",
    |cx, function| {
        apply_greedily(cx, function, &RuleSet::new().with(RULES), Greedy::BOTTOM_UP);
        Ok(())
    },
);

static RULES: &[Rule] = &[
    rule(tfl::Add, push),
    rule(tfl::Sub, push),
    rule(tfl::Mul, push),
    rule(tfl::Div, push),
    rule(tfl::Maximum, push),
    rule(tfl::Minimum, push),
];

fn push(ed: &mut Editor, op: Op) -> Option<()> {
    let model = op.operands().filter_map(|operand| operand.def_of(tfl::Transpose)).next()?;
    let order = model.operand(1).constant_ints()?;
    let back: Vec<usize> = (0..order.len() as i64)
        .map(|axis| order.iter().position(|&other| other == axis))
        .collect::<Option<_>>()?;
    let shape = op.ty().shape().filter(|shape| shape.len() == back.len())?;

    let is_transposed = |value: Value| {
        value
            .def_of(tfl::Transpose)
            .is_some_and(|own| own.operand(1).constant_ints().as_ref() == Some(&order))
    };
    // With a constant, it pays only if the transpose does not grow.
    let is_small_constant = |value: Value| {
        value.constant_tensor().is_some_and(|own| [0, back.len()].contains(&own.rank()))
            && model.ty().shape() == Some(shape)
    };
    op.operands()
        .all(|operand| is_transposed(operand) || is_small_constant(operand))
        .then_some(())?;

    let restore = |operand: Value| match operand
        .constant_tensor()
        .and_then(|tensor| tensor.transposed(&back))
    {
        Some(tensor) => arith::constant(
            ed,
            op.loc(),
            Attr::dense(operand.ty().with_shape(tensor.shape()), tensor),
        ),
        None => operand.def_of(tfl::Transpose).map_or(operand, |transpose| transpose.operand(0)),
    };
    let operands: Vec<Value> = op.operands().map(restore).collect();
    let inner = ed.rebuild(
        op,
        &operands,
        &[op.ty().with_shape(&back.iter().map(|&axis| shape[axis]).collect::<Vec<_>>())],
    );
    tfl::Transpose.at(op.loc()).operands([inner.result(0), model.operand(1)]).replace(ed, op);
    Some(())
}
