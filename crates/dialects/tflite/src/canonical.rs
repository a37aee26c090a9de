//! The patterns of `-canonicalize`.

use tfmill_dialect_standard::arith;
use tfmill_ir::{Attr, Editor, Op, Rule, Type, Value, rule, sym};

use crate as tfl;

pub(crate) static RULES: &[Rule] = &[
    rule(tfl::Const, plain_constant),
    rule(tfl::FullyConnected, drop_zero_bias),
    rule(tfl::Pack, pack_of_unpack),
    rule(tfl::Pack, pack_of_one),
    rule(tfl::Reshape, reshape_of_reshape),
    rule(tfl::Slice, narrow_slice_bounds),
];

fn plain_constant(ed: &mut Editor, op: Op) -> Option<()> {
    let value = op.attr(sym!("value")).filter(|&value| arith::can_hold(value, op.ty()))?;
    arith::Constant.at(op.loc()).attr(sym!("value"), value).replace(ed, op);
    Some(())
}

fn drop_zero_bias(ed: &mut Editor, op: Op) -> Option<()> {
    let bias = op.operand(2).constant_tensor()?;
    (bias.dtype().is_float() && bias.splat_value()? == 0.0).then_some(())?;
    let none = tfl::no_value(ed, op.loc());
    ed.set_operand(op, 2, none);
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

fn narrow_slice_bounds(ed: &mut Editor, op: Op) -> Option<()> {
    let wide = |index: usize| {
        let values = op.operand(index).constant_ints()?;
        let fits = values.iter().all(|&value| i32::try_from(value).is_ok());
        (fits && op.operand(index).ty().element() == Type::i64()).then_some(values)
    };
    for (index, values) in [(1, wide(1)?), (2, wide(2)?)] {
        let narrow = vector(ed, op, &values);
        ed.set_operand(op, index, narrow);
    }
    Some(())
}
