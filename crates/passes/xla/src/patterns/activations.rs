//! Activation functions, their gradients, and biases.

use tfmill_dialect_hlo::{chlo, mhlo};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Value, sym};

use super::channel_axis;
use crate::builder::{Hlo, Table, element, one, sizes};

pub const TABLE: Table = &[
    (&[tf::BiasAdd], |h, op| {
        let [x, bias] = op.operand_array()?;
        let axis = channel_axis(op, x.ty().rank()?)?;
        one(h.typed(h.new_op(mhlo::Add, &[x, along_channels(h, bias, x, axis)]), x.ty()))
    }),
    (&[tf::Elu], |h, op| {
        let x = op.operand(0);
        one(h.select(h.compare("GT", x, h.like(x, 0.0)), x, h.op(mhlo::ExponentialMinusOne, &[x])))
    }),
    (&[tf::EluGrad], |h, op| {
        let [gradient, y] = op.operand_array()?;
        let is_positive = h.test_along("GT", y, h.scalar(element(y), 0.0));
        let slope = h.binary_along(chlo::BroadcastAdd, y, h.scalar(element(y), 1.0));
        one(h.select(is_positive, gradient, h.op(mhlo::Multiply, &[gradient, slope])))
    }),
    (&[tf::LeakyRelu, tf::LeakyReluGrad], leaky),
    (&[tf::Relu], |h, op| {
        one(h.binary_along(chlo::BroadcastMaximum, h.scalar(op.ty().element(), 0.0), op.operand(0)))
    }),
    (&[tf::Relu6], |h, op| {
        let [low, high] = [0.0, 6.0].map(|bound| h.scalar(op.ty().element(), bound));
        one(h.last(h.new_op(mhlo::Clamp, &[low, op.operand(0), high]), op))
    }),
    (&[tf::ReluGrad], |h, op| {
        let [gradient, x] = op.operand_array()?;
        let zero = h.like(x, 0.0);
        one(h.select(h.compare("GT", x, zero), gradient, zero))
    }),
    (&[tf::SigmoidGrad], sigmoid_gradient),
    (&[tf::Softplus], softplus),
    (&[tf::Softsign], |h, op| {
        let x = h.term(op.operand(0));
        one(x / (x.like(1.0) + x.abs()))
    }),
    (&[tf::SoftsignGrad], |h, op| {
        let [gradient, x] = op.operand_array()?;
        let divisor =
            h.binary_along(chlo::BroadcastAdd, h.scalar(element(x), 1.0), h.op(mhlo::Abs, &[x]));
        one(h.binary_along(
            chlo::BroadcastDivide,
            gradient,
            h.op(mhlo::Multiply, &[divisor, divisor]),
        ))
    }),
];

/// A vector with an element for each channel, in the shape of `like`.
pub fn along_channels(h: &Hlo, vector: Value, like: Value, axis: usize) -> Value {
    let extents = h.extent_tensor(h.shape_of(like), sizes(like).len());
    h.spread_to(vector, &[axis as i64], extents, sizes(like))
}

/// The function scales its input where that is negative, and its gradient does the same to another.
fn leaky(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let (passed, x) = (op.operand(0), op.operands().last()?);
    let (alpha, zero) =
        (h.constant_like(x, op.float_attr(sym!("alpha"))?), h.constant_like(x, 0.0));
    let scaled = h.op(mhlo::Multiply, &[passed, alpha]);
    one(h.select(h.compare_untyped("GT", x, zero), passed, scaled))
}

fn sigmoid_gradient(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let [y, gradient] = op.operand_array()?;
    if y.ty().static_shape().is_some() {
        let y = h.term(y);
        return one(h.term(gradient) * y * (y.like(1.0) - y));
    }
    let unit = h.scalar(element(y), 1.0);
    let product = h.binary_along(chlo::BroadcastMultiply, gradient, y);
    one(h.binary_along(
        chlo::BroadcastMultiply,
        product,
        h.binary_along(chlo::BroadcastSubtract, unit, y),
    ))
}

/// Far from zero, `log(1 + exp(x))` is `x` or `exp(x)` to the last bit.
fn softplus(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let (x, own) = (op.operand(0), op.ty().element());
    let exponential = h.term(x).exp();
    let log_epsilon = h.term(h.scalar(own, exponential.epsilon())).log();
    let threshold = h.term(h.binary(chlo::BroadcastAdd, log_epsilon.value, h.scalar(own, 2.0)));
    let (is_high, is_low) = (h.test("GT", x, (-threshold).value), h.test("LT", x, threshold.value));
    one(h.select(is_high, x, h.select(is_low, exponential.value, exponential.log1p().value)))
}
