//! The order that side effects impose on the ops of each region.
//!
//! Two ops are ordered if they may touch the same resource and one of them writes it. Only direct
//! edges are kept: a write follows the reads since the last write, and not that write too.

mod accesses;
mod branches;
mod history;

use accesses::{Accesses, Collector};
use branches::Branches;
pub use branches::parallel_ids;
use tfmill_dialect_tensorflow::executor;
use tfmill_ir::{HashMap, HashSet, Op, Region, SmallVec};
use tfmill_rewrite::{Analysis, PassContext};

use crate::{ResourceAliases, callees_first};

type Edges = HashMap<Op, SmallVec<[Op; 2]>>;

#[derive(Default)]
pub struct SideEffects {
    predecessors: Edges,
    successors: Edges,
    effectful: HashSet<Op>,
}

impl Analysis for SideEffects {
    fn compute(cx: &mut PassContext<'_>, module: Op) -> Self {
        let aliases = cx.analysis::<ResourceAliases>(module);
        let (mut collector, mut effects) = (Collector::new(&aliases), Self::default());
        for function in callees_first(module) {
            let accesses = effects.order(&mut collector, function.region(0));
            collector.summarize(function, accesses);
        }
        effects
    }
}

impl SideEffects {
    /// The ops in the same region that must run just before `op`, in their order there.
    pub fn predecessors(&self, op: Op) -> &[Op] {
        self.predecessors.get(&op).map_or(&[], |ops| ops)
    }

    /// The ops that have `op` as a predecessor, in their order.
    pub fn successors(&self, op: Op) -> &[Op] {
        self.successors.get(&op).map_or(&[], |ops| ops)
    }

    /// The ops in `region` that have an effect which no other waits for.
    pub fn sinks(&self, region: Region) -> impl Iterator<Item = Op> {
        region.ops().filter(|op| self.effectful.contains(op) && !self.successors.contains_key(op))
    }

    /// Orders the ops of `region` and of the regions in it, and gives all that they access.
    fn order(&mut self, collector: &mut Collector<'_>, region: Region) -> Accesses {
        let (mut branches, mut all) = (Branches::default(), Accesses::default());
        let ops: SmallVec<[Op; 2]> = region.ops().collect();
        for (position, &op) in ops.iter().enumerate() {
            let mut inner = Accesses::default();
            op.regions().for_each(|region| inner.extend(&self.order(collector, region)));
            let history = branches.enter(op, position);
            let earlier = if matches!(op.kind(), executor::Yield | executor::Fetch) {
                history.unfinished(op.is(executor::Fetch))
            } else {
                let accesses = collector.accesses(op, inner).merged();
                if accesses.is_empty() {
                    continue;
                }
                self.effectful.insert(op);
                all.extend(&accesses);
                history.record(position, &accesses)
            };
            for before in earlier.into_iter().map(|position| ops[position]) {
                self.predecessors.entry(op).or_default().push(before);
                self.successors.entry(before).or_default().push(op);
            }
        }
        all.merged()
    }
}
