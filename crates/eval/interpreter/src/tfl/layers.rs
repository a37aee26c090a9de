//! The ops with weights: a sum of products, then a bias, then an activation.

use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Name, Op, Tensor, sym};
use tfmill_semantics::{Padding, Prim, UnaryOp, Window, dims};

use crate::fault::check;
use crate::math::{Math, apply};
use crate::shared::images::{convolve, convolve_back};
use crate::{Fault, Result};

/// The operands that are the input and the bias. The weights are always the second.
pub fn input_and_bias(op: Op) -> Option<(usize, Option<usize>)> {
    let given =
        |index: usize| op.operands().get(index).filter(|x| !x.ty().is_none()).map(|_| index);
    match op.kind() {
        tfl::Conv2D | tfl::DepthwiseConv2D | tfl::Conv3D => Some((0, given(2))),
        tfl::FullyConnected | tfl::BatchMatMul => Some((0, given(2))),
        tfl::TransposeConv | tfl::Conv3DTranspose => Some((2, given(3))),
        _ => None,
    }
}

/// The sums of products, if the op has weights.
pub fn product(op: Op, x: &[Tensor]) -> Result<Option<Tensor>> {
    let Some(weights) = input_and_bias(op).map(|_| &x[1]) else { return Ok(None) };
    Ok(Some(match op.kind() {
        tfl::Conv2D => {
            let windows = windows(op, &weights.sizes::<4>()?[1..3]);
            apply(Prim::Convolve { windows, outputs_first: true }, [&x[0], weights])?
        }
        tfl::DepthwiseConv2D => {
            let [_, height, width, outputs] = weights.sizes()?;
            let filter = weights.reshape(&[height, width, 1, outputs])?;
            convolve(&x[0], &filter, windows(op, &[height, width]))?
        }
        tfl::Conv3D => convolve(&x[0], weights, windows(op, &weights.sizes::<5>()?[..3]))?,
        tfl::TransposeConv => {
            let windows = windows(op, &weights.sizes::<4>()?[1..3]);
            convolve_back(&x[2], &weights.move_axis(0, 2)?, &windows, &x[0].ints()?)?
        }
        tfl::Conv3DTranspose => {
            convolve_back(&x[2], weights, &windows(op, &weights.sizes::<5>()?[..3]), &x[0].ints()?)?
        }
        tfl::FullyConnected => fully_connected(op, &x[0], weights)?,
        _ => {
            let [transpose_lhs, transpose_rhs] = [sym!("adj_x"), sym!("adj_y")].map(|x| op.flag(x));
            apply(Prim::MatMul { transpose_lhs, transpose_rhs }, [&x[0], weights])?
        }
    }))
}

pub fn add_bias(op: Op, product: Tensor, x: &[Tensor]) -> Result<Tensor> {
    let Some((_, Some(bias))) = input_and_bias(op) else { return Ok(product) };
    check!(x[bias].len() as i64 == product.size(-1)?, "the bias does not fit the outputs");
    product.plus(&x[bias].reshape(&[-1])?.cast(product.dtype())?)
}

/// What the fused activation cuts off, if that is all that it does.
pub fn activation_range(op: Op) -> Option<(f64, f64)> {
    match op.str_attr(attrs::activation()).unwrap_or("NONE") {
        "NONE" => Some((f64::NEG_INFINITY, f64::INFINITY)),
        "RELU" => Some((0.0, f64::INFINITY)),
        "RELU6" => Some((0.0, 6.0)),
        "RELU_N1_TO_1" => Some((-1.0, 1.0)),
        _ => None,
    }
}

pub fn activate(op: Op, x: &Tensor) -> Result<Tensor> {
    match (op.str_attr(attrs::activation()).unwrap_or("NONE"), activation_range(op)) {
        ("NONE", _) => Ok(x.clone()),
        ("RELU", _) => x.map(UnaryOp::Relu),
        (_, Some((low, high))) => x.clamped(low, high),
        // Only the recurrent kernels have it. The others would leave it out.
        ("TANH", _) if op.info().has_tag("stateful") || op.is(tfl::LSTM) => x.map(UnaryOp::Tanh),
        (name, _) => Err(Fault::unsupported(format!("a fused {name}"))),
    }
}

/// `x` times the transpose of `weights`.
pub fn dense(x: &Tensor, weights: &Tensor) -> Result<Tensor> {
    apply(Prim::MatMul { transpose_lhs: false, transpose_rhs: true }, [x, weights])
}

fn fully_connected(op: Op, x: &Tensor, weights: &Tensor) -> Result<Tensor> {
    if op.str_attr(sym!("weights_format")) != Some("DEFAULT") {
        return Err(Fault::unsupported("shuffled weights"));
    }
    let [outputs, inputs] = weights.sizes()?;
    let rows = dense(&x.reshape(&[-1, inputs])?, weights)?;
    match x.shape().split_last() {
        Some((_, outer)) if op.flag(sym!("keep_num_dims")) => {
            rows.reshape(&dims::join(&[outer, &[outputs]]))
        }
        _ => Ok(rows),
    }
}

pub fn pool_windows(op: Op) -> Box<[Window]> {
    let sizes = [sym!("filter_height"), sym!("filter_width")].map(|x| op.int_attr(x).unwrap_or(1));
    windows(op, &sizes)
}

fn windows(op: Op, sizes: &[i64]) -> Box<[Window]> {
    let names: [(Name, Name); 3] = [
        (sym!("stride_d"), sym!("dilation_d_factor")),
        (sym!("stride_h"), sym!("dilation_h_factor")),
        (sym!("stride_w"), sym!("dilation_w_factor")),
    ];
    let is_same = op.str_attr(sym!("padding")) == Some("SAME");
    let window = |(&size, &(stride, dilation)): (&i64, &(Name, Name))| Window {
        size,
        stride: op.int_attr(stride).unwrap_or(1),
        dilation: op.int_attr(dilation).unwrap_or(1),
        padding: if is_same { Padding::Same } else { Padding::NONE },
    };
    sizes.iter().zip(&names[3 - sizes.len()..]).map(window).collect()
}
