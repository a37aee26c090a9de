//! Hands each core its part of a cluster's operands, and gathers the results.

use tfmill_wire::tensorflow::tpu::CompileMetadata;

use super::tiles;
use crate::prelude::*;
use crate::support::sharding::{self, OpSharding, ShardingType};

/// How one value lies on the cores.
struct Spread {
    kind: ShardingType,
    splits: Vec<i64>,
    /// The cores of the first tile, then those of the second, and so on.
    cores: Vec<usize>,
}

impl Spread {
    fn new(cluster: Op, side: &str, sharding: Option<&OpSharding>, count: usize) -> Result<Self> {
        let sharding = sharding.cloned().unwrap_or_default();
        let listed = sharding::cores(&sharding).unwrap_or_default();
        let bad = |problem: String| {
            cluster.bare_error(format!("incorrect sharding format for {side}s. {problem}"))
        };
        let (splits, cores) = match sharding.kind {
            _ if count == 1 => (Vec::new(), vec![0]),
            ShardingType::REPLICATED => (Vec::new(), (0..count as i64).collect()),
            ShardingType::MAXIMAL => (Vec::new(), vec![listed.first().copied().unwrap_or(-1)]),
            ShardingType::OTHER => (sharding::splits(&sharding).to_vec(), listed),
            _ => (Vec::new(), Vec::new()),
        };
        if sharding.kind == ShardingType::OTHER && count > 1 {
            let is_whole = sharding::tile_count(&sharding.tile_assignment_dimensions)
                == Some(cores.len())
                && distinct(&cores).len() == cores.len();
            if !is_whole {
                return Err(bad("Its tiles and its cores do not match".into()));
            }
        }
        let cores = cores.into_iter().map(|core| core as usize).collect();
        Ok(Self { kind: sharding.kind, splits, cores })
    }

    /// The type of what each of the cores holds.
    fn part_type(&self, cluster: Op, side: &str, ty: Type, count: usize) -> Result<Type> {
        let part = tiles::tile_type(cluster, side, ty, &self.splits)?;
        let bad = |problem: String| {
            Err(cluster.bare_error(format!("incorrect sharding format for {side}s. {problem}")))
        };
        if self.kind == ShardingType::OTHER && self.cores.len() != count {
            return bad(format!(
                "Number of tiled {side}s({}) must match the number of logical devices({count})",
                self.cores.len()
            ));
        }
        match self.cores.iter().find(|&&core| core >= count) {
            Some(&core) => bad(format!(
                "Maximal sharding should be assigned to device id in range [0, {count}). Currently assigned to {}",
                core as i64
            )),
            None => Ok(part),
        }
    }

    /// How many cores hold each tile.
    fn copies(&self) -> usize {
        self.cores.len() / self.splits.iter().product::<i64>() as usize
    }

    /// Whether the parts can come from, or go to, an op that has one for each core.
    fn check_partitioned(&self, cluster: Op, side: &str, index: usize, parts: usize) -> Result {
        let kind = self.kind;
        let is_on_all = matches!(kind, ShardingType::REPLICATED | ShardingType::OTHER);
        ensure!(
            cluster,
            is_on_all || parts == 1 && self.cores.len() == 1,
            "unsupported {side} sharding type {kind} for {index}-th {side}"
        );
        ensure!(
            cluster,
            parts == self.cores.len(),
            "has {parts} parts of its {index}-th {side}, for {} cores",
            self.cores.len()
        );
        Ok(())
    }
}

/// The operands of each core's program. Splits are made at the insertion point.
pub fn scatter(
    ed: &mut Editor,
    cluster: Op,
    metadata: &CompileMetadata,
) -> Result<Vec<Vec<Value>>> {
    let count = metadata.num_cores_per_replica as usize;
    let mut inputs = vec![Vec::new(); count];
    for (index, (value, argument)) in cluster.operands().zip(&metadata.args).enumerate() {
        let spread = Spread::new(cluster, "input", argument.sharding.as_ref(), count)?;
        spread.part_type(cluster, "input", value.ty(), count)?;
        let parts: Vec<Value> = if let Some(join) = value.def_of(tf::TPUPartitionedInputV2) {
            let parts = crate::partitioned::parts(join, count);
            spread.check_partitioned(cluster, "input", index, parts.len())?;
            parts
        } else {
            let kind = spread.kind;
            ensure!(
                cluster,
                !spread.cores.is_empty(),
                "unsupported input sharding type {kind} for {index}-th input"
            );
            let tiles = tiles::split(ed, cluster.loc(), value, &spread.splits);
            tiles.into_iter().flat_map(|tile| vec![tile; spread.copies()]).collect()
        };
        spread.cores.iter().zip(parts).for_each(|(&core, part)| inputs[core].push(part));
    }
    Ok(inputs)
}

/// Which result of which core's program holds each part of the cluster's results.
pub struct Outputs {
    /// By core.
    pub types: Vec<Vec<Type>>,
    /// For each result, its position among the results of each core that holds it.
    results: Vec<(Spread, Vec<usize>)>,
}

impl Outputs {
    pub fn new(cluster: Op, metadata: &CompileMetadata) -> Result<Self> {
        let count = metadata.num_cores_per_replica as usize;
        let (mut types, mut results) = (vec![Vec::new(); count], Vec::new());
        for (result, retval) in cluster.results().zip(&metadata.retvals) {
            let spread = Spread::new(cluster, "output", retval.sharding.as_ref(), count)?;
            let part = spread.part_type(cluster, "output", result.ty(), count)?;
            if spread.cores.is_empty() {
                return Err(cluster.bare_error(format_args!("Attempted to map cluster_func output index {} to program assigned to core 0. The tensor at this output index was not assigned or sharded to this core.", result.index())));
            }
            let positions = spread.cores.iter().map(|&core| types[core].len()).collect();
            spread.cores.iter().for_each(|&core| types[core].push(part));
            results.push((spread, positions));
        }
        Ok(Self { types, results })
    }

    /// Redirects the uses of `old`, which stands for result number `index`, to the cores' results.
    pub fn gather(
        &self,
        ed: &mut Editor,
        cluster: Op,
        index: usize,
        old: Value,
        by_core: &[Vec<Value>],
    ) -> Result {
        let (spread, positions) = &self.results[index];
        let parts: Vec<Value> = spread
            .cores
            .iter()
            .zip(positions)
            .map(|(&core, &position)| by_core[core][position])
            .collect();
        let splits: Vec<Op> =
            old.users().filter(|user| user.is(tf::TPUPartitionedOutputV2)).collect();
        for &split in &splits {
            spread.check_partitioned(cluster, "output", index, split.result_count())?;
            split
                .results()
                .zip(&parts)
                .for_each(|(result, &part)| ed.replace_all_uses(result, part));
        }
        if splits.is_empty() || old.users().count() > splits.len() {
            let tiles = parts.into_iter().step_by(spread.copies()).collect();
            let whole = tiles::join(ed, cluster.loc(), tiles, &spread.splits, old.ty());
            ed.replace_all_uses(old, whole);
        }
        splits.into_iter().for_each(|split| ed.erase(split));
        Ok(())
    }
}
