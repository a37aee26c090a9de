//! Turns `tf.While` into `tfl.while`, whose regions call the same functions.
//!
//! `"tf.While"(%x) {cond = @c, body = @b}` becomes `"tfl.while"(%x) ({ call @c }, { call @b })`.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Op, Result, Visibility, sym};
use tfmill_rewrite::{Pass, PassContext};

use super::fill_with_call;

pub const PASS: Pass =
    Pass::on_module("tfl-legalize-tf-while", "Turns tf.While into tfl.while.", run);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let loops: Vec<Op> = module.walk().filter(|op| op.is(tf::While)).collect();
    for op in loops {
        let [Some(cond), Some(body)] =
            [sym!("cond"), sym!("body")].map(|name| Function::named_by(op, name))
        else {
            continue;
        };
        let new = tfl::While.at(op.loc()).operands(op.operands()).empty_regions(2);
        let new = new.attr(sym!("is_stateless"), op.flag(sym!("is_stateless"))).replace(cx, op);
        for (region, callee) in new.regions().zip([cond, body]) {
            fill_with_call(cx, region, new.loc(), callee, &[]);
            cx.set_visibility(callee.op(), Visibility::Private);
        }
    }
    Ok(())
}
