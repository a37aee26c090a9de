//! Kernels broadcast only up to some rank. Past it, the operands are broadcast beforehand.

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, Editor, Op, OpKind, Type, Value};

use crate::build::Build;

#[rustfmt::skip]
const LIMITS: &[(usize, &[OpKind])] = &[
    (4, &[tf::Equal, tf::FloorDiv, tf::FloorMod, tf::Greater, tf::GreaterEqual, tf::Less,
          tf::LessEqual, tf::NotEqual, tf::Pow, tf::SquaredDifference]),
    (5, &[tf::Maximum, tf::Minimum, tf::SelectV2]),
    (6, &[tf::Add, tf::AddV2, tf::Div, tf::Mul, tf::RealDiv, tf::Sub]),
];

/// Says whether any op changed.
pub fn make_explicit(ed: &mut Editor, ops: &[Op]) -> bool {
    let limit = |op: Op| LIMITS.iter().find(|row| row.1.contains(&op.kind())).map(|row| row.0);
    ops.iter().filter_map(|&op| broadcast(ed, op, limit(op)?)).count() > 0
}

fn broadcast(ed: &mut Editor, op: Op, limit: usize) -> Option<()> {
    let shapes: Vec<&[i64]> = op.operands().types().map(Type::shape).collect::<Option<_>>()?;
    let widen = |all: types::Shape, shape: &&[i64]| types::broadcast_shapes(&all, shape);
    let shape =
        shapes.iter().try_fold(types::Shape::new(), widen).filter(|shape| shape.len() > limit)?;
    let is_static = op.ty().with_shape(&shape).static_shape().is_some();
    let is_wide = |x: Value| is_static && x.ty().shape() == Some(&shape);
    let target = |x: Value| Some(x.def_of(tfl::BroadcastTo)?.operand(1));
    let is_done =
        |x: Value| is_wide(x) || (target(x).is_some() && target(x) == target(op.operand(0)));
    (!op.operands().all(is_done)).then_some(())?;

    let b = Build::plain(ed, op);
    let sizes = |rank: usize| Type::tensor(&[rank as i64], Type::i64());
    let constant =
        |shape: &[i64]| b.constant(Attr::dense_ints(Type::i64(), &[shape.len() as i64], shape));
    let shape_of = |(x, own): (Value, &&[i64])| match x.ty().static_shape() {
        Some(shape) => constant(shape),
        None => b.typed(b.op(tfl::Shape, &[x]), sizes(own.len())),
    };
    let both = |x: Value, y: Value| {
        let rank = x.ty().element_count().max(y.ty().element_count()).unwrap_or(0);
        b.typed(b.op(tfl::BroadcastArgs, &[x, y]), sizes(rank))
    };
    let target = match op.operands().all(|x| x.ty().static_shape().is_some()) {
        true => constant(&shape),
        false => {
            // The condition of a selection comes last.
            let mut operands: Vec<_> = op.operands().zip(&shapes).collect();
            operands.rotate_left(op.operand_count() - 2);
            operands.into_iter().map(shape_of).reduce(both)?
        }
    };
    let wide = |x: Value| match is_wide(x) {
        true => x,
        false => b.typed(b.op(tfl::BroadcastTo, &[x, target]), x.ty().with_shape(&shape)),
    };
    let operands: Vec<Value> = op.operands().map(wide).collect();
    ed.set_operands(op, operands);
    Some(())
}
