//! Older ops, as the newer ones that cover them.

use tfmill_ir::{Attr, Editor, NewOp, Op, OpKind, Rule, Tensor, Type, rule, sym};

use super::{finish, scalar_i32, successor, with_attrs_of};
use crate::{tf, types};

pub(super) static RULES: &[Rule] = &[
    rule(tf::Add, add),
    rule(tf::BatchMatMul, batch_matmul),
    rule(tf::BatchMatMulV2, plain_matmul),
    rule(tf::BatchToSpace, batch_to_space),
    rule(tf::BiasAddV1, |ed, op| rename(ed, op, tf::BiasAdd)),
    rule(tf::Concat, concat),
    rule(tf::FusedBatchNorm, batch_norm),
    rule(tf::Gather, gather),
    rule(tf::MatrixDiag, matrix_diag),
    rule(tf::MatrixSetDiag, set_diag),
    rule(tf::MatrixSetDiagV2, set_diag_v2),
    rule(tf::NonMaxSuppressionV3, suppression),
    rule(tf::QuantizeAndDequantizeV2, |ed, op| rename(ed, op, tf::QuantizeAndDequantizeV4)),
    rule(tf::Variable, |ed, op| rename(ed, op, tf::VariableV2)),
    rule(tf::XlaConv, |ed, op| rename(ed, op, tf::XlaConvV2)),
    rule(tf::XlaReduce, xla_reduce),
    rule(tf::XlaVariadicReduce, xla_reduce),
];

/// An op of `kind` with the operands and attributes of `op`.
fn renamed(op: Op, kind: OpKind) -> NewOp {
    with_attrs_of(successor(kind, op), op).operands(op.operands())
}

fn rename(ed: &mut Editor, op: Op, kind: OpKind) -> Option<()> {
    finish(ed, op, renamed(op, kind))
}

/// Only the older op joins strings.
fn add(ed: &mut Editor, op: Op) -> Option<()> {
    let has_strings = op.operands().types().any(|ty| types::is_string(types::drop_ref(ty)));
    (!has_strings).then(|| rename(ed, op, tf::AddV2))?
}

/// The newer op broadcasts, which would hide a mismatch between unknown sizes.
fn batch_matmul(ed: &mut Editor, op: Op) -> Option<()> {
    let is_static = op.operands().types().all(|ty| ty.static_shape().is_some());
    is_static.then(|| rename(ed, op, tf::BatchMatMulV2))?
}

/// `MatMul` transposes without conjugating, so it cannot take the adjoint of complex numbers.
fn plain_matmul(ed: &mut Editor, op: Op) -> Option<()> {
    let (adjoint_x, adjoint_y) = (op.flag(sym!("adj_x")), op.flag(sym!("adj_y")));
    if op.operands().types().any(|ty| ty.rank() != Some(2))
        || (op.ty().element().is_complex() && (adjoint_x || adjoint_y))
    {
        return None;
    }
    let product = successor(tf::MatMul, op)
        .operands(op.operands())
        .attr(sym!("transpose_a"), adjoint_x)
        .attr(sym!("transpose_b"), adjoint_y)
        .attr(sym!("grad_a"), op.flag(sym!("grad_x")))
        .attr(sym!("grad_b"), op.flag(sym!("grad_y")));
    finish(ed, op, product)
}

fn batch_to_space(ed: &mut Editor, op: Op) -> Option<()> {
    let [input, crops] = op.operand_array()?;
    let size = op.int_attr(sym!("block_size"))?;
    if (input.ty().rank(), crops.ty().rank()) != (Some(4), Some(2)) {
        return None;
    }
    let block = tf::constant(ed, op.loc(), Attr::dense_ints(Type::i64(), &[2], &[size, size]));
    finish(ed, op, successor(tf::BatchToSpaceND, op).operands([input, block, crops]))
}

fn concat(ed: &mut Editor, op: Op) -> Option<()> {
    finish(ed, op, successor(tf::ConcatV2, op).operands(op.operand_group(1)).operand(op.operand(0)))
}

fn gather(ed: &mut Editor, op: Op) -> Option<()> {
    let axis = scalar_i32(ed, op.loc(), 0);
    finish(ed, op, renamed(op, tf::GatherV2).operand(axis))
}

fn matrix_diag(ed: &mut Editor, op: Op) -> Option<()> {
    let scalar = op.operand(0).ty().with_shape(&[]);
    let zero = match types::is_string(scalar) {
        true => Attr::dense(scalar, Tensor::from_strings(&[], vec![Default::default()]).ok()?),
        false => Attr::splat(scalar, 0.0)?,
    };
    let diagonal_and_sizes = [0, -1, -1].map(|value| scalar_i32(ed, op.loc(), value));
    let padding = tf::constant(ed, op.loc(), zero);
    finish(ed, op, renamed(op, tf::MatrixDiagV3).operands(diagonal_and_sizes).operand(padding))
}

fn set_diag(ed: &mut Editor, op: Op) -> Option<()> {
    let diagonal = scalar_i32(ed, op.loc(), 0);
    finish(ed, op, renamed(op, tf::MatrixSetDiagV3).operand(diagonal))
}

fn set_diag_v2(ed: &mut Editor, op: Op) -> Option<()> {
    finish(ed, op, renamed(op, tf::MatrixSetDiagV3).attr(sym!("align"), "LEFT_LEFT"))
}

/// Replaces `op` with `new`, which has one more result.
fn with_extra_result(ed: &mut Editor, op: Op, new: NewOp, extra: Type) -> Option<()> {
    let new = new.results(op.results().types()).result(extra).create(ed);
    ed.replace_op(op, new.results().slice(..op.result_count()));
    Some(())
}

fn batch_norm(ed: &mut Editor, op: Op) -> Option<()> {
    let new = tf::FusedBatchNormV3.at(op.loc()).operands(op.operands()).attrs(op.attrs());
    with_extra_result(ed, op, new, Type::unranked(Type::f32()))
}

fn suppression(ed: &mut Editor, op: Op) -> Option<()> {
    let count = Type::tensor(&[], op.ty().element());
    with_extra_result(ed, op, renamed(op, tf::NonMaxSuppressionV4), count)
}

fn xla_reduce(ed: &mut Editor, op: Op) -> Option<()> {
    let half = op.operand_count() as i64 / 2;
    let sizes = Attr::dense_array(Type::i32(), &[half, half]);
    finish(ed, op, renamed(op, tf::XlaVariadicReduceV2).attr(sym!("operandSegmentSizes"), sizes))
}
