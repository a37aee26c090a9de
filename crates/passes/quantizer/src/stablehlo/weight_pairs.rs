//! Puts a pair of `qcast` and `dcast` on the constant weights of the calls that ask for
//! `weight_only_ptq`.

use tfmill_dialect_standard::Function;
use tfmill_ir::{Editor, Op, Result};
use tfmill_passes_lowering::quantization::is_real;
use tfmill_rewrite::{Pass, PassContext};

use crate::steps::composite::{self, Method};
use crate::steps::{CASTS, prepare};

pub const PASS: Pass = Pass::on_module(
    "tf-stablehlo-insert-weight-param",
    "Chooses the parameters of weights that are quantized alone.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    for function in Function::all_in(module) {
        function.walk_post_order().for_each(|op| _ = add_pair(cx, op));
        crate::apply(cx, function.op(), &[])?;
    }
    Ok(())
}

fn add_pair(ed: &mut Editor, call: Op) -> Option<()> {
    let (name, method) = (composite::callee_name(call)?, Method::of(call));
    let weights = call.operands().get(1).filter(|&x| is_real(x) && x.has_one_use())?;
    (method.is_weight_only() && (name.contains("conv") || name.contains("dot_general")))
        .then_some(())?;
    let axis = method.channels(1).and_then(|channels| match channels.dimension.first() {
        Some(&axis) => usize::try_from(axis).ok(),
        None => super::channel_axis(super::product_in(composite::callee(call)?)?),
    });
    CASTS.insert_pair(ed, weights, prepare::weight_params(weights, axis)?, None).map(drop)
}
