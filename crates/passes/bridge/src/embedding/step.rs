//! Finds the loop whose body is a training step with embeddings, and sorts the body's ops into stages.

use crate::prelude::*;

/// In the order in which they run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Host,
    Forward,
    Core,
    Backward,
}

pub const STAGES: [Stage; 4] = [Stage::Host, Stage::Forward, Stage::Core, Stage::Backward];

pub fn stage_attr() -> Name {
    sym!("_embedding_pipelining")
}

pub struct Step {
    pub the_loop: Op,
    pub body: Function,
    pub metadata: Op,
    pub status: Op,
}

/// The stage that an op asks for, and whether it forbids pipelining.
pub fn label(op: Op) -> Option<(&'static str, bool)> {
    let label = op.str_attr(stage_attr())?;
    Some(label.strip_suffix("_sequential").map_or((label, false), |stage| (stage, true)))
}

impl Step {
    pub fn find(module: Op) -> Result<Option<Self>> {
        let labelled: Vec<Op> = module.walk().filter(|op| op.has_attr(stage_attr())).collect();
        let stage = |op| label(op).map(|(stage, _)| stage);
        for &op in &labelled {
            ensure!(
                op,
                matches!(stage(op), Some("forward" | "backward")),
                "embedding op has unknown _embedding_pipelining attribute value {}.",
                op.str_attr(stage_attr()).unwrap_or_default()
            );
        }
        let Some(&first) = labelled.first() else { return Ok(None) };
        ensure!(
            first,
            labelled.iter().any(|&op| stage(op) == Some("forward")),
            "embedding backwards pass op with no forwards pass ops."
        );
        let body = first
            .parent()
            .and_then(Function::new)
            .filter(|body| body.region(0).only_block().is_some())
            .ok_or_else(|| {
                first.error("embedding op is not directly in a function of one block.")
            })?;
        for &op in &labelled {
            ensure!(op, op.parent() == Some(*body), "embedding ops span multiple functions.");
        }
        let users = module.symbol_users().remove(&body.name()).unwrap_or_default();
        for (index, &user) in users.iter().enumerate() {
            ensure!(
                user,
                user.is(tf::While) && Function::named_by(user, sym!("body")) == Some(body),
                "non while use of function."
            );
            ensure!(user, index == 0, "multiple users of function.");
        }
        let &the_loop =
            users.first().ok_or_else(|| body.error("unable to find while body user."))?;
        let only = |kind: OpKind| match ops_of_kind(*body, kind)[..] {
            [op] => Ok(op),
            _ => Err(body.error(format_args!("number of {} in loop body is not 1", kind.name()))),
        };
        let (metadata, status) = (only(tf::TPUReplicateMetadata)?, only(tf::TPUCompilationResult)?);
        let ours = first.str_attr(attrs::replication_info()).unwrap_or_default();
        for (op, name) in
            [(metadata, attrs::replication_info()), (status, sym!("_tpu_compilation_status"))]
        {
            let theirs = op.str_attr(name).unwrap_or_default();
            ensure!(
                op,
                ours == theirs,
                "is not part of the replication region \"{ours}\" vs \"{theirs}\""
            );
        }
        ensure!(status, status.is_unused(), "must be unused in a loop with embeddings");
        ensure!(
            metadata,
            metadata
                .int_attr(sym!("num_replicas"))
                .is_some_and(|count| (1..=1 << 20).contains(&count)),
            "has a bad number of replicas"
        );
        Ok(Some(Self { the_loop, body, metadata, status }))
    }

    /// The stage of each op but the metadata, the status and the return.
    pub fn stages(&self) -> Result<HashMap<Op, Stage>> {
        let block = self.body.body();
        let ops: Vec<Op> =
            block.body_ops().filter(|&op| op != self.metadata && op != self.status).collect();
        let is_on_tpu = |op: Op| op.has_attr(attrs::replication_info());
        let sources = |op| {
            used_values(op).filter_map(Value::def).filter(move |def| def.block() == Some(block))
        };
        let asked = |op| {
            label(op)
                .map(|(stage, _)| if stage == "forward" { Stage::Forward } else { Stage::Backward })
        };

        // What a lookup needs goes with it, and what follows from a gradient goes with that.
        let mut stages: HashMap<Op, Stage> =
            ops.iter().filter_map(|&op| Some((op, asked(op)?))).collect();
        for &op in ops.iter().rev() {
            if stages.get(&op) == Some(&Stage::Forward) {
                sources(op)
                    .filter(|&source| is_on_tpu(source))
                    .for_each(|source| _ = stages.entry(source).or_insert(Stage::Forward));
            }
        }
        for &op in &ops {
            let earliest = sources(op)
                .filter_map(|source| stages.get(&source).copied())
                .max()
                .unwrap_or(Stage::Host);
            let stage = *stages.entry(op).or_insert(if is_on_tpu(op) {
                earliest.max(Stage::Core)
            } else {
                earliest
            });
            ensure!(
                op,
                stage >= earliest,
                "is an embedding lookup that depends on a later stage of the step"
            );
        }
        // A replicated input has no meaning outside the computation that uses it.
        for &op in ops.iter().rev().filter(|op| {
            matches!(
                op.kind(),
                tf::TPUReplicatedInput | tf::TPUPartitionedInput | tf::TPUPartitionedInputV2
            )
        }) {
            let first_user =
                op.users().filter_map(|user| stages.get(&block.ancestor_of(user)?).copied()).min();
            stages.extend(first_user.map(|stage| (op, stage)));
        }
        Ok(stages)
    }
}
