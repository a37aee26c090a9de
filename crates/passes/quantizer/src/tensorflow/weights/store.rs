//! Stores large constants that serve as weights in bytes.
//!
//! ```text
//! MatMul(x, w)  =>  MatMul(x, call @composite_dequantize_uniform(Identity(w as i8)))
//! ```

use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite::quantization;
use tfmill_ir::{Attr, Editor, HashSet, Name, Op, Result, Type, Use, Value, Visibility, sym};
use tfmill_passes_lowering::build::Build;
use tfmill_rewrite::{Pass, PassContext, PassOption};

use crate::steps::composite;
use crate::tensorflow::products::Core;

pub const PASS: Pass =
    Pass::on_module("quant-quantize-weights", "Stores large weights as bytes.", run).options(&[
        PassOption::new("min-num-elements-for-weights", "0", "Smaller weights stay in float."),
    ]);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let fewest: usize = cx.option("min-num-elements-for-weights")?;
    let is_large = |op: &Op| op.is(tf::Const) && op.ty().element_count() >= Some(fewest);
    let mut name = String::from(super::DEQUANTIZE);
    for function in Function::all_in(module).collect::<Vec<_>>() {
        crate::apply(cx, function.op(), &[])?;
        for constant in function.walk_post_order().rev().filter(is_large) {
            while module.lookup_symbol(Name::new(&name)).is_some() {
                name.push('_');
            }
            store(cx, constant, function, Name::new(&name));
        }
        crate::apply(cx, function.op(), &[])?;
    }
    Ok(())
}

fn store(ed: &mut Editor, constant: Op, parent: Function, name: Name) -> Option<()> {
    let (real, element) = (constant.result(0), constant.ty().element());
    ([Type::f32(), Type::bf16()].contains(&element) && serves_as_weights(real)).then_some(())?;
    let weights = real.constant_tensor()?;
    let uniform = quantization::for_weights(&weights, None, quantization::storage(8, true, true))?;
    let levels = quantization::quantize(&weights, &uniform)?;

    let (loc, floats) = (constant.loc(), Type::unranked(element));
    let function = Function::create(
        ed.after(parent.op()),
        loc,
        name,
        &[Type::unranked(Type::i8())],
        &[floats],
    );
    ed.set_visibility(function.op(), Visibility::Private);
    let end = func::Return.at(loc).create(ed.at_end(function.body()));
    let b = Build::before(ed, end);
    let scale = b.splat(&[], element, f64::from(uniform.scales[0] as f32));
    let scaled =
        b.typed(b.op(tf::Mul, &[b.cast(function.body().argument(0), element), scale]), floats);
    if element != Type::f32() {
        ed.set_type(scale, floats);
    }
    ed.set_operands(end, [scaled]);

    // The identity keeps the call from being folded into floats again.
    let b = Build::before(ed, constant);
    let held = b.tf(tf::Identity, &[b.constant(Attr::tensor(levels))]);
    b.replace_with(constant, composite::partitioned_call(loc, name, &[held]))
}

/// Whether the numbers reach an op that takes them as weights, perhaps in another function.
fn serves_as_weights(constant: Value) -> bool {
    let (mut pending, mut seen) = (vec![constant], HashSet::default());
    while let Some(value) = pending.pop() {
        if value.uses().any(is_weights) {
            return true;
        }
        pending.extend(value.uses().filter_map(next_holder).filter(|&next| seen.insert(next)));
    }
    false
}

fn is_weights(operand: Use) -> bool {
    match operand.user() {
        user if super::is_gather(user) => operand.index() == 0,
        user if matches!(user.kind(), tf::XlaConvV2 | tf::XlaDotV2) => operand.index() == 1,
        user => Core::of(user).is_some() && operand.index() == 1,
    }
}

/// The value that holds the same numbers on the other side of a use.
fn next_holder(operand: Use) -> Option<Value> {
    let (user, index) = (operand.user(), operand.index());
    match user.kind() {
        tf::PartitionedCall | tf::StatefulPartitionedCall => {
            Function::new(user.callee()?)?.arguments().get(index)
        }
        tf::While => {
            let body = Function::named_by(user, sym!("body"))?;
            let mut returned = body.returns().next()?.operands().get(index)?;
            while let Some(identity) = returned.def_of(tf::Identity) {
                returned = identity.operand(0);
            }
            body.arguments().get(index).filter(|&argument| argument == returned)
        }
        _ => (index == 0 && (super::passes_on(user) || user.is(tf::Cast))).then(|| user.result(0)),
    }
}
