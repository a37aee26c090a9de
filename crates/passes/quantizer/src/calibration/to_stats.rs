//! `CustomAggregator(x) {min, max}` becomes `quantization.stats(x)`. One that has measured nothing
//! is dropped.

use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite::quantizer::Stats;
use tfmill_ir::{Attr, Editor, Op, Tensor, rule, sym};
use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::on_functions(
    "quant-convert-tf-custom-aggregator-op-to-quant-stats",
    "Turns what the aggregators measured into ranges.",
    |cx, function| crate::apply(cx, function, &[rule(tf::CustomAggregator, convert)]),
);

fn convert(ed: &mut Editor, op: Op) -> Option<()> {
    op.results().skip(1).all(|measure| measure.is_unused()).then_some(())?;
    let mut x = op.operand(0);
    if let Some((min, max)) = op.float_attr(sym!("min")).zip(op.float_attr(sym!("max"))) {
        let range = Attr::tensor(Tensor::vector(&[min as f32, max as f32]));
        x = Stats.at(op.loc()).operand(x).attr(sym!("layerStats"), range).result(x.ty()).value(ed);
    }
    ed.replace_all_uses(op.result(0), x);
    ed.erase(op);
    Some(())
}
