//! Reads the ops with which TensorFlow simulates quantization during training.

use tfmill_dialect_standard::quant::{Storage, Uniform};
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite::quantization::{self, Range};
use tfmill_dialect_tflite::{self as tfl};
use tfmill_ir::{Op, OpKind, Tensor, Type, Value, sym};

use crate::build::Build;

pub const KINDS: [OpKind; 3] = [
    tf::FakeQuantWithMinMaxArgs,
    tf::FakeQuantWithMinMaxVars,
    tf::FakeQuantWithMinMaxVarsPerChannel,
];

/// A fake quantization whose ranges are constant.
pub struct FakeQuant {
    ranges: Vec<Range>,
    axis: Option<usize>,
    bits: u32,
    is_narrow: bool,
}

impl FakeQuant {
    pub fn of(op: Op) -> Option<Self> {
        (KINDS.contains(&op.kind()) && op.ty().element() == Type::f32()).then_some(())?;
        let bounds = |index: usize, name| match op.operands().get(index) {
            Some(operand) => operand.constant_tensor()?.to_floats(),
            None => Some(vec![op.float_attr(name)?]),
        };
        let (mins, maxs) = (bounds(1, sym!("min"))?, bounds(2, sym!("max"))?);
        let ranges: Vec<Range> =
            mins.into_iter().zip(maxs).map(|(min, max)| Range { min, max }).collect();
        ranges
            .iter()
            .all(|range| range.min <= range.max && (range.max - range.min).is_finite())
            .then_some(())?;
        let axis = match op.kind() {
            tf::FakeQuantWithMinMaxVarsPerChannel => Some(op.ty().rank()?.checked_sub(1)?),
            _ => None,
        };
        let bits = op.int_attr(sym!("num_bits")).filter(|bits| (2..=16).contains(bits))? as u32;
        (!ranges.is_empty()).then_some(Self {
            ranges,
            axis,
            bits,
            is_narrow: op.flag(sym!("narrow_range")),
        })
    }

    /// All the integers of the next width that the runtime has.
    fn storage(&self, is_signed: bool) -> Storage {
        quantization::storage(self.bits.next_power_of_two().max(4), is_signed, self.is_narrow)
    }

    /// With the steps that the model was trained with.
    pub fn exact(&self) -> Uniform {
        let storage = Storage { max: (1 << self.bits) - 1, ..self.storage(false) };
        let (lowest, highest) = (storage.min as f32, storage.max as f32);
        // Where zero lies halfway between two steps, the kernel's single precision decides.
        let zero_point = |range: &Range| {
            let (min, max) = (range.min as f32, range.max as f32);
            let step = (max - min) / (highest - lowest);
            let zero = if step > 0.0 { lowest - min / step } else { (lowest + highest) / 2.0 };
            zero.clamp(lowest, highest).round() as i64
        };
        let zero_points = self.ranges.iter().map(zero_point).collect();
        Uniform { zero_points, ..quantization::for_ranges(&self.ranges, self.axis, storage) }
    }

    /// With as many steps as the storage has, as TensorFlow's converter prefers.
    pub fn widened(&self, is_signed: bool) -> Uniform {
        quantization::for_ranges(&self.ranges, self.axis, self.storage(is_signed))
    }
}

/// The result of a fake quantization whose input is constant too.
pub fn rounded(op: Op) -> Option<Tensor> {
    let (weights, uniform) = (op.operand(0).constant_tensor()?, FakeQuant::of(op)?.exact());
    quantization::dequantize(&quantization::quantize(&weights, &uniform)?, &uniform)
}

/// `dequantize(quantize(x))`
pub fn round_trip(b: &Build<'_>, x: Value, uniform: &Uniform) -> Value {
    let ty = x.ty().with_element(uniform.to_type());
    let levels = b.typed(b.op(tfl::Quantize, &[x]).attr(sym!("qtype"), ty), ty);
    b.typed(b.op(tfl::Dequantize, &[levels]), x.ty())
}

/// The `x` and the parameters of such a round trip.
pub fn as_round_trip(value: Value) -> Option<(Value, Uniform)> {
    let quantize = value.def_of(tfl::Dequantize)?.operand(0).def_of(tfl::Quantize)?;
    let x = Some(quantize.operand(0)).filter(|x| x.ty().element().is_float())?;
    Some((x, Uniform::of(quantize.ty())?))
}
