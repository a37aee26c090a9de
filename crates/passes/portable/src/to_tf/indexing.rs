//! Gathers and scatters in their general form.
//!
//! An axis of the operand is *addressed* if a slice does not simply take all of it. The addressed
//! axes are merged into one, and each element of the indices becomes a position along that.

use tfmill_dialect_hlo::dimensions::{GatherDims, ScatterDims};
use tfmill_dialect_hlo::infer::other_axes;
use tfmill_dialect_hlo::{only_op, stable_kind, stablehlo as hlo};
use tfmill_dialect_tensorflow::tf;
use tfmill_ir::{Op, Type, Value, sym};
use tfmill_passes_lowering::build::Build;

use super::movement::{aligned, permuted, placed};

struct Addresses {
    /// The addressed axes of the operand.
    axes: Vec<i64>,
    /// Positions along them once merged, shaped as the batch and then the addressed window axes.
    positions: Value,
    /// Whether each slice started where it fits, if any might not.
    fits: Option<Value>,
    /// For each axis of `positions`, and then each axis that is taken whole: its place in the result.
    places: Vec<i64>,
}

fn same_number(a: Value, b: Value) -> bool {
    a == b || a.constant_ints().is_some() && a.constant_ints() == b.constant_ints()
}

/// `slice` has a size for each axis of `x`.
fn addresses(
    b: &Build<'_>,
    x: Value,
    indices: Value,
    dims: &GatherDims,
    slice: &[Value],
) -> Option<Addresses> {
    let lengths = b.sizes(x);
    let rank = lengths.len();
    let windows = other_axes(rank, &[&dims.collapsed[..], &dims.operand_batching].concat());
    let is_whole = |axis: &i64| {
        windows.contains(axis) && same_number(slice[*axis as usize], lengths[*axis as usize])
    };
    let (whole, axes): (Vec<i64>, Vec<i64>) = (0..rank as i64).partition(is_whole);
    let partial: Vec<i64> = windows.iter().copied().filter(|axis| axes.contains(axis)).collect();
    let has_vector = dims.index_vector < indices.ty().rank()? as i64;
    let batch = other_axes(indices.ty().rank()?, &[dims.index_vector]);
    let count = batch.len() + partial.len();

    let indices = b.cast(indices, Type::i32());
    let mut fits: Option<Value> = None;
    let mut positions: Option<Value> = None;
    for &axis in &axes {
        let (length, size) = (lengths[axis as usize], slice[axis as usize]);
        let along = |place: usize, limit: Value| aligned(b, b.range(limit), &[place as i64], count);
        let mut terms = Vec::new();
        if let Some(component) = dims.index_map.iter().position(|&mapped| mapped == axis) {
            let start = if has_vector {
                b.pick(indices, component as i64, dims.index_vector)
            } else {
                indices
            };
            let start = b.with_unit_axes(start, partial.len());
            terms.push(b.clamp(start, 0.0, b.known(tf::Sub, &[length, size])));
            let is_inside = b.compare(tf::Equal, start, terms[0]);
            fits =
                Some(fits.map_or(is_inside, |others| b.tf(tf::LogicalAnd, &[others, is_inside])));
        }
        if let Some(pair) = dims.operand_batching.iter().position(|&batching| batching == axis) {
            terms.push(along(
                batch.iter().position(|&own| own == dims.indices_batching[pair])?,
                length,
            ));
        }
        terms.extend(
            partial
                .iter()
                .position(|&own| own == axis)
                .map(|place| along(batch.len() + place, size)),
        );
        terms.extend(positions.map(|outer| b.mul(outer, length)));
        positions = terms.into_iter().reduce(|sum, term| b.add(sum, term)).or(Some(b.int(0)));
    }
    let sizes = batch.iter().map(|&axis| b.size(indices, axis as usize));
    let sizes: Vec<Value> = sizes.chain(partial.iter().map(|&axis| slice[axis as usize])).collect();
    let mut positions = positions.unwrap_or_else(|| b.int(0));
    if fits.is_none() {
        positions = b.tf(tf::BroadcastTo, &[positions, b.vector(&sizes)]);
    }
    let place =
        |axis: &i64| windows.iter().position(|own| own == axis).map(|index| dims.offset[index]);
    let places = other_axes(batch.len() + windows.len(), &dims.offset).into_iter();
    let places = places.chain(partial.iter().chain(&whole).filter_map(place)).collect();
    Some(Addresses { axes, positions, fits, places })
}

