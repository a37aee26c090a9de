//! Arithmetic, logic, comparisons and selection.

use tfmill_dialect_hlo::{chlo, mhlo, shape};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, OpKind, Type, Value, sym};

use crate::builder::{Hlo, Lowering, Table, element, one, sizes};

#[rustfmt::skip]
const RENAMED: &[(OpKind, OpKind)] = &[
    (tf::Abs, mhlo::Abs), (tf::Ceil, mhlo::Ceil), (tf::ComplexAbs, mhlo::Abs), (tf::Cos, mhlo::Cosine),
    (tf::Exp, mhlo::Exponential), (tf::Expm1, mhlo::ExponentialMinusOne), (tf::Floor, mhlo::Floor),
    (tf::Imag, mhlo::Imag), (tf::Invert, mhlo::Not), (tf::IsFinite, mhlo::IsFinite), (tf::Log, mhlo::Log),
    (tf::Log1p, mhlo::LogPlusOne), (tf::LogicalNot, mhlo::Not), (tf::Neg, mhlo::Negate), (tf::Real, mhlo::Real),
    (tf::Rsqrt, mhlo::Rsqrt), (tf::Sigmoid, mhlo::Logistic), (tf::Sign, mhlo::Sign), (tf::Sin, mhlo::Sine),
    (tf::Sqrt, mhlo::Sqrt), (tf::Tan, mhlo::Tan), (tf::Tanh, mhlo::Tanh),

    (tf::Acos, chlo::Acos), (tf::Acosh, chlo::Acosh), (tf::Asin, chlo::Asin), (tf::Asinh, chlo::Asinh),
    (tf::Atan, chlo::Atan), (tf::Atanh, chlo::Atanh), (tf::Conj, chlo::Conj), (tf::Cosh, chlo::Cosh),
    (tf::Digamma, chlo::Digamma), (tf::Erf, chlo::Erf), (tf::Erfc, chlo::Erfc), (tf::IsInf, chlo::IsInf),
    (tf::Lgamma, chlo::Lgamma), (tf::Sinh, chlo::Sinh),

    (tf::Add, chlo::BroadcastAdd), (tf::AddV2, chlo::BroadcastAdd), (tf::Atan2, chlo::BroadcastAtan2),
    (tf::BitwiseAnd, chlo::BroadcastAnd), (tf::BitwiseOr, chlo::BroadcastOr), (tf::BitwiseXor, chlo::BroadcastXor),
    (tf::Complex, chlo::BroadcastComplex), (tf::Div, chlo::BroadcastDivide),
    (tf::LeftShift, chlo::BroadcastShiftLeft), (tf::LogicalAnd, chlo::BroadcastAnd),
    (tf::LogicalOr, chlo::BroadcastOr), (tf::Maximum, chlo::BroadcastMaximum), (tf::Minimum, chlo::BroadcastMinimum),
    (tf::Mod, chlo::BroadcastRemainder), (tf::Mul, chlo::BroadcastMultiply),
    (tf::NextAfter, chlo::BroadcastNextAfter), (tf::Polygamma, chlo::BroadcastPolygamma),
    (tf::Pow, chlo::BroadcastPower), (tf::RealDiv, chlo::BroadcastDivide),
    (tf::RightShift, chlo::BroadcastShiftRightArithmetic), (tf::SelectV2, chlo::BroadcastSelect),
    (tf::Sub, chlo::BroadcastSubtract), (tf::Zeta, chlo::BroadcastZeta),
];

pub const TABLE: Table = &[
    (&[tf::Angle], |h, op| {
        let [imaginary, real] = [mhlo::Imag, mhlo::Real].map(|part| h.part(part, op.operand(0)));
        one(h.op(mhlo::Atan2, &[imaginary, real]))
    }),
    (&[tf::ApproximateEqual], approximately_equal),
    (&[tf::Bitcast], |h, op| one(h.last(h.new_op(mhlo::BitcastConvert, &[op.operand(0)]), op))),
    (&[tf::Cast], |h, op| {
        (!op.flag(sym!("Truncate"))).then_some(())?;
        one(h.last(h.new_op(mhlo::Convert, &[op.operand(0)]), op))
    }),
    (&[tf::ClipByValue], clip),
    (
        &[tf::Equal, tf::NotEqual, tf::Greater, tf::GreaterEqual, tf::Less, tf::LessEqual],
        comparison,
    ),
    (&[tf::FloorDiv], floor_div),
    (&[tf::FloorMod], floor_mod),
    (&[tf::OnesLike], |h, op| one(h.like(op.operand(0), 1.0))),
    (&[tf::Select], select_rows),
    (&[tf::ZerosLike], |h, op| one(h.like(op.operand(0), 0.0))),
];

pub fn renamed_ops() -> impl Iterator<Item = (OpKind, Lowering)> {
    RENAMED.iter().map(|row| (row.0, renamed as Lowering))
}

