//! Adds, for each subgraph, a version for every other device that can run it once rewritten. A
//! quantized subgraph also gets float versions, which dequantize their inputs and quantize their
//! results. `@func_0_CPU_FLOAT` may so gain `@func_0_GPU_FLOAT`, with the same interface name.

use tfmill_dialect_standard::Function;
use tfmill_dialect_standard::quant::{self, Uniform};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Editor, HashMap, Op, Result, Type, Value, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use crate::device::{DEVICES_OPTION, Device, listed_devices};
use crate::target::{Precision, Target, interface_attr, is_constant, is_conversion, is_work};
use crate::transform::transform;

pub const PASS: Pass = Pass::on_module(
    "tfl-get-alternative-subgraph",
    "Rewrites each subgraph for the other devices.",
    run,
)
.options(&[
    DEVICES_OPTION,
    PassOption::new("dequantize", "true", "Give quantized subgraphs float versions."),
]);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let (devices, may_dequantize) = (listed_devices(cx)?, cx.option::<bool>("dequantize")?);
    for function in Function::all_in(module).filter(|f| f.entry().is_some()).collect::<Vec<_>>() {
        let (Some(own), Some(interface)) =
            (Target::of(*function), function.str_attr(interface_attr()))
        else {
            continue;
        };
        let float = Precision::Float.name();
        let precisions = [own.precision]
            .into_iter()
            .chain((may_dequantize && own.precision != float).then_some(float));
        for precision in precisions {
            for &device in &devices {
                let target = Target { device: device.name(), precision };
                if target == own {
                    continue;
                }
                let copy = function.duplicate(cx, &target.function_name(interface));
                if precision != own.precision && dequantize(cx, copy).is_none()
                    || !retarget(cx, copy, device, target)
                {
                    cx.erase(*copy);
                }
            }
        }
        if let Ok(device) = own.device.parse() {
            transform(cx, *function, device);
        }
    }
    Ok(())
}

/// Gives whether the device can run the result.
fn retarget(ed: &mut Editor, function: Function, device: Device, target: Target) -> bool {
    transform(ed, *function, device);
    target.attach(ed, *function);
    let ops: Vec<Op> = function.body().body_ops().filter(|&op| !is_constant(op)).collect();
    ops.iter().filter(|&&op| is_work(op)).for_each(|&op| target.attach(ed, op));
    ops.into_iter().all(|op| is_conversion(op) || device.supports(op))
}

/// Makes the ops compute in float. The signature stays. On failure the function is left broken.
fn dequantize(ed: &mut Editor, function: Function) -> Option<()> {
    let (body, mut floats) = (function.body(), HashMap::default());
    for op in body.body_ops().filter(|&op| !is_constant(op)).collect::<Vec<_>>() {
        if op.region_count() > 0 || is_conversion(op) || !op.has_no_effects() {
            return None;
        }
        for operand in op.operand_uses().filter(|operand| quant::is_quantized(operand.value().ty()))
        {
            let value = operand.value();
            let float = floats.get(&value).copied().or_else(|| to_float(ed.before(op), value))?;
            floats.insert(value, float);
            ed.set_use(operand, float);
        }
        for result in op.results().filter(|result| quant::is_quantized(result.ty())) {
            ed.set_type(result, result.ty().with_element(Type::f32()));
        }
    }
    let end = body.terminator()?;
    for (operand, &ty) in end.operand_uses().zip(function.outputs()) {
        if operand.value().ty() != ty {
            let quantize =
                tfl::Quantize.at(end.loc()).operand(operand.value()).attr(sym!("qtype"), ty);
            let quantized = quantize.result(ty).value(ed.before(end));
            ed.set_use(operand, quantized);
        }
    }
    body.ops().filter(|&op| is_constant(op) && op.is_unused()).for_each(|op| ed.erase(op));
    Some(())
}

fn to_float(ed: &mut Editor, value: Value) -> Option<Value> {
    let (ty, uniform) = (value.ty().with_element(Type::f32()), Uniform::of(value.ty())?);
    let Some(constant) = value.def_of(tfl::QConst) else {
        let dequantize = tfl::Dequantize.at(value.loc()).operand(value).result(ty);
        return (uniform.storage.width <= 16).then(|| dequantize.value(ed));
    };
    let floats =
        tfl::quantization::dequantize(&constant.attr(sym!("value"))?.as_tensor()?, &uniform)?;
    Some(
        tfl::Const
            .at(value.loc())
            .attr(sym!("value"), Attr::dense(ty, floats))
            .result(ty)
            .value(ed),
    )
}
