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

# Operands that have no name in the headers.
OPERANDS = {"Yield": "operands*: any"}

# Results that print under another name than the one they are declared with.
RESULT_NAMES = {"Const": "cst"}

# Defaults of optional attributes of ops that the registry does not list.
DEFAULTS = {("WhileRegion", "parallel_iterations"): "10"}
