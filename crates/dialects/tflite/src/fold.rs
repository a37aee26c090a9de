//! Folds: ops that do nothing, and ops whose operands are all constant.

use tfmill_ir::{Attr, Editor, Folded, Folder, Op, OpKind, Tensor, Type, Value, sym};
use tfmill_semantics::{
    BinaryOp, CompareOp, PadMode, Prim, Reducer, SliceMasks, UnaryOp, evaluate,
};

use crate as tfl;

/// Results of more elements than this fold only if they are no larger than their operands.
const MAX_GROWN_ELEMENTS: usize = 1 << 24;

pub(crate) static FOLDERS: &[(OpKind, Folder)] = &[
    (tfl::Add, neutral_operand),
    (tfl::Cast, same_type),
    (tfl::Concatenation, only_filled_operand),
    (tfl::Div, neutral_operand),
    (tfl::DynamicUpdateSlice, whole_update),
    (tfl::Maximum, neutral_operand),
    (tfl::Minimum, neutral_operand),
    (tfl::Mul, neutral_operand),
    (tfl::Mul, integer_zero),
    (tfl::Pad, same_static_type),
    (tfl::PadV2, same_static_type),
    (tfl::Rank, rank),
    (tfl::Reshape, same_static_type),
    (tfl::Shape, shape),
    (tfl::Slice, same_static_type),
    (tfl::Squeeze, same_ranked_type),
    (tfl::StridedSlice, whole_slice),
    (tfl::Sub, neutral_operand),
    (tfl::Transpose, same_order),
];

fn same_type(_: &mut Editor, op: Op) -> Option<Folded> {
    (op.operand(0).ty() == op.ty()).then(|| op.operand(0).into())
}

fn same_static_type(ed: &mut Editor, op: Op) -> Option<Folded> {
    op.ty().static_shape()?;
    same_type(ed, op)
}

fn same_ranked_type(ed: &mut Editor, op: Op) -> Option<Folded> {
    op.ty().rank()?;
    same_type(ed, op)
}

fn same_order(ed: &mut Editor, op: Op) -> Option<Folded> {
    op.operand(1)
        .constant_ints()?
        .into_iter()
        .zip(0..)
        .all(|(axis, place)| axis == place)
        .then_some(())?;
    same_type(ed, op)
}

fn whole_update(_: &mut Editor, op: Op) -> Option<Folded> {
    op.ty().static_shape()?;
    (op.operand(1).ty() == op.ty()).then(|| op.operand(1).into())
}

fn whole_slice(ed: &mut Editor, op: Op) -> Option<Folded> {
    let [_, begin, end, strides] = op.operand_array()?;
    begin.constant().and(end.constant())?;
    strides.constant_ints()?.iter().all(|&step| step == 1).then_some(())?;
    same_static_type(ed, op)
}

/// `x + 0`, `x * 1` and the like, where the constant does not widen `x`.
fn neutral_operand(_: &mut Editor, op: Op) -> Option<Folded> {
    let neutral = match op.kind() {
        tfl::Add | tfl::Sub => 0.0,
        tfl::Maximum => f64::NEG_INFINITY,
        tfl::Minimum => f64::INFINITY,
        _ => 1.0,
    };
    let [x, y] = op.operand_array()?;
    let leaves = |kept: Value, other: Value| {
        let is_neutral = other.constant_tensor().and_then(|t| t.splat_value()) == Some(neutral);
        let cannot_widen =
            op.ty().static_shape().is_some() || other.ty().element_count() == Some(1);
        (is_neutral && cannot_widen && kept.ty() == op.ty()).then(|| kept.into())
    };
    tfl::has_no_activation(op).then_some(())?;
    leaves(x, y).or_else(|| leaves(y, x).filter(|_| !matches!(op.kind(), tfl::Div | tfl::Sub)))
}

/// A float times zero may be NaN, so only integers fold.
fn integer_zero(_: &mut Editor, op: Op) -> Option<Folded> {
    (op.ty().element().is_int() && op.ty().static_shape().is_some()).then_some(())?;
    let is_zero = |x: &Value| {
        x.ty() == op.ty() && x.constant_tensor().and_then(|t| t.splat_value()) == Some(0.0)
    };
    op.operands().find(is_zero).map(Into::into)
}

/// Drops the operands without elements.
fn only_filled_operand(ed: &mut Editor, op: Op) -> Option<Folded> {
    let is_filled = |value: Value| value.ty().element_count() != Some(0);
    let filled: Vec<Value> = op.operands().filter(|&value| is_filled(value)).collect();
    match filled[..] {
        [only] if only.ty() == op.ty() && tfl::has_no_activation(op) => Some(only.into()),
        [_, ..] if filled.len() < op.operand_count() => {
            ed.set_operands(op, filled);
            Some(Folded::InPlace)
        }
        _ => None,
    }
}

