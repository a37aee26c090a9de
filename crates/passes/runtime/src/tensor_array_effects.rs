//! Finds the functions whose only side effects are on tensor arrays. Their flow values order those
//! already, so calls of such functions need no other ordering.

use tfmill_analysis::callees_first;
use tfmill_analysis::handle_flow::callees;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{HashSet, Op, Result, Traits};
use tfmill_rewrite::{Pass, PassContext};

pub const REPORT: Pass = Pass::on_module(
    "tfrt-test-tensor-array-effect",
    "Remarks on whether each function affects at most tensor arrays.",
    report,
);

fn report(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mut harmless: HashSet<Function> = HashSet::default();
    for function in callees_first(module) {
        let is_harmless = |op: Op| match callees(op) {
            Some((functions, _)) => functions.iter().all(|callee| harmless.contains(callee)),
            None => has_at_most_tensor_array_effect(op),
        };
        if function.entry().is_some() && function.region(0).walk().all(is_harmless) {
            harmless.insert(function);
        }
    }
    for function in Function::all_in(module) {
        let answer = u8::from(harmless.contains(&function));
        cx.emit(function.remark(format!("HasAtMostTensorArrayEffect: {answer}")));
    }
    Ok(())
}

/// The ops in regions answer for themselves.
fn has_at_most_tensor_array_effect(op: Op) -> bool {
    matches!(op.kind(), tf::IfRegion | tf::CaseRegion | tf::WhileRegion)
        || op.name().starts_with("tf.TensorArray")
        || op.has(Traits::TERMINATOR)
        || op.has_no_effects()
}
