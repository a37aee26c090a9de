//! The types of tensors, and the constants among them.

use tfmill_dialect_standard::quant::{Storage, Uniform};
use tfmill_dialect_tensorflow::types;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, DYNAMIC, Dict, Editor, Loc, Name, Tensor, Type, Value, sym};

use super::{Import, Source};
use crate::export::subgraph::layer_name;
use crate::export::tensor::table_of;
use crate::flatbuffer::{Table, schema};
use crate::{elements, sparsity, stored};

pub fn loc_of(tensor: &Table) -> Loc {
    Loc::named(Name::new(&tensor.text("name")))
}

pub fn type_of(tensor: &Table) -> Import<Type> {
    let element = plain_element(tensor)?;
    let shape = match (tensor.ints("shape_signature"), tensor.ints("shape")) {
        ([], []) if tensor.int("has_rank") == 0 => None,
        ([], shape) | (shape, _) => Some(shape),
    };
    if shape.is_some_and(|shape| shape.iter().any(|&size| size < DYNAMIC)) {
        return Err(format!("the tensor `{}` has a negative size", tensor.text("name")));
    }
    let held = tensor.tables("variant_tensors").iter().filter_map(held_type);
    let element = types::with_subtypes(element, &held.collect::<Vec<_>>());
    Ok(Type::shaped(shape, quantized(tensor, element).unwrap_or(element)))
}

/// What a variant holds.
fn held_type(held: &Table) -> Option<Type> {
    let shape = Some(held.ints("shape")).filter(|_| held.int("has_rank") != 0);
    let is_valid = shape.is_none_or(|shape| shape.iter().all(|&size| size >= DYNAMIC));
    Some(Type::shaped(shape, plain_element(held).ok().filter(|_| is_valid)?))
}

fn plain_element(tensor: &Table) -> Import<Type> {
    let code = tensor.int("type");
    let element = schema::case_name("TensorType", code).and_then(elements::element_named);
    element
        .ok_or_else(|| format!("the tensor `{}` has an unknown type, {code}", tensor.text("name")))
}

/// `None` also for parameters that no `!quant` type can hold. Those are stored instead.
fn quantized(tensor: &Table, element: Type) -> Option<Type> {
    let parameters = tensor.table("quantization")?;
    let (scales, zero_points) = (parameters.floats("scale"), parameters.ints("zero_point"));
    let width = element.bit_width().filter(|width| element.is_int() && (2..=32).contains(width))?;
    let storage = Storage::new(width, !element.is_unsigned());
    let axis =
        usize::try_from(parameters.int("quantized_dimension")).ok().filter(|_| scales.len() > 1);
    let count = axis.map_or(Some(&1), |axis| tensor.ints("shape").get(axis));
    let is_valid = count == Some(&(scales.len() as i64))
        && zero_points.len() == scales.len()
        && scales.iter().all(|&scale| scale.is_finite() && scale > 0.0);
    let (scales, zero_points) =
        (scales.iter().map(|&scale| scale.into()).collect(), zero_points.to_vec());
    is_valid
        .then(|| Uniform { storage, expressed: Type::f32(), axis, scales, zero_points }.to_type())
}

/// The op for a tensor that is no input and that no operator makes.
pub fn constant(ed: &mut Editor, source: &Source<'_>, tensor: &Table) -> Import<Value> {
    let (shape, element) = (tensor.ints("shape"), plain_element(tensor)?);
    let bytes = source.buffer(tensor.int("buffer"))?;
    let (name, size) = (tensor.text("name"), bytes.len());
    let misfit = || format!("the tensor `{name}` has {size} bytes, which do not fit {shape:?}");
    if Type::tensor(shape, element).element_count().is_none() || shape.iter().any(|&size| size < 0)
    {
        return Err(misfit());
    }
    let (ty, plain) = (type_of(tensor)?.with_shape(shape), Type::tensor(shape, element));
    let layout = tensor.table("sparsity");
    let kind = match (ty != plain, layout.is_some()) {
        (false, false) => tfl::Const,
        (true, false) => tfl::QConst,
        (false, true) => tfl::SparseConst,
        (true, true) => tfl::SparseQConst,
    };
    let mut new = kind.at(loc_of(tensor)).result(ty);
    new = new.optional_attr(sym!("qtype"), (ty != plain).then(|| ty.into()));

    let value = if let Some(layout) = layout {
        let count = [bytes.len() as i64 * 8 / i64::from(element.bit_width().unwrap_or(8).max(2))];
        let data = elements::decode(bytes, &count, element).ok_or_else(misfit)?;
        new = new.attr(sym!("compressed_data"), Attr::dense(plain.with_shape(&count), data));
        new = new.attr(sym!("s_param"), sparsity::to_attr(layout).ok_or_else(misfit)?);
        zeros(plain)
    } else if bytes.is_empty() {
        new = new.attr(stored::no_data(), Attr::unit());
        zeros(plain)
    } else {
        new = new.attr(stored::buffer(), tensor.int("buffer") as i32);
        elements::decode(bytes, shape, element).map(|data| Attr::dense(plain, data))
    };
    Ok(new.attr(sym!("value"), value.ok_or_else(misfit)?).value(ed))
}

fn zeros(ty: Type) -> Option<Attr> {
    if !(types::is_string(ty) || types::is_resource(ty) || types::is_variant(ty)) {
        return Attr::splat(ty, 0.0);
    }
    let empty = Tensor::from_strings(&[], vec![Default::default()]).ok()?;
    Some(Attr::dense(ty, empty.splat_to(ty.shape()?)?))
}

/// What the exporter would not find again from the value alone.
pub fn unexplained(tensor: &Table, value: Value) -> Dict {
    let expected = table_of(value.ty()).unwrap_or_else(|| Table::new("Tensor"));
    let expected = expected.with("name", layer_name(value).as_str());
    stored::differences(tensor, &expected, &["buffer", "has_rank", "sparsity"])
}