fn rank(_: &mut Editor, op: Op) -> Option<Folded> {
    let rank =
        op.operand(0).ty().rank().filter(|&rank| rank > 0 || op.operand(0).constant().is_some())?;
    Some(Attr::splat(op.ty(), rank as f64)?.into())
}

fn shape(_: &mut Editor, op: Op) -> Option<Folded> {
    let sizes = op.operand(0).ty().static_shape()?;
    Some(Attr::dense_ints(op.ty().element(), &[sizes.len() as i64], sizes).into())
}

pub(crate) fn fold_constants(_: &mut Editor, op: Op) -> Option<Folded> {
    let is_plain = |ty: Type| ty.storage().and_then(Type::of_dtype) == Some(ty.element());
    let given = op.operands().filter(|operand| !operand.ty().is_none());
    let mut operands: Vec<Tensor> = given.map(Value::constant_tensor).collect::<Option<_>>()?;
    (op.result_count() == 1 && is_plain(op.ty()) && !operands.is_empty()).then_some(())?;
    let size = op.ty().element_count().unwrap_or(0);
    let stays_small = size <= MAX_GROWN_ELEMENTS.max(operands.iter().map(Tensor::len).sum());
    (stays_small && is_plain(op.operand(0).ty()) && tfl::has_no_activation(op)).then_some(())?;

    // Upstream leaves these, and whether an op is folded shows in the text.
    let is_double_function =
        matches!(op.kind(), tfl::Exp | tfl::Floor) && op.ty().element() == Type::f64();
    let is_open_join = op.is(tfl::Concatenation) && op.ty().static_shape().is_none();
    (!is_double_function && !is_open_join).then_some(())?;

    let result = match op.kind() {
        tfl::FullyConnected => fully_connected(op, &operands)?,
        tfl::Cast if operands[0].dtype().is_float() && op.ty().element() == Type::i32() => {
            // Unlike TensorFlow's, this kernel saturates.
            let numbers = operands[0].to_floats()?.into_iter().map(|x| x as i32);
            Tensor::from_vec(operands[0].shape(), numbers.collect())
        }
        _ => apply(&primitive(op, &mut operands)?, &operands)?,
    };
    let fits = Some(result.dtype()) == op.ty().storage()
        && tfmill_ir::shapes_compatible(op.ty().shape(), Some(result.shape()));
    fits.then(|| Attr::tensor(result).into())
}

fn apply(prim: &Prim, operands: &[Tensor]) -> Option<Tensor> {
    evaluate(prim, operands).ok()?.pop()
}

fn fully_connected(op: Op, operands: &[Tensor]) -> Option<Tensor> {
    let [x, weights, bias @ ..] = operands else { return None };
    let &[_, depth] = weights.shape() else { return None };
    (op.str_attr(sym!("weights_format"))? == "DEFAULT").then_some(())?;
    let rows = x.reshaped(&[(x.len() as i64).checked_div(depth)?, depth])?;
    let product = Prim::MatMul { transpose_lhs: false, transpose_rhs: true };
    let mut result = compensated_product(&rows, weights)
        .or_else(|| apply(&product, &[rows, weights.clone()]))?;
    if let [bias] = bias {
        result = apply(&Prim::Binary(BinaryOp::Add), &[result, bias.clone()])?;
    }
    result.reshaped(op.ty().static_shape()?)
}

/// `rows` times the transpose of `weights`, in which large terms that cancel swallow no small ones.
/// It is slow, so only for small matrices.
fn compensated_product(rows: &Tensor, weights: &Tensor) -> Option<Tensor> {
    const MAX_TERMS: usize = 1 << 20;
    let (&[count, depth], outputs) = (rows.shape().first_chunk()?, weights.shape()[0]);
    let is_float = rows.dtype().is_float() && rows.dtype() == weights.dtype();
    (is_float && rows.len().saturating_mul(outputs as usize) <= MAX_TERMS).then_some(())?;
    let dot = |row: &[f64], column: &[f64]| {
        let (mut sum, mut lost) = (0f64, 0f64);
        for term in row.iter().zip(column).map(|(x, y)| x * y) {
            let (large, small) = if sum.abs() >= term.abs() { (sum, term) } else { (term, sum) };
            sum += term;
            lost += (large - sum) + small;
        }
        if sum.is_finite() { sum + lost } else { sum }
    };
    let (left, right, depth) = (rows.to_floats()?, weights.to_floats()?, depth as usize);
    let sums = left.chunks(depth).flat_map(|row| right.chunks(depth).map(move |w| dot(row, w)));
    Some(Tensor::from_floats(rows.dtype(), &[count, outputs], sums))
}

