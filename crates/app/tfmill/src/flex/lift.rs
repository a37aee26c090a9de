//! Turns Flex ops back into the `tf` ops that they wrap.
//!
//! `tfl.custom(%x, %y) {custom_code = "FlexAdd"}` becomes `tf.Add(%x, %y)`.

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Editor, Op, Result, Type, ensure, sym, verify};
use tfmill_model_tensorflow::import_node;
use tfmill_rewrite::{Pass, PassContext};
use tfmill_wire::tensorflow::NodeDef;
use tfmill_wire::{flexbuffer, protobuf};

pub(super) const PASS: Pass =
    Pass::on_functions("tfl-lift-tflite-flex-ops", "Turns Flex ops into tf ops.", run);

fn is_flex(op: &Op) -> bool {
    op.is(tfl::Custom)
        && op.str_attr(sym!("custom_code")).is_some_and(|code| code.starts_with("Flex"))
}

/// Those that do not become valid ops stay as they are.
pub(crate) fn lift_where_possible(module: Op) {
    for op in module.walk_post_order().filter(is_flex) {
        Editor::new().attempt(|ed| lift(ed, op).ok().filter(|&new| verify(new).is_empty()));
    }
}

fn run(cx: &mut PassContext<'_>, function: Op) -> Result {
    for op in function.walk_post_order().filter(is_flex) {
        if let Err(error) = lift(cx, op) {
            cx.emit(error);
        }
    }
    Ok(())
}

fn wrapped_node(op: Op) -> Option<NodeDef> {
    let options = attrs::as_const_bytes(op.attr(sym!("custom_option"))?)?;
    let [_, node] = flexbuffer::read_strings(options)?[..] else { return None };
    protobuf::decode(&node.into()).ok()
}

fn lift(ed: &mut Editor, op: Op) -> Result<Op> {
    let node = wrapped_node(op).ok_or_else(|| op.error("has options that hold no node"))?;
    let (kind, attrs, [_, elements]) = import_node(&node).map_err(|error| op.bare_error(error))?;
    ensure!(op, elements.len() == op.result_count(), "does not have the results of {}", node.op);
    // A file gives handles the type of plain numbers.
    let types = op.results().types().zip(elements).map(|(ty, element)| {
        if types::elements_compatible(ty, element) { ty } else { ty.with_element(element) }
    });
    let lifted =
        kind.at(op.loc()).operands(op.operands()).attrs(attrs).results(types).replace(ed, op);
    if lifted.is(tf::TensorArrayV3) {
        // A file cannot say that the flow is a scalar.
        ed.set_type(lifted.result(1), Type::tensor(&[], Type::f32()));
    }
    Ok(lifted)
}
