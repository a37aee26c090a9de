//! Moves the ops of each remote host to a function of their own, which a `tf_device.remote_run` calls.

use tfmill_dialect_standard::func;
use tfmill_dialect_tensorflow::tf::device_name::DeviceName;

use crate::prelude::*;
use crate::support::devices::device_of_value;

pub const PASS: Pass = Pass::on_module(
    "cluster-tf-ops-by-host",
    "Makes a function of the ops on each remote host.",
    run,
);

const LOCAL_HOST: &str = "/job:localhost/replica:0/task:0";

/// `None` for the local host.
fn remote_host(op: Op) -> Option<String> {
    let name = DeviceName::parse(device_of(op)?)?;
    let host =
        DeviceName { kind: None, id: None, ..name }.or(DeviceName::parse(LOCAL_HOST)?).to_string();
    (host != LOCAL_HOST).then_some(host)
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    for function in Function::all_in(module).collect::<Vec<_>>() {
        let mut by_host = std::collections::BTreeMap::<String, Vec<Op>>::new();
        for op in function.entry().into_iter().flat_map(Block::body_ops) {
            by_host.entry(remote_host(op).unwrap_or_default()).or_default().push(op);
        }
        cx.after(*function);
        let place = cx.point();
        for (host, ops) in by_host.iter().filter(|(host, _)| !host.is_empty()) {
            let name = module.unused_symbol_name(&format!(
                "{}_{}",
                function.name(),
                host.replace(['/', ':'], "_")
            ));
            outline(cx, place, name, host, ops)?;
        }
    }
    Ok(())
}

fn outline(ed: &mut Editor, place: Point, name: Name, host: &str, ops: &[Op]) -> Result {
    let last = ops[ops.len() - 1];
    let holder = enclose(ed.after(last), device::Cluster.at(last.loc()), ops);
    let is_used_early = holder
        .users()
        .filter_map(|user| holder.block()?.ancestor_of(user))
        .any(|user| user.is_before(holder));
    ensure!(last, !is_used_early, "is on {host}, whose earlier results another host needs first");
    let (inputs, outputs) = (holder.region(0).captures(), returned(holder.body()));
    let placed = |values: &[Value]| {
        values
            .iter()
            .map(|&value| {
                tfmill_ir::Dict::new(
                    device_of_value(value).map(|name| (sym!("tf.device"), name.into())),
                )
            })
            .collect::<Vec<_>>()
    };
    let types: Vec<Type> = inputs.iter().map(|value| value.ty()).collect();
    let function =
        Function::create(ed.at(place), last.loc(), name, &types, &holder.results().type_vec());
    ed.set_attr(*function, sym!("host"), host);
    function.set_all_arg_attrs(ed, &placed(&inputs));
    function.set_all_result_attrs(ed, &placed(&outputs));
    ops.iter().for_each(|&op| ed.move_op(op, Point::End(function.body())));
    func::Return.at(last.loc()).operands(outputs).create(ed.at_end(function.body()));
    for (&old, new) in inputs.iter().zip(function.arguments()) {
        ed.replace_uses_if(old, new, |operand| function.contains(operand.user()));
    }
    device::RemoteRun
        .at(last.loc())
        .operands(inputs)
        .attr(sym!("host"), host)
        .attr(sym!("callee"), function.symbol())
        .replace(ed, holder);
    Ok(())
}
