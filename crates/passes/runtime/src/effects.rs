//! What the serving passes ask about effects and resources.

use tfmill_analysis::ResourceIdentity;
use tfmill_analysis::handle_flow::{HandleFlow, callees};
use tfmill_dialect_tensorflow::tf::registry::is_stateful;
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Access, HashSet, Op, Traits, Use, Value};

/// Whether the op, apart from its regions and callees, computes only from its operands.
pub fn is_stateless(op: Op) -> bool {
    op.has(Traits::TERMINATOR)
        || op.has_no_effects()
        || looks_up_resource(op)
        || matches!(op.kind(), tf::IfRegion | tf::CaseRegion | tf::WhileRegion)
        || (is_stateful(op.kind()) == Some(false) && !op.operands().types().any(is_mutable))
}

fn is_mutable(ty: tfmill_ir::Type) -> bool {
    types::is_resource(ty) || types::drop_ref(ty) != ty
}

pub fn looks_up_resource(op: Op) -> bool {
    matches!(op.kind(), tf::VarHandleOp | tf::HashTableV2)
}

pub fn only_reads(op: Op) -> bool {
    op.effects().is_some_and(|all| {
        !all.is_empty() && all.iter().all(|effect| effect.access == Access::Read)
    })
}

pub fn handles(op: Op) -> impl Iterator<Item = Value> {
    op.operands().filter(|value| types::is_resource(value.ty()))
}

/// Every handle to a resource that one of `ops` may write.
pub fn written_handles(module: Op, ops: impl Iterator<Item = Op>) -> HashSet<Value> {
    let flow = HandleFlow::new(module);
    let writers = ops.filter(|&op| !is_stateless(op) && !only_reads(op) && callees(op).is_none());
    let operands = writers.flat_map(Op::operand_uses).map(Use::value);
    let sources = flow.sources(operands.filter(|value| types::is_resource(value.ty())));

    // Placement may not have run, so a device does not tell resources apart.
    let name = |handle| ResourceIdentity::of(handle).map(|id| (id.container, id.shared_name));
    let names: HashSet<_> = sources.iter().copied().filter_map(name).collect();
    let is_namesake = |&handle: &Value| name(handle).is_some_and(|name| names.contains(&name));
    let namesakes = module.walk().flat_map(Op::results).filter(is_namesake);
    let mut written = HashSet::default();
    for root in namesakes.chain(sources) {
        if written.insert(root) {
            written.extend(flow.aliases(root));
        }
    }
    written
}
