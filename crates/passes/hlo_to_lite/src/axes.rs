//! Arithmetic on lists of axes, and following an axis through ops that only move elements.

use tfmill_dialect_hlo::{stable_kind, stablehlo as hlo};
use tfmill_ir::{Attr, DYNAMIC, Op, Type, Value, sym};

/// The items at `places`, in that order.
pub fn pick<T: Copy>(items: &[T], places: &[i64]) -> Vec<T> {
    places.iter().map(|&place| items[place as usize]).collect()
}

/// The order that sorts `places`. For a permutation, that is its inverse.
pub fn sorting_order(places: &[i64]) -> Vec<i64> {
    let mut order: Vec<i64> = (0..places.len() as i64).collect();
    order.sort_by_key(|&index| places[index as usize]);
    order
}

pub fn permuted(ty: Type, order: &[i64]) -> Option<Type> {
    Some(ty.with_shape(&pick(ty.shape()?, order)))
}

pub fn with_size(ty: Type, axis: usize, size: i64) -> Option<Type> {
    let mut shape = ty.shape()?.to_vec();
    *shape.get_mut(axis)? = size;
    Some(ty.with_shape(&shape))
}

pub fn with_unit_axis(ty: Type, axis: usize) -> Option<Type> {
    let (outer, inner) = ty.shape()?.split_at_checked(axis)?;
    Some(ty.with_shape(&[outer, &[1], inner].concat()))
}

/// The type after padding each axis by a pair of amounts.
pub fn padded(ty: Type, edges: &[[i64; 2]]) -> Option<Type> {
    let grown = |(&size, [low, high]): (&i64, &[i64; 2])| match size {
        DYNAMIC => DYNAMIC,
        _ => size + low + high,
    };
    Some(ty.with_shape(&Vec::from_iter(ty.shape()?.iter().zip(edges).map(grown))))
}

/// The amounts before and after each axis of a `pad`.
pub fn edges(pad: Op) -> Option<Vec<[i64; 2]>> {
    let low = pad.ints_attr(sym!("edge_padding_low"))?;
    let high = pad.ints_attr(sym!("edge_padding_high"))?;
    Some(low.into_iter().zip(high).map(Into::into).collect())
}

/// The edges of a `pad` that puts nothing between elements.
pub fn plain_edges(pad: Op) -> Option<Vec<[i64; 2]>> {
    let gaps = pad.ints_attr(sym!("interior_padding"))?;
    edges(pad).filter(|_| gaps.iter().all(|&gap| gap == 0))
}

/// Splits amounts of padding into what they add and what they cut.
pub fn added_and_cut(edges: &[[i64; 2]]) -> [Vec<[i64; 2]>; 2] {
    [1, -1].map(|sign| edges.iter().map(|pair| pair.map(|amount| (sign * amount).max(0))).collect())
}

/// Amounts of padding as a matrix of 64-bit integers.
pub fn pairs(edges: &[[i64; 2]]) -> Attr {
    Attr::dense_ints(Type::i64(), &[edges.len() as i64, 2], edges.as_flattened())
}

/// The amounts that take off what these add.
pub fn undoing(edges: &[[i64; 2]]) -> Vec<[i64; 2]> {
    edges.iter().map(|pair| pair.map(|amount| -amount)).collect()
}

pub fn are_zero(edges: &[[i64; 2]]) -> bool {
    edges.iter().all(|&pair| pair == [0; 2])
}

/// Whether `places` are the last of `rank` axes, so that NumPy's broadcasting puts them there.
pub fn are_trailing(places: &[i64], rank: usize) -> bool {
    places.iter().copied().eq(rank as i64 - places.len() as i64..rank as i64)
}

/// A value before its broadcasts, transposes, and reshapes that only add or drop axes of size 1.
pub struct Origin {
    pub value: Value,
    /// For each axis of the later value, the axis of `value` that it runs along.
    pub axes: Vec<Option<usize>>,
}

impl Origin {
    pub fn of(mut value: Value) -> Option<Self> {
        let mut axes: Vec<Option<usize>> = (0..value.ty().rank()?).map(Some).collect();
        while let Some((op, sources)) = value.def().and_then(|op| Some((op, source_axes(op)?))) {
            axes.iter_mut().for_each(|axis| *axis = axis.and_then(|axis| sources[axis]));
            value = op.operand(0);
        }
        Some(Self { value, axes })
    }
}

/// For each axis of the result, that of the operand.
fn source_axes(op: Op) -> Option<Vec<Option<usize>>> {
    let from = op.operands().next()?.ty().shape()?;
    let to = op.results().next()?.ty().shape()?;
    let places = match stable_kind(op.kind()) {
        hlo::BroadcastInDim => op.ints_attr(sym!("broadcast_dimensions"))?,
        hlo::Transpose => sorting_order(&op.ints_attr(sym!("permutation"))?),
        hlo::Reshape => {
            let is_long = |size: &&i64| **size != 1;
            from.iter().filter(is_long).eq(to.iter().filter(is_long)).then_some(())?;
            let mut long = (0..from.len()).filter(|&axis| from[axis] != 1);
            return Some(
                to.iter().map(|&size| if size == 1 { None } else { long.next() }).collect(),
            );
        }
        _ => return None,
    };
    let source = |axis: usize| {
        places.iter().position(|&place| place == axis as i64).filter(|&own| from[own] == to[axis])
    };
    Some((0..to.len()).map(source).collect())
}

/// The one number that fills a constant, or a broadcast of one.
pub fn number(value: Value) -> Option<f64> {
    Origin::of(value)?.value.constant_tensor()?.splat_value()
}

/// Whether each element is its own position along `axis`.
pub fn counts_along(value: Value, axis: usize) -> Option<()> {
    if value.ty().dim(axis)? == 1 {
        return (number(value)? == 0.0).then_some(());
    }
    let Origin { value, axes } = Origin::of(value)?;
    let axis = axes[axis]?;
    if let Some(iota) = value.def().filter(|op| stable_kind(op.kind()) == hlo::Iota) {
        return (iota.int_attr(sym!("iota_dimension"))? == axis as i64).then_some(());
    }
    let tensor = value.constant_tensor()?;
    let (length, step) = (tensor.shape()[axis], tensor.shape()[axis + 1..].iter().product::<i64>());
    let counts = |index: usize| tensor.int_at(index) == Some(index as i64 / step % length);
    (0..tensor.len()).all(counts).then_some(())
}
