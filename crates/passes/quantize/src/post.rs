//! Cleans up after `tfl-quantize`: drops the pairs that no op took, and lets a function take and
//! return integers.
//!
//! ```text
//! func @f(%x: f32) { return dequantize(add(quantize(%x), ...)) }  =>  func @f(%x: i8) { return add(%x, ...) }
//! ```

use tfmill_dialect_standard::quant::{self, Uniform};
use tfmill_dialect_standard::{Function, arith};
use tfmill_dialect_tflite::{self as tfl, quantization};
use tfmill_ir::{Attr, Editor, Op, Result, Rule, Traits, rule, sym};
use tfmill_rewrite::{Greedy, Pass, PassContext, PassOption, RuleSet, apply_greedily};

use crate::constants;
use crate::pairs::{self, is_real, levels_behind, only_quantizer, volatile};

pub const PASS: Pass =
    Pass::on_functions("tfl-post-quantize", "Cleans up after quantization.", run).options(&[
        PassOption::new("emit-quant-adaptor-ops", "false", "Keeps real arguments and results."),
        PassOption::new("enable-no-side-effect", "", "CODE=true for custom ops that go if unused."),
    ]);

pub const REMOVE_PAIRS_PASS: Pass = Pass::on_functions(
    "tfl-post-quantize-remove-qdq",
    "Drops the pairs that no op took, even at arguments and results.",
    |cx, function| {
        apply_greedily(
            cx,
            function,
            &RuleSet::new().with(&[rule(tfl::Dequantize, drop_volatile)]),
            Greedy::BOTTOM_UP,
        );
        Ok(())
    },
);

static RULES: &[Rule] = &[
    rule(tfl::Dequantize, |ed, op| (!is_at_boundary(op)).then(|| drop_volatile(ed, op))?),
    rule(tfl::LSTM, erase_if_unused),
    rule(tfl::Quantize, pairs::cancel),
    rule(tfl::Quantize, rescale_in_source),
    rule(tfl::SVDF, erase_if_unused),
    rule(tfl::UnidirectionalSequenceLSTM, erase_if_unused),
];

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let pure = cx.list_option("enable-no-side-effect");
    let rules = RuleSet::new().with(RULES).with(constants::LAYOUT).with_closure(
        tfl::Custom,
        1,
        |ed, op| {
            pure.contains(&format!("{}=true", op.str_attr(sym!("custom_code"))?))
                .then(|| erase_if_unused(ed, op))?
        },
    );
    apply_greedily(cx, function, &rules, Greedy::BOTTOM_UP);
    // Callers would go on passing real numbers to a private function.
    if !cx.option::<bool>("emit-quant-adaptor-ops")? && function.is_public() {
        Function::new(function).into_iter().for_each(|function| drop_adaptors(cx, function));
        apply_greedily(cx, function, &rules, Greedy::BOTTOM_UP);
    }
    Ok(())
}

fn drop_adaptors(ed: &mut Editor, function: Function) {
    let Some(end) = function.region(0).only_block().and_then(|block| block.last()) else { return };
    for argument in function.arguments().filter(|&argument| is_real(argument)) {
        if let Some(quantize) = only_quantizer(argument) {
            ed.set_type(argument, quantize.ty());
            ed.replace_op(quantize, [argument]);
        }
    }
    for operand in end.operand_uses().filter(|operand| operand.value().has_one_use()) {
        levels_behind(operand.value()).into_iter().for_each(|levels| ed.set_use(operand, levels));
    }
    function.sync_signature(ed);
}

/// Whether a pair says what an argument or a result is to be quantized with.
fn is_at_boundary(dequantize: Op) -> bool {
    let source = dequantize.operand(0).def_of(tfl::Quantize);
    source.is_some_and(|quantize| quantize.operand(0).def().is_none())
        || dequantize
            .result(0)
            .only_use()
            .is_some_and(|operand| operand.user().has(Traits::TERMINATOR))
}

fn drop_volatile(ed: &mut Editor, op: Op) -> Option<()> {
    let source = op.operand(0).def().filter(|source| source.has_attr(volatile()))?;
    match source.kind() {
        tfl::Quantize if quant::is_quantized(source.operand(0).ty()) => {
            ed.set_operand(op, 0, source.operand(0))
        }
        tfl::Quantize if source.operand(0).ty() == op.ty() => {
            ed.replace_op(op, [source.operand(0)])
        }
        _ => {
            let numbers = quantization::dequantize(
                &constants::levels(op.operand(0))?,
                &Uniform::of(source.ty())?,
            )?;
            arith::Constant.at(op.loc()).attr(sym!("value"), Attr::tensor(numbers)).replace(ed, op);
        }
    }
    Some(())
}

/// An op that is free to choose the scale of its result needs no `quantize` to change it.
fn rescale_in_source(ed: &mut Editor, op: Op) -> Option<()> {
    let x = op.operand(0);
    let (from, to) = (quant::storage_of(x.ty())?, quant::storage_of(op.ty())?);
    let source = x
        .def()
        .filter(|&source| x.has_one_use() && from == to && quantization::is_quantizable(source))?;
    let is_bound = quantization::keeps_scale(source, true)
        || quantization::fixed_output(source, 8, true).is_some();
    (!is_bound && source.operand_count() > 0 && !source.info().has_tag("stateful")).then_some(())?;
    ed.emit(op.warning("Remove trivial `rescale` op. Please fix the source graph."));
    ed.set_type(x, op.ty());
    ed.replace_op(op, [x]);
    Some(())
}

fn erase_if_unused(ed: &mut Editor, op: Op) -> Option<()> {
    op.is_unused().then(|| ed.erase(op))
}
