//! Removes from private functions the arguments that they ignore, and the results that are just
//! arguments handed back. Functions that anything but a plain call refers to are left alone.
//!
//! `%r = call @f(%a, %b)`, where `@f` returns `%a` and ignores `%b`, becomes `call @f()` and `%a`.

use tfmill_dialect_standard::Function;
use tfmill_ir::{Editor, Op, Result, Traits, Value};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_module(
    "tf-remove-unused-arguments",
    "Removes unused arguments and handed-back results.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mut users = module.symbol_users();
    for function in (module.body().ops().filter_map(Function::of_any_dialect))
        .filter(|function| !function.is_public() && function.entry().is_some())
    {
        let calls = users.remove(&function.name()).unwrap_or_default();
        let fits = |call: &Op| {
            call.callee() == Some(function.op())
                && call.operand_count() >= function.inputs().len()
                && call.result_count() == function.outputs().len()
        };
        if calls.iter().all(fits) {
            narrow(cx, function, &calls);
        }
    }
    Ok(())
}

fn narrow(ed: &mut Editor, function: Function, calls: &[Op]) {
    // For each result, the argument that every return gives for it.
    let handed_back = |index: usize| {
        let mut returned = function.returns().map(|end| end.operand(index));
        let first = returned.next().filter(|value| value.argument_of() == function.entry())?;
        let types_agree =
            calls.iter().all(|call| call.operand(first.index()).ty() == call.result(index).ty());
        (returned.all(|value| value == first) && types_agree).then(|| first.index())
    };
    let sources: Vec<Option<usize>> = (0..function.outputs().len()).map(handed_back).collect();
    let is_used: Vec<bool> = {
        let is_dropped = |operand: tfmill_ir::Use| {
            operand.user().has(Traits::RETURN_LIKE)
                && operand.user().parent() == Some(function.op())
                && sources[operand.index()].is_some()
        };
        function.arguments().map(|argument| !argument.uses().all(is_dropped)).collect()
    };
    if !is_used.contains(&false) && sources.iter().all(Option::is_none) {
        return;
    }
    function.retain_results(ed, |index| sources[index].is_none());
    for &call in calls {
        let operands =
            call.operands().enumerate().filter(|&(index, _)| is_used.get(index) != Some(&false));
        let kept = call.results().filter(|result| sources[result.index()].is_none());
        let narrower = ed.rebuild(
            call,
            &operands.map(|(_, value)| value).collect::<Vec<_>>(),
            &kept.map(Value::ty).collect::<Vec<_>>(),
        );
        let mut remaining = narrower.results();
        ed.replace_op(
            call,
            sources.iter().filter_map(|source| {
                source.map(|index| call.operand(index)).or_else(|| remaining.next())
            }),
        );
    }
    function.retain_arguments(ed, |index| is_used[index]);
}
