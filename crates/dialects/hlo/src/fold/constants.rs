//! The result of an `mhlo` op whose operands are constants.

use tfmill_ir::{Op, Tensor, sym};
use tfmill_semantics::{BinaryOp, CompareOp, PadMode, Prim, SliceMasks, UnaryOp, evaluate};

use crate::{attrs, mhlo};

/// Larger results are left to be computed.
const MAX_ELEMENTS: usize = 65536;

pub fn result(op: Op) -> Option<Tensor> {
    let shape = op.ty().static_shape().filter(|_| op.ty().element().bit_width().is_some())?;
    if op.is(mhlo::GetDimensionSize) {
        let size = op.operand(0).ty().dim(op.int_attr(sym!("dimension"))? as usize)?;
        return Some(Tensor::scalar(i32::try_from(size).ok().filter(|&size| size >= 0)?));
    }
    if let Some(number) = of_equal_operands(op) {
        return Tensor::filled(op.ty().storage()?, shape, number);
    }
    let mut operands: Vec<Tensor> =
        op.operands().map(|x| x.constant_tensor()).collect::<Option<_>>()?;
    let is_large = op.ty().element_count()? > MAX_ELEMENTS;
    let first = operands[0].clone();
    let prim = match op.kind() {
        mhlo::Broadcast | mhlo::BroadcastInDim | mhlo::Transpose => {
            return first.splat_to(shape).filter(|_| first.is_splat());
        }
        mhlo::Reshape => return first.reshaped(shape),
        mhlo::Concatenate | mhlo::Pad | mhlo::Reverse | mhlo::Slice if !is_large => {
            movement(op, &mut operands)?
        }
        _ if is_large && !operands.iter().all(Tensor::is_splat) => return None,
        mhlo::Clamp => {
            operands.swap(0, 1);
            Prim::Clamp
        }
        mhlo::Log | mhlo::Rsqrt | mhlo::Sqrt if has_negative(&first) => return None,
        _ => elementwise(op)?,
    };
    evaluate(&prim, &operands).ok()?.into_iter().next()
}

fn has_negative(tensor: &Tensor) -> bool {
    let distinct = if tensor.is_splat() { tensor.len().min(1) } else { tensor.len() };
    (0..distinct).any(|index| tensor.float_at(index).is_some_and(|number| number < 0.0))
}

/// `x xor x` and `x <= x` do not depend on an integer `x`.
fn of_equal_operands(op: Op) -> Option<f64> {
    op.operand_array().filter(|[a, b]| a == b && a.ty().element().is_int())?;
    match op.kind() {
        mhlo::Xor => Some(0.0),
        mhlo::Compare => {
            let direction = attrs::case_of(op, sym!("comparison_direction"))?;
            Some(matches!(direction, "EQ" | "GE" | "LE").into())
        }
        _ => None,
    }
}

/// Adds the attributes of `op` to `operands`.
fn movement(op: Op, operands: &mut Vec<Tensor>) -> Option<Prim> {
    let list = |name: &str| op.ints_attr(name.into()).unwrap_or_default();
    Some(match op.kind() {
        mhlo::Concatenate => {
            operands.push(Tensor::scalar(op.int_attr(sym!("dimension"))?));
            Prim::Concat
        }
        mhlo::Pad => {
            list("interior_padding").iter().all(|&gap| gap == 0).then_some(())?;
            let ends = list("edge_padding_low").into_iter().zip(list("edge_padding_high"));
            let amounts: Vec<i64> = ends.flat_map(<[i64; 2]>::from).collect();
            operands.insert(1, Tensor::from_vec(&[amounts.len() as i64 / 2, 2], amounts));
            Prim::Pad(PadMode::Constant)
        }
        mhlo::Reverse => {
            operands.push(Tensor::vector(&list("dimensions")));
            Prim::Reverse
        }
        _ => {
            let names = ["start_indices", "limit_indices", "strides"];
            operands.extend(names.map(|name| Tensor::vector(&list(name))));
            Prim::StridedSlice(SliceMasks::default())
        }
    })
}

fn elementwise(op: Op) -> Option<Prim> {
    Some(match op.kind() {
        mhlo::Abs => Prim::Unary(UnaryOp::Abs),
        mhlo::Add => Prim::Binary(BinaryOp::Add),
        mhlo::And => Prim::Binary(BinaryOp::And),
        mhlo::Compare => Prim::Compare(comparison(op)?),
        mhlo::Convert => Prim::Cast(op.ty().storage()?),
        mhlo::Cosine => Prim::Unary(UnaryOp::Cos),
        mhlo::Divide => Prim::Binary(BinaryOp::Div),
        mhlo::Erf => Prim::Unary(UnaryOp::Erf),
        mhlo::Exponential => Prim::Unary(UnaryOp::Exp),
        mhlo::Log => Prim::Unary(UnaryOp::Log),
        mhlo::Logistic => Prim::Unary(UnaryOp::Sigmoid),
        mhlo::Maximum => Prim::Binary(BinaryOp::Max),
        mhlo::Minimum => Prim::Binary(BinaryOp::Min),
        mhlo::Multiply => Prim::Binary(BinaryOp::Mul),
        mhlo::Negate => Prim::Unary(UnaryOp::Neg),
        mhlo::Not => Prim::Unary(UnaryOp::Not),
        mhlo::Or => Prim::Binary(BinaryOp::Or),
        mhlo::Remainder => Prim::Binary(BinaryOp::Rem),
        mhlo::RoundNearestEven => Prim::Unary(UnaryOp::RoundToEven),
        mhlo::Rsqrt => Prim::Unary(UnaryOp::Rsqrt),
        mhlo::Sign => Prim::Unary(UnaryOp::Sign),
        mhlo::Sine => Prim::Unary(UnaryOp::Sin),
        mhlo::Sqrt => Prim::Unary(UnaryOp::Sqrt),
        mhlo::Subtract => Prim::Binary(BinaryOp::Sub),
        mhlo::Tan => Prim::Unary(UnaryOp::Tan),
        mhlo::Tanh => Prim::Unary(UnaryOp::Tanh),
        mhlo::Xor => Prim::Binary(BinaryOp::Xor),
        _ => return None,
    })
}

/// A total order places NaNs and signed zeros in its own way, and is left alone.
fn comparison(op: Op) -> Option<CompareOp> {
    (attrs::case_of(op, sym!("compare_type")) != Some("TOTALORDER")).then_some(())?;
    Some(match attrs::case_of(op, sym!("comparison_direction"))? {
        "EQ" => CompareOp::Equal,
        "NE" => CompareOp::NotEqual,
        "GE" => CompareOp::GreaterEqual,
        "GT" => CompareOp::Greater,
        "LE" => CompareOp::LessEqual,
        _ => CompareOp::Less,
    })
}
