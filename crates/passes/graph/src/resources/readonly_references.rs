//! `tf-readonly-references-to-resources`: turns reference variables, which may only be read, into
//! resource variables.
//!
//! ```mlir
//! %ref = "tf.VariableV2"() {_class = ["loc:@v"]}
//! %value = "tf.Identity"(%ref)
//! ```
//! becomes
//! ```mlir
//! %handle = "tf.VarHandleOp"() {shared_name = "v"}
//! %value = "tf.ReadVariableOp"(%handle)
//! ```

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, Op, Result, Type, sym};
use tfmill_rewrite::{Pass, PassContext};

pub const PASS: Pass = Pass::on_functions(
    "tf-readonly-references-to-resources",
    "Turns reference variables that are only read into resource variables.",
    run,
);

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    let variables: Vec<Op> = function.walk().filter(|op| op.is(tf::VariableV2)).collect();
    for variable in variables.iter().copied().filter(|variable| !variable.is_unused()) {
        if let Some(user) = variable.users().find(|user| !user.is(tf::Identity)) {
            let rule = "expects all users to be 'tf.Identity'";
            return Err(variable.error(format_args!("{rule}, but got user {}", user.name())));
        }
        let value_type = types::drop_ref(variable.ty());
        let handle = tf::VarHandleOp
            .at(variable.loc())
            .attr(sym!("container"), variable.str_attr(sym!("container")).unwrap_or_default())
            .attr(sym!("shared_name"), variable_name(variable)?)
            .attr(sym!("device"), variable.str_attr(sym!("device")).unwrap_or_default())
            .result(Type::tensor(&[], types::resource(&[value_type])))
            .value(cx.before(variable));
        for user in variable.users().collect::<Vec<_>>() {
            let read = tf::ReadVariableOp.at(user.loc()).operand(handle);
            read.result(types::drop_ref(user.ty())).replace(cx, user);
        }
    }
    variables.into_iter().for_each(|variable| cx.erase(variable));
    Ok(())
}

/// The `shared_name`, or else the node that `_class` places the variable or a reader with.
fn variable_name(variable: Op) -> Result<&'static str> {
    if let Some(name) = variable.str_attr(sym!("shared_name")).filter(|name| !name.is_empty()) {
        return Ok(name);
    }
    let mut placed = std::iter::once(variable).chain(variable.users());
    let Some(class) = placed.find_map(|op| op.attr(sym!("_class"))) else {
        return Err(variable.error("has no '_class' and 'shared_name' attributes"));
    };
    let entries = class.as_array().unwrap_or_default().iter().copied().filter_map(Attr::as_str);
    let expected =
        match entries.filter_map(|entry| entry.strip_prefix("loc:@")).collect::<Vec<_>>()[..] {
            [name] => return Ok(name),
            [] => "variable name",
            _ => "only one named location",
        };
    Err(variable.error(format_args!("expects {expected} in '_class' attribute, but got {class}")))
}
