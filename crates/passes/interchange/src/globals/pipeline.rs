//! From a SavedModel to `stablehlo` ops and `ml_program` globals.

use tfmill_rewrite::Pass;

pub const PASS: Pass = Pass::pipeline(
    "tf-lower-to-mlprogram-and-hlo",
    "Lowers a SavedModel to stablehlo and ml_program.",
    |_| Ok([LEAVE_GRAPHS, LOWER_STATE, LOWER_OPS].join(",")),
);

const LEAVE_GRAPHS: &str = "tf-executor-graph-pruning,tf-executor-to-functional-conversion,\
    tf-guarantee-all-funcs-one-use,tf-shape-inference,canonicalize,inline";

const LOWER_STATE: &str = "tf-saved-model-optimize-global-tensors,\
    tf-saved-model-convert-session-initializer-to-function,tf-device-decompose-resource-ops,\
    tf-name-anonymous-iterators,tf-functional-control-flow-to-regions,\
    tf-saved-model-lower-variable-ops-to-mlprogram,tf-remove-unused-arguments,\
    tf-remove-unused-while-results,inline,tf-saved-model-lower-globals-to-mlprogram,tf-localize-var-handles,\
    tf-saved-model-add-functions-for-exported-names,tf-strip-saved-module-metadata";

const LOWER_OPS: &str = "inline,canonicalize,symbol-dce,tf-shape-inference,\
    xla-legalize-tf{device-type=XLA_CPU_JIT use-tf2xla-fallback=true},tf-strip-tf-attributes,\
    canonicalize,inline,symbol-dce,canonicalize,tf-order-by-dialect,hlo-legalize-to-stablehlo";
