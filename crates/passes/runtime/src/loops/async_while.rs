//! Pipelines loops: a round starts as soon as the one before knows that there will be another.
//!
//! `%r:2 = "tf.While"(%i, %x)` becomes
//! ```mlir
//! %first = "tf.PartitionedCall"(%i) {f = @"cond/TfMlrtAsyncWhilePredicate"}
//! %futures:3 = tf_mlrt.tf_async_while @"body/TfMlrtAsyncWhileBody"(%first, %i, %x)
//! ```
//! The new body takes a promise for the next condition, a future and a promise for each value that
//! changes, and then the values that do not. It awaits as late, and promises as early, as it can.

use tfmill_dialect_runtime::{mlrt, tf_mlrt};
use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, HashMap, Mapping, Name, Op, Result, Type, Value, sym};
use tfmill_rewrite::outlining::FunctionNames;
use tfmill_rewrite::{Pass, PassContext};

use super::Loop;
use crate::build::{await_tensor, await_when_needed, partitioned_call, private_function};
use crate::effects::only_reads;
use crate::parallelize::inputs;

pub const PASS: Pass =
    Pass::on_module("tf-mlrt-async-while", "Lets the rounds of loops overlap.", run);

/// The positions of a loop's values, by role.
struct Roles {
    changing: Vec<usize>,
    invariant: Vec<usize>,
    /// Those that the condition reads.
    tested: Vec<usize>,
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let (mut names, mut made) = (FunctionNames::default(), HashMap::default());
    for the_loop in Loop::candidates(module).into_iter().filter_map(Loop::new) {
        let Loop { cond, body, .. } = the_loop;
        let (invariant, changing) =
            (0..body.inputs().len()).partition(|&i| the_loop.is_invariant(i));
        let tested =
            cond.arguments().filter(|value| !value.is_unused()).map(Value::index).collect();
        let roles = Roles { changing, invariant, tested };
        if !made.contains_key(&(cond, body)) && !is_worth_it(the_loop, &roles) {
            continue;
        }
        let (predicate, round) = *made.entry((cond, body)).or_insert_with(|| {
            let mut name = |base: Function, role| {
                names.unique(module, &format!("{}/TfMlrtAsyncWhile{role}", base.name()))
            };
            let predicate = cond.duplicate(cx, &name(cond, "Predicate"));
            predicate.retain_arguments(cx, |index| roles.tested.binary_search(&index).is_ok());
            cx.move_after(*predicate, *cond);
            sort_by_depth(cx, body);
            (predicate, make_round(cx, the_loop, &roles, predicate, name(body, "Body")))
        });
        replace(cx, the_loop, &roles, predicate, round);
    }
    Ok(())
}

/// Whether the body still has a value to compute once the next condition can be tested.
fn is_worth_it(the_loop: Loop, roles: &Roles) -> bool {
    let places: HashMap<Op, usize> = the_loop.body.body().ops().zip(1..).collect();
    let ready_at = |&index: &usize| the_loop.next(index).def().map_or(0, |def| places[&def]);
    let tested = roles.changing.iter().filter(|index| roles.tested.binary_search(index).is_ok());
    let decided_at = tested.map(ready_at).max();
    let gives_flag = matches!(the_loop.cond.outputs(), [ty] if ty.element() == Type::i1());
    gives_flag && decided_at.is_some() && decided_at < roles.changing.iter().map(ready_at).max()
}

/// Puts first the ops with the shortest chains of inputs. Effects keep their order.
fn sort_by_depth(ed: &mut Editor, function: Function) {
    let mut ops: Vec<Op> = function.body().body_ops().collect();
    let (mut depths, mut last_effect) = (HashMap::<Op, usize>::default(), 0);
    for &op in &ops {
        let deepest = inputs(op).filter_map(|value| depths.get(&value.def()?).copied()).max();
        let mut depth = if op.is(tf::Const) { 0 } else { deepest.unwrap_or(0) + 1 };
        if !op.has_no_effects() {
            depth = depth.max(last_effect);
            last_effect = depth;
        }
        depths.insert(op, depth);
    }
    ops.sort_by_key(|op| depths[op]);
    if let Some(end) = function.body().terminator() {
        ops.into_iter().for_each(|op| ed.move_before(op, end));
    }
}

fn test(ed: &mut Editor, op: Op, predicate: Function, arguments: Vec<Value>) -> Value {
    let call = partitioned_call(tf::PartitionedCall, op.loc(), predicate).operands(arguments);
    call.result(predicate.outputs()[0]).value(ed)
}

