//! Graphs, nodes, attributes and functions.

use std::collections::BTreeMap;

use bytes::Bytes;

use super::{DataType, DtypeAndShape, TensorProto, TensorShapeProto};
use crate::protobuf::{Ignored, Lazy, message, oneof};
use crate::{Error, Result};

pub type Attrs = BTreeMap<String, AttrValue>;

oneof! {
    AttrValue {
        1 "list" List(Box<ListValue>),
        2 "s" Bytes(Bytes),
        3 "i" Int(i64),
        4 "f" Float(f32),
        5 "b" Bool(bool),
        6 "type" Type(DataType),
        7 "shape" Shape(TensorShapeProto),
        8 "tensor" Tensor(Box<TensorProto>),
        9 "placeholder" Placeholder(String),
        10 "func" Function(Box<NameAttrList>),
    }
}

message! {
    ListValue {
        2 s: Vec<Bytes>,
        3 i: Vec<i64>,
        4 f: Vec<f32>,
        5 b: Vec<bool>,
        6 types as "type": Vec<DataType>,
        7 shape: Vec<TensorShapeProto>,
        8 tensor: Vec<TensorProto>,
        9 func: Vec<NameAttrList>,
    }

    NameAttrList { 1 name: String, 2 attr: Attrs }

    NodeDebugInfo { 1 original_node_names: Vec<String>, 2 original_func_names: Vec<String> }

    NodeDef {
        1 name: String,
        2 op: String,
        /// `node`, `node:1` or `^node`. In a function, `argument` or `node:output_name:1`.
        3 input: Vec<String>,
        4 device: String,
        5 attr: Attrs,
        6 experimental_debug_info: Option<Box<NodeDebugInfo>>,
        7 experimental_type: Ignored,
    }

    VersionDef { 1 producer: i32, 2 min_consumer: i32, 3 bad_consumers: Vec<i32> }

    GraphDef {
        1 node: Vec<NodeDef>,
        2 library: Option<FunctionDefLibrary>,
        3 version: Ignored,
        4 versions: Option<VersionDef>,
        5 debug_info: Ignored,
    }

    ArgDef {
        1 name: String,
        2 description: Ignored,
        3 dtype as "type": DataType,
        4 type_attr: String,
        5 number_attr: String,
        6 type_list_attr: String,
        7 handle_data: Vec<DtypeAndShape>,
        16 is_ref: bool,
        17 experimental_full_type: Ignored,
    }

    AttrDef {
        1 name: String,
        2 kind as "type": String,
        3 default_value: AttrValue,
        4 description: Ignored,
        5 has_minimum: bool,
        6 minimum: i64,
        7 allowed_values: AttrValue,
    }

    OpDef {
        1 name: String,
        2 input_arg: Vec<ArgDef>,
        3 output_arg: Vec<ArgDef>,
        4 attr: Vec<AttrDef>,
        5 summary: Ignored,
        6 description: Ignored,
        8 deprecation: Ignored,
        16 is_aggregate: bool,
        17 is_stateful: bool,
        18 is_commutative: bool,
        19 allows_uninitialized_input: bool,
        20 control_output: Vec<String>,
        21 is_distributed_communication: bool,
    }

    OpList { 1 op: Vec<OpDef> }

    ArgAttrs { 1 attr: Attrs }

    FunctionDef {
        1 signature: OpDef,
        3 node_def: Vec<NodeDef>,
        4 ret: BTreeMap<String, String>,
        5 attr: Attrs,
        6 control_ret: BTreeMap<String, String>,
        7 arg_attr: BTreeMap<u32, ArgAttrs>,
        8 resource_arg_unique_id: BTreeMap<u32, u32>,
    }

    GradientDef { 1 function_name: String, 2 gradient_func: String }

    FunctionDefLibrary {
        1 function: Vec<Lazy<FunctionDef>>,
        2 gradient: Vec<GradientDef>,
        3 registered_gradients: Ignored,
    }
}

impl VersionDef {
    /// Fails if the file says that a reader of this version would misread it.
    pub fn admit(&self, reader: i32) -> Result {
        let problem = match self.min_consumer {
            least if least > reader => format!("needs a reader of version {least}"),
            _ if self.bad_consumers.contains(&reader) => "rules out this reader".to_owned(),
            _ => return Ok(()),
        };
        Err(Error::new(format!("the file {problem}; tfmill reads version {reader}")))
    }
}

impl Lazy<FunctionDef> {
    /// The function's name, without decoding the rest.
    pub fn name(&self) -> Result<String> {
        message! {
            Signature { 1 name: String }
            Function { 1 signature: Signature }
        }
        match self {
            Self::Decoded(function) => Ok(function.signature.name.clone()),
            Self::Encoded { .. } => Ok(self.decode_as::<Function>()?.signature.name),
        }
    }
}

impl AttrValue {
    pub fn string(text: &str) -> Self {
        Self::Bytes(Bytes::copy_from_slice(text.as_bytes()))
    }

    pub fn list(list: ListValue) -> Self {
        Self::List(Box::new(list))
    }
}

impl NodeDef {
    pub fn new(
        name: &str,
        op: &str,
        input: Vec<String>,
        attrs: impl IntoIterator<Item = (&'static str, AttrValue)>,
    ) -> Self {
        let attr = attrs.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        Self { name: name.to_owned(), op: op.to_owned(), input, attr, ..Self::default() }
    }

    pub fn constant(name: &str, value: TensorProto) -> Self {
        let dtype = AttrValue::Type(value.dtype);
        Self::new(
            name,
            "Const",
            vec![],
            [("dtype", dtype), ("value", AttrValue::Tensor(value.into()))],
        )
    }
}

/// Attributes by name. Each gives `None` if the attribute is absent or of another kind.
impl NodeDef {
    pub fn str_attr(&self, name: &str) -> Option<&str> {
        let AttrValue::Bytes(bytes) = self.attr.get(name)? else { return None };
        str::from_utf8(bytes).ok()
    }

    pub fn int_attr(&self, name: &str) -> Option<i64> {
        let AttrValue::Int(value) = self.attr.get(name)? else { return None };
        Some(*value)
    }

    pub fn type_attr(&self, name: &str) -> Option<DataType> {
        let AttrValue::Type(dtype) = self.attr.get(name)? else { return None };
        Some(*dtype)
    }

    pub fn shape_attr(&self, name: &str) -> Option<&TensorShapeProto> {
        let AttrValue::Shape(shape) = self.attr.get(name)? else { return None };
        Some(shape)
    }

    pub fn tensor_attr(&self, name: &str) -> Option<&TensorProto> {
        let AttrValue::Tensor(tensor) = self.attr.get(name)? else { return None };
        Some(tensor)
    }

    pub fn function_attr(&self, name: &str) -> Option<&NameAttrList> {
        let AttrValue::Function(function) = self.attr.get(name)? else { return None };
        Some(function)
    }

    pub fn list_attr(&self, name: &str) -> Option<&ListValue> {
        let AttrValue::List(list) = self.attr.get(name)? else { return None };
        Some(list)
    }
}
