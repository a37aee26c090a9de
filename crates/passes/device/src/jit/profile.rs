//! What must agree for two groups of ops to become one cluster.

use tfmill_analysis::handle_flow::callees;
use tfmill_analysis::{ResourceAliases, ResourceId};
use tfmill_dialect_tensorflow::device::attrs::parsed_device;
use tfmill_dialect_tensorflow::tf::device_name::DeviceName;
use tfmill_ir::{Attr, HashMap, HashSet, Op, Result, Value, sym};

use super::compilable::{Facts, Verdict, handles};
use super::deadness::{self, Condition};
use super::nodes::Nodes;

#[derive(Clone, Copy)]
pub struct Profile {
    pub size: usize,
    pub work: usize,
    /// Whether an op has `_XlaCompile = true`.
    pub is_requested: bool,
    device: DeviceName<'static>,
    scope: Option<Attr>,
    condition: Condition,
    variables: Variables,
}

/// A cluster reads all its variables as it starts, and writes them as it ends. So nothing in it may
/// use a variable after a write. Ops are told apart by how many writes lie on a path to them.
#[derive(Clone, Copy)]
struct Variables {
    last_access: usize,
    first_write: Option<usize>,
    /// Whether a written handle may be another one's variable, so that one write would be lost.
    may_alias: bool,
}

impl Profile {
    pub fn merged(self, other: Self) -> Option<Self> {
        let agrees = self.condition == other.condition
            && self.device.or(other.device) == other.device.or(self.device)
            && self.scope.or(other.scope) == other.scope.or(self.scope);
        agrees.then_some(Self {
            size: self.size + other.size,
            work: self.work.saturating_add(other.work),
            is_requested: self.is_requested || other.is_requested,
            device: self.device.or(other.device),
            scope: self.scope.or(other.scope),
            condition: self.condition,
            variables: self.variables.merged(other.variables)?,
        })
    }
}

impl Variables {
    fn merged(self, other: Self) -> Option<Self> {
        let last_access = self.last_access.max(other.last_access);
        let first_write = self.first_write.into_iter().chain(other.first_write).min();
        let may_alias = self.may_alias || other.may_alias;
        let loses_write = may_alias && self.first_write.is_some() && other.first_write.is_some();
        let is_in_order = first_write.is_none_or(|write| last_access <= write);
        (is_in_order && !loses_write).then_some(Self { last_access, first_write, may_alias })
    }
}

/// The profile of each node that may be clustered. May overturn a verdict.
pub fn of_nodes(
    nodes: &Nodes,
    verdicts: &mut [Verdict],
    aliases: &ResourceAliases,
) -> Result<Vec<Option<Profile>>> {
    let distinct = distinct_handles(nodes, aliases);
    let conditions = deadness::conditions(&nodes.ops);
    let (mut profiles, mut writes_so_far) = (Vec::new(), Vec::<usize>::new());
    for (node, verdict) in verdicts.iter_mut().enumerate() {
        let op = nodes.payloads[node];
        let device = parsed_device(op)?;
        let earlier =
            nodes.sources[node].iter().map(|&source| writes_so_far[source]).max().unwrap_or(0);
        let writes = verdict.as_ref().is_ok_and(|facts| facts.writes);
        writes_so_far.push(earlier + usize::from(writes));
        let may_alias = writes && handles(op).any(|handle| !distinct.contains(&handle));
        if may_alias && callees(op).is_some() && handles(op).count() > 1 {
            *verdict = Err("the variables that it is given may be the same".into());
        }
        let profile = |facts: &Facts| Profile {
            size: 1,
            work: facts.work,
            is_requested: is_requested(op),
            device,
            scope: op.attr(sym!("_XlaScope")),
            condition: conditions[node],
            variables: Variables {
                last_access: if handles(op).next().is_some() { earlier } else { 0 },
                first_write: writes.then_some(earlier),
                may_alias,
            },
        };
        profiles.push(verdict.as_ref().ok().map(profile));
    }
    Ok(profiles)
}

fn is_requested(op: Op) -> bool {
    op.flag(sym!("_XlaCompile")) || op.callee().is_some_and(|f| f.flag(sym!("tf._XlaCompile")))
}

/// The handles in use that are the only way to their variables.
fn distinct_handles(nodes: &Nodes, aliases: &ResourceAliases) -> HashSet<Value> {
    let used: HashSet<Value> = nodes.payloads.iter().copied().flat_map(handles).collect();
    let mut counts: HashMap<ResourceId, usize> = HashMap::default();
    for &handle in &used {
        let Some(ids) = aliases.resources(handle) else { return HashSet::default() };
        ids.iter().for_each(|&id| *counts.entry(id).or_default() += 1);
    }
    let is_alone =
        |handle: &Value| aliases.resources(*handle).into_iter().flatten().all(|id| counts[id] == 1);
    used.into_iter().filter(is_alone).collect()
}
