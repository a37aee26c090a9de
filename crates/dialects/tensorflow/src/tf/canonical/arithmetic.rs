//! Cheaper or more exact forms of arithmetic.

use tfmill_ir::{DType, Editor, Op, OpKind, Rule, Tensor, Type, Value, rule, sym};

use super::{finish, fusion, replace_loosely, successor};
use crate::tf::device_name::DeviceName;
use crate::tf::fold::{is_splat_of, keeps_shape};
use crate::{tf, types};

pub(super) static RULES: &[Rule] = &[
    rule(tf::AddV2, |ed, op| add_of_neg(ed, op, 0)).benefit(2),
    rule(tf::AddV2, |ed, op| add_of_neg(ed, op, 1)).benefit(2),
    rule(tf::Div, div_by_sqrt).benefit(2),
    rule(tf::DivNoNan, |ed, op| known_guard(ed, op, tf::Div)),
    rule(tf::Log, log_of_successor).benefit(3),
    rule(tf::Log, log_of_softmax).benefit(2),
    rule(tf::Maximum, maximum_of_zero),
    rule(tf::MulNoNan, |ed, op| known_guard(ed, op, tf::Mul)),
    rule(tf::RealDiv, div_by_sqrt).benefit(2),
    rule(tf::RealDiv, div_by_constant).benefit(2),
    rule(tf::Relu, relu_of_minimum).benefit(2),
    rule(tf::Square, square_of_sub).benefit(2),
    rule(tf::Sub, sub_of_neg).benefit(2),
    rule(tf::Xdivy, div_by_sqrt).benefit(2),
];

/// `a + -b  =>  a - b`, with the negation at operand `side`.
fn add_of_neg(ed: &mut Editor, op: Op, side: usize) -> Option<()> {
    let neg = op.operand(side).def_of(tf::Neg)?;
    finish(ed, op, fusion(tf::Sub, op, neg).operands([op.operand(1 - side), neg.operand(0)]))
}

/// `a - -b  =>  a + b`
fn sub_of_neg(ed: &mut Editor, op: Op) -> Option<()> {
    let neg = op.operand(1).def_of(tf::Neg)?;
    finish(ed, op, fusion(tf::AddV2, op, neg).operands([op.operand(0), neg.operand(0)]))
}

/// `square(a - b)  =>  squared_difference(a, b)`, which on complex numbers is another function.
fn square_of_sub(ed: &mut Editor, op: Op) -> Option<()> {
    let element = op.ty().element();
    let is_supported = element.is_float() || element == Type::i32() || element == Type::i64();
    let sub = op.operand(0).def_of(tf::Sub).filter(|_| is_supported)?;
    finish(ed, op, fusion(tf::SquaredDifference, op, sub).operands(sub.operands()))
}

/// `a / sqrt(b)  =>  a * rsqrt(b)`
fn div_by_sqrt(ed: &mut Editor, op: Op) -> Option<()> {
    let sqrt = op.operand(1).def_of(tf::Sqrt)?;
    let (a, b) = (op.operand(0), sqrt.operand(0));
    let inverse = fusion(tf::Rsqrt, op, sqrt).operand(b).result(b.ty()).value(ed);
    let product = match op.kind() {
        tf::Xdivy => fusion(tf::MulNoNan, op, sqrt).operands([inverse, a]),
        _ => fusion(tf::Mul, op, sqrt).operands([a, inverse]),
    };
    finish(ed, op, product)
}

/// `a / c  =>  a * reciprocal(c)` in single precision, unless a reciprocal would overflow.
fn div_by_constant(ed: &mut Editor, op: Op) -> Option<()> {
    let divisor = op.operand(1).def_of(tf::Const)?;
    let value = divisor.attr(sym!("value"))?;
    let tensor = value.as_tensor().filter(|tensor| tensor.dtype() == DType::F32)?;
    let inverts = |c: f64| c == 0.0 || !(c as f32).recip().is_infinite();
    if !distinct_indices(&tensor).all(|index| tensor.float_at(index).is_some_and(inverts)) {
        return None;
    }
    let product = fusion(tf::Mul, op, divisor);
    let copy = tf::constant(ed, product.loc, value);
    let inverse = tf::Reciprocal.at(product.loc).operand(copy).result(copy.ty()).value(ed);
    finish(ed, op, product.operands([op.operand(0), inverse]))
}

