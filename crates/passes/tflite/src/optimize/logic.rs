//! Selections and boolean ops.

use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, Op, Rule, Type, Value, rule};

use crate::matching::*;

pub static RULES: &[Rule] = &[
    rule(tfl::Equal, compared_boolean),
    rule(tfl::Greater, compared_boolean),
    rule(tfl::GreaterEqual, compared_boolean),
    rule(tfl::Less, compared_boolean),
    rule(tfl::LessEqual, compared_boolean),
    rule(tfl::LogicalAnd, |ed, op| constant_side(ed, op, 1.0)),
    rule(tfl::LogicalOr, |ed, op| constant_side(ed, op, 0.0)),
    rule(tfl::NotEqual, compared_boolean),
    rule(tfl::Select, simple_selection),
    rule(tfl::SelectV2, simple_selection),
];

fn splat(value: Value) -> Option<f64> {
    value.constant_tensor()?.splat_value()
}

fn constant_side(ed: &mut Editor, op: Op, neutral: f64) -> Option<()> {
    let result = both_orders(op).into_iter().find_map(|[x, constant]| match splat(constant)? {
        number if number == neutral => fits_into(constant, x).then_some(x),
        _ => fits_into(x, constant).then_some(constant),
    });
    forward(ed, op, result?)
}

fn simple_selection(ed: &mut Editor, op: Op) -> Option<()> {
    let [condition, x, y] = op.operand_array()?;
    if let Some(negated) = inside(condition, tfl::LogicalNot) {
        return with_operands(ed, op, &[negated, y, x]);
    }
    if let Some(choice) = splat(condition) {
        let [kept, dropped] = if choice == 0.0 { [y, x] } else { [x, y] };
        (fits_into(condition, kept) && fits_into(dropped, kept)).then_some(())?;
        return forward(ed, op, kept);
    }
    (condition.ty() == op.ty()).then_some(())?;
    match (number(x, condition)?, number(y, condition)?) {
        (1.0, 0.0) => forward(ed, op, condition),
        (0.0, 1.0) => become_op(ed, op, tfl::LogicalNot, &[condition]),
        _ => None,
    }
}

/// A boolean that is cast to a number and compared with zero is itself, or its negation.
fn compared_boolean(ed: &mut Editor, op: Op) -> Option<()> {
    let cast = beside(op, 0.0)?;
    let flag = inside(cast, tfl::Cast).filter(|flag| flag.ty().element() == Type::i1())?;
    match (op.kind(), cast == op.operand(0)) {
        (tfl::NotEqual, _) | (tfl::Greater, true) | (tfl::Less, false) => forward(ed, op, flag),
        (tfl::Equal, _) | (tfl::LessEqual, true) | (tfl::GreaterEqual, false) => {
            become_op(ed, op, tfl::LogicalNot, &[flag])
        }
        _ => None,
    }
}
