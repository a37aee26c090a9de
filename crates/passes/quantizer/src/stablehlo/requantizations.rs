//! Skips a requantization whose result is only dequantized: for a quantized `x`,
//! `uniform_dequantize(uniform_quantize(x))` becomes `uniform_dequantize(x)`.

use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_dialect_standard::quant;
use tfmill_ir::{Editor, Op, rule};
use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::on_module(
    "tf-optimize-graph",
    "Skips requantizations before a dequantization.",
    |cx, module| crate::apply(cx, module, &[rule(hlo::UniformDequantize, skip)]),
);

fn skip(ed: &mut Editor, op: Op) -> Option<()> {
    let levels = op.operand(0).def_of(hlo::UniformQuantize)?.operand(0);
    quant::is_quantized(levels.ty()).then(|| ed.set_operand(op, 0, levels))
}
