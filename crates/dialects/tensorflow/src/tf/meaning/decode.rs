//! The primitive that each op stands for.

use tfmill_ir::{DType, Op, OpKind, Type, sym};
use tfmill_semantics::{
    BinaryOp, CompareOp, Equation, PadMode, Prim, Reducer, SliceMasks, UnaryOp,
};

use super::Meaning;
use crate::tf;

/// `None` if no primitive computes exactly what `op` does.
pub fn decode(op: Op) -> Option<Meaning> {
    let kind = op.kind();
    let prim = (unary(kind).map(Prim::Unary))
        .or_else(|| binary(kind).map(Prim::Binary))
        .or_else(|| comparison(kind).map(Prim::Compare))
        .or_else(|| arithmetic(op))
        .or_else(|| layout(op))?;
    Some(Meaning { prim, is_rotated: matches!(kind, tf::Concat | tf::Split) })
}

fn unary(kind: OpKind) -> Option<UnaryOp> {
    Some(match kind {
        tf::Abs | tf::ComplexAbs => UnaryOp::Abs,
        tf::Acos => UnaryOp::Acos,
        tf::Acosh => UnaryOp::Acosh,
        tf::Asin => UnaryOp::Asin,
        tf::Asinh => UnaryOp::Asinh,
        tf::Atan => UnaryOp::Atan,
        tf::Atanh => UnaryOp::Atanh,
        tf::Ceil => UnaryOp::Ceil,
        tf::Conj => UnaryOp::Conjugate,
        tf::Cos => UnaryOp::Cos,
        tf::Cosh => UnaryOp::Cosh,
        tf::Elu => UnaryOp::Elu,
        tf::Erf => UnaryOp::Erf,
        tf::Erfc => UnaryOp::Erfc,
        tf::Exp => UnaryOp::Exp,
        tf::Expm1 => UnaryOp::Expm1,
        tf::Floor => UnaryOp::Floor,
        tf::Imag => UnaryOp::Imaginary,
        tf::Inv | tf::Reciprocal => UnaryOp::Reciprocal,
        tf::Invert | tf::LogicalNot => UnaryOp::Not,
        tf::IsFinite => UnaryOp::IsFinite,
        tf::IsInf => UnaryOp::IsInf,
        tf::IsNan => UnaryOp::IsNan,
        tf::Lgamma => UnaryOp::Lgamma,
        tf::Log => UnaryOp::Log,
        tf::Log1p => UnaryOp::Log1p,
        tf::Neg => UnaryOp::Neg,
        tf::OnesLike => UnaryOp::One,
        tf::Real => UnaryOp::Real,
        tf::Relu => UnaryOp::Relu,
        tf::Relu6 => UnaryOp::Relu6,
        tf::Rint | tf::Round => UnaryOp::RoundToEven,
        tf::Rsqrt => UnaryOp::Rsqrt,
        tf::Selu => UnaryOp::Selu,
        tf::Sigmoid => UnaryOp::Sigmoid,
        tf::Sign => UnaryOp::Sign,
        tf::Sin => UnaryOp::Sin,
        tf::Sinh => UnaryOp::Sinh,
        tf::Softplus => UnaryOp::Softplus,
        tf::Softsign => UnaryOp::Softsign,
        tf::Sqrt => UnaryOp::Sqrt,
        tf::Square => UnaryOp::Square,
        tf::Tan => UnaryOp::Tan,
        tf::Tanh => UnaryOp::Tanh,
        tf::ZerosLike => UnaryOp::Zero,
        _ => return None,
    })
}

