//! Puts pairs of `qcast` and `dcast` on the values that are to be integers.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tflite::quantization::{self, Range};
use tfmill_dialect_tflite::quantizer::{QuantizeCast, Stats};
use tfmill_ir::{Editor, Op, Result, Use, rule};
use tfmill_passes_lowering::quantization::{Casts, Kernels, Product, is_real};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use super::PER_CHANNEL;
use super::products::Core;
use crate::steps::prepare::{self, Preparation};
use crate::steps::{CASTS, composite};

pub const PASS: Pass = Pass::on_functions(
    "quant-prepare-quantize",
    "Turns ranges into pairs, and spreads them.",
    run,
)
.options(&[
    PER_CHANNEL,
    PassOption::new(
        "post-training-quantize",
        "false",
        "Ranges were measured. If not, a function without any takes its arguments to be 0 to 255.",
    ),
]);

pub const DYNAMIC_RANGE_PASS: Pass = Pass::on_module(
    "quant-prepare-quantize-drq",
    "Puts pairs on the weights of composites.",
    |cx, module| {
        let is_per_channel = cx.option(PER_CHANNEL.name)?;
        let fewest = cx.option("min-num-elements-for-weights")?;
        Function::all_in(module)
            .try_for_each(|function| pair_weights(cx, function.op(), is_per_channel, fewest))
    },
)
.options(&[
    PER_CHANNEL,
    PassOption::new("min-num-elements-for-weights", "1024", "Smaller weights stay in float."),
]);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    if !cx.option::<bool>("post-training-quantize")?
        && !function.walk().any(|op| op.is(QuantizeCast))
    {
        let storage = quantization::storage(8, true, false);
        let pixels = quantization::for_range(Range { min: 0.0, max: 255.0 }, storage).to_type();
        for argument in function.region(0).arguments().filter(|&x| is_real(x)) {
            CASTS.insert_pair(cx, argument, pixels, None);
        }
    }
    let is_per_channel = cx.option(PER_CHANNEL.name)?;
    pair_all(cx, function, is_per_channel)
}

pub fn pair_all(ed: &mut Editor, function: Op, is_per_channel: bool) -> Result {
    let first_rules = &[prepare::TO_PLAIN_CONSTANT];
    Preparation { kernels: &Composites, width: 8, is_per_channel, first_rules }
        .run(ed, function)?;
    crate::apply(ed, function, &[prepare::MERGE_QUANTIZATIONS])
}

/// Measured ranges are of no use here, and go.
pub fn pair_weights(ed: &mut Editor, function: Op, is_per_channel: bool, fewest: usize) -> Result {
    crate::apply(ed, function, &[prepare::TO_PLAIN_CONSTANT, rule(Stats, crate::bypass)])?;
    let mut pair = |call: Op| {
        let core = Core::of_call(call)?;
        let weights = call.operands().get(core.weights())?;
        (is_real(weights) && weights.ty().element_count() >= Some(fewest)).then_some(())?;
        let params = prepare::weight_params(weights, core.channel_axis.filter(|_| is_per_channel))?;
        let rounded = CASTS.pair(ed, weights, params, None);
        ed.set_operand(call, core.weights(), rounded);
        Some(())
    };
    function
        .walk_post_order()
        .filter(|&op| composite::is_marked(op))
        .for_each(|call| _ = pair(call));
    crate::apply(ed, function, &[])
}

struct Composites;

impl Kernels for Composites {
    fn casts(&self) -> Casts {
        CASTS
    }

    fn has_integer_kernel(&self, op: Op) -> bool {
        composite::is_marked(op)
    }

    fn keeps_scale(&self, op: Op, _: bool) -> bool {
        super::keeps_scale(op)
    }

    fn product(&self, op: Op) -> Option<Product> {
        composite::product(op)
    }

    fn as_weights(&self, operand: Use) -> Option<Option<usize>> {
        let core = Core::of_call(operand.user())?;
        (core.weights() == operand.index()).then_some(core.channel_axis)
    }
}
