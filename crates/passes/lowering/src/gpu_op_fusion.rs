//! Fuses inference batch norm with the addition and `Relu` after it, as cuDNN can.
//!
//! `Relu(AddV2(FusedBatchNormV3(%x, ...), %side))` becomes
//! `"tf._FusedBatchNormEx"(%x, ..., %side) {activation_mode = "Relu"}`.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, Value, rule, sym};
use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::on_functions(
    "tf-gpu-op-fusion",
    "Fuses batch norm with what follows it.",
    |cx, function| crate::apply(cx, function, &[&[rule(tf::Relu, fuse)]]),
);

fn fuse(ed: &mut Editor, relu: Op) -> Option<()> {
    let input = relu.operand(0);
    let norm_of = |value: Value| {
        value
            .def_of(tf::FusedBatchNormV3)
            .filter(|norm| value.index() == 0 && !norm.flag(sym!("is_training")))
    };
    let (norm, side) = match input.def_of(tf::AddV2) {
        None => (norm_of(input).filter(|_| input.has_one_use())?, None),
        Some(add) => (0..2).find_map(|index| {
            let (normed, side) = (add.operand(index), add.operand(1 - index));
            // The kernel does not broadcast, and other users of the norm must not see the addition.
            norm_of(normed)
                .filter(|_| normed.has_one_use() && side.ty() == normed.ty())
                .map(|norm| (norm, Some(side)))
        })?,
    };
    let last = input.def()?;
    let is_movable = norm.block() == last.block()
        && norm.results().skip(1).flat_map(Value::users).all(|user| {
            last.block()
                .and_then(|block| block.ancestor_of(user))
                .is_some_and(|user| last == norm || last.is_before(user))
        });
    is_movable.then_some(())?;

    let takes_relu = input.has_one_use();
    let new = tf::_FusedBatchNormEx
        .at(norm.loc())
        .operands(norm.operands())
        .operands(side)
        .attrs(norm.attrs());
    let new = new.optional_attr(sym!("activation_mode"), takes_relu.then(|| "Relu".into()));
    let new = new.results(norm.results().types()).create(ed.before(last));
    if takes_relu {
        ed.replace_op(relu, [new.result(0)]);
    }
    if last != norm {
        ed.replace_op(last, [new.result(0)]);
    }
    ed.replace_op(norm, new.results());
    Some(())
}
