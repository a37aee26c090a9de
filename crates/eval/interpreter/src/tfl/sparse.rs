//! Sparse constants.
//!
//! Their elements are stored by levels: first the axes, in any order and perhaps cut into blocks,
//! then the axes of a block. A level has either every index, or a list of them for each parent.

use tfmill_dialect_tflite::attrs;
use tfmill_ir::{Attr, Op, Tensor, sym};
use tfmill_semantics::Prim;
use tfmill_tensor::row_major_strides;

use crate::math::{Math, apply, filled};
use crate::{Result, storage_of};

pub fn densify(op: Op) -> Result<Tensor> {
    let parts = || {
        let data = op.attr(sym!("compressed_data"))?.as_tensor()?;
        let shape = op.ty().static_shape()?;
        let positions = positions(op.attr(sym!("s_param"))?, shape, data.len())?;
        Some((data.reinterpreted(storage_of(op.ty())?)?, shape, positions))
    };
    let (data, shape, positions) = parts().ok_or("the layout of a sparse constant is damaged")?;
    let zeros = filled(data.dtype(), shape, 0.0)?.reshape(&[-1])?;
    let indices = Tensor::from_vec(&[positions.len() as i64, 1], positions);
    apply(Prim::Scatter { adds: false }, [&zeros, &indices, &data.reshape(&[-1])?])?.reshape(shape)
}

/// The row-major position of each of the `count` stored elements.
fn positions(layout: Attr, shape: &[i64], count: usize) -> Option<Vec<i64>> {
    let layout = attrs::as_record(&attrs::SPARSITY, layout)?;
    let order = layout.get(sym!("traversal_order"))?.as_ints()?;
    let blocked = layout.get(sym!("block_map")).and_then(Attr::as_ints).unwrap_or_default();
    let levels = layout.get(sym!("dim_metadata"))?.as_array()?.iter();
    let levels: Vec<_> =
        levels.map(|&x| attrs::as_record(&attrs::DIMENSION, x)).collect::<Option<_>>()?;
    let size = |level: usize| levels.get(level)?.get(sym!("dense_size"))?.as_int();

    let mut strides = Vec::from_iter(row_major_strides(shape).iter().map(|&stride| stride as i64));
    for (block, &axis) in blocked.iter().enumerate() {
        let level = order.iter().position(|&other| other == (shape.len() + block) as i64)?;
        let inner = *strides.get(axis as usize)?;
        strides[axis as usize] = inner.checked_mul(size(level)?)?;
        strides.push(inner);
    }
    let mut positions = vec![0i64];
    for (number, (level, &axis)) in levels.iter().zip(&order).enumerate() {
        let stride = *strides.get(axis as usize)?;
        let list = |name| level.get(name).and_then(Attr::as_ints).unwrap_or_default();
        let (segments, listed) = (list(sym!("segments")), list(sym!("indices")));
        let is_dense = attrs::as_case(level.get(sym!("format"))?)? == "DENSE";
        let mut next = Vec::new();
        for (parent, &start) in positions.iter().enumerate() {
            let indices = match is_dense {
                true => Vec::from_iter(0..size(number)?.min(MAX_LEVEL)),
                false => {
                    let &[first, end] = segments.get(parent..parent + 2)? else { return None };
                    listed.get(first as usize..end as usize)?.to_vec()
                }
            };
            next.extend(
                indices.iter().map(|index| index.saturating_mul(stride).saturating_add(start)),
            );
            (next.len() as i64 <= MAX_LEVEL).then_some(())?;
        }
        positions = next;
    }
    (positions.len() == count).then_some(positions)
}

/// A level with more entries than this is taken to be damaged.
const MAX_LEVEL: i64 = 1 << 28;
