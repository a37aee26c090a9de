//! The numbers that a model stores.

use tfmill_dialect_tensorflow::saved_model;
use tfmill_dialect_tflite as tfl;
use tfmill_interpreter::{dequantize, storage_of};
use tfmill_ir::{Op, Tensor, Traits, Type, sym};

use crate::run::layer_name;

pub(crate) fn is_constant(op: Op) -> bool {
    op.has(Traits::CONSTANT)
        || matches!(op.kind(), tfl::QConst | tfl::SparseConst | tfl::SparseQConst)
}

/// A constant, or the saved value of a variable.
pub(crate) struct Stored {
    pub name: String,
    pub ty: Type,
    pub tensor: Tensor,
}

impl Stored {
    pub fn of(op: Op) -> Option<Self> {
        let is_variable = op.is(saved_model::GlobalTensor);
        let value = op.attr(sym!("value")).filter(|_| is_variable || is_constant(op))?;
        let (name, ty) = match is_variable {
            true => (op.symbol_name().map(|name| name.to_string()), value.ty()?),
            false => (op.loc().layer_name().and(layer_name(op.loc())), op.ty()),
        };
        let tensor = value.as_tensor()?;
        Some(Self { name: name.unwrap_or_default(), ty: ty.with_shape(tensor.shape()), tensor })
    }

    /// The numbers that it stands for, if they are real ones. A splat gives one.
    pub fn numbers(&self) -> Option<Vec<f64>> {
        let tensor = self.tensor.reinterpreted(storage_of(self.ty)?)?;
        match tensor.splat_value() {
            Some(only) if !tfmill_dialect_standard::quant::is_quantized(self.ty) => {
                Some(vec![only])
            }
            _ => dequantize(&tensor, self.ty).ok()?.to_floats(),
        }
    }
}
