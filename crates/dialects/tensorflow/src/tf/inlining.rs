//! The dialect's answers to the inliner.

use tfmill_ir::schema::Inlining;
use tfmill_ir::{Editor, Op, Region, sym};

use super::device_name::DeviceName;
use crate::tf;

pub(super) const INLINING: Inlining = Inlining {
    allows_call,
    allows_region,
    allows_op: |op, is_copied| !is_copied || tf::can_duplicate(op),
    cast: |ed, value, ty, loc| {
        (ty.is_tensor() && value.ty().is_tensor()).then(|| tf::cast(ed, loc, value, ty))
    },
    on_inlined: Some(inherit_device),
};

/// Calls that run the function somewhere else stay calls.
fn allows_call(call: Op, callee: Op) -> bool {
    !matches!(call.kind(), tf::TPUPartitionedCall | tf::RemoteCall)
        && !callee.flag(sym!("tf._noinline"))
}

fn allows_region(target: Region, source: Region) -> bool {
    let owner = target.parent().map(Op::kind);
    matches!(owner, Some(tf::CaseRegion | tf::IfRegion | tf::WhileRegion))
        && source.only_block().is_some()
}

/// An inlined op runs where the call did, as far as its own device leaves that open.
fn inherit_device(ed: &mut Editor, call: Op, inlined: Op) {
    let Some(outer) = call.str_attr(sym!("device")).filter(|name| !name.is_empty()) else { return };
    for op in inlined.walk().filter(|op| op.dialect_name() == "tf") {
        let own = op.str_attr(sym!("device")).unwrap_or_default();
        if own.is_empty() {
            ed.set_attr(op, sym!("device"), outer);
        } else if let (Some(own), Some(outer)) = (DeviceName::parse(own), DeviceName::parse(outer))
        {
            ed.set_attr(op, sym!("device"), own.or(outer).to_string());
        }
    }
}
