//! The text of `-tf-input-arrays`, `-tf-input-data-types` and `-tf-input-shapes`.

use tfmill_dialect_tensorflow::types;
use tfmill_ir::Type;
use tfmill_model_tensorflow::TypedFeed;
use tfmill_wire::tensorflow::DataType;

pub fn names(list: &str) -> Vec<String> {
    list.split(',').filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

/// As in `a,b`, `DT_FLOAT,DT_RESOURCE(2:DT_INT32)` and `1,?:*`. An input without a shape is a scalar.
pub fn parse(arrays: &str, data_types: &str, shapes: &str) -> Result<Vec<TypedFeed>, String> {
    let names = names(arrays);
    let one_each = |what: &str, items: Vec<&str>| match items[..] {
        [""] => Ok(vec![String::new(); names.len()]),
        _ if items.len() == names.len() => Ok(items.into_iter().map(str::to_owned).collect()),
        _ => Err(format!(
            "Length of input node array and {what} doesn't match: {} and {}",
            names.len(),
            items.len()
        )),
    };
    let elements = one_each("data type", split_outside_parentheses(data_types))?;
    let shapes = one_each("data shape", shapes.split(':').collect())?;
    let feed = |((name, element), sizes): ((&String, String), String)| {
        let element = (!element.is_empty()).then(|| element_type(&element)).transpose()?;
        Ok(TypedFeed { name: name.clone(), element, shape: shape(&sizes)? })
    };
    names.iter().zip(elements).zip(shapes).map(feed).collect()
}

fn split_outside_parentheses(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    };
    text.split(is_separator).collect()
}

fn element_type(text: &str) -> Result<Type, String> {
    let invalid = || format!("Invalid data type '{text}'");
    let named = |name| {
        DataType::from_name(name)
            .and_then(|dtype| types::from_data_type(dtype.0))
            .ok_or_else(invalid)
    };
    let Some((handle, held)) = text.strip_suffix(')').and_then(|text| text.split_once('(')) else {
        return named(text);
    };
    let (handle, (sizes, element)) = (named(handle)?, held.split_once(':').unwrap_or(("", held)));
    if !types::is_resource(handle) && !types::is_variant(handle) {
        return Err(invalid());
    }
    Ok(types::with_subtypes(handle, &[Type::shaped(shape(sizes)?.as_deref(), named(element)?)]))
}

fn shape(text: &str) -> Result<Option<Vec<i64>>, String> {
    let size = |size: &str| match size {
        "?" => Ok(-1),
        _ => size.parse().ok().filter(|&size| size >= -1).ok_or(format!("Invalid shape '{text}'")),
    };
    (text != "*")
        .then(|| text.split(',').filter(|size| !size.is_empty()).map(size).collect())
        .transpose()
}
