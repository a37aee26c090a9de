//! Turns StableHLO ops on `!quant.uniform` types into `tfl` ops. Ops on floats stay.
//!
//! ```text
//! uniform_quantize(dot_general(%x, %weights) + %bias)  =>  tfl.fully_connected(%x, %weights, %bias)
//! ```

mod layers;
mod movement;
mod weights;

use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_dialect_standard::quant::Uniform;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Editor, Op, Result, Rule, Type, rule, sym};
use tfmill_passes_lowering::build::Build;
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};
use weights::Weights;

use crate::lite;

pub const PASS: Pass = Pass::on_functions(
    "uniform-quantized-stablehlo-to-tfl",
    "Turns StableHLO ops on quantized types into tfl ops.",
    run,
);

static RULES: &[Rule] = &[
    rule(hlo::Add, add),
    rule(hlo::Constant, constant),
    rule(hlo::Convolution, layers::hybrid_convolution),
    rule(hlo::Convolution, layers::integer_layer),
    rule(hlo::DotGeneral, layers::hybrid_product),
    rule(hlo::DotGeneral, layers::integer_layer),
    rule(hlo::UniformDequantize, dequantize),
    rule(hlo::UniformQuantize, layers::integer_layer),
    rule(hlo::UniformQuantize, quantize),
];

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let rules = RuleSet::new().with(RULES).with_closure(None, 1, movement::lower);
    apply_greedily(cx, function, &rules, Greedy::BOTTOM_UP);
    Ok(())
}

fn width(ty: Type) -> Option<u32> {
    Uniform::of(ty)
        .filter(|uniform| uniform.expressed == Type::f32())
        .map(|uniform| uniform.storage.width)
}

/// Signed bytes with one scale, which is what the integer kernels take and give.
fn activation(ty: Type) -> Option<Uniform> {
    Uniform::of(ty).filter(|uniform| {
        width(ty) == Some(8) && uniform.storage.is_signed && uniform.axis.is_none()
    })
}

fn quantize(ed: &mut Editor, op: Op) -> Option<()> {
    let from = op.operand(0).ty();
    (width(op.ty())? == 8 && (from.element() == Type::f32() || width(from) == Some(32)))
        .then_some(())?;
    tfl::Quantize.at(op.loc()).operands(op.operands()).attr(sym!("qtype"), op.ty()).replace(ed, op);
    Some(())
}

fn dequantize(ed: &mut Editor, op: Op) -> Option<()> {
    (width(op.operand(0).ty())? == 8).then_some(())?;
    tfl::Dequantize.at(op.loc()).operands(op.operands()).replace(ed, op);
    Some(())
}

fn add(ed: &mut Editor, op: Op) -> Option<()> {
    op.operands().chain(op.results()).all(|value| activation(value.ty()).is_some()).then_some(())?;
    lite::without_activation(tfl::Add.at(op.loc()).operands(op.operands())).replace(ed, op);
    Some(())
}

fn constant(ed: &mut Editor, op: Op) -> Option<()> {
    let weights = Weights::of(op.result(0))?;
    let b = Build::plain(ed, op);
    b.replace(op, weights.constant(&b))
}
