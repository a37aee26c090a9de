//! A dense layer on an input of high rank is saved as a product of flattened rows, with arithmetic
//! on shapes to restore them. One batched product does it all.

use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{DYNAMIC, Editor, Op, Rule, Value, rule, sym};

use crate::build::Build;

pub static RULES: &[Rule] = &[rule(tf::Reshape, restored_rows)];

const MAX_RANK: usize = 5;
/// Arithmetic on shapes is followed this many ops back.
const MAX_DEPTH: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum Size {
    Known(i64),
    Axis(Value, usize),
}

fn sizes_of(x: Value) -> Option<Vec<Size>> {
    let size =
        |(axis, &size)| if size == DYNAMIC { Size::Axis(x, axis) } else { Size::Known(size) };
    Some(x.ty().shape()?.iter().enumerate().map(size).collect())
}

/// The elements of an integer scalar or vector, where each is a number or the size of some axis.
fn spelled(value: Value, depth: usize) -> Option<Vec<Size>> {
    if let Some(numbers) = value.constant_ints() {
        return Some(numbers.into_iter().map(Size::Known).collect());
    }
    let (op, depth) =
        (value.def().filter(|_| value.ty().rank() <= Some(1))?, depth.checked_sub(1)?);
    match op.kind() {
        tf::Shape => sizes_of(op.operand(0)),
        tf::ConcatV2 | tf::Pack => {
            let parts = op.operands().take(op.operand_count() - usize::from(op.is(tf::ConcatV2)));
            Some(parts.map(|part| spelled(part, depth)).collect::<Option<Vec<_>>>()?.concat())
        }
        tf::GatherV2 => {
            let all = spelled(op.operand(0), depth)?;
            op.operand(1)
                .constant_ints()?
                .into_iter()
                .map(|index| all.get(index as usize).copied())
                .collect()
        }
        tf::StridedSlice if op.int_attr(sym!("shrink_axis_mask")) == Some(1) => {
            let index = op.operand(1).constant_tensor()?.single_int()?;
            let all = spelled(op.operand(0), depth)
                .filter(|_| op.int_attr(sym!("begin_mask")) == Some(0))?;
            Some(vec![*all.get(index as usize)?])
        }
        _ => None,
    }
}

fn restored_rows(ed: &mut Editor, op: Op) -> Option<()> {
    let product = op.operand(0).def_of(tf::MatMul).filter(|_| op.operand(0).has_one_use())?;
    let [flat, weights] = product.operand_array().filter(|_| !product.flag(sym!("transpose_a")))?;
    let x = flat.def_of(tf::Reshape)?.operand(0);
    let is_flipped = product.flag(sym!("transpose_b"));
    let &[rows, columns] = weights.ty().static_shape()? else { return None };
    let (depth, width) = if is_flipped { (columns, rows) } else { (rows, columns) };

    let mut wanted = sizes_of(x).filter(|sizes| (3..=MAX_RANK).contains(&sizes.len()))?;
    (wanted.pop()? == Size::Known(depth)).then_some(())?;
    wanted.push(Size::Known(width));
    // One size is whatever is left over, so it matches if all the others do.
    let given = spelled(op.operand(1), MAX_DEPTH).filter(|given| given.len() == wanted.len())?;
    (given.iter().zip(&wanted).filter(|(a, b)| a != b).count() <= 1).then_some(())?;

    let b = Build::before(ed, op);
    let new = b.op(tf::BatchMatMulV2, &[x, weights]).attr(sym!("adj_y"), is_flipped);
    b.replace(op, b.infer(new, op.ty().element()))
}
