//! Op versions, which tell a runtime whether its kernel can run an operator, and releases.

use std::fmt;
use std::str::FromStr;

use tfmill_dialect_standard::quant;
use tfmill_dialect_tflite::{self as tfl, has_no_activation};
use tfmill_ir::{Name, Op, OpKind, Type, sym};

use super::operator::OperatorCode;
use crate::elements::type_code;
use crate::flatbuffer::schema;

/// A release of the runtime, such as 2.14.0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release([u16; 3]);

impl Release {
    pub const FIRST: Self = Self([1, 5, 0]);
}

impl FromStr for Release {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts: Result<Vec<u16>, _> = text.split('.').map(str::parse).collect();
        match parts.as_deref() {
            Ok(&[major, minor]) => Ok(Self([major, minor, 0])),
            Ok(&[major, minor, patch]) => Ok(Self([major, minor, patch])),
            _ => Err("a release looks like 2.14"),
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(f, "{major}.{minor}.{patch}")
    }
}

pub fn first_release(code: OperatorCode) -> Option<Release> {
    let rows = include_str!("runtimes.txt").lines();
    let mut rows = rows.filter_map(|line| line.strip_prefix(code.builtin.name)?.strip_prefix(' '));
    rows.next()?.split(' ').nth(usize::try_from(code.version - 1).ok()?)?.parse().ok()
}

type Versions = &'static [(&'static str, i64)];

/// The version that brought each element type of an op's main operand. Others need version 1.
#[rustfmt::skip]
const BY_ELEMENT: &[(&[OpKind], Versions)] = &[
    (&[tfl::Abs], &[("INT8", 2), ("UINT8", 2), ("INT16", 3), ("INT32", 5)]),
    (&[tfl::Add], &[("INT8", 2), ("INT16", 3), ("INT64", 4)]),
    (&[tfl::ArgMax, tfl::ArgMin], &[("INT8", 2), ("BOOL", 3)]),
    (&[tfl::AveragePool2D, tfl::MaxPool2D, tfl::Softmax, tfl::Logistic, tfl::Tanh, tfl::Mean,
       tfl::ReduceMax, tfl::ReduceMin, tfl::Relu6, tfl::BatchMatMul, tfl::Relu],
     &[("INT8", 2), ("INT16", 3)]),
    (&[tfl::BatchToSpaceNd, tfl::SpaceToBatchNd], &[("INT8", 2), ("INT16", 4)]),
    (&[tfl::BroadcastTo], &[("INT8", 3), ("INT16", 3)]),
    (&[tfl::Cast], &[("UINT32", 2), ("INT8", 3), ("UINT16", 4), ("FLOAT64", 5), ("FLOAT16", 5),
                     ("INT4", 6), ("BFLOAT16", 7)]),
    (&[tfl::Concatenation], &[("INT8", 2), ("INT16", 3), ("UINT32", 4)]),
    (&[tfl::Conv2D, tfl::DepthwiseConv2D], &[("INT8", 3), ("INT16", 5)]),
    (&[tfl::DepthToSpace, tfl::SpaceToDepth, tfl::L2Normalization, tfl::LogSoftmax, tfl::Greater,
       tfl::LessEqual, tfl::Gelu, tfl::SquaredDifference, tfl::Log], &[("INT8", 2)]),
    (&[tfl::Dequantize], &[("INT8", 2), ("INT16", 3), ("FLOAT16", 3), ("INT4", 6)]),
    (&[tfl::DynamicUpdateSlice], &[("FLOAT16", 3), ("INT16", 4)]),
    (&[tfl::Equal], &[("INT8", 2), ("STRING", 3), ("INT16", 4)]),
    (&[tfl::Exp, tfl::Sum, tfl::ReduceProd, tfl::Sqrt], &[("INT8", 2), ("INT16", 2)]),
    (&[tfl::Fill], &[("BOOL", 2), ("STRING", 2), ("INT8", 3), ("INT16", 3), ("FLOAT16", 4)]),
    (&[tfl::FloorDiv], &[("FLOAT32", 2), ("INT8", 3), ("INT16", 3)]),
    (&[tfl::FloorMod], &[("INT8", 2), ("INT16", 2)]),
    (&[tfl::FullyConnected], &[("INT8", 4), ("INT16", 7)]),
    (&[tfl::Gather], &[("INT8", 2), ("BOOL", 3), ("INT16", 4), ("INT4", 7)]),
    (&[tfl::GatherNd], &[("STRING", 2), ("INT16", 3), ("BOOL", 5)]),
    (&[tfl::GreaterEqual, tfl::Less, tfl::MirrorPad, tfl::Rsqrt, tfl::TopKV2], &[("INT8", 2), ("INT16", 3)]),
    (&[tfl::LeakyRelu], &[("INT16", 2)]),
    (&[tfl::Maximum, tfl::Minimum], &[("INT8", 2), ("INT16", 4)]),
    (&[tfl::Mul], &[("INT8", 2), ("INT16", 4), ("INT64", 5), ("COMPLEX64", 6), ("UINT32", 7)]),
    (&[tfl::NotEqual], &[("INT8", 2), ("STRING", 3)]),
    (&[tfl::Pack], &[("INT8", 2), ("INT16", 3), ("UINT32", 4)]),
    (&[tfl::Pad, tfl::PadV2], &[("INT8", 2), ("INT16", 3), ("BOOL", 5)]),
    (&[tfl::Range], &[("INT64", 2)]),
    (&[tfl::ResizeBilinear, tfl::ResizeNearestNeighbor], &[("INT8", 2), ("INT16", 4)]),
    (&[tfl::ReverseV2], &[("BOOL", 2), ("INT8", 3)]),
    (&[tfl::Select], &[("INT8", 2), ("UINT32", 4)]),
    (&[tfl::SelectV2], &[("UINT32", 2)]),
    (&[tfl::Sign], &[("INT32", 2)]),
    (&[tfl::Slice], &[("INT8", 2), ("STRING", 3), ("INT16", 4), ("UINT32", 6)]),
    (&[tfl::SparseToDense], &[("INT64", 2), ("INT8", 3), ("UINT8", 3)]),
    (&[tfl::Split], &[("INT8", 2), ("INT32", 3), ("INT16", 4)]),
    (&[tfl::SplitV], &[("INT8", 2)]),
    (&[tfl::StridedSlice], &[("INT8", 2), ("BOOL", 3), ("STRING", 5), ("UINT32", 7)]),
    (&[tfl::Sub], &[("INT8", 2), ("INT64", 4), ("INT16", 5)]),
    (&[tfl::Tile], &[("STRING", 2), ("INT8", 3)]),
    (&[tfl::Transpose], &[("INT8", 2), ("BOOL", 3), ("INT16", 5)]),
    (&[tfl::TransposeConv], &[("INT8", 2)]),
    (&[tfl::Unpack], &[("INT8", 2), ("UINT8", 2), ("BOOL", 3), ("INT16", 4)]),
];

