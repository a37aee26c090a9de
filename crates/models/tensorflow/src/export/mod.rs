//! Writes functions in `tf_executor` form, with one op to an island, as a GraphDef or SavedModel.

mod body;
mod faithful;
mod frozen;
mod library;
mod names;
mod node;
mod saved_model;
mod saver;

pub use faithful::{FaithfulOptions, export_faithful_graph};
pub use frozen::export_frozen_graph;
pub use saved_model::{ExportedModel, export_saved_model};
use tfmill_dialect_tensorflow::types;
use tfmill_ir::{Attr, Op, Result, Type, sym};
use tfmill_tensorflow_proto::{data_type, shape};
use tfmill_wire::tensorflow::{AttrValue, DataType, NodeDef, VersionDef};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Style {
    /// For other tools to read: no devices and no private attributes.
    #[default]
    Frozen,
    /// For TensorFlow to run anywhere: no devices, and only the private attributes that steer it.
    Serving,
    /// All that the IR says, as `tf-mlir-translate` spells it.
    Faithful,
}

impl Style {
    /// Whether to write an attribute that no op definition declares.
    fn keeps_extra(self, name: &str) -> bool {
        const STEERING: [&str; 4] =
            ["_Xla", "_noinline", "_implements", "_lower_using_switch_merge"];
        match self {
            Self::Frozen => false,
            Self::Serving => STEERING.iter().any(|prefix| name.starts_with(prefix)),
            Self::Faithful => true,
        }
    }
}

fn placeholder(owner: Op, name: &str, ty: Type) -> Result<NodeDef> {
    let dtype = AttrValue::Type(required_data_type(owner, ty)?);
    let attrs = [("dtype", dtype), ("shape", AttrValue::Shape(shape(ty)))];
    Ok(NodeDef::new(name, "Placeholder", vec![], attrs))
}

fn identity(name: &str, dtype: DataType, inputs: Vec<String>) -> NodeDef {
    NodeDef::new(name, "Identity", inputs, [("T", AttrValue::Type(dtype))])
}

/// The input that waits for a node.
fn after(node: &str) -> String {
    format!("^{node}")
}

fn required_data_type(op: Op, ty: Type) -> Result<DataType> {
    let dtype = data_type(types::drop_ref(ty)).filter(|_| ty.is_tensor());
    dtype.ok_or_else(|| op.error(format_args!("has the type {ty}, which TensorFlow lacks")))
}

fn versions(module: Op) -> VersionDef {
    let stated = module.attr(sym!("tf.versions")).and_then(Attr::as_dict).unwrap_or_default();
    let number = |name| stated.get(name).and_then(Attr::as_int).map(|number| number as i32);
    let bad_consumers =
        stated.get(sym!("bad_consumers")).and_then(Attr::as_ints).unwrap_or_default();
    VersionDef {
        producer: number(sym!("producer")).unwrap_or(crate::GRAPH_VERSION),
        min_consumer: number(sym!("min_consumer")).unwrap_or(0),
        bad_consumers: bad_consumers.into_iter().map(|version| version as i32).collect(),
    }
}

#[cfg(test)]
mod tests;

/// One op as a node without a name or inputs.
pub fn export_node(op: Op) -> Result<NodeDef> {
    node::node_def(op, Style::Frozen)
}
