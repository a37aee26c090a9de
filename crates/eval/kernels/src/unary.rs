//! Functions of one element. Those of floats come from `libm`, so every host gives one result.

use tfmill_semantics::{Result, UnaryOp};
use tfmill_tensor::{Complex64, DType, Tensor};

use crate::lanes::{Int, map, rounding};
use crate::{WRONG_TYPE, elementwise};

pub fn unary(op: UnaryOp, x: &Tensor) -> Result<Tensor> {
    let dtype = x.dtype();
    let filled = |value| Tensor::filled(dtype, x.shape(), value).ok_or(WRONG_TYPE);
    match op {
        UnaryOp::Zero => filled(0.0),
        UnaryOp::One => filled(1.0),
        _ if dtype.is_float() => elementwise(x, |x| on_floats(op, x)),
        _ if dtype.is_complex() => elementwise(x, |x| on_complex(op, x)),
        _ => elementwise(x, |x| on_ints(op, x)),
    }
}

fn on_floats(op: UnaryOp, x: &Tensor) -> Result<Tensor> {
    const SELU_SCALE: f64 = 1.050_700_987_355_480_5;
    const SELU_ALPHA: f64 = 1.673_263_242_354_377_2;
    let test = |test: fn(f64) -> bool| map(x, DType::Bool, &|x| Int::from(test(x)));
    let function: fn(f64) -> f64 = match op {
        UnaryOp::IsFinite => return test(f64::is_finite),
        UnaryOp::IsInf => return test(f64::is_infinite),
        UnaryOp::IsNan => return test(f64::is_nan),
        UnaryOp::LeakyRelu(slope) => {
            let slope = rounding(x.dtype())(slope.into());
            return map(x, x.dtype(), &|x: f64| if x > 0.0 { x } else { x * slope });
        }
        UnaryOp::Abs => f64::abs,
        UnaryOp::Acos => libm::acos,
        UnaryOp::Acosh => libm::acosh,
        UnaryOp::Asin => libm::asin,
        UnaryOp::Asinh => libm::asinh,
        UnaryOp::Atan => libm::atan,
        UnaryOp::Atanh => libm::atanh,
        UnaryOp::Ceil => f64::ceil,
        UnaryOp::Cos => libm::cos,
        UnaryOp::Cosh => libm::cosh,
        UnaryOp::Elu => |x| if x < 0.0 { libm::expm1(x) } else { x },
        UnaryOp::Erf => libm::erf,
        UnaryOp::Erfc => libm::erfc,
        UnaryOp::Exp => libm::exp,
        UnaryOp::Expm1 => libm::expm1,
        UnaryOp::Floor => f64::floor,
        UnaryOp::Lgamma => libm::lgamma,
        UnaryOp::Log => libm::log,
        UnaryOp::Log1p => libm::log1p,
        UnaryOp::Neg => |x| -x,
        UnaryOp::Reciprocal => f64::recip,
        UnaryOp::Relu => |x| if x <= 0.0 { 0.0 } else { x },
        UnaryOp::Relu6 => |x| if x <= 0.0 { 0.0 } else { x.clamp(0.0, 6.0) },
        UnaryOp::RoundToEven => f64::round_ties_even,
        UnaryOp::Rsqrt => |x| x.sqrt().recip(),
        UnaryOp::Selu => |x| SELU_SCALE * if x < 0.0 { SELU_ALPHA * libm::expm1(x) } else { x },
        UnaryOp::Sigmoid => |x| (1.0 + libm::exp(-x)).recip(),
        UnaryOp::Sign => |x| if x == 0.0 { 0.0 } else { x.signum() },
        UnaryOp::Sin => libm::sin,
        UnaryOp::Sinh => libm::sinh,
        UnaryOp::Softplus => |x| x.max(0.0) + libm::log1p(libm::exp(-x.abs())),
        UnaryOp::Softsign => |x| x / (1.0 + x.abs()),
        UnaryOp::Sqrt => f64::sqrt,
        UnaryOp::Square => |x| x * x,
        UnaryOp::Tan => libm::tan,
        UnaryOp::Tanh => libm::tanh,
        _ => return Err(WRONG_TYPE),
    };
    map(x, x.dtype(), &function)
}

fn on_ints(op: UnaryOp, x: &Tensor) -> Result<Tensor> {
    let function: fn(Int) -> Int = match op {
        UnaryOp::Not if x.dtype() == DType::Bool => |x| 1 - x,
        UnaryOp::Not => |x| !x,
        UnaryOp::Abs => Int::abs,
        UnaryOp::Neg => |x| -x,
        UnaryOp::Relu => |x| x.max(0),
        UnaryOp::Relu6 => |x| x.clamp(0, 6),
        UnaryOp::RoundToEven => |x| x,
        UnaryOp::Sign => Int::signum,
        UnaryOp::Square => |x| x.wrapping_mul(x),
        _ => return Err(WRONG_TYPE),
    };
    map(x, x.dtype(), &function)
}

fn on_complex(op: UnaryOp, x: &Tensor) -> Result<Tensor> {
    let part = if x.dtype() == DType::C64 { DType::F32 } else { DType::F64 };
    match op {
        UnaryOp::Abs => map(x, part, &|z: Complex64| libm::hypot(z.re, z.im)),
        UnaryOp::Real => map(x, part, &|z: Complex64| z.re),
        UnaryOp::Imaginary => map(x, part, &|z: Complex64| z.im),
        UnaryOp::Conjugate => map(x, x.dtype(), &|z: Complex64| z.conj()),
        UnaryOp::Neg => map(x, x.dtype(), &|z: Complex64| -z),
        UnaryOp::Exp => map(x, x.dtype(), &|z: Complex64| {
            Complex64::new(libm::cos(z.im), libm::sin(z.im)) * libm::exp(z.re)
        }),
        UnaryOp::Square => map(x, x.dtype(), &|z: Complex64| z * z),
        _ => Err(WRONG_TYPE),
    }
}
