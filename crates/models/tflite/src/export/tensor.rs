//! The table of one tensor.

use tfmill_dialect_standard::{arith, quant};
use tfmill_dialect_tensorflow::{tf, types};
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, DYNAMIC, Op, Tensor, Type};
use tfmill_wire::tensorflow::TensorProto;

use crate::elements::type_code;
use crate::flatbuffer::Table;

/// Ops that become tensors and no operator.
pub fn is_constant(op: Op) -> bool {
    matches!(
        op.kind(),
        arith::Constant
            | tf::Const
            | tfl::Const
            | tfl::QConst
            | tfl::NoValue
            | tfl::SparseConst
            | tfl::SparseQConst
    )
}

pub fn data_of(value: Attr) -> Option<Tensor> {
    let parsed = || TensorProto::from_mangled(types::as_tensor_proto(value)?)?.to_tensor().ok();
    value.as_tensor().or_else(parsed)
}

/// All that follows from the type; `None` if a file cannot hold it.
pub fn table_of(ty: Type) -> Option<Table> {
    let shape = ty.shape().unwrap_or_default();
    (ty.is_tensor() && shape.iter().all(|&size| i32::try_from(size).is_ok())).then_some(())?;
    let mut table = shaped(Table::new("Tensor"), ty)?;
    if shape.contains(&DYNAMIC) {
        table.set("shape_signature", shape.to_vec());
    }
    if let Some(uniform) = quant::Uniform::of(ty) {
        let scales: Vec<f32> = uniform.scales.iter().map(|&scale| scale as f32).collect();
        let parameters = Table::new("QuantizationParameters")
            .with("scale", scales)
            .with("zero_point", uniform.zero_points)
            .with("quantized_dimension", uniform.axis.unwrap_or(0));
        table.set("quantization", parameters);
    }
    if let Some(held) = types::only_subtype(ty).filter(|_| types::is_variant(ty)) {
        table.set("variant_tensors", vec![shaped(Table::new("VariantSubType"), held)?]);
    }
    Some(table)
}

/// Until an app resizes it, a dynamic dimension has size 1.
fn shaped(table: Table, ty: Type) -> Option<Table> {
    let sizes =
        ty.shape().unwrap_or_default().iter().map(|&size| if size == DYNAMIC { 1 } else { size });
    let table = table.with("shape", sizes.collect::<Vec<i64>>()).with("type", type_code(ty)?);
    Some(table.with("has_rank", ty.rank().is_some()))
}
