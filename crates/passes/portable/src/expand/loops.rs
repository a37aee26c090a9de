//! Gives the buffers of a loop their final shape before it starts, since in StableHLO a loop
//! cannot change a shape.
//!
//! A tensor list with items of a dynamic size starts narrow, and its first write widens it. A copy
//! of the body in front of the loop shows to what. Only the shapes of that copy are used, so a
//! consumer drops it once it knows them.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Editor, Mapping, Op, Value};
use tfmill_passes_lowering::build::Build;
use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::on_functions(
    "mill-presize-loop-buffers",
    "Widens tensor lists before their loops.",
    |cx, function| {
        function
            .walk_post_order()
            .filter(|op| op.is(tf::WhileRegion))
            .for_each(|op| _ = presize(cx, op));
        Ok(())
    },
);

fn source(mut value: Value) -> Option<Op> {
    while let Some(op) = value.def().filter(|op| matches!(op.kind(), tf::Cast | tf::Identity)) {
        value = op.operand(0);
    }
    value.def()
}

/// Whether each round pads this value and then writes into it.
fn grows(next: Value) -> bool {
    let write = source(next).filter(|op| op.is(tf::XlaDynamicUpdateSlice));
    write.and_then(|write| source(write.operand(0))).is_some_and(|op| op.is(tf::Pad))
}

fn presize(ed: &mut Editor, op: Op) -> Option<()> {
    let body = op.region(1).only_block()?;
    let next = body.last()?.operands().to_vec();
    let buffers: Vec<usize> = (0..next.len()).filter(|&index| grows(next[index])).collect();
    (!buffers.is_empty() && body.body_ops().all(Op::has_no_effects)).then_some(())?;
    let mut first_round = Mapping::new();
    first_round.insert_all(body.arguments(), op.operands());
    body.body_ops().for_each(|inner| _ = ed.before(op).clone_op(inner, &mut first_round));

    let b = Build::before(ed, op);
    for index in buffers {
        let (start, wide) = (op.operand(index), first_round.lookup(next[index]));
        // The length is left alone: a list that grows longer has no fixed shape anyway.
        let lacking = |(axis, (wanted, own))| {
            [b.int(0), if axis == 0 { b.int(0) } else { b.sub(wanted, own) }]
        };
        let amounts: Vec<Value> =
            b.sizes(wide).into_iter().zip(b.sizes(start)).enumerate().flat_map(lacking).collect();
        let padded = b.typed(
            b.op(tf::Pad, &[start, b.reshape(b.vector(&amounts), &[-1, 2])]),
            op.result(index).ty(),
        );
        b.edit(|ed| ed.set_operand(op, index, padded));
    }
    Some(())
}
