//! Replaces the ops that name, read and assign variables with TensorFlow Lite's.
//!
//! ```text
//! tf.ReadVariableOp(tf.VarHandleOp())  =>  tfl.read_variable(tfl.var_handle())
//! ```

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Op, Result, Rule, Type, rule, sym};
use tfmill_rewrite::{Greedy, Pass, PassContext, RuleSet, apply_greedily};

pub const PASS: Pass =
    Pass::on_module("tfl-legalize-variables-tf", "Turns tf variable ops into tfl ops.", run);

static RULES: &[Rule] = &[
    rule(tf::AssignVariableOp, |ed, op| {
        is_supported(op.operand(1).ty()).then_some(())?;
        tfl::AssignVariable.at(op.loc()).operands(op.operands()).replace(ed, op);
        Some(())
    }),
    rule(tf::ReadVariableOp, |ed, op| {
        is_supported(op.ty()).then_some(())?;
        tfl::ReadVariable.at(op.loc()).operands(op.operands()).replace(ed, op);
        Some(())
    }),
    rule(tf::VarHandleOp, |ed, op| {
        types::subtypes(op.ty()).into_iter().all(is_supported).then_some(())?;
        let names = [sym!("container"), sym!("shared_name")].into_iter();
        let handle = tfl::VarHandle.at(op.loc());
        names.fold(handle, |new, name| new.optional_attr(name, op.attr(name))).replace(ed, op);
        Some(())
    }),
];

fn is_supported(ty: Type) -> bool {
    !types::is_string(ty) && !types::is_variant(ty) && ty.element() != Type::uint(64)
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    if module.bool_attr(sym!("tfl._legalize_tfl_variables")) != Some(false) {
        apply_greedily(cx, module, &RuleSet::new().with(RULES), Greedy::BOTTOM_UP);
    }
    Ok(())
}
