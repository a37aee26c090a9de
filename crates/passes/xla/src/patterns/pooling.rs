//! Pooling and its gradients.

use tfmill_dialect_hlo::{chlo, mhlo};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Value, sym};

use super::accumulator;
use super::convolution::same_margins;
use crate::builder::{Hlo, Table, Windows, element, identity_of, one, sizes};

pub const TABLE: Table = &[
    (&[tf::AvgPool, tf::AvgPool3D], average),
    (&[tf::AvgPoolGrad, tf::AvgPool3DGrad], average_gradient),
    (&[tf::MaxPool, tf::MaxPool3D], |h, op| one(maximum(h, op)?)),
    (&[tf::MaxPoolGrad, tf::MaxPool3DGrad], |h, op| one(maximum_gradient(h, op)?)),
];

fn windows(op: Op, input: &[i64]) -> Option<Windows> {
    let (sizes, strides) = (op.ints_attr(sym!("ksize"))?, op.ints_attr(sym!("strides"))?);
    (sizes.len() == input.len() && strides.len() == input.len()).then_some(())?;
    let margins = |axis: usize| same_margins(input[axis], sizes[axis], strides[axis], 1);
    let padding = match op.str_attr(sym!("padding"))? {
        "SAME" => Some((0..input.len()).map(margins).collect::<Option<_>>()?),
        "VALID" => None,
        _ => return None,
    };
    Some(Windows { sizes, strides, padding })
}

pub fn maximum(h: &Hlo, op: Op) -> Option<Value> {
    let x = op.operand(0);
    let lowest = h.constant(identity_of(mhlo::Maximum, element(x))?);
    Some(h.reduce_window(mhlo::Maximum, x, lowest, &windows(op, x.ty().shape()?)?))
}

pub fn maximum_gradient(h: &Hlo, op: Op) -> Option<Value> {
    let [x, _, gradient] = op.operand_array()?;
    let own = element(x);
    let new = (h.new_op(mhlo::SelectAndScatter, &[x, gradient, h.scalar(own, 0.0)]))
        .region(h.on_scalars(&[own; 2], |pair| vec![h.compare_untyped("GE", pair[0], pair[1])]))
        .region(h.combiner(mhlo::Add, own));
    Some(h.typed(h.windowed(new, &windows(op, x.ty().shape()?)?), x.ty()))
}

/// Divides by the number of elements under each window, which leaves out the padding.
fn per_element(h: &Hlo, totals: Value, input: &[i64], windows: &Windows, zero: Value) -> Value {
    if windows.padding.is_none() {
        let count =
            h.scalar(element(totals), windows.sizes.iter().map(|&size| size as f64).product());
        return h.binary_along(chlo::BroadcastDivide, totals, count);
    }
    let ones = h.splat(totals.ty().with_shape(input), 1.0);
    h.op(mhlo::Divide, &[totals, h.reduce_window(mhlo::Add, ones, zero, windows)])
}

fn average(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let (x, own) = (op.operand(0), op.ty().element());
    let windows = windows(op, x.ty().shape()?)?;
    let (x, zero) = (h.cast(x, accumulator(own)), h.scalar(accumulator(own), 0.0));
    one(h.cast(
        per_element(h, h.reduce_window(mhlo::Add, x, zero, &windows), sizes(x), &windows, zero),
        own,
    ))
}

/// Spreads the shares out by the stride, and sums the windows that cover each place.
fn average_gradient(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let (input, gradient, own) = (op.operand(0).constant_ints()?, op.operand(1), op.ty().element());
    let output = gradient.ty().static_shape().filter(|output| output.len() == input.len())?;
    let windows = windows(op, &input)?;
    let zero = h.scalar(own, 0.0);
    let shares = per_element(h, gradient, &input, &windows, zero);
    let gaps: Vec<i64> = windows.strides.iter().map(|stride| stride - 1).collect();
    let margins = |axis: usize| {
        let low = windows.sizes[axis]
            - 1
            - windows.padding.as_ref().map_or(0, |padding| padding[axis][0]);
        let covered = (output[axis] - 1) * windows.strides[axis] + 1;
        (low, input[axis] + windows.sizes[axis] - 1 - covered - low)
    };
    let (low, high): (Vec<i64>, Vec<i64>) = (0..input.len()).map(margins).unzip();
    let spread = h.cast(h.pad(shares, zero, [&low, &high, &gaps]), accumulator(own));
    let zero = if element(spread) == own { zero } else { h.scalar(element(spread), 0.0) };
    let sliding = Windows { sizes: windows.sizes, strides: vec![1; input.len()], padding: None };
    one(h.cast(h.reduce_window(mhlo::Add, spread, zero, &sliding), own))
}
