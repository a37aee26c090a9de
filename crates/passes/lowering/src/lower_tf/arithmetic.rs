//! Element-wise ops, in terms of simpler ones.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, OpKind, Rule, Value, rule, sym};

use super::numeric;
use crate::Replacement;

pub static RULES: &[Rule] = &[
    rule(tf::Add, |ed, op| {
        numeric(ed, op).and_then(|b| b.finish(&[b.add(op.operand(0), op.operand(1))]))
    }),
    rule(tf::AddN, add_n),
    rule(tf::Square, |ed, op| {
        numeric(ed, op).and_then(|b| b.finish(&[b.mul(op.operand(0), op.operand(0))]))
    }),
    rule(tf::SquaredDifference, squared_difference),
    rule(tf::TruncateDiv, truncate_div),
    rule(tf::DivNoNan, |ed, op| zero_where_second_is(ed, op, tf::Div)),
    rule(tf::MulNoNan, |ed, op| zero_where_second_is(ed, op, tf::Mul)),
    rule(tf::Xdivy, |ed, op| zero_where_first_is(ed, op, |b, x, y| b.tf(tf::Div, &[x, y]))),
    rule(tf::Xlogy, |ed, op| zero_where_first_is(ed, op, |b, x, y| b.mul(x, b.tf(tf::Log, &[y])))),
    rule(tf::Xlog1py, |ed, op| {
        zero_where_first_is(ed, op, |b, x, y| b.mul(x, b.tf(tf::Log1p, &[y])))
    }),
    rule(tf::Reciprocal, reciprocal),
    rule(tf::Inv, reciprocal),
    rule(tf::IsNan, |ed, op| {
        numeric(ed, op)
            .and_then(|b| b.finish(&[b.compare(tf::NotEqual, op.operand(0), op.operand(0))]))
    }),
    rule(tf::IsFinite, is_finite),
    rule(tf::IsInf, is_inf),
    rule(tf::Round, round),
    rule(tf::Rint, round),
    rule(tf::Lgamma, lgamma),
    rule(tf::_UnaryOpsComposition, composition),
];

/// A balanced tree of additions.
fn add_n(ed: &mut Editor, op: Op) -> Option<()> {
    let (b, mut terms) = (numeric(ed, op)?, op.operands().to_vec());
    while terms.len() > 1 {
        terms = terms
            .chunks(2)
            .filter_map(|pair| pair.iter().copied().reduce(|x, y| b.add(x, y)))
            .collect();
    }
    b.finish(&[*terms.first()?])
}

fn squared_difference(ed: &mut Editor, op: Op) -> Option<()> {
    let b = numeric(ed, op)?;
    let difference = b.sub(op.operand(0), op.operand(1));
    let other =
        if op.ty().element().is_complex() { b.tf(tf::Conj, &[difference]) } else { difference };
    b.finish(&[b.mul(difference, other)])
}

fn truncate_div(ed: &mut Editor, op: Op) -> Option<()> {
    let b = numeric(ed, op).filter(|_| !op.ty().element().is_complex())?;
    let quotient = b.tf(tf::Div, &[op.operand(0), op.operand(1)]);
    if op.ty().element().is_int() {
        return b.finish(&[quotient]);
    }
    let is_negative = b.compare(tf::Less, quotient, b.scalar(op.ty(), 0.0));
    b.finish(&[b.select(is_negative, b.tf(tf::Ceil, &[quotient]), b.tf(tf::Floor, &[quotient]))])
}

fn zero_where_second_is(ed: &mut Editor, op: Op, kind: OpKind) -> Option<()> {
    let (b, [x, y]) = (numeric(ed, op)?, op.operand_array()?);
    let zero = b.scalar(op.ty(), 0.0);
    b.finish(&[b.select(b.compare(tf::Equal, y, zero), zero, b.tf(kind, &[x, y]))])
}

