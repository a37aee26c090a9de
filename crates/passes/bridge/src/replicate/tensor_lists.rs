//! Gives each use of a new tensor list a list of its own, so that each can have its own shape.

use crate::prelude::*;

pub const PASS: Pass = Pass::on_functions(
    "tf-replicate-tensor-list-init-ops",
    "Makes a new tensor list for each use.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for list in function
        .walk_post_order()
        .filter(|op| matches!(op.kind(), tf::TensorListReserve | tf::EmptyTensorList))
    {
        for operand in list.result(0).uses().collect::<Vec<_>>() {
            let copy = cx.before(list).clone_op(list, &mut Mapping::new());
            cx.set_use(operand, copy.result(0));
        }
    }
    Ok(())
}
