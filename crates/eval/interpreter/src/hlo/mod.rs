//! The ops of `stablehlo`, `mhlo` and `chlo`, as the StableHLO specification gives them.
//!
//! Nothing here is shared with the passes that lower these ops, so it can judge them.

mod calls;
mod elementwise;
mod indexing;
mod movement;
mod products;
mod reductions;

pub use calls::{Artifacts, call_module};
use tfmill_dialect_hlo::{chlo, stable_kind, stablehlo as hlo};
use tfmill_dialect_standard::quant;
use tfmill_ir::{DType, Op, Tensor};

use crate::datum::{Data, all, one, tensors};
use crate::machine::Machine;
use crate::{Fault, Result, dequantize, quantize, storage_of};

pub fn execute(machine: &mut Machine<'_>, op: Op, mut operands: Data) -> Result<Data> {
    if matches!(stable_kind(op.kind()), hlo::Constant | chlo::Constant) {
        return one(machine.constants.of(op)?);
    }
    if let Some(results) = calls::execute(machine, op, &mut operands)? {
        return Ok(results);
    }
    let operands = tensors(&operands)?;
    if op.region_count() > 0 {
        return all(reductions::compute(machine, op, &operands)?);
    }
    if let Some(results) = reductions::top(op, &operands)? {
        return all(results);
    }
    let is_quantized = op.operands().chain(op.results()).any(|x| quant::is_quantized(x.ty()));
    if !is_quantized || op.is(hlo::BitcastConvert) {
        return one(compute(op, &operands)?);
    }
    let real = operands.iter().zip(op.operands()).map(|(x, value)| dequantize(x, value.ty()));
    one(quantize(&compute(op, &real.collect::<Result<Vec<_>>>()?)?, op.ty())?)
}

fn compute(op: Op, operands: &[Tensor]) -> Result<Tensor> {
    for family in [elementwise::compute, movement::compute, products::compute] {
        if let Some(result) = family(op, operands)? {
            return Ok(result);
        }
    }
    Err(Fault::unknown_op())
}

/// A quantized result is computed in real numbers.
fn result_dtype(op: Op) -> Result<DType> {
    let dtype = if quant::is_quantized(op.ty()) { Some(DType::F32) } else { storage_of(op.ty()) };
    dtype.ok_or_else(|| Fault::unsupported("this op with a result of this type"))
}

fn list(op: Op, name: &str) -> Vec<i64> {
    op.ints_attr(name.into()).unwrap_or_default()
}

fn number(op: Op, name: &str) -> i64 {
    op.int_attr(name.into()).unwrap_or(0)
}

/// The verifier checks ranks only where they are known.
fn require_rank(x: &Tensor, rank: usize) -> Result<()> {
    crate::fault::check!(x.rank() == rank, "an operand has {} axes, not {rank}", x.rank());
    Ok(())
}

fn sizes_at(x: &Tensor, axes: &[i64]) -> Result<Vec<i64>> {
    axes.iter().map(|&axis| crate::math::Math::size(x, axis)).collect()
}
