//! Follows the devices of resources through the module, and notes them on identities of the
//! handles and on the arguments of the functions that receive them.
//!
//! With `%v {tf.device = "/TPU:0"}`, `"tf.Identity"(%v)` gets `device = "/TPU:0"`.

use std::collections::VecDeque;

use tfmill_analysis::handle_flow::callees;
use tfmill_analysis::{ResourceAliases, ResourceId};
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::device::attrs::{self, device_of};
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Editor, HashMap, HashSet, Op, Result, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-resource-device-inference",
    "Propagates the devices of resources to identities and callees.",
    run,
);

struct Devices<'a> {
    aliases: &'a ResourceAliases,
    known: HashMap<(Function, ResourceId), &'static str>,
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let aliases = cx.analysis::<ResourceAliases>(module);
    let mut devices = Devices { aliases: &aliases, known: HashMap::default() };
    let mut pending: VecDeque<Function> = Function::all_in(module).collect();
    for &function in &pending {
        for argument in function.arguments() {
            let device = function.arg_attr(argument.index(), sym!("tf.device"));
            if let Some(device) = device.and_then(|device| device.as_str()) {
                devices.learn(function, argument, device, *function)?;
            }
        }
    }
    let mut queued: HashSet<Function> = pending.iter().copied().collect();
    while let Some(function) = pending.pop_front() {
        queued.remove(&function);
        devices.annotate(cx, function)?;
        let informed = devices.inform_callees(function)?;
        pending.extend(informed.into_iter().filter(|&callee| queued.insert(callee)));
    }
    Ok(())
}

impl Devices<'_> {
    fn ids(&self, handle: Value) -> &[ResourceId] {
        let is_handle = types::is_resource(handle.ty());
        is_handle.then(|| self.aliases.resources(handle)).flatten().unwrap_or_default()
    }

    /// The device of every resource that `handle` may be, if they agree.
    fn of(&self, function: Function, handle: Value) -> Option<&'static str> {
        let mut devices = self.ids(handle).iter().filter_map(|&id| self.known.get(&(function, id)));
        let first = devices.next()?;
        devices.all(|device| device == first).then_some(first)
    }

    /// Gives whether this was news. A conflict is blamed on `cause`.
    fn learn(
        &mut self,
        function: Function,
        handle: Value,
        device: &'static str,
        cause: Op,
    ) -> Result<bool> {
        let mut is_news = false;
        for id in self.ids(handle).to_vec().into_iter().filter(|_| !device.is_empty()) {
            match self.known.insert((function, id), device) {
                Some(old) if old != device => {
                    return Err(cause.bare_error("Conflicting device assignment for resource"));
                }
                old => is_news |= old.is_none(),
            }
        }
        Ok(is_news)
    }

    fn annotate(&mut self, ed: &mut Editor, function: Function) -> Result {
        for argument in function.arguments() {
            if let Some(device) = self.of(function, argument) {
                function.set_arg_attr(ed, argument.index(), sym!("tf.device"), device);
            }
        }
        for op in function.walk() {
            match (op.kind(), device_of(op)) {
                (tf::VarHandleOp, Some(device)) => {
                    self.learn(function, op.result(0), device, op)?;
                }
                (tf::Identity, None) => {
                    if let Some(device) = self.of(function, op.result(0)) {
                        ed.set_attr(op, attrs::device(), device);
                    }
                }
                (tf::WhileRegion, _) => {
                    for argument in op.regions().flat_map(|region| region.arguments()) {
                        let operand = op.operands().get(argument.index());
                        if let Some(device) = operand.and_then(|value| self.of(function, value)) {
                            self.learn(function, argument, device, op)?;
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Gives the callees that learned something.
    fn inform_callees(&mut self, function: Function) -> Result<Vec<Function>> {
        let mut informed = Vec::new();
        for op in function.walk() {
            let (functions, own_operands) = callees(op).unwrap_or_default();
            for callee in functions {
                for (operand, argument) in op.operands().skip(own_operands).zip(callee.arguments())
                {
                    if let Some(device) = self.of(function, operand)
                        && self.learn(callee, argument, device, op)?
                    {
                        informed.push(callee);
                    }
                }
            }
        }
        Ok(informed)
    }
}