/// What the op computes, if it is one that folds. `operands` are put in the primitive's order.
fn primitive(op: Op, operands: &mut Vec<Tensor>) -> Option<Prim> {
    let int = |name| op.int_attr(name).unwrap_or(0);
    Some(match op.kind() {
        tfl::Abs => Prim::Unary(UnaryOp::Abs),
        tfl::Ceil => Prim::Unary(UnaryOp::Ceil),
        tfl::Cos => Prim::Unary(UnaryOp::Cos),
        tfl::Exp => Prim::Unary(UnaryOp::Exp),
        tfl::Floor => Prim::Unary(UnaryOp::Floor),
        tfl::Log => Prim::Unary(UnaryOp::Log),
        tfl::LogicalNot => Prim::Unary(UnaryOp::Not),
        tfl::Neg => Prim::Unary(UnaryOp::Neg),
        tfl::Relu => Prim::Unary(UnaryOp::Relu),
        tfl::Rsqrt => Prim::Unary(UnaryOp::Rsqrt),
        tfl::Sin => Prim::Unary(UnaryOp::Sin),
        tfl::Sqrt => Prim::Unary(UnaryOp::Sqrt),
        tfl::Square => Prim::Unary(UnaryOp::Square),
        tfl::Tanh => Prim::Unary(UnaryOp::Tanh),
        tfl::Add => Prim::Binary(BinaryOp::Add),
        tfl::BitwiseXor => Prim::Binary(BinaryOp::Xor),
        tfl::Div => Prim::Binary(BinaryOp::Div),
        tfl::LogicalAnd => Prim::Binary(BinaryOp::And),
        tfl::LogicalOr => Prim::Binary(BinaryOp::Or),
        tfl::Maximum => Prim::Binary(BinaryOp::Max),
        tfl::Minimum => Prim::Binary(BinaryOp::Min),
        tfl::Mul => Prim::Binary(BinaryOp::Mul),
        tfl::Pow => Prim::Binary(BinaryOp::Pow),
        tfl::Sub => Prim::Binary(BinaryOp::Sub),
        tfl::Equal => Prim::Compare(CompareOp::Equal),
        tfl::Greater => Prim::Compare(CompareOp::Greater),
        tfl::GreaterEqual => Prim::Compare(CompareOp::GreaterEqual),
        tfl::Less => Prim::Compare(CompareOp::Less),
        tfl::LessEqual => Prim::Compare(CompareOp::LessEqual),
        tfl::NotEqual => Prim::Compare(CompareOp::NotEqual),
        tfl::Bitcast => Prim::Bitcast { from: operands[0].dtype(), to: op.ty().storage()? },
        tfl::Cast => Prim::Cast(op.ty().storage()?),
        tfl::GatherNd => Prim::GatherNd,
        tfl::Pad | tfl::PadV2 => Prim::Pad(PadMode::Constant),
        tfl::Range => Prim::Range,
        tfl::Reshape => Prim::Reshape,
        tfl::ReverseV2 => Prim::Reverse,
        tfl::Select if [0, operands[1].rank()].contains(&operands[0].rank()) => Prim::Select,
        tfl::Slice => Prim::Slice,
        tfl::Sum => Prim::Reduce { reducer: Reducer::Sum, keep_dims: op.flag(sym!("keep_dims")) },
        tfl::Transpose => Prim::Transpose,
        tfl::Concatenation => {
            operands.push(Tensor::scalar(int(sym!("axis"))));
            Prim::Concat
        }
        tfl::EmbeddingLookup => {
            operands.swap(0, 1);
            Prim::Gather { batch_dims: 0 }
        }
        tfl::Gather => {
            operands.push(Tensor::scalar(int(sym!("axis"))));
            Prim::Gather { batch_dims: int(sym!("batch_dims")) }
        }
        tfl::StridedSlice if !op.flag(sym!("offset")) => Prim::StridedSlice(SliceMasks {
            begin: int(sym!("begin_mask")),
            end: int(sym!("end_mask")),
            ellipsis: int(sym!("ellipsis_mask")),
            new_axis: int(sym!("new_axis_mask")),
            shrink: int(sym!("shrink_axis_mask")),
        }),
        _ => return None,
    })
}
