//! Replaces the infinities in constants with the largest finite numbers, which some delegates need.
//!
//! `[-inf, 1.0]` becomes `[-3.40282347E+38, 1.0]`.

use tfmill_dialect_hlo::{Family, stablehlo as hlo};
use tfmill_dialect_standard::arith;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Op, Rule, Tensor, rule, sym};
use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::on_module(
    "tfl-canonicalize-boundary-value",
    "Replaces the infinities in constants with the largest finite numbers.",
    |cx, module| crate::apply(cx, module, Family::Stable, RULES),
);

static RULES: &[Rule] =
    &[rule(arith::Constant, clamp), rule(hlo::Constant, clamp), rule(tf::Const, clamp)];

fn clamp(ed: &mut Editor, op: Op) -> Option<()> {
    let value = op.attr(sym!("value"))?;
    let (ty, format) = (value.ty()?, value.ty()?.element().float_kind()?);
    let largest = format.decode(format.encode(f64::INFINITY) - 1);
    let finite = |number: f64| if number.is_infinite() { largest.copysign(number) } else { number };
    let clamped = match value.as_tensor() {
        None => Attr::float(finite(value.as_float().filter(|x| x.is_infinite())?), ty),
        Some(tensor) if tensor.is_splat() => {
            Attr::splat(ty, finite(tensor.splat_value().filter(|x| x.is_infinite())?))?
        }
        Some(tensor) => {
            let numbers = || (0..tensor.len()).map_while(|index| tensor.float_at(index));
            numbers().find(|x| x.is_infinite())?;
            Attr::dense(
                ty,
                Tensor::from_floats(tensor.dtype(), tensor.shape(), numbers().map(finite)),
            )
        }
    };
    ed.set_attr(op, sym!("value"), clamped);
    Some(())
}
