//! The ops of MLRT, before and after `tf-to-mlrt`. Its kernels must have been opened into `tf` ops.

use std::cell::OnceCell;
use std::rc::Rc;

use tfmill_dialect_runtime::{mlrt, tf_mlrt};
use tfmill_dialect_tensorflow::tf::{_TfrtGetResource, _TfrtSetResource};
use tfmill_ir::{Attr, Name, Op, Tensor, sym};

use crate::datum::{Content, Data, Datum, Future, one};
use crate::fault::check;
use crate::machine::Machine;
use crate::math::{Math, flag};
use crate::tf::{chosen, is_true};
use crate::{Fault, Origin, Result};

pub fn is_own(op: Op) -> bool {
    matches!(op.dialect_name(), "mlrt" | "tf_mlrt")
        || matches!(op.kind(), _TfrtGetResource | _TfrtSetResource)
}

pub fn execute(machine: &mut Machine<'_>, op: Op, mut x: Data) -> Result<Data> {
    match op.kind() {
        mlrt::Async => one(Content::Future(machine.start(op.resolve_attr(sym!("callee")), x)?)),
        mlrt::AllocateControlFutures | tf_mlrt::AllocateFutures => {
            let cells: Vec<Future> =
                (0..op.result_count() / 2).map(|_| Future::default()).collect();
            let ends =
                [Content::Promise, Content::Future].map(|end| cells.iter().cloned().map(end));
            Ok(ends.into_iter().flatten().map(Datum::from).collect())
        }
        mlrt::AwaitHandle
        | mlrt::AwaitAllHandle
        | mlrt::AwaitControl
        | mlrt::AwaitAllControl
        | tf_mlrt::Await
        | tf_mlrt::AwaitAll
        | tf_mlrt::TfAwait => x.into_iter().map(|x| wait(machine, x)).collect(),
        mlrt::PromiseControl => keep(&x[0], Datum::signal()),
        tf_mlrt::Promise | tf_mlrt::PromiseReturn | tf_mlrt::TfPromise => {
            keep(&x.remove(0), x.remove(0))
        }
        tf_mlrt::PromiseFuture => keep(&x.remove(0), wait(machine, x.remove(0))?),

        tf_mlrt::SetResource | _TfrtSetResource => {
            let datum = Datum { origin: Origin::Fresh, ..x.remove(0) };
            machine.state.slots.insert(op.int_attr(sym!("index")).unwrap_or(0), datum);
            Ok(Vec::new())
        }
        tf_mlrt::GetResource | _TfrtGetResource => {
            let fetch = |index| {
                machine
                    .state
                    .slots
                    .get(&index)
                    .cloned()
                    .ok_or_else(|| Fault::new(format!("resource {index} was never set")))
            };
            op.ints_attr(sym!("indices")).unwrap_or_default().into_iter().map(fetch).collect()
        }

        tf_mlrt::Predicate => one(flag(is_true(&x[0])?)),
        tf_mlrt::TensorToInt32 => Ok(x),
        mlrt::Cond => {
            let branch =
                if is_true(&x.remove(0))? { sym!("a_true_fn") } else { sym!("b_false_fn") };
            machine.call_symbol(op.resolve_attr(branch), x)
        }
        mlrt::Case => {
            let branches = op.attr(sym!("branches")).and_then(Attr::as_array).unwrap_or_default();
            machine.call_symbol(op.resolve(branches[chosen(&x.remove(0), branches.len())?]), x)
        }
        mlrt::While => repeat(machine, op, x),
        tf_mlrt::MapFn | tf_mlrt::TfMapFn => map(machine, op, x),
        tf_mlrt::AsyncWhile | tf_mlrt::TfAsyncWhile => repeat_through_futures(machine, op, x),
        tf_mlrt::BatchFunction => {
            Ok(machine.call_symbol(op.resolve_attr(sym!("f")), x)?.into_iter().map(ready).collect())
        }
        _ => Err(Fault::unknown_op()),
    }
}

/// A future that is set already.
pub fn ready(datum: Datum) -> Datum {
    Content::Future(Rc::new(OnceCell::from(datum))).into()
}

fn wait(machine: &mut Machine<'_>, future: Datum) -> Result<Datum> {
    match future.content {
        Content::Future(future) => machine.wait(future),
        _ => Err("an operand is not a future".into()),
    }
}

fn keep(promise: &Datum, datum: Datum) -> Result<Data> {
    let Content::Promise(cell) = &promise.content else {
        return Err("an operand is not a promise".into());
    };
    check!(cell.set(datum).is_ok(), "a promise is kept twice");
    Ok(Vec::new())
}

fn repeat(machine: &mut Machine<'_>, op: Op, mut data: Data) -> Result<Data> {
    data.rotate_left(1);
    while is_true(data.last().ok_or("there is no condition")?)? {
        machine.count_iteration()?;
        data.pop();
        data = machine.call_symbol(op.resolve_attr(sym!("body_fn")), data)?;
    }
    Ok(data)
}

/// How many of the operands the attribute `name` counts.
fn count(op: Op, name: Name, operands: &[Datum]) -> Result<usize> {
    let count = op.int_attr(name).and_then(|count| usize::try_from(count).ok());
    count
        .filter(|&count| count <= operands.len())
        .ok_or_else(|| Fault::new(format!("`{name}` is out of range")))
}

/// Calls the body with `first`, a future and a promise for each of `carried`, and `last`. Gives what
/// it promised.
fn round(
    machine: &mut Machine<'_>,
    op: Op,
    mut first: Data,
    carried: Data,
    last: Data,
) -> Result<Data> {
    machine.count_iteration()?;
    let promised: Vec<Future> = carried.iter().map(|_| Future::default()).collect();
    for (datum, cell) in carried.into_iter().zip(&promised) {
        first.extend([ready(datum), Content::Promise(cell.clone()).into()]);
    }
    first.extend(last);
    machine.call_symbol(op.resolve_attr(sym!("body_fn")), first)?;
    promised.into_iter().map(|future| machine.wait(future)).collect()
}

fn map(machine: &mut Machine<'_>, op: Op, mut lists: Data) -> Result<Data> {
    check!(!lists.is_empty(), "there is no number of rounds");
    let rounds = lists.remove(0).tensor()?.int()?;
    let invariants = lists.split_off(count(op, sym!("num_tensor_list_or_flow_in"), &lists)?);
    for number in 0..rounds {
        let counters = vec![Datum::from(Tensor::scalar(number as i32)); 2];
        lists = round(machine, op, Vec::new(), lists, [counters, invariants.clone()].concat())?;
    }
    Ok(lists)
}

fn repeat_through_futures(machine: &mut Machine<'_>, op: Op, mut carried: Data) -> Result<Data> {
    let mut goes_on = carried.remove(0);
    let invariants =
        carried.split_off(carried.len() - count(op, sym!("invariant_size"), &carried)?);
    while is_true(&goes_on)? {
        let decision = Future::default();
        let promise = vec![Content::Promise(decision.clone()).into()];
        carried = round(machine, op, promise, carried, invariants.clone())?;
        goes_on = machine.wait(decision)?;
    }
    Ok([goes_on].into_iter().chain(carried).chain(invariants).map(ready).collect())
}
