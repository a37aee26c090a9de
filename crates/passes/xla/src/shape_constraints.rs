//! Turns the constraint that two shapes broadcast into an assertion on `stablehlo` values.
//!
//! ```text
//! shape.cstr_broadcastable %a, %b  =>  custom_call @shape_assertion(all(a == 1 | b == 1 | a == b))
//! ```

use tfmill_dialect_hlo::{Family, mhlo, shape};
use tfmill_ir::{Attr, Op, Type, Value, builtin, sym};
use tfmill_rewrite::{Legality, Pass, RuleSet, convert_partially};

use crate::builder::{Hlo, Style, one, sizes};

pub const PASS: Pass = Pass::on_functions(
    "tf-stablehlo-convert-shape-to-stablehlo-with-constraints",
    "Turns shape constraints into assertions.",
    |cx, function| {
        let rules = RuleSet::new().with_closure(shape::CstrBroadcastable, 1, |ed, op| {
            Hlo::rewrite_in(Family::Stable, ed, op, Style::Pattern, assertion)
        });
        let target = |op: Op| {
            if op.is(shape::CstrBroadcastable) { Legality::Illegal } else { Legality::Legal }
        };
        convert_partially(cx, function, &rules, &target)
    },
);

fn assertion(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let shapes = op.operand_array::<2>()?;
    shapes.iter().all(|shape| matches!(shape.ty().static_shape(), Some([_]))).then_some(())?;
    let rank = sizes(shapes[0])[0].max(sizes(shapes[1])[0]);
    let ones = |count: i64, element: Type| h.splat(Type::tensor(&[count], element), 1.0);
    let narrowed = shapes.map(|shape| {
        h.typed(
            h.new_op(builtin::UnrealizedConversionCast, &[shape]),
            shape.ty().with_element(Type::i32()),
        )
    });
    let [a, b] = narrowed.map(|shape| match rank - sizes(shape)[0] {
        0 => h.term(shape),
        missing => h.term(h.concatenate(&[ones(missing, Type::i32()), shape], 0)),
    });
    let unit = h.term(ones(rank, Type::i32()));
    let fits = (a.eq(unit) | b.eq(unit) | a.eq(b)).value;
    let all = (0..rank).fold(ones(1, Type::i1()), |all, axis| {
        h.op(mhlo::And, &[all, h.slice_along(fits, 0, axis, axis + 1)])
    });
    let check = h
        .custom_call("shape_assertion", &[h.reshape(all, &[])])
        .attr(sym!("has_side_effect"), true);
    h.create(check.attr(sym!("error_message"), Attr::string("Shape assertion failed")));
    one(h.typed(h.new_op(shape::ConstWitness, &[]).attr(sym!("passing"), true), shape::witness()))
}
