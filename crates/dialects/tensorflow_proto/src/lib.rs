//! Attributes as TensorFlow's attribute values, for the exporters and for passes that embed nodes.

pub mod sharding;

use tfmill_dialect_tensorflow::types;
use tfmill_ir::{Attr, AttrKind, Dict, Tensor, Type};
use tfmill_wire::Bytes;
use tfmill_wire::protobuf::parse;
use tfmill_wire::tensorflow::{
    AttrValue, Attrs, DataType, ListValue, NameAttrList, TensorProto, TensorShapeProto,
};

/// `None` for a type that TensorFlow does not have.
pub fn data_type(ty: Type) -> Option<DataType> {
    types::to_data_type(ty).map(DataType)
}

pub fn shape(ty: Type) -> TensorShapeProto {
    TensorShapeProto::new(ty.shape())
}

pub fn shapes(types: impl IntoIterator<Item = Type>) -> AttrValue {
    AttrValue::list(ListValue {
        shape: types.into_iter().map(shape).collect(),
        ..Default::default()
    })
}

/// The elements of a dense attribute, or of one that holds a `TensorProto`.
pub fn tensor(attr: Attr) -> Option<Tensor> {
    attr.as_tensor().or_else(|| match attr_value(attr)? {
        AttrValue::Tensor(proto) => proto.to_tensor().ok(),
        _ => None,
    })
}

/// `None` for an attribute that TensorFlow has no form for.
pub fn attr_value(attr: Attr) -> Option<AttrValue> {
    let function =
        |name: &str, attr| AttrValue::Function(NameAttrList { name: name.into(), attr }.into());
    Some(match *attr.kind() {
        AttrKind::Unit => AttrValue::Unset,
        AttrKind::Int { value, .. } => {
            attr.as_bool().map_or(AttrValue::Int(value), AttrValue::Bool)
        }
        AttrKind::Float { .. } => AttrValue::Float(attr.as_float()? as f32),
        AttrKind::String(bytes) => string(bytes)?,
        AttrKind::Type(ty) => AttrValue::Type(data_type(ty)?),
        AttrKind::Symbol([name]) => function(name, Attrs::new()),
        AttrKind::Array(items) => list(items.iter().map(|&item| attr_value(item)))?,
        AttrKind::DenseArray { .. } => {
            list(attr.as_ints()?.into_iter().map(|value| Some(AttrValue::Int(value))))?
        }
        AttrKind::Dense { ty, .. } => {
            let (dtype, tensor) = (data_type(ty)?, attr.as_tensor()?);
            (dtype.storage() == Some(tensor.dtype())).then_some(())?;
            AttrValue::Tensor(TensorProto::from_tensor(dtype, &tensor).into())
        }
        _ => {
            if let Some(sizes) = types::as_shape(attr) {
                AttrValue::Shape(TensorShapeProto::new(sizes))
            } else if let Some((name, attrs)) = types::as_func(attr) {
                function(&name, dict(attrs)?)
            } else if let Some(name) = types::as_placeholder(attr) {
                AttrValue::Placeholder(name.into())
            } else {
                AttrValue::Tensor(TensorProto::from_mangled(types::as_tensor_proto(attr)?)?.into())
            }
        }
    })
}

fn dict(attrs: Dict) -> Option<Attrs> {
    attrs.iter().map(|(name, value)| Some((name.to_string(), attr_value(value)?))).collect()
}

/// Older MLIR spells types and shapes as prefixed strings.
fn string(bytes: &'static [u8]) -> Option<AttrValue> {
    Some(if let Some(name) = bytes.strip_prefix(b"tfdtype$") {
        AttrValue::Type(DataType::from_name(str::from_utf8(name).ok()?)?)
    } else if let Some(text) = bytes.strip_prefix(b"tfshape$") {
        AttrValue::Shape(parse(text).ok()?)
    } else {
        AttrValue::Bytes(Bytes::from_static(bytes))
    })
}

fn list(items: impl Iterator<Item = Option<AttrValue>>) -> Option<AttrValue> {
    let mut list = ListValue::default();
    for item in items {
        match item? {
            AttrValue::Bytes(bytes) => list.s.push(bytes),
            AttrValue::Int(value) => list.i.push(value),
            AttrValue::Float(value) => list.f.push(value),
            AttrValue::Bool(value) => list.b.push(value),
            AttrValue::Type(dtype) => list.types.push(dtype),
            AttrValue::Shape(shape) => list.shape.push(shape),
            AttrValue::Tensor(tensor) => list.tensor.push(*tensor),
            AttrValue::Function(function) => list.func.push(*function),
            AttrValue::Unset | AttrValue::List(_) | AttrValue::Placeholder(_) => return None,
        }
    }
    Some(AttrValue::list(list))
}
