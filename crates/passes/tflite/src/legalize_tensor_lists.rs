//! Turns the ops on tensor lists into the runtime's custom ops of the same names, if it has all
//! that the module needs.
//!
//! ```text
//! tf.TensorListLength(%list)  =>  tfl.custom(%list) {custom_code = "TensorListLength"}
//! ```

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_dialect_tflite::{self as tfl, attrs};
use tfmill_ir::{Op, Result, Type, sym};
use tfmill_rewrite::{Pass, PassContext};

use crate::build::Build;

pub const PASS: Pass =
    Pass::on_module("tfl-legalize-tensorlist", "Turns tensor list ops into custom ops.", run);

fn list_types(op: Op) -> impl Iterator<Item = Type> {
    op.operands().types().chain(op.results().types()).filter(|&ty| types::is_variant(ty))
}

/// The number that a `.tflite` file has for the items' type, if the kernels take it.
fn item_code(op: Op) -> Option<u8> {
    let item = list_types(op).find_map(types::only_subtype)?.element();
    let known = [(Type::f32(), 0), (Type::i32(), 2), (Type::i64(), 4), (Type::i1(), 6)];
    known.into_iter().find(|&(ty, _)| ty == item).map(|(_, code)| code)
}

fn custom_code(op: Op) -> Option<&'static str> {
    let is_unknown = list_types(op).all(|ty| types::subtypes(ty).is_empty());
    (item_code(op).is_some() || is_unknown).then_some(())?;
    match op.kind() {
        tf::AddN => Some("VariantAddN"),
        tf::EmptyTensorList | tf::TensorListReserve => item_code(op).and(Some("TensorListReserve")),
        tf::TensorListElementShape
        | tf::TensorListFromTensor
        | tf::TensorListGetItem
        | tf::TensorListLength
        | tf::TensorListPopBack
        | tf::TensorListPushBack
        | tf::TensorListSetItem
        | tf::TensorListStack => Some(op.info().short_name()),
        _ => None,
    }
}

/// Whether an op looks inside a list, rather than pass it on.
fn needs_kernel(op: Op) -> bool {
    let passes_on =
        matches!(op.kind(), tf::Identity | tf::IdentityN | tf::If | tf::While | tf::Yield)
            || op.region_count() > 0
            || op.callee().is_some();
    op.dialect_name() == "tf" && !passes_on && list_types(op).next().is_some()
}

fn run(cx: &mut PassContext<'_>, module: Op) -> Result {
    let ops = module.walk().filter(|&op| needs_kernel(op));
    let plan: Option<Vec<_>> = ops.map(|op| Some((op, custom_code(op)?))).collect();
    for (op, code) in plan.unwrap_or_default() {
        let b = Build::plain(cx, op);
        let operands = match op.kind() {
            tf::EmptyTensorList => vec![op.operand(0), b.int(0)],
            _ => op.operands().to_vec(),
        };
        let options = item_code(op).filter(|_| code == "TensorListReserve");
        let custom = b.op(tfl::Custom, &operands).attr(sym!("custom_code"), code);
        b.replace_with(
            op,
            custom.attr(sym!("custom_option"), attrs::const_bytes(options.as_slice())),
        );
    }
    Ok(())
}
