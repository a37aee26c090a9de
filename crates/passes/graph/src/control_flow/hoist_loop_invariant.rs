//! Moves ops that give the same value on every round out of `tf.WhileRegion` loops.
//!
//! A `"tf.Mul"(%a, %b)` in a loop's body, of values from outside, moves to just before the loop.
//! TensorFlow's pass also moves reads of variables that the function never writes; MLIR's
//! general pass does not.

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Editor, HashSet, Op, Result, Traits, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_functions(
    "tf-hoist-loop-invariant",
    "Moves invariant ops and reads out of loops.",
    run,
);

pub const GENERAL: Pass = Pass::on_any_op(
    "loop-invariant-code-motion",
    "Moves pure, invariant ops out of loop bodies.",
    |cx, root| {
        let is_pure =
            |op: Op| op.walk().all(|op| op.has(Traits::SPECULATABLE)) && op.has_no_effects();
        loops_in(root).for_each(|op| hoist(cx, op, &is_pure));
        // A flatbuffer's loop would have to carry the result of anything else.
        for op in root.walk_post_order().filter(|op| op.name() == "tfl.while") {
            hoist(cx, op, &|inner| inner.has(Traits::CONSTANT));
        }
        Ok(())
    },
);

type Variable = [Option<Attr>; 2];

fn loops_in(root: Op) -> impl Iterator<Item = Op> {
    root.walk_post_order().filter(|op| op.is(tf::WhileRegion))
}

fn variable(handle: Value) -> Option<Variable> {
    handle
        .def_of(tf::VarHandleOp)
        .map(|op| [op.attr(sym!("container")), op.attr(sym!("shared_name"))])
}

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    // A handle of unknown origin may be any variable.
    let others = function.walk().filter(|op| !op.is(tf::ReadVariableOp)).flat_map(Op::operands);
    let written: Option<HashSet<Variable>> =
        others.filter(|value| types::is_resource(value.ty())).map(variable).collect();
    let never_changes = |handle| {
        written
            .as_ref()
            .zip(variable(handle))
            .is_some_and(|(written, variable)| !written.contains(&variable))
    };
    let may_move = |op: Op| match op.kind() {
        tf::ReadVariableOp => never_changes(op.operand(0)),
        tf::VarHandleOp => variable(op.result(0))
            .is_some_and(|[_, name]| name.is_some_and(|name| name != "".into())),
        _ => op.info().is_registered() && op.has_no_effects(),
    };
    for op in loops_in(function) {
        hoist(cx, op, &may_move);
    }
    Ok(())
}

fn hoist(ed: &mut Editor, repeat: Op, may_move: &dyn Fn(Op) -> bool) {
    let region = repeat.region(1);
    for op in region.ops().filter(|op| !op.has(Traits::TERMINATOR)) {
        let is_fixed =
            |value: Value| !region.defines(value) || op.regions().any(|own| own.defines(value));
        if op.walk().flat_map(Op::operands).all(is_fixed) && may_move(op) {
            ed.move_before(op, repeat);
        }
    }
}
