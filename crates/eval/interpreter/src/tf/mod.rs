//! The ops of the `tf` dialect.
//!
//! Each family gives `None` for an op that is not its own. What none of them claims is computed
//! from the primitive that the dialect decodes it to.

mod arrays;
mod control;
mod layers;
mod lists;
mod sparse;
mod strings;
mod tables;
mod variables;

pub use control::{chosen, is_true};
use tfmill_dialect_tensorflow::tf::registry::OpDef;
use tfmill_dialect_tensorflow::tf::{self, meaning};
use tfmill_ir::{DType, Op, Tensor};
use tfmill_semantics::Tensors;
pub use variables::bind;

use crate::datum::{Data, all, one, tensors};
use crate::machine::Machine;
use crate::math::apply_all;
use crate::shared::random;
use crate::{Fault, Result, storage_of};

pub fn execute(machine: &mut Machine<'_>, op: Op, mut operands: Data) -> Result<Data> {
    let is_normal = op.is(tf::RandomStandardNormal);
    match op.kind() {
        tf::Const => return one(machine.constants.of(op)?),
        tf::RandomUniform | tf::RandomStandardNormal => {
            let shape = operands[0].tensor()?;
            return one(random::sample(machine.state, is_normal, shape, result_dtype(op, 0)?)?);
        }
        tf::WriteFile | tf::ReadFile | tf::SaveV2 | tf::RestoreV2 | tf::MatchingFiles => {
            return Err(
                "tfmill does not let a model write files, or read any but its assets".into()
            );
        }
        _ => {}
    }
    require_operands(op)?;
    for family in [control::execute, variables::execute, lists::execute, tables::execute] {
        if let Some(results) = family(machine, op, &mut operands)? {
            return Ok(results);
        }
    }
    let operands = tensors(&operands).map_err(|_| Fault::unsupported("this op on a list"))?;
    for family in [layers::compute, arrays::compute, strings::compute, sparse::compute] {
        if let Some(results) = family(op, &operands)? {
            return all(results);
        }
    }
    let meaning = meaning::decode(op).ok_or_else(Fault::unknown_op)?;
    let mut operands = operands;
    operands.rotate_left(usize::from(meaning.is_rotated));
    all(apply_all(&meaning.prim, &operands)?)
}

/// The verifier does not count the operands of ops that the dialect leaves unregistered.
fn require_operands(op: Op) -> Result<()> {
    let is_unchecked = op.info().operands.is_empty();
    match OpDef::of(op.kind()).filter(|_| is_unchecked) {
        Some(def) if op.operand_count() < def.inputs.len() && op.result_count() > 0 => {
            Err("the op has too few operands".into())
        }
        _ => Ok(()),
    }
}

fn result_dtype(op: Op, index: usize) -> Result<DType> {
    let dtype = op.results().get(index).and_then(|result| storage_of(result.ty()));
    dtype.ok_or_else(|| Fault::unsupported("this op with a result of this type"))
}

fn several<const N: usize>(results: [Tensor; N]) -> Result<Option<Tensors>> {
    Ok(Some(results.into_iter().collect()))
}