fn distinct_indices(tensor: &Tensor) -> std::ops::Range<usize> {
    0..if tensor.is_splat() { 1 } else { tensor.len() }
}

/// `log(softmax(x))  =>  log_softmax(x)`
fn log_of_softmax(ed: &mut Editor, op: Op) -> Option<()> {
    let softmax = op.operand(0).def_of(tf::Softmax)?;
    finish(ed, op, fusion(tf::LogSoftmax, op, softmax).operands(softmax.operands()))
}

/// `log(x + 1)  =>  log1p(x)`
fn log_of_successor(ed: &mut Editor, op: Op) -> Option<()> {
    let add = op.operand(0).def_of(tf::AddV2)?;
    let one = add.operand(1).def_of(tf::Const)?.result(0);
    let is_scalar = one.constant()?.ty()? == Type::tensor(&[], Type::f32());
    (is_scalar && is_splat_of(one, 1.0)).then_some(())?;
    finish(ed, op, fusion(tf::Log1p, op, add).operand(add.operand(0)))
}

/// The first operand of `op`, if the second is all `bound` and does not widen it.
fn bounded_by(op: Op, bound: f64) -> Option<Value> {
    let [value, limit] = op.operand_array()?;
    let widens = || match (value.ty().shape(), limit.ty().shape()) {
        (Some(own), Some(other)) => types::broadcast_shapes(own, other).as_deref() != Some(own),
        _ => true,
    };
    (is_splat_of(limit, bound) && (keeps_shape(value, limit) || !widens())).then_some(value)
}

/// `maximum(x, 0)  =>  relu(x)`. GPUs have no kernel for 32-bit integers.
fn maximum_of_zero(ed: &mut Editor, op: Op) -> Option<()> {
    let value = bounded_by(op, 0.0)?;
    let device = op.str_attr(sym!("device")).and_then(DeviceName::parse).unwrap_or_default();
    if device.kind == Some("GPU") && value.ty().element() == Type::i32() {
        return None;
    }
    finish(ed, op, successor(tf::Relu, op).operand(value))
}

/// `relu(minimum(x, 6))  =>  relu6(x)`
fn relu_of_minimum(ed: &mut Editor, op: Op) -> Option<()> {
    let minimum = op.operand(0).def_of(tf::Minimum)?;
    finish(ed, op, fusion(tf::Relu6, op, minimum).operand(bounded_by(minimum, 6.0)?))
}

/// `div_no_nan(x, c)` and `mul_no_nan(x, c)` are plain if no element of `c` is zero, and are `c`
/// if all are.
fn known_guard(ed: &mut Editor, op: Op, plain: OpKind) -> Option<()> {
    let [value, guard] = op.operand_array()?;
    let tensor = guard.def_of(tf::Const)?.result(0).constant_tensor()?;
    let is_zero = |index| match tensor.dtype().is_complex() {
        true => Some(is_complex_zero(tensor.element(index))),
        false => tensor.float_at(index).map(|real| real == 0.0),
    };
    let mut zeros = distinct_indices(&tensor).map(is_zero);
    let first = zeros.next()??;
    if zeros.any(|zero| zero != Some(first)) {
        return None;
    }
    match first {
        false => finish(ed, op, successor(plain, op).operands([value, guard])),
        true => keeps_shape(guard, value).then(|| replace_loosely(ed, op, &[guard]))?,
    }
}

/// Both parts have no bit set but perhaps their sign, which is the last.
fn is_complex_zero(bytes: &[u8]) -> bool {
    bytes.chunks(bytes.len() / 2).all(|part| {
        part.split_last().is_some_and(|(top, rest)| top << 1 == 0 && rest.iter().all(|&b| b == 0))
    })
}
