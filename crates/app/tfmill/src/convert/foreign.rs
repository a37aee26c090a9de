//! `tf` ops in a `.tflite` file. A Flex op runs on TensorFlow's own kernel, which the app links in.
//! A custom op runs on a kernel that the app supplies.

use tfmill_dialect_tensorflow::tf::registry::OpDef;
use tfmill_dialect_tensorflow::types;
use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Attr, Editor, Op, Result, Value, sym};
use tfmill_model_tensorflow::export_node;
use tfmill_model_tflite::type_code;
use tfmill_wire::flexbuffer::Flex;
use tfmill_wire::protobuf;
use tfmill_wire::tensorflow::{AttrValue, ListValue};

pub(super) const FLEX_PREFIX: &str = "Flex";

/// A Flex op cannot call a function, take a reference, or use a handle of the runtime's.
pub fn can_be_flex(op: Op) -> bool {
    let is_foreign = |x: Value| {
        let is_builtin =
            x.def().is_some_and(|source| matches!(source.kind(), tfl::Hashtable | tfl::VarHandle));
        is_builtin || types::is_ref(x.ty())
    };
    OpDef::of(op.kind()).is_some_and(|def| !def.attrs.iter().any(|attr| attr.kind.contains("func")))
        && !op.operands().chain(op.results()).any(is_foreign)
}

pub fn can_be_custom(op: Op) -> bool {
    op.dialect_name() == "tf" && export_node(op).is_ok()
}

/// The options are the op's name and its node.
pub fn make_flex(ed: &mut Editor, op: Op) -> Result {
    let mut node = export_node(op)?;
    node.input = vec![Default::default(); op.operand_count()];
    node.experimental_debug_info = Some(Box::default());
    let parts = [node.op.clone().into_bytes(), protobuf::encode(&node).to_vec()];
    let options = Flex::Vector(parts.map(Flex::String).into());
    replace(ed, op, &format!("{FLEX_PREFIX}{}", node.op), &options);
    Ok(())
}

/// The options are a map of the attributes. As in TensorFlow, shapes and tensors are left out.
pub fn make_custom(ed: &mut Editor, op: Op) -> Result {
    let node = export_node(op)?;
    let entries = node.attr.iter().filter_map(|(name, value)| Some((name, option(value)?)));
    replace(ed, op, &node.op, &Flex::map(entries));
    Ok(())
}

fn option(value: &AttrValue) -> Option<Flex> {
    Some(match value {
        AttrValue::Bytes(bytes) => Flex::String(bytes.to_vec()),
        AttrValue::Int(number) => Flex::Int(*number),
        AttrValue::Float(number) => Flex::Float(*number),
        AttrValue::Bool(flag) => Flex::Bool(*flag),
        AttrValue::Type(dtype) => Flex::Int(type_code(types::from_data_type(dtype.0)?)?),
        AttrValue::List(list) => {
            let ListValue { s, i, f, .. } = &**list;
            let strings = s.iter().map(|bytes| Flex::String(bytes.to_vec()));
            let numbers =
                i.iter().copied().map(Flex::Int).chain(f.iter().copied().map(Flex::Float));
            let items: Vec<Flex> = strings.chain(numbers).collect();
            (!items.is_empty()).then_some(Flex::TypedVector(items))?
        }
        _ => return None,
    })
}

fn replace(ed: &mut Editor, op: Op, code: &str, options: &Flex) {
    (tfl::Custom.at(op.loc()).operands(op.operands()))
        .attr(sym!("custom_code"), Attr::string(code))
        .attr(sym!("custom_option"), attrs::const_bytes(&options.encode()))
        .replace(ed, op);
}
