//! The casts between real numbers, quantized ones and the integers that store them.

tfmill_ir::ops! { slot 5;
    DequantizeCast "dcast" "(input: any) -> (result: any) pure";
    QuantizeCast "qcast" "(input: any) -> (result: any) pure";
    StorageCast "scast" "(input: any) -> (result: any) pure";
}
