//! The shape of an op's results, as the StableHLO specification gives it.

use tfmill_ir::{DYNAMIC, Op, sym};
use tfmill_semantics::dims;

use crate::dimensions::{ConvDims, DotDims, GatherDims, ScatterDims, Sliding};
use crate::{stable_kind, stablehlo as hlo};

/// The error says what is wrong with the op.
type Inferred<T = Vec<i64>> = Result<T, String>;

fn require(condition: bool, problem: &str) -> Inferred<()> {
    if condition { Ok(()) } else { Err(problem.to_owned()) }
}

/// Whether `axes` are distinct, and below `rank`.
pub fn are_axes(axes: &[i64], rank: usize) -> bool {
    let is_new = |(index, axis): (usize, &i64)| {
        (0..rank as i64).contains(axis) && !axes[..index].contains(axis)
    };
    axes.len() <= rank && axes.iter().enumerate().all(is_new)
}

/// The axes below `rank` that are not among `taken`.
pub fn other_axes(rank: usize, taken: &[i64]) -> Vec<i64> {
    (0..rank as i64).filter(|axis| !taken.contains(axis)).collect()
}

fn pick(shape: &[i64], axes: &[i64]) -> Inferred {
    require(are_axes(axes, shape.len()), "names an axis twice, or one that is out of range")?;
    Ok(axes.iter().map(|&axis| shape[axis as usize]).collect())
}

fn merge(a: &[i64], b: &[i64]) -> Inferred {
    dims::merge_sizes(a, b)
        .map(|sizes| sizes.to_vec())
        .map_err(|_| "has shapes that do not agree".into())
}

