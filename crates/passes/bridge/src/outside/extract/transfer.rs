//! Moves the marked ops of one block to the host, and sends the values that cross over.
//!
//! The device must know the shape of all that it receives. Where the types do not say, it is given
//! a copy of the host's ops to infer shapes from, and so must have all their operands too.

use super::group::{Group, Keys, is_dynamic, shape_function};
use super::host::Host;
use super::{is_xla_type, shards};
use crate::outside::{is_in_marked, is_mapped, is_marked, marker};
use crate::prelude::*;
use crate::support::ops::{between, end_of};

pub struct Extraction<'a> {
    pub cluster: Op,
    /// One for each core. All but the first run only mapped ops.
    pub hosts: &'a [Host],
    pub channels: usize,
    pub mirrors: HashSet<Op>,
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
        let (last, is_on_shards) = (group.last(), is_mapped(group.last()));
        let (block, keys) = (last.block(), self.keys(group));
        let on_device = self.call_host(ed, group, &keys)?;
        for name in [marker(), attrs::device(), sym!("_xla_map_outside_compilation")] {
            group.ops.iter().for_each(|&op| _ = ed.remove_attr(op, name));
        }
        for host in self.hosts.iter().skip(1).filter(|_| is_on_shards) {
            let mut mapping = Mapping::new();
            let received = group.receive(ed.before(end_of(host.launch.body())), host, &keys);
            mapping.insert_all(group.inputs.iter().copied(), received);
            ed.clone_op(last, &mut mapping);
            group.send(ed, host, &keys, &mapping);
        }
        let received = group.receive(ed.before(end), &self.hosts[0], &keys);
        group.ops.iter().for_each(|&op| ed.move_before(op, end));
        group.send(ed.before(end), &self.hosts[0], &keys, &Mapping::new());

        // Later ops of the block use what has been received, unless the device must see them use it.
        let members: HashSet<Op> = group.ops.iter().copied().collect();
        let can_share =
            |op: Op| !is_on_shards && is_marked(op) && !has_dynamic_result(op) && !is_mapped(op);
        let shares = |user: Op| {
            user.ancestors().any(|op| members.contains(&op) || op.block() == block && can_share(op))
        };
        for (&old, new) in group.inputs.iter().zip(received) {
            ed.replace_uses_if(old, new, |operand| shares(operand.user()));
        }
        for (&old, new) in group.outputs.iter().zip(on_device) {
            ed.replace_uses_if(old, new, |operand| {
                self.is_on_device(operand.user()) || self.needs_sending(old, operand.user())
            });
        }
        Ok(())
    }

    /// A group that sends nothing either way takes no channel.
    fn keys(&mut self, group: &Group) -> Keys {
        let channel = if group.is_silent() { self.channels } else { self.next_channel() };
        let is_predicate = self.mirrors.contains(&group.last()) && group.last().is(tf::IfRegion);
        let to_host = if is_predicate {
            format!("if_predicate_channel_{channel}")
        } else {
            format!("host_compute_channel_{channel}_args")
        };
        Keys { to_host, to_device: format!("host_compute_channel_{channel}_retvals") }
    }

    /// Makes the device's end of the round trip. Gives the outputs as the device has them.
    fn call_host(&self, ed: &mut Editor, group: &Group, keys: &Keys) -> Result<Vec<Value>> {
        let last = group.last();
        if group.is_silent() {
            return Ok(Vec::new());
        }
        for ty in group.inputs.iter().chain(&group.outputs).map(|value| value.ty()) {
            ensure!(
                last,
                is_xla_type(ty),
                "runs on the host, and cannot share a value of type '{ty}' with the device"
            );
        }
        let call = tf::_XlaHostComputeMlir
            .at(last.loc())
            .attr(sym!("send_key"), keys.to_host.as_str())
            .attr(sym!("recv_key"), keys.to_device.as_str())
            .attr(
                sym!("host_mlir_module"),
                Attr::string(shape_function(ed, group).unwrap_or_default()),
            );
        if is_mapped(last) {
            return shards::call_on_shards(ed.before(last), call, group, self.hosts.len());
        }
        let call = call
            .operands(group.inputs.iter().copied())
            .results(group.outputs.iter().map(|value| value.ty()));
        Ok(call.create(ed.before(last)).results().to_vec())
    }
}
