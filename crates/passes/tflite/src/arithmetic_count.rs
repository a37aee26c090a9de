//! Notes on each op roughly how many arithmetic operations it takes, or -1 if its shapes are unknown.
//!
//! `tfl.add` of two `tensor<10xf32>` gets `{_arithmetic_count = 10}`.

use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass =
    Pass::on_functions("tfl-get-arithmetic-count", "Estimates the cost of each op.", run);

/// What an exponential is taken to cost.
const EXPONENTIAL: i64 = 64;

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for op in function.walk_post_order() {
        if let Some(count) = counter(op) {
            cx.set_attr(op, sym!("_arithmetic_count"), count(op).unwrap_or(-1));
        }
    }
    Ok(())
}

fn counter(op: Op) -> Option<fn(Op) -> Option<i64>> {
    Some(match op.kind() {
        tfl::Add | tfl::Div | tfl::Mul | tfl::Sub => |op| per_result(op, 1),
        tfl::AddN => |op| per_result(op, op.operand_count() as i64 - 1),
        tfl::AveragePool2D | tfl::MaxPool2D => |op| {
            per_result(op, op.int_attr(sym!("filter_height"))? * op.int_attr(sym!("filter_width"))?)
        },
        tfl::Conv2D | tfl::DepthwiseConv2D | tfl::FullyConnected => layer,
        tfl::L2Normalization => |op| per_result(op, 3),
        tfl::LogSoftmax | tfl::Logistic | tfl::Softmax | tfl::Tanh => {
            |op| per_result(op, EXPONENTIAL)
        }
        tfl::TransposeConv => transposed_layer,
        _ => return None,
    })
}

fn per_result(op: Op, cost: i64) -> Option<i64> {
    (op.results().next()?.ty().element_count()? as i64).checked_mul(cost)
}

/// A product and a sum for each weight of an output channel.
fn layer(op: Op) -> Option<i64> {
    let channels = *op.results().next()?.ty().static_shape()?.last()?;
    let weights = (op.operand(1).ty().element_count()? as i64).checked_div(channels)?;
    per_result(op, 2 * weights + i64::from(!op.operand(2).ty().is_none()))
}

/// Each position of the input meets every weight.
fn transposed_layer(op: Op) -> Option<i64> {
    let (_, positions) = op.operand(2).ty().static_shape()?.split_last()?;
    let weights = op.operand(1).ty().element_count()? as i64;
    positions.iter().try_fold(2 * weights, |count, &size| count.checked_mul(size))
}
