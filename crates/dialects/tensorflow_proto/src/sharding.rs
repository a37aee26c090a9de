//! Reads XLA's shardings, as protobuf or as text such as `{devices=[2,1]0,1}`.

use tfmill_ir::Attr;
use tfmill_wire::Bytes;
use tfmill_wire::protobuf::{decode, encode};
use tfmill_wire::tensorflow::tpu::{OpSharding, ShardingType};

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
