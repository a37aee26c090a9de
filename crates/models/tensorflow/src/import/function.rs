//! The functions of the library.

use tfmill_dialect_standard::Function;
use tfmill_ir::{Attr, Name, Type, Visibility, sym};
use tfmill_wire::tensorflow::{AttrValue, FunctionDef, TensorShapeProto};

use super::attrs::tensor_type;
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
        if let Some(gradient) = self.library.gradient(&def.signature.name) {
            attrs.push((sym!("tf.gradient"), Attr::symbol(self.symbol_of(gradient)?)));
        }
        self.ed.set_attrs(*function, function.attrs().with_all(attrs));

        let mut arguments = vec![Vec::new(); def.signature.input_arg.len()];
        for (index, attrs) in (0..).zip(&mut arguments) {
            let own = def.arg_attr.get(&index).into_iter().flat_map(|arg| &arg.attr);
            for (name, value) in own.filter(|(name, _)| *name != "_output_shapes") {
                attrs.push((prefixed(name), self.attr(value)?));
            }
            let id = def.resource_arg_unique_id.get(&index);
            attrs.extend(id.map(|&id| (sym!("tf._resource_arg_unique_id"), i64::from(id).into())));
        }
        self.set_port_attrs(function, sym!("arg_attrs"), arguments);
        Ok(())
    }
}

pub(crate) fn argument_type(def: &FunctionDef, index: usize) -> Result<Type> {
    let arg = &def.signature.input_arg[index];
    if !(arg.type_attr.is_empty() && arg.type_list_attr.is_empty() && arg.number_attr.is_empty()) {
        bail!("the type of the argument `{}` is a template, which is not supported", arg.name);
    }

    let own = def.arg_attr.get(&(index as u32)).and_then(|arg| arg.attr.get("_output_shapes"));
    tensor_type(arg.dtype, shape_in(own, 0).or(shape_in(def.attr.get("_input_shapes"), index)))
}

fn shape_in(shapes: Option<&AttrValue>, index: usize) -> Option<&TensorShapeProto> {
    let AttrValue::List(list) = shapes? else { return None };
    list.shape.get(index)
}
