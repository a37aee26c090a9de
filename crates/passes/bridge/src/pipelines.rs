//! The three stages of the bridge: forming clusters, lowering them to runtime ops, and going back
//! to a graph.

use crate::prelude::*;

/// Nothing may lead from these ops to a fetch, and yet they define the computation.
const PRUNE: &str = "tf-executor-graph-pruning{ops-to-preserve=tf.TPUReplicateMetadata,tf.TPUCompilationResult,\
    tf.TPUReplicatedInput,tf.TPUReplicatedOutput}";

const FORM_CLUSTERS: &str = "tf-executor-to-functional-conversion,tf-guarantee-all-funcs-one-use,\
    tf-shape-inference,tf-tpu-partitioned-op-conversion,tf-tpu-reorder-replicate-partitioned-inputs,\
    tf-decompose-reduce-dataset,tf-embedding-pipelining,tf-embedding-sequencing,\
    tf-tpu-cluster-formation,tf-guarantee-all-funcs-one-use,\
    tf-tpu-cleanup-cluster-attributes";

/// Leaves clusters with regions for control flow, and no variables.
const SIMPLIFY: &str = "tf-device-attribute-to-launch,canonicalize,tf-device-decompose-resource-ops-in-cluster,\
    tf-tpu-host-computation-expansion,tf-tpu-update-embedding-enqueue-op-inputs,tf-launch-to-device-attribute,\
    tf-functional-control-flow-to-regions,canonicalize,inline,tf-drop-while-shape-invariant-in-device-cluster,\
    tf-shape-inference,canonicalize,tf-tpu-cleanup-cluster-attributes,tf-resource-op-lifting,canonicalize,cse";

const MOVE_TO_HOST: &str = "tf-merge-control-flow,tf-mark-ops-for-outside-compilation,tf-extract-head-tail-outside-compilation,\
    tf-extract-outside-compilation,verify-no-outside-compilation-markers";

const OUTLINE: &str = "tf-device-constant-sinking,tf-resource-device-inference,tf-hoist-broadcast-read,tf-xla-broadcast,\
    tf-device-cluster-outlining,tf-tpu-resource-read-for-write,tf-device-mark-input-output-aliases,\
    tf-tpu-sharding-identification,tf-tpu-resource-partition,tf-annotate-parameter-replication,\
    tf-rewrite-tpu-embedding-ops,tf-tpu-annotate-dynamic-shape-inputs,\
    tf-hoist-replicate-invariant-resource-writes,verify-clustering-pass";

const CANONICAL_ATTRIBUTES: &str = "tf-canonicalize-compile-and-replicate-attributes";

pub const CLUSTER_V2: Pass = Pass::pipeline(
    "tf-replicated-clustering-bridge-v2",
    "Turns the TPU computations of functions into clusters.",
    |_| {
        Ok([
            "tf-tpu-validate-inputs",
            CANONICAL_ATTRIBUTES,
            PRUNE,
            FORM_CLUSTERS,
            SIMPLIFY,
            MOVE_TO_HOST,
            OUTLINE,
        ]
        .join(","))
    },
);

pub const CLUSTER_V1: Pass = Pass::pipeline(
    "tf-replicated-clustering-bridge-v1",
    "Moves the TPU computations of a TF1 graph to a nested module.",
    |_| {
        Ok(format!(
            "tf-tpu-validate-session-inputs,{CANONICAL_ATTRIBUTES},tf-guarantee-all-funcs-one-use,tf-shape-inference,\
        tf-executor-tpu-v1-island-coarsening,tf-executor-tpu-v1-island-outlining"
        ))
    },
);

pub const LOWER_FOR_TPU: Pass = Pass::pipeline(
    "tfrt-lower-cluster-to-runtime-ops-tpu",
    "Turns clusters into ops that compile and run them on TPUs.",
    |_| {
        Ok("tf-tpu-rewrite,symbol-dce,tf-replicate-invariant-op-hoisting,tf-embedding-program-key,\
        tf-tpu-merge-variables-with-execute,tf-extract-tpu-copy-with-dynamic-shape-op,\
        tf-tpu-colocate-composite-resource-ops,tf-tpu-variable-runtime-reformatting"
            .into())
    },
);

pub const LOWER_FOR_OTHERS: Pass = Pass::pipeline(
    "tfrt-lower-cluster-to-runtime-ops-non-tpu",
    "Turns clusters into XLA launches for CPUs and GPUs.",
    |_| Ok("tf-xla-rewrite,canonicalize,cse,symbol-dce".into()),
);

const TO_GRAPHS: &str = "tf-region-control-flow-to-functional,tf-functional-to-executor-conversion";

const PLACE: &str = "tf-tpu-device-propagation,tf-tpu-colocate-splits,symbol-dce";

pub const TO_EXECUTOR_V2: Pass = Pass::pipeline(
    "tf-dialect-to-executor-v2",
    "Turns functions into graphs that can be exported.",
    |_| {
        Ok(format!(
            "{TO_GRAPHS},tf-executor-split-into-island-per-op,tf-replicate-to-island{{legacy-graph-export=false}},\
        tf-replica-id-to-device-ordinal,tf-parallel-execute-to-islands{{legacy-graph-export=false}},\
        tf-launch-to-device-attribute{{legacy-graph-export=false}},tf-executor-update-control-dependencies,\
        {PLACE},tf-executor-graph-pruning,tf-verify-for-export"
        ))
    },
);

pub const TO_EXECUTOR_V1: Pass = Pass::pipeline(
    "tf-dialect-to-executor-v1",
    "Does so after the bridge for TF1 graphs.",
    |_| {
        let steps = [
            TO_GRAPHS,
            "tf-replicate-to-island",
            "tf-replica-id-to-device-ordinal",
            "tf-parallel-execute-to-islands",
            "tf-launch-to-device-attribute",
        ];
        let steps = steps.map(|step| format!("{step},tf-executor-break-up-islands")).join(",");
        Ok(format!(
            "tf-executor-tpu-v1-island-inlining,tf-convert-to-legacy-compile-and-replicate-attributes,{steps},{PLACE},tf-verify-for-export"
        ))
    },
);
