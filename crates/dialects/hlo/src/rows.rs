//! The ops that `stablehlo` and `mhlo` share. Both list them first, in this order.
//!
//! `form(style, key: attribute, ...)` gives the short syntax, which `syntax/forms.rs` explains.
//! With `stable_form`, only `stablehlo` has it.

macro_rules! unary {
    () => {
        "(operand: tensor) -> (result: tensor) pure elementwise form(same)"
    };
}

macro_rules! binary {
    ($($words:literal)?) => {
        concat!("(lhs: tensor, rhs: tensor) -> (result: tensor) pure elementwise form(same) ", $($words)?)
    };
}

macro_rules! convolution {
    ($operands:literal) => {
        concat!(
            $operands,
            " <window_strides?: dims, padding?: dims, lhs_dilation?: dims, rhs_dilation?: dims, \
             window_reversal?: any, dimension_numbers: conv, feature_group_count: i64, \
             batch_group_count: i64, precision_config?: array> -> (result: tensor) pure"
        )
    };
}

macro_rules! shared_ops {
    (slot $slot:literal; $($own:tt)*) => { tfmill_ir::ops! { slot $slot;
        Abs "abs" unary!();
        Add "add" binary!("commutative");
        AfterAll "after_all" "(inputs*: any) -> (result: any) pure form(same)";
        AllGather "all_gather" "(operands*: tensor) <all_gather_dim: i64, replica_groups: dims, channel_handle?: any, use_global_device_ids?: unit> -> (results*: tensor)";
        AllReduce "all_reduce" "(operands*: tensor) <replica_groups: dims, channel_handle?: any, use_global_device_ids?: unit> -> (results*: tensor) {computation: single}";
        AllToAll "all_to_all" "(operands*: tensor) <split_dimension?: i64, concat_dimension?: i64, split_count?: i64, replica_groups: dims, channel_handle?: any> -> (results*: tensor)";
        And "and" binary!("commutative");
        Atan2 "atan2" binary!();
        BatchNormGrad "batch_norm_grad" "(operand: tensor, scale: tensor, mean: tensor, variance: tensor, grad_output: tensor) <epsilon: f32, feature_index: i64> -> (grad_operand: tensor, grad_scale: tensor, grad_offset: tensor) pure named_results";
        BatchNormInference "batch_norm_inference" "(operand: tensor, scale: tensor, offset: tensor, mean: tensor, variance: tensor) <epsilon: f32, feature_index: i64> -> (result: tensor) pure";
        BatchNormTraining "batch_norm_training" "(operand: tensor, scale: tensor, offset: tensor) <epsilon: f32, feature_index: i64> -> (output: tensor, batch_mean: tensor, batch_var: tensor) pure named_results";
        BitcastConvert "bitcast_convert" "(operand: tensor) -> (result: tensor) pure form(full)";
        Broadcast "broadcast" "(operand: tensor) <broadcast_sizes: dims> -> (result: tensor) pure stable_form(full, sizes: broadcast_sizes)";
        BroadcastInDim "broadcast_in_dim" "(operand: tensor) <broadcast_dimensions: dims> -> (result: tensor) pure stable_form(full, dims: broadcast_dimensions)";
        Case "case" "(index: tensor) -> (results*: any) {branches*: single} recursive_effects";
        Cbrt "cbrt" unary!();
        Ceil "ceil" unary!();
        Cholesky "cholesky" "(a: tensor) <lower?: bool = false> -> (result: tensor) pure stable_form(same, lower: lower)";
        Clamp "clamp" "(min: tensor, operand: tensor, max: tensor) -> (result: tensor) pure form(same)";
        CollectiveBroadcast "collective_broadcast" "(operand: tensor) <replica_groups: dims, channel_handle?: any> -> (result: tensor)";
        CollectivePermute "collective_permute" "(operand: tensor) <source_target_pairs: dims, channel_handle?: any> -> (result: tensor)";
        Compare "compare" "(lhs: tensor, rhs: tensor) <comparison_direction: comparison_direction, compare_type?: comparison_type> -> (result: tensor) pure elementwise";
        Complex "complex" "(lhs: tensor, rhs: tensor) -> (result: tensor) pure elementwise form(complex)";
        Composite "composite" "(inputs*: any) <name: str, composite_attributes?: dict, decomposition: flat_symbol, version?: i32 = 0> -> (results*: any)";
        Concatenate "concatenate" "(inputs*: tensor) <dimension: i64> -> (result: tensor) pure stable_form(full, dim: dimension)";
        Constant "constant" "<value: elements> -> (output: tensor) pure constant";
        Convert "convert" unary!();
        Convolution "convolution" convolution!("(lhs: tensor, rhs: tensor)");
        Cosine "cosine" unary!();
        CountLeadingZeros "count_leading_zeros" unary!();
        CreateToken "create_token" "-> (output: any) pure form(result)";
        CrossReplicaSum "cross-replica-sum" "(operand: tensor) <replica_groups: dims> -> (result: tensor) pure";
        CustomCall "custom_call" "(inputs*: any) <call_target_name: str, has_side_effect?: bool = false, backend_config?: any, api_version?: i32 = 1, called_computations?: array, operand_layouts?: array, result_layouts?: array, output_operand_aliases?: array> -> (results*: any)";
        Divide "divide" binary!();
        Dot "dot" "(lhs: tensor, rhs: tensor) <precision_config?: array> -> (result: tensor) pure stable_form(full, precision: precision_config)";
        DotGeneral "dot_general" "(lhs: tensor, rhs: tensor) <dot_dimension_numbers: dot, precision_config?: array, algorithm?: any> -> (result: tensor) pure";
        DynamicBroadcastInDim "dynamic_broadcast_in_dim" "(operand: tensor, output_dimensions: tensor) <broadcast_dimensions: dims, known_expanding_dimensions?: dims, known_nonexpanding_dimensions?: dims> -> (result: tensor) pure stable_form(full, dims: broadcast_dimensions)";
        DynamicConv "dynamic_conv" convolution!("(lhs: tensor, rhs: tensor, d_padding: tensor)");
        DynamicGather "dynamic_gather" "(operand: tensor, start_indices: tensor, slice_sizes: tensor) <dimension_numbers: gather, indices_are_sorted?: bool = false> -> (result: tensor) pure";
        DynamicIota "dynamic_iota" "(output_shape: tensor) <iota_dimension: i64> -> (result: tensor) pure stable_form(full, dim: iota_dimension)";
        DynamicPad "dynamic_pad" "(operand: tensor, padding_value: tensor, edge_padding_low: tensor, edge_padding_high: tensor, interior_padding: tensor) -> (result: tensor) pure form(full)";
        DynamicReshape "dynamic_reshape" "(operand: tensor, output_shape: tensor) -> (result: tensor) pure form(full)";
        DynamicSlice "dynamic_slice" "(operand: tensor, start_indices*: tensor) <slice_sizes: dims> -> (result: tensor) pure stable_form(full, sizes: slice_sizes)";
        DynamicUpdateSlice "dynamic_update_slice" "(operand: tensor, update: tensor, start_indices*: tensor) -> (result: tensor) pure form(full)";
        Einsum "einsum" "(lhs: tensor, rhs: tensor) <einsum_config: str> -> (result: tensor) pure stable_form(full, config: einsum_config)";
        Exponential "exponential" unary!();
        ExponentialMinusOne "exponential_minus_one" unary!();
        Fft "fft" "(operand: tensor) <fft_type: fft_type, fft_length: dims> -> (result: tensor) pure stable_form(full, type: fft_type, length: fft_length)";
        Floor "floor" unary!();
        Gather "gather" "(operand: tensor, start_indices: tensor) <dimension_numbers: gather, slice_sizes: dims, indices_are_sorted?: bool = false> -> (result: tensor) pure";
        GetDimensionSize "get_dimension_size" "(operand: tensor) <dimension: i64> -> (result: tensor) pure stable_form(full, dim: dimension)";
        GetTupleElement "get_tuple_element" "(operand: any) <index: i32> -> (result: any) pure";
        If "if" "(pred: tensor) -> (results*: any) {true_branch: single, false_branch: single} recursive_effects";
        Imag "imag" unary!();
        Infeed "infeed" "(token: any) <infeed_config?: str, layout?: array> -> (results*: any)";
        Iota "iota" "<iota_dimension: i64> -> (output: tensor) pure stable_form(result, dim: iota_dimension)";
        IsFinite "is_finite" unary!();
        Log "log" unary!();
        LogPlusOne "log_plus_one" unary!();
        Logistic "logistic" unary!();
        Map "map" "(inputs*: tensor) <dimensions: dims> -> (result: tensor) {computation: single} recursive_effects";
        Maximum "maximum" binary!("commutative");
        Minimum "minimum" binary!("commutative");
        Multiply "multiply" binary!("commutative");
        Negate "negate" unary!();
        Not "not" unary!();
        OptimizationBarrier "optimization_barrier" "(operands*: any) -> (results*: any) pure form(pairs)";
        Or "or" binary!("commutative");
        Outfeed "outfeed" "(inputs*: any, token: any) <outfeed_config?: str> -> (result: any)";
        Pad "pad" "(operand: tensor, padding_value: tensor) <edge_padding_low: dims, edge_padding_high: dims, interior_padding: dims> -> (result: tensor) pure stable_form(full, low: edge_padding_low, high: edge_padding_high, interior: interior_padding)";
        PartitionId "partition_id" "-> (result: tensor) form(result)";
        Popcnt "popcnt" unary!();
        Power "power" binary!();
        Real "real" unary!();
        RealDynamicSlice "real_dynamic_slice" "(operand: tensor, start_indices: tensor, limit_indices: tensor, strides: tensor) -> (result: tensor) pure form(full)";
        Recv "recv" "(token: any) <channel_handle: any, is_host_transfer?: bool = false, source_target_pairs?: dims> -> (results*: any)";
        Reduce "reduce" "(inputs*: tensor, init_values*: tensor) <dimensions: dims> -> (results*: tensor) {body: single} recursive_effects same_variadic_operands";
        ReducePrecision "reduce_precision" "(operand: tensor) <exponent_bits: i32, mantissa_bits: i32> -> (output: tensor) pure elementwise";
        ReduceScatter "reduce_scatter" "(operand: tensor) <scatter_dimension: i64, replica_groups: dims, channel_handle?: any, use_global_device_ids?: unit> -> (result: tensor) {computation: single}";
        ReduceWindow "reduce_window" "(inputs*: tensor, init_values*: tensor) <window_dimensions: dims, window_strides?: dims, base_dilations?: dims, window_dilations?: dims, padding?: dims> -> (results*: tensor) {body: single} recursive_effects same_variadic_operands";
        Remainder "remainder" binary!();
        ReplicaId "replica_id" "-> (result: tensor) pure form(result)";
        Reshape "reshape" "(operand: tensor) -> (result: tensor) pure form(full)";
        Return "return" "(results*: any) pure terminator return_like";
        Reverse "reverse" "(operand: tensor) <dimensions: dims> -> (result: tensor) pure stable_form(same, dims: dimensions)";
        Rng "rng" "(a: tensor, b: tensor, shape: tensor) <rng_distribution: rng_distribution> -> (result: tensor) stable_form(full, distribution: rng_distribution)";
        RngBitGenerator "rng_bit_generator" "(initial_state: tensor) <rng_algorithm: rng_algorithm> -> (output_state: tensor, output: tensor) pure named_results stable_form(full, algorithm: rng_algorithm)";
        RoundNearestAfz "round_nearest_afz" unary!();
        RoundNearestEven "round_nearest_even" unary!();
        Rsqrt "rsqrt" unary!();
        Scatter "scatter" "(inputs*: tensor, scatter_indices: tensor, updates*: tensor) <scatter_dimension_numbers: scatter, indices_are_sorted?: bool = false, unique_indices?: bool = false> -> (results*: tensor) {update_computation: single} recursive_effects same_variadic_operands";
        Select "select" "(pred: tensor, on_true: tensor, on_false: tensor) -> (result: tensor) pure form(select)";
        SelectAndScatter "select_and_scatter" "(operand: tensor, source: tensor, init_value: tensor) <window_dimensions?: dims, window_strides?: dims, padding?: dims> -> (result: tensor) {select: single, scatter: single} recursive_effects";
        Send "send" "(inputs*: any, token: any) <channel_handle: any, is_host_transfer?: bool = false, source_target_pairs?: dims> -> (result: any)";
        SetDimensionSize "set_dimension_size" "(operand: tensor, size: tensor) <dimension: i64> -> (result: tensor) pure stable_form(full, dim: dimension)";
        ShiftLeft "shift_left" binary!();
        ShiftRightArithmetic "shift_right_arithmetic" binary!();
        ShiftRightLogical "shift_right_logical" binary!();
        Sign "sign" unary!();
        Sine "sine" unary!();
        Slice "slice" "(operand: tensor) <start_indices: dims, limit_indices: dims, strides: dims> -> (result: tensor) pure";
        Sort "sort" "(inputs*: tensor) <dimension?: i64 = -1, is_stable?: bool = false> -> (results*: tensor) {comparator: single} recursive_effects";
        Sqrt "sqrt" unary!();
        Subtract "subtract" binary!();
        Tan "tan" unary!();
        Tanh "tanh" unary!();
        TorchIndexSelect "torch_index_select" "(operand: tensor, index: tensor) <dim: i64, batch_dims: i64> -> (result: tensor) pure";
        Transpose "transpose" "(operand: tensor) <permutation: dims> -> (result: tensor) pure stable_form(full, dims: permutation)";
        TriangularSolve "triangular_solve" "(a: tensor, b: tensor) <left_side: bool, lower: bool, unit_diagonal: bool, transpose_a: transpose> -> (result: tensor) pure";
        Tuple "tuple" "(values*: any) -> (result: any) pure form(tuple)";
        UniformDequantize "uniform_dequantize" unary!();
        UniformQuantize "uniform_quantize" unary!();
        While "while" "(operands*: any) -> (results*: any) {cond: single, body: single} recursive_effects argument_name(iterArg)";
        Xor "xor" binary!("commutative");
        $($own)*
    }};
}