fn zero_where_first_is(
    ed: &mut Editor,
    op: Op,
    otherwise: fn(&Replacement<'_>, Value, Value) -> Value,
) -> Option<()> {
    let (b, [x, y]) = (numeric(ed, op)?, op.operand_array()?);
    b.finish(&[b.select(b.compare(tf::Equal, x, b.scalar(op.ty(), 0.0)), x, otherwise(&b, x, y))])
}

fn reciprocal(ed: &mut Editor, op: Op) -> Option<()> {
    let b = numeric(ed, op)?;
    b.finish(&[b.tf(tf::Div, &[b.scalar(op.ty(), 1.0), op.operand(0)])])
}

/// `x - x` is NaN for infinities and NaN, and otherwise zero.
fn is_finite(ed: &mut Editor, op: Op) -> Option<()> {
    let x = Some(op.operand(0)).filter(|x| x.ty().element().is_float())?;
    let b = numeric(ed, op)?;
    b.finish(&[b.compare(tf::Equal, b.sub(x, x), b.scalar(x.ty(), 0.0))])
}

fn is_inf(ed: &mut Editor, op: Op) -> Option<()> {
    let x = Some(op.operand(0)).filter(|x| x.ty().element().is_float())?;
    let b = numeric(ed, op)?;
    b.finish(&[b.compare(tf::Equal, b.tf(tf::Abs, &[x]), b.scalar(x.ty(), f64::INFINITY))])
}

/// To the nearest whole number, and to the even one from halfway.
fn round(ed: &mut Editor, op: Op) -> Option<()> {
    let (b, x) = (numeric(ed, op).filter(|_| !op.ty().element().is_complex())?, op.operand(0));
    if op.ty().element().is_int() {
        return b.finish(&[b.tf(tf::Identity, &[x])]);
    }
    let [half, two, one, zero] = [0.5, 2.0, 1.0, 0.0].map(|value| b.scalar(op.ty(), value));
    let floor = b.tf(tf::Floor, &[x]);
    let fraction = b.sub(x, floor);
    let (is_above, is_halfway) =
        (b.compare(tf::Greater, fraction, half), b.compare(tf::Equal, fraction, half));
    let even_below = b.mul(b.tf(tf::Floor, &[b.mul(x, half)]), two);
    let is_odd = b.compare(tf::Equal, b.sub(floor, even_below), one);
    let goes_up = b.tf(tf::LogicalOr, &[is_above, b.tf(tf::LogicalAnd, &[is_halfway, is_odd])]);
    let rounded = b.select(goes_up, b.add(floor, one), floor);
    b.finish(&[b.select(b.compare(tf::Equal, rounded, zero), zero, rounded)])
}

/// Lanczos's approximation with g = 7, and Euler's reflection formula below one half.
fn lgamma(ed: &mut Editor, op: Op) -> Option<()> {
    use std::f64::consts::PI;
    const G: f64 = 7.0;
    const COEFFICIENTS: [f64; 9] = [
        0.999_999_999_999_809_9,
        676.520_368_121_885_1,
        -1_259.139_216_722_402_8,
        771.323_428_777_653_1,
        -176.615_029_162_140_6,
        12.507_343_278_686_905,
        -0.138_571_095_265_720_12,
        9.984_369_578_019_572e-6,
        1.505_632_735_149_311_6e-7,
    ];
    let width = op.ty().element().float_kind()?.width();
    let b = numeric(ed, op)?;
    let x = if width < 32 {
        b.unfolded_cast(op.operand(0), tfmill_ir::Type::f32())
    } else {
        op.operand(0)
    };
    let (number, unary) = (|value| b.scalar(x.ty(), value), |kind, value| b.tf(kind, &[value]));

    let reflects = b.compare(tf::Less, x, number(0.5));
    let z = b.select(reflects, unary(tf::Neg, x), b.sub(x, number(1.0)));
    let term = |sum, index: usize| {
        b.add(sum, b.tf(tf::Div, &[number(COEFFICIENTS[index]), b.add(z, number(index as f64))]))
    };
    let series = (1..COEFFICIENTS.len()).fold(number(COEFFICIENTS[0]), term);
    let t = b.add(z, number(G + 0.5));
    let log_t =
        b.add(unary(tf::Log1p, b.tf(tf::Div, &[z, number(G + 0.5)])), number((G + 0.5).ln()));
    // (z + 1/2) log t - t, arranged so that it does not overflow before the result does.
    let power = b.mul(b.sub(b.add(z, number(0.5)), b.tf(tf::Div, &[t, log_t])), log_t);
    let direct = b.add(b.add(power, number((2.0 * PI).ln() / 2.0)), unary(tf::Log, series));

    let magnitude = unary(tf::Abs, x);
    let fraction = b.sub(magnitude, unary(tf::Floor, magnitude));
    let fraction = b.tf(tf::Minimum, &[fraction, b.sub(number(1.0), fraction)]);
    let log_sine = unary(tf::Log, unary(tf::Sin, b.mul(fraction, number(PI))));
    let result = b.select(reflects, b.sub(b.sub(number(PI.ln()), log_sine), direct), direct);
    let infinity = number(f64::INFINITY);
    let result = b.select(b.compare(tf::Equal, magnitude, infinity), infinity, result);
    b.finish(&[if width < 32 { b.unfolded_cast(result, op.ty().element()) } else { result }])
}

fn composition(ed: &mut Editor, op: Op) -> Option<()> {
    let names = op.attr(sym!("op_names"))?.as_array()?.iter();
    let kinds: Vec<OpKind> = names
        .map(|name| OpKind::listed(&format!("tf.{}", name.as_str()?)))
        .collect::<Option<_>>()?;
    let b = numeric(ed, op)?;
    b.finish(&[kinds
        .into_iter()
        .fold(op.operand(0), |value, kind| b.typed(b.op(kind, &[value]), op.ty()))])
}
