//! Moves the marked ops of one block to the host, and sends the values that cross over.
//!
//! The device must know the shape of all that it receives. Where the types do not say, it is given
//! a copy of the host's ops to infer shapes from, and so must have all their operands too.

use super::host::Host;
use super::{is_xla_type, shards};
use crate::outside::{is_in_marked, is_mapped, is_marked, marker};
use crate::prelude::*;
use crate::support::modules;
use crate::support::ops::{between, end_of};

pub struct Extraction<'a> {
    pub cluster: Op,
    /// One for each core. All but the first run only mapped ops.
    pub hosts: &'a [Host],
    pub channels: usize,
    pub mirrors: HashSet<Op>,
}

/// Marked ops that share one round trip.
pub struct Group {
    pub ops: Vec<Op>,
    pub inputs: Vec<Value>,
    pub outputs: Vec<Value>,
}

fn is_dynamic(value: Value) -> bool {
    value.ty().static_shape().is_none()
}

fn has_dynamic_result(op: Op) -> bool {
    op.results().any(is_dynamic)
}

impl Extraction<'_> {
    pub fn next_channel(&mut self) -> usize {
        self.channels += 1;
        self.channels - 1
    }

    fn is_on_device(&self, op: Op) -> bool {
        self.cluster.contains(op) && !is_in_marked(op)
    }

    /// Whether `user` can only get a value of the host by way of the device.
    fn needs_sending(&self, value: Value, user: Op) -> bool {
        let is_inferred = || is_marked(user) && has_dynamic_result(user) && is_xla_type(value.ty());
        let is_returned = user.is(device::Return) && user.parent() == Some(self.cluster);
        if self.is_on_device(user) { !is_returned } else { is_inferred() }
    }

    /// Moves the marked ops of `block` to just before `end`.
    pub fn move_marked(&mut self, ed: &mut Editor, block: Block, end: Op) -> Result {
        let marked: Vec<Op> = block.ops().filter(|&op| is_marked(op)).collect();
        let (mut first, mut members) = (0, HashSet::default());
        for (index, &op) in marked.iter().enumerate() {
            members.insert(op);
            if marked
                .get(index + 1)
                .is_none_or(|&next| !self.can_extend(&marked[first..=index], &members, next))
            {
                let group = self.group(&marked[first..=index], &members);
                self.move_group(ed, &group, end)?;
                first = index + 1;
                members.clear();
            }
        }
        Ok(())
    }

    /// Values of unknown shape are best kept on the host, for as long as the device can wait.
    fn can_extend(&self, ops: &[Op], members: &HashSet<Op>, next: Op) -> bool {
        let last = ops[ops.len() - 1];
        let is_for_device = |value: Value| {
            is_dynamic(value)
                && value
                    .users()
                    .any(|user| self.is_on_device(user) && self.needs_sending(value, user))
        };
        let is_awaited = between(last, next)
            .flat_map(used_values)
            .filter_map(Value::def)
            .any(|def| members.contains(&def));
        let is_open = used_values(next).any(|value| {
            is_dynamic(value) && value.def().is_some_and(|def| members.contains(&def))
        });
        !is_mapped(last)
            && !is_mapped(next)
            && !is_awaited
            && !self.mirrors.contains(&next)
            && !last.results().any(is_for_device)
            && is_open
    }

    fn group(&self, ops: &[Op], members: &HashSet<Op>) -> Group {
        let is_member = |op: Op| op.ancestors().any(|outer| members.contains(&outer));
        let owner = |value: Value| value.def().or_else(|| value.block()?.parent());
        let is_inferred = ops.iter().any(|&op| has_dynamic_result(op));
        let is_input = |&value: &Value| {
            owner(value).is_some_and(|owner| {
                let is_on_host = self.hosts.iter().any(|host| host.launch.contains(owner));
                self.is_on_device(owner)
                    || is_inferred && !is_member(owner) && !is_on_host && is_xla_type(value.ty())
            })
        };
        let inputs = distinct(
            ops.iter().flat_map(|op| op.walk_post_order()).flat_map(Op::operands).filter(is_input),
        );
        let is_output = |&value: &Value| {
            value.users().any(|user| !is_member(user) && self.needs_sending(value, user))
        };
        Group {
            ops: ops.to_vec(),
            inputs,
            outputs: ops.iter().flat_map(|op| op.results()).filter(is_output).collect(),
        }
    }

    fn move_group(&mut self, ed: &mut Editor, group: &Group, end: Op) -> Result {
        let last = group.ops[group.ops.len() - 1];
        let (loc, block) = (last.loc(), last.block());
        let (mut send_key, mut recv_key, mut on_device) =
            (String::new(), String::new(), Vec::new());
        if !group.inputs.is_empty() || !group.outputs.is_empty() {
            let channel = self.next_channel();
            let is_predicate = self.mirrors.contains(&last) && last.is(tf::IfRegion);
            send_key = if is_predicate {
                format!("if_predicate_channel_{channel}")
            } else {
                format!("host_compute_channel_{channel}_args")
            };
            recv_key = format!("host_compute_channel_{channel}_retvals");
            let call = tf::_XlaHostComputeMlir
                .at(loc)
                .attr(sym!("send_key"), send_key.as_str())
                .attr(sym!("recv_key"), recv_key.as_str())
                .attr(
                    sym!("host_mlir_module"),
                    Attr::string(shape_function(ed, group).unwrap_or_default()),
                );
            on_device = if is_mapped(last) {
                shards::call_on_shards(ed.before(last), call, group, self.hosts.len())?
            } else {
                call.operands(group.inputs.iter().copied())
                    .results(group.outputs.iter().map(|value| value.ty()))
                    .create(ed.before(last))
                    .results()
                    .to_vec()
            };
        }
        let is_on_shards = is_mapped(last);
        for &op in &group.ops {
            ed.remove_attr(op, marker());
            ed.remove_attr(op, sym!("_xla_map_outside_compilation"));
        }
        let input_types = || group.inputs.iter().map(|value| value.ty());
        let receive = |ed: &mut Editor, host: &Host| {
            (!group.inputs.is_empty())
                .then(|| host.receive(ed, loc, &send_key, input_types()).results().to_vec())
                .unwrap_or_default()
        };
        let send = |ed: &mut Editor, host: &Host, values: Vec<Value>| {
            if !values.is_empty() {
                host.send(ed, loc, &recv_key, values);
            }
        };
        for host in self.hosts.iter().skip(1).filter(|_| is_on_shards) {
            let mut mapping = Mapping::new();
            mapping.insert_all(
                group.inputs.iter().copied(),
                receive(ed.before(end_of(host.launch.body())), host),
            );
            ed.clone_op(last, &mut mapping);
            send(ed, host, group.outputs.iter().map(|&value| mapping.lookup(value)).collect());
        }
        let received = receive(ed.before(end), &self.hosts[0]);
        group.ops.iter().for_each(|&op| ed.move_before(op, end));
        send(ed.before(end), &self.hosts[0], group.outputs.clone());

        // Later ops of the block use what has been received, unless the device must see them use it.
        let members: HashSet<Op> = group.ops.iter().copied().collect();
        let shares = |user: Op| {
            let later = block.and_then(|block| block.ancestor_of(user));
            end.block()
                .and_then(|block| block.ancestor_of(user))
                .is_some_and(|op| members.contains(&op))
                || !is_on_shards
                    && later.is_some_and(|op| {
                        is_marked(op) && !has_dynamic_result(op) && !is_mapped(op)
                    })
        };
        group
            .inputs
            .iter()
            .zip(received)
            .for_each(|(&old, new)| ed.replace_uses_if(old, new, |operand| shares(operand.user())));
        for (&old, new) in group.outputs.iter().zip(on_device) {
            ed.replace_uses_if(old, new, |operand| {
                self.is_on_device(operand.user()) || self.needs_sending(old, operand.user())
            });
        }
        Ok(())
    }
}

/// The text of a module whose `host_func` does what the group does, if shapes must be inferred.
fn shape_function(ed: &mut Editor, group: &Group) -> Option<Vec<u8>> {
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
