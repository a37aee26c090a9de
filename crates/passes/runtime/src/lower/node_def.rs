//! Ops and constants as the protobuf messages that the runtime builds kernels and tensors from.

use tfmill_dialect_standard::Function;
use tfmill_dialect_tensorflow::tf;
use tfmill_dialect_tensorflow::tf::registry::{OpDef, derived_attrs};
use tfmill_ir::{Attr, LocKind, Op, Result, sym};
use tfmill_tensorflow_proto::attr_value;
use tfmill_wire::protobuf::{encode, print};
use tfmill_wire::tensorflow::{AttrValue, NodeDef};

/// The op's `NodeDef` in the text format.
pub fn text(op: Op, key: Option<i64>) -> Result<Attr> {
    let def = OpDef::of(op.kind());
    let attrs = op.attrs().with_all(derived_attrs(op).iter());
    let attrs = def.map_or(attrs, |def| def.with_defaults(attrs));
    let mut node = NodeDef {
        name: node_name(op, key),
        op: op.info().short_name().to_owned(),
        // Only the number of inputs matters.
        input: op.operands().map(|_| "dummy_arg".to_owned()).collect(),
        device: op.str_attr(sym!("device")).unwrap_or_default().to_owned(),
        ..NodeDef::default()
    };
    for (name, attr) in attrs.iter() {
        let is_wanted = match def {
            Some(def) => def.attr(name).is_some(),
            None => {
                !matches!(name.as_str(), "device" | "name" | "is_stateless") && !name.contains('.')
            }
        };
        if is_wanted && !name.starts_with("__") || name.starts_with("_Xla") {
            let value = attr_value(with_library_names(op, attr));
            let value = value.ok_or_else(|| {
                op.error(format!("has an attribute '{name}' of no TensorFlow type"))
            })?;
            node.attr.insert(name.to_string(), value);
        }
    }
    let mut text = Vec::new();
    print(&node, &mut text).map_err(|error| op.error(error))?;
    Ok(Attr::string(text))
}

/// A serialized `TensorProto`.
pub fn tensor_bytes(op: Op, value: Attr) -> Result<Attr> {
    let Some(AttrValue::Tensor(mut proto)) = attr_value(value) else {
        return Err(op.error("has a value of no TensorFlow type"));
    };
    proto.respell_as_upstream();
    Ok(Attr::string(encode(&*proto).to_vec()))
}

/// The names in the op's location, such as `MatMul/dense/MatMul`, made unique by its key.
fn node_name(op: Op, key: Option<i64>) -> String {
    let names = op.loc().walk().filter_map(|kind| match kind {
        LocKind::Name { name, .. } => Some(name.as_str().split('@').next().unwrap_or_default()),
        _ => None,
    });
    let parts: Vec<&str> =
        names.take(2).flat_map(|name| name.split(':')).filter(|part| !part.is_empty()).collect();
    let name = if parts.is_empty() { op.info().short_name().to_owned() } else { parts.join("/") };
    key.map_or(name.clone(), |key| format!("{name}_{key}"))
}

/// A kernel finds its functions in the graph's library, under the names that they had there. But a
/// batch runs the lowered function, and XLA's are exported from this module.
fn with_library_names(op: Op, attr: Attr) -> Attr {
    if matches!(op.kind(), tf::BatchFunction | tf::XlaLaunch | tf::XlaLaunchV2) {
        return attr;
    }
    attr.replace_nested(&mut |inner| {
        let function = Function::new(op.resolve(inner)?)?;
        Some(Attr::symbol(function.str_attr(sym!("tf._original_func_name"))?.into()))
    })
}
