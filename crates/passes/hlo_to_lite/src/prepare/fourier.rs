//! A real Fourier transform along one axis becomes one along two, of which the first has length 1.

use tfmill_dialect_hlo::attrs::case_of;
use tfmill_dialect_hlo::{Family, mhlo};
use tfmill_ir::{Attr, DYNAMIC, Editor, Op, Type, Value, sym};
use tfmill_passes_lowering::build::Build;

use super::dims;
use crate::axes::with_unit_axis;

pub fn add_second_axis(ed: &mut Editor, op: Op) -> Option<()> {
    let [length] = op.ints_attr(sym!("fft_length"))?[..] else { return None };
    let x = op.operand(0);
    let (&last, outer) = x.ty().shape()?.split_last()?;
    let is_known = last != DYNAMIC && op.ty().dim(outer.len())? != DYNAMIC;
    (case_of(op, sym!("fft_type"))? == "RFFT" && is_known).then_some(())?;
    if outer.last() == Some(&1) {
        ed.set_attr(op, sym!("fft_length"), dims(&[1, length]));
        return Some(());
    }
    let b = Build::plain(ed, op);
    let wide = reshape(&b, x, with_unit_axis(x.ty(), outer.len())?)?;
    let new =
        b.op(mhlo::Fft, &[wide]).attrs(op.attrs()).attr(sym!("fft_length"), dims(&[1, length]));
    let result = b.typed(new, with_unit_axis(op.ty(), outer.len())?);
    b.replace(op, reshape(&b, result, op.ty())?)
}

/// Each unknown size of `ty` is that of the same axis of `x`.
fn reshape(b: &Build<'_>, x: Value, ty: Type) -> Option<Value> {
    if ty.static_shape().is_some() {
        return Some(b.typed(b.op(mhlo::Reshape, &[x]), ty));
    }
    let sizes_type = |shape: &[i64]| Type::tensor(shape, Type::i32());
    let size = |(axis, &size): (usize, &i64)| {
        if size != DYNAMIC {
            return b.edit(|ed| {
                Family::Mhlo.constant(ed, b.loc, Attr::dense_ints(Type::i32(), &[1], &[size]))
            });
        }
        let size = b.op(mhlo::GetDimensionSize, &[x]).attr(sym!("dimension"), axis as i64);
        b.typed(b.op(mhlo::Reshape, &[b.typed(size, sizes_type(&[]))]), sizes_type(&[1]))
    };
    let sizes: Vec<Value> = ty.shape()?.iter().enumerate().map(size).collect();
    let shape = b.op(mhlo::Concatenate, &sizes).attr(sym!("dimension"), 0i64);
    let shape = b.typed(shape, sizes_type(&[sizes.len() as i64]));
    Some(b.typed(b.op(mhlo::DynamicReshape, &[x, shape]), ty))
}