fn make_round(
    ed: &mut Editor,
    the_loop: Loop,
    roles: &Roles,
    predicate: Function,
    name: Name,
) -> Function {
    let (body, loc) = (the_loop.body, the_loop.op.loc());
    let argument = |index: usize| body.body().argument(index);
    let mut types = vec![mlrt::promise()];
    types.extend(roles.changing.iter().flat_map(|_| [mlrt::future(), mlrt::promise()]));
    types.extend(roles.invariant.iter().map(|&index| body.inputs()[index]));
    let round = private_function(ed.after(*body), body.loc(), name, &types, &[]);

    let mut mapping = Mapping::new();
    let given = round.arguments().skip(1 + 2 * roles.changing.len());
    mapping.insert_all(roles.invariant.iter().map(|&index| argument(index)), given);
    let (mut futures, mut promises) = (HashMap::default(), HashMap::<Value, Vec<Value>>::default());
    for (place, &index) in roles.changing.iter().enumerate() {
        futures.insert(argument(index), round.body().argument(1 + 2 * place));
        promises
            .entry(the_loop.next(index))
            .or_default()
            .push(round.body().argument(2 + 2 * place));
    }
    let mut obtain = |ed: &mut Editor, mapping: &mut Mapping, value: Value| {
        if let Some(future) = futures.remove(&value) {
            mapping.insert(value, await_tensor(ed, loc, future, value.ty()));
        }
        mapping.lookup(value)
    };
    let promise = |ed: &mut Editor, promise: Value, value: Value| {
        tf_mlrt::TfPromise.at(loc).operands([promise, value]).create(ed);
    };

    let next = |&i: &usize| if the_loop.is_invariant(i) { argument(i) } else { the_loop.next(i) };
    let tested: Vec<Value> = roles.tested.iter().map(next).collect();
    let mut is_decided = false;
    for op in body.body().body_ops() {
        inputs(op).for_each(|value| _ = obtain(ed, &mut mapping, value));
        let copy = ed.clone_op(op, &mut mapping);
        for (old, new) in op.results().zip(copy.results()) {
            promises.remove(&old).into_iter().flatten().for_each(|to| promise(ed, to, new));
        }
        let is_known = |&value: &Value| value.def().is_none() || mapping.get(value).is_some();
        if !is_decided && tested.iter().all(is_known) {
            let arguments = tested.iter().map(|&value| obtain(ed, &mut mapping, value)).collect();
            let goes_on = test(ed, the_loop.op, predicate, arguments);
            promise(ed, round.body().argument(0), goes_on);
            is_decided = true;
        }
    }
    // What remains are arguments that only change places.
    for value in body.arguments() {
        for to in promises.remove(&value).into_iter().flatten() {
            let value = obtain(ed, &mut mapping, value);
            promise(ed, to, value);
        }
    }
    func::Return.at(loc).create(ed);
    round
}

fn replace(ed: &mut Editor, the_loop: Loop, roles: &Roles, predicate: Function, round: Function) {
    let op = the_loop.op;
    let first =
        test(ed.before(op), op, predicate, roles.tested.iter().map(|&i| op.operand(i)).collect());
    let order = [&roles.changing[..], &roles.invariant].concat();
    let pipelined = (tf_mlrt::TfAsyncWhile.at(op.loc()).operand(first))
        .operands(order.iter().map(|&index| op.operand(index)))
        .results(vec![mlrt::future(); 1 + order.len()])
        .attr(sym!("body_fn"), round.symbol())
        .attr(sym!("invariant_size"), Attr::int(roles.invariant.len() as i64, Type::i32()))
        .create(ed);

    // An op after the loop may write what the loop reads, so it must not overtake it.
    let must_finish =
        the_loop.all_ops().any(|op| only_reads(op) && !op.name().starts_with("tf.TensorArray"));
    let mut futures: Vec<(usize, Value)> =
        order.into_iter().zip(pipelined.results().skip(1)).collect();
    futures.sort_by_key(|&(index, _)| index);
    for (index, future) in futures {
        let result = op.result(index);
        if must_finish {
            let awaited = await_tensor(ed.before(op), op.loc(), future, result.ty());
            ed.replace_all_uses(result, awaited);
        } else {
            await_when_needed(ed, result, future);
        }
    }
    ed.erase(op);
}
