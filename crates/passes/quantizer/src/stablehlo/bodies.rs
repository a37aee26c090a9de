//! Rewrites the body of a composite for the quantized types of its call.
//!
//! ```text
//! clamp(0, add(convolution(x, w), b), 6)  =>  uniform_quantize(add(convolution(x, w), b))
//! ```
//!
//! The sums are `i32`. The activation goes if the range of the result implies it, as a measured one does.

use tfmill_dialect_hlo::dimensions::{ConvDims, DotDims};
use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_dialect_standard::Function;
use tfmill_dialect_standard::quant::{Storage, Uniform};
use tfmill_ir::{Attr, Editor, Op, Traits, Type, Value, sym};
use tfmill_passes_lowering::quantization::bias_params;

/// `None` if no kernel computes the body. It may then be half rewritten.
pub fn retype(ed: &mut Editor, function: Function, call: Op) -> Option<()> {
    let body = function.region(0).only_block()?;
    let end = body.last().filter(|end| end.operand_count() == 1 && call.result_count() == 1)?;
    (body.argument_count() == call.operand_count()).then_some(())?;
    for (argument, operand) in body.arguments().zip(call.operands()) {
        ed.set_type(argument, argument.ty().with_element(operand.ty().element()));
    }

    let (result, params) = (end.operand(0), call.ty().element());
    let result_type = result.ty().with_element(params);
    let rescale = |ed: &mut Editor, x: Value| {
        hlo::UniformQuantize.at(x.loc()).operand(x).result(result_type).value(ed.before(end))
    };
    if !params.is_float() {
        match super::product_in(function) {
            Some(product) => {
                let sums = integer_sums(ed, product, body.arguments().get(2))?;
                let rescaled = rescale(ed, sums);
                let activated = activate(ed, result.def()?, rescaled)?;
                ed.set_operand(end, 0, activated);
            }
            None => {
                (body.body_ops().filter(|op| !op.has(Traits::CONSTANT)).count() == 1)
                    .then_some(())?;
                let only = result.def()?;
                if super::keeps_scale(only) {
                    set_element(ed, result, only.operand(0).ty().element());
                    let rescaled = rescale(ed, result);
                    ed.set_operand(end, 0, rescaled);
                } else {
                    ed.set_type(result, result_type);
                }
            }
        }
    }
    function.sync_signature(ed);
    (function.inputs() == call.operands().type_vec() && function.outputs() == [call.ty()])
        .then_some(())
}

/// Clamps `levels` to what the last op of the float body lets through, unless their range does.
fn activate(ed: &mut Editor, last: Op, levels: Value) -> Option<Value> {
    let limits = match last.kind() {
        hlo::Maximum => [0.0, f64::INFINITY],
        hlo::Clamp => [0.0, 6.0],
        _ => return Some(levels),
    };
    let uniform = Uniform::of(levels.ty()).filter(|uniform| uniform.axis.is_none())?;
    let Storage { min, max, .. } = uniform.storage;
    let level = |x: f64| (x / uniform.scales[0] + uniform.zero_points[0] as f64).round() as i64;
    let bounds = limits.map(|limit| level(limit).clamp(min, max));
    if bounds == [min, max] {
        return Some(levels);
    }
    let [low, high] = bounds.map(|bound| {
        let value = Attr::dense_ints(uniform.storage.ty(), &[], &[bound]);
        hlo::Constant
            .at(last.loc())
            .attr(sym!("value"), value)
            .result(levels.ty().with_shape(&[]))
            .value(ed)
    });
    Some(hlo::Clamp.at(last.loc()).operands([low, levels, high]).result(levels.ty()).value(ed))
}

fn integer_sums(ed: &mut Editor, product: Op, bias: Option<Value>) -> Option<Value> {
    let [input, weights] = product.operand_array()?.map(|x| Uniform::of(x.ty()));
    let (weights, sums) = (weights?, product.result(0));
    let mut uniform = bias_params(&input?, &weights, sums)?;
    uniform.axis = match weights.axis {
        Some(axis) => Some(result_axis(product, axis)?),
        None => None,
    };
    let params = uniform.to_type();
    set_element(ed, sums, params);

    let Some(bias) = bias else { return Some(sums) };
    let add = sums.users().find(|user| user.is(hlo::Add))?;
    let addend = add.operands().find(|&x| x != sums)?;
    if addend != bias {
        addend.def().filter(|broadcast| broadcast.operands().get(0) == Some(bias))?;
        set_element(ed, addend, params);
    }
    set_element(ed, add.result(0), params);
    Some(add.result(0))
}

/// Where the channels along `axis` of the weights lie in the result.
fn result_axis(product: Op, axis: usize) -> Option<usize> {
    if product.is(hlo::Convolution) {
        return usize::try_from(ConvDims::of(product)?.output_feature).ok();
    }
    let dims = DotDims::of(product)?;
    let is_summed = dims.rhs_contracting.contains(&(axis as i64));
    let batch = dims.rhs_batching.iter().position(|&other| other == axis as i64);
    let later_axes = (axis as i64 + 1..product.operand(1).ty().rank()? as i64).filter(|later| {
        !dims.rhs_contracting.contains(later) && !dims.rhs_batching.contains(later)
    });
    batch.or(product.ty().rank()?.checked_sub(later_axes.count() + 1)).filter(|_| !is_summed)
}

fn set_element(ed: &mut Editor, value: Value, element: Type) {
    ed.set_type(value, value.ty().with_element(element));
}
