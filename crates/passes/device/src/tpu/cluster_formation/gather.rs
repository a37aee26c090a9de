//! Clears the way for a computation's ops to be moved down to the last of them.

use std::iter::successors;

use tfmill_analysis::SideEffects;
use tfmill_dialect_tensorflow::device::regions::used_values;
use tfmill_ir::{Editor, HashMap, HashSet, Op, SmallVec, Value};

/// Moves the ops that lie among `members` and depend on them to after the last one. An op that
/// the members also depend on stays, with a warning.
pub fn make_room(ed: &mut Editor, members: &[Op], effects: &SideEffects) {
    let (first, last) = (members[0], members[members.len() - 1]);
    let inside: HashSet<Op> = members.iter().copied().collect();
    let span: Vec<Op> = successors(Some(first), |op| op.next().filter(|_| *op != last)).collect();

    // Each dependent, with the member that it depends on and how.
    let mut causes: HashMap<Op, (Op, &str)> = HashMap::default();
    let mut dependents = Vec::new();
    for &op in span.iter().filter(|op| !inside.contains(op)) {
        let cause = sources(op, effects).into_iter().find_map(|(source, how)| {
            if inside.contains(&source) {
                Some((source, how))
            } else {
                causes.get(&source).copied()
            }
        });
        if let Some(cause) = cause {
            causes.insert(op, cause);
            dependents.push(op);
        }
    }
    if dependents.is_empty() {
        return;
    }

    let mut needed = inside;
    for &op in span.iter().rev() {
        if needed.contains(&op) {
            needed.extend(sources(op, effects).into_iter().map(|(source, _)| source));
        }
    }
    let mut anchor = last;
    for op in dependents {
        if needed.contains(&op) {
            let (member, how) = causes[&op];
            ed.emit(op.warning(format!(
                "Op has cyclic dependency with a compilation cluster:\nThe cluster depends on\n{}\n\
                 which is outside of cluster, but itself depends (via {how}) on\n{}\n\
                 which is inside the cluster.\n",
                op.name(),
                member.name()
            )));
        } else {
            ed.move_after(op, anchor);
            anchor = op;
        }
    }
}

/// The ops of the same block that must run before `op`, and why.
fn sources(op: Op, effects: &SideEffects) -> SmallVec<[(Op, &'static str); 4]> {
    let data = used_values(op).filter_map(Value::def).map(|source| (source, "data"));
    // The analysis knows the ops in a cluster formed earlier, but not the cluster.
    let ordered = op.walk().flat_map(|inner| effects.predecessors(inner));
    let control = (ordered.filter(|before| !before.is_erased()))
        .filter_map(|&before| op.block()?.ancestor_of(before))
        .map(|source| (source, "control"));
    data.chain(control).collect()
}
