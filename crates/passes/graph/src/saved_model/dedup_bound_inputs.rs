//! Merges the arguments of a function that are bound to the same variable or asset.
//!
//! `@f(%a {bound_input = @v}, %b {bound_input = @v})` becomes `@f(%a {bound_input = @v})`.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::saved_model::attr;
use tfmill_ir::{HashMap, Op, Result};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_functions(
    "tf-saved-model-dedup-bound-input-binding-pass",
    "Merges arguments with the same binding.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let Some(function) = Function::new(function).filter(|function| function.entry().is_some())
    else {
        return Ok(());
    };
    let (mut firsts, mut keep) = (HashMap::default(), Vec::new());
    for argument in function.arguments() {
        let first = function
            .arg_attr(argument.index(), attr::bound_input())
            .map_or(argument, |target| *firsts.entry(target).or_insert(argument));
        cx.replace_all_uses(argument, first);
        keep.push(first == argument);
    }
    function.retain_arguments(cx, |index| keep[index]);
    Ok(())
}
