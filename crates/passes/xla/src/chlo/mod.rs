//! Takes `chlo` ops apart: broadcasts become explicit, and functions become formulas.
//!
//! ```text
//! chlo.broadcast_add(%x : 2x3, %y : 3)  =>  add(%x, broadcast_in_dim(%y))
//! chlo.atan(%x)                         =>  atan2(%x, 1)
//! ```

mod broadcasts;
mod complex_arcs;
mod error_functions;
mod gamma;
mod real_arcs;
pub mod special;

pub use broadcasts::without_broadcast;
use tfmill_dialect_hlo::{Family, chlo, mhlo};
use tfmill_ir::{Editor, Op, OpKind, Result, Type, Value, sym};
use tfmill_rewrite::{Legality, Pass, PassContext, PassOption, RuleSet, convert_partially};

use crate::builder::{Hlo, Style, element, one, sizes};

pub const TO_MHLO: Pass =
    Pass::on_functions("chlo-legalize-to-hlo", "Turns chlo ops into mhlo ops.", |cx, function| {
        legalize(cx, function, Family::Mhlo)
    });

pub const TO_STABLEHLO: Pass = Pass::on_functions(
    "chlo-legalize-to-stablehlo",
    "Turns chlo ops into stablehlo ops.",
    |cx, function| legalize(cx, function, Family::Stable),
);

pub const TO_HIGH_LEVEL: Pass = Pass::on_functions(
    "chlo-legalize-to-high-level-mhlo",
    "Renames the chlo ops that mhlo has too.",
    rename_high_level,
)
.options(&[
    PassOption::new("enable-acos", "false", "Also chlo.acos."),
    PassOption::new("enable-acosh", "false", "Also chlo.acosh."),
    PassOption::new("enable-asin", "false", "Also chlo.asin."),
    PassOption::new("enable-asinh", "false", "Also chlo.asinh."),
    PassOption::new("enable-atanh", "false", "Also chlo.atanh."),
    PassOption::new("enable-cosh", "false", "Also chlo.cosh."),
    PassOption::new("enable-sinh", "false", "Also chlo.sinh."),
]);

const OPTIONAL_TWINS: [(OpKind, OpKind); 7] = [
    (chlo::Acos, mhlo::Acos),
    (chlo::Acosh, mhlo::Acosh),
    (chlo::Asin, mhlo::Asin),
    (chlo::Asinh, mhlo::Asinh),
    (chlo::Atanh, mhlo::Atanh),
    (chlo::Cosh, mhlo::Cosh),
    (chlo::Sinh, mhlo::Sinh),
];

fn legalize(cx: &mut PassContext<'_>, function: Op, family: Family) -> Result {
    let target =
        |op: Op| if op.dialect_name() == "chlo" { Legality::Illegal } else { Legality::Legal };
    convert_partially(cx, function, &with_rules(RuleSet::new(), family), &target)
}

fn rename_high_level(cx: &mut PassContext<'_>, function: Op) -> Result {
    let mut twins = vec![(chlo::Erf, mhlo::Erf), (chlo::TopK, mhlo::TopK)];
    for twin in OPTIONAL_TWINS {
        if cx.option(&format!("enable-{}", twin.0.info().short_name()))? {
            twins.push(twin);
        }
    }
    for op in
        function.walk_post_order().filter(|op| !op.operands().any(|x| element(x).is_complex()))
    {
        if let Some((_, kind)) = twins.iter().find(|twin| twin.0 == op.kind()) {
            kind.at(op.loc()).operands(op.operands()).attrs(op.attrs()).replace(cx, op);
        }
    }
    Ok(())
}

pub fn with_rules(rules: RuleSet<'_>, family: Family) -> RuleSet<'_> {
    rules.with_closure(None, 1, move |ed: &mut Editor, op: Op| {
        let is_ranked = op.operands().all(|x| x.ty().rank().is_some());
        (op.dialect_name() == "chlo" && is_ranked).then_some(())?;
        Hlo::rewrite_in(family, ed, op, Style::Pattern, lower)
    })
}

fn lower(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    match op.kind() {
        chlo::Constant => one(h.constant(op.attr(sym!("value"))?)),
        chlo::ConstantLike => constant_like(h, op),
        chlo::TopK => top_k(h, op),
        _ if op.info().has_tag("elementwise") => {
            one(function(h, op.kind(), &op.operands().to_vec())?)
        }
        _ => one(broadcasts::lower(h, op)?),
    }
}

fn constant_like(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    if let Some(value) = chlo::filled_like(op, op.ty()) {
        return one(h.constant(value));
    }
    let scalar = h.constant(chlo::filled_like(op, op.ty().with_shape(&[]))?);
    one(h.spread_to(scalar, &[], h.shape_of(op.operand(0)), op.ty().shape()?))
}

fn top_k(h: &Hlo, op: Op) -> Option<Vec<Value>> {
    let x = op.operand(0);
    if h.family == Family::Mhlo {
        let new = h.new_op(mhlo::TopK, &[x]).attrs(op.attrs()).results(op.results().types());
        return Some(h.create(new).results().to_vec());
    }
    largest(h, x, sizes(x).len().checked_sub(1)?, op.int_attr(sym!("k"))?, "GT")
}

/// The first `count` elements along an axis in some order, and their positions.
pub fn largest(h: &Hlo, x: Value, axis: usize, count: i64, direction: &str) -> Option<Vec<Value>> {
    let positions = h.iota(x.ty().static_shape()?, axis, Type::i32());
    let sorted = h.sort(&[x, positions], axis as i64, direction, true);
    Some(sorted.into_iter().map(|all| h.slice_along(all, axis, 0, count)).collect())
}

/// The formula for a `chlo` function, on operands of one shape.
pub fn function(h: &Hlo, kind: OpKind, operands: &[Value]) -> Option<Value> {
    let x = h.term(*operands.first()?);
    let is_complex = element(x.value).is_complex();
    let second = operands.get(1).map(|&y| h.term(y));
    let wide_second =
        |x: crate::builder::Term<'_>| Some(h.term(h.cast(second?.value, element(x.value))));
    let formula = match kind {
        chlo::Conj if is_complex => {
            let [real, imaginary] = [mhlo::Real, mhlo::Imag].map(|part| h.part(part, x.value));
            return Some(h.complex(real, (-h.term(imaginary)).value));
        }
        chlo::Conj => x,
        chlo::Square => x.square(),
        chlo::Tan => x.map(mhlo::Tan),
        _ if is_complex => complex_arcs::function(kind, x)?,
        _ if !element(x.value).is_float() => return None,
        chlo::IsInf => x.abs().eq(f64::INFINITY),
        chlo::IsNegInf => x.eq(f64::NEG_INFINITY),
        chlo::IsPosInf => x.eq(f64::INFINITY),
        chlo::Erf => special::erf(x),
        chlo::Erfc => x.widened(error_functions::erfc),
        chlo::ErfInv => x.widened(error_functions::inverse_erf),
        chlo::BesselI1e => x.widened(|x| special::scaled_bessel(x, 1)),
        chlo::Lgamma => x.widened(gamma::log_gamma),
        chlo::Digamma => x.widened(gamma::digamma),
        chlo::NextAfter => special::next_after(x, second?),
        chlo::Zeta | chlo::Polygamma => x.widened(|x| {
            let y = wide_second(x).unwrap_or(x);
            if kind == chlo::Zeta { gamma::zeta(x, y) } else { gamma::polygamma(x, y) }
        }),
        _ => real_arcs::function(kind, x)?,
    };
    Some(formula.value)
}
