//! Turns MLRT's kernels back into the `tf` ops that their messages describe, for the interpreter.
//!
//! `tf_mlrt.executeop(%x) {node_def = "op: \22Abs\22 .."}` becomes `tf.Abs`, between two casts.

use tfmill_dialect_runtime::tf_mlrt;
use tfmill_ir::builtin::UnrealizedConversionCast;
use tfmill_ir::{Editor, Loc, Op, Type, Values, sym, verify};
use tfmill_model_tensorflow::import_node;
use tfmill_wire::protobuf::{decode, parse};
use tfmill_wire::tensorflow::{AttrValue, NodeDef, TensorProto};

/// Those that do not become valid ops stay as they are.
pub(super) fn open_where_possible(module: Op) {
    for op in module.walk_post_order() {
        if let Some(node) = node_of(op) {
            Editor::new().attempt(|ed| open(ed, op, &node));
        }
    }
}

fn node_of(op: Op) -> Option<NodeDef> {
    match op.kind() {
        tf_mlrt::ExecuteOp | tf_mlrt::AsyncExecuteOp => {
            parse(op.attr(sym!("node_def"))?.as_bytes()?).ok()
        }
        tf_mlrt::ConstOp => {
            let value: TensorProto =
                decode(&op.attr(sym!("tensor_proto"))?.as_bytes()?.into()).ok()?;
            let attr = [
                ("dtype", AttrValue::Type(value.dtype)),
                ("value", AttrValue::Tensor(value.into())),
            ];
            let attr = attr.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
            Some(NodeDef {
                name: "Const".to_owned(),
                op: "Const".to_owned(),
                attr,
                ..NodeDef::default()
            })
        }
        _ => None,
    }
}

fn open(ed: &mut Editor, op: Op, node: &NodeDef) -> Option<()> {
    let (kind, attrs, elements) = import_node(node).ok()?;
    let [inputs, outputs] = elements.map(|all| Vec::from_iter(all.into_iter().map(unshaped)));
    (inputs.len() == op.operand_count() && outputs.len() == op.result_count()).then_some(())?;
    let loc = Loc::named(node.name.as_str().into());
    let cast = |ed: &mut Editor, values: Values, types: Vec<Type>| {
        UnrealizedConversionCast.at(loc).operands(values).results(types).create(ed).results()
    };
    let operands = cast(ed.before(op), op.operands(), inputs);
    let kernel = kind.at(loc).operands(operands).attrs(attrs).results(outputs).create(ed);
    verify(kernel).is_empty().then_some(())?;
    let results = cast(ed, kernel.results(), op.results().type_vec());
    ed.replace_op(op, results);
    Some(())
}

/// A message has no shapes. Some ops insist that a handle or a list says what it holds.
fn unshaped(element: Type) -> Type {
    use tfmill_dialect_tensorflow::types::{is_resource, is_variant, with_subtypes};
    let holds_tensors = is_resource(element) || is_variant(element);
    Type::unranked(if holds_tensors {
        with_subtypes(element, &[Type::unranked(Type::f32())])
    } else {
        element
    })
}
