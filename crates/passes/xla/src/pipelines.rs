//! The whole ways from `tf` to HLO.

use tfmill_rewrite::Pass;

use crate::legalize::LITE_OPTIONS;

pub const TF_STABLEHLO: Pass =
    Pass::pipeline("tf-stablehlo", "Turns tf ops into stablehlo ops.", |cx| {
        let mut options = Vec::new();
        for option in LITE_OPTIONS {
            options.push(format!("{}={}", option.name, cx.option::<bool>(option.name)?));
        }
        Ok(format!("tf-mhlo{{{}}},canonicalize,hlo-legalize-to-stablehlo", options.join(" ")))
    })
    .options(LITE_OPTIONS);

/// Leaves one function for each call, with regions for control flow and the best shapes.
const SPECIALIZE: &str = "tf-functional-control-flow-to-regions,inline,canonicalize,tf-drop-while-shape-invariant,\
    canonicalize,sccp,tf-guarantee-all-funcs-one-use,tf-shape-inference,sccp";

const REMOVE_STATE: &str = "tf-tensor-list-ops-decomposition,tf-stack-ops-decomposition,tf-tensor-array-ops-decomposition,\
    tf-device-decompose-resource-ops,tf-promote-resources-to-args,symbol-dce,tf-shape-inference";

const QUANTIZED_OPS: &str =
    "convert-tf-quant-types,quant-convert-tf-quant-ops-to-mhlo,canonicalize";

const ON_CPU: &str = "device-type=XLA_CPU_JIT";

pub const TF_TO_HLO: Pass = Pass::pipeline(
    "tf-to-hlo-pipeline",
    "Compiles a module of tf ops to mhlo.",
    |_| {
        Ok(format!(
            "tfxla-device-specific-transforms{{{ON_CPU}}},{SPECIALIZE},{REMOVE_STATE},xla-legalize-tf-collective,\
         {QUANTIZED_OPS},xla-legalize-tf{{{ON_CPU} use-tf2xla-fallback=true}},infeed-ops-xla-adjust-layout,\
         canonicalize,tf-shape-inference,xla-legalize-tf-communication,tfxla-verify-legalization"
        ))
    },
);

pub const TRANSLATION: Pass = Pass::pipeline(
    "mill-translate-to-stablehlo",
    "The passes of tf-to-stablehlo-translate.",
    |_| {
        Ok(format!(
            "tf-standard-pipeline,{SPECIALIZE},{QUANTIZED_OPS},xla-legalize-tf{{{ON_CPU} use-tf2xla-fallback=true}},\
             canonicalize,symbol-dce,hlo-legalize-to-stablehlo"
        ))
    },
);
