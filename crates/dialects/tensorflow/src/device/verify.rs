//! The rules of replication and parallel execution.

use tfmill_ir::{Op, OpKind, Result, Type, Verifier, ensure, shapes_compatible, sym};

use super::{ParallelExecute, Replicate, replica_operands};

pub(super) static VERIFIERS: &[(OpKind, Verifier)] =
    &[(ParallelExecute, parallel_execute), (Replicate, replicate)];

fn parallel_execute(op: Op) -> Result {
    ensure!(op, op.region_count() > 0, "must have at least one region.");
    let returned =
        || op.regions().filter_map(|region| region.entry()?.last()).flat_map(Op::operands);
    let (declared, found) = (op.result_count(), returned().count());
    let counts = format_args!(
        "number of output types ({declared}) must match the total number of outputs from all regions ({found})."
    );
    ensure!(op, declared == found, "{counts}");
    let types_match = returned().map(|value| value.ty()).eq(op.results().types());
    ensure!(
        op,
        types_match,
        "output types must be a concatenated list of output types for each regions."
    );
    Ok(())
}

fn compatible(a: Type, b: Type) -> bool {
    a.element() == b.element()
        && a.is_shaped() == b.is_shaped()
        && shapes_compatible(a.shape(), b.shape())
}

fn replicate(op: Op) -> Result {
    let n = op.int_attr(sym!("n")).unwrap_or(2) as usize;
    for (_, devices) in
        op.attr(sym!("devices")).and_then(|attr| attr.as_dict()).unwrap_or_default().iter()
    {
        let names =
            devices.as_array().filter(|names| names.iter().all(|name| name.as_bytes().is_some()));
        let Some(names) = names else {
            return Err(op.bare_error("expects 'devices' to be a map alias and device name list."));
        };
        ensure!(
            op,
            names.len() == n,
            "expects number of devices ({}) to be equal to 'n' ({n})",
            names.len()
        );
    }

    let (replicated, packed, arguments) =
        (op.operand_group(0).len(), op.operand_group(1).len(), op.body().arguments());
    ensure!(
        op,
        replicated % n == 0,
        "expects number of replicated inputs ({replicated}) to be evenly divisible by 'n' ({n})"
    );
    ensure!(
        op,
        arguments.len() == replicated / n + packed,
        "expects number of block arguments ({}) to be equal to number of replicated inputs ({replicated}) / 'n' ({n}) + number of packed inputs ({packed})",
        arguments.len()
    );
    let pairs = arguments.flat_map(|argument| {
        replica_operands(op, argument.index()).map(move |operand| (argument, operand))
    });
    for (position, (argument, operand)) in pairs.enumerate() {
        let (index, given, taken) = (argument.index(), operand.ty(), argument.ty());
        ensure!(
            op,
            compatible(given, taken),
            "expects operand {position} ('{given}') and block argument {index} ('{taken}') to have compatible types"
        );
    }

    let Some(end) = op.body().last() else { return Ok(()) };
    let (results, returned) = (op.result_count(), end.operand_count());
    ensure!(
        op,
        results == n * returned,
        "expects number of results ({results}) to be equal to 'n' * number of terminator operands ({n} * {returned})"
    );
    for (index, ty) in op.results().types().enumerate() {
        let source = index / n;
        ensure!(
            op,
            compatible(ty, end.operand(source).ty()),
            "incompatible types for result {index} and terminator operand {source}"
        );
    }
    Ok(())
}

pub(super) fn has_callee(op: Op) -> Result {
    let name =
        op.attr(sym!("func")).and_then(|attr| attr.as_symbol()).map_or("", |name| name.as_str());
    match op.callee() {
        Some(_) => Ok(()),
        None => Err(
            op.bare_error(format_args!("'func' attribute refers to an undefined function: {name}"))
        ),
    }
}
