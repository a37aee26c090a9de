//! Functions of two elements, with broadcasting.

use std::cmp::Ordering;

use tfmill_semantics::{BinaryOp, CompareOp, Dims, Result, dims, require};
use tfmill_tensor::{Complex64, DType, Tensor};

use crate::lanes::{Int, Lane, bools, rounding};
use crate::strided::for_each_broadcast_row;
use crate::{BAD_SHAPE, WRONG_TYPE, reshaped, same_type, storable};

/// Two operands, with splats cut down to one element.
struct Pair {
    x: Tensor,
    y: Tensor,
    /// Their broadcast shape, which may be smaller than that of the result.
    shape: Dims,
}

impl Pair {
    fn new(x: &Tensor, y: &Tensor) -> Result<Self> {
        same_type([x, y])?;
        let compact = |x: &Tensor| x.splat_to(&[]).filter(|_| x.is_splat()).unwrap_or(x.clone());
        let (x, y) = (compact(x), compact(y));
        Ok(Self { shape: dims::broadcast_sizes(x.shape(), y.shape())?, x, y })
    }

    fn zip<T: Copy, U>(&self, x: &[T], y: &[T], function: impl Fn(T, T) -> U) -> Result<Vec<U>> {
        let mut out = Vec::with_capacity(storable(&self.shape)?);
        for_each_broadcast_row(&self.shape, [self.x.shape(), self.y.shape()], &mut |[a, b]| {
            let (x, y) = (&x[a.start..], &y[b.start..]);
            // Along a row, an operand either advances by one or stands still.
            match (a.step, b.step) {
                (_, 0) => out.extend(x[..a.len].iter().map(|&x| function(x, y[0]))),
                (0, _) => out.extend(y[..a.len].iter().map(|&y| function(x[0], y))),
                _ => out.extend(x[..a.len].iter().zip(y).map(|(&x, &y)| function(x, y))),
            }
        });
        Ok(out)
    }

    fn map<T: Lane, U: Lane>(&self, dtype: DType, function: &dyn Fn(T, T) -> U) -> Result<Tensor> {
        let values = self.zip(&T::load(&self.x)?, &T::load(&self.y)?, function)?;
        Ok(U::store(dtype, &self.shape, values))
    }

    fn map_f32(&self, function: impl Fn(f32, f32) -> f32) -> Result<Tensor> {
        Ok(Tensor::from_vec(&self.shape, self.zip(&self.x.values(), &self.y.values(), function)?))
    }
}

pub fn binary(op: BinaryOp, x: &Tensor, y: &Tensor) -> Result<Tensor> {
    let pair = Pair::new(x, y)?;
    let result = match (x.dtype(), op) {
        (DType::F32, BinaryOp::Add) => pair.map_f32(|x, y| x + y),
        (DType::F32, BinaryOp::Sub) => pair.map_f32(|x, y| x - y),
        (DType::F32, BinaryOp::Mul) => pair.map_f32(|x, y| x * y),
        (DType::F32, BinaryOp::Div) => pair.map_f32(|x, y| x / y),
        (DType::F32, BinaryOp::Max) => {
            pair.map_f32(|x, y| if x <= y || y.is_nan() { y } else { x })
        }
        (DType::F32, BinaryOp::Min) => {
            pair.map_f32(|x, y| if y <= x || y.is_nan() { y } else { x })
        }
        (DType::F32, BinaryOp::SquaredDifference) => pair.map_f32(|x, y| (x - y) * (x - y)),
        (DType::F32, BinaryOp::Complex) => pair.map(DType::C64, &Complex64::new),
        (DType::F64, BinaryOp::Complex) => pair.map(DType::C128, &Complex64::new),
        (dtype, _) if dtype.is_float() => on_floats(op, &pair),
        (dtype, _) if dtype.is_complex() => on_complex(op, &pair),
        (DType::String, BinaryOp::Add) => join_strings(&pair),
        _ => on_ints(op, &pair),
    };
    crate::movement::broadcast_to(&result?, &dims::broadcast_sizes(x.shape(), y.shape())?)
}

pub fn bias_add(x: &Tensor, bias: &Tensor, axis: i64) -> Result<Tensor> {
    let mut shape = Dims::from_elem(1, x.rank() - dims::axis(axis, x.rank())?);
    shape[0] = bias.len() as i64;
    binary(BinaryOp::Add, x, &reshaped(bias, &shape)?)
}

pub fn maximum(x: f64, y: f64) -> f64 {
    if x <= y || y.is_nan() { y } else { x }
}

pub fn minimum(x: f64, y: f64) -> f64 {
    if y <= x || y.is_nan() { y } else { x }
}

