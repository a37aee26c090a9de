//! Gives the real values of a function their parameters, as pairs of `quantize` and `dequantize`.
//!
//! ```text
//! conv_2d(stats(x), w, b)  =>  conv_2d(dequantize(quantize(x)), dequantize(quantize(w)), ...)
//! ```

mod recurrent;

use tfmill_dialect_tflite::quantization::{self, Range};
use tfmill_dialect_tflite::{self as tfl, quantfork};
use tfmill_ir::{Editor, Op, Result, Value};
use tfmill_passes_lowering::quantization::Casts;
use tfmill_passes_lowering::quantization::stats::{self, Format};
use tfmill_rewrite::{Greedy, Pass, PassContext, PassOption, RuleSet, apply_greedily};

use crate::constants;
use crate::pairs::{self, is_real, only_quantizer, volatile};
use crate::propagation::{Inference, Settings, propagate};

pub const PASS: Pass =
    Pass::on_functions("tfl-prepare-quantize", "Chooses quantization parameters.", run).options(&[
        PassOption::new("activation-number-of-bits", "8", "8 or 16."),
        PassOption::new("disable-per-channel", "false", "Gives weights one scale."),
        PassOption::new(
            "disable-set-input-nodes-quantization-params",
            "false",
            "Gives arguments no parameters.",
        ),
        PassOption::new("input-ranges", "", "MIN|MAX for each argument of @main."),
        PassOption::new("legacy-float-scale", "false", "Rounds scales to single precision."),
        PassOption::new("post-training-quantize", "false", "The ranges were measured, not learnt."),
        PassOption::new(
            "qdq-conversion-mode",
            "NoQDQ",
            "With another mode, no op fixes its result.",
        ),
        PassOption::new("quantize-allowlist", "", "Functions whose arguments range from 0 to 255."),
        PassOption::new("quantize-signed", "false", "Uses signed integers."),
    ]);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let format = Format {
        width: cx.option("activation-number-of-bits")?,
        is_signed: cx.option("quantize-signed")?,
        has_single_precision_scales: cx.option("legacy-float-scale")?,
    };
    tfmill_ir::ensure!(
        function,
        [8, 16].contains(&format.width),
        "needs activations of 8 or 16 bits"
    );
    let is_calibrated: bool = cx.option("post-training-quantize")?;
    pairs::make_permanent(cx, function);
    if is_calibrated {
        stats::drop_redundant(cx, &crate::propagation::Builtins, function);
        pairs::own_ops(function)
            .into_iter()
            .for_each(|op| _ = recurrent::join_output_ranges(cx, op));
    } else if !cx.option::<bool>("disable-set-input-nodes-quantization-params")? {
        quantize_arguments(cx, function, format)?;
    }
    apply_greedily(cx, function, &RuleSet::new().with(&[constants::PLAIN]), Greedy::BOTTOM_UP);
    // Otherwise nothing says that the model is meant for integers, and no range is made up.
    let infers_ranges = is_calibrated
        || format.is_signed
        || !cx.list_option("quantize-allowlist").is_empty()
        || function.walk().any(|op| matches!(op.kind(), tfl::Quantize | tfl::Dequantize));

    let mut rules = RuleSet::new().with_closure(quantfork::Stats, 1, move |ed, op| {
        stats::to_pair(ed, Casts::LITE, op, format)
    });
    if format.is_signed {
        rules = rules.with_closure(tfl::Quantize, 1, pairs::make_signed);
    }
    if is_calibrated {
        rules = recurrent::KINDS.into_iter().fold(rules, |rules, kind| {
            rules.with_closure(kind, 1, move |ed, op| recurrent::quantize_operands(ed, op, format))
        });
    }
    apply_greedily(cx, function, &rules, Greedy::BOTTOM_UP);
    return_quantized_values(cx, function);
    warn_of_doubtful_ops(cx, function);

    let inference = Inference {
        width: format.width,
        is_signed: format.is_signed,
        is_per_channel: !cx.option::<bool>("disable-per-channel")?,
        measures_constants: infers_ranges,
        fixes_outputs: infers_ranges && cx.text_option("qdq-conversion-mode") == "NoQDQ",
    };
    propagate(cx, function, Settings { mark: volatile(), inference: Some(inference) });
    Ok(())
}

fn quantize_arguments(cx: &mut PassContext<'_>, function: Op, format: Format) -> Result {
    let name = function.symbol_name().map_or("", |name| name.as_str());
    let parse = |text: &String| {
        let (min, max) = text.split_once('|')?;
        Some(Range { min: min.parse().ok()?, max: max.parse().ok()? })
            .filter(|range| range.min <= range.max)
    };
    let given: Option<Vec<Range>> = cx.list_option("input-ranges").iter().map(parse).collect();
    let mut ranges =
        given.ok_or_else(|| function.bare_error("input-ranges takes MIN|MAX,MIN|MAX"))?;
    let arguments = function.region(0).arguments();
    if name != "main" || ranges.is_empty() {
        let is_allowed = cx.list_option("quantize-allowlist").iter().any(|allowed| allowed == name);
        ranges = vec![Range { min: 0.0, max: 255.0 }; if is_allowed { arguments.len() } else { 0 }];
    }
    let storage = quantization::storage(format.width, format.is_signed, false);
    for (argument, range) in arguments.zip(ranges).rev() {
        if is_real(argument) && only_quantizer(argument).is_none() {
            let params = quantization::for_range(range.including(0.0), storage).to_type();
            pairs::insert_pair(cx, argument, params, None);
        }
    }
    Ok(())
}

/// A result that also has a quantized form is returned in that, so that its op has one user.
fn return_quantized_values(ed: &mut Editor, function: Op) {
    let rounded = |x: Value| {
        let quantize = x.users().find(|user| user.is(tfl::Quantize))?;
        let dequantize = quantize.result(0).only_use()?.user();
        (dequantize.is(tfl::Dequantize) && dequantize.ty() == x.ty()).then(|| dequantize.result(0))
    };
    let Some(end) = function.region(0).only_block().and_then(|block| block.last()) else { return };
    for operand in end.operand_uses().filter(|operand| operand.value().def().is_some()) {
        if let Some(value) = rounded(operand.value()).filter(|value| value.block() == end.block()) {
            ed.set_use(operand, value);
        }
    }
}

fn warn_of_doubtful_ops(ed: &mut Editor, function: Op) {
    let ops = pairs::own_ops(function);
    for &op in ops.iter().filter(|op| op.is(tfl::Concatenation)) {
        if only_quantizer(op.result(0)).is_none() {
            ed.emit(op.warning(
                "Missing quantization parameter on the output might introduce quantization error!",
            ));
        }
    }
    for &op in ops.iter().filter(|op| op.is(tfl::Quantize)) {
        let earlier =
            pairs::levels_behind(op.operand(0)).and_then(|levels| levels.def_of(tfl::Quantize));
        if let Some(earlier) = earlier {
            let place = op.loc();
            ed.emit(earlier.warning(format_args!(
                " quantizer's output has another quantizer ({place}) as consumer - intentional?"
            )));
        }
    }
}
