//! The ops that broadcast their operands.

use tfmill_dialect_hlo::{attrs, chlo, mhlo, shape};
use tfmill_ir::{Dict, Op, OpKind, Type, Value, sym};

use crate::builder::{Hlo, sizes};

#[rustfmt::skip]
const PLAIN_FORMS: &[(OpKind, OpKind)] = &[
    (chlo::BroadcastAdd, mhlo::Add), (chlo::BroadcastAnd, mhlo::And), (chlo::BroadcastAtan2, mhlo::Atan2),
    (chlo::BroadcastCompare, mhlo::Compare), (chlo::BroadcastComplex, mhlo::Complex),
    (chlo::BroadcastDivide, mhlo::Divide), (chlo::BroadcastMaximum, mhlo::Maximum),
    (chlo::BroadcastMinimum, mhlo::Minimum), (chlo::BroadcastMultiply, mhlo::Multiply),
    (chlo::BroadcastNextAfter, chlo::NextAfter), (chlo::BroadcastOr, mhlo::Or),
    (chlo::BroadcastPolygamma, chlo::Polygamma), (chlo::BroadcastPower, mhlo::Power),
    (chlo::BroadcastRemainder, mhlo::Remainder), (chlo::BroadcastSelect, mhlo::Select),
    (chlo::BroadcastShiftLeft, mhlo::ShiftLeft), (chlo::BroadcastShiftRightArithmetic, mhlo::ShiftRightArithmetic),
    (chlo::BroadcastShiftRightLogical, mhlo::ShiftRightLogical), (chlo::BroadcastSubtract, mhlo::Subtract),
    (chlo::BroadcastXor, mhlo::Xor), (chlo::BroadcastZeta, chlo::Zeta),
];

/// What a broadcasting op computes, on operands of one shape.
pub fn without_broadcast(
    h: &Hlo,
    kind: OpKind,
    given: Dict,
    operands: &[Value],
    element: Type,
) -> Value {
    let plain = PLAIN_FORMS.iter().find(|row| row.0 == kind).map_or(kind, |row| row.1);
    if plain.info().dialect_name == "chlo" {
        let formula = super::function(h, plain, operands);
        h.require(formula.is_some());
        return formula.unwrap_or(operands[0]);
    }
    let carried = |name| attrs::in_dialect(h.family.name(), given.get(name)?);
    let new = (h.new_op(plain, operands))
        .optional_attr(sym!("comparison_direction"), carried(sym!("comparison_direction")))
        .optional_attr(sym!("compare_type"), carried(sym!("compare_type")));
    h.infer(new, element)
}

pub fn lower(h: &Hlo, op: Op) -> Option<Value> {
    let operands = op.operands().to_vec();
    let common = h.common_shape(&operands)?;
    let result = op.ty().shape().unwrap_or(&common);
    let rank = common.len();
    let lowest = *operands.iter().min_by_key(|&&x| sizes(x).len())?;
    let named = op.ints_attr(sym!("broadcast_dimensions")).filter(|_| sizes(lowest).len() < rank);
    named.is_none_or(|axes| axes == h.trailing(lowest, rank)).then_some(())?;

    let plain = |operands: &[Value]| {
        let value = without_broadcast(h, op.kind(), op.attrs(), operands, op.ty().element());
        h.retyped(value, op.ty().with_shape(result))
    };
    let is_select = op.is(chlo::BroadcastSelect);
    let is_static = operands.iter().all(|x| x.ty().static_shape().is_some());
    if is_static && (!is_select || operands.iter().all(|&x| sizes(x) == common)) {
        let grown = |&x: &Value| {
            if sizes(x) == common { x } else { h.spread(x, &h.trailing(x, rank), &common) }
        };
        return Some(plain(&operands.iter().map(grown).collect::<Vec<_>>()));
    }

    let shapes = || operands.iter().map(|&x| h.shape_of(x)).collect::<Vec<_>>();
    let outer = shapes();
    let witness = match is_static {
        true => h.typed(
            h.new_op(shape::ConstWitness, &[]).attr(sym!("passing"), true),
            shape::witness(),
        ),
        false => h.witness(shape::CstrBroadcastable, &outer),
    };
    Some(h.assuming(witness, || {
        let ranked = shape::extents(Some(rank));
        let extents = match is_select {
            true => {
                h.retyped(h.typed(h.new_op(shape::Broadcast, &outer), shape::extents(None)), ranked)
            }
            false => h.typed(h.new_op(shape::Broadcast, &shapes()), ranked),
        };
        let grown =
            |(index, &x): (usize, &Value)| match is_select && index == 0 && sizes(x).is_empty() {
                true => x,
                false => h.spread_to(x, &h.trailing(x, rank), extents, result),
            };
        plain(&operands.iter().enumerate().map(grown).collect::<Vec<_>>())
    }))
}