pub fn of(op: Op) -> i64 {
    let features = by_feature(op).into_iter().filter(|row| row.0).map(|row| row.1);
    features.chain(by_element(op)).max().unwrap_or(1)
}

fn element_name(ty: Type) -> Option<&'static str> {
    schema::case_name("TensorType", type_code(ty)?)
}

fn by_element(op: Op) -> Option<i64> {
    let versions = BY_ELEMENT.iter().find(|row| row.0.contains(&op.kind()))?.1;
    let version = |ty: Type| {
        let name = element_name(ty)?;
        versions.iter().find(|row| row.0 == name).map(|row| row.1)
    };
    let main = match op.kind() {
        tfl::Fill | tfl::Select | tfl::SelectV2 | tfl::Split => 1,
        tfl::SparseToDense | tfl::TransposeConv => 2,
        _ => 0,
    };
    let of_result = version(op.ty()).filter(|_| op.is(tfl::Cast));
    version(op.operands().get(main)?.ty()).max(of_result)
}

/// Whether the op uses each later feature of its kernel, and the version that brought it.
fn by_feature(op: Op) -> Vec<(bool, i64)> {
    let int = |name: Name| op.int_attr(name).unwrap_or(0);
    let ty = |index: usize| op.operand(index).ty();
    let rank = |index: usize| ty(index).rank().unwrap_or(0);
    let holds = |index: usize, name: &str| element_name(ty(index)) == Some(name);
    let is_hybrid = || ty(0).element().is_float() && holds(1, "INT8");
    // An LSTM may lack its first matrix.
    let has_hybrid_gates = || ty(0).element().is_float() && holds(2, "INT8");
    let is_per_axis =
        |ty: Type| quant::Uniform::of(ty).is_some_and(|uniform| uniform.axis.is_some());
    let broadcasts_widely = || ty(0).shape() != ty(1).shape() && rank(0).max(rank(1)) > 4;
    let is_dilated = || int(sym!("dilation_h_factor")) > 1 || int(sym!("dilation_w_factor")) > 1;
    let is_asymmetric = op.flag(sym!("asymmetric_quantize_inputs"));
    match op.kind() {
        tfl::BasicLSTM | tfl::BroadcastTo => vec![(true, 2)],
        tfl::BatchMatMul => vec![(is_hybrid() && is_asymmetric, 4)],
        tfl::BatchToSpaceNd | tfl::SpaceToBatchNd => vec![(rank(0) != 4, 3)],
        tfl::Conv2D => {
            let is_grouped = ty(0).dim(3).zip(ty(1).dim(3)).is_some_and(|(a, b)| a > 0 && a != b);
            let hybrid_version = if is_per_axis(ty(1)) { 5 } else { 2 };
            vec![(is_hybrid(), hybrid_version), (is_grouped, 6), (holds(1, "INT4"), 7)]
        }
        tfl::DepthwiseConv2D => {
            let hybrid_version = if is_per_axis(ty(1)) { 6 } else { 4 };
            vec![(is_dilated(), 2), (is_hybrid(), hybrid_version), (holds(1, "INT4"), 7)]
        }
        tfl::Dequantize => vec![(is_per_axis(ty(0)), 5)],
        tfl::Div => vec![(broadcasts_widely(), 2)],
        tfl::DynamicUpdateSlice => vec![(holds(2, "INT64"), 2)],
        tfl::FakeQuant => vec![(op.flag(sym!("narrow_range")), 2)],
        tfl::FullyConnected => vec![
            (op.str_attr(sym!("weights_format")) != Some("DEFAULT"), 2),
            (is_hybrid(), if is_asymmetric { 9 } else { 3 }),
            (op.flag(sym!("keep_num_dims")), 5),
            (holds(1, "INT4"), 10),
            (is_hybrid() && is_per_axis(ty(1)), 12),
        ],
        tfl::Gather => vec![(int(sym!("batch_dims")) != 0, 5), (holds(1, "INT16"), 6)],
        tfl::GatherNd => vec![(holds(1, "INT16"), 4)],
        tfl::Maximum | tfl::Minimum | tfl::Sub => vec![(broadcasts_widely(), 3)],
        tfl::EmbeddingLookup => vec![(is_per_axis(ty(1)) || holds(1, "INT4"), 4)],
        tfl::Mul => {
            let scale = |ty: Type| Some(quant::Uniform::of(ty)?.scales[0]);
            let gain = || Some(scale(ty(0))? * scale(ty(1))? / scale(op.ty())?);
            vec![(gain().is_some_and(|gain| gain >= 1.0), 3)]
        }
        tfl::SVDF => vec![(is_hybrid(), if is_asymmetric { 4 } else { 2 }), (holds(0, "INT8"), 3)],
        tfl::UnidirectionalSequenceRNN => vec![(is_hybrid(), if is_asymmetric { 3 } else { 2 })],
        tfl::LSTM => vec![(has_hybrid_gates(), if is_asymmetric { 4 } else { 3 })],
        tfl::UnidirectionalSequenceLSTM => vec![
            (has_hybrid_gates(), if is_asymmetric { 3 } else { 2 }),
            (op.flag(sym!("diagonal_recurrent_tensors")), 4),
        ],
        tfl::Pad | tfl::PadV2 => vec![(rank(0) > 4, 4)],
        tfl::Quantize => {
            vec![(element_name(op.ty()) == Some("INT16"), 2), (is_per_axis(op.ty()), 3)]
        }
        tfl::ResizeBilinear => vec![(op.flag(sym!("half_pixel_centers")), 3)],
        tfl::ResizeNearestNeighbor => {
            vec![(op.flag(sym!("half_pixel_centers")) || op.flag(sym!("align_corners")), 3)]
        }
        tfl::Select => vec![(rank(1) > 4, 3)],
        tfl::Slice => vec![(rank(0) > 4, 5)],
        tfl::StridedSlice => vec![
            (rank(0) > 4, 4),
            (int(sym!("ellipsis_mask")) | int(sym!("new_axis_mask")) != 0, 6),
            (op.flag(sym!("offset")), 8),
        ],
        tfl::Transpose => vec![(rank(0) > 4, 4), (rank(0) > 5, 6)],
        tfl::TransposeConv => vec![(!ty(3).is_none(), 3), (!has_no_activation(op), 4)],
        tfl::Where => vec![(!holds(0, "BOOL"), 2)],
        _ => Vec::new(),
    }
}
