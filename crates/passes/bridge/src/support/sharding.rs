//! Where XLA's shardings put the tiles of a tensor.

pub use tfmill_tensorflow_proto::sharding::{maximal, parse};
pub use tfmill_wire::tensorflow::tpu::{OpSharding, ShardingType};

use crate::prelude::*;

/// More than any machine has. It bounds what a sharding can make us allocate.
const MAX_TILES: i64 = 1 << 20;

/// The sharding that `op` is annotated with, in the newer form if it has both.
pub fn annotation(op: Op) -> Option<Attr> {
    [sym!("_XlaShardingV2"), sym!("_XlaSharding")]
        .into_iter()
        .find_map(|name| op.attr(name).filter(|attr| attr.as_bytes().is_some()))
}

/// Into how many tiles each axis of the tensor is cut.
pub fn splits(sharding: &OpSharding) -> &[i64] {
    let counts = &sharding.tile_assignment_dimensions;
    let extra = sharding.last_tile_dims.len() + usize::from(sharding.replicate_on_last_tile_dim);
    &counts[..counts.len().saturating_sub(extra)]
}

/// The product of `counts`, if they are positive and it is not absurd.
pub fn tile_count(counts: &[i64]) -> Option<usize> {
    let times = |product: i64, &count: &i64| {
        product.checked_mul(count).filter(|product| (1..=MAX_TILES).contains(product))
    };
    counts.iter().try_fold(1, times).map(|product| product as usize)
}

/// The core of each tile, in row-major order. `None` if the sharding is malformed.
pub fn cores(sharding: &OpSharding) -> Option<Vec<i64>> {
    let shape = &sharding.iota_reshape_dims;
    if shape.is_empty() {
        return Some(sharding.tile_assignment_devices.clone());
    }
    tile_count(shape)?;
    let order = &sharding.iota_transpose_perm;
    (order.len() == shape.len() && distinct(order).len() == order.len()).then_some(())?;
    let mut cores = vec![0];
    for &axis in order {
        let size = *shape.get(axis as usize)?;
        let stride: i64 = shape[axis as usize + 1..].iter().product();
        cores = cores
            .iter()
            .flat_map(|first| (0..size).map(move |step| first + step * stride))
            .collect();
    }
    Some(cores)
}

pub fn are_equivalent(a: &OpSharding, b: &OpSharding) -> bool {
    a.kind == b.kind
        && a.tile_assignment_dimensions == b.tile_assignment_dimensions
        && splits(a) == splits(b)
        && cores(a) == cores(b)
}
