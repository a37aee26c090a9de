//! Marked ops that share one round trip between the device and the host.

use super::host::Host;
use crate::prelude::*;
use crate::support::modules;

pub struct Group {
    pub ops: Vec<Op>,
    pub inputs: Vec<Value>,
    pub outputs: Vec<Value>,
}

pub fn is_dynamic(value: Value) -> bool {
    value.ty().static_shape().is_none()
}

/// The names of the two halves of a round trip.
pub struct Keys {
    pub to_host: String,
    pub to_device: String,
}

impl Group {
    pub fn last(&self) -> Op {
        self.ops[self.ops.len() - 1]
    }

    pub fn is_silent(&self) -> bool {
        self.inputs.is_empty() && self.outputs.is_empty()
    }

    /// The inputs, as `host` has them.
    pub fn receive(&self, ed: &mut Editor, host: &Host, keys: &Keys) -> Vec<Value> {
        if self.inputs.is_empty() {
            return Vec::new();
        }
        let types = self.inputs.iter().map(|value| value.ty());
        host.receive(ed, self.last().loc(), &keys.to_host, types).results().to_vec()
    }

    /// Sends the outputs, or what `copies` has in their place.
    pub fn send(&self, ed: &mut Editor, host: &Host, keys: &Keys, copies: &Mapping) {
        if !self.outputs.is_empty() {
            let values = self.outputs.iter().map(|&value| copies.lookup(value));
            host.send(ed, self.last().loc(), &keys.to_device, values);
        }
    }
}

/// The text of a module whose `host_func` does what the group does, if shapes must be inferred.
pub fn shape_function(ed: &mut Editor, group: &Group) -> Option<Vec<u8>> {
    group.outputs.iter().any(|&value| is_dynamic(value)).then_some(())?;
    let types = |values: &[Value]| values.iter().map(|value| value.ty()).collect::<Vec<_>>();
    let (module, loc) = (modules::new_module(ed), group.ops[0].loc());
    let function = Function::create(
        ed.at_end(module.body()),
        loc,
        "host_func",
        &types(&group.inputs),
        &types(&group.outputs),
    );
    let mut mapping = Mapping::new();
    mapping.insert_all(group.inputs.iter().copied(), function.arguments());
    ed.at_end(function.body());
    for &op in &group.ops {
        ed.clone_op(op, &mut mapping);
    }
    tfmill_dialect_standard::func::Return
        .at(loc)
        .operands(group.outputs.iter().map(|&value| mapping.lookup(value)))
        .create(ed);
    if function.region(0).captures().is_empty() {
        return Some(modules::into_text(ed, module));
    }
    // The ops use a string or a handle, which only the host has.
    ed.erase(module);
    None
}
