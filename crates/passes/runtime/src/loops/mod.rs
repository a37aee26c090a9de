//! Passes that let the rounds of a loop overlap.

pub mod async_while;
pub mod map_fn;
mod map_shape;

use tfmill_analysis::handle_flow::callees;
use tfmill_analysis::{callees_first, reachable};
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Value};

use crate::effects::{is_stateless, only_reads};

/// A `tf.While` whose functions have one block each, and no effect that a later round could see.
#[derive(Clone, Copy)]
struct Loop {
    op: Op,
    cond: Function,
    body: Function,
}

impl Loop {
    /// The `tf.While` ops of `module`, each after those in its functions.
    fn candidates(module: Op) -> Vec<Op> {
        let ops = callees_first(module).into_iter().flat_map(|function| function.walk());
        ops.filter(|op| op.is(tf::While)).collect()
    }

    fn new(op: Op) -> Option<Self> {
        let [cond, body] = callees(op)?.0.into_inner().ok()?;
        let is_simple =
            |f: Function| f.region(0).only_block().is_some_and(|b| b.terminator().is_some());
        let this = Self { op, cond, body };
        (is_simple(cond) && is_simple(body) && this.all_ops().all(may_overlap)).then_some(this)
    }

    /// All that the loop runs.
    fn all_ops(self) -> impl Iterator<Item = Op> {
        reachable([self.cond, self.body]).into_iter().flat_map(|function| function.region(0).walk())
    }

    /// What the body gives for the next round.
    fn next(self, index: usize) -> Value {
        self.body.returns().next().expect("the body has a return").operand(index)
    }

    fn is_invariant(self, index: usize) -> bool {
        Some(without_identities(self.next(index))) == self.body.arguments().get(index)
    }
}

/// Flow values order the ops on tensor arrays, and TensorFlow gives no order to random draws.
fn may_overlap(op: Op) -> bool {
    let has_body = |function: &Function| function.entry().is_some();
    is_stateless(op)
        || only_reads(op)
        || op.is(tf::Assert)
        || op.dialect_name() == "tf_mlrt"
        || ["tf.TensorArray", "tf.Random"].iter().any(|family| op.name().starts_with(family))
        || callees(op).is_some_and(|(functions, _)| functions.iter().all(has_body))
}

fn without_identities(mut value: Value) -> Value {
    while let Some(identity) = value.def_of(tf::Identity) {
        value = identity.operand(0);
    }
    value
}
