//! `custom_call @Sharding(x)` becomes `x`.

use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_ir::{Rule, rule, sym};
use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::on_functions(
    "tf-stablehlo-remove-sharding-custom-call",
    "Removes the marks of how tensors are sharded.",
    |cx, function| crate::apply(cx, function, &[REMOVE]),
);

const REMOVE: Rule = rule(hlo::CustomCall, |ed, op| {
    op.str_attr(sym!("call_target_name")).filter(|&target| target == "Sharding")?;
    crate::bypass(ed, op)
});
