//! Orders the nodes of a graph after merging has left uses before their definitions.

use tfmill_ir::{Block, Editor, Op, Point};

/// The nodes `0..count`, each moved down past its sources but otherwise in order. Edges are
/// `(source, user)`. Gives `None` for a cycle.
pub fn topological(
    count: usize,
    edges: impl Iterator<Item = (usize, usize)>,
) -> Option<Vec<usize>> {
    let (mut users, mut waiting) = (vec![Vec::new(); count], vec![0usize; count]);
    for (source, user) in edges {
        users[source].push(user);
        waiting[user] += 1;
    }
    // The number of the sweep down the list in which each node would be found ready.
    let mut sweeps = vec![0usize; count];
    let mut order: Vec<usize> = (0..count).filter(|&node| waiting[node] == 0).collect();
    let mut next = 0;
    while let Some(&source) = order.get(next) {
        for &user in &users[source] {
            sweeps[user] = sweeps[user].max(sweeps[source] + usize::from(user < source));
            waiting[user] -= 1;
            order.extend((waiting[user] == 0).then_some(user));
        }
        next += 1;
    }
    order.sort_unstable_by_key(|&node| (sweeps[node], node));
    (order.len() == count).then_some(order)
}

/// Puts `ops` at the end of `block`, but before its terminator.
pub fn arrange(ed: &mut Editor, block: Block, ops: impl IntoIterator<Item = Op>) {
    let end = block.terminator().map_or(Point::End(block), Point::Before);
    ops.into_iter().for_each(|op| ed.move_op(op, end));
}
