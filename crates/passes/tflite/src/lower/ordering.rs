//! Scans, searches and ranks along one axis.

use std::f64::consts::LN_2;

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{DYNAMIC, Editor, Op, Rule, Type, Value, rule, sym};

use crate::build::Build;
use crate::idioms::constant_axis;

pub static RULES: &[Rule] = &[
    rule(tf::ArgMax, long_extreme),
    rule(tf::ArgMin, long_extreme),
    rule(tf::Cumprod, scan),
    rule(tf::CumulativeLogsumexp, scan),
    rule(tf::EuclideanNorm, norm),
    rule(tf::InTopKV2, in_top),
    rule(tf::LowerBound, search),
    rule(tf::NthElement, nth_element),
    rule(tf::UpperBound, search),
];

fn long_extreme(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, axis] = op.operand_array().filter(|[x, _]| x.ty().element() == Type::i64())?;
    let b = Build::before(ed, op);
    let kind = if op.is(tf::ArgMax) { tf::Max } else { tf::Min };
    let extreme = b.infer(b.op(kind, &[x, axis]).attr(sym!("keep_dims"), true), Type::i64());
    let hits = b.cast(b.compare(tf::Equal, x, extreme), Type::i32());
    b.replace_with(op, b.op(tf::ArgMax, &[hits, axis]))
}

/// Each round doubles the span that an element covers. A neutral element in front stands for
/// whatever lies before the start.
fn scan(ed: &mut Editor, op: Op) -> Option<()> {
    let x = Some(op.operand(0)).filter(|x| x.ty().element().bit_width().is_some())?;
    let axis = constant_axis(x, op.operand(1))?;
    let longest = x.ty().dim(axis).filter(|&size| size != DYNAMIC).unwrap_or(i32::MAX.into());
    let b = Build::before(ed, op);
    let oriented = |x| match op.flag(sym!("reverse")) {
        true => b.tf(tf::ReverseV2, &[x, b.ints(&[axis as i64])]),
        false => x,
    };
    let mut front = b.sizes(x);
    front[axis] = b.int(1);
    let neutral = b.like(x, if op.is(tf::Cumprod) { 1.0 } else { f64::NEG_INFINITY });
    let mut y = b.concat(
        &[b.infer(b.op(tf::Fill, &[b.vector(&front), neutral]), x.ty().element()), oriented(x)],
        axis as i64,
    );
    let positions = b.range(b.size(y, axis));
    for span in (0..31).map(|round| 1 << round).take_while(|&span| span < longest) {
        let earlier = b.at_least(b.folded(b.plus(positions, -span as f64)), 0.0);
        let earlier = b.gather(y, earlier, axis as i64);
        y = if op.is(tf::Cumprod) { b.mul(y, earlier) } else { log_of_sum(&b, y, earlier) };
    }
    let first = f64::from(!op.flag(sym!("exclusive")));
    let kept = b.folded(b.plus(b.range(b.size(x, axis)), first));
    b.replace(op, oriented(b.gather(y, kept, axis as i64)))
}

/// `log(exp(x) + exp(y))`, also where both are infinite.
fn log_of_sum(b: &Build<'_>, x: Value, y: Value) -> Value {
    let (high, low) = (b.tf(tf::Maximum, &[x, y]), b.tf(tf::Minimum, &[x, y]));
    let excess = b.tf(tf::Log1p, &[b.tf(tf::Exp, &[b.sub(low, high)])]);
    b.add(high, b.select(b.compare(tf::Equal, x, y), b.like(x, LN_2), excess))
}

fn norm(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, axes] = op.operand_array().filter(|[x, _]| x.ty().element().is_float())?;
    let b = Build::before(ed, op);
    let sum = b.typed(b.op(tf::Sum, &[b.mul(x, x), axes]).attrs(op.attrs()), op.ty());
    b.replace(op, b.tf(tf::Sqrt, &[sum]))
}

/// A target outside the classes, or a row that is not finite, is never in the top.
fn in_top(ed: &mut Editor, op: Op) -> Option<()> {
    let [scores, targets, k] = op.operand_array().filter(|[x, _, _]| x.ty().rank() == Some(2))?;
    let b = Build::before(ed, op);
    let targets = b.expand_dims(b.cast(targets, Type::i32()), 1);
    let is_target = b.compare(tf::Equal, b.range(b.size(scores, 1)), targets);
    let own = b.reduce(tf::Sum, b.select(is_target, scores, b.like(scores, 0.0)), 1, true);
    let better = b.cast(b.compare(tf::Greater, scores, own), k.ty().element());
    let is_near_top = b.compare(tf::Less, b.reduce(tf::Sum, better, 1, false), k);
    let is_finite = b.reduce(tf::All, b.infer(b.op(tf::IsFinite, &[scores]), Type::i1()), 1, false);
    let is_valid = b.tf(tf::LogicalAnd, &[is_finite, b.reduce(tf::Any, is_target, 1, false)]);
    b.replace(op, b.tf(tf::LogicalAnd, &[is_valid, is_near_top]))
}

/// Counts the entries that come before each value.
fn search(ed: &mut Editor, op: Op) -> Option<()> {
    let [sorted, values] = op.operand_array()?;
    let b = Build::before(ed, op);
    let kind = if op.is(tf::LowerBound) { tf::Less } else { tf::LessEqual };
    let is_before = b.compare(kind, b.expand_dims(sorted, 1), b.expand_dims(values, 2));
    b.replace(op, b.reduce(tf::Sum, b.cast(is_before, op.ty().element()), 2, false))
}

fn nth_element(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, n] = op.operand_array()?;
    let last = x.ty().rank()?.checked_sub(1)?;
    let b = Build::before(ed, op);
    let from_top = match op.flag(sym!("reverse")) {
        true => n,
        false => b.folded(b.sub(b.folded(b.plus(b.size(x, last), -1.0)), n)),
    };
    let top = b.op(tf::TopKV2, &[x, b.folded(b.plus(from_top, 1.0))]);
    let top = b.infer_all(top, &[x.ty().element(), Type::i32()]).result(0);
    b.replace(op, b.gather(top, from_top, last as i64))
}
