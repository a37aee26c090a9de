//! Ops that name a function.

use tfmill_ir::{Attr, Op, Result, Type, sym};

use super::Table;
use crate::tf;

pub(super) static SYMBOL_VERIFIERS: Table = &[
    (tf::BatchFunction, batch_function),
    (tf::LegacyCall, legacy_call),
    (tf::PartitionedCall, partitioned_call),
    (tf::StatefulPartitionedCall, partitioned_call),
    (tf::TPUPartitionedCall, partitioned_call),
    (tf::XlaCallModule, call_module),
];

/// The inputs and results of the function that `reference` names.
pub(super) fn signature(op: Op, reference: Attr) -> Option<(&'static [Type], &'static [Type])> {
    op.resolve(reference)?.type_attr(sym!("function_type"))?.signature()
}

fn undefined(op: Op, function: impl std::fmt::Display) -> tfmill_ir::Diagnostic {
    op.bare_error(format_args!("'f' attribute refers to an undefined function: {function}"))
}

fn partitioned_call(op: Op) -> Result {
    let Some(callee) = op.attr(sym!("f")) else { return Ok(()) };
    let expected = signature(op, callee).ok_or_else(|| undefined(op, callee))?.0.len();
    match op.operand_group(0).len() {
        given if given == expected => Ok(()),
        given => Err(op.bare_error(format_args!(
            "argument count mismatch: 'args' has {given} arguments, but '{callee}' expects {expected}"
        ))),
    }
}

fn legacy_call(op: Op) -> Result {
    let Some((callee, name)) = callee_and_name(op) else { return Ok(()) };
    let expected = signature(op, callee).ok_or_else(|| undefined(op, name))?.0.len();
    match op.operand_count() {
        given if given == expected => Ok(()),
        given => Err(op.bare_error(format_args!(
            "argument count mismatch: 'args' has {given} argument(s), but '{name}' expects {expected}"
        ))),
    }
}

fn batch_function(op: Op) -> Result {
    let Some((callee, name)) = callee_and_name(op) else { return Ok(()) };
    signature(op, callee).map(drop).ok_or_else(|| undefined(op, name))
}

fn callee_and_name(op: Op) -> Option<(Attr, tfmill_ir::Name)> {
    let callee = op.attr(sym!("f"))?;
    Some((callee, callee.as_symbol()?))
}

fn call_module(op: Op) -> Result {
    for &function in op.attr(sym!("function_list")).and_then(Attr::as_array).unwrap_or_default() {
        let is_defined = signature(op, function).is_some();
        tfmill_ir::ensure!(op, is_defined, "refers to an undefined function: {function}");
    }
    Ok(())
}
