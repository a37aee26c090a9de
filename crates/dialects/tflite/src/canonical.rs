//! The patterns of `-canonicalize`.

use tfmill_dialect_standard::arith;
use tfmill_ir::{Attr, Editor, HashSet, Op, OpKind, Rule, Type, Value, rule, sym};

use crate as tfl;

pub(crate) static RULES: &[Rule] = &[
    rule(tfl::BroadcastTo, broadcast_as_reshape),
    rule(tfl::Const, plain_constant),
    rule(tfl::FullyConnected, |ed, op| drop_zero_bias(ed, op, 2)),
    rule(tfl::LSTM, |ed, op| drop_zero_bias(ed, op, 17)),
    rule(tfl::Pack, pack_of_unpack),
    rule(tfl::Pack, pack_of_one),
    rule(tfl::Reshape, reshape_of_reshape),
    rule(tfl::Pad, |ed, op| narrow_operands(ed, op, &[1])),
    rule(tfl::Slice, |ed, op| narrow_operands(ed, op, &[1, 2])),
    rule(tfl::Transpose, transpose_of_high_rank),
    rule(tfl::UnidirectionalSequenceLSTM, |ed, op| drop_zero_bias(ed, op, 17)),
    rule(tfl::While, capture_unchanged_values),
];

fn plain_constant(ed: &mut Editor, op: Op) -> Option<()> {
    let value = op.attr(sym!("value")).filter(|&value| arith::can_hold(value, op.ty()))?;
    arith::Constant.at(op.loc()).attr(sym!("value"), value).replace(ed, op);
    Some(())
}

fn drop_zero_bias(ed: &mut Editor, op: Op, index: usize) -> Option<()> {
    let bias = op.operand(index).constant_tensor()?;
    (bias.dtype().is_float() && bias.splat_value()? == 0.0).then_some(())?;
    let none = tfl::no_value(ed, op.loc());
    ed.set_operand(op, index, none);
    Some(())
}

/// Stacking all that was unstacked, in order and along the same axis, changes nothing.
fn pack_of_unpack(ed: &mut Editor, pack: Op) -> Option<()> {
    let unpack = pack.operands().next()?.def_of(tfl::Unpack)?;
    let source = unpack.operand(0);
    let axis = |op: Op| {
        let axis = op.int_attr(sym!("axis"))?;
        Some(if axis < 0 { axis + source.ty().rank()? as i64 } else { axis })
    };
    (axis(pack)? == axis(unpack)? && pack.operands().eq(unpack.results())).then_some(())?;
    ed.replace_op(pack, [source]);
    Some(())
}

fn pack_of_one(ed: &mut Editor, pack: Op) -> Option<()> {
    let [x] = pack.operand_array()?;
    x.ty().static_shape()?;
    let shape = pack.ty().static_shape()?;
    let shape = vector(ed, pack, shape);
    tfl::Reshape.at(pack.loc()).operands([x, shape]).replace(ed, pack);
    Some(())
}

fn vector(ed: &mut Editor, op: Op, values: &[i64]) -> Value {
    arith::constant(ed, op.loc(), Attr::dense_ints(Type::i32(), &[values.len() as i64], values))
}

fn reshape_of_reshape(ed: &mut Editor, op: Op) -> Option<()> {
    let source = op.operand(0).def_of(tfl::Reshape)?.operand(0);
    tfl::Reshape.at(op.loc()).operands([source, op.operand(1)]).replace(ed, op);
    Some(())
}

/// Constant sizes become `i32`, which every runtime and delegate takes.
fn narrow_operands(ed: &mut Editor, op: Op, indices: &[usize]) -> Option<()> {
    let narrowed = |&index: &usize| {
        let (values, ty) = (op.operand(index).constant_ints()?, op.operand(index).ty());
        let fits = values.iter().all(|&value| i32::try_from(value).is_ok());
        let shape = ty.static_shape().filter(|_| fits && ty.element() == Type::i64())?;
        Some((index, Attr::dense_ints(Type::i32(), shape, &values)))
    };
    for (index, value) in indices.iter().map(narrowed).collect::<Option<Vec<_>>>()? {
        let narrow = arith::constant(ed, op.loc(), value);
        ed.set_operand(op, index, narrow);
    }
    Some(())
}

