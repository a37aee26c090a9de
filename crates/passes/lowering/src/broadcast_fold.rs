//! Drops a `tf.BroadcastTo` whose user would broadcast the same way by itself.
//!
//! `"tf.Mul"(%a, "tf.BroadcastTo"(%b, %shape))` becomes `"tf.Mul"(%a, %b)`.

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Editor, Op, Rule, sym};
use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::on_functions(
    "tf-broadcast-fold",
    "Folds explicit broadcasts into their users.",
    |cx, function| crate::apply(cx, function, &[&[Rule::for_any_op(fold)]]),
);

fn fold(ed: &mut Editor, op: Op) -> Option<()> {
    // The matrices of a batched product do not broadcast; only the axes before them do.
    let fixed = match op.kind() {
        tf::BatchMatMulV2 | tf::BatchMatMulV3 => 2,
        tf::Equal | tf::NotEqual if op.flag(sym!("incompatible_shape_error")) => 0,
        _ if op.info().has_tag("broadcasts") => 0,
        _ => return None,
    };
    let operands = op.operand_array::<2>()?;
    let split =
        |shape: Option<&'static [i64]>| shape?.split_at_checked(shape?.len().checked_sub(fixed)?);
    let (result, _) = split(op.ty().static_shape())?;
    let (index, source) = (0..2).find_map(|index| {
        let source = operands[index].def_of(tf::BroadcastTo)?.operand(0);
        let ((own, matrix), (other, _)) =
            (split(source.ty().static_shape())?, split(operands[1 - index].ty().static_shape())?);
        let is_same = matrix == split(operands[index].ty().static_shape())?.1
            && types::broadcast_shapes(own, other)?[..] == *result;
        is_same.then_some((index, source))
    })?;
    ed.set_operand(op, index, source);
    Some(())
}