/// `None` where the operands do not tell it: the op's own type is then all that is known.
pub fn result_shape(op: Op) -> Inferred<Option<Vec<i64>>> {
    let shapes: Option<Vec<&[i64]>> = op.operands().types().map(|ty| ty.shape()).collect();
    let Some(shapes) = shapes else { return Ok(None) };
    let list = |name: &str| op.ints_attr(name.into()).unwrap_or_default();
    let number = |name: &str| op.int_attr(name.into()).unwrap_or(0);
    let own = op.results().next().and_then(|result| result.ty().shape());
    let first = shapes.first().copied().unwrap_or_default();
    let all_alike = |shapes: &[&[i64]]| {
        require(!shapes.is_empty(), "needs an operand")?;
        shapes.iter().try_fold(shapes[0].to_vec(), |all, next| merge(&all, next))
    };
    let one_for_each_axis = |names: &[&str]| {
        require(
            names.iter().all(|name| list(name).len() == first.len()),
            "needs an entry for each axis",
        )
    };
    let inputs = &shapes[..shapes.len() / 2];

    Ok(Some(match stable_kind(op.kind()) {
        _ if op.info().has_tag("elementwise") => all_alike(&shapes)?,
        hlo::Select | hlo::Clamp => {
            let may_be_scalar =
                |index: usize| index == 0 || index == 2 && op.info().short_name() == "clamp";
            let full = shapes
                .iter()
                .enumerate()
                .filter(|(i, shape)| !(may_be_scalar(*i) && shape.is_empty()));
            all_alike(&full.map(|(_, shape)| *shape).collect::<Vec<_>>())?
        }
        hlo::BatchNormInference => {
            pick(first, &[number("feature_index")]).and(Ok(first.to_vec()))?
        }
        hlo::Broadcast => [&list("broadcast_sizes"), first].concat(),
        hlo::BroadcastInDim | hlo::DynamicBroadcastInDim => {
            one_for_each_axis(&["broadcast_dimensions"])?;
            let Some(own) = own else { return Ok(None) };
            let targets = pick(own, &list("broadcast_dimensions"))?;
            let fits = |(&from, &to): (&i64, &i64)| from == 1 || dims::merge_size(from, to).is_ok();
            require(
                first.iter().zip(&targets).all(fits),
                "cannot broadcast its operand to its result",
            )?;
            return sizes_operand(shapes.get(1), own).and(Ok(None));
        }
        hlo::Concatenate => concatenation(&shapes, number("dimension"))?,
        hlo::Convolution | hlo::DynamicConv => convolution(op, first, shapes[1])?,
        hlo::Dot => {
            require(
                shapes.iter().all(|shape| matches!(shape.len(), 1 | 2)),
                "takes vectors and matrices",
            )?;
            let (lhs_contracting, rhs_contracting) = (vec![first.len() as i64 - 1], vec![0]);
            product(
                &DotDims { lhs_contracting, rhs_contracting, ..DotDims::default() },
                first,
                shapes[1],
            )?
        }
        hlo::DotGeneral => product(&DotDims::of(op).unwrap_or_default(), first, shapes[1])?,
        hlo::DynamicIota | hlo::Iota => {
            let Some(own) = own else { return Ok(None) };
            return pick(own, &[number("iota_dimension")])
                .and(sizes_operand(shapes.first(), own))
                .and(Ok(None));
        }
        hlo::DynamicReshape => {
            return own.map_or(Ok(()), |own| sizes_operand(shapes.get(1), own)).and(Ok(None));
        }
        hlo::DynamicPad | hlo::RealDynamicSlice => {
            shapes[shapes.len() - 3..]
                .iter()
                .try_for_each(|list| sizes_operand(Some(list), first))?;
            vec![DYNAMIC; first.len()]
        }
        hlo::DynamicSlice => {
            require(shapes.len() == first.len() + 1, "needs a start for each axis")?;
            one_for_each_axis(&["slice_sizes"]).and(Ok(list("slice_sizes")))?
        }
        hlo::DynamicUpdateSlice => {
            let fits = shapes.len() == first.len() + 2 && shapes[1].len() == first.len();
            require(fits, "needs a start and a size for each axis").and(Ok(first.to_vec()))?
        }
        hlo::Gather => gather(op, first, shapes[1], &list("slice_sizes"))?,
        hlo::DynamicGather => gather(op, first, shapes[1], &vec![DYNAMIC; first.len()])?,
        hlo::GetDimensionSize => pick(first, &[number("dimension")]).and(Ok(Vec::new()))?,
        hlo::Pad => {
            one_for_each_axis(&["edge_padding_low", "edge_padding_high", "interior_padding"])?;
            let [low, high, inner] =
                ["edge_padding_low", "edge_padding_high", "interior_padding"].map(list);
            let padded = |(axis, &size): (usize, &i64)| match size {
                DYNAMIC => Some(DYNAMIC),
                _ => (size - 1)
                    .max(0)
                    .checked_mul(inner[axis])?
                    .checked_add(size)?
                    .checked_add(low[axis].checked_add(high[axis])?)
                    .filter(|&size| size >= 0),
            };
            first
                .iter()
                .enumerate()
                .map(padded)
                .collect::<Option<_>>()
                .ok_or("pads to an invalid size")?
        }
        hlo::Reduce => {
            let shape = all_alike(inputs)?;
            pick(&shape, &list("dimensions"))
                .and(pick(&shape, &other_axes(shape.len(), &list("dimensions"))))?
        }
        hlo::ReduceWindow => {
            one_for_each_axis(&["window_dimensions"])?;
            let sliding = Sliding::of(op, first.len()).ok_or("has an invalid window")?;
            let sizes = all_alike(inputs)?.into_iter().zip(list("window_dimensions"));
            sizes.zip(sliding).map(|((length, size), axis)| axis.positions(length, size)).collect()
        }
        hlo::Reshape => {
            let counts = op.operand(0).ty().element_count().zip(op.ty().element_count());
            return require(
                counts.is_none_or(|(from, to)| from == to),
                "changes the number of elements",
            )
            .and(Ok(None));
        }
        hlo::Reverse => pick(first, &list("dimensions")).and(Ok(first.to_vec()))?,
        hlo::Scatter => scatter(op, &shapes).and(all_alike(inputs))?,
        hlo::Slice => {
            one_for_each_axis(&["start_indices", "limit_indices", "strides"])?;
            let [start, limit, stride] = ["start_indices", "limit_indices", "strides"].map(list);
            let size = |(axis, &length): (usize, &i64)| {
                let is_inside = 0 <= start[axis]
                    && start[axis] <= limit[axis]
                    && (length < 0 || limit[axis] <= length);
                (is_inside && stride[axis] > 0).then(|| {
                    ((limit[axis] - start[axis]) as u64).div_ceil(stride[axis] as u64) as i64
                })
            };
            first
                .iter()
                .enumerate()
                .map(size)
                .collect::<Option<_>>()
                .ok_or("has bounds outside its operand")?
        }
        hlo::Sort => {
            let axis = op.int_attr(sym!("dimension")).unwrap_or(-1);
            require(dims::axis(axis, first.len()).is_ok(), "has no such axis")
                .and(all_alike(&shapes))?
        }
        hlo::Transpose => {
            one_for_each_axis(&["permutation"]).and(pick(first, &list("permutation")))?
        }
        _ => return Ok(None),
    }))
}

/// An operand with one number for each axis of `shape`.
fn sizes_operand(operand: Option<&&[i64]>, shape: &[i64]) -> Inferred<()> {
    operand.map_or(Ok(()), |own| merge(own, &[shape.len() as i64]).map(drop))
}

