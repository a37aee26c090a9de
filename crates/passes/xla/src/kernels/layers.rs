//! Layers of networks.

use tfmill_dialect_hlo::mhlo;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Type, Value, sym};

use super::copy_of;
use crate::builder::{Hlo, Table, element, one, sizes};
use crate::patterns::{channel_axis, convolution, fourier, pooling};

pub const TABLE: Table = &[
    (&[tf::BiasAdd], |h, op| one(biased(h, op, op.operand(0), op.operand(1))?)),
    (&[tf::DepthwiseConv2dNativeBackpropFilter], convolution::filter_gradient),
    (&[tf::DepthwiseConv2dNativeBackpropInput], convolution::input_gradient),
    (&[tf::FFT2D, tf::IFFT2D, tf::IRFFT2D, tf::RFFT2D], |h, op| fourier(h, op, 2)),
    (&[tf::FFT3D, tf::IFFT3D, tf::IRFFT3D, tf::RFFT3D], |h, op| fourier(h, op, 3)),
    (&[tf::MaxPoolGrad, tf::MaxPool3DGrad], |h, op| {
        // The kernel pools once more, only to check the shape of the gradient.
        (sizes(pooling::maximum(h, op)?) == sizes(op.operand(2))).then_some(())?;
        one(pooling::maximum_gradient(h, op)?)
    }),
    (&[tf::_FusedConv2D], fused_convolution),
];

fn biased(h: &Hlo, op: Op, x: Value, bias: Value) -> Option<Value> {
    let axis = channel_axis(op, sizes(x).len())?;
    Some(h.op(mhlo::Add, &[x, h.spread(bias, &[axis as i64], sizes(x))]))
}

/// `activation(conv * scale + bias + side * side_scale)`. Only 8-bit integers have the scales.
fn fused_convolution(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let fused = op.attr(sym!("fused_ops"))?.as_array()?;
    let fused: Vec<&str> = fused.iter().map(|name| name.as_str()).collect::<Option<_>>()?;
    let (operands, own) = (op.operands().to_vec(), op.ty().element());
    (op.str_attr(sym!("filter_format"))? == "HWIO" && fused.first() == Some(&"BiasAdd"))
        .then_some(())?;
    let mut y = match operands[..] {
        [x, filter, bias] if own.is_float() => {
            biased(h, op, h.infer(convolution::forward(h, op, x, filter)?, own), bias)?
        }
        [x, filter, bias, side, scale, side_scale] if own == Type::int(8) => {
            let real = |x: Value| h.term(h.convert(x, Type::f32()));
            let side_scale = h.term(copy_of(h, side_scale).unwrap_or(side_scale));
            let sums = h.infer(
                convolution::forward(h, op, real(x).value, real(filter).value)?,
                Type::f32(),
            );
            let y = h.term(biased(h, op, (real(sums) * h.term(scale)).value, real(bias).value)?);
            if side.ty().element_count()? == 0 {
                y.value
            } else {
                (y + real(side) * side_scale).value
            }
        }
        _ => return None,
    };
    let sum = h.term(y);
    y = match fused[1..] {
        [] => y,
        ["Relu"] => sum.max(0.0).value,
        ["Relu6"] => sum.clamp(0.0, 6.0).value,
        ["Elu"] => sum.gt(0.0).pick(sum, sum.expm1()).value,
        ["LeakyRelu"] => sum.gt(0.0).pick(sum, sum * op.float_attr(sym!("leakyrelu_alpha"))?).value,
        _ => return None,
    };
    if element(y) != own {
        y = h.convert(
            h.term(y).clamp(i8::MIN.into(), i8::MAX.into()).map(mhlo::RoundNearestEven).value,
            own,
        );
    }
    one(y)
}
