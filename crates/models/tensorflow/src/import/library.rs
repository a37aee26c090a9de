//! The function library, and the definitions of ops.

use std::borrow::Cow;

use tfmill_dialect_tensorflow::tf::registry::{ArgDef, ArgTypes, AttrDef, OpDef};
use tfmill_ir::{HashMap, Name};
use tfmill_wire::protobuf::Lazy;
use tfmill_wire::tensorflow::{self as proto, FunctionDef, GraphDef};

use super::Importer;
use super::attrs::element_type;
use crate::error::bail;
use crate::{Error, Result};

#[derive(Default)]
pub(crate) struct Library<'a> {
    functions: HashMap<String, &'a Lazy<FunctionDef>>,
    gradients: HashMap<&'a str, &'a str>,
}

impl<'a> Library<'a> {
    pub fn of(graph: &'a GraphDef) -> Result<Self> {
        let Some(library) = &graph.library else { return Ok(Self::default()) };
        let functions = library.function.iter().map(|function| Ok((function.name()?, function)));
        let gradients = library.gradient.iter();
        Ok(Self {
            functions: functions.collect::<Result<_>>()?,
            gradients: gradients
                .map(|def| (&def.function_name[..], &def.gradient_func[..]))
                .collect(),
        })
    }

    pub fn contains(&self, name: &str) -> bool {
        self.functions.contains_key(name)
    }

    pub fn function(&self, name: &str) -> Result<Cow<'a, FunctionDef>> {
        let Some(function) = self.functions.get(name) else {
            bail!("the function `{name}` is missing from the library");
        };
        function.get().map_err(|error| Error::from(error).within("function", name))
    }

    pub fn gradient(&self, name: &str) -> Option<&'a str> {
        self.gradients.get(name).copied().filter(|gradient| self.contains(gradient))
    }
}

impl Importer<'_> {
    /// What a node's `op` stands for: an op of TensorFlow's, a function, or an op that the model
    /// itself describes.
    pub(super) fn definition(&mut self, op: &str) -> Result<Option<Definition>> {
        if let Some(def) = OpDef::named(op).filter(|_| !self.library.contains(op)) {
            return Ok(Some(Definition::Registered(def)));
        }
        if let Some(known) = self.own_definitions.get(op) {
            return Ok(Some(known.clone()));
        }
        let def = if self.library.contains(op) {
            self.op_def(&self.library.function(op)?.signature)?
        } else {
            let Some(ops) = self.op_list else { return Ok(None) };
            let ops = ops.get()?;
            let Some(def) = ops.op.iter().find(|def| def.name == op) else { return Ok(None) };
            self.op_def(def)?
        };
        let def = Definition::Own(def.into());
        self.own_definitions.insert(op.to_owned(), def.clone());
        Ok(Some(def))
    }

    fn op_def(&mut self, def: &proto::OpDef) -> Result<OpDef> {
        let mut attrs = Vec::new();
        for attr in &def.attr {
            let has_default = attr.default_value != proto::AttrValue::Unset;
            attrs.push(AttrDef {
                name: Name::new(&attr.name),
                kind: Name::new(&attr.kind).as_str(),
                default: has_default.then(|| self.attr(&attr.default_value)).transpose()?,
            });
        }
        Ok(OpDef {
            name: Name::new(&def.name).as_str(),
            inputs: def.input_arg.iter().map(arg_def).collect::<Result<_>>()?,
            outputs: def.output_arg.iter().map(arg_def).collect::<Result<_>>()?,
            attrs,
            is_stateful: def.is_stateful,
        })
    }
}

fn arg_def(arg: &proto::ArgDef) -> Result<ArgDef> {
    let named = |name: &str| (!name.is_empty()).then(|| Name::new(name));
    let types = match (named(&arg.type_attr), named(&arg.type_list_attr)) {
        (Some(attr), _) => ArgTypes::Attr(attr),
        (_, Some(list)) => ArgTypes::List(list),
        _ => ArgTypes::Fixed(element_type(arg.dtype)?),
    };
    let name = Name::new(&arg.name).as_str();
    Ok(ArgDef { name, types, count: named(&arg.number_attr), is_ref: arg.is_ref })
}

#[derive(Clone)]
pub(super) enum Definition {
    Registered(&'static OpDef),
    Own(std::rc::Rc<OpDef>),
}

impl std::ops::Deref for Definition {
    type Target = OpDef;

    fn deref(&self) -> &OpDef {
        match self {
            Self::Registered(def) => def,
            Self::Own(def) => def,
        }
    }
}
