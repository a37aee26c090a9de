//! The ops of MLIR's own dialects.

use tfmill_dialect_runtime::mlrt::future;
use tfmill_dialect_standard::{arith, func, tensor};
use tfmill_ir::{Block, Op, builtin};

use crate::datum::{Data, one};
use crate::machine::Machine;
use crate::math::Math;
use crate::{Fault, Result, mlrt};

pub fn execute(machine: &mut Machine<'_>, op: Op, operands: Data) -> Result<Data> {
    match op.kind() {
        arith::Constant => one(machine.constants.of(op)?),
        func::Call => machine.call_symbol(op.callee(), operands),
        tensor::Cast | tensor::Extract if operands.len() == 1 => Ok(operands),
        builtin::UnrealizedConversionCast => {
            // The results of an asynchronous kernel are cast to futures.
            let wrap = |(datum, ty)| if ty == future() { mlrt::ready(datum) } else { datum };
            Ok(operands.into_iter().zip(op.results().types()).map(wrap).collect())
        }
        _ => Err(Fault::unknown_op()),
    }
}

/// The block that a `cf` branch goes to, and its arguments.
pub fn branch(op: Op, mut operands: Data) -> Result<(Block, Data)> {
    match Vec::from_iter(op.successors())[..] {
        [if_true, if_false] => {
            let others = operands.split_off(1 + if_true.argument_count());
            let holds = operands.remove(0).tensor()?.int()? != 0;
            Ok(if holds { (if_true, operands) } else { (if_false, others) })
        }
        [target] => Ok((target, operands)),
        _ => Err(Fault::unknown_op()),
    }
}
