//! Turns immutable variables into constants, wherever their handles are passed.
//!
//! ```mlir
//! func.func @f(%v {tf_saved_model.bound_input = @v}) { %0 = "tf.ReadVariableOp"(%v) }
//! ```
//! becomes `func.func @f() { %0 = "tf.Const"() }`, and `@v` is removed.

use tfmill_dialect_tensorflow::saved_model::{self, GlobalTensor};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, HashMap, HashSet, Op, Point, Result, Value, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use tfmill_analysis::handle_flow::{HandleFlow, remove_handles};

pub const PASS: Pass = Pass::on_module(
    "tf-saved-model-freeze-global-tensors",
    "Turns immutable variables into constants.",
    run,
)
.options(&[PassOption::new(
    "allow-mutable-tensors",
    "false",
    "Leave mutable variables, rather than fail.",
)]);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    if !saved_model::has_semantics(module) {
        return Ok(());
    }
    let allows_mutable: bool = cx.option("allow-mutable-tensors")?;
    let (mut handles, mut frozen) = (Vec::new(), HashSet::default());
    for (argument, variable) in super::bound_variables(module) {
        match variable.attr(sym!("value")).filter(|_| !variable.has_attr(sym!("is_mutable"))) {
            Some(value) => {
                handles.push((argument, value));
                frozen.insert(variable);
            }
            None if allows_mutable => {}
            None => {
                let advice = "try removing mutable variables in your model since mutable variables are currently not supported through this converter";
                return Err(variable.bare_error(format_args!("is not immutable, {advice}")));
            }
        }
    }
    freeze(cx, module, &handles)?;
    module.body().ops().filter(|op| frozen.contains(op)).for_each(|variable| cx.erase(variable));
    match !allows_mutable && module.body().ops().any(|op| op.is(GlobalTensor)) {
        true => Err(module.bare_error("could not freeze all global tensors in the module")),
        false => Ok(()),
    }
}

/// Replaces every read through each handle with its constant, and removes the handles.
pub fn freeze(ed: &mut Editor, module: Op, handles: &[(Value, Attr)]) -> Result {
    let flow = HandleFlow::new(module);
    let (mut order, mut constants) = (Vec::new(), HashMap::default());
    for &(handle, value) in handles {
        order.extend(
            flow.aliases(handle)
                .into_iter()
                .filter(|&alias| constants.insert(alias, value).is_none()),
        );
    }
    let ambiguous = flow.ambiguous(&constants);
    for &handle in &order {
        let mut users = flow.final_uses(handle).map(|operand| operand.user());
        let shared = || {
            handle
                .def()
                .or_else(|| handle.block()?.parent())
                .filter(|_| ambiguous.contains(&handle))
        };
        if let Some(culprit) = users.find(|user| !user.is(tf::ReadVariableOp)).or_else(shared) {
            return Err(culprit.bare_error("could not rewrite use of immutable bound input"));
        }
    }
    for &handle in &order {
        for read in flow.final_uses(handle).map(|operand| operand.user()).collect::<Vec<_>>() {
            let start = read.block().map_or(Point::Before(read), Point::start);
            let constant = tf::constant(ed.at(start), read.loc(), constants[&handle]);
            let value = fitted(ed, constant, read);
            ed.replace_op(read, [value]);
        }
    }
    remove_handles(ed, module, &order.into_iter().collect());
    Ok(())
}

/// `tf` ops take a more precise type than they were given; any other user needs a cast.
fn fitted(ed: &mut Editor, constant: Value, read: Op) -> Value {
    let is_tolerant = |user: Op| user.dialect_name() == "tf" && !user.is(tf::Yield);
    if constant.ty() == read.ty() || read.users().all(is_tolerant) {
        constant
    } else {
        tf::cast(ed.before(read), read.loc(), constant, read.ty())
    }
}
