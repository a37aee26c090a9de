//! The ops that are one primitive.

use tfmill_dialect_tensorflow::tf::meaning::slice_masks;
use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Op, OpKind, Tensor, sym};
use tfmill_semantics::{BinaryOp, CompareOp, PadMode, Prim, Reducer, UnaryOp, dims};

use super::layers;
use crate::math::Math;
use crate::{Fault, Result, storage_of};

/// The primitive, and its operands.
pub fn decode(op: Op, x: &[Tensor]) -> Result<(Prim, Vec<Tensor>)> {
    let prim =
        (elementwise(op.kind()).or_else(|| with_attributes(op))).ok_or_else(Fault::unknown_op)?;
    let mut operands = x.to_vec();
    let axis = || Tensor::scalar(op.int_attr(sym!("axis")).unwrap_or(0));
    match (op.kind(), &prim) {
        (tfl::Concatenation | tfl::Gather, _) => operands.push(axis()),
        (tfl::Split | tfl::EmbeddingLookup, _) => operands.rotate_left(1),
        (tfl::Reshape, _) => operands[1] = x[1].reshape(&[x[1].len() as i64])?,
        (tfl::StridedSlice, _) if op.flag(sym!("offset")) => operands[2] = x[2].plus(&x[1])?,
        // The runtime lets an axis be repeated, and a scalar be reduced along any.
        (_, Prim::Reduce { .. }) => {
            let (rank, listed) = (x[0].rank(), x[1].ints()?.into_iter());
            let axes = listed.filter(|_| rank > 0).map(|axis| Ok(dims::axis(axis, rank)? as i64));
            let mut axes: Vec<i64> = axes.collect::<Result<_>>()?;
            axes.sort_unstable();
            axes.dedup();
            operands[1] = Tensor::vector(&axes);
        }
        (_, Prim::Segments(_)) => operands[2] = x[2].reshape(&[])?,
        (_, Prim::ArgReduce { .. } | Prim::ExpandDims | Prim::TopK { .. } | Prim::Scan { .. }) => {
            operands[1] = x[1].reshape(&[])?;
        }
        _ => {}
    }
    Ok((prim, operands))
}

fn elementwise(kind: OpKind) -> Option<Prim> {
    use Prim::{Binary, Compare, Unary};
    Some(match kind {
        tfl::Abs | tfl::ComplexAbs => Unary(UnaryOp::Abs),
        tfl::Ceil => Unary(UnaryOp::Ceil),
        tfl::Cos => Unary(UnaryOp::Cos),
        tfl::Elu => Unary(UnaryOp::Elu),
        tfl::Exp => Unary(UnaryOp::Exp),
        tfl::Floor => Unary(UnaryOp::Floor),
        tfl::Imag => Unary(UnaryOp::Imaginary),
        tfl::Log => Unary(UnaryOp::Log),
        tfl::LogicalNot => Unary(UnaryOp::Not),
        tfl::Logistic => Unary(UnaryOp::Sigmoid),
        tfl::Neg => Unary(UnaryOp::Neg),
        tfl::Real => Unary(UnaryOp::Real),
        tfl::Relu => Unary(UnaryOp::Relu),
        tfl::Relu6 => Unary(UnaryOp::Relu6),
        tfl::Round => Unary(UnaryOp::RoundToEven),
        tfl::Rsqrt => Unary(UnaryOp::Rsqrt),
        tfl::Sign => Unary(UnaryOp::Sign),
        tfl::Sin => Unary(UnaryOp::Sin),
        tfl::Sqrt => Unary(UnaryOp::Sqrt),
        tfl::Square => Unary(UnaryOp::Square),
        tfl::Tanh => Unary(UnaryOp::Tanh),
        tfl::ZerosLike => Unary(UnaryOp::Zero),

        tfl::Add | tfl::AddN => Binary(BinaryOp::Add),
        tfl::Atan2 => Binary(BinaryOp::Atan2),
        tfl::BitwiseXor => Binary(BinaryOp::Xor),
        tfl::Div => Binary(BinaryOp::Div),
        tfl::FloorDiv => Binary(BinaryOp::FloorDiv),
        tfl::FloorMod => Binary(BinaryOp::FloorMod),
        tfl::LogicalAnd => Binary(BinaryOp::And),
        tfl::LogicalOr => Binary(BinaryOp::Or),
        tfl::Maximum => Binary(BinaryOp::Max),
        tfl::Minimum => Binary(BinaryOp::Min),
        tfl::Mul => Binary(BinaryOp::Mul),
        tfl::Pow => Binary(BinaryOp::Pow),
        tfl::RightShift => Binary(BinaryOp::ShiftRight),
        tfl::SquaredDifference => Binary(BinaryOp::SquaredDifference),
        tfl::Sub => Binary(BinaryOp::Sub),

        tfl::Equal => Compare(CompareOp::Equal),
        tfl::NotEqual => Compare(CompareOp::NotEqual),
        tfl::Less => Compare(CompareOp::Less),
        tfl::LessEqual => Compare(CompareOp::LessEqual),
        tfl::Greater => Compare(CompareOp::Greater),
        tfl::GreaterEqual => Compare(CompareOp::GreaterEqual),
        tfl::SelectV2 => Prim::Select,
        _ => return None,
    })
}

