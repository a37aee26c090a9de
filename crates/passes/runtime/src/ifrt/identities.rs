//! Bypasses `tf.Identity` and `tf.IdentityN`, unless they carry a sharding.
//!
//! `"tf.Neg"("tf.Identity"(%x))` becomes `"tf.Neg"(%x)`.

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Op, Result, Traits, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass =
    Pass::on_functions("tf-identity-propagation", "Bypasses identities without a sharding.", run);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let is_plain = |op: &Op| {
        matches!(op.kind(), tf::Identity | tf::IdentityN) && !op.has_attr(sym!("_XlaSharding"))
    };
    for op in function.walk_post_order().filter(is_plain) {
        // The identity of a reference is a read.
        let pairs =
            op.results().zip(op.operands()).filter(|(_, x)| types::drop_ref(x.ty()) == x.ty());
        for (result, operand) in pairs {
            let takes_any_shape =
                |user: Op| user.dialect_name() == "tf" && !user.has(Traits::TERMINATOR);
            cx.replace_uses_if(result, operand, |place| {
                result.ty() == operand.ty() || takes_any_shape(place.user())
            });
        }
        if op.is_unused() {
            cx.erase(op);
        }
    }
    Ok(())
}
