//! Copies constants and handles into the functions that they are passed to, where
//! `tfrt-lower-tf-savedmodel` can see that they are the same in every call.
//!
//! With `%h = "tf.VarHandleOp"()` and `"tf.BatchFunction"(%x, %h) {f = @f}`, `@f` gets a
//! `tf.VarHandleOp` of its own in place of its second argument. Signatures do not change.

use tfmill_analysis::callees_first;
use tfmill_analysis::handle_flow::callees;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{HashMap, Mapping, Op, Result, Use, Value};
use tfmill_rewrite::{Pass, PassContext};

use crate::saved_model::identity;

pub const PASS: Pass = Pass::on_module(
    "tfrt-sink-in-invariant-ops",
    "Copies constants and handles into the functions that receive them.",
    run,
);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let users = module.symbol_users();
    let only_caller = |function: Function| {
        let (&first, others) = users.get(&function.name())?.split_first()?;
        let is_alone = !function.is_public() && others.iter().all(|&other| other == first);
        // A loop's arguments change from round to round.
        let (functions, own) = callees(first).filter(|_| is_alone && !first.is(tf::While))?;
        functions.contains(&function).then_some((first, own))
    };
    let passes_on = |operand: Use| {
        callees(operand.user()).is_some_and(|(functions, own)| {
            operand.index() >= own && functions.iter().all(|&f| only_caller(f).is_some())
        })
    };

    let mut sources: HashMap<Value, Op> = HashMap::default();
    for function in callees_first(module).into_iter().rev() {
        let Some((call, own)) = only_caller(function) else { continue };
        for (argument, operand) in function.arguments().zip(call.operand_uses().skip(own)) {
            let source = operand.value().def().or_else(|| sources.get(&operand.value()).copied());
            let Some(source) = source.filter(|&source| is_invariant(source, operand)) else {
                continue;
            };
            sources.insert(argument, source);
            let accepts = |operand: Use| {
                source.ty() == argument.ty() || operand.user().dialect_name() == "tf"
            };
            if argument.uses().any(|operand| accepts(operand) && !passes_on(operand)) {
                let copy = cx.at_start(function.body()).clone_op(source, &mut Mapping::new());
                cx.replace_uses_if(argument, copy.result(0), accepts);
            }
        }
    }
    Ok(())
}

fn is_invariant(source: Op, operand: Use) -> bool {
    // A batched constant reaches the function joined to those of other requests.
    let call = operand.user();
    let is_batched = call.is(tf::BatchFunction) && call.operand_range(0).contains(&operand.index());
    (source.is(tf::Const) && !is_batched)
        || identity(source).is_some_and(|[_, name]| !name.is_empty())
}
