//! What the integer kernel of each op demands of its parameters.

use tfmill_dialect_standard::quant::{Storage, Uniform};
use tfmill_ir::{Op, Type};

use crate as tfl;

/// Whether the op has a kernel for some quantized types. Its row says which.
pub fn is_quantizable(op: Op) -> bool {
    op.info().has_tag("quantizable")
}

/// Whether the kernel only moves or picks integers, so that its real operands and results must
/// all have the same parameters.
pub fn keeps_scale(op: Op, is_signed: bool) -> bool {
    // The kernels that join unsigned bytes can rescale them.
    let rescales = !is_signed && matches!(op.kind(), tfl::Concatenation | tfl::Pack);
    op.info().has_tag("same_scales") && !rescales
}

/// Whether the op has a quantized kernel that gives back the integers it takes, or their average.
pub fn only_moves(op: Op) -> bool {
    let is_untagged = matches!(op.kind(), tfl::DynamicUpdateSlice | tfl::ReverseV2);
    is_untagged || is_quantizable(op) && keeps_scale(op, true)
}

/// Whether the op has a kernel whose operands and result each have parameters of their own.
#[rustfmt::skip]
pub fn rescales(op: Op) -> bool {
    affine(op).is_some() || fixed_output(op, 8, true).is_some() || matches!(op.kind(),
        tfl::Abs | tfl::Add | tfl::BatchMatMul | tfl::Exp | tfl::Gelu | tfl::HardSwish
        | tfl::LeakyRelu | tfl::Log | tfl::Mean | tfl::Mul | tfl::PRelu | tfl::Relu | tfl::Relu0To1
        | tfl::Relu1 | tfl::Relu6 | tfl::Rsqrt | tfl::Sqrt | tfl::SquaredDifference | tfl::Sub
        | tfl::Sum
    )
}

pub fn compares(op: Op) -> bool {
    let orders = matches!(op.kind(), tfl::Less | tfl::LessEqual | tfl::Greater | tfl::GreaterEqual);
    orders || matches!(op.kind(), tfl::Equal | tfl::NotEqual)
}

/// The parameters of the result, if the kernel fixes them.
pub fn fixed_output(op: Op, width: u32, is_signed: bool) -> Option<Uniform> {
    let storage = Storage::new(width, is_signed);
    let levels = (1u64 << width) as f64;
    let middle = (storage.min + storage.max + 1) / 2;
    let (span, zero_point) = match op.kind() {
        // Kernels of 16 bits are all symmetric.
        tfl::Logistic | tfl::Softmax if width == 16 => (2.0, middle),
        tfl::Logistic | tfl::Softmax => (1.0, storage.min),
        tfl::L2Normalization | tfl::Tanh => (2.0, middle),
        tfl::LogSoftmax => (16.0, storage.max),
        _ => return None,
    };
    let (scales, zero_points) = (vec![span / levels], vec![zero_point]);
    Some(Uniform { storage, expressed: Type::f32(), axis: None, scales, zero_points })
}

/// The operands of an op that multiplies by weights and adds a bias.
#[derive(Clone, Copy, Debug)]
pub struct Affine {
    pub input: usize,
    pub weights: usize,
    pub bias: usize,
    /// The axis of the weights that may have a scale for each output channel.
    pub channel_axis: usize,
}

pub fn affine(op: Op) -> Option<Affine> {
    let (input, bias, channel_axis) = match op.kind() {
        tfl::Conv2D | tfl::FullyConnected => (0, 2, 0),
        tfl::DepthwiseConv2D => (0, 2, 3),
        tfl::TransposeConv => (2, 3, 0),
        _ => return None,
    };
    Some(Affine { input, weights: 1, bias, channel_axis })
}
