//! Quantized constants, and their layouts.

use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_dialect_standard::quant::{Storage, Uniform};
use tfmill_dialect_tflite as tfl;
use tfmill_dialect_tflite::quantization::{for_bias, transposed};
use tfmill_ir::{Attr, DType, Tensor, Type, Value, sym};
use tfmill_passes_lowering::build::Build;

pub struct Weights {
    stored: Attr,
    shape: Vec<i64>,
    pub uniform: Uniform,
}

impl Weights {
    pub fn of(value: Value) -> Option<Self> {
        let constant = value.def().filter(|op| matches!(op.kind(), hlo::Constant | tfl::QConst))?;
        let shape = value.ty().static_shape()?.to_vec();
        Some(Self {
            stored: constant.attr(sym!("value"))?,
            shape,
            uniform: Uniform::of(value.ty())?,
        })
    }

    fn new(tensor: Tensor, uniform: Uniform) -> Self {
        Self { shape: tensor.shape().to_vec(), stored: Attr::tensor(tensor), uniform }
    }

    pub fn is_symmetric_by_channel(&self, axis: usize) -> bool {
        let Uniform { storage, zero_points, .. } = &self.uniform;
        (storage.width, storage.is_signed, self.uniform.axis) == (8, true, Some(axis))
            && zero_points.iter().all(|&point| point == 0)
    }

    /// With scales by channel, the range is made symmetric too, if the numbers allow it.
    pub fn transposed(&self, order: &[i64]) -> Option<Self> {
        let order: Vec<usize> = order.iter().map(|&axis| axis as usize).collect();
        let tensor = self.stored.as_tensor()?;
        let mut uniform = transposed(self.uniform.clone(), &order)?;
        let is_narrow = || (0..tensor.len()).all(|index| tensor.int_at(index) != Some(-128));
        if uniform.axis.is_some() && uniform.storage == Storage::new(8, true) && is_narrow() {
            uniform.storage.min = -127;
        }
        Some(Self::new(tensor.transposed(&order)?, uniform))
    }

    /// An OHWI kernel, turned by half a circle.
    pub fn mirrored(self) -> Option<Self> {
        let [_, height, width, depth] = self.shape[..] else { return None };
        let tensor = self.stored.as_tensor()?;
        let mut numbers = tensor.to_ints()?;
        for image in numbers.chunks_mut((height * width * depth).max(1) as usize) {
            image.reverse();
            image.chunks_mut(depth as usize).for_each(<[i64]>::reverse);
        }
        Some(Self::new(Tensor::from_ints(tensor.dtype(), &self.shape, numbers), self.uniform))
    }

    /// The bias of a layer with these weights: zeros, or what is added along its last axis.
    pub fn bias(&self, input: &Uniform, addend: Option<Value>) -> Option<Self> {
        let uniform = for_bias(input, &self.uniform);
        let channels = uniform.scales.len() as i64;
        let Some(addend) = addend else {
            return Some(Self::new(Tensor::filled(DType::I32, &[channels], 0.0)?, uniform));
        };
        let given = Uniform::of(addend.ty())?;
        let is_close = |(own, given): (&f64, &f64)| (own - given).abs() <= own * 1e-5;
        let agrees = uniform.scales.iter().zip(given.scales.iter().cycle()).all(is_close)
            && given.zero_points.iter().all(|&point| point == 0);

        let last = addend.ty().rank()? as i64 - 1;
        let broadcast = addend
            .def()
            .filter(|op| matches!(op.kind(), hlo::BroadcastInDim | hlo::DynamicBroadcastInDim));
        let keeps_last = broadcast.is_none_or(|op| {
            op.ints_attr(sym!("broadcast_dimensions"))
                .is_some_and(|places| places.last() == Some(&last))
        });
        let row = Self::of(broadcast.map_or(addend, |op| op.operand(0)))?;
        let is_one_row =
            row.shape.last() == Some(&channels) && row.shape.iter().product::<i64>() == channels;
        (agrees && keeps_last && is_one_row && row.uniform.storage.width == 32).then(|| Self {
            stored: row.stored,
            shape: vec![channels],
            uniform,
        })
    }

    pub fn constant(&self, b: &Build<'_>) -> Value {
        let ty = Type::tensor(&self.shape, self.uniform.to_type());
        b.typed(b.op(tfl::QConst, &[]).attr(sym!("qtype"), ty).attr(sym!("value"), self.stored), ty)
    }
}
