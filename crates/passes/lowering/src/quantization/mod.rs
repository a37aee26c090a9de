//! What the quantizers for TensorFlow Lite, TensorFlow and StableHLO share. Each describes its ops
//! with [`Kernels`], and spells parameters with its own [`Casts`].

mod casts;
pub mod fake_quant;
mod propagation;
pub mod stats;

pub use casts::{Casts, is_real, volatile};
pub use propagation::{Inference, Settings, bias_params, propagate};
use tfmill_dialect_standard::quant::Uniform;
use tfmill_ir::{Op, Use};

/// The positions of the operands of an op that multiplies by weights and adds a bias.
#[derive(Clone, Copy)]
pub struct Product {
    pub input: usize,
    pub weights: usize,
    pub bias: usize,
}

/// What the integer kernels of a runtime demand of their parameters.
pub trait Kernels {
    fn casts(&self) -> Casts;

    fn has_integer_kernel(&self, op: Op) -> bool;

    /// Whether the real operands and results of the op must all have the same parameters.
    fn keeps_scale(&self, op: Op, is_signed: bool) -> bool;

    fn product(&self, op: Op) -> Option<Product>;

    /// For weights, which are symmetric: the axis that may have a scale for each channel.
    fn as_weights(&self, operand: Use) -> Option<Option<usize>>;

    /// The ops of a function that take part.
    fn own_ops(&self, function: Op) -> Vec<Op> {
        function.region(0).walk().collect()
    }

    fn biases(&self, op: Op) -> Vec<usize> {
        let bias = self.product(op).map(|product| product.bias);
        bias.into_iter().filter(|&index| index < op.operand_count()).collect()
    }

    /// The parameters of the input and the weights to whose products a bias is added. `of` gives
    /// those of an operand.
    fn factors(
        &self,
        op: Op,
        _bias: usize,
        of: &mut dyn FnMut(usize) -> Option<Uniform>,
    ) -> Option<(Uniform, Uniform)> {
        let product = self.product(op).filter(|_| self.has_integer_kernel(op))?;
        Some((of(product.input)?, of(product.weights)?))
    }

    /// The parameters of the result, if the kernel fixes them.
    fn fixed_output(&self, _op: Op, _width: u32, _is_signed: bool) -> Option<Uniform> {
        None
    }

    /// Where the scales for each channel of its input lie in the result of an op that keeps them.
    fn carried_through(&self, _op: Op, _uniform: Uniform) -> Option<Uniform> {
        None
    }
}
