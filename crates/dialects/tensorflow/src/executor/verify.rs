//! The rules of graphs, islands and TF1 control flow.

use tfmill_ir::{Op, OpKind, Result, Type, Verifier, ensure, sym};

use super::*;
use crate::types;

pub(super) static VERIFIERS: &[(OpKind, Verifier)] = &[
    (Graph, graph),
    (Island, island),
    (Switch, switch),
    (SwitchN, switch_n),
    (Merge, merge),
    (Enter, forwards_data),
    (Exit, forwards_data),
    (NextIterationSource, source),
    (NextIterationSink, sink),
];

pub(super) fn control_last(op: Op) -> Result {
    let first_control = data_operands(op).len();
    let Some(stray) = op.operands().skip(first_control).position(|value| !is_control(value)) else {
        return Ok(());
    };
    let found = op.error(format_args!(
        "found non-control operand #{} after control operand",
        first_control + stray
    ));
    Err(found.followed_by(
        op.error(
            "failed to verify that all control inputs must appear after any non-control input",
        ),
    ))
}

fn graph(graph: Op) -> Result {
    for op in graph.body().ops() {
        ensure!(
            op,
            op.kind().info().dialect_name == DIALECT.name,
            "unallowed inside a tf_executor.graph region"
        );
        ensure!(op, !op.is(Graph), "unallowed directly inside another tf_executor.graph");
    }
    let fetch = terminator(graph);
    ensure!(fetch, fetch.is(Fetch), "invalid tf_executor.graph terminator, fetch expected");
    ensure!(
        fetch,
        fetch.operand_count() >= graph.result_count(),
        "does not have enough operands to cover the graph returned values"
    );
    for (index, operand) in fetch.operands().enumerate() {
        let result = graph.results().get(index);
        if is_control(operand) {
            ensure!(
                fetch,
                result.is_none(),
                "operand #{index} is a control type, can't be bound to a graph result"
            );
            break;
        }
        let Some(result) = result else {
            return Err(
                fetch.error(format_args!("operand #{index} does not have a graph results to bind"))
            );
        };
        let (wanted, found) = (result.ty(), operand.ty());
        ensure!(
            fetch,
            wanted == found,
            "operand #{index} type mismatch graph results ('{wanted}' != '{found}')"
        );
    }
    Ok(())
}

fn island(island: Op) -> Result {
    ensure!(island, island.body().argument_count() == 0, "expects body without any arguments");
    let (end, outputs) = (terminator(island), data_results(island));
    ensure!(end, end.is(Yield), "invalid tf_executor.island terminator, yield expected");
    let (yielded, returned) = (end.operand_count(), outputs.len());
    ensure!(end, yielded == returned, "has {yielded} operand, but island returns {returned}");
    for (index, (operand, output)) in end.operands().zip(outputs.clone()).enumerate() {
        ensure!(end, operand.ty() == output.ty(), "operand #{index} type mismatch island results");
    }
    match outputs.into_iter().position(is_control) {
        Some(index) => Err(end.error(format_args!("unexpected control type for operand #{index}"))),
        None => Ok(()),
    }
}

/// Whether data of one type may leave a node as the other.
fn broadcastable(data: Type, result: Type) -> bool {
    let (data, result) = (types::drop_ref_and_subtypes(data), types::drop_ref_and_subtypes(result));
    data.element() == result.element()
        && types::broadcast_type(data, result, data.element()).is_some()
}

fn switch(op: Op) -> Result {
    for (result, name) in op.results().zip(["true", "false"]) {
        let is_fit = broadcastable(op.operand(0).ty(), result.ty());
        ensure!(
            op,
            is_fit,
            "failed to verify that data operand must be broadcastable to {name} result"
        );
    }
    Ok(())
}

fn forwards_data(op: Op) -> Result {
    let is_fit = op.operand(0).ty() == op.ty() || broadcastable(op.operand(0).ty(), op.ty());
    ensure!(op, is_fit, "failed to verify that data operand must be broadcastable to result");
    Ok(())
}

/// A reference can come out only if the same reference went in.
fn keeps_reference(op: Op, data: Type, output: Type) -> Result {
    let is_kept = !types::is_ref(output) || data.element() == output.element();
    ensure!(
        op,
        is_kept,
        "expects same operand and output element type but got '{data}' vs '{output}'"
    );
    Ok(())
}

fn switch_n(op: Op) -> Result {
    let (wanted, found) =
        (op.int_attr(sym!("num_outs")).unwrap_or_default(), data_results(op).len());
    ensure!(op, wanted == found as i64, "expect `num_outs` ({wanted}) results but got {found}");
    let data = op.operand(0).ty();
    ensure!(op, data.is_tensor(), "expects data operand to have tensor type but got '{data}'");
    for output in data_results(op).types() {
        ensure!(op, output.is_tensor(), "expects outputs to have tensor type but got '{output}'");
        keeps_reference(op, data, output)?;
        let rule = "expects data operand to be broadcastable with all output types";
        ensure!(op, broadcastable(data, output), "{rule} but got '{data}' vs '{output}'");
    }
    Ok(())
}

fn merge(op: Op) -> Result {
    ensure!(op, op.operand_count() > 0, "expects at least one operand");
    ensure!(op, !is_control(op.operand(0)), "expects a non-control input");
    let output = op.ty();
    for data in data_operands(op).types() {
        ensure!(op, data.is_tensor(), "expects data operands to have tensor type but got '{data}'");
        keeps_reference(op, data, output)?;
        let rule = "expects all operands to be broadcastable with output type";
        ensure!(op, broadcastable(data, output), "{rule} but got '{data}' vs '{output}'");
    }
    Ok(())
}

fn source(op: Op) -> Result {
    let token = op.result(1);
    ensure!(op, token.has_one_use(), "expects a single user for produced token");
    ensure!(
        op,
        token.users().all(|user| user.is(NextIterationSink)),
        "token should be consumed by a sink op"
    );
    Ok(())
}

fn sink(op: Op) -> Result {
    let Some(source) = op.operand(0).def() else {
        return Err(op.error(
            "expects a token directly produced by a tf_executor.NextIteration.Source op: ",
        ));
    };
    ensure!(
        op,
        source.is(NextIterationSource),
        "expects a token produced by a tf_executor.NextIteration.Source op: "
    );
    let (input, output) = (op.operand(1).ty(), source.ty());
    ensure!(
        op,
        input == output,
        "input type '{input}' mismatch the tf_executor.NextIteration.Source output type: '{output}'"
    );
    Ok(())
}
