//! Moves the ops of a model that was trained with quantization to integers, with the ranges that
//! it learnt. It chooses no range and adds no rounding but that of biases: an op stays in float,
//! between its pairs, unless its kernel takes just these parameters.
//!
//! ```text
//! quantize(conv_2d(dequantize(x), dequantize(w), b))  =>  conv_2d(x, w, b as i32)
//! ```

use tfmill_dialect_standard::quant::Uniform;
use tfmill_dialect_tflite::{self as tfl, quantization};
use tfmill_ir::{Editor, Op, Result, Type, Value, rule};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

use crate::constants;
use crate::pairs::{self, is_real, levels_behind, only_quantizer, params_behind};
use crate::propagation::bias_params;

pub const PASS: Pass = Pass::on_functions(
    "mill-use-trained-ranges",
    "Runs ops between fake quantizations on integers.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let ops = pairs::own_ops(function);
    if !ops.iter().any(|op| op.is(tfl::Quantize)) {
        return Ok(());
    }
    for op in ops {
        if op.is(tfl::Quantize) {
            pairs::make_signed(cx, op);
        } else if quantization::is_quantizable(op)
            && op.result_count() == 1
            && is_real(op.result(0))
        {
            cx.attempt(|ed| fuse(ed, op));
        }
    }
    let rules = RuleSet::new()
        .with(constants::LAYOUT)
        .with(&[constants::QUANTIZE, rule(tfl::Quantize, pairs::cancel)]);
    apply_greedily(cx, function, &rules, Greedy::TOP_DOWN);
    Ok(())
}

/// Whether each number of the result is one of the input's, or zero.
fn commutes_with_rounding(op: Op) -> bool {
    let computes = matches!(op.kind(), tfl::AveragePool2D | tfl::ResizeBilinear | tfl::ScatterNd);
    quantization::only_moves(op) && !computes && tfl::has_no_activation(op)
}

/// The parameters that `real` is rounded to, at once or after being moved about.
fn rounded_to(mut real: Value) -> Option<Uniform> {
    const MAX_MOVES: usize = 8;
    for _ in 0..MAX_MOVES {
        if let Some(quantize) = only_quantizer(real) {
            return Some(quantization::to_signed(&Uniform::of(quantize.ty())?));
        }
        real = Some(real.only_use()?.user())
            .filter(|&user| commutes_with_rounding(user) && user.result_count() == 1)?
            .result(0);
    }
    None
}

fn fuse(ed: &mut Editor, op: Op) -> Option<()> {
    let affine = quantization::affine(op);
    let is_bias = |index: usize| affine.is_some_and(|affine| affine.bias == index);
    let inputs = op.operands().enumerate().filter(|&(index, x)| is_real(x) && !is_bias(index));
    let inputs: Vec<Uniform> = inputs.map(|(_, x)| params_behind(x)).collect::<Option<_>>()?;
    let first = inputs.first()?;
    let result = match commutes_with_rounding(op) {
        true => pairs::carried_through(op, first.clone())?,
        false => rounded_to(op.result(0))?,
    };
    let is_plain = |uniform: &Uniform| uniform.axis.is_none() && uniform.storage.width == 8;
    let is_accepted = match affine {
        Some(_) => is_plain(&result),
        None if commutes_with_rounding(op) && !is_plain(first) => {
            constant_behind(op.operand(0)).is_some()
        }
        None if quantization::only_moves(op) => inputs.iter().all(|input| *input == result),
        None => inputs.iter().chain([&result]).all(is_plain) && takes_any_scales(op, &result),
    };
    is_accepted.then_some(())?;

    let mut operands: Vec<Value> = op.operands().map(|x| levels_behind(x).unwrap_or(x)).collect();
    if let Some(affine) = affine {
        let [input, weights] =
            [affine.input, affine.weights].map(|index| params_behind(op.operand(index)));
        let (input, weights) = (input.filter(is_plain)?, weights?);
        let is_symmetric = weights.zero_points.iter().all(|&zero| zero == 0)
            && weights.storage.min == -weights.storage.max;
        (is_symmetric && weights.axis.is_none_or(|axis| axis == affine.channel_axis))
            .then_some(())?;
        constant_behind(op.operand(affine.weights))?;
        if is_real(op.operand(affine.bias)) {
            operands[affine.bias] =
                integer_bias(ed.before(op), op.operand(affine.bias), &input, &weights)?;
        }
    }
    let new = op.kind().at(op.loc()).operands(operands).attrs(op.attrs());
    let fused = new.result(op.ty().with_element(result.to_type())).create(ed.before(op));
    tfl::check_runnable(fused).then_some(())?;
    let real = pairs::dequantize(ed, fused.result(0));
    ed.replace_op(op, [real]);
    Some(())
}

/// The ops whose kernels rescale as they must. Others have limits of their own, and stay in float.
fn takes_any_scales(op: Op, result: &Uniform) -> bool {
    match quantization::fixed_output(op, 8, true) {
        Some(fixed) => fixed == *result,
        None => {
            matches!(op.kind(), tfl::Add | tfl::Mean | tfl::Mul | tfl::Relu | tfl::Relu6 | tfl::Sub)
        }
    }
}

/// The constant that `real` is, but for its rounding and layout.
fn constant_behind(real: Value) -> Option<Value> {
    let mut levels = levels_behind(real)?;
    while let Some(layout) = levels.def_of(tfl::Reshape).or(levels.def_of(tfl::Transpose)) {
        levels = layout.operand(0);
    }
    Some(levels.def_of(tfl::Quantize)?.operand(0)).filter(|x| x.constant().is_some())
}

fn integer_bias(ed: &mut Editor, bias: Value, input: &Uniform, weights: &Uniform) -> Option<Value> {
    let params = Uniform { axis: weights.axis.map(|_| 0), ..bias_params(input, weights, bias)? };
    let numbers = bias.constant_tensor()?.to_floats()?;
    let fits = |(number, scale): (&f64, &f64)| (number / scale).abs() < f64::from(i32::MAX / 2);
    (bias.ty().element() == Type::f32()
        && numbers.iter().zip(params.scales.iter().cycle()).all(fits))
    .then_some(())?;
    Some(pairs::quantize(ed, bias, params.to_type(), None))
}
