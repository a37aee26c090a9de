//! Fourier transforms, and complex arithmetic as arithmetic on real and imaginary parts.
//!
//! No builtin makes a complex number from its parts. So `Real` and `Imag` move up through the
//! graph, until they meet parts that are at hand or a value that a builtin gives.

use std::f64::consts::TAU;

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, DType, DYNAMIC, Editor, Op, Rule, Tensor, Type, Value, rule, sym};

use crate::build::Build;

pub static RULES: &[Rule] = &[
    rule(tf::AddV2, arithmetic),
    rule(tf::Angle, from_parts),
    rule(tf::ComplexAbs, from_parts),
    rule(tf::Conj, arithmetic),
    rule(tf::Div, arithmetic),
    rule(tf::Exp, arithmetic),
    rule(tf::FFT, transform),
    rule(tf::IFFT, transform),
    rule(tf::IRFFT, inverse_real_transform),
    rule(tf::Imag, from_parts),
    rule(tf::Mul, arithmetic),
    rule(tf::Neg, arithmetic),
    rule(tf::RFFT, real_transform),
    rule(tf::Real, from_parts),
    rule(tf::RealDiv, arithmetic),
    rule(tf::Square, arithmetic),
    rule(tf::Sub, arithmetic),
    rule(tf::FFT2D, plane_transform),
    rule(tf::IFFT2D, plane_transform),
    rule(tf::IRFFT2D, plane_transform),
    rule(tf::RFFT2D, plane_transform),
    rule(tf::ExpandDims, movement),
    rule(tf::GatherV2, movement),
    rule(tf::Pad, movement),
    rule(tf::Reshape, movement),
    rule(tf::Slice, movement),
    rule(tf::Squeeze, movement),
    rule(tf::StridedSlice, movement),
    rule(tf::Sum, movement),
    rule(tf::Transpose, movement),
    rule(tf::Shape, shape),
];

/// A transform without a builtin becomes a product with a matrix of about this size squared.
const MAX_MATRIX_LENGTH: i64 = 4096;

fn complex() -> Type {
    Type::complex(Type::f32())
}

fn is_complex(value: Value) -> bool {
    value.ty().element() == complex()
}

fn parts(b: &Build<'_>, z: Value) -> [Value; 2] {
    match z.def().map(|op| (op.kind(), op)) {
        Some((tf::Complex, op)) => {
            let [real, imaginary] = [op.operand(0), op.operand(1)];
            let widened = |part: Value, other: Value| match part.ty().shape() == z.ty().shape() {
                true if part.ty().static_shape().is_some() || other.ty().rank() == Some(0) => part,
                _ => b.add(part, b.tf(tf::ZerosLike, &[other])),
            };
            [widened(real, imaginary), widened(imaginary, real)]
        }
        _ => [tf::Real, tf::Imag].map(|kind| b.folded(b.infer(b.op(kind, &[z]), Type::f32()))),
    }
}

fn replace_with_parts(b: &Build<'_>, op: Op, parts: [Value; 2]) -> Option<()> {
    b.replace_with(op, b.op(tf::Complex, &parts))
}

fn from_parts(ed: &mut Editor, op: Op) -> Option<()> {
    let z = op.operand(0);
    (is_complex(z) && (z.def_of(tf::Complex).is_some() || op.is(tf::Angle))).then_some(())?;
    let b = Build::before(ed, op);
    let [x, y] = parts(&b, z);
    let value = match op.kind() {
        tf::Real => x,
        tf::Imag => y,
        tf::Angle => b.tf(tf::Atan2, &[y, x]),
        _ => b.tf(tf::Sqrt, &[b.add(b.mul(x, x), b.mul(y, y))]),
    };
    b.replace(op, value)
}

