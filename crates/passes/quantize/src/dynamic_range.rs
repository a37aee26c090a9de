//! Quantizes large weights and no activations, or stores all constants in half precision.
//!
//! `fully_connected(x, w)` becomes `fully_connected(x, dequantize(quantize(w)))`.

use tfmill_dialect_standard::arith;
use tfmill_dialect_tflite::{self as tfl, quantfork, quantization};
use tfmill_ir::{Attr, DType, Editor, Op, Result, Tensor, Traits, Type, Use, Value, sym};
use tfmill_rewrite::{Greedy, Pass, PassContext, PassOption, RuleSet, apply_greedily};

use crate::constants;
use crate::pairs::{self, is_real};

pub const PASS: Pass = Pass::on_functions(
    "tfl-prepare-quantize-dynamic-range",
    "Chooses the parameters of weights.",
    run,
)
.options(&[
    PassOption::new(
        "enable-custom-op-quantization",
        "",
        "CODE=1-3 for the operands 1 and 3 of a custom op.",
    ),
    PassOption::new(
        "enable-dynamic-range-per-channel-quantization",
        "true",
        "Gives each channel a scale.",
    ),
    PassOption::new(
        "enable-dynamic-range-per-channel-quantization-for-dense-layers",
        "true",
        "Does so for fully connected layers too.",
    ),
    PassOption::new(
        "enable-float16-quantization",
        "false",
        "Uses half precision rather than integers.",
    ),
    PassOption::new("min-elements-for-weights", "1024", "Smaller weights stay as they are."),
]);

struct Policy {
    custom_operands: Vec<String>,
    is_per_channel: bool,
    is_dense_per_channel: bool,
    min_elements: usize,
}

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let policy = Policy {
        custom_operands: cx.list_option("enable-custom-op-quantization"),
        is_per_channel: cx.option("enable-dynamic-range-per-channel-quantization")?,
        is_dense_per_channel: cx
            .option("enable-dynamic-range-per-channel-quantization-for-dense-layers")?,
        min_elements: cx.option("min-elements-for-weights")?,
    };
    for stats in function.walk_post_order().filter(|op| op.is(quantfork::Stats)) {
        cx.replace_op(stats, [stats.operand(0)]);
    }
    pairs::make_permanent(cx, function);
    let is_half: bool = cx.option("enable-float16-quantization")?;
    let tidy = RuleSet::new().with(&[constants::PLAIN]);
    apply_greedily(cx, function, &tidy, Greedy::BOTTOM_UP);
    let ops = pairs::own_ops(function);
    for op in ops.iter().rev().filter(|op| op.is(arith::Constant) && is_real(op.result(0))) {
        match is_half {
            true => halve(cx.after(*op), op.result(0)),
            false => policy.quantize(cx, op.result(0)),
        };
    }
    // TensorFlow leaves the constants where they are once it has set that attribute.
    if is_half || !ops.iter().any(|op| op.flag(sym!("asymmetric_quantize_inputs"))) {
        apply_greedily(cx, function, &tidy, Greedy::BOTTOM_UP);
    }
    Ok(())
}

/// Whether a kernel can take this operand as integers while its activations are real.
fn is_hybrid_operand(op: Op, index: usize) -> bool {
    match op.kind() {
        tfl::BatchMatMul | tfl::EmbeddingLookup => index == 1,
        tfl::BidirectionalSequenceLSTM => matches!(index, 1..=11 | 16 | 18..=28 | 33 | 40..=47),
        tfl::LSTM | tfl::UnidirectionalSequenceLSTM => matches!(index, 1..=11 | 16),
        tfl::SVDF | tfl::UnidirectionalSequenceRNN => matches!(index, 1 | 2),
        _ => quantization::affine(op).is_some_and(|affine| affine.weights == index),
    }
}

pub fn has_hybrid_kernel(op: Op) -> bool {
    is_hybrid_operand(op, 1)
}

impl Policy {
    fn is_large(&self, weights: Value) -> bool {
        weights.ty().element_count().is_some_and(|count| count >= self.min_elements)
    }

    fn takes(&self, operand: Use) -> bool {
        let (op, index) = (operand.user(), operand.index());
        if let Some(code) = op.str_attr(sym!("custom_code")) {
            let mut lists = self
                .custom_operands
                .iter()
                .filter_map(|entry| entry.strip_prefix(code)?.strip_prefix('='));
            return lists.any(|list| list.split('-').any(|listed| listed.parse() == Ok(index)));
        }
        // A kernel with several weights takes them all in one format.
        let mut weights =
            op.operand_uses().filter(|x| is_hybrid_operand(op, x.index()) && is_real(x.value()));
        (op.is(tfl::Gather) && index == 0)
            || (is_hybrid_operand(op, index) && weights.all(|x| self.is_large(x.value())))
    }

    fn axis(&self, op: Op) -> Option<usize> {
        let is_wanted =
            self.is_per_channel && (self.is_dense_per_channel || !op.is(tfl::FullyConnected));
        quantization::affine(op).filter(|_| is_wanted).map(|affine| affine.channel_axis)
    }

    fn quantize(&self, ed: &mut Editor, constant: Value) -> Option<()> {
        let weights = constant.constant_tensor().filter(|_| self.is_large(constant))?;
        let operands: Vec<Use> = constant.uses().filter(|&operand| self.takes(operand)).collect();
        let mut made: Vec<(Option<usize>, Value)> = Vec::new();
        for operand in operands {
            let (op, axis) = (operand.user(), self.axis(operand.user()));
            if made.iter().all(|&(other, _)| other != axis) {
                let storage = quantization::storage(8, true, true);
                let Some(uniform) = quantization::for_weights(&weights, axis, storage) else {
                    continue;
                };
                made.push((axis, pairs::pair(ed, constant, uniform.to_type(), None)));
            }
            made.iter()
                .filter(|(other, _)| *other == axis)
                .for_each(|&(_, real)| ed.set_use(operand, real));
            if op.info().is_inherent(sym!("asymmetric_quantize_inputs")) {
                ed.set_attr(op, sym!("asymmetric_quantize_inputs"), true);
            }
        }
        (!made.is_empty()).then_some(())
    }
}

fn halve(ed: &mut Editor, constant: Value) -> Option<()> {
    const LARGEST: f64 = 65504.0;
    let is_computed_on = |operand: Use| !operand.user().has(Traits::TERMINATOR);
    let weights = constant.constant_tensor().filter(|_| constant.uses().any(is_computed_on))?;
    let narrow = |x: f64| if x.is_finite() { x.clamp(-LARGEST, LARGEST) } else { x };
    let halves = Tensor::from_floats(
        DType::F16,
        weights.shape(),
        weights.to_floats()?.into_iter().map(narrow),
    );
    let halves = arith::constant(ed, constant.loc(), Attr::tensor(halves));
    let real = tfl::Dequantize
        .at(constant.loc())
        .operand(halves)
        .result(halves.ty().with_element(Type::f32()));
    let real = real.value(ed);
    ed.replace_uses_if(constant, real, is_computed_on);
    Some(())
}
