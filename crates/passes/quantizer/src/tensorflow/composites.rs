//! Quantizes the marked calls of composites from start to end: prepares them, moves them to
//! integers, and lets them call the library instead.
//!
//! ```text
//! stats(call @composite_matmul_fn_1(stats(x), w))
//!     =>  call @dequantize_i8(call @quantized_matmul_fn_0(call @quantize_i8(x, ..), w as i8, ..), ..)
//! ```

use tfmill_dialect_standard::{Function, arith};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{HashMap, Op, Result, rule};
use tfmill_rewrite::{Pass, PassContext};

use super::lower::Lowering;
use super::products::Core;
use super::{OpSet, PER_CHANNEL, Scheme, depthwise, library, prepare, quantize, summary};
use crate::steps::composite;
use crate::steps::prepare::respell_constant;

pub const PASS: Pass = Pass::on_module(
    "quant-quantize-composite-functions",
    "Replaces composites with the functions that quant-insert-quantized-functions adds.",
    run,
)
.options(&[OpSet::option("TF"), Scheme::option("ptq"), PER_CHANNEL]);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let (op_set, scheme): (OpSet, Scheme) = (cx.option(OpSet::NAME)?, cx.option(Scheme::NAME)?);
    let is_per_channel = cx.option::<bool>(PER_CHANNEL.name)? && op_set != OpSet::Plain;
    let functions: Vec<Function> =
        Function::all_in(module).filter(|&f| !library::contains(f)).collect();

    let mut filter_shapes = HashMap::default();
    for call in module.walk_post_order().filter(|&op| composite::is_marked(op)) {
        if !can_replace(call, op_set) {
            cx.remove_attr(call, composite::mark());
        } else if depthwise::is_wanted(op_set, scheme, is_per_channel) {
            filter_shapes.extend(depthwise::flatten(cx, call).map(|shape| (call, shape)));
        }
    }

    let mut lowering = Lowering::new(op_set, filter_shapes);
    let to_tf = rule(arith::Constant, |ed, op| respell_constant(ed, op, tf::Const));
    for function in functions.into_iter().map(Function::op) {
        match scheme {
            Scheme::StaticRange => prepare::pair_all(cx, function, is_per_channel)?,
            _ => prepare::pair_weights(cx, function, is_per_channel, 0)?,
        }
        quantize::quantize(cx, function, op_set, scheme != Scheme::StaticRange)?;
        crate::apply(cx, function, quantize::POST_RULES)?;
        lowering.run(cx, function)?;
        crate::apply(cx, function, &[to_tf])?;
    }
    summary::record(cx, module);
    Ok(())
}

fn can_replace(call: Op, op_set: OpSet) -> bool {
    let is_supported = |op: Op| op_set != OpSet::Uniform || library::uniform::can_replace(op);
    library::template_for(call, false).is_some()
        && Core::of_call(call)
            .and_then(|core| library::core_in(composite::callee(call)?, core))
            .is_some_and(is_supported)
}
