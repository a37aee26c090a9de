//! Finds the ops that give the same results in every call, once the initializers have run.

use tfmill_analysis::handle_flow::HandleFlow;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, HashSet, Op, Value, sym};

pub struct Invariants {
    /// The container and name of each resource that a call may write. `None` stands for any.
    written: HashSet<Option<[&'static str; 2]>>,
}

impl Invariants {
    /// `serving` are the functions that may run after the initializers.
    pub fn new(module: Op, serving: &[Function]) -> Self {
        let flow = HandleFlow::new(module);
        let is_written = |handle: &Value| {
            let aliases = flow.aliases(*handle);
            !aliases
                .iter()
                .flat_map(|&alias| flow.final_uses(alias))
                .all(|operand| only_reads(operand.user()))
        };
        let made = serving.iter().flat_map(|f| f.walk()).filter(|&op| identity(op).is_some());
        let given = serving.iter().filter(|f| f.is_public()).flat_map(|f| f.arguments());
        let handles =
            made.flat_map(Op::results).chain(given).filter(|value| types::is_resource(value.ty()));
        Self { written: handles.filter(is_written).map(|handle| identity(handle.def()?)).collect() }
    }

    /// The invariant ops of the function's top level, in order.
    pub fn of(&self, function: Function) -> Vec<Op> {
        let (mut found, mut known) = (Vec::new(), HashSet::default());
        for op in function.body().body_ops() {
            if op.operands().all(|value| known.contains(&value)) && self.allows(op) {
                known.extend(op.results());
                found.push(op);
            }
        }
        found
    }

    fn allows(&self, op: Op) -> bool {
        let mut takes_function = false;
        op.for_each_symbol_ref(&mut |_| takes_function = true);
        if op.dialect_name() != "tf"
            || op.region_count() > 0
            || takes_function
            || op.is(tf::_TfrtGetResource)
        {
            return false;
        }
        let is_read_only = |handle: Value| {
            let name = handle.def().and_then(identity);
            name.is_some() && !self.written.contains(&name) && !self.written.contains(&None)
        };
        let mut handles = op.operands().filter(|value| types::is_resource(value.ty())).peekable();
        match handles.peek() {
            Some(_) => only_reads(op) && handles.all(is_read_only),
            None => identity(op).is_some() || op.has_no_effects(),
        }
    }
}

/// For an op that looks a resource up by name.
pub fn identity(op: Op) -> Option<[&'static str; 2]> {
    const ANONYMOUS: &str = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";
    let text = |name| op.attr_or_default(name).and_then(Attr::as_str).unwrap_or_default();
    let name = [text(sym!("container")), text(sym!("shared_name"))];
    (matches!(op.kind(), tf::VarHandleOp | tf::HashTableV2) && name[1] != ANONYMOUS).then_some(name)
}

fn only_reads(op: Op) -> bool {
    // A batch hands its operands to its function, and the flow of handles follows them there.
    op.is(tf::BatchFunction) || crate::effects::only_reads(op)
}
