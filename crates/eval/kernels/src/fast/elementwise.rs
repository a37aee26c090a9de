//! Loops over `f32` elements. A function gives `None` where it has no loop of its own.

use tfmill_semantics::UnaryOp;
use tfmill_tensor::{DType, Element, Tensor, f16};

use super::threads::fill_rows;

/// A call of `exp` or the like takes as long as this many multiplications in a matrix product.
const CALL_COST: usize = 100;

fn map<T: Element, U: Element>(x: &Tensor, function: impl Fn(T) -> U) -> Tensor {
    Tensor::from_vec(x.shape(), x.values::<T>().iter().map(|&x| function(x)).collect())
}

fn map_on_all_cores(x: &Tensor, function: fn(f32) -> f32) -> Tensor {
    let mut values = x.values::<f32>().into_owned();
    fill_rows(&mut values, 1, CALL_COST, &|_, run| run.iter_mut().for_each(|x| *x = function(*x)));
    Tensor::from_vec(x.shape(), values)
}

pub fn unary(op: UnaryOp, x: &Tensor) -> Option<Tensor> {
    Some(match op {
        UnaryOp::Abs => map(x, f32::abs),
        UnaryOp::LeakyRelu(slope) => map(x, |x: f32| if x > 0.0 { x } else { x * slope }),
        UnaryOp::Neg => map(x, |x: f32| -x),
        UnaryOp::Relu => map(x, |x: f32| if x <= 0.0 { 0.0 } else { x }),
        UnaryOp::Relu6 => map(x, |x: f32| if x <= 0.0 { 0.0 } else { x.clamp(0.0, 6.0) }),
        UnaryOp::RoundToEven => map(x, round_to_even),
        UnaryOp::Sqrt => map(x, f32::sqrt),
        UnaryOp::Square => map(x, |x: f32| x * x),
        UnaryOp::Erf => map_on_all_cores(x, libm::erff),
        UnaryOp::Erfc => map_on_all_cores(x, libm::erfcf),
        UnaryOp::Exp => map_on_all_cores(x, f32::exp),
        UnaryOp::Sigmoid => map_on_all_cores(x, |x| (1.0 + (-x).exp()).recip()),
        UnaryOp::Tanh => map_on_all_cores(x, f32::tanh),
        _ => return None,
    })
}

/// Unlike the standard function, this needs no call on processors without an instruction for it.
fn round_to_even(x: f32) -> f32 {
    const NO_FRACTION: f32 = 8_388_608.0;
    if x.abs() < NO_FRACTION { (x.abs() + NO_FRACTION - NO_FRACTION).copysign(x) } else { x }
}

pub fn clamp(x: &Tensor, low: &Tensor, high: &Tensor) -> Option<Tensor> {
    let bound = |x: &Tensor| x.float_at(0).filter(|_| x.rank() == 0 && x.dtype() == DType::F32);
    let (low, high) = (bound(low)? as f32, bound(high)? as f32);
    (low <= high).then(|| map(x, |x: f32| x.clamp(low, high)))
}

pub fn widen(x: &Tensor) -> Option<Tensor> {
    Some(match x.dtype() {
        _ if x.is_splat() => return None,
        DType::I8 => map::<i8, _>(x, f32::from),
        DType::U8 | DType::Bool => map::<u8, _>(x, f32::from),
        DType::I16 => map::<i16, _>(x, f32::from),
        DType::I32 => map(x, |x: i32| x as f32),
        DType::F16 => map(x, f16::to_f32),
        _ => return None,
    })
}

pub fn narrow(x: &Tensor, to: DType) -> Option<Tensor> {
    let fits = || extremes(x).is_some_and(|(low, high)| low > -1e9 && high < 1e9);
    Some(match to {
        DType::F16 => map(x, f16::from_f32),
        DType::I8 if fits() => map(x, |x: f32| x as i32 as i8),
        DType::U8 if fits() => map(x, |x: f32| x as i32 as u8),
        DType::I16 if fits() => map(x, |x: f32| x as i32 as i16),
        _ => return None,
    })
}

pub fn softmax(x: &Tensor, shape: &[i64]) -> Tensor {
    let (mut values, length) = (x.values::<f32>().into_owned(), shape[shape.len() - 1] as usize);
    fill_rows(&mut values, length, CALL_COST, &|_, lines| {
        for line in lines.chunks_mut(length) {
            let peak = line.iter().copied().fold(f32::NEG_INFINITY, f32::max);
            line.iter_mut().for_each(|x| *x = (*x - peak).exp());
            let sum = line.iter().copied().map(f64::from).sum::<f64>() as f32;
            line.iter_mut().for_each(|x| *x /= sum);
        }
    });
    Tensor::from_vec(shape, values)
}

/// The lowest and highest element of an `f32` tensor that has any. Both are NaN if one element is.
pub fn extremes(x: &Tensor) -> Option<(f32, f32)> {
    const LANES: usize = 16;
    let first = x.float_at(0).filter(|_| x.dtype() == DType::F32)? as f32;
    if x.is_splat() {
        return Some((first, first));
    }
    let (mut lows, mut highs, mut has_nan) = ([first; LANES], [first; LANES], [0; LANES]);
    let mut take = |run: &[f32]| {
        for (lane, &x) in run.iter().enumerate() {
            lows[lane] = if x < lows[lane] { x } else { lows[lane] };
            highs[lane] = if x > highs[lane] { x } else { highs[lane] };
            has_nan[lane] |= u32::from(x.is_nan());
        }
    };
    let values = x.values::<f32>();
    let (runs, rest) = values.as_chunks::<LANES>();
    runs.iter().for_each(|run| take(run));
    take(rest);
    Some(match has_nan.contains(&1) {
        true => (f32::NAN, f32::NAN),
        false => (lows.into_iter().fold(first, f32::min), highs.into_iter().fold(first, f32::max)),
    })
}
