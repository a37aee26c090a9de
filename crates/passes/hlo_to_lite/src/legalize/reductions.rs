//! Reductions over whole axes, running ones, and sorting.

use tfmill_dialect_hlo::recognize::{Reducer, Window, keeps_largest, sorts_down};
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{NewOp, Op, Type, Value, sym};

use super::Emit;
use super::elementwise::{AND, MULTIPLY, OR};
use super::emit::{scalar, vector};
use crate::axes::{counts_along, number};

/// The reducer of an op with one result, if the op starts from its neutral element.
pub fn neutral_reducer(op: Op) -> Option<Reducer> {
    Reducer::of(op)
        .filter(|reducer| number(op.operand(1)) == Some(reducer.neutral(op.ty().element())))
}

fn reduction(e: &Emit<'_>, reducer: Reducer, x: Value, axes: Value) -> NewOp {
    let kinds = match reducer {
        Reducer::All => (tfl::ReduceAll, tf::All),
        Reducer::Any => (tfl::ReduceAny, tf::Any),
        Reducer::Max => (tfl::ReduceMax, tf::Max),
        Reducer::Min => (tfl::ReduceMin, tf::Min),
        Reducer::Product => (tfl::ReduceProd, tf::Prod),
        Reducer::Sum => (tfl::Sum, tf::Sum),
    };
    e.either(kinds, &[x, axes]).attr(sym!("keep_dims"), false)
}

pub fn reduce(e: &Emit<'_>, op: Op) -> Option<Value> {
    let [x, initial] = op.operand_array().filter(|[x, _]| x.ty().element() == op.ty().element())?;
    let reducer = Reducer::of(op)?;
    let reduced =
        e.typed(reduction(e, reducer, x, e.indices(&op.ints_attr(sym!("dimensions"))?)), op.ty());
    let combine = match reducer {
        _ if neutral_reducer(op).is_some() => return Some(reduced),
        Reducer::All => AND,
        Reducer::Any => OR,
        Reducer::Product => MULTIPLY,
        Reducer::Sum => (tfl::Add, tf::Add),
        Reducer::Max | Reducer::Min => return None,
    };
    Some(e.apply(combine, &[reduced, initial], op.ty()))
}

/// The largest or smallest element along an axis, and its position.
pub fn extreme(e: &Emit<'_>, op: Op) -> Option<Vec<Value>> {
    let [x, positions, bound, first] = op.operand_array()?;
    let [axis] = op.ints_attr(sym!("dimensions"))?[..] else { return None };
    counts_along(positions, axis as usize)?;
    let (is_largest, element) = (keeps_largest(op.region(0))?, x.ty().element());
    let reducer = match (is_largest, element == Type::i1()) {
        (true, true) => Reducer::Any,
        (false, true) => Reducer::All,
        (true, false) => Reducer::Max,
        (false, false) => Reducer::Min,
    };
    // As in TensorFlow, a search among booleans may start from either.
    let bound = number(bound)?;
    let starts_neutral = bound == reducer.neutral(element) || reducer == Reducer::All;
    (starts_neutral && number(first)? >= 0.0).then_some(())?;

    let axis = e.arith_constant(vector(Type::i32(), &[axis]));
    let search = if is_largest { (tfl::ArgMax, tf::ArgMax) } else { (tfl::ArgMin, tf::ArgMin) };
    let value = e.typed(reduction(e, reducer, x, axis), op.result(0).ty());
    Some(vec![value, e.apply(search, &[x, axis], op.result(1).ty())])
}

/// A falling sort of the last axis, along with its positions.
pub fn top(e: &Emit<'_>, op: Op) -> Option<Vec<Value>> {
    let [x, positions] = op.operand_array()?;
    let shape = x.ty().static_shape()?;
    let last = shape.len().checked_sub(1)?;
    let is_last = [-1, last as i64].contains(&op.int_attr(sym!("dimension"))?);
    counts_along(positions, last)?;
    (is_last && positions.ty().element() == Type::i32() && sorts_down(op.region(0))?)
        .then_some(())?;
    let new =
        e.either((tfl::TopKV2, tf::TopKV2), &[x, e.constant(scalar(Type::i32(), shape[last]))]);
    Some(e.create(new.results(op.results().types())).results().to_vec())
}

pub fn scan(e: &Emit<'_>, op: Op) -> Option<Value> {
    let kind = match neutral_reducer(op)? {
        Reducer::Sum => e.choose((tfl::Cumsum, tf::Cumsum)),
        Reducer::Product if !e.is_lite() => tf::Cumprod,
        _ => return None,
    };
    let x = Some(op.operand(0)).filter(|x| x.ty() == op.ty())?;
    let (axis, false) = Window::of(op)?.as_scan(x.ty().shape()?)? else { return None };
    let axis = e.constant(scalar(e.choose((Type::i32(), Type::i64())), axis as i64));
    Some(e.typed(
        e.op(kind, &[x, axis]).attr(sym!("exclusive"), false).attr(sym!("reverse"), false),
        op.ty(),
    ))
}
