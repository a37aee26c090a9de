//! Ops that only move, repeat or count elements.

use tfmill_dialect_hlo::infer::other_axes;
use tfmill_dialect_hlo::{chlo, stable_kind, stablehlo as hlo};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Type, Value};
use tfmill_passes_lowering::build::Build;

pub fn lower(b: &Build<'_>, op: Op) -> Option<Value> {
    let list = |name: &str| op.ints_attr(name.into());
    let number = |name: &str| op.int_attr(name.into());
    let index = |operand: usize| b.cast(op.operand(operand), Type::i32());
    let own_shape = || Some(b.ints(op.ty().static_shape()?));
    let x = op.operands().next();
    let typed = |kind, operands: &[Value]| b.typed(b.op(kind, operands), op.ty());
    Some(match stable_kind(op.kind()) {
        hlo::Broadcast => broadcast(b, op, x?, own_shape()?),
        hlo::BroadcastInDim => broadcast(
            b,
            op,
            aligned(b, x?, &list("broadcast_dimensions")?, op.ty().rank()?),
            own_shape()?,
        ),
        hlo::DynamicBroadcastInDim => broadcast(
            b,
            op,
            aligned(b, x?, &list("broadcast_dimensions")?, op.ty().rank()?),
            index(1),
        ),
        hlo::Iota => iota(b, op, own_shape()?)?,
        hlo::DynamicIota => iota(b, op, index(0))?,
        chlo::ConstantLike => {
            broadcast(b, op, b.like(op.result(0), op.float_attr("value".into())?), b.shape(x?))
        }
        hlo::Concatenate if op.operand_count() == 1 => x?,
        hlo::Concatenate => b.concat(&op.operands().to_vec(), number("dimension")?),
        hlo::GetDimensionSize => b.size(x?, number("dimension")? as usize),
        hlo::Reshape => b.folded(typed(tf::Reshape, &[x?, own_shape()?])),
        hlo::DynamicReshape => typed(tf::Reshape, &[x?, index(1)]),
        hlo::Reverse => typed(tf::ReverseV2, &[x?, b.ints(&list("dimensions")?)]),
        hlo::Transpose => permuted(b, x?, &list("permutation")?),
        hlo::Slice => {
            let bounds = [list("start_indices")?, list("limit_indices")?, list("strides")?];
            b.folded(strided(b, x?, bounds.map(|bound| b.ints(&bound))))
        }
        hlo::RealDynamicSlice => strided(b, x?, [1, 2, 3].map(index)),
        hlo::DynamicSlice => {
            let sizes: Vec<Value> =
                list("slice_sizes")?.into_iter().map(|size| b.int(size)).collect();
            typed(tf::Slice, &[x?, clamped_starts(b, op, &sizes), b.vector(&sizes)])
        }
        hlo::Pad => {
            let (low, high) = (list("edge_padding_low")?, list("edge_padding_high")?);
            let edges: Vec<[i64; 2]> = low.into_iter().zip(high).map(Into::into).collect();
            padded(
                b,
                spread(b, x?, op.operand(1), &list("interior_padding")?),
                op.operand(1),
                &edges,
            )
        }
        hlo::DynamicPad => {
            let x = spread(b, x?, op.operand(1), &op.operand(4).constant_ints()?);
            dynamically_padded(b, x, op.operand(1), index(2), index(3))
        }
        _ => return None,
    })
}

pub fn permuted(b: &Build<'_>, x: Value, order: &[i64]) -> Value {
    if order.is_sorted() { x } else { b.folded(b.transpose(x, order)) }
}

/// Undoes [`permuted`]: axis `i` of `x` goes to the place of `places[i]` among them.
pub fn placed(b: &Build<'_>, x: Value, places: &[i64]) -> Value {
    let mut order: Vec<i64> = (0..places.len() as i64).collect();
    order.sort_by_key(|&axis| places[axis as usize]);
    permuted(b, x, &order)
}

/// `x` with axes of size 1, so that its own stand at `places` among `rank`. Leading ones are implied.
pub fn aligned(b: &Build<'_>, x: Value, places: &[i64], rank: usize) -> Value {
    let first = places.iter().copied().min().unwrap_or(rank as i64);
    let new_axes = other_axes(rank, places).into_iter().filter(|&axis| axis > first);
    new_axes.fold(placed(b, x, places), |x, axis| match x.def_of(tf::BroadcastTo) {
        // A scalar stays one, so that elementwise ops can use it as it is.
        Some(inner) if inner.operand(0).ty().rank() == Some(0) => inner.operand(0),
        _ if x.ty().rank() == Some(0) => x,
        _ => b.folded(b.expand_dims(x, axis - first)),
    })
}

