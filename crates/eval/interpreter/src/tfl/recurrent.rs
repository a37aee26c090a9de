//! The fused LSTM and RNN, whose state lasts from call to call.

use tfmill_dialect_standard::quant;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Op, Tensor, sym};
use tfmill_semantics::{Prim, Reducer, UnaryOp};

use super::layers::{activate, dense};
use crate::math::{Math, apply_all};
use crate::shared::quantization::dequantize;
use crate::state::State;
use crate::{Fault, Result};

/// The first of an LSTM's operands of each kind. The gates follow in the order of [`Gate`].
const INPUT_WEIGHTS: usize = 1;
const RECURRENT_WEIGHTS: usize = 5;
const PEEPHOLES: usize = 9;
const BIASES: usize = 12;
const PROJECTION: usize = 16;
const NORM_WEIGHTS: usize = 20;

#[derive(Clone, Copy)]
enum Gate {
    Input,
    Forget,
    Cell,
    Output,
}

struct Layer {
    op: Op,
    operands: Vec<Option<Tensor>>,
}

pub fn run(state: &mut State, op: Op, x: &[Tensor]) -> Result<Tensor> {
    if quant::is_quantized(op.operand(0).ty()) || op.flag(sym!("diagonal_recurrent_tensors")) {
        return Err(Fault::unsupported("this form of recurrent layer"));
    }
    let real = x.iter().zip(op.operands().types());
    let real = real.map(|(x, ty)| (!ty.is_none()).then(|| dequantize(x, ty)).transpose());
    let layer = Layer { op, operands: real.collect::<Result<_>>()? };

    let places = op.operands().enumerate().filter(|&(index, _)| tfl::is_state_operand(op, index));
    let places: Vec<_> = places.collect();
    let stored =
        |&(index, value): &(usize, _)| state.cells.get(&value).unwrap_or(&x[index]).clone();
    let mut cells: Vec<Tensor> = places.iter().map(stored).collect();
    let result = if op.is(tfl::LSTM) {
        layer.step(&x[0], &mut cells)?
    } else {
        let axis = i64::from(!op.flag(sym!("time_major")));
        let inputs = apply_all(&Prim::Unpack { axis, count: x[0].size(axis)? as usize }, &x[..1])?;
        let outputs = inputs.iter().map(|input| layer.step(input, &mut cells));
        apply_all(&Prim::Pack { axis }, &outputs.collect::<Result<Vec<_>>>()?)?.remove(0)
    };
    state.cells.extend(places.into_iter().map(|(_, value)| value).zip(cells));
    Ok(result)
}

impl Layer {
    fn optional(&self, index: usize) -> Option<&Tensor> {
        self.operands.get(index)?.as_ref()
    }

    fn operand(&self, index: usize) -> Result<&Tensor> {
        self.optional(index).ok_or_else(|| Fault::new(format!("operand {index} is missing")))
    }

    /// `cells` are the last output and, for an LSTM, the memory.
    fn step(&self, input: &Tensor, cells: &mut [Tensor]) -> Result<Tensor> {
        let [output, memory] = cells else {
            let sum = dense(input, self.operand(1)?)?.plus(&dense(&cells[0], self.operand(2)?)?)?;
            cells[0] = activate(self.op, &sum.plus(self.operand(3)?)?)?;
            return Ok(cells[0].clone());
        };
        let sum = |gate, memory: &Tensor| self.gate_sum(gate, input, output, memory);
        let forget = sum(Gate::Forget, memory)?.map(UnaryOp::Sigmoid)?;
        let admit = match self.optional(INPUT_WEIGHTS) {
            Some(_) => sum(Gate::Input, memory)?.map(UnaryOp::Sigmoid)?,
            None => forget.number(1.0)?.minus(&forget)?,
        };
        let news = activate(self.op, &sum(Gate::Cell, memory)?)?.times(&admit)?;
        *memory = self.clipped(memory.times(&forget)?.plus(&news)?, "cell_clip")?;
        let release = sum(Gate::Output, memory)?.map(UnaryOp::Sigmoid)?;
        *output = activate(self.op, memory)?.times(&release)?;
        if let Some(weights) = self.optional(PROJECTION) {
            let product = dense(output, weights)?;
            let bias = self.optional(PROJECTION + 1);
            *output =
                self.clipped(bias.map_or(Ok(product.clone()), |x| product.plus(x))?, "proj_clip")?;
        }
        Ok(output.clone())
    }

    fn gate_sum(
        &self,
        gate: Gate,
        input: &Tensor,
        output: &Tensor,
        memory: &Tensor,
    ) -> Result<Tensor> {
        let weights = |first: usize| self.operand(first + gate as usize);
        let mut sum = dense(input, weights(INPUT_WEIGHTS)?)?;
        sum = sum.plus(&dense(output, weights(RECURRENT_WEIGHTS)?)?)?;
        let peephole = match gate {
            Gate::Cell => None,
            _ => self.optional(PEEPHOLES + (gate as usize).min(2)),
        };
        if let Some(peephole) = peephole {
            sum = sum.plus(&memory.times(peephole)?)?;
        }
        if let Some(gain) = self.optional(NORM_WEIGHTS + gate as usize) {
            let centred = sum.minus(&sum.reduced(Reducer::Mean, &[-1])?)?;
            let variance = centred.map(UnaryOp::Square)?.reduced(Reducer::Mean, &[-1])?;
            sum = centred.times(&variance.shifted(1e-8)?.map(UnaryOp::Rsqrt)?)?.times(gain)?;
        }
        sum.plus(weights(BIASES)?)
    }

    fn clipped(&self, x: Tensor, limit: &str) -> Result<Tensor> {
        match self.op.float_attr(limit.into()) {
            Some(limit) if limit > 0.0 => x.clamped(-limit, limit),
            _ => Ok(x),
        }
    }
}
