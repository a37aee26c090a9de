//! How TensorFlow spells the constants of a file.

use tfmill_dialect_standard::quant::Uniform;
use tfmill_dialect_tensorflow::types;
use tfmill_dialect_tflite as tfl;
use tfmill_ir::{Attr, DType, Editor, Op, Type, Use, sym};
use tfmill_wire::tensorflow::{DataType, TensorProto};

use crate::stored;

pub fn restyle(ed: &mut Editor, op: Op, is_external: bool) {
    let buffer = ed.remove_attr(op, stored::buffer()).filter(|_| is_external);
    match (op.kind(), buffer) {
        (tfl::Const | tfl::QConst, Some(index)) => {
            tfl::ExternalConst.at(op.loc()).attr(sym!("buffer_index"), index).replace(ed, op);
        }
        (tfl::Const, _) => _ = complex_as_proto(ed, op),
        (tfl::QConst | tfl::SparseQConst, _) => {
            signless_storage(ed, op);
            narrow_range(ed, op);
        }
        _ => {}
    }
}

fn complex_as_proto(ed: &mut Editor, op: Op) -> Option<()> {
    let tensor = op.attr(sym!("value"))?.as_tensor().filter(|data| data.dtype().is_complex())?;
    let proto = TensorProto::from_tensor(DataType(types::to_data_type(op.ty())?), &tensor);
    ed.set_attr(op, sym!("value"), types::tensor_proto_attr(op.ty(), &proto.to_mangled()));
    Some(())
}

fn signless_storage(ed: &mut Editor, op: Op) {
    for name in [sym!("value"), sym!("compressed_data")] {
        let data = op.attr(name).and_then(Attr::as_tensor).filter(|data| data.dtype() == DType::U8);
        if let Some(data) = data.and_then(|data| data.reinterpreted(DType::I8)) {
            ed.set_attr(op, name, Attr::dense(Type::tensor(data.shape(), Type::int(8)), data));
        }
    }
}

/// A file does not say that weights avoid the lowest integer, so that is assumed.
fn narrow_range(ed: &mut Editor, op: Op) -> Option<()> {
    let wants_narrow = |used: Use| match used.user().kind() {
        tfl::Conv2D | tfl::DepthwiseConv2D | tfl::FullyConnected | tfl::TransposeConv => {
            used.index() == 1
        }
        _ => used.user().next().is_none(),
    };
    let mut uniform = Uniform::of(op.ty()).filter(|uniform| uniform.storage.width == 8)?;
    op.result(0).uses().all(wants_narrow).then_some(())?;
    uniform.storage.min += 1;
    let ty = op.ty().with_element(uniform.to_type());
    ed.set_type(op.result(0), ty);
    ed.set_attr(op, sym!("qtype"), ty);
    Some(())
}
