//! Attribute values, types and tensors.

use tfmill_dialect_tensorflow::types;
use tfmill_ir::{Attr, Dict, Name, SmallVec, Tensor, Type};
use tfmill_wire::tensorflow::{
    AttrValue, Attrs, DataType, ListValue, NameAttrList, TensorProto, TensorShapeProto,
};

use super::Importer;
use crate::error::bail;
use crate::{Error, Result};

pub(crate) fn element_type(dtype: DataType) -> Result<Type> {
    types::from_data_type(dtype.0).ok_or_else(|| Error::new(format!("unsupported type {dtype}")))
}

/// Unranked without a shape.
pub(crate) fn tensor_type(dtype: DataType, shape: Option<&TensorShapeProto>) -> Result<Type> {
    with_shape(element_type(dtype)?, shape)
}

pub(crate) fn with_shape(element: Type, shape: Option<&TensorShapeProto>) -> Result<Type> {
    let sizes = shape.map_or(Ok(None), TensorShapeProto::sizes)?;
    Ok(Type::shaped(sizes.as_deref(), element))
}

/// A dense attribute that shares the tensor's bytes, where the IR has one for its type.
pub(crate) fn tensor_attr(dtype: DataType, tensor: Tensor) -> Result<Attr> {
    let ty = Type::tensor(tensor.shape(), element_type(dtype)?);
    if ty.storage() == Some(tensor.dtype()) {
        return Ok(Attr::dense(ty, tensor));
    }
    Ok(opaque_tensor(ty, &TensorProto::from_tensor(dtype, &tensor)))
}

pub(crate) fn tensor_proto_attr(proto: &TensorProto) -> Result<Attr> {
    if proto.dtype.storage().is_some() {
        return tensor_attr(proto.dtype, proto.to_tensor()?);
    }
    let (shape, _) = TensorShapeProto::of_tensor(proto.tensor_shape.as_ref())?;
    Ok(opaque_tensor(Type::tensor(&shape, element_type(proto.dtype)?), proto))
}

fn opaque_tensor(ty: Type, proto: &TensorProto) -> Attr {
    types::tensor_proto_attr(ty, &proto.to_mangled())
}

fn shape_attr(shape: &TensorShapeProto) -> Result<Attr> {
    Ok(types::shape_attr(shape.sizes()?.as_deref()))
}

impl Importer<'_> {
    /// A node's attributes. One that names a function becomes a symbol, and that function's own
    /// attributes follow it as `name.attribute`.
    pub(super) fn node_attrs(&mut self, attrs: &Attrs) -> Result<SmallVec<[(Name, Attr); 12]>> {
        let mut converted = SmallVec::new();
        for (name, value) in attrs {
            let in_attr = |error: Error| error.within("attribute", name);
            match value {
                _ if name == "_output_shapes" => {}
                _ if name.is_empty() => bail!("an attribute has no name"),
                AttrValue::Function(function) if function.name.is_empty() => {}
                AttrValue::Function(function)
                    if !name.starts_with('_') || self.library.contains(&function.name) =>
                {
                    converted.push((Name::new(name), self.function_symbol(function)?));
                    for (inner, value) in self.attr_dict(&function.attr).map_err(in_attr)?.iter() {
                        converted.push((Name::new(&format!("{name}.{inner}")), value));
                    }
                }
                _ => converted.push((Name::new(name), self.attr(value).map_err(in_attr)?)),
            }
        }
        Ok(converted)
    }

    pub(super) fn attr(&mut self, value: &AttrValue) -> Result<Attr> {
        Ok(match value {
            AttrValue::Unset => Attr::unit(),
            AttrValue::List(list) => self.list(list)?,
            AttrValue::Bytes(bytes) => Attr::string(bytes),
            AttrValue::Int(value) => (*value).into(),
            AttrValue::Float(value) => (*value).into(),
            AttrValue::Bool(value) => (*value).into(),
            AttrValue::Type(dtype) => element_type(*dtype)?.into(),
            AttrValue::Shape(shape) => shape_attr(shape)?,
            AttrValue::Tensor(tensor) => tensor_proto_attr(tensor)?,
            AttrValue::Placeholder(name) => types::placeholder_attr(name),
            AttrValue::Function(function) => {
                types::func_attr(Name::new(&function.name), self.attr_dict(&function.attr)?)
            }
        })
    }

    fn attr_dict(&mut self, attrs: &Attrs) -> Result<Dict> {
        let entries = attrs.iter().map(|(name, value)| Ok((Name::new(name), self.attr(value)?)));
        Ok(Dict::new(entries.collect::<Result<Vec<_>>>()?))
    }

    fn list(&mut self, list: &ListValue) -> Result<Attr> {
        let mut items: Vec<Attr> = list.s.iter().map(Attr::string).collect();
        items.extend(list.i.iter().copied().map(Attr::from));
        items.extend(list.f.iter().copied().map(Attr::from));
        items.extend(list.b.iter().copied().map(Attr::from));
        for &dtype in &list.types {
            items.push(element_type(dtype)?.into());
        }
        for shape in &list.shape {
            items.push(shape_attr(shape)?);
        }
        for tensor in &list.tensor {
            items.push(tensor_proto_attr(tensor)?);
        }
        for function in &list.func {
            if !function.attr.is_empty() {
                bail!("the function `{}` in a list has attributes", function.name);
            }
            items.push(self.function_symbol(function)?);
        }
        Ok(Attr::array(items))
    }

    fn function_symbol(&mut self, function: &NameAttrList) -> Result<Attr> {
        self.symbol_of(&function.name).map(Attr::symbol)
    }
}