/// `x` with `axes` merged into its first, and the order of axes that this implies.
fn merged(b: &Build<'_>, x: Value, axes: &[i64]) -> (Value, Vec<i64>) {
    let order = [axes, &other_axes(x.ty().rank().unwrap_or(0), axes)].concat();
    let x = permuted(b, x, &order);
    let sizes = b.sizes(x);
    let (outer, inner) = sizes.split_at(axes.len());
    (
        if axes.len() == 1 {
            x
        } else {
            b.reshape_to(x, &[&[b.product(outer.to_vec())], inner].concat())
        },
        order,
    )
}

pub fn gather(b: &Build<'_>, op: Op) -> Option<Value> {
    let (x, dims) = (op.operand(0), GatherDims::of(op)?);
    let slice: Vec<Value> = match op.operands().get(2) {
        Some(sizes) => (0..x.ty().rank()? as i64)
            .map(|axis| b.pick(b.cast(sizes, Type::i32()), axis, 0))
            .collect(),
        None => op.ints_attr(sym!("slice_sizes"))?.into_iter().map(|size| b.int(size)).collect(),
    };
    let Addresses { axes, positions, mut places, .. } =
        addresses(b, x, op.operand(1), &dims, &slice)?;
    let gathered = match axes[..] {
        [axis] => {
            // The whole axes before it stay in front.
            let count = positions.ty().rank()?;
            places.get_mut(..count + axis as usize)?.rotate_left(count);
            b.gather(x, positions, axis)
        }
        _ => b.gather(merged(b, x, &axes).0, positions, 0),
    };
    Some(placed(b, gathered, &places))
}

pub fn scatter(b: &Build<'_>, op: Op) -> Option<Value> {
    let [x, indices, updates] = op.operand_array()?;
    let body = op.region(0);
    let kind = match only_op(body).map(|inner| stable_kind(inner.kind())) {
        _ if body.ops().last()?.operands().eq(body.arguments().skip(1)) => tf::TensorScatterUpdate,
        Some(hlo::Add) => tf::TensorScatterAdd,
        Some(hlo::Maximum) => tf::TensorScatterMax,
        Some(hlo::Minimum) => tf::TensorScatterMin,
        Some(hlo::Subtract) => tf::TensorScatterSub,
        _ => return None,
    };
    let ScatterDims {
        update_window,
        inserted,
        operand_batching,
        indices_batching,
        index_map,
        index_vector,
    } = ScatterDims::of(op)?;
    let mut slice = vec![b.int(1); x.ty().rank()?];
    for (axis, &own) in other_axes(slice.len(), &[&inserted[..], &operand_batching].concat())
        .into_iter()
        .zip(&update_window)
    {
        slice[axis as usize] = b.size(updates, own as usize);
    }
    let dims = GatherDims {
        offset: update_window,
        collapsed: inserted,
        operand_batching,
        indices_batching,
        index_map,
        index_vector,
    };
    let Addresses { axes, positions, fits, places } = addresses(b, x, indices, &dims, &slice)?;
    // A start along a whole axis would have to be checked too.
    dims.index_map.iter().all(|axis| axes.contains(axis)).then_some(())?;

    // Updates that do not fit go to one more row, which is dropped.
    let (rows, order) = merged(b, x, &axes);
    let (count, inner) = (b.size(rows, 0), &b.sizes(rows)[1..]);
    let targets =
        b.reshape(fits.map_or(positions, |fits| b.select(fits, positions, count)), &[-1, 1]);
    let updates =
        b.reshape_to(permuted(b, updates, &places), &[&[b.size(targets, 0)], inner].concat());
    let mut edges = vec![[0; 2]; inner.len() + 1];
    edges[0][1] = 1;
    let written = b.tf(kind, &[b.tf(tf::Pad, &[rows, b.pairs(&edges)]), targets, updates]);
    let sizes: Vec<Value> = order.iter().map(|&axis| b.size(x, axis as usize)).collect();
    Some(placed(b, b.reshape_to(b.gather(written, b.range(count), 0), &sizes), &order))
}
