//! Ops that only move or describe data.

use tfmill_ir::{Attr, Editor, Op, Rule, Type, Value, rule};

use super::{finish, fusion, replace_loosely, successor};
use crate::tf::verify::ints;
use crate::{tf, types};

pub(super) static RULES: &[Rule] = &[
    rule(tf::Bitcast, bitcast_to_same),
    rule(tf::Bitcast, bitcast_of_bitcast).benefit(2),
    rule(tf::Pack, pack_of_one),
    rule(tf::Reshape, reshape_of_reshape).benefit(2),
    rule(tf::Reshape, reshape_to_own_shape).benefit(2),
    rule(tf::ShapeN, single_shape),
    rule(tf::ShapeN, known_shapes),
];

fn bitcast_to_same(ed: &mut Editor, op: Op) -> Option<()> {
    let input = op.operand(0);
    (input.ty().element() == op.ty().element()).then(|| replace_loosely(ed, op, &[input]))?
}

/// Each change of width adds or drops an axis, so two of them are not always like one.
fn bitcast_of_bitcast(ed: &mut Editor, op: Op) -> Option<()> {
    let inner = op.operand(0).def_of(tf::Bitcast)?;
    let width = |ty: Type| ty.storage().map(|dtype| dtype.size());
    let [first, middle, last] = [inner.operand(0).ty(), inner.ty(), op.ty()].map(width);
    (first == middle || middle == last || first == last).then_some(())?;
    finish(ed, op, fusion(tf::Bitcast, op, inner).operands(inner.operands()))
}

fn pack_of_one(ed: &mut Editor, op: Op) -> Option<()> {
    let [input] = op.operand_array()?;
    let shape = input.ty().static_shape().and(op.ty().static_shape())?;
    shape.iter().all(|&size| i32::try_from(size).is_ok()).then_some(())?;
    let sizes = Attr::dense_ints(Type::i32(), &[shape.len() as i64], shape);
    let sizes = tf::constant(ed, op.loc(), sizes);
    finish(ed, op, successor(tf::Reshape, op).operands([input, sizes]))
}

fn reshape_of_reshape(ed: &mut Editor, op: Op) -> Option<()> {
    let inner = op.operand(0).def_of(tf::Reshape)?;
    finish(ed, op, fusion(tf::Reshape, op, inner).operands([inner.operand(0), op.operand(1)]))
}

fn reshape_to_own_shape(ed: &mut Editor, op: Op) -> Option<()> {
    let input = op.operand(1).def_of(tf::Shape)?.operand(0);
    (input == op.operand(0) && input.ty() == op.ty()).then(|| ed.replace_op(op, [input]))
}

fn single_shape(ed: &mut Editor, op: Op) -> Option<()> {
    let [input] = op.operand_array()?;
    finish(ed, op, tf::Shape.at(op.loc()).operand(input))
}

/// The shapes that the types give become constants, and a smaller `ShapeN` gives the rest.
fn known_shapes(ed: &mut Editor, op: Op) -> Option<()> {
    let known = |(input, result): (Value, Value)| {
        let (shape, element) = (input.ty().static_shape()?, result.ty().element());
        element.is_int().then(|| Attr::dense_ints(element, &[shape.len() as i64], shape))
    };
    let pairs = || op.operands().zip(op.results());
    pairs().find_map(known)?;

    let mut rest = tf::ShapeN.at(op.loc());
    let mut constants = Vec::new();
    for (input, result) in pairs() {
        let constant = known((input, result)).map(|shape| tf::constant(ed, op.loc(), shape));
        if constant.is_none() {
            rest = rest.operand(input).result(result.ty());
        }
        constants.push(constant);
    }
    let rest = (!rest.operands.is_empty()).then(|| rest.create(ed));
    let mut rest = rest.into_iter().flat_map(Op::results);
    let values: Vec<Value> = constants.iter().filter_map(|c| c.or_else(|| rest.next())).collect();
    replace_loosely(ed, op, &values)
}

/// `tile(a) + b  =>  a + b`, where the op's own broadcasting repeats `a` in the same way.
pub(super) fn broadcast_in_place_of_tile(ed: &mut Editor, op: Op) -> Option<()> {
    let untiled = |index: usize| {
        let tile = op.operand(index).def_of(tf::Tile)?;
        let (input, multiples) = (tile.operand(0), ints(tile.operand(1))?);
        let mut shape = types::Shape::from_slice(input.ty().static_shape()?);
        if shape.iter().zip(&multiples).any(|(&size, &times)| size != 1 && times != 1) {
            return None;
        }
        for (_, other) in op.operands().types().enumerate().filter(|other| other.0 != index) {
            shape = types::broadcast_shapes(&shape, other.static_shape()?)?;
        }
        (op.ty().static_shape()? == &shape[..]).then_some((index, input))
    };
    let (index, input) = (0..op.operand_count()).find_map(untiled)?;
    ed.set_operand(op, index, input);
    Some(())
}
