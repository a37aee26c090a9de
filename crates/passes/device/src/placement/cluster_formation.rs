//! Gathers the ops of a block that share a device into launches.
//!
//! ```mlir
//! %a = "tf.Neg"(%x) {device = "gpu"}
//! %b = "tf.Abs"(%x)
//! %c = "tf.Exp"(%a) {device = "gpu"}
//! ```
//! becomes `tf.Abs`, then one launch on `gpu` with `tf.Neg` and `tf.Exp`. A new launch begins at an
//! op that depends on the last one through an op outside it.

use tfmill_analysis::SideEffects;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::device::attrs::{self, device_of};
use tfmill_dialect_tensorflow::device::regions::{enclose, used_values};
use tfmill_dialect_tensorflow::{device, executor};
use tfmill_ir::{Block, Editor, HashMap, HashSet, Op, Result, Value};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-device-cluster-formation",
    "Gathers ops with the same device into launches.",
    run,
);

struct Cluster {
    device: &'static str,
    ops: Vec<Op>,
    /// The ops outside it that depend on it, in order.
    dependents: Vec<Op>,
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let effects = cx.analysis::<SideEffects>(module);
    for function in Function::all_in(module) {
        let islands = function.walk().filter(|op| op.is(executor::Island)).map(Op::body);
        for block in function.region(0).blocks().chain(islands).collect::<Vec<_>>() {
            let mut seen = HashSet::default();
            let mut devices: Vec<_> = block.body_ops().filter_map(placed).collect();
            devices.retain(|&device| seen.insert(device));
            // Launches stand in for their ops, whose effects the analysis knows.
            let mut holders = HashMap::default();
            for device in devices {
                for cluster in clusters_on(device, block, &effects, &holders) {
                    let launch = build(cx, &cluster);
                    holders.extend(cluster.ops.iter().map(|&op| (op, launch)));
                }
            }
        }
    }
    Ok(())
}

fn placed(op: Op) -> Option<&'static str> {
    device_of(op).filter(|_| !op.info().is_inherent(attrs::device()))
}

fn clusters_on(
    device: &'static str,
    block: Block,
    effects: &SideEffects,
    holders: &HashMap<Op, Op>,
) -> Vec<Cluster> {
    let mut clusters: Vec<Cluster> = Vec::new();
    // For the last cluster and the ops that depend on it: whether the op is outside it.
    let mut is_outside: HashMap<Op, bool> = HashMap::default();
    for op in block.body_ops() {
        let ordered = op.walk().flat_map(|inner| effects.predecessors(inner));
        let sources = (used_values(op).filter_map(Value::def))
            .chain(ordered.map(|before| *holders.get(before).unwrap_or(before)));
        let dependence = sources.filter_map(|source| is_outside.get(&source).copied()).max();
        if placed(op) == Some(device) {
            if dependence == Some(true) || clusters.is_empty() {
                clusters.push(Cluster { device, ops: Vec::new(), dependents: Vec::new() });
                is_outside = HashMap::default();
            }
            is_outside.insert(op, false);
            clusters.last_mut().expect("one was pushed").ops.push(op);
        } else if let (Some(_), Some(cluster)) = (dependence, clusters.last_mut()) {
            is_outside.insert(op, true);
            cluster.dependents.push(op);
        }
    }
    clusters
}

fn build(ed: &mut Editor, cluster: &Cluster) -> Op {
    let last = *cluster.ops.last().expect("a cluster has an op");
    for &op in cluster.dependents.iter().rev().filter(|op| op.is_before(last)).collect::<Vec<_>>() {
        ed.move_after(op, last);
    }
    cluster.ops.iter().for_each(|&op| _ = ed.remove_attr(op, attrs::device()));
    let launch = device::Launch.at(last.loc()).attr(attrs::device(), cluster.device);
    enclose(ed.before(last), launch, &cluster.ops)
}
