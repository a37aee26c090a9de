//! Activations, losses and gradients, in terms of arithmetic.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, Rule, Type, Value, rule, sym};

use super::numeric;
use crate::Replacement;

pub static RULES: &[Rule] = &[
    rule(tf::Softmax, softmax),
    rule(tf::LogSoftmax, softmax),
    rule(tf::SoftmaxCrossEntropyWithLogits, cross_entropy),
    rule(tf::SparseSoftmaxCrossEntropyWithLogits, sparse_cross_entropy),
    rule(tf::L2Loss, l2_loss),
    rule(tf::Selu, selu),
    rule(tf::SeluGrad, selu_grad),
    rule(tf::BiasAddGrad, bias_add_grad),
    rule(tf::SqrtGrad, |ed, op| {
        gradient(ed, op, |b, y, dy| b.tf(tf::Div, &[b.mul(dy, b.scalar(y.ty(), 0.5)), y]))
    }),
    rule(tf::RsqrtGrad, |ed, op| {
        gradient(ed, op, |b, y, dy| {
            b.mul(b.mul(b.mul(y, y), y), b.tf(tf::Div, &[dy, b.scalar(y.ty(), -2.0)]))
        })
    }),
    rule(tf::TanhGrad, |ed, op| {
        gradient(ed, op, |b, y, dy| b.mul(dy, b.sub(b.scalar(y.ty(), 1.0), b.mul(y, y))))
    }),
];

const SELU_SCALE: f64 = 1.050_700_987_355_480_5;
const SELU_SCALED_ALPHA: f64 = 1.758_099_340_847_376_8;

fn gradient(
    ed: &mut Editor,
    op: Op,
    formula: fn(&Replacement<'_>, Value, Value) -> Value,
) -> Option<()> {
    let b = numeric(ed, op)?;
    b.finish(&[formula(&b, op.operand(0), op.operand(1))])
}

/// The largest logit is taken off first, so that no exponential overflows.
fn softmax(ed: &mut Editor, op: Op) -> Option<()> {
    let (b, logits) = (numeric(ed, op)?, op.operand(0));
    let last_axis = b.i64s(&[-1]);
    let shifted = b.sub(logits, b.reduce(tf::Max, logits, last_axis, true));
    let exponentials = b.tf(tf::Exp, &[shifted]);
    let sum = b.reduce(tf::Sum, exponentials, last_axis, true);
    b.finish(&[if op.is(tf::Softmax) {
        b.tf(tf::Div, &[exponentials, sum])
    } else {
        b.sub(shifted, b.tf(tf::Log, &[sum]))
    }])
}

fn cross_entropy(ed: &mut Editor, op: Op) -> Option<()> {
    let (b, [logits, labels]) = (numeric(ed, op)?, op.operand_array()?);
    let terms = b.tf(tf::MulNoNan, &[b.tf(tf::LogSoftmax, &[logits]), b.tf(tf::Neg, &[labels])]);
    let loss = b.reduce(tf::Sum, terms, b.i64s(&[-1]), false);
    b.finish(&[loss, b.sub(b.tf(tf::Softmax, &[logits]), labels)])
}

/// A label out of range gives NaN, as it does on accelerators.
fn sparse_cross_entropy(ed: &mut Editor, op: Op) -> Option<()> {
    let [logits, labels] = op.operand_array()?;
    let classes = logits.ty().dim(1)? as f64;
    let b = numeric(ed, op).filter(|_| labels.ty().element().is_int())?;
    let [one, zero, nan] = [1.0, 0.0, f64::NAN].map(|value| b.scalar(logits.ty(), value));
    let one_hot = b
        .op(tf::OneHot, &[labels, b.scalar(Type::i32(), classes), one, zero])
        .attr(sym!("axis"), 1i64);
    let one_hot = b.infer_all(one_hot, &[logits.ty().element()]).result(0);
    let bounds = [
        b.compare(tf::LessEqual, b.scalar(labels.ty(), 0.0), labels),
        b.compare(tf::Less, labels, b.scalar(labels.ty(), classes)),
    ];
    let poison = b.select(b.tf(tf::LogicalAnd, &bounds), zero, nan);
    let dense_labels = b.add(one_hot, b.tf(tf::ExpandDims, &[poison, b.i64s(&[-1])]));
    let dense = b.create(
        b.op(tf::SoftmaxCrossEntropyWithLogits, &[logits, dense_labels])
            .results(op.results().types()),
    );
    b.finish(&dense.results().to_vec())
}

fn l2_loss(ed: &mut Editor, op: Op) -> Option<()> {
    let (x, b) = (op.operand(0), numeric(ed, op)?);
    let axes: Vec<i64> = (0..x.ty().rank()? as i64).collect();
    b.finish(&[b.tf(
        tf::Div,
        &[b.reduce(tf::Sum, b.mul(x, x), b.i64s(&axes), false), b.scalar(x.ty(), 2.0)],
    )])
}

fn selu(ed: &mut Editor, op: Op) -> Option<()> {
    let (b, x) = (numeric(ed, op)?, op.operand(0));
    let number = |value| b.scalar(x.ty(), value);
    let (is_positive, above) =
        (b.compare(tf::Greater, x, number(0.0)), b.mul(x, number(SELU_SCALE)));
    b.finish(&[b.select(
        is_positive,
        above,
        b.mul(b.tf(tf::Expm1, &[x]), number(SELU_SCALED_ALPHA)),
    )])
}

fn selu_grad(ed: &mut Editor, op: Op) -> Option<()> {
    let (b, [gradients, y]) = (numeric(ed, op)?, op.operand_array()?);
    let number = |value| b.scalar(y.ty(), value);
    let (is_positive, above) =
        (b.compare(tf::Greater, y, number(0.0)), b.mul(gradients, number(SELU_SCALE)));
    b.finish(&[b.select(is_positive, above, b.mul(gradients, b.add(y, number(SELU_SCALED_ALPHA))))])
}

fn bias_add_grad(ed: &mut Editor, op: Op) -> Option<()> {
    let rank = op.operand(0).ty().rank()? as i64;
    let channel = if op.str_attr(sym!("data_format")) == Some("NCHW") { 1 } else { rank - 1 };
    let axes: Vec<i64> = (0..rank).filter(|&axis| axis != channel).collect();
    let b = numeric(ed, op)?;
    b.finish(&[b.reduce(tf::Sum, op.operand(0), b.i64s(&axes), false)])
}
