//! Puts the output channels of a depthwise filter on one axis, so that each can have a scale:
//! `[height, width, inputs, multiplier]` becomes `[height, width, 1, inputs * multiplier]`.

use tfmill_dialect_standard::arith;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext};

use super::products::Core;
use super::{OpSet, PER_CHANNEL, Scheme};
use crate::steps::{composite, prepare};

pub const PASS: Pass = Pass::on_module(
    "quant-preprocess-op",
    "Puts the channels of depthwise filters on one axis.",
    run,
)
.options(&[OpSet::option("UNIFORM_QUANTIZED"), Scheme::option("ptq"), PER_CHANNEL]);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    if is_wanted(cx.option(OpSet::NAME)?, cx.option(Scheme::NAME)?, cx.option(PER_CHANNEL.name)?) {
        module.walk_post_order().for_each(|op| _ = flatten(cx, op));
    }
    crate::apply(cx, module, &[prepare::TO_PLAIN_CONSTANT])
}

pub(super) fn is_wanted(op_set: OpSet, scheme: Scheme, is_per_channel: bool) -> bool {
    op_set == OpSet::Uniform || (scheme == Scheme::WeightOnly && is_per_channel)
}

/// Gives the shape that the filter had.
pub fn flatten(ed: &mut Editor, call: Op) -> Option<Vec<i64>> {
    Core::of_call(call)
        .filter(|core| core.kind == tf::DepthwiseConv2dNative && composite::is_marked(call))?;
    let (callee, filter) = (composite::callee(call)?, call.operands().get(1)?.constant_tensor()?);
    let &[height, width, inputs, multiplier] = filter.shape() else { return None };
    (inputs != 1 && callee.arguments().len() > 1).then_some(())?;
    let flat = Attr::tensor(filter.reshaped(&[height, width, 1, inputs * multiplier])?);
    let flat = arith::constant(ed.before(call), call.loc(), flat);

    let copy = callee.duplicate(ed, &callee.name());
    ed.set_type(copy.body().argument(1), flat.ty());
    copy.sync_signature(ed);
    ed.set_operand(call, 1, flat);
    ed.set_attr(call, sym!("f"), copy.symbol());
    Some(filter.shape().to_vec())
}