fn broadcast(b: &Build<'_>, op: Op, x: Value, shape: Value) -> Value {
    if x.ty() == op.ty() && op.ty().static_shape().is_some() {
        return x;
    }
    b.typed(b.op(tf::BroadcastTo, &[x, shape]), op.ty())
}

fn iota(b: &Build<'_>, op: Op, shape: Value) -> Option<Value> {
    let axis = op.int_attr("iota_dimension".into())?;
    let positions = b.cast(b.range(b.pick(shape, axis, 0)), op.ty().element());
    let trailing = op.ty().rank()? - axis as usize - 1;
    Some(b.typed(b.op(tf::BroadcastTo, &[b.with_unit_axes(positions, trailing), shape]), op.ty()))
}

pub fn strided(b: &Build<'_>, x: Value, [start, limit, stride]: [Value; 3]) -> Value {
    b.tf(tf::StridedSlice, &[x, start, limit, stride])
}

/// The op's last operands, moved back as far as a slice of `sizes` needs to fit.
fn clamped_starts(b: &Build<'_>, op: Op, sizes: &[Value]) -> Value {
    let starts = op.operands().skip(op.operand_count() - sizes.len());
    let clamped = |((start, &size), length): ((Value, &Value), Value)| {
        let room = b.known(tf::Sub, &[length, size]);
        if room.constant_ints() == Some(vec![0]) {
            room
        } else {
            b.clamp(b.cast(start, Type::i32()), 0.0, room)
        }
    };
    b.vector(&starts.zip(sizes).zip(b.sizes(op.operand(0))).map(clamped).collect::<Vec<_>>())
}

pub fn update_slice(b: &Build<'_>, op: Op, allows_xla_ops: bool) -> Value {
    let (x, update) = (op.operand(0), op.operand(1));
    if allows_xla_ops {
        let starts: Vec<Value> =
            op.operands().skip(2).map(|start| b.cast(start, Type::i32())).collect();
        return b.typed(b.op(tf::XlaDynamicUpdateSlice, &[x, update, b.vector(&starts)]), op.ty());
    }
    let start = clamped_starts(b, op, &b.sizes(update));
    let steps = b.ints(&vec![1; op.operand_count() - 2]);
    b.tf(tf::TensorStridedSliceUpdate, &[x, start, b.add(start, b.shape(update)), steps, update])
}

/// Negative amounts cut.
pub fn padded(b: &Build<'_>, mut x: Value, fill: Value, edges: &[[i64; 2]]) -> Value {
    if edges.as_flattened().iter().any(|&amount| amount > 0) {
        let amounts =
            b.pairs(&edges.iter().map(|pair| pair.map(|amount| amount.max(0))).collect::<Vec<_>>());
        x = match fill.constant_tensor().and_then(|fill| fill.splat_value()) {
            Some(0.0) => b.tf(tf::Pad, &[x, amounts]),
            _ => b.tf(tf::PadV2, &[x, amounts, fill]),
        };
    }
    if edges.as_flattened().iter().any(|&amount| amount < 0) {
        let cut = |side: usize| {
            b.ints(&edges.iter().map(|pair| (-pair[side]).max(0)).collect::<Vec<_>>())
        };
        x = strided(
            b,
            x,
            [cut(0), b.known(tf::Sub, &[b.shape(x), cut(1)]), b.ints(&vec![1; edges.len()])],
        );
    }
    x
}

pub fn dynamically_padded(b: &Build<'_>, x: Value, fill: Value, low: Value, high: Value) -> Value {
    let amounts = [low, high].map(|side| b.expand_dims(b.at_least(side, 0.0), 1));
    let x = b.tf(tf::PadV2, &[x, b.concat(&amounts, 1), fill]);
    let [start, end] = [low, high].map(|side| b.at_least(b.tf(tf::Neg, &[side]), 0.0));
    strided(b, x, [start, b.sub(b.shape(x), end), b.tf(tf::OnesLike, &[low])])
}

/// Puts `gaps[axis]` copies of `fill` between neighbours.
pub fn spread(b: &Build<'_>, mut x: Value, fill: Value, gaps: &[i64]) -> Value {
    for (axis, &gap) in gaps.iter().enumerate().filter(|(_, gap)| **gap > 0) {
        let mut sizes = b.sizes(x);
        let mut edges = vec![[0; 2]; gaps.len() + 1];
        edges[axis + 1][1] = gap;
        sizes[axis] = b.product([sizes[axis], b.int(gap + 1)]);
        x = b.reshape_to(padded(b, b.expand_dims(x, axis as i64 + 1), fill, &edges), &sizes);
        edges[axis + 1][1] = 0;
        edges[axis][1] = -gap;
        x = padded(b, x, fill, &edges[..gaps.len()]);
    }
    x
}