fn with_attributes(op: Op) -> Option<Prim> {
    let int = |name| op.int_attr(name).unwrap_or(0);
    let dtype = |index| storage_of(op.results().get(index)?.ty());
    let reduce = |reducer| Prim::Reduce { reducer, keep_dims: op.flag(sym!("keep_dims")) };
    let pool = |reducer| Prim::Pool { windows: layers::pool_windows(op), reducer };
    let count = op.result_count();
    Some(match op.kind() {
        tfl::Quantize | tfl::Dequantize => Prim::Cast(tfmill_ir::DType::F32),
        tfl::Cast => Prim::Cast(dtype(0)?),
        tfl::Bitcast => Prim::Bitcast { from: storage_of(op.operand(0).ty())?, to: dtype(0)? },
        tfl::LeakyRelu => Prim::Unary(UnaryOp::LeakyRelu(op.float_attr(sym!("alpha"))? as f32)),
        tfl::LogSoftmax => Prim::Softmax { log: true },

        tfl::Sum => reduce(Reducer::Sum),
        tfl::Mean => reduce(Reducer::Mean),
        tfl::ReduceProd => reduce(Reducer::Product),
        tfl::ReduceMin | tfl::ReduceAll => reduce(Reducer::Min),
        tfl::ReduceMax | tfl::ReduceAny => reduce(Reducer::Max),
        tfl::ArgMax | tfl::ArgMin => {
            Prim::ArgReduce { largest: op.is(tfl::ArgMax), index: dtype(0)? }
        }
        tfl::Cumsum => Prim::Scan {
            reducer: Reducer::Sum,
            exclusive: op.flag(sym!("exclusive")),
            reverse: op.flag(sym!("reverse")),
        },
        tfl::UnsortedSegmentSum => Prim::Segments(Reducer::Sum),
        tfl::UnsortedSegmentProd => Prim::Segments(Reducer::Product),
        tfl::UnsortedSegmentMin => Prim::Segments(Reducer::Min),
        tfl::UnsortedSegmentMax => Prim::Segments(Reducer::Max),
        tfl::MaxPool2D => pool(Reducer::Max),
        tfl::AveragePool2D => pool(Reducer::Mean),

        tfl::BroadcastArgs => Prim::BroadcastShapes,
        tfl::BroadcastTo => Prim::BroadcastTo,
        tfl::Concatenation => Prim::Concat,
        tfl::Dilate => Prim::Spread,
        tfl::DynamicUpdateSlice => Prim::UpdateSlice,
        tfl::ExpandDims => Prim::ExpandDims,
        tfl::Fill => Prim::Fill,
        tfl::Gather | tfl::EmbeddingLookup => Prim::Gather { batch_dims: int(sym!("batch_dims")) },
        tfl::GatherNd => Prim::GatherNd,
        tfl::MirrorPad => match attrs::as_case(op.attr(sym!("mode"))?)? {
            "REFLECT" => Prim::Pad(PadMode::Reflect),
            _ => Prim::Pad(PadMode::Symmetric),
        },
        tfl::OneHot => Prim::OneHot { axis: int(sym!("axis")) },
        tfl::Pack => Prim::Pack { axis: int(sym!("axis")) },
        tfl::Pad | tfl::PadV2 => Prim::Pad(PadMode::Constant),
        tfl::Range => Prim::Range,
        tfl::Rank => Prim::Rank,
        tfl::Reshape => Prim::Reshape,
        tfl::ReverseV2 => Prim::Reverse,
        tfl::ScatterNd => Prim::ScatterIntoZeros,
        tfl::Shape => Prim::Shape(dtype(0)?),
        tfl::Slice => Prim::Slice,
        tfl::Split => Prim::Split { count },
        tfl::SplitV => Prim::SplitSizes { count },
        tfl::Squeeze => {
            Prim::Squeeze(op.ints_attr(sym!("squeeze_dims")).unwrap_or_default().into())
        }
        tfl::StridedSlice => Prim::StridedSlice(slice_masks(op)),
        tfl::Tile => Prim::Tile,
        tfl::TopKV2 => Prim::TopK { index: dtype(1)? },
        tfl::Transpose => Prim::Transpose,
        tfl::Unique => Prim::Unique { index: dtype(1)? },
        tfl::Unpack => Prim::Unpack { axis: int(sym!("axis")), count },
        tfl::Where => Prim::NonZero,
        _ => return None,
    })
}
