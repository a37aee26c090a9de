//! Small questions that many patterns ask.

use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Attr, Editor, NewOp, Op, OpKind, Value};

/// The op that makes `value`, if it is of this kind and applies no activation.
pub fn plain(value: Value, kind: OpKind) -> Option<Op> {
    value.def_of(kind).filter(|&op| tfl::has_no_activation(op))
}

/// The only operand of such an op.
pub fn inside(value: Value, kind: OpKind) -> Option<Value> {
    Some(plain(value, kind)?.operand(0))
}

pub fn both_orders(op: Op) -> [[Value; 2]; 2] {
    [[op.operand(0), op.operand(1)], [op.operand(1), op.operand(0)]]
}

/// Whether broadcasting `small` against `x` surely gives the shape of `x`.
pub fn fits_into(small: Value, x: Value) -> bool {
    let Some(sizes) = small.ty().static_shape() else { return false };
    let shape = x.ty().shape().unwrap_or_default();
    sizes.len() <= shape.len()
        && sizes
            .iter()
            .rev()
            .zip(shape.iter().rev())
            .all(|(&size, &other)| size == 1 || size == other)
}

/// The one number in a constant that [`fits_into`] `x`.
pub fn number(constant: Value, x: Value) -> Option<f64> {
    constant.constant_tensor().filter(|_| fits_into(constant, x))?.splat_value()
}

/// The `x` of `kind(x, number)`, in either order.
pub fn beside(op: Op, wanted: f64) -> Option<Value> {
    both_orders(op).into_iter().find(|&[x, other]| number(other, x) == Some(wanted)).map(|[x, _]| x)
}

/// The constant axes of a reduction or the like, counted from the front.
pub fn axes(op: Op) -> Option<Vec<usize>> {
    let rank = op.operand(0).ty().rank()? as i64;
    let axis = |axis: i64| (-rank..rank).contains(&axis).then(|| axis.rem_euclid(rank) as usize);
    op.operand(1).constant_ints()?.into_iter().map(axis).collect()
}

/// The permutation of a transpose.
pub fn permutation(op: Op) -> Option<Vec<usize>> {
    axes(op).filter(|axes| Some(axes.len()) == op.operand(0).ty().rank())
}

pub fn is_on_last_axis(op: Op) -> bool {
    axes(op).is_some_and(|axes| axes.len() == 1 && Some(axes[0] + 1) == op.operand(0).ty().rank())
}

pub fn without_activation(new: NewOp) -> NewOp {
    new.attr(attrs::activation(), Attr::string("NONE"))
}

/// Replaces `op` with a value of the same type.
pub fn forward(ed: &mut Editor, op: Op, value: Value) -> Option<()> {
    (value.ty() == op.ty()).then(|| ed.replace_op(op, [value]))
}

/// Replaces `op` with another kind of op that has no attributes.
pub fn become_op(ed: &mut Editor, op: Op, kind: OpKind, operands: &[Value]) -> Option<()> {
    kind.at(op.loc()).operands(operands.iter().copied()).replace(ed, op);
    Some(())
}

/// Replaces `op` with a copy that has other operands.
pub fn with_operands(ed: &mut Editor, op: Op, operands: &[Value]) -> Option<()> {
    op.kind().at(op.loc()).operands(operands.iter().copied()).attrs(op.attrs()).replace(ed, op);
    Some(())
}
