//! Moves a cluster's marked ops to a launch on its host, which runs in parallel with it.
//!
//! `cluster { %a = A; %b = B(%a) {marked}; C(%b) }` becomes
//! ```mlir
//! parallel_execute {
//!   launch { %a = _XlaRecvAtHost; %b = B(%a); _XlaSendFromHost(%b) }
//! }, {
//!   cluster { %a = A; %b = _XlaHostComputeMlir(%a); C(%b) }
//! }
//! ```

mod control_flow;
mod group;
mod host;
mod shards;
mod transfer;

use host::Host;
use transfer::Extraction;

use super::{is_in_marked, is_marked};
use crate::prelude::*;
use crate::support::devices::{cores_per_replica, host_device};
use crate::support::ops::end_of;

pub const PASS: Pass = Pass::on_module(
    "tf-extract-outside-compilation",
    "Moves marked ops to the host, and sends their values to and fro.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    for op in module.walk().filter(|&op| is_marked(op)) {
        ensure!(
            op,
            !op.parent().is_some_and(is_in_marked),
            "An op marked for outside compilation (having attribute _xla_outside_compilation) has an ancestor marked for outside compilation."
        );
    }

    try_each(ops_of_kind(module, device::Cluster), |mut cluster| {
        let mut culprit = "ExtractHeadTailOutsideCompilation";
        if cluster.walk().skip(1).any(is_marked) {
            check_results(cluster)?;
            culprit = "ExtractOutsideCompilation";
            cluster = extract(cx, cluster)?;
        }
        match cluster.results().types().find(|&ty| !is_xla_type(ty)) {
            Some(ty) => Err(cluster.bare_error(format_args!("The {culprit} pass produced a Device cluster with a result with a non-XLA type: '{ty}'"))),
            None => Ok(()),
        }
    })
}

fn is_xla_type(ty: Type) -> bool {
    !(types::is_string(ty) || types::is_resource(ty) || types::is_variant(ty))
}

/// Gives the cluster that is left.
fn extract(ed: &mut Editor, cluster: Op) -> Result<Op> {
    let cores = if cluster.has_attr(sym!("num_cores_per_replica")) {
        cores_per_replica(cluster)?
    } else {
        1
    };
    let devices: Vec<String> =
        (0..cores).map(|core| host_device(cluster, core)).collect::<Result<_>>()?;
    let hosts: Vec<Host> = devices
        .iter()
        .enumerate()
        .map(|(core, device)| Host::new(ed, cluster, core, device))
        .collect();
    let mut extraction =
        Extraction { cluster, hosts: &hosts, channels: 0, mirrors: HashSet::default() };
    control_flow::mirror_all(ed, &mut extraction)?;
    extraction.move_marked(ed, cluster.body(), end_of(hosts[0].launch.body()))?;
    let mut launches: Vec<Op> = hosts.into_iter().map(|host| host.finish(ed)).collect();

    // What only the cluster's users need is returned by the host, and never reaches the device.
    let old = returned(cluster.body());
    let wanted: HashSet<Value> = old.iter().copied().collect();
    let from_host: Vec<Value> = launches[0]
        .body()
        .ops()
        .flat_map(Op::results)
        .filter(|value| wanted.contains(value))
        .collect();
    launches[0] = holders::add_results(ed, launches[0], &from_host);
    let from_device: Vec<Value> =
        old.iter().copied().filter(|&value| !launches[0].region(0).defines(value)).collect();
    ed.set_operands(end_of(cluster.body()), from_device.iter().copied());
    let rest =
        ed.rebuild(cluster, &[], &from_device.iter().map(|value| value.ty()).collect::<Vec<_>>());

    let branches: Vec<Block> =
        launches.into_iter().chain([rest]).map(|op| holders::branch_of(ed, op)).collect();
    let parallel = holders::parallel_execute(ed.before(cluster), cluster.loc(), &branches);
    let mut of_host = Mapping::new();
    of_host.insert_all(from_host.iter().copied(), parallel.results());
    let mut of_device = parallel.results().skip(from_host.len());
    let results: Vec<Value> = old
        .into_iter()
        .filter_map(|value| of_host.get(value).or_else(|| of_device.next()))
        .collect();
    ed.replace_op(cluster, results);
    Ok(rest)
}
