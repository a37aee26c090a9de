//! Finds the formulas in which JAX and XLA spell rounding, and division that rounds down.

use tfmill_dialect_hlo::{mhlo, stablehlo as hlo};
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Op, Value};

use super::Emit;
use crate::axes::{Origin, number};
use crate::formula::Formula::{self, AnyOf, Apply, Compare, Number, Unknown};

const X: Formula = Unknown(0);
const Y: Formula = Unknown(1);

const FLOOR: Formula = Apply(hlo::Floor, &[X]);
const FRACTION: Formula = Apply(hlo::Subtract, &[X, FLOOR]);
const HALF_FLOOR: Formula = Apply(hlo::Floor, &[Apply(hlo::Multiply, &[X, Number(0.5)])]);
const PARITY: Formula =
    Apply(hlo::Subtract, &[FLOOR, Apply(hlo::Multiply, &[HALF_FLOOR, Number(2.0)])]);
const IS_ODD_TIE: Formula = Apply(
    hlo::And,
    &[Compare("EQ", &[FRACTION, Number(0.5)]), Compare("EQ", &[PARITY, Number(1.0)])],
);
const ROUNDS_UP: Formula = Apply(hlo::Or, &[Compare("GT", &[FRACTION, Number(0.5)]), IS_ODD_TIE]);
const ROUND: Formula =
    Apply(hlo::Select, &[ROUNDS_UP, Apply(hlo::Add, &[FLOOR, Number(1.0)]), FLOOR]);

const REST: Formula = Apply(hlo::Remainder, &[X, Y]);
const HAS_REST: Formula = Compare("NE", &[REST, Number(0.0)]);
const REST_IS_NEGATIVE: Formula = Compare("LT", &[REST, Number(0.0)]);
const SIGNS_DIFFER: Formula = Compare("NE", &[REST_IS_NEGATIVE, Compare("LT", &[Y, Number(0.0)])]);
const WRAPPED: Formula = Apply(hlo::Add, &[REST, Y]);
const MODULO: Formula =
    Apply(hlo::Select, &[Apply(hlo::And, &[SIGNS_DIFFER, HAS_REST]), WRAPPED, REST]);
const MODULO_BY_POSITIVE: Formula =
    Apply(hlo::Select, &[Apply(hlo::And, &[REST_IS_NEGATIVE, HAS_REST]), WRAPPED, REST]);

// The sign of the divisor and the quotient have several forms, which are checked afterwards.
const SIGN: Formula = Unknown(2);
const QUOTIENT: Formula = Unknown(3);
const ROUNDS_DOWN: Formula =
    Apply(hlo::And, &[HAS_REST, Compare("NE", &[SIGN, Apply(hlo::Sign, &[REST])])]);
const ONE_LESS: Formula = AnyOf(&[
    Apply(hlo::Add, &[QUOTIENT, Number(-1.0)]),
    Apply(hlo::Subtract, &[QUOTIENT, Number(1.0)]),
]);
const FLOOR_DIVISION: Formula =
    Apply(hlo::RoundNearestAfz, &[Apply(hlo::Select, &[ROUNDS_DOWN, ONE_LESS, QUOTIENT])]);
const MULTIPLE: Formula = Apply(hlo::Subtract, &[X, REST]);
const BY_DIVISION: Formula = Apply(hlo::Divide, &[MULTIPLE, Unknown(2)]);
const BY_RECIPROCAL: Formula = Apply(hlo::Multiply, &[MULTIPLE, Unknown(2)]);

/// The one op that replaces the formula that ends in `op`.
pub fn recognize(e: &Emit<'_>, op: Op) -> Option<Value> {
    let (kinds, operands) = match op.kind() {
        mhlo::RoundNearestAfz => {
            ((tfl::FloorDiv, tf::FloorDiv), floor_division(op.result(0))?.to_vec())
        }
        mhlo::Select => match ROUND.solve(op.result(0)) {
            Some([x]) => ((tfl::Round, tf::Round), vec![x]),
            None => ((tfl::FloorMod, tf::FloorMod), modulo(e, op.result(0))?.to_vec()),
        },
        _ => return None,
    };
    Some(e.apply(kinds, &operands, op.ty()))
}

fn has_sign(value: Value, sign: f64) -> bool {
    let tensor = Origin::of(value).and_then(|origin| origin.value.constant_tensor());
    let agrees = |number: f64| sign.abs() == 1.0 && number * sign > 0.0;
    match tensor {
        Some(tensor) if tensor.is_splat() => tensor.splat_value().is_some_and(agrees),
        _ => tensor
            .and_then(|tensor| tensor.to_floats())
            .is_some_and(|all| all.into_iter().all(agrees)),
    }
}

fn modulo(e: &Emit<'_>, value: Value) -> Option<[Value; 2]> {
    MODULO.solve(value).or_else(|| {
        let [x, y] = MODULO_BY_POSITIVE.solve(value).filter(|&[_, y]| has_sign(y, 1.0))?;
        Some([x, y.constant().map_or(y, |divisor| e.constant(divisor))])
    })
}

fn floor_division(value: Value) -> Option<[Value; 2]> {
    let [x, y, sign, quotient] = FLOOR_DIVISION.solve(value)?;
    let is_sign = sign.def_of(mhlo::Sign).is_some_and(|sign| sign.operand(0) == y)
        || number(sign).is_some_and(|sign| has_sign(y, sign));
    let divides = |[a, b, divisor]: [Value; 3]| {
        [a, b] == [x, y] && (divisor == y || number(y).is_some() && number(divisor) == number(y))
    };
    let multiplies = |[a, b, factor]: [Value; 3]| {
        [a, b] == [x, y]
            && number(y).zip(number(factor)).is_some_and(|(y, factor)| y * factor == 1.0)
    };
    let is_quotient = BY_DIVISION.solve(quotient).is_some_and(divides)
        || BY_RECIPROCAL.solve(quotient).is_some_and(multiplies);
    (is_sign && is_quotient).then_some([x, y])
}