fn concatenation(shapes: &[&[i64]], axis: i64) -> Inferred {
    let mut all = shapes.first().ok_or("needs an operand")?.to_vec();
    let mut length = 0;
    for shape in shapes {
        length = dims::add(length, pick(shape, &[axis])?[0]).map_err(|_| "is too long")?;
        *all.get_mut(axis as usize).ok_or("has operands of different ranks")? = DYNAMIC;
        all = merge(&all, shape)?;
    }
    all[axis as usize] = length;
    Ok(all)
}

fn product(axes: &DotDims, lhs: &[i64], rhs: &[i64]) -> Inferred {
    let left = [&axes.lhs_batching[..], &axes.lhs_contracting].concat();
    let right = [&axes.rhs_batching[..], &axes.rhs_contracting].concat();
    merge(&pick(lhs, &left)?, &pick(rhs, &right)?)?;
    let batch = merge(&pick(lhs, &axes.lhs_batching)?, &pick(rhs, &axes.rhs_batching)?)?;
    Ok([
        batch,
        pick(lhs, &other_axes(lhs.len(), &left))?,
        pick(rhs, &other_axes(rhs.len(), &right))?,
    ]
    .concat())
}

fn convolution(op: Op, lhs: &[i64], rhs: &[i64]) -> Inferred {
    let orders = ConvDims::of(op).unwrap_or_default().orders();
    let rank = lhs.len();
    let is_order = |order: &Vec<i64>| order.len() == rank && are_axes(order, rank);
    require(rhs.len() == rank && orders.iter().all(is_order), "must name each axis once")?;
    let (input, kernel) = (pick(lhs, &orders[0])?, pick(rhs, &orders[1])?);
    let sliding = Sliding::of(op, rank - 2).ok_or("has an invalid window")?;
    let groups = [sym!("batch_group_count"), sym!("feature_group_count")]
        .map(|name| op.int_attr(name).unwrap_or(1));
    require(groups.iter().all(|&count| count > 0), "needs positive group counts")?;

    let mut shape = vec![DYNAMIC; rank];
    shape[orders[2][0] as usize] = if input[0] < 0 { DYNAMIC } else { input[0] / groups[0] };
    shape[orders[2][rank - 1] as usize] = kernel[rank - 1];
    for axis in (1..rank - 1).filter(|_| op.operand_count() == 2) {
        shape[orders[2][axis] as usize] = sliding[axis - 1].positions(input[axis], kernel[axis]);
    }
    Ok(shape)
}

/// The sizes of the indices, but for the axis that holds each index vector.
fn batch_of(indices: &[i64], index_vector: i64, index_map: &[i64]) -> Inferred {
    require((0..=indices.len() as i64).contains(&index_vector), "has no such index axis")?;
    merge(&[indices.get(index_vector as usize).copied().unwrap_or(1)], &[index_map.len() as i64])?;
    pick(indices, &other_axes(indices.len(), &[index_vector]))
}

fn gather(op: Op, operand: &[i64], indices: &[i64], slice: &[i64]) -> Inferred {
    let axes = GatherDims::of(op).unwrap_or_default();
    let dropped = [&axes.collapsed[..], &axes.operand_batching].concat();
    pick(operand, &dropped)
        .and(pick(operand, &axes.index_map))
        .and(pick(indices, &axes.indices_batching))?;
    let mut batch = batch_of(indices, axes.index_vector, &axes.index_map)?.into_iter();
    let mut offsets = pick(slice, &other_axes(operand.len(), &dropped))?.into_iter();
    let rank = batch.len() + offsets.len();
    let fits = slice.len() == operand.len()
        && axes.offset.len() == offsets.len()
        && are_axes(&axes.offset, rank);
    require(
        fits && axes.operand_batching.len() == axes.indices_batching.len(),
        "has axes that do not add up",
    )?;
    let size = |axis: i64| if axes.offset.contains(&axis) { offsets.next() } else { batch.next() };
    Ok((0..rank as i64).filter_map(size).collect())
}

fn scatter(op: Op, shapes: &[&[i64]]) -> Inferred<()> {
    require(shapes.len() >= 3, "needs an input and an update")?;
    let (operand, indices, update) =
        (shapes[0], shapes[shapes.len() / 2], shapes[shapes.len() - 1]);
    let axes = ScatterDims::of(op).unwrap_or_default();
    let dropped = [&axes.inserted[..], &axes.operand_batching].concat();
    pick(operand, &dropped)
        .and(pick(operand, &axes.index_map))
        .and(pick(update, &axes.update_window))?;
    pick(indices, &axes.indices_batching)?;
    let fits = dropped.len() + axes.update_window.len() == operand.len();
    require(
        fits && axes.operand_batching.len() == axes.indices_batching.len(),
        "has axes that do not add up",
    )?;
    let batch = batch_of(indices, axes.index_vector, &axes.index_map)?;
    merge(&batch, &pick(update, &other_axes(update.len(), &axes.update_window))?).map(drop)
}
