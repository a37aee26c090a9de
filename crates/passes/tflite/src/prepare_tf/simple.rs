//! Ops that do nothing at inference, and the layout of matrix products.

use tfmill_dialect_standard::arith;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, DYNAMIC, Editor, Op, Rule, Type, rule, sym};

use super::Options;
use crate::build::Build;
use crate::optimize::transpose_of_transpose;

pub static RULES: &[Rule] = &[
    rule(tf::CheckNumerics, pass_through),
    rule(tf::Const, plain_constant),
    rule(tf::Identity, pass_through),
    rule(tf::IdentityN, pass_through),
    rule(tf::PlaceholderWithDefault, pass_through),
    rule(tf::PreventGradient, pass_through),
    rule(tf::XlaSharding, pass_through),
    rule(tf::Snapshot, pass_through),
    rule(tf::StopGradient, pass_through),
    rule(tf::RFFT, real_transform),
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
pub(super) fn transpose_matmul(ed: &mut Editor, op: Op, options: Options) -> Option<()> {
    let (flips_x, flips_y) = (op.flag(sym!("transpose_a")), !op.flag(sym!("transpose_b")));
    (flips_x || flips_y).then_some(())?;
    let b = Build::before(ed, op);
    let flipped = |index, flips| match flips {
        true if options.infers_shapes => b.transpose(op.operand(index), &[1, 0]),
        true => {
            let order = b.ints(&[1, 0]);
            b.edit(|ed| ed.set_type(order, order.ty().with_shape(&[DYNAMIC])));
            options.shaped(&b, b.tf(tf::Transpose, &[op.operand(index), order]))
        }
        false => op.operand(index),
    };
    let product = b.op(tf::MatMul, &[flipped(0, flips_x), flipped(1, flips_y)]);
    let product = product.attr(sym!("transpose_a"), false).attr(sym!("transpose_b"), true);
    b.replace_with(op, product.attr(sym!("grad_a"), false).attr(sym!("grad_b"), false))
}

fn plain_constant(ed: &mut Editor, op: Op) -> Option<()> {
    let value = op.attr(sym!("value")).filter(|&value| arith::can_hold(value, op.ty()))?;
    value.as_tensor()?;
    arith::Constant.at(op.loc()).attr(sym!("value"), value).replace(ed, op);
    Some(())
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

/// The runtime transforms only matrices, and a row is one.
fn real_transform(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, length] = op.operand_array()?;
    let mut shape = op.ty().shape()?.to_vec();
    shape.insert(shape.len().checked_sub(1)?, 1);
    let b = Build::plain(ed, op);
    let rows = b.expand_dims(x, -2);
    let lengths = b.concat(&[b.ints(&[1]), length], 0);
    let spectrum = b.typed(b.op(tf::RFFT2D, &[rows, lengths]), op.ty().with_shape(&shape));
    b.replace_with(
        op,
        b.op(tf::Squeeze, &[spectrum]).attr(sym!("squeeze_dims"), Attr::array([-2i64])),
    )
}
