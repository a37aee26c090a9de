//! The ops that make a list.

use tfmill_dialect_tensorflow::{tf, types};
use tfmill_ir::{Attr, DYNAMIC, Editor, Op, Result, Tensor, Type, Value, sym};
use tfmill_wire::protobuf::{self, Decoder};
use tfmill_wire::tensorflow::{TensorProto, VariantTensorDataProto};

use super::{Lowering, emit, illegal, loops};
use crate::build::Build;

pub fn reserve(lowering: &Lowering, ed: &mut Editor, op: Op) -> Result {
    let refuse = |reason: &str| op.error(reason).followed_by(illegal(op));
    let is_number = |ty: &Type| ty.element().is_float() || ty.element().is_int();
    let item = types::only_subtype(op.ty()).filter(is_number).ok_or_else(|| {
        refuse(
            "requires element_dtype to be 1-bit/8-bit/16-bit/32-bit/64-bit integer or \
             16-bit/32-bit/64-bit float type during TF Lite transformation pass",
        )
    })?;
    let b = Build::plain(ed, op);
    let item_shape = item_shape(lowering, &b, op).map_err(refuse)?;
    let (count, length) = match op.kind() {
        tf::EmptyTensorList => (b.ints(&[0]), 0),
        _ => {
            let known = op.operand(1).constant_tensor().and_then(|count| count.single_int());
            let count = emit::as_vector(&b, op.operand(1), b.int(0));
            (count, known.filter(|&count| count >= 0).unwrap_or(DYNAMIC))
        }
    };
    b.replace_all(op, [emit::zeros(&b, count, item_shape, emit::list_of(length, item))]);
    Ok(())
}

fn item_shape(lowering: &Lowering, b: &Build<'_>, op: Op) -> Result<Value, &'static str> {
    let given = op.operand(0);
    if given.ty().rank() == Some(0) {
        return shape_of_written_item(b, op)
            .ok_or("requires element_shape to be 1D tensor during TF Lite transformation pass");
    }
    match given.constant_ints() {
        Some(mut sizes) if sizes.contains(&DYNAMIC) => {
            if !lowering.assumes_single_batch || sizes[1..].contains(&DYNAMIC) {
                return Err(
                    "requires element_shape to be static during TF Lite transformation pass",
                );
            }
            sizes[0] = 1;
            Ok(b.ints(&sizes))
        }
        Some(sizes) => Ok(b.ints(&sizes)),
        None => Ok(given),
    }
}

/// The shape of an item that is put in the list, here or in the body of a loop.
fn shape_of_written_item(b: &Build<'_>, op: Op) -> Option<Value> {
    let carried = op
        .result(0)
        .uses()
        .filter_map(|operand| loops::body(operand.user())?.arguments().get(operand.index()));
    let lists = std::iter::once(op.result(0)).chain(carried);
    let mut writes = lists.flat_map(Value::users).filter(|user| user.is(tf::TensorListSetItem));
    writes.find_map(|write| {
        let item = write.operand(2);
        let is_at_hand =
            item.block() == op.block() && item.def().is_none_or(|source| source.is_before(op));
        match is_at_hand {
            true => Some(emit::shape_of(b, item)),
            false => Some(b.ints(item.ty().static_shape()?)),
        }
    })
}

/// A constant list is a `TensorProto` in text, around the serialized items.
pub fn constant(ed: &mut Editor, op: Op) -> Option<()> {
    let element = types::only_subtype(op.ty())?;
    let text = types::as_tensor_proto(op.attr(sym!("value"))?)?.strip_prefix(b"tftensor$")?;
    let list = serialized_list(protobuf::parse(text).ok()?)?;
    (list.type_name == "tensorflow::TensorList").then_some(())?;
    let items: Vec<Tensor> =
        list.tensors.iter().map(|item| item.to_tensor().ok()).collect::<Option<_>>()?;
    let shape = items.first().map(Tensor::shape).or(element.static_shape())?;
    let item_type = element.with_shape(shape);
    let fits = |item: &Tensor| item.shape() == shape && Some(item.dtype()) == element.storage();
    items.iter().all(fits).then_some(())?;

    let (b, ty) = (Build::before(ed, op), emit::list_of(items.len() as i64, item_type));
    if items.is_empty() {
        return b.replace_all(op, [b.constant(Attr::splat(ty, 0.0)?)]);
    }
    let constant = |item: &Tensor| b.constant(Attr::dense(item_type, item.clone()));
    let parts: Vec<Value> = items.iter().map(constant).collect();
    b.replace_all(op, [b.typed(b.op(tf::Pack, &parts).attr(sym!("axis"), 0i64), ty)])
}

fn serialized_list(mut proto: TensorProto) -> Option<VariantTensorDataProto> {
    if let Some(list) = proto.variant_val.pop() {
        return Some(list);
    }
    protobuf::decode(&Decoder::new(&proto.tensor_content).shared().ok()?).ok()
}
