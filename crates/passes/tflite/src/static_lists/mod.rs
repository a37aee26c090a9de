//! Turns each tensor list into one tensor, with the items along its first axis.
//!
//! ```text
//! %list = tf.TensorListReserve(%shape, %n)       %list = tf.Fill(concat([%n], %shape), 0)
//! %item = tf.TensorListGetItem(%list, %i)    =>  %item = tf.Gather(%list, %i)
//! ```
//!
//! Either all lists of the module are lowered, or none. `convert` uses `mill-dense-tensor-lists`,
//! which also takes items of unknown size.

mod creation;
mod emit;
mod items;
mod loops;
mod resize;

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Editor, HashSet, Op, Region, Result, Value};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use crate::build::Build;

pub const PASS: Pass =
    Pass::on_module("tfl-lower-static-tensor-list", "Turns tensor lists into tensors.", run)
        .options(&[
            PassOption::new(
                "allow-tensorlist-pass-through",
                "false",
                "Leaves the module as it is, rather than fail.",
            ),
            PassOption::new(
                "default-to-single-batch",
                "true",
                "Takes an item's first size for 1 if it is unknown.",
            ),
            PassOption::new(
                "enable-dynamic-update-slice",
                "false",
                "Sets an item with one op rather than with slices.",
            ),
        ]);

const ADVICE: &str = "Lowering tensor list ops is failed. Please consider using Select TF ops and \
    disabling `_experimental_lower_tensor_list_ops` flag in the TFLite converter object. For example, \
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS, \
    tf.lite.OpsSet.SELECT_TF_OPS]\\n converter._experimental_lower_tensor_list_ops = False";

struct Lowering {
    assumes_single_batch: bool,
    updates_in_place: bool,
    /// The functions that are lowered, or being lowered.
    visited: HashSet<Op>,
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mut lowering = Lowering {
        assumes_single_batch: cx.option("default-to-single-batch")?,
        updates_in_place: cx.option("enable-dynamic-update-slice")?,
        visited: HashSet::default(),
    };
    let passes_through: bool = cx.option("allow-tensorlist-pass-through")?;
    let checkpoint = cx.checkpoint();
    match lowering.module(cx, module) {
        Ok(()) => cx.commit(checkpoint),
        Err(error) => {
            cx.roll_back(checkpoint);
            if !passes_through {
                return Err(error.followed_by(module.bare_error(ADVICE)));
            }
        }
    }
    Ok(())
}

fn is_list_op(op: Op) -> bool {
    op.is(tf::EmptyTensorList) || op.name().starts_with("tf.TensorList")
}

fn is_variant(value: Value) -> bool {
    types::is_variant(value.ty())
}

fn illegal(op: Op) -> tfmill_ir::Diagnostic {
    let name = op.name();
    op.bare_error(format_args!(
        "failed to legalize operation '{name}' that was explicitly marked illegal"
    ))
}

impl Lowering {
    /// A function that takes lists waits for the loop that passes them.
    fn module(&mut self, ed: &mut Editor, module: Op) -> Result {
        let (takers, others): (Vec<Function>, Vec<Function>) = Function::all_in(module)
            .partition(|function| function.inputs().iter().any(|&ty| types::is_variant(ty)));
        others.into_iter().chain(takers).try_for_each(|function| self.function(ed, function))
    }

    fn function(&mut self, ed: &mut Editor, function: Function) -> Result {
        if function.entry().is_some() && self.visited.insert(*function) {
            self.region(ed, function.region(0))?;
            function.sync_signature(ed);
        }
        Ok(())
    }

    fn region(&mut self, ed: &mut Editor, region: Region) -> Result {
        let ops: Vec<Op> = region.ops().collect();
        ops.into_iter().try_for_each(|op| self.op(ed, op))
    }

    /// By the time of an op, the lists among its operands have become tensors.
    fn op(&mut self, ed: &mut Editor, op: Op) -> Result {
        match op.kind() {
            tf::While | tf::WhileRegion => return loops::lower(self, ed, op),
            tf::EmptyTensorList | tf::TensorListReserve => return creation::reserve(self, ed, op),
            tf::Const if is_variant(op.result(0)) => _ = creation::constant(ed, op),
            tf::Identity if is_variant(op.result(0)) && !is_variant(op.operand(0)) => {
                ed.set_type(op.result(0), op.operand(0).ty());
            }
            _ if is_list_op(op) => {
                let is_lowered = op.operands().next().is_some_and(|list| !is_variant(list));
                let lowered = is_lowered.then(|| items::lower(self, &Build::plain(ed, op), op));
                lowered.flatten().ok_or_else(|| illegal(op))?;
            }
            _ => op.regions().try_for_each(|region| self.region(ed, region))?,
        }
        Ok(())
    }
}
