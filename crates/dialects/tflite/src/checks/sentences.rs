//! What the sentences of `table.txt` mean.

use std::ops::RangeInclusive;

use tfmill_dialect_standard::quant;
use tfmill_dialect_tensorflow::types;
use tfmill_ir::{DYNAMIC, Op, OpKind, Type, Value, sym};

use super::Test;
use crate as tfl;

pub(super) fn meaning(kind: OpKind, sentence: &'static str) -> Option<Test> {
    rank_sentence(kind, sentence)
        .or_else(|| Some(Box::new(fixed_sentence(sentence)?)))
        .or_else(|| size_sentence(sentence))
        .or_else(|| element_sentence(kind, sentence))
}

fn operand(op: Op, index: usize) -> Type {
    op.operand(index).ty()
}

/// An unknown rank is in every range.
fn has_rank(ty: Type, ranks: RangeInclusive<usize>) -> bool {
    ty.rank().is_none_or(|rank| ranks.contains(&rank))
}

fn size(op: Op, index: usize, axis: usize) -> Option<i64> {
    operand(op, index).shape()?.get(axis).copied().filter(|&size| size != DYNAMIC)
}

fn agree(a: Option<i64>, b: Option<i64>) -> bool {
    a.zip(b).is_none_or(|(a, b)| a == b)
}

/// "operand 1 is at most 4-D" and the like.
fn rank_sentence(kind: OpKind, sentence: &str) -> Option<Test> {
    let (index, rest) = sentence.strip_prefix("operand ")?.split_once(' ')?;
    let index: usize = index.parse().ok()?;
    // These say "is 2-D" where they mean "at least".
    let understates = matches!(
        kind,
        tfl::BatchMatMul | tfl::Gather | tfl::MatrixDiag | tfl::MatrixSetDiag | tfl::ScatterNd
    );
    let ranks = match rest.strip_suffix("-D").and_then(|rest| rest.rsplit_once(' ')) {
        Some(("is at most", rank)) => 0..=rank.parse().ok()?,
        Some(("is", rank)) if !understates => rank.parse().ok()?..=rank.parse().ok()?,
        Some((_, rank)) => rank.parse().ok()?..=usize::MAX,
        None => {
            let (low, high) = rest.strip_prefix("has rank range [")?.split_once(", ")?;
            low.parse().ok()?..=high.strip_suffix(']')?.parse().ok()?
        }
    };
    Some(Box::new(move |op| match operand(op, index).static_shape() {
        // Canonicalization drops the axes of size 1 from a transpose of high rank.
        Some(shape) if kind == tfl::Transpose && index == 0 => {
            ranks.contains(&shape.iter().filter(|&&size| size != 1).count())
        }
        _ => has_rank(operand(op, index), ranks.clone()),
    }))
}

fn size_sentence(sentence: &str) -> Option<Test> {
    let numbers: Vec<usize> = sentence.split(' ').filter_map(|word| word.parse().ok()).collect();
    match numbers[..] {
        [axis_a, a, axis_b, b] if sentence.starts_with("dim ") => {
            Some(Box::new(move |op| agree(size(op, a, axis_a), size(op, b, axis_b))))
        }
        [index, count] if sentence.contains("num of elements") => Some(Box::new(move |op| {
            operand(op, index).element_count().is_none_or(|found| found == count)
        })),
        [rank] if sentence.contains("broadcastable shapes") => {
            Some(Box::new(move |op| broadcasts_within(op, rank)))
        }
        _ => None,
    }
}

/// Operands of one static shape, or that were just broadcast to one shape, need no broadcast, so any rank will do.
fn broadcasts_within(op: Op, max_rank: usize) -> bool {
    let target = |value: Value| value.def_of(tfl::BroadcastTo).map(|op| op.operand(1));
    if target(op.operand(0)).is_some()
        && op.operands().all(|value| target(value) == target(op.operand(0)))
    {
        return true;
    }
    let mut shapes = op.operands().types().filter_map(Type::shape);
    let Some(first) = shapes.next() else { return true };
    let (mut is_uniform, mut all) = (!first.contains(&DYNAMIC), types::Shape::from_slice(first));
    for shape in shapes {
        is_uniform &= shape == first;
        let Some(wider) = types::broadcast_shapes(&all, shape) else { return false };
        all = wider;
    }
    let is_ranked = op.operands().types().all(|ty| ty.rank().is_some());
    all.len() <= max_rank || (is_uniform && is_ranked)
}

/// Quantized types count as the same if they are stored alike.
fn same_element(a: Type, b: Type) -> bool {
    let stored = |ty: Type| match quant::storage_of(ty) {
        Some(storage) if storage.is_signed => Type::int(storage.width),
        Some(storage) => Type::uint(storage.width),
        None if Some(ty.element()) == types::from_data_type_name("quint8") => Type::uint(8),
        None => types::drop_ref_and_subtypes(ty.element()),
    };
    a.is_none() || b.is_none() || stored(a) == stored(b)
}

