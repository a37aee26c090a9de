//! Sends a value that all replicas need to just the first, which passes it on over the TPUs' own links.
//!
//! The other replicas get zeros, and the cluster starts with an `XlaAllReduce` that adds them up.

use crate::prelude::*;
use crate::support::devices::{host_alias, placement};
use crate::support::ops::int_constant;

pub const PASS: Pass = Pass::on_functions(
    "tf-xla-broadcast",
    "Broadcasts shared inputs between TPUs, not from the host.",
    run,
);

/// On the ops that carry such a value to the device.
pub fn marker() -> Name {
    sym!("_ici_weight_distribution_mlir_bridge_marker")
}

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for cluster in ops_of_kind(function, device::Cluster) {
        let Some(replicate) = cluster.parent().filter(|op| op.is(device::Replicate)) else {
            continue;
        };
        let is_supported = |ty: Type| {
            ty.static_shape().is_some() && [Type::f32(), Type::bf16()].contains(&ty.element())
        };
        let mut shared = cluster.region(0).captures();
        shared.retain(|&value| !replicate.region(0).defines(value) && is_supported(value.ty()));
        if shared.is_empty() {
            continue;
        }
        let placement = placement(cluster)?;
        let hosts: Vec<String> =
            (0..placement.cores.len()).map(|replica| placement.host(replica, 0)).collect();
        let start = Point::start(cluster.body());
        for value in shared {
            let input = feed(cx, replicate, cluster, value, &hosts);
            let everyone: Vec<i64> = (0..hosts.len() as i64).collect();
            let group = int_constant(
                cx.at(start),
                cluster.loc(),
                Type::i32(),
                &[1, hosts.len() as i64],
                &everyone,
            );
            let sum = tf::XlaAllReduce
                .at(cluster.loc())
                .operands([input, group])
                .attr(sym!("reduce_op"), "Add")
                .attr(sym!("mode"), "CrossReplica")
                .result(value.ty())
                .value(cx);
            cx.replace_uses_if(value, sum, |operand| cluster.contains(operand.user()));
        }
    }
    Ok(())
}

/// What a replica's host gives to `cluster`: `value` in the first, and zeros in the others.
fn feed(ed: &mut Editor, replicate: Op, cluster: Op, value: Value, hosts: &[String]) -> Value {
    let (loc, ty) = (cluster.loc(), value.ty());
    let zeros = tf::TPUDummyInput
        .at(loc)
        .attr(sym!("shape"), types::shape_attr(ty.shape()))
        .attr(marker(), true)
        .result(ty);
    let mut by_host: HashMap<&str, Value> = HashMap::default();
    let others = hosts[1..]
        .iter()
        .map(|host| *by_host.entry(host).or_insert_with(|| zeros.value(ed.before(replicate))));
    let inputs: Vec<Value> = [value].into_iter().chain(others).collect();
    let input = holders::add_input(ed, replicate, &inputs);
    let copy = tf::Identity
        .at(loc)
        .operand(input)
        .attr(marker(), true)
        .result(ty)
        .create(ed.before(cluster));
    let launch = launch(ed, copy, &host_alias(0));
    ed.set_attr(launch, marker(), true);
    launch.result(0)
}