fn broadcast_as_reshape(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, mut shape] = op.operand_array()?;
    (x.ty().element_count()? == op.ty().element_count()?).then_some(())?;
    if shape.ty().element() != Type::i32() {
        shape = tfl::Cast
            .at(op.loc())
            .operand(shape)
            .result(shape.ty().with_element(Type::i32()))
            .value(ed);
    }
    tfl::Reshape.at(op.loc()).operands([x, shape]).replace(ed, op);
    Some(())
}

/// The kernel takes six axes. Those of size 1 need not be among them.
fn transpose_of_high_rank(ed: &mut Editor, op: Op) -> Option<()> {
    const MAX_RANK: usize = 6;
    let (x, order) = (op.operand(0), op.operand(1).constant_ints()?);
    let (from, to) = (x.ty().static_shape()?, op.ty().static_shape()?);
    let long = |shape: &[i64]| Vec::from_iter(shape.iter().copied().filter(|&size| size != 1));
    (from.len() > MAX_RANK && long(from).len() <= MAX_RANK).then_some(())?;
    let axes = order.iter().map(|axis| axis.rem_euclid(from.len() as i64) as usize);
    let order: Vec<i64> =
        axes.filter(|&axis| from[axis] != 1).map(|axis| long(&from[..axis]).len() as i64).collect();

    let mut step = |kind: OpKind, x: Value, operand: &[i64], shape: &[i64]| {
        let operand = vector(ed, op, operand);
        kind.at(op.loc()).operands([x, operand]).result(x.ty().with_shape(shape)).value(ed)
    };
    let squeezed = step(tfl::Reshape, x, &long(from), &long(from));
    let moved = step(tfl::Transpose, squeezed, &order, &long(to));
    let restored = step(tfl::Reshape, moved, to, to);
    ed.replace_op(op, [restored]);
    Some(())
}

/// A loop need not carry what its body only passes on.
fn capture_unchanged_values(ed: &mut Editor, op: Op) -> Option<()> {
    let (cond, body) = (op.region(0).only_block()?, op.region(1).only_block()?);
    let end = body.last()?;
    let counts = [cond.argument_count(), body.argument_count(), end.operand_count()];
    (counts == [op.operand_count(); 3] && op.result_count() == op.operand_count()).then_some(())?;
    let copies = |index| [cond.argument(index), body.argument(index), op.result(index)];
    let is_unchanged = |index: usize| {
        let takes_any_shape = |user: Op| matches!(user.dialect_name(), "tf" | "tfl");
        let can_stand_for =
            |copy: Value| copy.ty() == op.operand(index).ty() || copy.users().all(takes_any_shape);
        end.operand(index) == body.argument(index) && copies(index).into_iter().all(can_stand_for)
    };
    let (unchanged, kept): (Vec<usize>, Vec<usize>) =
        (0..op.operand_count()).partition(|&index| is_unchanged(index));
    (!unchanged.is_empty()).then_some(())?;

    for &index in &unchanged {
        copies(index).into_iter().for_each(|copy| ed.replace_all_uses(copy, op.operand(index)));
    }
    ed.retain_operands(end, |index, _| kept.binary_search(&index).is_ok());
    for block in [cond, body] {
        let staying: HashSet<Value> = kept.iter().map(|&index| block.argument(index)).collect();
        ed.retain_arguments(block, |argument| staying.contains(&argument));
    }
    let operands: Vec<Value> = kept.iter().map(|&index| op.operand(index)).collect();
    let types: Vec<Type> = kept.iter().map(|&index| op.result(index).ty()).collect();
    let new = ed.before(op).rebuild(op, &operands, &types);
    for (&index, result) in kept.iter().zip(new.results()) {
        ed.replace_all_uses(op.result(index), result);
    }
    ed.erase(op);
    Some(())
}
