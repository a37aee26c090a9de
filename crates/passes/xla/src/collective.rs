//! Turns reductions over replicas into `mhlo.all_reduce`, and notes their group on the module.
//!
//! ```text
//! tf.XlaAllReduce(%x, [[0, 1]]) "Mean"  =>  all_reduce(%x) by add, over [[0, 1]], divided by 2
//! ```

use std::sync::atomic::{AtomicI64, Ordering};

use tfmill_dialect_hlo::{attrs, chlo, mhlo};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Diagnostic, Editor, Name, Op, OpKind, Result, Type, Value, sym};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

use crate::builder::{Hlo, Style, constant_int, element, one};
use crate::patterns::xla_ops::table_of;

pub const PASS: Pass =
    Pass::on_module("xla-legalize-tf-collective", "Turns collective tf ops into mhlo ops.", run);

/// Lower numbers are left to transfers to and from the host.
const FIRST_CHANNEL: i64 = 10000;
const DEVICE_TO_DEVICE: i64 = 1;

struct Reduction {
    groups: Attr,
    group_size: i64,
    /// What the module says of the group: its size and its key.
    noted: [i64; 2],
    merger: OpKind,
    is_mean: bool,
    needs_channel: bool,
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let channels = AtomicI64::new(FIRST_CHANNEL);
    let lower = |ed: &mut Editor, op: Op| {
        let reduction =
            if op.is(tf::XlaAllReduce) { all_reduce(op) } else { collective_reduce(op) }?;
        if let Some(conflict) = conflict(module, op, reduction.noted) {
            ed.emit(conflict);
            return None;
        }
        Hlo::rewrite(ed, op, Style::Pattern, |h, op| {
            for (name, value) in group_attrs().into_iter().zip(reduction.noted) {
                h.edit(|ed| ed.set_attr(module, name, Attr::int(value, Type::i32())));
            }
            let channel = reduction.needs_channel.then(|| channels.fetch_add(1, Ordering::Relaxed));
            one(reduce(h, op, &reduction, channel))
        })
    };
    let rules = (RuleSet::new().with_closure(tf::XlaAllReduce, 1, lower))
        .with_closure(tf::CollectiveReduceV2, 1, lower)
        .with_closure(tf::CollectiveAssignGroupV2, 1, assign_group);
    apply_greedily(cx, module, &rules, Greedy::BOTTOM_UP);
    Ok(())
}

pub fn merger(name: &str) -> OpKind {
    match name {
        "Max" => mhlo::Maximum,
        "Min" => mhlo::Minimum,
        "Mul" => mhlo::Multiply,
        _ => mhlo::Add,
    }
}

pub fn mean(h: &Hlo, total: Value, count: i64) -> Value {
    h.binary_along(chlo::BroadcastDivide, total, h.scalar(element(total), count as f64))
}

/// The groups in a constant matrix, how many devices they have together, and how many each has.
fn assigned_groups(assignment: Value) -> Option<(Attr, i64, i64)> {
    let &[count, size] = assignment.ty().static_shape()? else { return None };
    Some((table_of(assignment)?, count * size, size))
}

fn all_reduce(op: Op) -> Option<Reduction> {
    let ((groups, devices, group_size), how) =
        (assigned_groups(op.operand(1))?, op.str_attr(sym!("reduce_op"))?);
    let needs_channel = op.str_attr(sym!("mode"))? == "CrossReplicaAndPartition";
    Some(Reduction {
        groups,
        group_size,
        noted: [devices, 0],
        merger: merger(how),
        is_mean: how == "Mean",
        needs_channel,
    })
}

fn collective_reduce(op: Op) -> Option<Reduction> {
    let (groups, group_size, noted) = match op.operand(1).def_of(tf::CollectiveAssignGroupV2) {
        Some(assign) => assigned_groups(assign.operand(0))
            .map(|(groups, devices, size)| (groups, size, [devices, 0]))?,
        None => {
            let size = constant_int(op.operand(1)).filter(|size| (1..1 << 24).contains(size))?;
            let everyone = Attr::dense_ints(Type::i64(), &[1, size], &Vec::from_iter(0..size));
            (everyone, size, [size, constant_int(op.operand(2))?])
        }
    };
    let (merger, is_mean) =
        (merger(op.str_attr(sym!("merge_op"))?), op.str_attr(sym!("final_op"))? == "Div");
    Some(Reduction { groups, group_size, noted, merger, is_mean, needs_channel: true })
}

/// Reductions read the assignment itself, so the op waits until they are gone.
fn assign_group(ed: &mut Editor, op: Op) -> Option<()> {
    let (_, _, size) = assigned_groups(op.operand(0)).filter(|_| op.result(1).is_unused())?;
    Hlo::rewrite(ed, op, Style::Pattern, |h, op| Some(vec![h.int(Type::i32(), size), op.result(1)]))
}

fn group_attrs() -> [Name; 2] {
    [sym!("tf2xla.collective_info.group_size"), sym!("tf2xla.collective_info.group_key")]
}

/// A module can have only one group.
fn conflict(module: Op, op: Op, values: [i64; 2]) -> Option<Diagnostic> {
    group_attrs().into_iter().zip(values).find_map(|(name, new)| {
        let old = module.int_attr(name).filter(|&old| old != new)?;
        Some(op.error(format_args!(
            "module already contains an attribute {name}={old}, overwritting to a new value {new} is not allowed."
        )))
    })
}

fn reduce(h: &Hlo, op: Op, reduction: &Reduction, channel: Option<i64>) -> Value {
    let x = op.operand(0);
    let channel =
        channel.map(|id| attrs::record("mhlo", "channel_handle", &[&[id], &[DEVICE_TO_DEVICE]]));
    let new = (h.new_op(mhlo::AllReduce, &[x]).region(h.combiner(reduction.merger, element(x))))
        .attr(sym!("replica_groups"), reduction.groups)
        .optional_attr(sym!("channel_handle"), channel);
    let total = h.typed(new, x.ty());
    if reduction.is_mean { mean(h, total, reduction.group_size) } else { total }
}
