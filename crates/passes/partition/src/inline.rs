//! Puts the chosen subgraphs back in place of their calls, and erases all versions. With `record`,
//! each op gets its `tac.device` and, as `tac.costs`, its cost on each device that can run it.

use tfmill_dialect_standard::{Function, func};
use tfmill_ir::{Dict, Editor, Mapping, Op, Result, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use crate::cost;
use crate::device::{DEVICES_OPTION, Device, listed_devices};
use crate::target::{Target, device_attr, interface_attr, is_constant, is_conversion, is_work};

pub const PASS: Pass =
    Pass::on_module("mill-inline-subgraphs", "Inlines the chosen subgraphs.", run).options(&[
        DEVICES_OPTION,
        PassOption::new("record", "true", "Give every op its device and its costs."),
    ]);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let (devices, records) = (listed_devices(cx)?, cx.option::<bool>("record")?);
    let (subgraphs, others): (Vec<Function>, Vec<Function>) =
        Function::all_in(module).partition(|function| function.has_attr(interface_attr()));
    for function in others {
        // A subgraph with a loop may hold calls of others, but of none that holds it.
        for _ in 0..=subgraphs.len() {
            let calls = function.walk_post_order().filter(|op| op.is(func::Call));
            if calls.filter_map(|call| inline(cx, call, records)).count() == 0 {
                break;
            }
        }
        for op in function.walk_post_order() {
            if is_constant(op) && op.is_unused() {
                cx.erase(op);
            } else if records && is_work(op) {
                record(cx, op, &devices);
            }
        }
    }
    subgraphs.into_iter().for_each(|function| cx.erase(*function));
    Ok(())
}

fn inline(ed: &mut Editor, call: Op, records: bool) -> Option<()> {
    let callee = call.callee().filter(|callee| callee.has_attr(interface_attr()))?;
    let (body, mut mapping) = (callee.region(0).only_block()?, Mapping::new());
    let end = body.terminator()?;
    mapping.insert_all(body.arguments(), call.operands());
    for op in body.body_ops() {
        let copy = ed.before(call).clone_op(op, &mut mapping);
        if let Some(target) = Target::of(callee).filter(|_| records && is_work(op)) {
            target.attach(ed, copy);
        }
    }
    ed.replace_op(call, end.operands().map(|value| mapping.lookup(value)));
    Some(())
}

fn record(ed: &mut Editor, op: Op, devices: &[Device]) {
    if !op.has_attr(device_attr()) {
        ed.set_attr(op, device_attr(), Device::Cpu.name());
    }
    let able = devices.iter().filter(|device| device.supports(op) || is_conversion(op));
    let costs = able.map(|&device| (device.name().into(), cost::as_attr(cost::of_op(op, device))));
    ed.set_attr(op, sym!("tac.costs"), Dict::new(costs).as_attr());
}
