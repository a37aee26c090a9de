//! From the `tf.Uniform*` ops on `qint` types to `mhlo` ops on `!quant.uniform` types.

pub mod offsets;
pub mod ops;
pub mod types;
pub mod verify;

use tfmill_dialect_standard::quant::Storage;
use tfmill_dialect_tensorflow::types as tf_types;
use tfmill_ir::{Op, Type};

fn is_uniform_op(op: Op) -> bool {
    op.dialect_name() == "tf"
        && op.info().short_name().starts_with("Uniform")
        && op.info().short_name().contains("uantize")
}

fn storage_of(ty: Type) -> Option<Storage> {
    let all = [
        (tf_types::qint8(), 8, true),
        (tf_types::qint16(), 16, true),
        (tf_types::qint32(), 32, true),
        (tf_types::quint8(), 8, false),
        (tf_types::quint16(), 16, false),
    ];
    all.into_iter()
        .find(|row| row.0 == ty.element())
        .map(|(_, width, is_signed)| Storage::new(width, is_signed))
}

/// `ty`, with plain integers for any `qint` elements.
fn stored(ty: Type) -> Type {
    storage_of(ty).map_or(ty, |storage| {
        ty.with_element(if storage.is_signed {
            Type::int(storage.width)
        } else {
            Type::uint(storage.width)
        })
    })
}

/// The elements of a `qint` constant, as plain integers of type `ty`.
fn stored_constant(value: tfmill_ir::Attr, ty: Type) -> Option<tfmill_ir::Attr> {
    let (tensor, shape) = (tfmill_tensorflow_proto::tensor(value)?, ty.static_shape()?);
    let tensor =
        tensor.reshaped(shape).or_else(|| tensor.splat_to(shape).filter(|_| tensor.len() == 1))?;
    (Some(tensor.dtype()) == ty.storage()).then(|| tfmill_ir::Attr::dense(ty, tensor))
}
