//! Notes what `tf-to-mlrt` must know about the inputs of TPU programs, before parallelization
//! hides their producers behind futures: which are constant, and which should be made in the memory
//! of the TPU's host so that they need no copy.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, Name, Op, Result, Type, Value, sym};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use crate::op_keys::runs_kernel;

pub const PASS: Pass =
    Pass::on_module("pre-parallel-tf-to-mlrt", "Annotates the inputs of TPU programs.", run)
        .options(&[PassOption::new(
            "use-tpu-host-allocator-for-inputs",
            "false",
            "Compute inputs in the memory of the TPU's host.",
        )]);

const TPU_HOST: &str = "tpu_host_device";

pub fn place_on_tpu_host(ed: &mut Editor, op: Op) {
    ed.set_attr(op, sym!("tf_mlrt.custom_device"), TPU_HOST);
}

pub fn is_on_tpu_host(op: Op) -> bool {
    op.str_attr(sym!("tf_mlrt.custom_device")) == Some(TPU_HOST)
}

fn constants_attr() -> Name {
    sym!("tf_mlrt.constant_operand_indices")
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let use_host: bool = cx.option("use-tpu-host-allocator-for-inputs")?;
    for op in module.walk() {
        if op.is(tf::TPUCompileMlirAndExecute) {
            cx.set_attr(op, constants_attr(), constant_operands(op));
            let varying = op.operand_group(0).filter(|&value| use_host && !is_constant(value));
            for producer in varying.filter_map(Value::def).filter(|&op| runs_kernel(op)) {
                place_on_tpu_host(cx, producer);
            }
        } else if use_host && op.is(tf::BatchFunction) && batches_only_for_tpu(op) {
            place_on_tpu_host(cx, op);
        }
    }
    Ok(())
}

/// The positions of the arguments that stay the same between calls, and so are transferred once.
pub fn constant_operands(execute: Op) -> Attr {
    execute.attr(constants_attr()).unwrap_or_else(|| {
        let positions =
            (0..).zip(execute.operand_group(0)).filter(|&(_, value)| is_constant(value));
        Attr::dense_array(Type::int(32), &positions.map(|(index, _)| index).collect::<Vec<i64>>())
    })
}

fn is_constant(value: Value) -> bool {
    value.def().is_some_and(|op| {
        matches!(op.kind(), tf::Const | tf::ReadVariableOp | tf::_TfrtGetResource)
    })
}

fn batches_only_for_tpu(batch: Op) -> bool {
    let feeds_tpu =
        |argument: Value| argument.users().any(|op| op.is(tf::TPUCompileMlirAndExecute));
    let batched = batch.operand_group(0).len();
    Function::named_by(batch, sym!("f")).is_some_and(|f| f.arguments().take(batched).all(feeds_tpu))
}
