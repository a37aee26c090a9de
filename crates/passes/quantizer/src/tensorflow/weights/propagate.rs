//! Dequantizes stored weights as late as possible.
//!
//! ```text
//! GatherV2(call @composite_dequantize_uniform(w), i)  =>  call @composite_dequantize_uniform(GatherV2(w, i))
//! ```

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, Result, Traits, Type, Value};
use tfmill_rewrite::{Pass, PassContext};

use crate::steps::{composite, fuse};

pub const PASS: Pass = Pass::on_module(
    "quant-propagate-quantize-type",
    "Dequantizes weights as late as possible.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    module.walk_post_order().for_each(|op| _ = move_past(cx, op));
    crate::apply(cx, module, &[])
}

/// The call that gives `x` by dequantizing bytes.
fn dequantizer(x: Value) -> Option<Op> {
    let call = x.def_of(tf::PartitionedCall)?;
    let [bytes] = call.operand_array()?;
    (composite::callee_name(call)?.starts_with(super::DEQUANTIZE)
        && bytes.ty().element() == Type::i8())
    .then_some(call)
}

fn move_past(ed: &mut Editor, op: Op) -> Option<()> {
    let is_product = op.is(tf::XlaDotV2);
    (is_product || super::is_gather(op) || super::passes_on(op)).then_some(())?;
    // The last op gives an output its name.
    op.users().all(|user| !user.has(Traits::TERMINATOR)).then_some(())?;
    let index = usize::from(is_product);
    let call = dequantizer(op.operand(index))?;

    let mut operands = op.operands().to_vec();
    operands[index] = call.operand(0);
    let ty = if is_product { op.ty() } else { op.ty().with_element(Type::i8()) };
    let moved = fuse::retyped(ed, op, &operands, ty);
    let scaled = fuse::retyped(ed, call, &[moved.result(0)], op.ty());
    ed.move_after(scaled, moved);
    ed.replace_op(op, scaled.results());
    Some(())
}
