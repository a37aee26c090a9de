//! Resource variables.

use tfmill_dialect_tensorflow::{saved_model, tf};
use tfmill_ir::{Attr, Op, Tensor, sym};
use tfmill_semantics::{Prim, UnaryOp, dims};

use super::result_dtype;
use crate::Result;
use crate::datum::{Data, Datum};
use crate::machine::Machine;
use crate::math::{Math, apply, flag, strings};
use crate::state::{Resource, ResourceName, State};

/// The argument that stands for a global variable, or for an asset.
pub fn bind(state: &mut State, bound: Op) -> Result<Datum> {
    if bound.is(saved_model::Asset) {
        return Ok(strings(&[], [bound.str_attr(sym!("filename")).unwrap_or_default()])?.into());
    }
    let value = || bound.attr(sym!("value")).and_then(Attr::as_tensor).map(Datum::from);
    Ok(state.handle(ResourceName::OwnedBy(bound), || Resource::Variable(value())))
}

pub fn execute(machine: &mut Machine<'_>, op: Op, x: &mut Data) -> Result<Option<Data>> {
    let state = &mut *machine.state;
    let held = || state.read(&x[0])?.tensor();
    let result: Datum = match op.kind() {
        tf::VarHandleOp => state.handle(ResourceName::of(op), || Resource::Variable(None)),
        tf::ReadVariableOp => state.read(&x[0])?.clone(),
        tf::VarIsInitializedOp => flag(held().is_ok()).into(),
        tf::VariableShape => apply(Prim::Shape(result_dtype(op, 0)?), [held()?])?.into(),
        tf::ResourceGather => {
            let batch_dims = op.int_attr(sym!("batch_dims")).unwrap_or(0);
            apply(Prim::Gather { batch_dims }, [held()?, x[1].tensor()?])?.into()
        }
        tf::ResourceGatherNd => apply(Prim::GatherNd, [held()?, x[1].tensor()?])?.into(),
        tf::DisableCopyOnRead => return Ok(Some(Vec::new())),
        _ => {
            let Some(new) = new_value(state, op, x)? else { return Ok(None) };
            state.write(&x[0], new)?;
            return Ok(Some(Vec::new()));
        }
    };
    Ok(Some(vec![result]))
}

/// What an op that writes leaves in its variable.
fn new_value(state: &State, op: Op, x: &[Datum]) -> Result<Option<Datum>> {
    let old = || state.read(&x[0])?.tensor();
    let scatter = |indices: &Tensor| {
        let depth = indices.size(-1)? as usize;
        let inner = old()?.shape().get(depth..).ok_or("an index is too long")?;
        let shape = dims::join(&[&indices.shape()[..indices.rank() - 1], inner]);
        let mut updates = x[2].tensor()?.broadcast(&shape)?;
        if matches!(op.kind(), tf::ResourceScatterSub | tf::ResourceScatterNdSub) {
            updates = updates.map(UnaryOp::Neg)?;
        }
        let adds = !matches!(op.kind(), tf::ResourceScatterUpdate | tf::ResourceScatterNdUpdate);
        apply(Prim::Scatter { adds }, [old()?, indices, &updates])
    };
    let new = match op.kind() {
        tf::AssignVariableOp => return Ok(Some(x[1].clone())),
        tf::AssignAddVariableOp => old()?.plus(x[1].tensor()?)?,
        tf::AssignSubVariableOp => old()?.minus(x[1].tensor()?)?,
        tf::ResourceScatterUpdate | tf::ResourceScatterAdd | tf::ResourceScatterSub => {
            scatter(&apply(Prim::ExpandDims, [x[1].tensor()?, &Tensor::scalar(-1)])?)?
        }
        tf::ResourceScatterNdUpdate | tf::ResourceScatterNdAdd | tf::ResourceScatterNdSub => {
            scatter(x[1].tensor()?)?
        }
        tf::ResourceStridedSliceAssign => {
            super::arrays::assign_slice(op, old()?, &crate::datum::tensors(&x[1..])?)?
        }
        _ => return Ok(None),
    };
    Ok(Some(new.into()))
}
