//! Runs all the rounds of a map at once. They wait for each other only to write their results.
//!
//! `%r:4 = "tf.While"(%zero, %zero, %list, %x)` becomes
//! `%r = tf_mlrt.tf_map_fn(%count, %list, %x) {body_fn = @"body/MapFnBody"}`. The new body takes a
//! future and a promise for each list, the round's number twice, and the values that do not change.

use tfmill_dialect_runtime::{mlrt, tf_mlrt};
use tfmill_dialect_standard::{Function, func};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Attr, Editor, HashMap, Mapping, Op, Result, Tensor, Type, Value, sym};
use tfmill_rewrite::{Pass, PassContext};

use super::map_shape::{MapShape, integer, written_operand};
use super::{Loop, without_identities};
use crate::build::{await_tensor, private_function};

pub const PASS: Pass =
    Pass::on_module("tf-mlrt-while-to-map-fn", "Runs the rounds of maps in parallel.", run);

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let mut made = HashMap::default();
    for the_loop in Loop::candidates(module).into_iter().filter_map(Loop::new) {
        if let Some(shape) = MapShape::of(the_loop) {
            let round =
                *made.entry(the_loop.body).or_insert_with(|| make_round(cx, the_loop.body, &shape));
            replace(cx, the_loop.op, &shape, round);
        }
    }
    Ok(())
}

fn counter_type() -> Type {
    Type::tensor(&[], Type::i32())
}

fn make_round(ed: &mut Editor, body: Function, shape: &MapShape) -> Function {
    let mut types: Vec<Type> =
        shape.outputs.iter().flat_map(|_| [mlrt::future(), mlrt::promise()]).collect();
    let first_counter = types.len();
    types.extend([counter_type(); 2]);
    types.extend(shape.invariants.iter().map(|&index| body.inputs()[index]));
    let name = body.unused_symbol_name(&format!("{}/MapFnBody", body.name()));
    let round = private_function(ed.after(*body), body.loc(), name, &types, &[]);
    let (old, new) = (body.body(), round.body());

    let mut mapping = Mapping::new();
    let place = shape.counter(shape.outputs[0].1.operand(1));
    for &index in &shape.counters {
        let (own, mut given) =
            (old.argument(index), new.argument(first_counter + usize::from(place == Some(index))));
        if own.users().any(|user| user.dialect_name() == "func") {
            given = cast(ed, given, own.ty());
        }
        mapping.insert(own, given);
    }
    let invariants = shape.invariants.iter().map(|&index| old.argument(index));
    mapping.insert_all(invariants, new.arguments().skip(first_counter + 2));

    let is_write = |op: Op| shape.outputs.iter().any(|&(_, write)| write == op);
    let is_list = |value: Value| {
        let source = without_identities(value);
        shape
            .outputs
            .iter()
            .any(|&(index, write)| [old.argument(index), write.result(0)].contains(&source))
    };
    for op in old.body_ops().filter(|&op| !is_write(op)) {
        match op.kind() {
            tf::Identity if is_list(op.operand(0)) => {}
            tf::Identity
                if op.ty() == op.operand(0).ty() && !op.users().any(|user| user.is(func::Call)) =>
            {
                mapping.insert(op.result(0), mapping.lookup(op.operand(0)));
            }
            _ => _ = ed.clone_op(op, &mut mapping),
        }
    }
    for (number, &(_, write)) in shape.outputs.iter().enumerate() {
        let list = write.operand(written_operand(write));
        mapping.insert(list, await_tensor(ed, write.loc(), new.argument(2 * number), list.ty()));
    }
    let writes: Vec<Op> =
        shape.outputs.iter().map(|&(_, write)| ed.clone_op(write, &mut mapping)).collect();
    for (number, write) in writes.into_iter().enumerate() {
        tf_mlrt::TfPromise
            .at(write.loc())
            .operands([new.argument(2 * number + 1), write.result(0)])
            .create(ed);
    }
    func::Return.at(body.loc()).create(ed);
    round
}

fn cast(ed: &mut Editor, value: Value, ty: Type) -> Value {
    if value.ty() == ty { value } else { tf::cast(ed, value.loc(), value, ty) }
}

fn constant(ed: &mut Editor, op: Op, number: i64) -> Value {
    tf::constant(ed, op.loc(), Attr::tensor(Tensor::scalar(number as i32)))
}

fn round_count(ed: &mut Editor, op: Op, shape: &MapShape) -> Value {
    let mut limits: Vec<Value> = Vec::new();
    for limit in shape.limits.iter().copied().filter(|&limit| integer(limit).is_none()) {
        if !limits.contains(&limit) {
            limits.push(limit);
        }
    }
    if let Some(least) = shape.limits.iter().filter_map(|&limit| integer(limit)).min() {
        let size = shape.size.filter(|&size| integer(size) == Some(least));
        limits.push(size.unwrap_or_else(|| constant(ed, op, least)));
    }
    let least = |a, b| tf::Minimum.at(op.loc()).operands([a, b]).result(counter_type()).value(ed);
    limits.into_iter().reduce(least).expect("a condition has a limit")
}

fn replace(ed: &mut Editor, op: Op, shape: &MapShape, round: Function) {
    let count = round_count(ed.before(op), op, shape);
    let lists = || shape.outputs.iter().map(|&(index, _)| index);
    let sizes = [1, shape.outputs.len() as i64, shape.invariants.len() as i64];
    let map = (tf_mlrt::TfMapFn.at(op.loc()).operand(count))
        .operands(lists().chain(shape.invariants.iter().copied()).map(|index| op.operand(index)))
        .results(lists().map(|index| op.result(index).ty()))
        .attr(sym!("body_fn"), round.symbol())
        .attr(sym!("num_tensor_list_or_flow_in"), Attr::int(sizes[1], Type::i32()))
        .attr(sym!("operandSegmentSizes"), Attr::dense_array(Type::i32(), &sizes))
        .create(ed);
    lists()
        .zip(map.results())
        .for_each(|(index, list)| ed.replace_all_uses(op.result(index), list));
    for result in op.results().filter(|result| !result.is_unused()) {
        let mut last = op.operand(result.index());
        if shape.counters.contains(&result.index()) {
            last = tf::Maximum.at(op.loc()).operands([last, count]).result(result.ty()).value(ed);
        }
        let last = cast(ed, last, result.ty());
        ed.replace_all_uses(result, last);
    }
    ed.erase(op);
}
