//! Replaces `tf` ops with `tfl` ops. An op stays if the runtime's kernel would refuse its
//! counterpart.
//!
//! ```text
//! tf.AddV2(x, y)                 =>  tfl.add(x, y) {fused_activation_function = "NONE"}
//! tf.MatMul(x, w) {transpose_b}  =>  tfl.fully_connected(x, w, none)
//! ```

mod broadcasts;
mod layers;
mod others;
mod recurrent;
mod table;

use tfmill_dialect_standard::arith;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Op, Result};
use tfmill_rewrite::{Legality, Pass, PassContext, PassOption, RuleSet, convert_partially};

pub const PASS: Pass = Pass::on_functions("tfl-legalize-tf", "Turns tf ops into tfl ops.", run)
    .options(&[
        PassOption::new(
            "run-tfl-runtime-verification",
            "true",
            "Keeps the tf ops whose counterparts the runtime would refuse.",
        ),
        PassOption::new("preserve-assert-op", "false", "Keeps tf.Assert."),
    ]);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let verifies: bool = cx.option("run-tfl-runtime-verification")?;
    let target = |op: Op| match op.dialect_name() {
        "tfl" if !verifies || tfl::check_runnable(op) => Legality::Legal,
        _ if op.is(arith::Constant) => Legality::Legal,
        _ => Legality::Unknown,
    };
    let mut rules = table::add_rules(recurrent::add_rules(RuleSet::new()))
        .with(layers::RULES)
        .with(others::RULES);
    if !cx.option::<bool>("preserve-assert-op")? {
        rules = rules.with(&[others::DROP_ASSERT]);
    }
    convert_partially(cx, function, &rules, &target)?;
    // What is left may only need its operands broadcast.
    let left: Vec<Op> = function.walk().filter(|op| op.dialect_name() == "tf").collect();
    if broadcasts::make_explicit(cx, &left) {
        convert_partially(cx, function, &rules, &target)?;
    }
    Ok(())
}
