//! The functions that a session starts at, and the names of their tensors.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{saved_model, types};
use tfmill_ir::{Attr, Dict, Editor, Loc, Name, Op, Type, Value, sym};

/// The type of the initializer that gives variables their values.
pub const RESTORE_OP: &str = "restore_op";
pub const SAVE_FUNCTION: &str = "tf_quant__save";
/// The input that holds the checkpoint's path.
pub const FILE_PREFIX: &str = "__tf_file_prefix";

pub fn session_initializer(module: Op) -> Option<Op> {
    module.body().ops().find(|op| op.is(saved_model::SessionInitializer))
}

pub fn initializer_type(function: Function) -> Option<&'static str> {
    function.str_attr(saved_model::attr::initializer_type())
}

pub fn restore_function(module: Op) -> Option<Function> {
    saved_model::initializers(module).into_iter().find(|&f| initializer_type(f) == Some(RESTORE_OP))
}

pub fn named_loc(name: &str) -> Loc {
    Loc::named(Name::new(name))
}

pub fn index_path(name: &str) -> Dict {
    Dict::new([(saved_model::attr::index_path(), Attr::array([name]))])
}

pub fn scalar_string() -> Type {
    Type::tensor(&[], types::string())
}

pub fn add_file_prefix(ed: &mut Editor, function: Function) -> Value {
    let argument = function.add_argument(ed, scalar_string());
    ed.set_argument_loc(argument, named_loc(FILE_PREFIX));
    function.set_arg_attr(
        ed,
        argument.index(),
        saved_model::attr::index_path(),
        Attr::array([FILE_PREFIX]),
    );
    argument
}

/// The `inputs` or `outputs` of the function's `tf.entry_function`.
pub fn tensor_names(function: Function, key: Name) -> Option<Vec<&'static str>> {
    let entry = function.attr(sym!("tf.entry_function"))?.as_dict()?;
    let names = entry.get(key).and_then(Attr::as_str).unwrap_or_default();
    Some(names.split(',').filter(|name| !name.is_empty()).collect())
}

/// Does nothing unless the function has a `tf.entry_function`.
pub fn add_input_name(ed: &mut Editor, function: Function, name: &str) -> Option<()> {
    let entry = function.attr(sym!("tf.entry_function"))?.as_dict()?;
    let names = [&tensor_names(function, sym!("inputs"))?[..], &[name]].concat().join(",");
    ed.set_attr(
        *function,
        sym!("tf.entry_function"),
        entry.with(sym!("inputs"), names.as_str()).as_attr(),
    );
    Some(())
}