fn arithmetic(ed: &mut Editor, op: Op) -> Option<()> {
    is_complex(op.result(0)).then_some(())?;
    let b = Build::before(ed, op);
    let [x, y] = parts(&b, op.operand(0));
    let other = || parts(&b, op.operand(1));
    let times =
        |[u, v]: [Value; 2]| [b.sub(b.mul(x, u), b.mul(y, v)), b.add(b.mul(x, v), b.mul(y, u))];
    let result = match op.kind() {
        tf::Conj => [x, b.tf(tf::Neg, &[y])],
        tf::Neg => [x, y].map(|part| b.tf(tf::Neg, &[part])),
        tf::Exp => [tf::Cos, tf::Sin].map(|kind| b.mul(b.tf(tf::Exp, &[x]), b.tf(kind, &[y]))),
        tf::Mul => times(other()),
        tf::Square => times([x, y]),
        tf::AddV2 | tf::Sub => {
            let [u, v] = other();
            [b.tf(op.kind(), &[x, u]), b.tf(op.kind(), &[y, v])]
        }
        _ => {
            let [u, v] = other();
            let norm = b.add(b.mul(u, u), b.mul(v, v));
            times([u, b.tf(tf::Neg, &[v])]).map(|part| b.div(part, norm))
        }
    };
    replace_with_parts(&b, op, result)
}

/// An op that treats both parts alike. Only those that reshape have builtins for complex numbers.
fn movement(ed: &mut Editor, op: Op) -> Option<()> {
    let z = op.operand(0);
    let has_builtin = matches!(op.kind(), tf::ExpandDims | tf::Reshape | tf::Squeeze);
    (is_complex(z) && (!has_builtin || z.def_of(tf::Complex).is_some())).then_some(())?;
    let b = Build::before(ed, op);
    let moved = parts(&b, z).map(|part| {
        let new = b.op(op.kind(), &[part]).operands(op.operands().skip(1)).attrs(op.attrs());
        b.typed(new, op.ty().with_element(Type::f32()))
    });
    replace_with_parts(&b, op, moved)
}

fn shape(ed: &mut Editor, op: Op) -> Option<()> {
    op.operand(0).def_of(tf::Complex).filter(|_| is_complex(op.operand(0)))?;
    let b = Build::before(ed, op);
    b.replace_with(op, b.op(tf::Shape, &parts(&b, op.operand(0))[..1]))
}

fn last_size(x: Value) -> Option<i64> {
    x.ty().shape()?.last().copied().filter(|&size| size != DYNAMIC)
}

/// `x` times the matrix whose entries are `entry(row, column)`.
fn times_matrix(
    b: &Build<'_>,
    x: Value,
    shape: [i64; 2],
    entry: &dyn Fn(i64, i64) -> f64,
) -> Value {
    let entries = (0..shape[0] * shape[1]).map(|index| entry(index / shape[1], index % shape[1]));
    let matrix = b.tensor(Tensor::from_floats(DType::F32, &shape, entries));
    match x.ty().rank() {
        Some(1) => b.reshape(b.tf(tf::BatchMatMulV2, &[b.expand_dims(x, 0), matrix]), &[shape[1]]),
        _ => b.tf(tf::BatchMatMulV2, &[x, matrix]),
    }
}

fn angle(time: i64, frequency: i64, length: i64) -> f64 {
    TAU * (time * frequency % length) as f64 / length as f64
}

fn length_of(op: Op) -> Option<i64> {
    op.operand(1).constant_tensor()?.single_int().filter(|&length| length > 0)
}