fn on_floats(op: BinaryOp, pair: &Pair) -> Result<Tensor> {
    let dtype = pair.x.dtype();
    // A result made in two steps is rounded after each.
    let round = rounding(dtype);
    let function: &dyn Fn(f64, f64) -> f64 = match op {
        BinaryOp::Add => &|x, y| x + y,
        BinaryOp::Atan2 => &libm::atan2,
        BinaryOp::Div => &|x, y| x / y,
        BinaryOp::DivNoNan => &|x, y| if y == 0.0 { 0.0 } else { x / y },
        BinaryOp::FloorDiv => &|x, y| round(x / y).floor(),
        BinaryOp::FloorMod => &|x, y| match x % y {
            rest if rest != 0.0 && (rest < 0.0) != (y < 0.0) => rest + y,
            rest => rest,
        },
        BinaryOp::Max => &maximum,
        BinaryOp::Min => &minimum,
        BinaryOp::Mul => &|x, y| x * y,
        BinaryOp::MulNoNan => &|x, y| if y == 0.0 { 0.0 } else { x * y },
        BinaryOp::Pow => &libm::pow,
        BinaryOp::Rem => &|x, y| x % y,
        BinaryOp::SquaredDifference => &|x, y| round(x - y) * round(x - y),
        BinaryOp::Sub => &|x, y| x - y,
        BinaryOp::TruncateDiv => &|x, y| round(x / y).trunc(),
        BinaryOp::Xdivy => &|x, y| if x == 0.0 { x } else { x / y },
        BinaryOp::Xlog1py => &|x, y| if x == 0.0 { x } else { x * round(libm::log1p(y)) },
        BinaryOp::Xlogy => &|x, y| if x == 0.0 { x } else { x * round(libm::log(y)) },
        _ => return Err(WRONG_TYPE),
    };
    pair.map(dtype, function)
}

fn on_ints(op: BinaryOp, pair: &Pair) -> Result<Tensor> {
    use BinaryOp::*;
    match op {
        Div | FloorDiv | FloorMod | Rem | TruncateDiv => {
            require(!Int::load(&pair.y)?.contains(&0), "an integer is divided by zero")?;
        }
        Pow => require(Int::load(&pair.y)?.iter().all(|&y| y >= 0), "an exponent is negative")?,
        _ => {}
    }
    let dtype = pair.x.dtype();
    let longest_shift = dtype.size() as Int * 8 - 1;
    let floor_mod = |x: Int, y: Int| (x % y + y) % y;
    let function: &dyn Fn(Int, Int) -> Int = match op {
        Add => &|x, y| x + y,
        And => &|x, y| x & y,
        Div | TruncateDiv => &|x, y| x / y,
        FloorDiv => &|x, y| (x - floor_mod(x, y)) / y,
        FloorMod => &floor_mod,
        Max => &Int::max,
        Min => &Int::min,
        Mul => &Int::wrapping_mul,
        Or => &|x, y| x | y,
        Pow => &wrapping_power,
        Rem => &|x, y| x % y,
        ShiftLeft => &|x, y| x << y.clamp(0, longest_shift),
        ShiftRight => &|x, y| x >> y.clamp(0, longest_shift),
        SquaredDifference => &|x, y| (x - y).wrapping_mul(x - y),
        Sub => &|x, y| x - y,
        Xor => &|x, y| x ^ y,
        _ => return Err(WRONG_TYPE),
    };
    pair.map(dtype, function)
}

fn wrapping_power(mut base: Int, mut exponent: Int) -> Int {
    let mut power: Int = 1;
    while exponent > 0 {
        if exponent & 1 == 1 {
            power = power.wrapping_mul(base);
        }
        (base, exponent) = (base.wrapping_mul(base), exponent >> 1);
    }
    power
}

fn on_complex(op: BinaryOp, pair: &Pair) -> Result<Tensor> {
    let function: fn(Complex64, Complex64) -> Complex64 = match op {
        BinaryOp::Add => |x, y| x + y,
        BinaryOp::Sub => |x, y| x - y,
        BinaryOp::Mul => |x, y| x * y,
        BinaryOp::Div => |x, y| x / y,
        _ => return Err(WRONG_TYPE),
    };
    pair.map(pair.x.dtype(), &function)
}

fn strings(x: &Tensor) -> Vec<&[u8]> {
    (0..x.len()).map(|index| x.element(index)).collect()
}

fn join_strings(pair: &Pair) -> Result<Tensor> {
    let joined = pair.zip(&strings(&pair.x), &strings(&pair.y), |x, y| [x, y].concat().into())?;
    Tensor::from_strings(&pair.shape, joined).or(Err(BAD_SHAPE))
}

pub fn compare(op: CompareOp, x: &Tensor, y: &Tensor, shape: &[i64]) -> Result<Tensor> {
    // `None` is the order of a NaN, and of two complex numbers that differ.
    let holds = |order: Option<Ordering>| match op {
        CompareOp::Equal => order == Some(Ordering::Equal),
        CompareOp::NotEqual => order != Some(Ordering::Equal),
        CompareOp::Less => order == Some(Ordering::Less),
        CompareOp::LessEqual => order.is_some_and(Ordering::is_le),
        CompareOp::Greater => order == Some(Ordering::Greater),
        CompareOp::GreaterEqual => order.is_some_and(Ordering::is_ge),
    };
    let flag = |order| Int::from(holds(order));
    let pair = Pair::new(x, y)?;
    let result = match x.dtype() {
        DType::String => {
            let compare = |x: &[u8], y: &[u8]| u8::from(holds(x.partial_cmp(y)));
            bools(&pair.shape, pair.zip(&strings(&pair.x), &strings(&pair.y), compare)?)
        }
        DType::C64 | DType::C128 => {
            pair.map(DType::Bool, &|x: Complex64, y| flag((x == y).then_some(Ordering::Equal)))?
        }
        dtype if dtype.is_float() => pair.map(DType::Bool, &|x: f64, y| flag(x.partial_cmp(&y)))?,
        _ => pair.map(DType::Bool, &|x: Int, y| flag(x.partial_cmp(&y)))?,
    };
    crate::movement::broadcast_to(&result, shape)
}
