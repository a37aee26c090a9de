//! Two passes that spell out the ranges of fake quantization.
//!
//! ```text
//! tf.FakeQuantWithMinMaxVars(x, 0.0, 6.0)  =>  tfl.dequantize(tfl.quantize(x))
//! ```

use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite::quantfork::{DequantizeCast, QuantizeCast};
use tfmill_ir::{Editor, Op, Result, rule};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

use crate::build::Build;
use crate::fake_quant::{self, FakeQuant, KINDS, round_trip};
use crate::matching::forward;

pub const PASS: Pass = Pass::on_functions(
    "mill-keep-trained-ranges",
    "Turns fake quantization into quantize and dequantize, where the runtime has the same steps.",
    |cx, function| {
        function.walk_post_order().for_each(|op| _ = to_builtins(cx, op));
        Ok(())
    },
);

pub const CASTS_PASS: Pass =
    Pass::on_functions("tf-to-quant", "Follows fake quantization with quantfork casts.", add_casts);

/// What is left is lowered to arithmetic.
fn to_builtins(ed: &mut Editor, op: Op) -> Option<()> {
    let uniform = FakeQuant::of(op)?.exact();
    let (x, storage, b) = (op.operand(0), uniform.storage, Build::before(ed, op));
    let fills_storage = storage.max == (1 << storage.width) - 1;
    let is_builtin = match x.constant() {
        Some(_) => storage.width <= 8,
        // The kernel that quantizes clamps to the whole width.
        None => storage.width == 8 && storage.min == 0 && uniform.axis.is_none(),
    };
    match fills_storage && is_builtin {
        true => b.replace_all(op, [round_trip(&b, x, &uniform)]),
        false => b.replace_all(op, [b.tensor(fake_quant::rounded(op)?)]),
    }
}

fn add_casts(cx: &mut PassContext<'_>, function: Op) -> Result {
    let through_identity = rule(tf::Identity, |ed, op| {
        op.operand(0).constant()?;
        forward(ed, op, op.operand(0))
    });
    let rules = KINDS.into_iter().fold(RuleSet::new().with(&[through_identity]), |rules, kind| {
        rules.with_closure(kind, 1, |ed, op| {
            let (fake, b) = (FakeQuant::of(op)?, Build::before(ed, op));
            if op.users().all(|user| user.is(QuantizeCast)) {
                return b.replace_all(op, [b.tensor(fake_quant::rounded(op)?)]);
            }
            let copy = b.typed(b.op(op.kind(), &op.operands().to_vec()).attrs(op.attrs()), op.ty());
            let levels = b.typed(
                b.op(QuantizeCast, &[copy]),
                op.ty().with_element(fake.widened(true).to_type()),
            );
            b.replace_with(op, b.op(DequantizeCast, &[levels]))
        })
    });
    apply_greedily(cx, function, &rules, Greedy::BOTTOM_UP);
    Ok(())
}
