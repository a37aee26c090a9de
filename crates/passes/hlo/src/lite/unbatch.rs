//! Removes the batching axes of gathers and scatters, which a `.tflite` file has no fields for.
//!
//! Each becomes an ordinary indexed axis, whose index is the position along it:
//!
//! ```text
//! gather(x, indices) {operand_batching_dims = [0]}  =>  gather(x, concatenate(iota, indices))
//! ```

use tfmill_dialect_hlo::dimensions::{GatherDims, ScatterDims};
use tfmill_dialect_hlo::{Family, stablehlo as hlo};
use tfmill_ir::{Editor, Op, Rule, Type, rule, sym};
use tfmill_rewrite::Pass;

use crate::make::Make;

pub const PASS: Pass = Pass::on_functions(
    "mill-unbatch-indexing",
    "Removes the batching axes of gathers and scatters.",
    |cx, function| crate::apply(cx, function, Family::Stable, RULES),
);

static RULES: &[Rule] = &[rule(hlo::Gather, gather), rule(hlo::Scatter, scatter)];

fn gather(ed: &mut Editor, op: Op) -> Option<()> {
    let mut dims = GatherDims::of(op)?;
    // The slices of an empty batch have size 0, which a collapsed axis may not have.
    op.ty().element_count().filter(|&count| count > 0)?;
    add_positions(ed, op, 1, &std::mem::take(&mut dims.indices_batching), dims.index_vector)?;
    index_batches(&mut dims.operand_batching, &mut dims.collapsed, &mut dims.index_map);
    ed.set_attr(op, GatherDims::attr_name(), dims.to_attr(Family::Stable));
    Some(())
}

fn scatter(ed: &mut Editor, op: Op) -> Option<()> {
    let mut dims = ScatterDims::of(op)?;
    let batching = std::mem::take(&mut dims.indices_batching);
    add_positions(ed, op, op.result_count(), &batching, dims.index_vector)?;
    index_batches(&mut dims.operand_batching, &mut dims.inserted, &mut dims.index_map);
    ed.set_attr(op, ScatterDims::attr_name(), dims.to_attr(Family::Stable));
    Some(())
}

fn index_batches(batching: &mut Vec<i64>, dropped: &mut Vec<i64>, index_map: &mut Vec<i64>) {
    index_map.splice(..0, batching.iter().copied());
    dropped.append(batching);
    dropped.sort_unstable();
}

/// Puts the position along each of `axes` in front of the indices, which are operand `place`.
fn add_positions(
    ed: &mut Editor,
    op: Op,
    place: usize,
    axes: &[i64],
    vector_axis: i64,
) -> Option<()> {
    let mut indices = op.operand(place);
    let mut shape = indices.ty().static_shape().filter(|_| !axes.is_empty())?.to_vec();
    let longest = axes
        .iter()
        .map(|&axis| shape.get(axis as usize).copied())
        .collect::<Option<Vec<_>>>()?
        .into_iter()
        .max()?;
    (vector_axis as usize <= shape.len()).then_some(())?;
    let make = Make::before(ed, op);
    if longest > 1 << (indices.ty().element().bit_width()?.min(63) - 1) {
        indices = make
            .op(hlo::Convert, &[indices], indices.ty().with_element(Type::i64()))
            .value(make.ed);
    }
    if vector_axis as usize == shape.len() {
        shape.push(1);
        indices = make.op(hlo::Reshape, &[indices], indices.ty().with_shape(&shape)).value(make.ed);
    }
    let components = std::mem::replace(&mut shape[vector_axis as usize], 1);
    let positions = axes.iter().map(|&axis| {
        let iota = make.op(hlo::Iota, &[], indices.ty().with_shape(&shape));
        iota.attr(sym!("iota_dimension"), axis).value(make.ed)
    });
    let parts: Vec<_> = positions.chain([indices]).collect();
    shape[vector_axis as usize] = components + axes.len() as i64;
    let joined = make.op(hlo::Concatenate, &parts, indices.ty().with_shape(&shape));
    let joined = joined.attr(sym!("dimension"), vector_axis).value(make.ed);
    ed.set_operand(op, place, joined);
    ed.remove_attr(op, sym!("indices_are_sorted"));
    Some(())
}
