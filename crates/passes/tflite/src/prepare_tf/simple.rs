//! Ops that do nothing at inference, and the layout of matrix products.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Op, Rule, Type, rule, sym};

use crate::build::Build;
use crate::optimize::transpose_of_transpose;

pub static RULES: &[Rule] = &[
    rule(tf::CheckNumerics, pass_through),
    rule(tf::Identity, pass_through),
    rule(tf::IdentityN, pass_through),
    rule(tf::PlaceholderWithDefault, pass_through),
    rule(tf::Snapshot, pass_through),
    rule(tf::StopGradient, pass_through),
    rule(tf::MatMul, transpose_matmul),
    rule(tf::Shape, shape_of_fill),
    rule(tf::Transpose, transpose_of_transpose),
    rule(tf::AddV2, unsigned_sum),
];

/// A change of type may show only to ops that take any compatible one.
fn pass_through(ed: &mut Editor, op: Op) -> Option<()> {
    let keeps_types = op.operands().types().eq(op.results().types());
    (keeps_types || op.users().all(|user| user.dialect_name() == "tf")).then_some(())?;
    ed.replace_op(op, op.operands().to_vec());
    Some(())
}

/// A fully connected layer holds its weights by output.
fn transpose_matmul(ed: &mut Editor, op: Op) -> Option<()> {
    let (flips_x, flips_y) = (op.flag(sym!("transpose_a")), !op.flag(sym!("transpose_b")));
    (flips_x || flips_y).then_some(())?;
    let b = Build::before(ed, op);
    let flipped = |index, flips| match flips {
        true => b.transpose(op.operand(index), &[1, 0]),
        false => op.operand(index),
    };
    let product = b.op(tf::MatMul, &[flipped(0, flips_x), flipped(1, flips_y)]);
    let product = product.attr(sym!("transpose_a"), false).attr(sym!("transpose_b"), true);
    b.replace_with(op, product.attr(sym!("grad_a"), false).attr(sym!("grad_b"), false))
}

fn shape_of_fill(ed: &mut Editor, op: Op) -> Option<()> {
    let shape = op.operand(0).def_of(tf::Fill)?.operand(0);
    (shape.ty() == op.ty()).then(|| ed.replace_op(op, [shape]))
}

/// The kernel takes no `ui32`, but signed sums have the same bits.
fn unsigned_sum(ed: &mut Editor, op: Op) -> Option<()> {
    (op.ty().element() == Type::uint(32)).then_some(())?;
    let b = Build::plain(ed, op);
    let [x, y] = [0, 1].map(|index| b.cast(op.operand(index), Type::i32()));
    b.replace(op, b.cast(b.add(x, y), Type::uint(32)))
}
