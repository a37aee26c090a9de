//! Ops that pick rows of a table. A bad index is the commonest fault of an input, so it is named.

use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Op, sym};

use super::Machine;
use crate::datum::Datum;
use crate::math::Math;
use crate::{Fault, Result};

pub fn check(machine: &mut Machine<'_>, op: Op, operands: &[Datum]) -> Result<()> {
    let attr = |name| op.int_attr(name).unwrap_or(0);
    let (table, indices, axis) = match (op.kind(), operands) {
        (tf::Gather, [table, indices]) | (tfl::EmbeddingLookup, [indices, table]) => {
            (table, indices, 0)
        }
        (tf::GatherV2, [table, indices, axis]) => (table, indices, axis.tensor()?.int()?),
        (tfl::Gather, [table, indices]) => (table, indices, attr(sym!("axis"))),
        (tf::ResourceGather, [handle, indices]) => {
            (machine.state.read(handle)?, indices, attr(sym!("batch_dims")))
        }
        // These accept any index, but only some are of interest.
        (tf::OneHot | tfl::OneHot, [indices, depth, ..]) => {
            machine.observer.looks_up(indices.origin, depth.tensor()?.int()?);
            return Ok(());
        }
        _ => return Ok(()),
    };
    let rows = table.tensor()?.size(axis)?;
    machine.observer.looks_up(indices.origin, rows);
    match indices.tensor()?.ints()?.into_iter().find(|index| !(0..rows).contains(index)) {
        Some(index) => Err(Fault::new(format!("index {index} is out of range for {rows} rows"))),
        None => Ok(()),
    }
}