fn element_sentence(kind: OpKind, sentence: &str) -> Option<Test> {
    (sentence.contains("element type") || sentence.contains("elemental type")).then_some(())?;
    let with_result = |index: usize| -> Test {
        Box::new(move |op| op.operands().get(index).is_none_or(|x| same_element(x.ty(), op.ty())))
    };
    let between = |a: usize, b: usize| -> Test {
        Box::new(move |op| same_element(operand(op, a), operand(op, b)))
    };
    let subject = sentence.split(' ').next()?;
    Some(match (kind, subject) {
        (tfl::Select | tfl::SelectV2, _) if !sentence.contains("result") => between(1, 2),
        (tfl::Select | tfl::SelectV2 | tfl::Fill | tfl::ScatterNd, _) => with_result(1),
        (_, "binary" | "comparison" | "BroadcastArgs") => between(0, 1),
        (tfl::PadV2, _) if sentence.contains("constant") => between(0, 2),
        (tfl::UnidirectionalSequenceRNN, _) if sentence.contains("constant") => between(1, 2),
        (tfl::Conv3D, "bias") | (_, "sparse_values") => with_result(2),
        (tfl::Conv3DTranspose, "bias") | (_, "default_value") => with_result(3),
        (tfl::Conv3DTranspose | tfl::TransposeConv, _) => with_result(2),
        (tfl::Dilate, _) if sentence.contains("padding") => with_result(2),
        (tfl::Range, _) => Box::new(|op| op.operands().types().all(|ty| same_element(ty, op.ty()))),
        (tfl::BatchMatMul, _) => Box::new(|op| {
            let widens = operand(op, 0).element() == Type::i8() && op.ty().element() == Type::i32();
            widens || same_element(operand(op, 0), op.ty())
        }),
        _ => with_result(0),
    })
}

fn all_or_none(op: Op, indices: &[usize]) -> bool {
    indices.iter().all(|&index| operand(op, index).is_none() == operand(op, indices[0]).is_none())
}

fn fixed_sentence(sentence: &str) -> Option<fn(Op) -> bool> {
    Some(match sentence {
        "Operands do not have valid shapes" => |op| {
            // The kernel that narrows 16 bits to 8 does not broadcast.
            let width = |ty| quant::storage_of(ty).map(|storage| storage.width);
            let narrows = (width(operand(op, 0)), width(op.ty())) == (Some(16), Some(8));
            broadcasts_within(op, if narrows { 0 } else { 6 })
        },
        "Operands should have valid shapes and element type needs to match" => {
            |op| broadcasts_within(op, 6) && same_element(operand(op, 0), op.ty())
        }
        "lhs and rhs of this op must have rank between [2, 5]" => {
            |op| op.operands().types().all(|ty| has_rank(ty, 2..=5))
        }
        "output dimension count must be at most 8" => |op| size(op, 1, 0) <= Some(8),
        "bias must has num of elements equals to 4th dim of filter" => |op| {
            let (bias, axis) = (op.operand_count() - 1, 4);
            agree(operand(op, bias).element_count().map(|count| count as i64), size(op, 1, axis))
        },
        "boxes should have dim[1] == 4" => |op| agree(size(op, 0, 1), Some(4)),
        "the first dim size of the padding argument must be at most 5" => {
            |op| size(op, 1, 0) <= Some(5)
        }
        "operand 0's rank equals operand 1's size" => {
            |op| agree(operand(op, 0).rank().map(|rank| rank as i64), size(op, 1, 0))
        }
        "input must have rank at most 6" => |op| has_rank(operand(op, 0), 0..=6),
        "input (with new_axis) must have rank at most 6" => |op| {
            let added = op.int_attr(sym!("new_axis_mask")).unwrap_or(0).count_ones() as usize;
            operand(op, 0).rank().is_none_or(|rank| rank + added <= 6)
        },
        "operand #0 is an 0-d tensor or 1-d tensor w/ 1 element" => {
            |op| matches!(operand(op, 0).shape(), None | Some([] | [1]))
        }
        "mandatory operands element types should match" => |op| {
            [3, 4, 6, 7, 8].iter().all(|&index| same_element(operand(op, 2), operand(op, index)))
        },
        "the optional peephole weights should all be specified or none" => |op| {
            all_or_none(op, &[10, 11]) && (operand(op, 1).is_none() || all_or_none(op, &[9, 10]))
        },
        "the cifg inputs should all be specified or none" => |op| all_or_none(op, &[1, 5, 12]),
        _ if sentence.starts_with("either projection weight") => {
            |op| !operand(op, 16).is_none() || operand(op, 17).is_none()
        }
        _ if sentence.starts_with("the first operand should have a rank <= 2") => {
            |op| has_rank(operand(op, 0), 0..=2) && size(op, 0, 1) <= Some(4)
        }
        _ => return None,
    })
}
