"""Facts about ops that neither the headers nor probing show. Kept by hand."""

# Words added to a row.
WORDS = {
    "LegacyCall": "calls(f)",
    "PartitionedCall": "calls(f)",
    "RemoteCall": "calls(f)",
    "StatefulPartitionedCall": "calls(f)",
    "TPUPartitionedCall": "calls(f)",
    "Yield": "parent(tf.CaseRegion|tf.IfRegion|tf.WhileRegion|tf.GeneratorDatasetRegion)",
}

# Whole rows of the ops that the quantizer adds to the dialect, and the headers lack.
ROWS = {
    "CustomAggregator": "(input: tensor) <id: str, calibration_method: i32, num_bins: i32, "
    "min_percentile: f32, max_percentile: f32> "
    "-> (output: tensor, min: tensor, max: tensor, histogram: tensor) pure named_results",
    "CalibrationStatisticsSaver": "(inputs*: tensor) <calibration_methods: any, ids: strs, "
    "output_file_path: str> -> ()",
    "DumpTensor": "(input: tensor) <enabled: bool, file_name: str, func_name: str, "
    "log_dir_path: str, node_name: str> -> ()",
}

# Operands that have no name in the headers.
OPERANDS = {"Yield": "operands*: any"}

# Results that print under another name than the one they are declared with.
RESULT_NAMES = {"Const": "cst"}

# Defaults of optional attributes of ops that the registry does not list.
DEFAULTS = {("WhileRegion", "parallel_iterations"): "10"}

# Whole rows of the `tfl` ops that have regions or attributes too odd to probe.
LITE_RUNTIME_TYPES = {  # Of ports that the verifier calls "any", and the runtime check does not.
    "add_n": ["0 f32|i32"],
    "conv_2d": ["2 1D any / none"],
    "depthwise_conv_2d": ["2 1D any / none"],
}
LITE_ROWS = {
    "control_node": "(controls*: control) -> (outputs*: anything, control: control) {body: single}"
    " parent(func.func) single_block ends_with(tfl.yield) named_results",
    "custom": "(x*: any / none) <custom_code: str, custom_option: const_bytes> -> (y*: any)",
    "custom_tf": "(x*: any / none) -> (y*: any) {body: single} recursive_effects isolated"
    " single_block ends_with(tfl.yield)",
    "if": "(condition: bool) -> (y*: anything) {then_region: single, else_region: any}"
    " recursive_effects single_block no_region_arguments ends_with(tfl.yield)",
    "no_value": "<value: unit> -> (y: none) pure constant",
    "poly_call": "(x*: any) -> (y*: any) {calls*: single} single_block ends_with(tfl.yield)",
    "pseudo_const": "<value: elements> -> (y: any) pure constant",
    "pseudo_sparse_const": "<compressed_data: elements, s_param: sparsity, value: elements>"
    " -> (y: any) pure",
    "pseudo_sparse_qconst": "<compressed_data: elements, qtype: tensor_type, s_param: sparsity,"
    " value: elements> -> (y: any) pure",
    "while": "(x*: any) <is_stateless?: bool = false> -> (y*: any) {cond: single, body: single}"
    " single_block ends_with(tfl.yield) keeps_constants",
    "yield": "(operands*: anything) pure terminator return_like",
}

# The results that print under their names.
LITE_RESULT_NAMES = {
    "basic_lstm": ["activ_output", "state_output", "concat_temp", "activ_temp"],
    "non_max_suppression_v4": ["selected_indices", "valid_outputs"],
    "non_max_suppression_v5": ["selected_indices", "selected_scores", "valid_outputs"],
    "topk_v2": ["values", "indices"],
    "unique": ["output", "idx"],
}

# An op of our own: a builtin of the file format that upstream's dialect has no op for.
LITE_OPAQUE_ROW = "(x*: any / none) <builtin: str> -> (y*: any)"
