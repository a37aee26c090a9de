//! Groups the nodes of a scope into the ops that they will be, in an order that respects every edge.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use tfmill_dialect_tensorflow::executor::NextIterationSource;
use tfmill_ir::{HashMap, Op, Result};

use super::scopes::{Placement, Scope, Step, producers, unsupported};

/// A node, a whole loop, or the connected nodes of a conditional.
pub struct Unit {
    /// The loop's frame, or one of the branches. `None` for a lone node.
    pub inner: Option<Scope>,
    pub nodes: Vec<Op>,
}

/// `nodes` lie in `scope` or deeper, and are in the order of the graph.
pub fn in_order(placement: &Placement, scope: Scope, nodes: &[Op]) -> Result<Vec<Unit>> {
    let index_of: HashMap<Op, usize> = nodes.iter().copied().zip(0..).collect();
    let inner = |node: Op| placement.child_toward(scope, placement.place(node).member);
    let edges = || {
        nodes.iter().enumerate().flat_map(|(user, &node)| {
            producers(node)
                .filter_map(|producer| index_of.get(&producer))
                .map(move |&from| (from, user))
        })
    };

    let mut groups = Groups((0..nodes.len()).collect());
    let mut frames = HashMap::default();
    for (index, &node) in nodes.iter().enumerate() {
        if let Some(frame) =
            inner(node).filter(|&inner| matches!(placement.step(inner), Step::Frame(_)))
        {
            groups.join(*frames.entry(frame).or_insert(index), index);
        }
    }
    for (from, user) in edges() {
        let is_inside = placement.place(nodes[from]).home != scope;
        if is_inside && inner(nodes[user]).is_some() {
            groups.join(from, user);
        }
    }

    let mut members = vec![Vec::new(); nodes.len()];
    (0..nodes.len()).for_each(|index| members[groups.first(index)].push(nodes[index]));
    let (mut waits_for, mut users) = (vec![0; nodes.len()], vec![Vec::new(); nodes.len()]);
    for (from, user) in edges().filter(|&(from, _)| !nodes[from].is(NextIterationSource)) {
        let is_result = placement.place(nodes[from]).home == scope;
        let (from_group, user_group) = (groups.first(from), groups.first(user));
        // A unit that needs its own result waits for ever, which is reported below.
        if from_group != user_group || is_result {
            waits_for[user_group] += 1;
            users[from_group].push(user_group);
        }
    }
    let is_ready = |&group: &usize| !members[group].is_empty() && waits_for[group] == 0;
    let mut ready: BinaryHeap<_> = (0..nodes.len()).filter(is_ready).map(Reverse).collect();
    let mut units = Vec::new();
    while let Some(Reverse(group)) = ready.pop() {
        units.push(Unit { inner: inner(nodes[group]), nodes: std::mem::take(&mut members[group]) });
        for &user in &users[group] {
            waits_for[user] -= 1;
            ready.extend((waits_for[user] == 0).then_some(Reverse(user)));
        }
    }
    match members.iter().flatten().next() {
        Some(&node) => {
            Err(unsupported(node, "a value leaves its branch other than through a Merge"))
        }
        None => Ok(units),
    }
}

/// Disjoint sets, each known by its first member.
struct Groups(Vec<usize>);

impl Groups {
    fn first(&mut self, mut index: usize) -> usize {
        while self.0[index] != index {
            self.0[index] = self.0[self.0[index]];
            index = self.0[index];
        }
        index
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.first(a), self.first(b));
        self.0[a.max(b)] = a.min(b);
    }
}
