//! Moves the calls of composites to integers, and with them the neighbours that keep the scale.
//!
//! ```text
//! qcast(XlaCallModule(dcast(x), dcast(w)) {_entry_function = @composite_conv_fn})
//!     =>  call @quantized_conv_fn(x, w)
//! ```

use tfmill_dialect_standard::{Function, func, quant};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, HashMap, Name, Op, Result, Rule, rule, sym};
use tfmill_rewrite::{Pass, PassContext};

use super::bodies;
use crate::steps::composite::{self, Method};
use crate::steps::fuse::{self, Surroundings};

pub const PASS: Pass =
    Pass::on_module("tf-stablehlo-quantize", "Moves composites to integers.", run)
        .options(&[super::prepare::PER_CHANNEL]);

static RULES: &[Rule] =
    &[rule(tf::XlaCallModule, fuse_call), Rule::for_any_op(fuse_mover), fuse::CANCEL_CASTS];

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    crate::apply(cx, module, RULES)?;
    let is_quantized =
        |op: &Op| op.operands().chain(op.results()).any(|x| quant::is_quantized(x.ty()));
    let calls = module.walk_post_order().filter(|op| op.is(tf::XlaCallModule)).filter(is_quantized);
    let mut users: HashMap<Name, usize> =
        module.symbol_users().into_iter().map(|(name, users)| (name, users.len())).collect();
    for call in calls.filter(|call| call.operand_count() > 0) {
        match composite::callee(call) {
            Some(callee) => _ = cx.attempt(|ed| to_call(ed, call, callee, &mut users)),
            None => cx.emit(call.bare_error("Failed to find a valid entry function.")),
        }
    }
    crate::apply(cx, module, &[])
}

fn fuse_call(ed: &mut Editor, call: Op) -> Option<()> {
    composite::is_marked(call).then_some(())?;
    if Method::of(call).is_weight_only() {
        return fuse::take_weights(ed, call, 1);
    }
    Surroundings::of(call)?.fuse(ed, call);
    Some(())
}

fn fuse_mover(ed: &mut Editor, op: Op) -> Option<()> {
    super::keeps_scale(op).then_some(())?;
    let surroundings = Surroundings::of(op).filter(Surroundings::touches_integer_op)?;
    let params = surroundings.common_params()?.to_type();
    for region in surroundings.fuse(ed, op).regions() {
        for value in region.arguments().chain(region.ops().flat_map(Op::results)) {
            ed.set_type(value, value.ty().with_element(params));
        }
    }
    Some(())
}

/// `users` counts the calls of each function. One that others call too is copied first.
fn to_call(
    ed: &mut Editor,
    call: Op,
    callee: Function,
    users: &mut HashMap<Name, usize>,
) -> Option<()> {
    let (method, old_name) = (Method::of(call), callee.name());
    let name =
        format!("quantized_{}", old_name.strip_prefix(composite::PREFIX).unwrap_or(&old_name));
    let count = users.get_mut(&old_name)?;
    let function = if *count > 1 { callee.duplicate(ed, &name) } else { callee };
    if *count <= 1 {
        ed.set_attr(function.op(), sym!("sym_name"), call.unused_symbol_name(&name));
    }
    (method.is_static_range() || method.is_weight_only()).then_some(())?;
    bodies::retype(ed, function, call)?;
    *count -= 1;

    let plain = func::call(ed.before(call), call.loc(), function, call.operands());
    ed.set_attr(plain, Method::attr(), call.attr(Method::attr())?);
    ed.replace_op(call, plain.results());
    Some(())
}
