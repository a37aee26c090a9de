//! `FakeQuantWithMinMaxVars(x, min, max)` of 8 bits becomes `dcast(qcast(x))`.

use tfmill_ir::{Editor, Op, rule, sym};
use tfmill_passes_lowering::quantization::fake_quant::{FakeQuant, KINDS};
use tfmill_rewrite::Pass;

use crate::steps::CASTS;

pub const PASS: Pass = Pass::on_functions(
    "quant-convert-fake-quant-to-qdq",
    "Turns fake quantization into pairs of casts.",
    |cx, function| {
        // Before anything is folded, which would lose the ranges of constants.
        function.walk_post_order().for_each(|op| _ = to_pair(cx, op));
        crate::apply(cx, function, &KINDS.map(|kind| rule(kind, to_pair)))
    },
);

fn to_pair(ed: &mut Editor, op: Op) -> Option<()> {
    let fake = FakeQuant::of(op).filter(|_| op.int_attr(sym!("num_bits")) == Some(8))?;
    let levels = CASTS.quantize(ed.before(op), op.operand(0), fake.widened(true).to_type(), None);
    CASTS.dequantize.at(op.loc()).operand(levels).replace(ed, op);
    Some(())
}
