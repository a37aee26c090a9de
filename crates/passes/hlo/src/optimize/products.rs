//! Patterns around `dot_general`.

use tfmill_dialect_hlo::dimensions::DotDims;
use tfmill_dialect_hlo::infer::other_axes;
use tfmill_dialect_hlo::stablehlo as hlo;
use tfmill_ir::{Editor, Op, Rule, Value, rule, sym};

use crate::make::{Make, def_of, permuted};

pub static RULES: &[Rule] = &[
    rule(hlo::Concatenate, joined_products),
    rule(hlo::Dot, general_form),
    rule(hlo::DotGeneral, batch_of_one),
    rule(hlo::Reshape, reshapes_around),
];

/// Replaces `old` with a product that has the precision of `model`.
fn to_product(
    ed: &mut Editor,
    old: Op,
    model: Op,
    operands: [Value; 2],
    dims: DotDims,
) -> Option<()> {
    let make = Make::before(ed, old);
    let product = (make.op(hlo::DotGeneral, &operands, old.ty()).attrs(model.attrs()))
        .attr(DotDims::attr_name(), dims.to_attr(make.family))
        .value(make.ed);
    make.finish(product)
}

fn general_form(ed: &mut Editor, op: Op) -> Option<()> {
    let lhs_contracting = vec![op.operand(0).ty().rank()? as i64 - 1];
    let dims = DotDims { lhs_contracting, rhs_contracting: vec![0], ..DotDims::default() };
    to_product(ed, op, op, op.operand_array()?, dims)
}

/// `reshape(dot(reshape(x), w))` is `dot(x, w)` if the reshapes only merge and split the rows.
fn reshapes_around(ed: &mut Editor, op: Op) -> Option<()> {
    let product = def_of(op.operand(0), hlo::DotGeneral)?;
    let [merged, weights] = product.operand_array()?;
    let x = def_of(merged, hlo::Reshape)?.operand(0);
    let (shape, merged) = (x.ty().static_shape()?, merged.ty().static_shape()?);
    let dims = DotDims::of(product)?;
    let (batches, sums) = (dims.lhs_batching.len(), dims.lhs_contracting.len());
    let kept = shape.len().checked_sub(sums).filter(|&kept| kept >= batches)?;
    let last_axes = |rank: usize| (rank - sums) as i64..rank as i64;

    let weight_shape = weights.ty().static_shape()?;
    let used = [&dims.rhs_batching[..], &dims.rhs_contracting].concat();
    let columns = permuted(weight_shape, &other_axes(weight_shape.len(), &used));
    let fits = dims.lhs_batching.iter().copied().eq(0..batches as i64)
        && dims.lhs_contracting.iter().copied().eq(last_axes(merged.len()))
        && shape[..batches] == merged[..batches]
        && merged.ends_with(&shape[kept..])
        && op.ty().static_shape()? == [&shape[..kept], &columns].concat();
    fits.then_some(())?;
    let dims = DotDims { lhs_contracting: last_axes(shape.len()).collect(), ..dims };
    to_product(ed, op, product, [x, weights], dims)
}

/// `dot(x, reshape(w))` with a batch of one on both sides is a batched product.
fn batch_of_one(ed: &mut Editor, op: Op) -> Option<()> {
    let [x, matrix] = op.operand_array()?;
    let weights = def_of(matrix, hlo::Reshape)?.operand(0);
    let plain =
        DotDims { lhs_contracting: vec![2], rhs_contracting: vec![0], ..DotDims::default() };
    let fits = DotDims::of(op)? == plain
        && matches!(x.ty().shape()?, [1, _, _])
        && matches!(weights.ty().static_shape()?, [1, rest @ ..] if rest.len() == 2 && Some(rest) == matrix.ty().shape());
    fits.then_some(())?;
    let dims =
        DotDims { lhs_batching: vec![0], rhs_batching: vec![0], rhs_contracting: vec![1], ..plain };
    to_product(ed, op, op, [x, weights], dims)
}

/// Products that are joined along a batch axis, or along the rows if they share their weights,
/// are one product of joined operands.
fn joined_products(ed: &mut Editor, op: Op) -> Option<()> {
    let product = |x: Value| def_of(x, hlo::DotGeneral).filter(|_| x.has_one_use());
    let products: Vec<Op> = op.operands().map(product).collect::<Option<_>>()?;
    let first = *products.first().filter(|_| products.len() > 1)?;
    products.iter().all(|other| other.attrs() == first.attrs()).then_some(())?;
    let dims = DotDims::of(first)?;
    let axis = op.int_attr(sym!("dimension"))? as usize;
    let used = [&dims.lhs_batching[..], &dims.lhs_contracting].concat();
    let rows = other_axes(first.operand(0).ty().rank()?, &used);
    let axes = match axis.checked_sub(dims.lhs_batching.len()) {
        None => [Some(dims.lhs_batching[axis]), Some(dims.rhs_batching[axis])],
        Some(row) => [Some(*rows.get(row)?), None],
    };

    let parts = |side: usize| products.iter().map(move |product| product.operand(side));
    let can_join = |side: usize| match axes[side] {
        Some(axis) => {
            parts(side).all(|part| agree_beside(part, first.operand(side), axis as usize))
        }
        None => parts(side).all(|part| part == first.operand(side)),
    };
    (can_join(0) && can_join(1)).then_some(())?;
    let make = Make::before(ed, op);
    let operands = [0, 1].map(|side| {
        let Some(axis) = axes[side] else { return first.operand(side) };
        let (parts, ty): (Vec<Value>, _) = (parts(side).collect(), first.operand(side).ty());
        let mut shape = ty.shape().unwrap_or_default().to_vec();
        shape[axis as usize] = parts.iter().filter_map(|part| part.ty().dim(axis as usize)).sum();
        let joined = make.op(hlo::Concatenate, &parts, ty.with_shape(&shape));
        joined.attr(sym!("dimension"), axis).value(make.ed)
    });
    to_product(ed, op, first, operands, dims)
}

/// Whether two types are static, and differ at most along `axis`.
fn agree_beside(a: Value, b: Value, axis: usize) -> bool {
    let shapes = a.ty().static_shape().zip(b.ty().static_shape());
    a.ty().element() == b.ty().element()
        && shapes.is_some_and(|(a, b)| {
            a.len() == b.len() && (0..a.len()).all(|index| index == axis || a[index] == b[index])
        })
}
