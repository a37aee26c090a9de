//! The device's side of `map_outside_compilation`: each core sends its own shard to its own host.

use tfmill_ir::{DYNAMIC, NewOp};

use super::group::Group;
use crate::prelude::*;
use crate::support::sharding::annotation;

/// Makes `call` on the shards of the group's inputs, and gives its outputs whole.
pub fn call_on_shards(
    ed: &mut Editor,
    call: NewOp,
    group: &Group,
    cores: usize,
) -> Result<Vec<Value>> {
    let op = group.ops[0];
    let shard_types = |values: &[Value]| {
        values
            .iter()
            .map(|value| shard_type(op, value.ty(), cores as i64))
            .collect::<Result<Vec<_>>>()
    };
    let (inputs, outputs) = (shard_types(&group.inputs)?, shard_types(&group.outputs)?);
    let shardings: Option<Vec<Attr>> =
        group.inputs.iter().map(|value| annotation(value.def()?)).collect();
    let shardings = shardings.ok_or_else(|| op.error("A map_outside_compilation op's input should have an explicit sharding. There is no _XlaSharding attribute on the input op."))?;
    ensure!(
        op,
        distinct(&shardings).len() <= 1,
        "All inputs and outputs of map_outside_compilation should have the same sharding."
    );
    let sharding = shardings.first().copied().unwrap_or_else(|| "".into());

    let convert = |kind: OpKind, value, ty| {
        kind.at(op.loc())
            .operand(value)
            .result(ty)
            .attr(sym!("manual_sharding"), sharding)
            .attr(sym!("dim"), -1_i64)
            .attr(sym!("unspecified_dims"), Attr::array([0_i64; 0]))
    };
    let shards: Vec<Value> = group
        .inputs
        .iter()
        .zip(inputs)
        .map(|(&value, ty)| convert(tf::XlaSpmdFullToShardShape, value, ty).value(ed))
        .collect();
    let call =
        call.operands(shards).results(outputs).attr(sym!("manual_sharding"), true).create(ed);
    let whole = |(shard, output): (Value, &Value)| {
        convert(tf::XlaSpmdShardToFullShape, shard, output.ty())
            .attr(sym!("full_shape"), types::shape_attr(output.ty().shape()))
            .value(ed)
    };
    Ok(call.results().zip(&group.outputs).map(whole).collect())
}

fn shard_type(op: Op, ty: Type, cores: i64) -> Result<Type> {
    const SUBJECT: &str = "A map_outside_compilation op's input and output";
    let mut shape = ty
        .shape()
        .ok_or_else(|| op.error(format_args!("{SUBJECT} types must be ranked tensors.")))?
        .to_vec();
    ensure!(
        op,
        !shape.is_empty(),
        "{SUBJECT} shapes must have rank at least one and the first dimension must be known."
    );
    ensure!(
        op,
        shape[0] != DYNAMIC && shape[0] % cores == 0,
        "{SUBJECT} shapes must be divisible by num_cores_per_replica={cores}"
    );
    shape[0] /= cores;
    Ok(ty.with_shape(&shape))
}
