//! Assigns ops to streams.
//!
//! Each op hangs under the producer of the operand that is ready last, which makes a tree. From the
//! leaves up, an op continues the stream of its costliest child and starts the others. Children too
//! cheap for a thread are pooled until they are worth one, and the remainder stays with the op.

use tfmill_dialect_standard::Function;
use tfmill_ir::{HashMap, Op};

use super::{inputs, is_copied};
use crate::cost::Costs;

/// Ops are known by their positions in `ops`, and streams by theirs in `streams`.
pub struct Schedule {
    pub ops: Vec<Op>,
    pub positions: HashMap<Op, usize>,
    pub stream_of: Vec<usize>,
    /// In the order in which they are started. The first is the function's own, with its return.
    pub streams: Vec<Stream>,
}

#[derive(Default)]
pub struct Stream {
    /// The number in its function's name.
    pub id: usize,
    pub ops: Vec<usize>,
    /// The op after which it is started. Without one, the first stream starts it at once.
    pub after: Option<usize>,
    pub children: Vec<usize>,
}

/// A stream while the tree is being cut.
struct Draft {
    cost: u64,
    after: Option<usize>,
    merged_into: Option<usize>,
}

/// The return is the last op, so it begins the first draft.
const MAIN: usize = 0;

impl Schedule {
    pub fn new(function: Function, threshold: u64) -> Self {
        let ops: Vec<Op> = function.body().ops().filter(|&op| !is_copied(op)).collect();
        let positions: HashMap<Op, usize> = ops.iter().copied().zip(0..).collect();
        let costs = Costs::new(function);
        let costs: Vec<u64> = ops.iter().map(|&op| costs.of(op)).collect();
        let (roots, children) = tree(&ops, &positions, &costs);

        let (mut drafts, mut draft_of) = (Vec::<Draft>::new(), vec![MAIN; ops.len()]);
        for op in (0..ops.len()).rev() {
            let below: Vec<usize> = children[op].iter().map(|&child| draft_of[child]).collect();
            draft_of[op] = join(&mut drafts, &below, Some(op), threshold).unwrap_or_else(|| {
                drafts.push(Draft { cost: 0, after: None, merged_into: None });
                drafts.len() - 1
            });
            let cost = &mut drafts[draft_of[op]].cost;
            *cost = cost.saturating_add(costs[op]);
        }
        join(
            &mut drafts,
            &roots.iter().map(|&op| draft_of[op]).collect::<Vec<_>>(),
            None,
            threshold,
        );
        let (streams, stream_of) = finish(&mut drafts, &draft_of);
        Self { ops, positions, stream_of, streams }
    }

    /// Whether `op` has finished whenever `stream` starts, since the same thread ran it before.
    pub fn precedes(&self, op: usize, stream: usize) -> bool {
        self.streams[stream]
            .after
            .is_some_and(|after| op <= after && self.stream_of[op] == self.stream_of[after])
    }
}

/// The ops without a parent, and the children of each op.
fn tree(
    ops: &[Op],
    positions: &HashMap<Op, usize>,
    costs: &[u64],
) -> (Vec<usize>, Vec<Vec<usize>>) {
    let (mut roots, mut children) = (Vec::new(), vec![Vec::new(); ops.len()]);
    let mut done_at: Vec<u64> = Vec::new();
    for (position, &op) in ops.iter().enumerate() {
        let producers = inputs(op).filter_map(|value| positions.get(&value.def()?).copied());
        let parent = producers.reduce(|a, b| if done_at[b] > done_at[a] { b } else { a });
        done_at.push(parent.map_or(0, |parent| done_at[parent]).saturating_add(costs[position]));
        parent.map_or(&mut roots, |parent| &mut children[parent]).push(position);
    }
    (roots, children)
}

/// Settles the drafts `below` an op, and gives the one that the op continues.
fn join(drafts: &mut [Draft], below: &[usize], op: Option<usize>, threshold: u64) -> Option<usize> {
    let weight = |draft: usize| (draft == MAIN, drafts[draft].cost);
    let kept = below.iter().copied().reduce(|a, b| if weight(b) > weight(a) { b } else { a })?;
    let mut pool: Option<usize> = None;
    for &draft in below.iter().filter(|&&draft| draft != kept) {
        drafts[draft].after = op;
        if drafts[draft].cost < threshold {
            let merged = pool.map_or(draft, |pool| merge(drafts, draft, pool));
            pool = (drafts[merged].cost < threshold).then_some(merged);
        }
    }
    Some(pool.map_or(kept, |pool| merge(drafts, pool, kept)))
}

fn merge(drafts: &mut [Draft], from: usize, into: usize) -> usize {
    drafts[into].cost = drafts[into].cost.saturating_add(drafts[from].cost);
    drafts[from].merged_into = Some(into);
    into
}

fn finish(drafts: &mut [Draft], draft_of: &[usize]) -> (Vec<Stream>, Vec<usize>) {
    let mut members = vec![Vec::new(); drafts.len()];
    for (op, &draft) in draft_of.iter().enumerate() {
        let chain: Vec<usize> =
            std::iter::successors(Some(draft), |&d| drafts[d].merged_into).collect();
        let (&last, merged) = chain.split_last().expect("a chain has a start");
        merged.iter().for_each(|&draft| drafts[draft].merged_into = Some(last));
        members[last].push(op);
    }
    let stream = |(id, ops): (usize, Vec<usize>)| Stream {
        id,
        ops,
        after: drafts[id].after,
        children: Vec::new(),
    };
    let mut streams: Vec<Stream> = members.into_iter().enumerate().map(stream).collect();
    streams.retain(|stream| !stream.ops.is_empty());
    streams.sort_by_key(|stream| (stream.id != MAIN, stream.after, stream.ops[0]));

    let mut stream_of = vec![0; draft_of.len()];
    for (index, stream) in streams.iter().enumerate() {
        stream.ops.iter().for_each(|&op| stream_of[op] = index);
    }
    for child in 1..streams.len() {
        let parent = streams[child].after.map_or(0, |op| stream_of[op]);
        streams[parent].children.push(child);
    }
    (streams, stream_of)
}