fn renamed(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let (x, is_unsigned) = (op.operand(0), op.ty().element().is_unsigned());
    let kind = match RENAMED.iter().find(|row| row.0 == op.kind())?.1 {
        chlo::BroadcastShiftRightArithmetic if is_unsigned => chlo::BroadcastShiftRightLogical,
        mhlo::Abs if is_unsigned => return one(x),
        kind => kind,
    };
    let new = h.new_op(kind, &op.operands().to_vec());
    one(match (op.operand_count(), kind.info().dialect_name) {
        (1, "mhlo") if h.is_kernel() => h.infer(new, op.ty().element()),
        (1, "mhlo") => h.last(new, op),
        (1, _) if h.is_kernel() => crate::chlo::function(h, kind, &[x])?,
        (1, _) => h.typed(new, op.ty()),
        (2, _) => h.broadcasting(h.naming_axes(new), Some(op.ty())),
        _ => h.broadcasting(new, Some(op.ty())),
    })
}

fn comparison(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let direction = match op.kind() {
        tf::Equal => "EQ",
        tf::NotEqual => "NE",
        tf::Greater => "GT",
        tf::GreaterEqual => "GE",
        tf::Less => "LT",
        _ => "LE",
    };
    (op.bool_attr(sym!("incompatible_shape_error")) != Some(false) || h.is_kernel())
        .then_some(())?;
    let new = h.comparison(direction, op.operand(0), op.operand(1));
    one(h.broadcasting(h.naming_axes(new), Some(op.ty())))
}

fn approximately_equal(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let distance = h.part(mhlo::Abs, h.op(mhlo::Subtract, &op.operands().to_vec()));
    let tolerance = h.scalar(Type::f32(), op.float_attr(sym!("tolerance"))?);
    one(h.test("LT", distance, h.convert(tolerance, element(distance))))
}

fn clip(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [x, low, high] = op.operand_array()?;
    let shape = x.ty().shape()?;
    let [low, high] = if h.is_kernel() {
        [low, high].map(|bound| h.expand(bound, shape))
    } else {
        let extents = h.tf(h.new_op(tf::Shape, &[x]), Type::i32());
        [low, high].map(|bound| match bound.ty() == x.ty() {
            true => bound,
            false => h.typed(h.new_op(tf::BroadcastTo, &[bound, extents]), x.ty()),
        })
    };
    one(h.last(h.new_op(mhlo::Clamp, &[low, x, high]), op))
}

fn floor_div(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let ([x, y], own) = (op.operand_array()?, op.ty().element());
    if own.is_float() {
        let wide = if own == Type::bf16() { Type::f32() } else { own };
        let quotient = h.binary_along(chlo::BroadcastDivide, h.cast(x, wide), h.cast(y, wide));
        return one(h.cast(h.op(mhlo::Floor, &[quotient]), own));
    }
    let quotient = h.binary_along(chlo::BroadcastDivide, x, y);
    if !own.is_int() || own.is_unsigned() {
        return own.is_int().then(|| vec![quotient]);
    }
    let is_inexact = h.test_along("NE", h.binary_along(chlo::BroadcastMultiply, quotient, y), x);
    let [x_is_negative, y_is_negative] = [x, y].map(|side| h.test("LT", side, h.scalar(own, 0.0)));
    let rounded_up =
        h.binary(chlo::BroadcastAnd, is_inexact, h.test_along("NE", x_is_negative, y_is_negative));
    one(h.select(
        rounded_up,
        h.binary(chlo::BroadcastSubtract, quotient, h.scalar(own, 1.0)),
        quotient,
    ))
}

fn floor_mod(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let ([x, y], own) = (op.operand_array()?, op.ty().element());
    let rest = h.binary_along(chlo::BroadcastRemainder, x, y);
    if own.is_unsigned() {
        return one(rest);
    }
    let is_inexact = h.test("NE", rest, h.scalar(own, 0.0));
    let zero = h.scalar(own, 0.0);
    let signs_differ = h.test_along("NE", h.test("LT", y, zero), h.test_along("LT", rest, zero));
    let needs_shift = h.binary(chlo::BroadcastAnd, is_inexact, signs_differ);
    one(h.select(needs_shift, h.binary_along(chlo::BroadcastAdd, y, rest), rest))
}

/// The condition is a scalar, has the shape of the choices, or has an element for each of their rows.
fn select_rows(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [condition, a, b] = op.operand_array()?;
    let (own_rank, rank) = (condition.ty().rank()?, b.ty().rank().and(a.ty().rank())?);
    let is_by_row = own_rank == 1 && rank > 1;

    let [own_shape, shape, other_shape] = [condition, a, b].map(|x| h.shape_of(x));
    let mut witness = h.witness(shape::CstrEq, &[shape, other_shape]);
    if own_rank > 0 {
        let mut matched = shape;
        if is_by_row {
            let split = h.new_op(shape::SplitAt, &[shape, h.index(1)]);
            matched = h
                .create(split.results([1, rank - 1].map(|rank| shape::extents(Some(rank)))))
                .result(0);
        }
        witness = h.witness(
            shape::AssumingAll,
            &[witness, h.witness(shape::CstrEq, &[own_shape, matched])],
        );
    }
    one(h.assuming(witness, || {
        let condition = match is_by_row {
            true => h.spread_to(condition, &[0], h.extent_tensor(shape, rank), sizes(a)),
            false => condition,
        };
        h.last(h.new_op(mhlo::Select, &[condition, a, b]), op)
    }))
}
