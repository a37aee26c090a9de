//! A bias is added to a sum of products, so it must have their scale.

use tfmill_dialect_standard::arith;
use tfmill_dialect_standard::quant::Uniform;
use tfmill_dialect_tflite::quantization;
use tfmill_ir::{Editor, Mapping, Op, Value};

use super::Solver;
use crate::quantization::is_real;

/// Half of what 32 bits hold, which leaves room for the sum.
const MAX_LEVEL: f64 = (i32::MAX / 2) as f64;

/// The parameters of `bias`, where the products are of an `input` and some `weights`.
pub fn bias_params(input: &Uniform, weights: &Uniform, bias: Value) -> Option<Uniform> {
    [1, weights.scales.len()].contains(&input.scales.len()).then_some(())?;
    let uniform = quantization::for_bias(input, weights);
    let last_axis = bias.ty().rank().unwrap_or(1).saturating_sub(1);
    Some(Uniform { axis: (uniform.scales.len() > 1).then_some(last_axis), ..uniform })
}

impl Solver<'_> {
    /// Says whether all biases of the op have their parameters.
    pub(super) fn settle_biases(&mut self, ed: &mut Editor, op: Op) -> bool {
        let mut is_settled = true;
        for index in self.kernels.biases(op).into_iter().filter(|&index| is_real(op.operand(index)))
        {
            self.make_room_for_bias(ed, op);
            match self.params_of_bias(op, index) {
                Some(uniform) => self.want(op.operand_use(index), uniform.to_type()),
                None => is_settled = false,
            }
        }
        is_settled
    }

    fn params_of_bias(&mut self, op: Op, index: usize) -> Option<Uniform> {
        let kernels = self.kernels;
        let mut of = |index: usize| self.operand_params(op.operands().get(index)?);
        let (input, weights) = kernels.factors(op, index, &mut of)?;
        bias_params(&input, &weights, op.operand(index))
    }

    /// Where a bias would overflow, the weights that are ours to choose get a coarser scale.
    fn make_room_for_bias(&mut self, ed: &mut Editor, op: Op) -> Option<()> {
        let affine = self.kernels.product(op)?;
        let constant = op.operand(affine.weights).def_of(arith::Constant)?;
        let bias = op.operand(affine.bias).constant_tensor()?.to_floats()?;
        let input =
            self.operand_params(op.operand(affine.input)).filter(|input| input.axis.is_none())?;
        let old = self.operand_params(constant.result(0))?;
        let mut new = old.clone();
        for (channel, number) in (0..old.scales.len()).cycle().zip(bias) {
            new.scales[channel] =
                new.scales[channel].max(number.abs() / MAX_LEVEL / input.scales[0]);
        }
        (new != old && input.storage.width == 8).then_some(())?;
        if !constant.result(0).has_one_use() {
            let copy = ed.after(constant).clone_op(constant, &mut Mapping::new());
            ed.set_operand(op, affine.weights, copy.result(0));
        }
        self.slot(op.operand(affine.weights)).params = Some(new.to_type());
        Some(())
    }
}
