//! The functions of the library.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::types;
use tfmill_ir::{Attr, Name, Type, Visibility, sym};
use tfmill_wire::tensorflow::{AttrValue, Attrs, FunctionDef, TensorShapeProto};

use super::attrs::{element_type, tensor_type, with_shape};
use super::{Body, Graph, Importer};
use crate::error::bail;
use crate::{Error, Result};

impl Importer<'_> {
    pub(super) fn import_function(&mut self, def: &FunctionDef, symbol: Name) -> Result {
        let signature = &def.signature;
        let inputs = (0..signature.input_arg.len()).map(|index| argument_type(def, index));
        let function = self.add_function(symbol, &inputs.collect::<Result<Vec<_>>>()?);
        self.ed.set_visibility(*function, Visibility::Private);
        self.annotate(function, def)?;

        let graph = &Graph::of_function(def)?;
        let mut body = Body {
            graph,
            fetches: vec![],
            targets: vec![],
            keeps_all: true,
            scope: &signature.name,
        };
        for output in &signature.output_arg {
            let Some(tensor) = def.ret.get(&output.name) else {
                bail!("the output `{}` has no value", output.name);
            };
            body.fetches.push(graph.source(tensor)?);
        }
        for name in def.control_ret.values() {
            let missing = || Error::new(format!("the control output `{name}` does not exist"));
            body.targets.push(graph.find(name).ok_or_else(missing)?);
        }
        self.fill(function, &body)
    }

    fn annotate(&mut self, function: Function, def: &FunctionDef) -> Result {
        let prefixed = |name: &str| Name::new(&format!("tf.{name}"));
        let mut attrs = Vec::new();
        for (name, value) in &def.attr {
            attrs.push((prefixed(name), self.attr(value)?));
        }
        if def.signature.is_stateful {
            attrs.push((sym!("tf.signature.is_stateful"), Attr::unit()));
        }
        if self.translation.is_some_and(|options| options.records_function_names) {
            attrs.push((sym!("tf._original_func_name"), def.signature.name.as_str().into()));
        }
        if let Some(gradient) = self.library.gradient(&def.signature.name) {
            attrs.push((sym!("tf.gradient"), Attr::symbol(self.symbol_of(gradient)?)));
        }
        self.ed.set_attrs(*function, function.attrs().with_all(attrs));

        let mut arguments = vec![Vec::new(); def.signature.input_arg.len()];
        for (index, attrs) in (0..).zip(&mut arguments) {
            if let Some(own) = def.arg_attr.get(&index) {
                *attrs = self.port_attrs(&own.attr)?;
            }
            let id = def.resource_arg_unique_id.get(&index);
            attrs.extend(id.map(|&id| (sym!("tf._resource_arg_unique_id"), i64::from(id).into())));
        }
        self.set_port_attrs(function, sym!("arg_attrs"), arguments);
        Ok(())
    }

    /// The attributes of an argument or result, but for those that its type stands for.
    pub(super) fn port_attrs(&mut self, attrs: &Attrs) -> Result<Vec<(Name, Attr)>> {
        const IN_TYPE: [&str; 3] = ["_output_shapes", "_handle_dtypes", "_handle_shapes"];
        let kept = attrs.iter().filter(|(name, _)| !IN_TYPE.contains(&name.as_str()));
        kept.map(|(name, value)| Ok((Name::new(&format!("tf.{name}")), self.attr(value)?)))
            .collect()
    }
}

pub(crate) fn argument_type(def: &FunctionDef, index: usize) -> Result<Type> {
    let arg = &def.signature.input_arg[index];
    if !(arg.type_attr.is_empty() && arg.type_list_attr.is_empty() && arg.number_attr.is_empty()) {
        bail!("the type of the argument `{}` is a template, which is not supported", arg.name);
    }

    let element = element_type(arg.dtype)?;
    let own = def.arg_attr.get(&(index as u32)).map(|own| described_type(element, &own.attr));
    match own.transpose()? {
        Some(ty) if ty.rank().is_some() => Ok(ty),
        own => with_shape(
            own.map_or(element, Type::element),
            shape_in(def.attr.get("_input_shapes"), index),
        ),
    }
}

/// The type of an argument that has these attributes.
pub(super) fn described_type(mut element: Type, attrs: &Attrs) -> Result<Type> {
    if let (true, Some(AttrValue::List(list))) =
        (types::is_resource(element), attrs.get("_handle_dtypes"))
    {
        let held = list.types.iter().enumerate();
        let held = held.map(|(index, &dtype)| {
            tensor_type(dtype, shape_in(attrs.get("_handle_shapes"), index))
        });
        element = types::resource(&held.collect::<Result<Vec<_>>>()?);
    }
    with_shape(element, shape_in(attrs.get("_output_shapes"), 0))
}

fn shape_in(shapes: Option<&AttrValue>, index: usize) -> Option<&TensorShapeProto> {
    let AttrValue::List(list) = shapes? else { return None };
    list.shape.get(index)
}
