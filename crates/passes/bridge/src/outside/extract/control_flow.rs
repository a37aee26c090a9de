//! Gives the host a mirror of each conditional or loop that has marked ops in it. The device
//! decides which way to go, and the mirror follows.

use super::transfer::Extraction;
use crate::outside::{is_in_marked, is_mapped, is_marked, marker};
use crate::prelude::*;
use crate::support::ops::end_of;

/// Each mirror is marked, so the level around it treats it like any other op of the host.
pub fn mirror_all(ed: &mut Editor, extraction: &mut Extraction<'_>) -> Result {
    let cluster = extraction.cluster;
    for op in cluster.walk_post_order().filter(|&op| op != cluster) {
        let inner = || op.regions().flat_map(|region| region.ops());
        if !inner().any(is_marked) || is_in_marked(op) {
            continue;
        }
        ensure!(
            op,
            matches!(op.kind(), tf::IfRegion | tf::WhileRegion),
            "cannot hold ops that are marked for outside compilation"
        );
        ensure!(op, !inner().any(is_mapped), "cannot hold ops of map_outside_compilation");
        ed.set_attr(op, sym!("is_stateless"), false);
        let mirror = op
            .kind()
            .at(op.loc())
            .attr(sym!("is_stateless"), false)
            .attr(marker(), "temp")
            .empty_regions(2);
        let mirror = if op.is(tf::IfRegion) {
            mirror
                .operand(op.operand(0))
                .attrs(op.attrs().filtered(|name, _| name.ends_with("_func_name")))
        } else {
            mirror.optional_attr(
                sym!("parallel_iterations"),
                op.attr_or_default(sym!("parallel_iterations")),
            )
        };
        let mirror = mirror.create(ed.before(op));
        extraction.mirrors.insert(mirror);
        let mut ends: Vec<Op> = mirror
            .regions()
            .map(|region| {
                let block = ed.add_block(region, []);
                tf::Yield.at(op.loc()).create(ed.at_end(block))
            })
            .collect();
        if op.is(tf::WhileRegion) {
            ends[0] = share_condition(ed, extraction, end_of(op.body()), ends[0]);
        }
        for (block, end) in holders::blocks(op).zip(ends) {
            extraction.move_marked(ed, block, end)?;
        }
    }
    Ok(())
}

/// Sends a loop's condition to its mirror. Gives the op that receives it.
fn share_condition(
    ed: &mut Editor,
    extraction: &mut Extraction<'_>,
    on_device: Op,
    on_host: Op,
) -> Op {
    let key = format!("while_condition_channel_{}", extraction.next_channel());
    let (loc, condition) = (on_host.loc(), on_device.operand(0));
    tf::XlaSendToHost
        .at(loc)
        .operand(condition)
        .attr(sym!("key"), key.as_str())
        .create(ed.before(on_device));
    let received = extraction.hosts[0].receive(ed.before(on_host), loc, &key, [condition.ty()]);
    ed.set_operands(on_host, received.results());
    received
}
