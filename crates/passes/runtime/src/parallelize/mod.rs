//! Splits each function into streams of ops that run on their own threads.
//!
//! Each stream but the first becomes a function, which another stream starts with `mlrt.async`.
//! Values and side effects cross between streams as promises and futures:
//! ```mlir
//! %promise, %future = "tf_mlrt.allocate_futures"()
//! %handle = mlrt.async(%x, %promise) {callee = @main_stream_1}
//! %a = "tf.MatMul"(%x, %x)
//! %b = "tf_mlrt.tf_await"(%future)
//! %sum = "tf.AddV2"(%a, %b)
//! mlrt.await_handle %handle
//! ```
//! Every stream keeps the order of the original block, so none waits for a later op: no deadlock.

mod channels;
mod emit;
mod streams;

use tfmill_analysis::SideEffects;
use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Result, Value};
use tfmill_rewrite::{Pass, PassContext, PassOption};

use channels::Channels;
use streams::Schedule;

pub const PASS: Pass =
    Pass::on_module("tf-mlrt-parallelization", "Splits functions into parallel streams.", run)
        .options(&[PassOption::new(
            "tfrt-cost-threshold",
            "1",
            "The least cost that is worth a thread.",
        )]);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let threshold = cx.option("tfrt-cost-threshold")?;
    let effects = cx.analysis::<SideEffects>(module);
    for function in Function::all_in(module).filter(|&f| can_split(f)).collect::<Vec<_>>() {
        let schedule = Schedule::new(function, threshold);
        if schedule.streams.len() > 1 {
            emit::emit(cx, function, &schedule, &Channels::new(&schedule, &effects));
        }
    }
    Ok(())
}

/// Only tensors can be promised.
fn can_split(function: Function) -> bool {
    function.region(0).only_block().is_some_and(|block| {
        block.terminator().is_some()
            && block.ops().flat_map(Op::results).all(|value| value.ty().is_tensor())
    })
}

/// Such an op is in no stream. Each stream that needs it has a copy, which is cheaper than a future.
fn is_copied(op: Op) -> bool {
    matches!(op.kind(), tf::Const | tf::_TfrtGetResource)
}

/// The values from outside `op` that it or its regions use.
pub fn inputs(op: Op) -> impl Iterator<Item = Value> {
    op.operands().chain(op.regions().flat_map(|region| region.captures()))
}
