//! Ops that only move or pick quantized elements.

use tfmill_dialect_hlo::dimensions::GatherDims;
use tfmill_dialect_hlo::infer::other_axes;
use tfmill_dialect_hlo::recognize::{Reducer, Window};
use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_dialect_standard::quant::Uniform;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, DYNAMIC, Editor, NewOp, Op, Type, Value, sym};
use tfmill_passes_lowering::build::Build;

use crate::axes::{are_trailing, edges, padded, permuted, sorting_order, undoing, with_unit_axis};
use crate::lite;

pub fn lower(ed: &mut Editor, op: Op) -> Option<()> {
    (op.dialect_name() == "stablehlo" && op.result_count() == 1).then_some(())?;
    Uniform::of(op.ty())?;
    ed.attempt(|ed| {
        let b = &Build::plain(ed, op);
        let (x, operands) = (op.operands().next()?, op.operands().to_vec());
        let new = match op.kind() {
            hlo::BroadcastInDim => broadcast(b, op)?,
            hlo::Concatenate => lite::concatenation(
                b.op(tfl::Concatenation, &operands),
                op.int_attr(sym!("dimension"))?,
            ),
            hlo::DynamicReshape => b.op(tfl::Reshape, &[x, cast(b, operands[1], Type::i32())]),
            hlo::DynamicSlice => dynamic_slice(b, op)?,
            hlo::Gather => gather(b, op)?,
            hlo::Pad => pad(b, op)?,
            hlo::ReduceWindow => max_pool(b, op)?,
            hlo::Reshape => b.op(tfl::Reshape, &[x, b.ints(op.ty().static_shape()?)]),
            hlo::Select => b.op(tfl::SelectV2, &operands),
            hlo::Slice => slice(b, op)?,
            hlo::Transpose => {
                b.op(tfl::Transpose, &[x, b.ints(&op.ints_attr(sym!("permutation"))?)])
            }
            _ => return None,
        };
        b.replace_with(op, new)
    })
}

fn cast(b: &Build<'_>, x: Value, element: Type) -> Value {
    if x.ty().element() == element {
        x
    } else {
        b.typed(b.op(tfl::Cast, &[x]), x.ty().with_element(element))
    }
}

fn broadcast(b: &Build<'_>, op: Op) -> Option<NewOp> {
    let (mut x, shape) = (op.operand(0), op.ty().static_shape()?);
    let places = op.ints_attr(sym!("broadcast_dimensions"))?;
    if !places.is_sorted() {
        let order = sorting_order(&places);
        x = b.typed(b.op(tfl::Transpose, &[x, b.ints(&order)]), permuted(x.ty(), &order)?);
    }
    for axis in other_axes(shape.len(), &places) {
        x = b.typed(
            b.op(tfl::ExpandDims, &[x, b.ints(&[axis])]),
            with_unit_axis(x.ty(), axis as usize)?,
        );
    }
    // The steps above would leave scales by channel on the wrong axis.
    (x == op.operand(0) || Uniform::of(x.ty())?.axis.is_none()).then_some(())?;
    Some(b.op(tfl::BroadcastTo, &[x, b.ints(shape)]))
}

fn slice(b: &Build<'_>, op: Op) -> Option<NewOp> {
    let list = |name: &str| op.ints_attr(name.into());
    let (start, limit, strides) =
        (list("start_indices")?, list("limit_indices")?, list("strides")?);
    let x = op.operand(0);
    if strides.iter().any(|&stride| stride != 1) {
        let [start, limit, strides] = [start, limit, strides].map(|bound| b.ints(&bound));
        return Some(lite::without_masks(b.op(tfl::StridedSlice, &[x, start, limit, strides])));
    }
    Some(b.op(tfl::Slice, &[x, b.ints(&start), b.ints(op.ty().static_shape()?)]))
}

/// Each start is moved as far as the slice needs to fit.
fn dynamic_slice(b: &Build<'_>, op: Op) -> Option<NewOp> {
    let (x, sizes) = (op.operand(0), op.ints_attr(sym!("slice_sizes"))?);
    let longs =
        |values: &[i64]| b.constant(Attr::dense_ints(Type::i64(), &[values.len() as i64], values));
    let vector = |count: usize| Type::tensor(&[count as i64], Type::i64());
    let capped = |(start, (length, size)): (Value, (&i64, &i64))| {
        let start = b.typed(b.op(tfl::Bitcast, &[cast(b, start, Type::i64())]), vector(1));
        b.typed(b.op(tfl::Minimum, &[start, longs(&[length - size])]), vector(1))
    };
    let lengths = x.ty().static_shape().filter(|shape| !shape.is_empty())?;
    let starts: Vec<Value> =
        op.operands().skip(1).zip(lengths.iter().zip(&sizes)).map(capped).collect();
    let starts =
        b.typed(lite::concatenation(b.op(tfl::Concatenation, &starts), 0), vector(sizes.len()));
    let starts = b.typed(b.op(tfl::Maximum, &[starts, longs(&[0])]), starts.ty());
    Some(b.op(tfl::Slice, &[x, starts, longs(&sizes)]))
}

fn pad(b: &Build<'_>, op: Op) -> Option<NewOp> {
    let [mut x, fill] = op.operand_array()?;
    let edges = edges(op).filter(|edges| edges.as_flattened().iter().all(|&amount| amount >= 0))?;
    let steps: Vec<i64> =
        op.ints_attr(sym!("interior_padding"))?.iter().map(|gap| gap + 1).collect();
    if steps.iter().any(|&step| step > 1) {
        let ty = padded(op.ty(), &undoing(&edges))?;
        x = b.typed(b.op(tfl::Dilate, &[x, b.ints(&steps), fill]), ty);
    }
    Some(b.op(tfl::PadV2, &[x, b.pairs(&edges), fill]))
}

/// Only a gather that is a `gather_nd` as it stands.
fn gather(b: &Build<'_>, op: Op) -> Option<NewOp> {
    let ([x, indices], dims) = (op.operand_array()?, GatherDims::of(op)?);
    let (shape, count) = (x.ty().shape()?, dims.index_map.len());
    let leading: Vec<i64> = (0..count as i64).collect();
    let takes_whole_rest = op.ints_attr(sym!("slice_sizes"))?.get(count..) == shape.get(count..);
    let is_plain = dims.index_map == leading
        && dims.collapsed == leading
        && dims.index_vector + 1 == indices.ty().rank()? as i64
        && are_trailing(&dims.offset, op.ty().rank()?);
    (is_plain && takes_whole_rest && !shape.contains(&DYNAMIC) && dims.operand_batching.is_empty())
        .then(|| b.op(tfl::GatherNd, &[x, indices]))
}

/// Without padding, StableHLO lets a reduction leave out its initial value.
fn max_pool(b: &Build<'_>, op: Op) -> Option<NewOp> {
    let window = Window::of(op).filter(|window| window.sizes.len() == 4 && window.is_dense())?;
    let is_spatial = window.is_idle(0) && window.is_idle(3);
    let is_unpadded = window.sliding.iter().all(|axis| axis.padding == [0; 2]);
    (Reducer::of(op)? == Reducer::Max && is_spatial && is_unpadded).then(|| {
        lite::pooling(
            b.op(tfl::MaxPool2D, &[op.operand(0)]),
            "VALID",
            &window.sizes,
            &window.sliding,
        )
    })
}
