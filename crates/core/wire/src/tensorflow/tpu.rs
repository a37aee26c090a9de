//! What describes a TPU program: the mesh of cores, shardings, and the compiler's metadata.

use super::{DataType, TensorShapeProto};
use crate::protobuf::{enumeration, message};

enumeration! {
    /// `OTHER` is a tiling.
    ShardingType { 0 REPLICATED, 1 MAXIMAL, 2 TUPLE, 3 OTHER, 4 MANUAL, 5 UNKNOWN, 6 UNREDUCED }

    PrimitiveType {
        1 PRED, 2 S8, 3 S16, 4 S32, 5 S64, 6 U8, 7 U16, 8 U32, 9 U64, 10 F16, 11 F32, 12 F64,
        13 TUPLE, 15 C64, 16 BF16, 18 C128,
    }

    ArgumentKind { 1 PARAMETER, 2 VARIABLE, 3 GUARANTEED_CONSTANT }

    /// Whether XLA may choose how a variable is laid out among the replicas.
    VariableSharding { 0 DISALLOWED, 1 TENTATIVE, 2 ALLOWED }

    StepMarkerLocation {
        0 STEP_MARK_AT_ENTRY,
        1 STEP_MARK_AT_TOP_LEVEL_WHILE_LOOP,
        2 STEP_MARK_NONE,
        3 STEP_MARK_AT_SECOND_LEVEL_WHILE_LOOP,
    }

    Precision { 0 DEFAULT, 1 BFLOAT16, 2 FLOAT32, 3 PACKED_NIBBLE }
}

message! {
    Topology {
        1 mesh_shape: Vec<i32>,
        2 num_tasks: i32,
        3 num_tpu_devices_per_task: i32,
        4 device_coordinates: Vec<i32>,
    }

    Layout {
        1 minor_to_major: Vec<i64>,
        /// Retired, so it prints as its number.
        4 format as "4": i32,
    }

    TileShape {
        2 element_type: PrimitiveType,
        3 dimensions: Vec<i64>,
        5 layout: Option<Layout>,
        6 is_dynamic_dimension: Vec<bool>,
    }

    OpSharding {
        1 kind as "type": ShardingType,
        2 tile_shape: Option<TileShape>,
        3 tile_assignment_dimensions: Vec<i64>,
        4 tile_assignment_devices: Vec<i64>,
        5 tuple_shardings: Vec<OpSharding>,
        6 replicate_on_last_tile_dim: bool,
        8 last_tile_dims: Vec<ShardingType>,
        9 iota_reshape_dims: Vec<i64>,
        10 iota_transpose_perm: Vec<i32>,
    }

    ComputationDevice { 1 replica_device_ids: Vec<i64> }

    DeviceAssignment {
        1 replica_count: i32,
        2 computation_count: i32,
        3 computation_devices: Vec<ComputationDevice>,
    }

    Argument {
        1 dtype: DataType,
        2 shape: Option<TensorShapeProto>,
        3 kind: ArgumentKind,
        4 sharding: Option<OpSharding>,
        5 is_same_data_across_replicas: bool,
        6 enable_xla_sharding: VariableSharding,
        7 fast_mem: bool,
        8 retval_index_for_sharding: i32,
        9 unrestricted_layout: bool,
        10 name: String,
        11 requires_xla_broadcast: bool,
        12 is_bounded_dynamic_dim: Vec<bool>,
    }

    Retval { 1 sharding: Option<OpSharding> }

    CompileOptions { 1 matrix_unit_operand_precision: Precision }

    CompileMetadata {
        1 args: Vec<Argument>,
        2 retvals: Vec<Retval>,
        3 num_replicas: i32,
        4 num_cores_per_replica: i32,
        8 device_assignment: Option<DeviceAssignment>,
        12 step_marker_location: StepMarkerLocation,
        15 use_spmd_for_xla_partitioning: bool,
        17 mlir_fingerprint: u64,
        21 compile_options: Option<CompileOptions>,
        22 use_shardy_partitioner: bool,
    }
}
