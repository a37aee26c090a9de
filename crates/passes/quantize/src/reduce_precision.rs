//! Stores constants of 8 bits in 4, where their numbers fit. As in TensorFlow, their users are
//! not asked, so the verifier may refuse the result.
//!
//! `dense<[-8, 7]> : tensor<2xi8>` becomes `dense<[-8, 7]> : tensor<2xi4>`.

use tfmill_dialect_standard::arith;
use tfmill_ir::{Attr, Op, Result, Type, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass =
    Pass::on_functions("tfl-reduce-type-precision", "Narrows constants to 4 bits.", run);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for op in function
        .walk_post_order()
        .filter(|op| op.is(arith::Constant) && op.ty().element() == Type::i8())
    {
        let fits = |numbers: Vec<i64>| numbers.iter().all(|number| (-8..8).contains(number));
        if let Some(tensor) =
            op.result(0).constant_tensor().filter(|tensor| tensor.to_ints().is_some_and(fits))
        {
            let ty = op.ty().with_element(Type::int(4));
            cx.set_attr(op, sym!("value"), Attr::dense(ty, tensor));
            cx.set_type(op.result(0), ty);
        }
    }
    Ok(())
}
