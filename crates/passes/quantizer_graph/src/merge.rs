//! Moves the graphs of the initializers, or of the save function, into that of `@main`. Each ends
//! in a node with a known name, which a session runs to initialize or to save.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{executor, saved_model, tf};
use tfmill_ir::{Attr, Editor, NewOp, Op, Result, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

use crate::entry::{
    FILE_PREFIX, RESTORE_OP, SAVE_FUNCTION, add_file_prefix, add_input_name, initializer_type,
    named_loc, session_initializer,
};

pub const INITIALIZERS: Pass = Pass::on_module(
    "quant-merge-initializer-function-ops-to-main",
    "Moves the initializers' ops into `@main`.",
    merge_initializers,
);

pub const SAVE: Pass = Pass::on_module(
    "quant-merge-save-function-ops-to-main",
    "Moves the save function's ops into `@main`.",
    merge_save,
);

fn merge_initializers(cx: &mut PassContext<'_>, module: Op) -> Result {
    let main = main_function(module)?;
    let (Some(session), Some(target)) = (session_initializer(module), graph_of(main)) else {
        return Ok(());
    };
    let mut initializers = saved_model::initializers(module);
    if let Err(cause) = initializers.iter().copied().try_for_each(check_initializer) {
        return Err(
            cause.followed_by(module.bare_error("Validation on initializer functions failed."))
        );
    }
    if initializers.iter().any(|&function| graph_of(function).is_none()) {
        return Ok(());
    }
    initializers.sort_by_key(|&function| initializer_type(function) != Some(RESTORE_OP));
    for function in initializers {
        let kind = initializer_type(function).unwrap_or_default();
        for old in function.arguments().filter(|argument| !argument.is_unused()) {
            let new = main.add_argument(cx, old.ty());
            for (name, value) in function.arg_attrs(old.index()).iter() {
                main.set_arg_attr(cx, new.index(), name, value);
            }
            add_input_name(cx, main, &format!("{kind}_{}:0", old.index()));
            cx.replace_all_uses(old, new);
        }
        absorb(
            cx,
            target,
            function,
            tf::NoOp.at(named_loc(&format!("{kind}_{}", function.name()))),
        );
    }
    cx.set_attr(session, sym!("initializers"), Attr::array::<Attr>([]));
    Ok(())
}

fn check_initializer(function: Function) -> Result {
    let name = function.name();
    if initializer_type(function).is_none() {
        return Err(function.bare_error(format!(
            "Initializer func op does not have tf_saved_model.initializer_type attribute. Func op: {name}"
        )));
    }
    let Some(fetch) = graph_of(function).map(executor::terminator) else { return Ok(()) };
    executor::data_operands(fetch).next().map_or(Ok(()), |value| {
        Err(fetch.bare_error(format!(
            "Validation failed for the initializer function: {name}. All initializer function's \
             fetches should be tf_executor::ControlType. Got: {}.",
            value.ty()
        )))
    })
}

fn merge_save(cx: &mut PassContext<'_>, module: Op) -> Result {
    let main = main_function(module)?;
    let Some(save) = module.lookup_symbol(SAVE_FUNCTION.into()).and_then(Function::new) else {
        return Ok(());
    };
    let (Some(target), Some(_)) = (graph_of(main), graph_of(save)) else {
        cx.erase(*save);
        return Ok(());
    };
    let path = Some(Attr::array([FILE_PREFIX]));
    let is_prefix =
        |value: &Value| main.arg_attr(value.index(), saved_model::attr::index_path()) == path;
    let prefix = main.arguments().find(is_prefix).unwrap_or_else(|| {
        add_input_name(cx, main, &format!("{FILE_PREFIX}:0"));
        add_file_prefix(cx, main)
    });
    tfmill_ir::ensure!(
        save,
        save.inputs() == [prefix.ty()],
        "must take only the checkpoint's path"
    );
    cx.replace_all_uses(save.body().argument(0), prefix);
    absorb(
        cx,
        target,
        save,
        tf::Identity.at(named_loc("tf_quant__save_op")).operand(prefix).result(prefix.ty()),
    );
    Ok(())
}

fn main_function(module: Op) -> Result<Function> {
    let main = module.lookup_symbol(sym!("main")).and_then(Function::new);
    main.ok_or_else(|| module.bare_error("Main function op not found."))
}

/// The graph that is all of the function's body.
fn graph_of(function: Function) -> Option<Op> {
    let first = function.region(0).only_block()?.first()?;
    (first.is(executor::Graph) && first.next() == function.body().terminator()).then_some(first)
}

/// Moves the nodes of `function` to `target` and erases it. `target` fetches a new node `end`,
/// which waits for all that the function did.
fn absorb(ed: &mut Editor, target: Op, function: Function, end: NewOp) {
    let Some(source) = graph_of(function) else { return };
    let fetch = executor::terminator(target);
    source.body().body_ops().for_each(|node| ed.move_before(node, fetch));
    let end = end.create(ed.before(fetch));
    let island = executor::wrap(ed, end, executor::control_operands(executor::terminator(source)));
    ed.append_operands(fetch, [executor::control_result(island)]);
    ed.erase(*function);
}
