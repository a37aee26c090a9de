//! Measures what the calls that are to be quantized take and give.
//!
//! ```text
//! call @composite(x, weights)  =>  CustomAggregator(call @composite(CustomAggregator(x), weights))
//! ```

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Diagnostic, Editor, Op, Point, Result, Traits, Type, Value, sym};
use tfmill_passes_lowering::quantization::is_real;
use tfmill_rewrite::{Pass, PassContext, PassOption, RuleSet};

use crate::steps::composite::{self, Method};

pub const PASS: Pass = Pass::on_functions(
    "quant-insert-custom-aggregation-ops",
    "Measures the values around the calls that are to be quantized.",
    run,
)
.options(&[PassOption::new(
    "test-case",
    "MIN_MAX",
    "The method: MIN_MAX, AVERAGE_MIN_MAX, HISTOGRAM_PERCENTILE, HISTOGRAM_MSE_BRUTEFORCE, \
     HISTOGRAM_MSE_MAX_FREQUENCY or HISTOGRAM_MSE_SYMMETRIC.",
)]);

/// In the order of their numbers, which start at 1.
const METHODS: [&str; 6] = [
    "MIN_MAX",
    "AVERAGE_MIN_MAX",
    "HISTOGRAM_PERCENTILE",
    "HISTOGRAM_MSE_BRUTEFORCE",
    "HISTOGRAM_MSE_MAX_FREQUENCY",
    "HISTOGRAM_MSE_SYMMETRIC",
];
const BINS: i64 = 512;
const PERCENTILES: [f64; 2] = [0.001, 99.999];

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let name = cx.text_option("test-case");
    let method = METHODS.iter().position(|&known| known == name).ok_or_else(|| {
        Diagnostic::error(function.loc(), format_args!("'{name}' is not a calibration method"))
    })?;
    let rules = RuleSet::new().with_closure(None, 1, move |ed, op| surround(ed, op, method));
    crate::apply_set(cx, function, &rules)
}

fn needs_ranges(op: Op) -> bool {
    composite::is_marked(op) && (op.is(tf::PartitionedCall) || Method::of(op).is_static_range())
}

fn surround(ed: &mut Editor, call: Op, method: usize) -> Option<()> {
    let callee = composite::callee_name(call).filter(|_| needs_ranges(call))?;
    let edits = ed.edit_count();
    // What another such call gives is named after that one.
    for index in (0..call.operand_count())
        .filter(|&index| !call.operand(index).def().is_some_and(needs_ranges))
    {
        measure(ed, call.operand(index), &format!("{callee}_arg_{index}"), method);
    }
    call.results().for_each(|result| measure(ed, result, callee, method));
    (ed.edit_count() != edits).then_some(())
}

fn measure(ed: &mut Editor, value: Value, name: &str, method: usize) {
    let is_known = |op: Op| op.has(Traits::CONSTANT) || op.is(tf::CustomAggregator);
    let is_measured = value.users().any(|user| user.is(tf::CustomAggregator));
    if !is_real(value) || is_measured || value.def().is_some_and(is_known) {
        return;
    }
    let number = method as i64 + 1;
    let bins = if METHODS[method].starts_with("HISTOGRAM") { BINS } else { 0 };
    let [low, high] = if METHODS[method].ends_with("PERCENTILE") { PERCENTILES } else { [0.0; 2] };
    let scalar = Type::tensor(&[], Type::f32());
    let aggregator = (tf::CustomAggregator.at(value.loc()).operand(value))
        .results([value.ty(), scalar, scalar, Type::tensor(&[bins], Type::i64())])
        .attr(sym!("id"), Attr::string(format!("{name}_calibration_method_{number}")))
        .attr(sym!("calibration_method"), Attr::int(number, Type::i32()))
        .attr(sym!("num_bins"), Attr::int(bins, Type::i32()))
        .attr(sym!("min_percentile"), Attr::float(low, Type::f32()))
        .attr(sym!("max_percentile"), Attr::float(high, Type::f32()))
        .create(ed.at(Point::after_value(value)));
    ed.replace_uses_if(value, aggregator.result(0), |operand| operand.user() != aggregator);
}
