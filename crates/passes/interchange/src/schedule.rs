//! Reorders a block so that each op follows what it depends on.

use std::collections::BTreeSet;

use tfmill_ir::{Block, Editor, HashMap, Op, Point, Traits};

/// Of the ops that are ready, the first of the same `class` as the last one goes next, or else the
/// first. `earlier` gives what an op must follow besides its operands.
///
/// Gives an op that waits for a cycle, and then changes nothing.
pub fn reorder(
    ed: &mut Editor,
    block: Block,
    class: impl Fn(Op) -> &'static str,
    earlier: impl Fn(Op) -> Vec<Op>,
) -> Option<Op> {
    let end = block.last().filter(|op| op.has(Traits::TERMINATOR) || op.successors().len() > 0);
    let ops: Vec<Op> = block.ops().filter(|&op| Some(op) != end).collect();
    let places: HashMap<Op, usize> = ops.iter().copied().zip(0..).collect();
    let (mut followers, mut waits) = (vec![Vec::new(); ops.len()], vec![0; ops.len()]);
    for (place, &op) in ops.iter().enumerate() {
        let producers = op.walk().flat_map(Op::operands).filter_map(|value| value.def());
        for &source in producers.chain(earlier(op)).filter_map(|source| places.get(&source)) {
            followers[source].push(place);
            waits[place] += 1;
        }
    }

    let (mut ready, mut by_class) = (BTreeSet::new(), BTreeSet::new());
    let mut freed: Vec<usize> = (0..ops.len()).filter(|&place| waits[place] == 0).collect();
    let (mut order, mut current) = (Vec::new(), "");
    loop {
        for place in freed.drain(..) {
            ready.insert(place);
            by_class.insert((class(ops[place]), place));
        }
        let alike = by_class.range((current, 0)..(current, usize::MAX)).next();
        let Some(place) = alike.map(|entry| entry.1).or(ready.first().copied()) else { break };
        current = class(ops[place]);
        ready.remove(&place);
        by_class.remove(&(current, place));
        order.push(ops[place]);
        for &follower in &followers[place] {
            waits[follower] -= 1;
            freed.extend((waits[follower] == 0).then_some(follower));
        }
    }
    let stuck = waits.iter().position(|&count| count > 0).map(|place| ops[place]);
    if stuck.is_none() && order != ops {
        order
            .into_iter()
            .for_each(|op| ed.move_op(op, end.map_or(Point::End(block), Point::Before)));
    }
    stuck
}
