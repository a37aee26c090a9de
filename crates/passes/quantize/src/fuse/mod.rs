//! Makes each op that has pairs all around work on their integers.
//!
//! ```text
//! quantize(add(dequantize(x), dequantize(y)))  =>  add(x, y)
//! ```

mod strict;
mod verification;

use tfmill_dialect_tflite::{self as tfl};
use tfmill_ir::{Editor, LocKind, Mapping, Op, Result, Rule, Type, Value, rule, sym};
use tfmill_rewrite::{Greedy, Pass, PassContext, PassOption, RuleSet, apply_greedily};
use verification::Verification;

use crate::pairs::{self, is_real, levels_behind, only_quantizer};
use crate::{constants, dynamic_range};

pub const PASS: Pass =
    Pass::on_functions("tfl-quantize", "Moves ops to integers.", run).options(&[
        PassOption::new(
            "enable-custom-op-weight-only",
            "",
            "CODE=false for custom ops that take quantized weights.",
        ),
        PassOption::new("enable-dynamic-range-quantization", "false", "Quantizes only weights."),
        PassOption::new("enable-float16-quantization", "false", "Changes nothing here."),
        PassOption::new(
            "enable-weight-only-quantization",
            "false",
            "Dequantizes weights before use.",
        ),
        PassOption::new("error-tolerance", "5.0", "For numeric-verify, in steps."),
        PassOption::new("legacy-quantize", "false", "Changes nothing here."),
        PassOption::new("locs-blocklist", "", "The names of layers that stay in float."),
        PassOption::new("log-if-failed", "false", "For numeric-verify: fails past the tolerance."),
        PassOption::new(
            "numeric-verify",
            "false",
            "Keeps each float op, to compare the two at run time.",
        ),
        PassOption::new("ops-blocklist", "", "The names of ops that stay in float."),
        PassOption::new("qdq-conversion-mode", "NoQDQ", "Strict follows only the annotations."),
        PassOption::new(
            "whole-model-verify",
            "false",
            "For numeric-verify: float ops feed each other.",
        ),
    ]);

static CLEANUP: &[Rule] = &[
    rule(tfl::EmbeddingLookup, take_quantized_weights),
    rule(tfl::Quantize, pairs::cancel),
    rule(tfl::TransposeConv, take_quantized_weights),
];

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let (kinds, layers) = (cx.list_option("ops-blocklist"), cx.list_option("locs-blocklist"));
    let is_blocked = |op: Op| {
        let is_named = |loc| matches!(loc, LocKind::Name { name, .. } if layers.iter().any(|layer| name.contains(layer)));
        kinds.iter().any(|kind| kind == op.name())
            || (!layers.is_empty() && op.loc().walk().any(is_named))
    };
    let mut cleanup = RuleSet::new().with(CLEANUP);
    if cx.option("enable-dynamic-range-quantization")? {
        let hybrids = cx.list_option("enable-custom-op-weight-only");
        if !cx.option::<bool>("enable-weight-only-quantization")? {
            let is_hybrid = |op: Op| match op.str_attr(sym!("custom_code")) {
                Some(code) => hybrids.contains(&format!("{code}=false")),
                None => dynamic_range::has_hybrid_kernel(op),
            };
            let ops = pairs::own_ops(function).into_iter();
            ops.filter(|&op| is_hybrid(op) && !is_blocked(op))
                .for_each(|op| take_all_quantized(cx, op));
        }
    } else {
        let verification = cx.option::<bool>("numeric-verify")?.then(|| Verification::new(cx));
        fuse_all(cx, function, &is_blocked, verification.transpose()?);
        cleanup = match cx.text_option("qdq-conversion-mode") {
            "Strict" => cleanup.with(strict::RULES),
            _ => cleanup.with(&[rule(tfl::Dequantize, keep_constant_real)]),
        };
    }
    apply_greedily(cx, function, &cleanup, Greedy::BOTTOM_UP);
    let last = RuleSet::new().with(CLEANUP).with(&[constants::QUANTIZE]);
    apply_greedily(cx, function, &last, Greedy::BOTTOM_UP);
    Ok(())
}

fn fuse_all(
    ed: &mut Editor,
    function: Op,
    is_blocked: &dyn Fn(Op) -> bool,
    mut verification: Option<Verification>,
) {
    for op in pairs::own_ops(function) {
        if op.is_erased() {
            continue;
        }
        let fused =
            (pairs::has_integer_kernel(op) && !is_blocked(op)).then(|| fuse(ed, op)).flatten();
        match (&mut verification, fused) {
            (Some(verification), Some(fused)) if op.region_count() == 0 => {
                verification.compare(ed, op, fused)
            }
            (Some(verification), None) => verification.shadow(ed, op),
            (_, Some(_)) => ed.erase(op),
            (None, None) => {}
        }
    }
}

/// Puts an op on integers after `op`, and moves the users over to it.
fn fuse(ed: &mut Editor, op: Op) -> Option<Op> {
    let operand = |x: Value| levels_behind(x).or((!x.ty().element().is_float()).then_some(x));
    let operands: Vec<Value> = op.operands().map(operand).collect::<Option<_>>()?;
    let keeps_floats = op.flag(sym!("_support_output_type_float_in_quantized_op"));
    let result = |x: Value| match only_quantizer(x).filter(|_| is_real(x)) {
        Some(quantize) => Some(quantize.result(0)),
        None => (keeps_floats || !is_real(x)).then_some(x),
    };
    let results: Vec<Value> = op.results().map(result).collect::<Option<_>>()?;
    (op.operands().ne(operands.iter().copied()) || op.results().ne(results.iter().copied()))
        .then_some(())?;

    let fused = ed.after(op).clone_op(op, &mut Mapping::new());
    ed.set_operands(fused, operands);
    for (old, new) in results.into_iter().zip(fused.results()) {
        ed.set_type(new, old.ty());
        ed.replace_all_uses(old, new);
        old.def()
            .filter(|&quantize| quantize != op)
            .into_iter()
            .for_each(|quantize| ed.erase(quantize));
    }
    Some(fused)
}

fn take_all_quantized(ed: &mut Editor, op: Op) {
    for operand in op.operand_uses() {
        levels_behind(operand.value()).into_iter().for_each(|levels| ed.set_use(operand, levels));
    }
}

/// These kernels take quantized weights beside real activations.
fn take_quantized_weights(ed: &mut Editor, op: Op) -> Option<()> {
    let levels = levels_behind(op.operand(1)).filter(|_| is_real(op.result(0)))?;
    levels.def_of(tfl::QConst)?;
    ed.set_operand(op, 1, levels);
    Some(())
}

/// A constant that no op takes as integers need not lose its precision.
fn keep_constant_real(ed: &mut Editor, op: Op) -> Option<()> {
    let constant = op.operand(0).def_of(tfl::Quantize)?.operand(0);
    let value = constant.constant().filter(|_| constant.ty().element() == Type::f32())?;
    tfl::Const.at(op.loc()).attr(sym!("value"), value).replace(ed, op);
    Some(())
}
