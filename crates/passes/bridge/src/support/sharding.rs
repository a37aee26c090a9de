//! Reads XLA's shardings, as protobuf or as text such as `{devices=[2,1]0,1}`.

use tfmill_wire::Bytes;
use tfmill_wire::protobuf::{decode, encode};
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

/// All of a value on one core.
pub fn maximal(core: i64) -> Attr {
    let sharding = OpSharding {
        kind: ShardingType::MAXIMAL,
        tile_assignment_dimensions: vec![1],
        tile_assignment_devices: vec![core],
        ..OpSharding::default()
    };
    Attr::string(encode(&sharding).to_vec())
}

pub fn parse(attr: Attr) -> Option<OpSharding> {
    let text = attr.as_str().and_then(|text| text.strip_prefix('{')?.strip_suffix('}'));
    text.and_then(parse_text).or_else(|| decode(&Bytes::from_static(attr.as_bytes()?)).ok())
}

fn parse_text(text: &str) -> Option<OpSharding> {
    let text = text.trim();
    let of_kind = |kind| OpSharding { kind, ..OpSharding::default() };
    if let Some(core) = text.strip_prefix("maximal device=") {
        return parse(maximal(core.parse().ok()?));
    }
    let Some(tiling) = text.strip_prefix("devices=[") else {
        let kind = ShardingType::from_name(&text.to_uppercase())?;
        return matches!(text, "replicated" | "manual" | "unknown").then(|| of_kind(kind));
    };
    let (counts, rest) = tiling.split_once(']')?;
    let (cores, last) = rest.split_once(' ').unwrap_or((rest, ""));
    let mut sharding =
        OpSharding { tile_assignment_dimensions: numbers(counts)?, ..of_kind(ShardingType::OTHER) };
    if let Some(iota) = cores.strip_prefix("<=[") {
        let (shape, order) = iota.split_once(']')?;
        sharding.iota_reshape_dims = numbers(shape)?;
        sharding.iota_transpose_perm = match order {
            "" => (0..sharding.iota_reshape_dims.len() as i32).collect(),
            _ => numbers(order.strip_prefix("T(")?.strip_suffix(')')?)?,
        };
    } else {
        sharding.tile_assignment_devices = numbers(cores)?;
    }
    match last {
        "" => {}
        "last_tile_dim_replicate" => sharding.replicate_on_last_tile_dim = true,
        _ => {
            let kinds = last.strip_prefix("last_tile_dims={")?.strip_suffix('}')?.split(',');
            sharding.last_tile_dims = kinds
                .map(|kind| ShardingType::from_name(&kind.trim().to_uppercase()))
                .collect::<Option<_>>()?;
        }
    }
    Some(sharding)
}

fn numbers<T: std::str::FromStr>(text: &str) -> Option<Vec<T>> {
    text.split(',').map(|number| number.trim().parse().ok()).collect()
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