fn binary(kind: OpKind) -> Option<BinaryOp> {
    Some(match kind {
        tf::Add | tf::AddN | tf::AddV2 => BinaryOp::Add,
        tf::Atan2 => BinaryOp::Atan2,
        tf::BitwiseAnd | tf::LogicalAnd => BinaryOp::And,
        tf::BitwiseOr | tf::LogicalOr => BinaryOp::Or,
        tf::BitwiseXor => BinaryOp::Xor,
        tf::Complex => BinaryOp::Complex,
        tf::Div | tf::RealDiv => BinaryOp::Div,
        tf::DivNoNan => BinaryOp::DivNoNan,
        tf::FloorDiv => BinaryOp::FloorDiv,
        tf::FloorMod => BinaryOp::FloorMod,
        tf::LeftShift => BinaryOp::ShiftLeft,
        tf::Maximum => BinaryOp::Max,
        tf::Minimum => BinaryOp::Min,
        tf::Mod | tf::TruncateMod => BinaryOp::Rem,
        tf::Mul => BinaryOp::Mul,
        tf::MulNoNan => BinaryOp::MulNoNan,
        tf::Pow => BinaryOp::Pow,
        tf::RightShift => BinaryOp::ShiftRight,
        tf::SquaredDifference => BinaryOp::SquaredDifference,
        tf::Sub => BinaryOp::Sub,
        tf::TruncateDiv => BinaryOp::TruncateDiv,
        tf::Xdivy => BinaryOp::Xdivy,
        tf::Xlog1py => BinaryOp::Xlog1py,
        tf::Xlogy => BinaryOp::Xlogy,
        _ => return None,
    })
}

fn comparison(kind: OpKind) -> Option<CompareOp> {
    Some(match kind {
        tf::Equal => CompareOp::Equal,
        tf::NotEqual => CompareOp::NotEqual,
        tf::Less => CompareOp::Less,
        tf::LessEqual => CompareOp::LessEqual,
        tf::Greater => CompareOp::Greater,
        tf::GreaterEqual => CompareOp::GreaterEqual,
        _ => return None,
    })
}

/// The storage of the type's elements, if kernels may treat it as the type itself.
pub(super) fn plain_dtype(ty: Type) -> Option<DType> {
    let dtype = ty.storage()?;
    let element = Type::of_dtype(dtype).unwrap_or_else(crate::types::string);
    (element == ty.element()).then_some(dtype)
}

fn arithmetic(op: Op) -> Option<Prim> {
    let operand_type = || op.operands().types().next();
    let result_dtype = || plain_dtype(op.results().types().next()?);
    let index_dtype = || plain_dtype(op.results().get(1)?.ty());
    let reduce = |reducer| Prim::Reduce { reducer, keep_dims: op.flag(sym!("keep_dims")) };
    let scan = |reducer| Prim::Scan {
        reducer,
        exclusive: op.flag(sym!("exclusive")),
        reverse: op.flag(sym!("reverse")),
    };
    let matmul =
        |lhs, rhs| Prim::MatMul { transpose_lhs: op.flag(lhs), transpose_rhs: op.flag(rhs) };
    Some(match op.kind() {
        tf::All | tf::Min => reduce(Reducer::Min),
        tf::Any | tf::Max => reduce(Reducer::Max),
        tf::ArgMax => Prim::ArgReduce { largest: true, index: result_dtype()? },
        tf::ArgMin => Prim::ArgReduce { largest: false, index: result_dtype()? },
        tf::BatchMatMul | tf::BatchMatMulV2 | tf::BatchMatMulV3 => {
            matmul(sym!("adj_x"), sym!("adj_y"))
        }
        tf::BiasAdd | tf::BiasAddV1 => {
            let channels_first = op.str_attr(sym!("data_format")) == Some("NCHW");
            Prim::BiasAdd { axis: if channels_first { 1 } else { -1 } }
        }
        tf::Bitcast => Prim::Bitcast { from: plain_dtype(operand_type()?)?, to: result_dtype()? },
        tf::Cast => Prim::Cast(result_dtype()?),
        tf::ClipByValue => Prim::Clamp,
        tf::Cumprod => scan(Reducer::Product),
        tf::Cumsum => scan(Reducer::Sum),
        tf::Einsum => Prim::Einsum(Equation::parse(op.str_attr(sym!("equation"))?).ok()?.into()),
        tf::LeakyRelu => Prim::Unary(UnaryOp::LeakyRelu(op.float_attr(sym!("alpha"))? as f32)),
        tf::LinSpace => Prim::LinSpace,
        tf::ListDiff => Prim::SetDifference { index: index_dtype()? },
        tf::LogSoftmax => Prim::Softmax { log: true },
        tf::MatMul => matmul(sym!("transpose_a"), sym!("transpose_b")),
        tf::Mean => reduce(Reducer::Mean),
        tf::Prod => reduce(Reducer::Product),
        tf::Rank => Prim::Rank,
        tf::Select | tf::SelectV2 => Prim::Select,
        tf::Shape => Prim::Shape(result_dtype()?),
        tf::Size => Prim::Size(result_dtype()?),
        tf::Softmax => Prim::Softmax { log: false },
        tf::Sum => reduce(Reducer::Sum),
        tf::TopKV2 => Prim::TopK { index: index_dtype()? },
        _ => return None,
    })
}

