//! Canonical forms: graphs that need no executor, and nodes that do nothing.

use tfmill_ir::{Editor, Folded, Folder, Op, OpKind, Rule, rule};

use super::{ControlTrigger, Graph, Island, control_result, data_operands, terminator};

pub(super) static FOLDERS: &[(OpKind, Folder)] = &[(Island, forward_only_control)];

pub(super) static RULES: &[Rule] = &[
    rule(Graph, unwrap_graph),
    rule(Island, drop_idle_node),
    rule(Island, forward_only_value),
    rule(ControlTrigger, drop_idle_node),
];

fn is_empty(island: Op) -> bool {
    island.regions().all(|region| region.ops().nth(1).is_none())
}

/// A graph of one island, or of none, is just its ops.
fn unwrap_graph(ed: &mut Editor, graph: Op) -> Option<()> {
    let fetch = terminator(graph);
    let island = fetch.prev();
    if island.is_some_and(|island| !island.is(Island) || island.prev().is_some()) {
        return None;
    }
    let results = data_operands(fetch).map(|value| match island {
        Some(island) if value.def() == Some(island) => terminator(island).operand(value.index()),
        _ => value,
    });
    let results: Vec<_> = results.collect();
    if let Some(island) = island {
        ed.quietly(|ed| island.body().body_ops().for_each(|op| ed.move_before(op, graph)));
    }
    ed.replace_op(graph, results);
    Some(())
}

/// A node that waits for nothing and does nothing need not be waited for.
fn drop_idle_node(ed: &mut Editor, node: Op) -> Option<()> {
    (node.operand_count() == 0 && node.result_count() == 1 && is_empty(node)).then_some(())?;
    let control = control_result(node);
    while let Some(user) = control.users().next() {
        ed.quietly(|ed| ed.retain_operands(user, |_, operand| operand != control));
    }
    ed.erase(node);
    Some(())
}

fn forward_only_value(ed: &mut Editor, island: Op) -> Option<()> {
    let is_plain = island.operand_count() == 0
        && island.result_count() == 2
        && control_result(island).is_unused();
    (is_plain && is_empty(island)).then_some(())?;
    ed.replace_all_uses(island.result(0), terminator(island).operand(0));
    ed.erase(island);
    Some(())
}

fn forward_only_control(_: &mut Editor, island: Op) -> Option<Folded> {
    (island.operand_count() == 1 && island.result_count() == 1 && is_empty(island))
        .then(|| island.operand(0).into())
}
