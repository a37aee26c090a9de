//! Effects that depend on an op's operands or attributes.

use tfmill_ir::{Access, Attr, Effect, Effects, Op, OpInfo, Target, smallvec, sym};

use crate::{tf, types};

pub(super) fn attach_hook(info: &mut OpInfo) {
    info.effects_hook = match info.kind {
        tf::LegacyCall => Some(calls_function),
        tf::TPUExecute | tf::XlaLaunch | tf::_XlaRun => Some(runs_program),
        tf::TPUExecuteAndUpdateVariables => Some(updates_variables),
        tf::XlaCallModule => Some(calls_module),
        _ => return,
    };
}

fn declared(op: Op) -> Effects {
    let effect = |&(access, name)| Effect { access, target: Target::Resource(name) };
    op.info().effects.iter().map(effect).collect()
}

fn handles(op: Op) -> impl Iterator<Item = Target> {
    op.operands().filter(|operand| types::is_resource(operand.ty())).map(Target::Value)
}

/// A compiled program may read and write any variable that it is given.
fn runs_program(op: Op) -> Option<Effects> {
    let mut effects = declared(op);
    for target in handles(op) {
        effects.extend([Access::Read, Access::Write].map(|access| Effect { access, target }));
    }
    Some(effects)
}

fn updates_variables(op: Op) -> Option<Effects> {
    let mut effects = declared(op);
    let updates = op.ints_attr(sym!("device_var_updates_indices"))?;
    for (target, update) in handles(op).zip(updates) {
        effects.push(Effect { access: Access::Read, target });
        effects.extend((update != -1).then_some(Effect { access: Access::Write, target }));
    }
    Some(effects)
}

/// Unlike the partitioned calls, this one has no stateful twin: only its function tells.
fn calls_function(op: Op) -> Option<Effects> {
    let is_stateful = op.callee().is_some_and(|f| f.has_attr(sym!("tf.signature.is_stateful")));
    (!is_stateful).then(|| smallvec![])
}

/// A module that calls back into TensorFlow functions may do anything.
fn calls_module(op: Op) -> Option<Effects> {
    let functions = op.attr(sym!("function_list")).and_then(Attr::as_array).unwrap_or_default();
    functions.is_empty().then(|| smallvec![])
}

/// Whether copies of `op` may stand in for it. A random op's state belongs to the op itself, so
/// each copy would repeat the same numbers.
pub fn can_duplicate(op: Op) -> bool {
    if op.info().has_tag("cannot_duplicate") {
        return false;
    }
    op.has_no_effects() || op.bool_attr(sym!("is_stateless")).unwrap_or(op.info().is_registered())
}