fn layout(op: Op) -> Option<Prim> {
    let int = |name| op.int_attr(name).unwrap_or(0);
    let count = op.result_count();
    Some(match op.kind() {
        tf::BroadcastArgs => Prim::BroadcastShapes,
        tf::BroadcastTo => Prim::BroadcastTo,
        tf::Concat | tf::ConcatV2 => Prim::Concat,
        tf::ExpandDims => Prim::ExpandDims,
        tf::Fill => Prim::Fill,
        tf::Gather | tf::GatherV2 => Prim::Gather { batch_dims: int(sym!("batch_dims")) },
        tf::GatherNd => Prim::GatherNd,
        tf::Identity | tf::PreventGradient | tf::Snapshot | tf::StopGradient => Prim::Identity,
        tf::InvertPermutation => Prim::InvertPermutation,
        tf::MatrixBandPart => Prim::Band,
        tf::MirrorPad if op.str_attr(sym!("mode"))? == "REFLECT" => Prim::Pad(PadMode::Reflect),
        tf::MirrorPad => Prim::Pad(PadMode::Symmetric),
        tf::OneHot => Prim::OneHot { axis: op.int_attr(sym!("axis")).unwrap_or(-1) },
        tf::Pack => Prim::Pack { axis: int(sym!("axis")) },
        tf::Pad | tf::PadV2 => Prim::Pad(PadMode::Constant),
        tf::Range => Prim::Range,
        tf::Reshape => Prim::Reshape,
        tf::ReverseV2 => Prim::Reverse,
        tf::ScatterNd => Prim::ScatterIntoZeros,
        tf::Slice => Prim::Slice,
        tf::Split => Prim::Split { count },
        tf::SplitV => Prim::SplitSizes { count },
        tf::Squeeze => Prim::Squeeze(op.ints_attr(sym!("squeeze_dims")).unwrap_or_default().into()),
        tf::StridedSlice => Prim::StridedSlice(slice_masks(op)),
        tf::TensorScatterAdd => Prim::Scatter { adds: true },
        tf::TensorScatterUpdate => Prim::Scatter { adds: false },
        tf::Tile => Prim::Tile,
        tf::Transpose => Prim::Transpose,
        tf::Unpack => Prim::Unpack { axis: int(sym!("axis")), count },
        tf::Where => Prim::NonZero,
        _ => return None,
    })
}

/// The masks of a strided slice, or of its gradient.
pub fn slice_masks(op: Op) -> SliceMasks {
    let mask = |name| op.int_attr(name).unwrap_or(0);
    SliceMasks {
        begin: mask(sym!("begin_mask")),
        end: mask(sym!("end_mask")),
        ellipsis: mask(sym!("ellipsis_mask")),
        new_axis: mask(sym!("new_axis_mask")),
        shrink: mask(sym!("shrink_axis_mask")),
    }
}
