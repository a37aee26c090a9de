//! Spells a constant that repeats one number as a broadcast: `[7, 7, 7]` becomes `broadcast_in_dim(7)`.

use tfmill_dialect_hlo::mhlo;
use tfmill_ir::{Attr, Editor, Op};
use tfmill_rewrite::Pass;

use crate::make::Make;

pub const PASS: Pass = Pass::on_module(
    "unfold-splat-constant-pass",
    "Spells constants that repeat one number as broadcasts.",
    |cx, module| {
        module
            .walk_post_order()
            .filter(|op| op.is(mhlo::Constant))
            .for_each(|op| _ = unfold(cx, op));
        Ok(())
    },
);

fn unfold(ed: &mut Editor, op: Op) -> Option<()> {
    let element = Some(op.ty().element()).filter(|ty| ty.is_int() || ty.is_float())?;
    let tensor = op.result(0).constant_tensor().filter(|all| all.is_splat() && all.len() > 1)?;
    let scalar = Attr::dense(tfmill_ir::Type::tensor(&[], element), tensor.splat_to(&[])?);
    let mut make = Make::before(ed, op);
    let scalar = make.constant(scalar);
    let spread = make.broadcast(scalar, &[], op.ty(), None);
    make.finish(spread)
}
