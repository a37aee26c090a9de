//! Moves the ops that are the same in every replica to before the replicate.
//!
//! All replicas of an input have one shape, so `Shape(%input)` becomes `Shape` of the first.

use crate::prelude::*;

pub const PASS: Pass = Pass::on_functions(
    "tf-replicate-invariant-op-hoisting",
    "Hoists what is the same in all replicas.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for replicate in ops_of_kind(function, device::Replicate) {
        let aliases = replicate.attr(sym!("devices")).and_then(Attr::as_dict).unwrap_or_default();
        let is_on_alias =
            |op: Op| device_of(op).is_some_and(|name| aliases.contains(Name::new(name)));
        for shape in ops_of_kind(replicate, tf::Shape)
            .into_iter()
            .filter(|shape| !shape.ancestors().any(is_on_alias))
        {
            use_first_replica(cx, replicate, shape);
        }
        // The resources of the ops that stay, and whether any of those may write them.
        let mut held: HashMap<Value, bool> = HashMap::default();
        for op in replicate.body().body_ops() {
            let may_write =
                !matches!(op.kind(), tf::ReadVariableOp | tf::VariableShape | tf::Identity);
            let varies = |value: Value| {
                value.block() == Some(replicate.body())
                    || held.get(&value).is_some_and(|&is_written| is_written || may_write)
            };
            if !op
                .walk()
                .any(|inner| is_on_alias(inner) || inner.is(tf::_TPUDeviceOrdinalPlaceholder))
                && !used_values(op).any(varies)
            {
                cx.move_before(op, replicate);
            } else {
                for handle in used_values(op).filter(|value| types::is_resource(value.ty())) {
                    *held.entry(handle).or_default() |= may_write;
                }
            }
        }
    }
    Ok(())
}

fn use_first_replica(ed: &mut Editor, replicate: Op, shape: Op) -> Option<()> {
    let first = |value: Value| {
        holders::replicate_of(value)
            .filter(|&owner| owner == replicate)
            .and_then(|_| device::replica_operands(replicate, value.index()).get(0))
    };
    if let Some(input) = first(shape.operand(0)) {
        ed.set_operand(shape, 0, input);
    } else {
        let variable = first(shape.operand(0).def_of(tf::ReadVariableOp)?.operand(0))?;
        tf::VariableShape.at(shape.loc()).operand(variable).replace(ed, shape);
    }
    Some(())
}
