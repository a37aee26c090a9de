//! Lets a quantized function give floats, if that is all that its caller wants.
//!
//! `uniform_dequantize(call @quantized_f(x))` becomes `call @quantized_f(x)`, which dequantizes its
//! sums instead of rounding them to bytes. The activation that the rounding implied comes back.

use tfmill_dialect_hlo::{Family, chlo, stablehlo as hlo};
use tfmill_dialect_standard::{Function, func};
use tfmill_ir::{Attr, Editor, Op, Result, Type};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-stablehlo-merge-fusion-with-dequantize",
    "Lets quantized functions give floats where only those are used.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let users = module.symbol_users();
    for function in Function::all_in(module) {
        if let Some(&[call]) = users.get(&function.name()).map(Vec::as_slice) {
            merge(cx, call, function);
        }
    }
    crate::apply(cx, module, &[])
}

fn merge(ed: &mut Editor, call: Op, function: Function) -> Option<()> {
    let name = function.name().as_str().strip_prefix("quantized_")?;
    (call.is(func::Call) && call.result_count() == 1).then_some(())?;
    let dequantizers: Vec<Op> = call.users().collect();
    let ty = dequantizers.first()?.results().get(0)?.ty();
    dequantizers.iter().all(|op| op.is(hlo::UniformDequantize) && op.ty() == ty).then_some(())?;
    let end = function.region(0).only_block()?.last()?;
    let rounding = end.operands().get(0)?.def_of(hlo::UniformQuantize)?;
    let sums = Some(rounding.operand(0)).filter(|x| !x.ty().element().is_float())?;

    let (loc, scalar) = (rounding.loc(), Type::tensor(&[], ty.element()));
    let bounds = [Attr::splat(scalar, 0.0)?, Attr::splat(scalar, 6.0)?];
    let mut real = hlo::UniformDequantize.at(loc).operand(sums).result(ty).value(ed.before(end));
    if name.contains("_relu") {
        let [zero, six] = bounds.map(|bound| Family::Stable.constant(ed, loc, bound));
        let activation = match name.contains("_relu6") {
            true => hlo::Clamp.at(loc).operands([zero, real, six]),
            false => chlo::BroadcastMaximum.at(loc).operands([real, zero]),
        };
        real = activation.result(ty).value(ed);
    }
    ed.set_operand(end, 0, real);
    function.sync_signature(ed);
    ed.set_type(call.result(0), ty);
    dequantizers.into_iter().for_each(|op| ed.replace_op(op, call.results()));
    Some(())
}