fn real_transform(ed: &mut Editor, op: Op) -> Option<()> {
    let (x, length) = (op.operand(0), length_of(op).filter(|_| is_complex(op.result(0)))?);
    if length > 1 && (length as u64).is_power_of_two() {
        let rank = x.ty().rank()? as i64;
        let b = Build::before(ed, op);
        let rows = b.op(tf::RFFT2D, &[b.expand_dims(x, -2), b.ints(&[1, length])]);
        let squeeze = b.op(tf::Squeeze, &[b.infer(rows, complex())]);
        return b.replace_with(op, squeeze.attr(sym!("squeeze_dims"), Attr::array([rank - 1])));
    }
    let shape =
        [last_size(x).filter(|&size| size.max(length) <= MAX_MATRIX_LENGTH)?, length / 2 + 1];
    let b = Build::before(ed, op);
    let part = |wave: fn(f64) -> f64| {
        times_matrix(&b, x, shape, &|t, k| {
            if t < length { wave(-angle(t, k, length)) } else { 0.0 }
        })
    };
    replace_with_parts(&b, op, [part(f64::cos), part(f64::sin)])
}

fn inverse_real_transform(ed: &mut Editor, op: Op) -> Option<()> {
    let (z, length) = (op.operand(0), length_of(op)?);
    let shape = [last_size(z).filter(|&size| size.max(length) <= MAX_MATRIX_LENGTH)?, length];
    is_complex(z).then_some(())?;
    // Each frequency but the lowest and the highest also stands for its mirror image.
    let weight = |k: i64| match 2 * k {
        twice if twice > length => 0.0,
        twice if twice == 0 || twice == length => 1.0 / length as f64,
        _ => 2.0 / length as f64,
    };
    let b = Build::before(ed, op);
    let [x, y] = parts(&b, z);
    let even = times_matrix(&b, x, shape, &|k, t| weight(k) * angle(t, k, length).cos());
    let odd = times_matrix(&b, y, shape, &|k, t| weight(k) * angle(t, k, length).sin());
    b.replace(op, b.sub(even, odd))
}

fn transform(ed: &mut Editor, op: Op) -> Option<()> {
    let z = op.operand(0);
    let length =
        last_size(z).filter(|&size| is_complex(z) && (1..=MAX_MATRIX_LENGTH).contains(&size))?;
    let (sign, scale) = if op.is(tf::FFT) { (-1.0, 1.0) } else { (1.0, 1.0 / length as f64) };
    let b = Build::before(ed, op);
    let [x, y] = parts(&b, z);
    let with = |part: Value, wave: fn(f64) -> f64| {
        times_matrix(&b, part, [length; 2], &|t, k| scale * wave(sign * angle(t, k, length)))
    };
    let real = b.sub(with(x, f64::cos), with(y, f64::sin));
    replace_with_parts(&b, op, [real, b.add(with(x, f64::sin), with(y, f64::cos))])
}

/// Transforms the rows and the columns in turn. The columns must not need cropping or padding.
fn plane_transform(ed: &mut Editor, op: Op) -> Option<()> {
    let x = op.operand(0);
    let rank = x.ty().rank().filter(|&rank| rank >= 2)?;
    let lengths = op.operands().get(1).map_or(Some(Vec::new()), Value::constant_ints)?;
    let has_builtin = op.is(tf::RFFT2D) && lengths.iter().all(|length| length.count_ones() == 1);
    (!has_builtin && lengths.first().is_none_or(|&rows| x.ty().dim(rank - 2) == Some(rows)))
        .then_some(())?;

    let b = Build::before(ed, op);
    let swapped: Vec<i64> =
        (0..rank as i64 - 2).chain([rank as i64 - 1, rank as i64 - 2]).collect();
    let columns = |kind, z| b.transpose(b.tf(kind, &[b.transpose(z, &swapped)]), &swapped);
    let real_rows = |kind, z| b.infer(b.op(kind, &[z, b.ints(&lengths[1..])]), op.ty().element());
    let value = match op.kind() {
        tf::FFT2D => columns(tf::FFT, b.tf(tf::FFT, &[x])),
        tf::IFFT2D => columns(tf::IFFT, b.tf(tf::IFFT, &[x])),
        tf::RFFT2D => columns(tf::FFT, real_rows(tf::RFFT, x)),
        _ => real_rows(tf::IRFFT, columns(tf::IFFT, x)),
    };
    b.replace(op, value)
}
