//! The attributes of a composite or a custom call, as a FlexBuffer map.

use tfmill_ir::{Attr, Dict, Name, Type};
use tfmill_wire::flexbuffer::Flex;

use crate::elements;
use crate::flatbuffer::schema;

/// Starts the key of a tensor, which is a map of the three entries below.
const TENSOR_PREFIX: &str = "_TENSOR_V1_";
const SHAPE: &str = "TENSOR_SHAPE";
const TYPE: &str = "TENSOR_TYPE";
const DATA: &str = "TENSOR_DATA";

/// `None` if some attribute has no such form.
pub fn encode(attrs: Dict) -> Option<Flex> {
    let entry = |(name, value): (Name, Attr)| match value.as_tensor() {
        Some(_) => Some((format!("{TENSOR_PREFIX}{name}"), encode_tensor(value)?)),
        None => Some((name.to_string(), encode_value(value)?)),
    };
    attrs.iter().map(entry).collect::<Option<_>>().map(Flex::Map)
}

fn encode_value(value: Attr) -> Option<Flex> {
    if let Some(items) = value.as_array() {
        return items.iter().copied().map(encode_value).collect::<Option<_>>().map(Flex::Vector);
    }
    (value.as_bool().map(Flex::Bool))
        .or_else(|| value.as_int().map(Flex::Int))
        .or_else(|| value.as_float().map(|number| Flex::Float(number as f32)))
        .or_else(|| value.as_bytes().map(|text| Flex::String(text.to_vec())))
        .or_else(|| encode(value.as_dict()?))
}

fn encode_tensor(value: Attr) -> Option<Flex> {
    let (tensor, ty) = (value.as_tensor()?, value.ty()?);
    let ints = |numbers: Vec<i64>| numbers.into_iter().map(Flex::Int).collect();
    let data = match ty.element().is_float() {
        true => tensor.to_floats()?.into_iter().map(|number| Flex::Float(number as f32)).collect(),
        false => ints(tensor.to_ints()?),
    };
    Some(Flex::map([
        (SHAPE, Flex::Vector(ints(tensor.shape().to_vec()))),
        (TYPE, Flex::Int(elements::type_code(ty)?)),
        (DATA, Flex::Vector(data)),
    ]))
}

pub fn decode(map: &Flex) -> Option<Dict> {
    let Flex::Map(entries) = map else { return None };
    let entry = |(key, value): &(String, Flex)| match key.strip_prefix(TENSOR_PREFIX) {
        Some(name) => Some((Name::new(name), decode_tensor(value)?)),
        None => Some((Name::new(key), decode_value(value)?)),
    };
    entries.iter().map(entry).collect::<Option<Vec<_>>>().map(Dict::new)
}

fn decode_value(value: &Flex) -> Option<Attr> {
    Some(match value {
        Flex::Bool(flag) => (*flag).into(),
        Flex::Int(number) => (*number).into(),
        Flex::Float(number) => (*number).into(),
        Flex::String(text) => Attr::string(text),
        Flex::Map(_) => decode(value)?.as_attr(),
        _ => Attr::array(value.items()?.iter().map(decode_value).collect::<Option<Vec<_>>>()?),
    })
}

fn decode_tensor(map: &Flex) -> Option<Attr> {
    let Flex::Map(entries) = map else { return None };
    let get = |key: &str| entries.iter().find(|entry| entry.0 == key).map(|entry| &entry.1);
    let shape: Vec<i64> = get(SHAPE)?.items()?.iter().map(Flex::as_int).collect::<Option<_>>()?;
    let element = elements::element_named(schema::case_name("TensorType", get(TYPE)?.as_int()?)?)?;
    let tensor = Flex::to_tensor(get(DATA)?.items()?, element.storage()?, &shape)?;
    Some(Attr::dense(Type::tensor(&shape, element), tensor))
}
