//! The folds of `mhlo`. `stablehlo` has none.

use tfmill_ir::{Attr, Editor, Folded, Op, Tensor, sym};
use tfmill_semantics::{BinaryOp, Prim, UnaryOp, evaluate};

use crate::mhlo;

/// Larger results are left to be computed.
const MAX_ELEMENTS: usize = 65536;

pub fn fold(ed: &mut Editor, op: Op) -> Option<Folded> {
    if op.is(mhlo::Iota) {
        let length = op.ty().dim(op.int_attr(sym!("iota_dimension"))? as usize)?;
        op.ty().static_shape().filter(|_| length == 1)?;
        return Attr::splat(op.ty(), 0.0).map(Into::into);
    }
    let x = op.operands().next().filter(|_| op.result_count() == 1)?;
    let is_in_order =
        |name: &str| op.ints_attr(name.into()).is_some_and(|axes| axes.into_iter().is_sorted());
    let changes_nothing = match op.kind() {
        mhlo::Convert | mhlo::Copy | mhlo::Reshape => true,
        mhlo::Broadcast | mhlo::Slice => x.ty().static_shape().is_some(),
        mhlo::BroadcastInDim => is_in_order("broadcast_dimensions"),
        mhlo::Concatenate => op.operand_count() == 1,
        mhlo::Pad => ["edge_padding_low", "edge_padding_high", "interior_padding"]
            .into_iter()
            .all(|name| op.ints_attr(name.into()).is_some_and(|list| list.iter().all(|&n| n == 0))),
        mhlo::Transpose => is_in_order("permutation"),
        _ => false,
    };
    if changes_nothing && x.ty() == op.ty() {
        return Some(x.into());
    }
    if let Some(inner) = x.def_of(mhlo::Reshape).filter(|_| op.is(mhlo::Reshape)) {
        ed.set_operand(op, 0, inner.operand(0));
        return Some(Folded::InPlace);
    }
    let tensor = of_constants(op).filter(|tensor| Some(tensor.dtype()) == op.ty().storage())?;
    (Some(tensor.shape()) == op.ty().static_shape()).then(|| Attr::dense(op.ty(), tensor).into())
}

fn of_constants(op: Op) -> Option<Tensor> {
    let shape = op.ty().static_shape().filter(|_| op.ty().element().bit_width().is_some())?;
    if op.is(mhlo::GetDimensionSize) {
        let size = op.operand(0).ty().dim(op.int_attr(sym!("dimension"))? as usize)?;
        return Some(Tensor::scalar(i32::try_from(size).ok().filter(|&size| size >= 0)?));
    }
    let operands: Vec<Tensor> =
        op.operands().map(|x| x.constant_tensor()).collect::<Option<_>>()?;
    let prim = match op.kind() {
        mhlo::Broadcast | mhlo::BroadcastInDim => {
            return operands[0].splat_to(shape).filter(|_| operands[0].is_splat());
        }
        mhlo::Reshape => return operands[0].reshaped(shape),
        mhlo::Transpose if operands[0].is_splat() => return operands[0].splat_to(shape),
        _ if op.ty().element_count()? > MAX_ELEMENTS && !operands.iter().all(Tensor::is_splat) => {
            return None;
        }
        mhlo::Add => Prim::Binary(BinaryOp::Add),
        mhlo::Convert => Prim::Cast(op.ty().storage()?),
        mhlo::Divide => Prim::Binary(BinaryOp::Div),
        mhlo::Maximum => Prim::Binary(BinaryOp::Max),
        mhlo::Minimum => Prim::Binary(BinaryOp::Min),
        mhlo::Multiply => Prim::Binary(BinaryOp::Mul),
        mhlo::Negate => Prim::Unary(UnaryOp::Neg),
        mhlo::Rsqrt => Prim::Unary(UnaryOp::Rsqrt),
        mhlo::Sqrt => Prim::Unary(UnaryOp::Sqrt),
        mhlo::Subtract => Prim::Binary(BinaryOp::Sub),
        _ => return None,
    };
    evaluate(&prim, &operands).ok()?.into_iter().next()
}
