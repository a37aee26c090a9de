//! The `quantization` dialect: the twin of `quantfork` that the TensorFlow and StableHLO
//! quantizers use.

use tfmill_ir::Dialect;

use crate::quantfork;

tfmill_ir::ops! { slot 19;
    DequantizeCast "dcast" "(arg: any) -> (result: any) pure";
    QuantizeCast "qcast" "(arg: any) -> (result: any) pure";
    StorageCast "scast" "(arg: any) -> (result: any) pure";
    Stats "stats" "(arg: any) <axis?: i64, axisStats?: elements, layerStats: elements> -> (result: any)";
}

pub static DIALECT: Dialect = Dialect {
    name: "quantization",
    slot: SLOT,
    rows: ROWS,
    verifiers: &[&[(Stats, quantfork::verify_stats)]],
    inlining: Some(tfmill_ir::schema::Inlining::ALWAYS),
    ..Dialect::DEFAULT
};
