//! The nodes of a loop's frame, by their role.

use tfmill_dialect_tensorflow::executor::{
    self, Enter, Exit, Island, LoopCond, Merge, NextIterationSource,
};
use tfmill_dialect_tensorflow::types;
use tfmill_ir::{Access, HashSet, Op, Result, Value, sym};

use super::scopes::{Placement, Scope, Step, is_loop_switch, loop_inputs, needed_by, unsupported};

pub struct Variable {
    pub merge: Op,
    pub first: Value,
    pub next: Value,
}

pub struct Loop {
    pub condition: Op,
    pub enters: Vec<Op>,
    pub variables: Vec<Variable>,
    pub exits: Vec<Op>,
    /// What computes the condition.
    pub header: Vec<Op>,
    /// The part of `header` that the body uses, and therefore computes again.
    pub repeated: Vec<Op>,
    pub body: Vec<Op>,
    pub body_scope: Option<Scope>,
}

impl Loop {
    /// `None` for `Enter`s that lead to nothing.
    pub fn of(placement: &Placement, frame: Scope, nodes: &[Op]) -> Result<Option<Self>> {
        let is_own = |node: Op| placement.place(node).member == frame;
        let Some(condition) = nodes.iter().copied().find(|&node| node.is(LoopCond) && is_own(node))
        else {
            return match nodes.iter().find(|node| !node.is(Enter)) {
                Some(&node) => Err(unsupported(node, "a loop has no condition")),
                None => Ok(None),
            };
        };
        let (enters, variables, exits, header, repeated, body, body_scope) = Default::default();
        let mut parts =
            Self { condition, enters, variables, exits, header, repeated, body, body_scope };
        for &node in nodes {
            let inner = placement.child_toward(frame, placement.place(node).member);
            match (node.kind(), loop_inputs(node)) {
                _ if inner.is_some_and(|inner| placement.step(inner) == Step::Body) => {
                    parts.body_scope = inner;
                    parts.body.push(node);
                }
                _ if inner.is_some() => parts.header.push(node),
                (Merge, Some((enter, source))) => {
                    parts.variables.push(Variable::of(node, enter, source)?)
                }
                (Enter, _) => parts.enters.push(check_enter(node)?),
                (Exit, _) => parts.exits.push(node),
                (NextIterationSource, _) => {}
                _ => parts.header.push(node),
            }
        }

        // A loop's Switch waits for the condition, but passes on only its first input.
        let header: HashSet<Op> = parts.header.iter().copied().collect();
        let used = parts.body.iter().flat_map(|&node| {
            let count = if is_loop_switch(node) { 1 } else { usize::MAX };
            node.walk().flat_map(Op::operands).take(count).filter(|value| value.ty().is_tensor())
        });
        let needed = needed_by(used.filter_map(Value::def), |node| !header.contains(&node));
        parts.repeated =
            parts.header.iter().copied().filter(|node| needed.contains(node)).collect();
        // Were the condition to write, the body would compute something else the second time.
        let has_effects = |allowed: &[Access], node: Op| {
            let is_harmless = |op: Op| {
                op.all_effects(|effects| {
                    effects.iter().all(|effect| allowed.contains(&effect.access))
                })
            };
            node.is(Island) && !node.body().body_ops().all(is_harmless)
        };
        let reads_again = parts.repeated.iter().any(|&node| has_effects(&[], node));
        match parts.header.iter().find(|&&node| reads_again && has_effects(&[Access::Read], node)) {
            Some(&node) => Err(unsupported(node, "a loop's body uses what its condition changes")),
            None => Ok(Some(parts)),
        }
    }

    pub fn parallel_iterations(&self) -> i64 {
        self.enters
            .iter()
            .find_map(|enter| enter.int_attr(sym!("parallel_iterations")))
            .unwrap_or(1)
            .max(1)
    }
}

/// A value that is there for the first iteration only must start a variable.
fn check_enter(enter: Op) -> Result<Op> {
    match enter.flag(sym!("is_constant"))
        || enter.result(0).users().all(|user| loop_inputs(user).is_some())
    {
        true => Ok(enter),
        false => {
            Err(unsupported(enter, "an Enter is neither constant nor the start of a variable"))
        }
    }
}

impl Variable {
    fn of(merge: Op, enter: Op, source: Op) -> Result<Self> {
        let next = executor::sink_of(source).map(|sink| sink.operand(1));
        match next.filter(|_| merge.result(1).is_unused() && !types::is_ref(merge.result(0).ty())) {
            Some(next) => Ok(Self { merge, first: enter.operand(0), next }),
            None => Err(unsupported(
                merge,
                "a loop's variable is a reference, or its Merge's index is used",
            )),
        }
    }
}
