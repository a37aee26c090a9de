//! Elementwise functions.

use std::f64::consts::SQRT_2;

use tfmill_dialect_hlo::{chlo, mhlo};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Op, Tensor, Type, Value, sym};

use crate::builder::{Hlo, Table, element, one, real_part, sizes};
use crate::chlo::special::{inverse_erf, scaled_bessel};

pub const TABLE: Table = &[
    (&[tf::Acos], |h, op| {
        let x = h.term(op.operand(0));
        if element(x.value).is_complex() {
            return one(crate::chlo::function(h, chlo::Acos, &[x.value])?);
        }
        let unit = x.like(1.0);
        one(((unit - x) * (x + unit)).sqrt().atan2(x))
    }),
    (&[tf::AddN], |h, op| one(op.operands().map(|x| h.term(x)).reduce(|sum, x| sum + x)?)),
    (&[tf::BesselI0e], |h, op| one(h.term(op.operand(0)).widened(|x| scaled_bessel(x, 0)))),
    (&[tf::BesselI1e], |h, op| one(h.term(op.operand(0)).widened(|x| scaled_bessel(x, 1)))),
    (&[tf::Bucketize], bucketize),
    (&[tf::Cast], cast),
    (&[tf::Erfinv], |h, op| one(inverse_erf(h.term(op.operand(0))))),
    (&[tf::FakeParam], |h, op| one(h.splat(op.ty(), 0.0))),
    (&[tf::Inv, tf::Reciprocal], |h, op| {
        let x = h.term(op.operand(0));
        one(x.like(1.0) / x)
    }),
    (&[tf::InvGrad, tf::ReciprocalGrad], |h, op| {
        let y = h.term(crate::chlo::function(h, chlo::Conj, &[op.operand(0)])?);
        one(-h.term(op.operand(1)) * y * y)
    }),
    (&[tf::Ndtri], |h, op| {
        let p = h.term(op.operand(0));
        one(p.like(SQRT_2) * inverse_erf(p.like(2.0) * p - 1.0))
    }),
    (&[tf::PopulationCount], |h, op| {
        one(h.convert(h.op(mhlo::Popcnt, &[op.operand(0)]), op.ty().element()))
    }),
    (&[tf::Relu6Grad], |h, op| {
        let [gradient, x] = op.operand_array()?.map(|x| h.term(x));
        let zero = x.like(0.0);
        one((x.lt(6.0) & x.gt(zero)).pick(gradient, zero))
    }),
    (&[tf::SoftplusGrad], |h, op| {
        one(h.term(op.operand(0)) * h.term(op.operand(1)).map(mhlo::Logistic))
    }),
    (&[tf::TruncateMod], |h, op| {
        one(h.term(op.operand(0)).zip(mhlo::Remainder, h.term(op.operand(1))))
    }),
];

/// To truncate, the bits that the result has no room for are cleared first.
fn cast(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let (mut x, to) = (op.operand(0), op.ty().element());
    if op.flag(sym!("Truncate"))
        && let (Some(wide), Some(narrow)) =
            (real_part(element(x)).float_kind(), real_part(to).float_kind())
        && wide.precision() > narrow.precision()
    {
        let (ty, integer) =
            (x.ty(), Type::int(element(x).bit_width().filter(|_| !element(x).is_complex())?));
        let bits = h.term(h.typed(h.new_op(mhlo::BitcastConvert, &[x]), ty.with_element(integer)));
        let kept = bits & h.term(h.int(integer, -1 << (wide.precision() - narrow.precision())));
        x = h.typed(h.new_op(mhlo::BitcastConvert, &[kept.value]), ty);
    }
    one(h.convert(x, to))
}

/// Counts the boundaries that each element has reached.
fn bucketize(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let listed = op.attr(sym!("boundaries"))?.as_array()?;
    let boundaries: Vec<f64> =
        listed.iter().map(|boundary| boundary.as_float()).collect::<Option<_>>()?;
    let (x, count) = (op.operand(0), [boundaries.len() as i64]);
    let real = if element(x) == Type::f64() { Type::f64() } else { Type::f32() };
    let shape = [&count, sizes(x)].concat();
    let x = h.spread(
        h.convert(x, real),
        &crate::builder::axes(1..shape.len()),
        &[&[1], sizes(x)].concat(),
    );
    let boundaries =
        h.constant(Attr::tensor(Tensor::from_floats(real.storage()?, &count, boundaries)));
    let is_reached = h.compare("GE", h.expand(x, &shape), h.spread(boundaries, &[0], &shape));
    one(h.sum(h.convert(is_reached, Type::i32()), &[0]))
}
